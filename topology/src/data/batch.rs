//! The records from one task to another, as one sequence that batches cut anywhere between two records.
//!
//! The sequence is made of runs, whose tuples have one layout, one time and one anchor. A run starts with a mark: a zero byte,
//! the layout's number with three flags, its description if the receiver has not had it yet, the time if there is one,
//! and the anchor.

use std::sync::Arc;

use tuplewire_core::internal::pack_varint;

use super::append::Appender;
use super::record::{take_body, take_varint};
use super::{Batch, Layout, Record, Unsent};
use crate::graph::Component;

const MARK: u8 = 0;
const DESCRIBED: usize = 1;
const LATE: usize = 2;
const TIMED: usize = 4;
const FLAG_BITS: usize = 3;

/// The most spout tuples that one tuple may descend from.
pub(crate) const MAX_ROOTS: usize = 1 << 20;

/// A tuple's place in the trees that it belongs to. It is empty if the tuple is untracked.
#[derive(Clone, Default)]
pub(crate) struct Anchor {
    /// Each root once, and the number that this tuple adds to that root's sum.
    pub edges: Vec<(u64, u64)>,
}

impl Anchor {
    #[inline]
    pub fn is_tracked(&self) -> bool {
        !self.edges.is_empty()
    }

    pub fn roots(&self) -> impl Iterator<Item = u64> {
        self.edges.iter().map(|(root, _)| *root)
    }

    /// Nearly every anchor has one edge, and a loop that is ready for many is slow for one.
    #[inline(always)]
    pub fn set(&mut self, mut edges: impl ExactSizeIterator<Item = (u64, u64)>) {
        self.edges.clear();
        match edges.len() {
            1 if let Some(only) = edges.next() => self.edges.push(only),
            _ => self.edges.extend(edges),
        }
    }
}

/// What the tuples of one run share.
#[derive(Clone, Copy)]
pub(crate) struct Mark<'a> {
    pub layout: usize,
    pub description: &'a [u8],
    pub anchor: &'a Anchor,
    /// Whether the anchor's roots had timed out before the tuples were emitted.
    pub is_late: bool,
    pub time: Option<i64>,
}

/// Tells a sender's runs apart.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct RunId(u64);

impl RunId {
    /// What to add to `anchor` for each new time. It is above any layout's number.
    pub const TIME_STEP: u64 = 1 << 20;

    /// `anchor` is zero for untracked tuples, and else random. No run has the default.
    #[inline(always)]
    pub fn new(layout: usize, anchor: u64, is_late: bool) -> Self {
        Self(anchor.wrapping_add(layout as u64 + 1) ^ u64::from(is_late) << 63)
    }
}

/// Writes the sequence for one receiver.
#[derive(Default)]
pub(crate) struct BatchWriter {
    appender: Appender,
    run: RunId,
    described: Vec<bool>,
    max_tuples: u32,
    max_bytes: usize,
    earlier_tuples: u64,
}

impl BatchWriter {
    pub fn unsent(&self) -> Unsent {
        self.appender.unsent()
    }

    #[inline(always)]
    pub fn continues(&self, run: RunId) -> bool {
        self.run == run
    }

    #[inline]
    pub fn start_run(&mut self, mark: Mark<'_>, run: RunId) {
        self.run = run;
        let number = mark.layout << FLAG_BITS
            | if mark.is_late { LATE } else { 0 }
            | if mark.time.is_some() { TIMED } else { 0 };
        let is_described = self.described.get(mark.layout) == Some(&true);
        match mark.anchor.edges[..] {
            // Tracked tuples pay for a mark again and again, and nearly all marks are like this one.
            [edge] if is_described && number < 0x80 && mark.time.is_none() => {
                let mut bytes = [0; 19];
                bytes[..3].copy_from_slice(&[MARK, number as u8, 1]);
                bytes[3..].copy_from_slice(&pair_to_bytes(edge));
                self.appender.put(&bytes);
            }
            [] if is_described
                && number < 0x80
                && let Some(time) = mark.time =>
            {
                let mut bytes = [0; 11];
                bytes[..2].copy_from_slice(&[MARK, number as u8]);
                bytes[2..10].copy_from_slice(&time.to_le_bytes());
                self.appender.put(&bytes);
            }
            _ => self.put_mark(number, mark, is_described),
        }
    }

    #[inline(never)]
    fn put_mark(&mut self, number: usize, mark: Mark<'_>, is_described: bool) {
        self.appender.put(&[MARK]);
        if is_described {
            self.put_varint(number);
        } else {
            self.described.resize(self.described.len().max(mark.layout + 1), false);
            self.described[mark.layout] = true;
            self.put_varint(number | DESCRIBED);
            self.put_varint(mark.description.len() + 1);
            self.appender.put(mark.description);
        }
        if let Some(time) = mark.time {
            self.appender.put(&time.to_le_bytes());
        }
        self.put_varint(mark.anchor.edges.len());
        for &edge in &mark.anchor.edges {
            self.appender.put(&pair_to_bytes(edge));
        }
    }

    #[inline(always)]
    fn put_varint(&mut self, value: usize) {
        if value < 0x80 {
            self.appender.put(&[value as u8]);
        } else {
            let (bytes, width) = pack_varint(value as u64);
            self.appender.put(&bytes[..width]);
        }
    }

    #[inline(always)]
    pub fn push(&mut self, record: &Record) {
        self.appender.push(record.buffer());
    }

    #[inline(always)]
    pub fn is_full(&self) -> bool {
        self.appender.records() >= self.max_tuples || self.appender.size() >= self.max_bytes
    }

    pub fn is_empty(&self) -> bool {
        self.appender.records() == 0
    }

    pub fn set_limit(&mut self, tuples: u32, bytes: usize) {
        self.max_tuples = tuples;
        self.max_bytes = bytes;
    }

    /// How many tuples it has ever been given.
    pub fn total(&self) -> u64 {
        self.earlier_tuples + u64::from(self.appender.records())
    }

    pub fn take(&mut self) -> Batch {
        self.earlier_tuples = self.total();
        self.appender.take()
    }
}

#[inline]
pub(crate) fn pair_to_bytes((first, second): (u64, u64)) -> [u8; 16] {
    (u128::from(second) << 64 | u128::from(first)).to_le_bytes()
}

#[inline]
pub(crate) fn pair_of(bytes: &[u8; 16]) -> (u64, u64) {
    let pair = u128::from_le_bytes(*bytes);
    (pair as u64, (pair >> 64) as u64)
}

#[inline]
pub(crate) fn pairs_of(bytes: &[u8]) -> impl ExactSizeIterator<Item = (u64, u64)> {
    bytes.as_chunks().0.iter().map(pair_of)
}

/// Whether `rest` starts with a record, and not with a mark or the end of the batch.
#[inline(always)]
pub(crate) fn is_in_run(rest: &[u8]) -> bool {
    rest.first().is_some_and(|&byte| byte != MARK)
}

/// Follows the sequence of one sender.
#[derive(Clone, Default)]
pub(crate) struct BatchReader {
    layouts: foldhash::HashMap<usize, Arc<Layout>>,
    current: Option<(usize, Arc<Layout>)>,
    anchor: Anchor,
    is_late: bool,
    time: Option<i64>,
}

/// What the records that come next share.
pub(crate) struct Run<'r> {
    pub layout: &'r Arc<Layout>,
    pub anchor: &'r Anchor,
    pub is_late: bool,
    pub time: Option<i64>,
    /// Whether no earlier run had this layout.
    pub is_new_layout: bool,
}

impl BatchReader {
    /// Takes a mark off `rest` if it starts with one. `None` if the bytes make no sense.
    #[inline]
    pub fn next_run(&mut self, rest: &mut &[u8], sender: &Component) -> Option<Run<'_>> {
        let mut is_new_layout = false;
        if !is_in_run(rest) {
            rest.split_off_first()?;
            let number = take_varint(rest)?;
            is_new_layout = number & DESCRIBED != 0;
            if is_new_layout || self.current.as_ref().is_none_or(|(current, _)| *current != number >> FLAG_BITS) {
                *rest = self.change_layout(number, rest, sender)?;
            }
            self.is_late = number & LATE != 0;
            self.time = match number & TIMED {
                0 => None,
                _ => Some(i64::from_le_bytes(*rest.split_off(..8)?.first_chunk()?)),
            };
            let length = take_varint(rest)?.checked_mul(16)?;
            self.anchor.set(pairs_of(rest.split_off(..length)?));
        }
        Some(Run {
            layout: &self.current.as_ref()?.1,
            anchor: &self.anchor,
            is_late: self.is_late,
            time: self.time,
            is_new_layout,
        })
    }

    #[inline(never)]
    fn change_layout<'b>(&mut self, number: usize, mut rest: &'b [u8], sender: &Component) -> Option<&'b [u8]> {
        if number & DESCRIBED != 0 {
            let layout: Layout = tuplewire_core::from_slice(take_body(&mut rest)?).ok()?;
            sender.streams.get(layout.stream).filter(|stream| stream.fields.len() == layout.types.len())?;
            self.layouts.insert(number >> FLAG_BITS, Arc::new(layout));
        }
        self.current = Some((number >> FLAG_BITS, self.layouts.get(&(number >> FLAG_BITS))?.clone()));
        Some(rest)
    }
}
