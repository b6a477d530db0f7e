//! A buffer that one thread fills without a lock, and whose finished records any thread can take.
//!
//! A task may emit a tuple and then block in the user's code, so another thread must be able to send that tuple.
//! A lock would make every emit pay for this rare case.
#![allow(unsafe_code)]

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::Mutex;

use super::Buffer;

/// A record of up to this size is moved in one piece of this size, with no branch on its length.
const PIECE: usize = 32;

/// Some records for one receiver.
#[derive(Default)]
pub(crate) struct Batch {
    pub bytes: Buffer,
    pub tuples: u32,
}

/// A number of bytes and of records, in one word so that both are published at once.
#[derive(Clone, Copy, Default)]
struct Extent(u64);

impl Extent {
    const RECORD_BITS: u32 = 20;

    #[inline(always)]
    fn of(bytes: usize, records: u32) -> Self {
        Self((bytes as u64) << Self::RECORD_BITS | u64::from(records % (1 << Self::RECORD_BITS)))
    }

    fn bytes(self) -> usize {
        (self.0 >> Self::RECORD_BITS) as usize
    }

    fn records(self) -> u32 {
        (self.0 % (1 << Self::RECORD_BITS)) as u32
    }
}

/// The appender's bytes from `start` up to `published` are initialised. It neither changes, moves nor frees them
/// unless it holds the lock.
#[derive(Default)]
struct Shared {
    published: AtomicU64,
    taken: Mutex<Taken>,
}

#[derive(Default)]
struct Taken {
    start: *const u8,
    extent: Extent,
}

// SAFETY: the pointer is only read through, under the rule of `Shared`.
unsafe impl Send for Taken {}

/// The end that fills the buffer. It must be emptied before it has a million records.
#[derive(Default)]
pub(crate) struct Appender {
    bytes: Buffer,
    records: u32,
    shared: Arc<Shared>,
}

/// The end for other threads.
pub(crate) struct Unsent(Arc<Shared>);

impl Appender {
    pub fn unsent(&self) -> Unsent {
        Unsent(self.shared.clone())
    }

    /// With those that another thread has taken.
    #[inline(always)]
    pub fn records(&self) -> u32 {
        self.records
    }

    #[inline(always)]
    pub fn size(&self) -> usize {
        self.bytes.len()
    }

    /// Adds bytes that belong to the next record.
    #[inline(always)]
    pub fn put(&mut self, bytes: &[u8]) {
        self.reserve(bytes.len());
        // SAFETY: the slice has that many bytes, and there is room for them.
        unsafe { self.append(bytes.as_ptr(), bytes.len(), bytes.len()) }
    }

    /// Adds a record, and lets other threads see it.
    #[inline(always)]
    pub fn push(&mut self, record: &Vec<u8>) {
        if record.len() <= PIECE && record.capacity() >= PIECE {
            self.reserve(0);
            // SAFETY: both allocations have `PIECE` bytes there, and only the record's own are kept.
            unsafe { self.append(record.as_ptr(), PIECE, record.len()) }
        } else {
            self.put(record);
        }
        self.end_record();
    }

    /// Lets other threads see what has been put, as one record.
    #[inline(always)]
    pub fn end_record(&mut self) {
        self.records += 1;
        self.shared.published.store(Extent::of(self.bytes.len(), self.records).0, Ordering::Release);
    }

    /// # Safety
    /// `from` must have `moved` bytes, of which the first `kept` are initialised, and the buffer room for them all.
    #[inline(always)]
    unsafe fn append(&mut self, from: *const u8, moved: usize, kept: usize) {
        let length = self.bytes.len();
        // SAFETY: the caller vouches for the sizes. No other thread reads beyond the length, and neither call makes
        // a reference to the bytes before it.
        unsafe {
            self.bytes.as_mut_ptr().add(length).copy_from_nonoverlapping(from, moved);
            self.bytes.set_len(length + kept);
        }
    }

    /// Makes room for `bytes` and `PIECE`.
    #[inline(always)]
    fn reserve(&mut self, bytes: usize) {
        if self.bytes.capacity() - self.bytes.len() < bytes + PIECE {
            self.grow(bytes + PIECE);
        }
    }

    #[cold]
    fn grow(&mut self, room: usize) {
        let mut taken = self.shared.taken.lock();
        if self.bytes.capacity() == 0 {
            self.bytes = Buffer::spare();
        }
        self.bytes.reserve(room);
        taken.start = self.bytes.as_ptr();
    }

    /// Empties the buffer, and gives what no other thread has taken.
    pub fn take(&mut self) -> Batch {
        let mut taken = self.shared.taken.lock();
        self.shared.published.store(0, Ordering::Relaxed);
        let gone = std::mem::take(&mut *taken).extent;
        drop(taken);
        let mut bytes = std::mem::take(&mut self.bytes);
        bytes.drain(..gone.bytes());
        Batch { bytes, tuples: std::mem::take(&mut self.records) - gone.records() }
    }
}

impl Drop for Appender {
    fn drop(&mut self) {
        self.take();
    }
}

impl Unsent {
    /// The number of records that can be taken.
    pub fn tuples(&self) -> u32 {
        let taken = self.0.taken.lock();
        Extent(self.0.published.load(Ordering::Relaxed)).records() - taken.extent.records()
    }

    /// A copy of the records that have not been taken yet.
    pub fn take(&self) -> Batch {
        let mut taken = self.0.taken.lock();
        let end = Extent(self.0.published.load(Ordering::Acquire));
        let gone = std::mem::replace(&mut taken.extent, end);
        if end.bytes() == gone.bytes() {
            return Batch::default();
        }
        let mut bytes = Buffer::spare();
        // SAFETY: the range is published, and the lock is held.
        bytes.extend_from_slice(unsafe {
            std::slice::from_raw_parts(taken.start.add(gone.bytes()), end.bytes() - gone.bytes())
        });
        Batch { bytes, tuples: end.records() - gone.records() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_record_is_taken_once_and_in_order_while_the_buffer_grows_and_is_emptied() {
        let record = |number: usize| {
            let mut record = Vec::with_capacity(number % 3 * PIECE);
            record.resize(1 + number % 40, number as u8);
            record
        };
        let count = if cfg!(miri) { 120 } else { 50_000 };
        let mut appender = Appender::default();
        let unsent = appender.unsent();
        let arrived = Mutex::new((Vec::new(), 0));
        let keep = |take: &mut dyn FnMut() -> Batch| {
            let (bytes, tuples) = &mut *arrived.lock();
            let batch = take();
            bytes.extend_from_slice(&batch.bytes);
            *tuples += batch.tuples as usize;
            *tuples
        };
        std::thread::scope(|scope| {
            scope.spawn(|| {
                while keep(&mut || unsent.take()) < count {
                    std::thread::yield_now();
                }
            });
            for number in 0..count {
                appender.put(&[7]);
                appender.push(&record(number));
                if number % 50 == 0 {
                    keep(&mut || appender.take());
                }
            }
        });
        let expected: Vec<u8> = (0..count).flat_map(|number| [vec![7], record(number)].concat()).collect();
        assert!(arrived.into_inner() == (expected, count));
        appender.push(&record(0));
        drop(appender);
        assert_eq!((unsent.tuples(), unsent.take().bytes.len()), (0, 0));
    }
}
