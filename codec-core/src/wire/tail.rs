//! Appends to a `Vec` through two pointers that can stay in registers. Every function here is safe to call.
#![allow(unsafe_code)]

use std::mem::MaybeUninit;
use std::ptr;

use super::raw::copy;
use crate::Result;
use crate::limits::too_large;

/// Bulk writes ask for room by an upper bound, which overshoots by less than this.
const OVERSHOOT: usize = 64 << 10;

/// Room that an append may use beyond what it asks for, so that a number can be stored as whole words.
const SLACK: usize = 16;

/// What has been written into a `Vec`'s spare capacity. The `Vec` gains it only at [`keep`](Self::keep),
/// so an error or a panic leaves that as it was.
///
/// With an owner, `cursor` points into its allocation, and the bytes from its length up to `cursor` are initialised.
/// Any address below `stop` has `SLACK` bytes of the allocation behind it. The default has no owner and no room.
#[derive(Default)]
pub struct Tail<'a> {
    owner: Option<&'a mut Vec<u8>>,
    cursor: *mut u8,
    stop: usize,
}

/// The places of some bytes, which can only be filled from the front.
pub struct Room<'a>(&'a mut [MaybeUninit<u8>]);

impl Room<'_> {
    /// The one byte that `fill` gives.
    #[inline(always)]
    pub(super) fn one_byte(fill: impl FnOnce(&mut Room<'_>)) -> u8 {
        let mut place = [MaybeUninit::new(0)];
        fill(&mut Room(&mut place));
        // SAFETY: it was initialised, and a room stores only initialised bytes.
        unsafe { place[0].assume_init() }
    }

    /// Fills the next places. Panics if there are too few.
    #[inline(always)]
    pub fn put(&mut self, bytes: &[u8]) {
        // A panic after the places are taken would leave a room that looks full.
        assert!(bytes.len() <= self.0.len());
        let (next, rest) = std::mem::take(&mut self.0).split_at_mut(bytes.len());
        next.write_copy_of_slice(bytes);
        self.0 = rest;
    }
}

impl<'a> Tail<'a> {
    #[inline(always)]
    pub fn of(owner: &'a mut Vec<u8>) -> Self {
        Self { cursor: owner.as_mut_ptr().wrapping_add(owner.len()), stop: stop_of(owner), owner: Some(owner) }
    }

    #[inline(always)]
    pub fn written(&self) -> usize {
        self.owner.as_ref().map_or(0, |owner| self.cursor.addr() - owner.as_ptr().addr() - owner.len())
    }

    #[inline(always)]
    pub fn written_mut(&mut self) -> &mut [u8] {
        match self.written() {
            0 => &mut [],
            // SAFETY: those bytes are initialised, and the borrow of `self` keeps all else away from them.
            length => unsafe { std::slice::from_raw_parts_mut(self.cursor.sub(length), length) },
        }
    }

    /// Forgets all but the first `length` bytes.
    pub fn truncate(&mut self, length: usize) {
        self.cursor = self.cursor.wrapping_sub(self.written().saturating_sub(length));
    }

    /// Makes room for `bytes` and `SLACK`, unless the body would then be well over `limit`. Every field inlines this.
    #[inline(always)]
    fn reserve(&mut self, bytes: usize, limit: usize) -> Result<()> {
        if self.cursor.addr().checked_add(bytes).is_none_or(|end| end >= self.stop) {
            (self.cursor, self.stop) = grown(self.owner.as_deref_mut(), self.cursor, bytes, limit)?;
        }
        Ok(())
    }

    #[inline(always)]
    pub fn keep(self) {
        if let Some(owner) = self.owner {
            // SAFETY: the bytes up to `cursor` are initialised and within the capacity.
            unsafe { owner.set_len(self.cursor.addr() - owner.as_ptr().addr()) };
        }
    }

    /// Appends the first `length` of `bytes`, by storing them all.
    #[inline(always)]
    pub fn push_first<const N: usize>(&mut self, bytes: [u8; N], length: usize, limit: usize) -> Result<()> {
        const { assert!(N <= SLACK) };
        self.reserve(0, limit)?;
        // SAFETY: there is room for `SLACK` bytes, and no more are kept than were written.
        unsafe {
            self.cursor.cast::<[u8; N]>().write(bytes);
            self.cursor = self.cursor.add(length.min(N));
        }
        Ok(())
    }

    /// Appends the low `length` bytes of `word`, and then `bytes`.
    #[inline(always)]
    pub fn push_prefixed(&mut self, (word, length): (u64, usize), bytes: &[u8], limit: usize) -> Result<()> {
        self.reserve(bytes.len(), limit)?;
        // SAFETY: the bytes start at most eight in, which leaves their own length and eight more.
        // They cannot overlap a buffer that is borrowed mutably. All that is kept has been written.
        unsafe {
            self.cursor.cast::<u64>().write_unaligned(word.to_le());
            let to = self.cursor.add(length.min(8));
            copy(bytes, to);
            self.cursor = to.add(bytes.len());
        }
        Ok(())
    }

    /// Appends bytes that are long or of a constant length.
    #[inline(always)]
    pub fn push_bytes(&mut self, bytes: &[u8], limit: usize) -> Result<()> {
        self.reserve(bytes.len(), limit)?;
        // SAFETY: there is room, and `bytes` cannot overlap a buffer that is borrowed mutably.
        unsafe {
            ptr::copy_nonoverlapping(bytes.as_ptr(), self.cursor, bytes.len());
            self.cursor = self.cursor.add(bytes.len());
        }
        Ok(())
    }

    /// Appends `size` bytes for each item. Panics unless `fill` fills exactly those.
    #[inline(always)]
    pub fn push_filled<T>(
        &mut self,
        items: &[T],
        size: usize,
        limit: usize,
        fill: impl Fn(&T, &mut Room<'_>),
    ) -> Result<()> {
        self.reserve(items.len().saturating_mul(size), limit)?;
        let mut cursor = self.cursor;
        for item in items {
            // SAFETY: there is room for `size` bytes for each item, and nothing else refers to it.
            let mut room = Room(unsafe { std::slice::from_raw_parts_mut(cursor.cast(), size) });
            fill(item, &mut room);
            assert!(room.0.is_empty());
            cursor = cursor.wrapping_add(size);
        }
        self.cursor = cursor;
        Ok(())
    }

    /// Appends what `pack` makes of each item: the low bytes of some words, at most eight of each.
    #[inline(always)]
    pub fn push_words<T, const N: usize>(
        &mut self,
        items: &[T],
        limit: usize,
        pack: impl Fn(&T) -> [(u64, usize); N],
    ) -> Result<()> {
        self.reserve(items.len().saturating_mul(8 * N), limit)?;
        let mut cursor = self.cursor;
        for item in items {
            for (word, length) in pack(item) {
                // SAFETY: each earlier word has used at most eight bytes of the room, and has written all that it keeps.
                unsafe {
                    cursor.cast::<u64>().write_unaligned(word.to_le());
                    cursor = cursor.add(length.min(8));
                }
            }
        }
        self.cursor = cursor;
        Ok(())
    }
}

/// Appends varints that are packed already, into room that has been made for them.
#[cfg(target_arch = "x86_64")]
pub struct Words<'t, 'a> {
    tail: &'t mut Tail<'a>,
    /// A copy of the tail's, which can stay in a register.
    cursor: *mut u8,
    left: usize,
}

#[cfg(target_arch = "x86_64")]
impl<'a> Tail<'a> {
    /// Makes room for `count` words.
    #[inline(always)]
    pub fn words(&mut self, count: usize, limit: usize) -> Result<Words<'_, 'a>> {
        self.reserve(count.saturating_mul(8), limit)?;
        Ok(Words { cursor: self.cursor, tail: self, left: count })
    }
}

#[cfg(target_arch = "x86_64")]
impl Words<'_, '_> {
    /// Appends the first `length` of `bytes`, which count as two words.
    #[inline(always)]
    pub fn push_first(&mut self, bytes: [u8; 16], length: usize) {
        self.left = self.left.checked_sub(2).expect("there is room for the words");
        // SAFETY: there is room for two words, and no more bytes are kept than were written.
        unsafe {
            self.cursor.cast::<[u8; 16]>().write(bytes);
            self.cursor = self.cursor.add(length.min(16));
        }
    }

    /// `top_bits` has `BITS` bits for each word, one set for each byte that the varint has beyond its first.
    #[inline(always)]
    pub fn push<const N: usize, const BITS: usize>(&mut self, words: [u64; N], top_bits: u32) {
        const { assert!(N * BITS == 32 && BITS <= 8) };
        self.left = self.left.checked_sub(N).expect("there is room for the words");
        let top_bits = if BITS == 8 { top_bits & 0x7f7f_7f7f } else { top_bits };
        // SAFETY: no varint takes more than eight bytes, so each starts within its room and right behind the last.
        unsafe {
            for (position, word) in words.into_iter().enumerate() {
                let continued = (top_bits & ((1 << (BITS * position)) - 1)).count_ones() as usize;
                self.cursor.add(position + continued).cast::<u64>().write_unaligned(word.to_le());
            }
            self.cursor = self.cursor.add(N + top_bits.count_ones() as usize);
        }
    }
}

#[cfg(target_arch = "x86_64")]
impl Drop for Words<'_, '_> {
    #[inline(always)]
    fn drop(&mut self) {
        self.tail.cursor = self.cursor;
    }
}

#[inline(always)]
fn stop_of(owner: &Vec<u8>) -> usize {
    (owner.as_ptr().addr() + owner.capacity()).saturating_sub(SLACK - 1)
}

/// A tail's cursor and stop, with room for `room` and `SLACK` bytes.
#[cold]
#[inline(never)]
fn grown(owner: Option<&mut Vec<u8>>, cursor: *mut u8, room: usize, limit: usize) -> Result<(*mut u8, usize)> {
    let owner = owner.expect("a writer was used after a panic");
    let kept = owner.len();
    let written = cursor.addr() - owner.as_ptr().addr() - kept;
    if written.saturating_add(room) > limit.saturating_add(OVERSHOOT) {
        return Err(too_large(limit));
    }
    // SAFETY: the only caller passes what its tail has written. A `Vec` moves only what is within its length.
    unsafe { owner.set_len(kept + written) };
    let outcome = owner.try_reserve(room.saturating_add(SLACK).max(64));
    // SAFETY: the length only shrinks. Unlike `truncate`, this promises to leave the bytes behind it as they are.
    unsafe { owner.set_len(kept) };
    outcome.expect("there is no memory for the message");
    Ok((owner.as_mut_ptr().wrapping_add(kept + written), stop_of(owner)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bytes_of_every_length_are_copied_whole_into_an_exact_buffer() {
        for length in 0..70 {
            let bytes: Vec<u8> = (0..length).collect();
            let mut buffer = Vec::with_capacity(bytes.len() + SLACK);
            let mut tail = Tail::of(&mut buffer);
            tail.push_prefixed((u64::MAX, 99), &bytes, 0).unwrap();
            tail.keep();
            assert_eq!(buffer[8..], bytes);
        }
    }

    #[test]
    fn what_is_written_survives_growth_and_counts_only_once_it_is_kept() {
        let mut buffer = vec![9];
        for is_kept in [false, true] {
            let mut tail = Tail::of(&mut buffer);
            tail.push_first([1, 7], 1, 0).unwrap();
            tail.push_filled(&[2], 1, 0, |byte, room| room.put(&[*byte])).unwrap();
            tail.reserve(1000, 0).unwrap();
            tail.push_words(&[3u64], 0, |word| [(*word, 1)]).unwrap();
            tail.push_bytes(&[4, 5], 0).unwrap();
            tail.truncate(4);
            tail.written_mut().reverse();
            if is_kept {
                tail.keep();
            }
        }
        assert_eq!(buffer, [9, 4, 3, 2, 1]);
    }

    #[test]
    fn room_that_is_too_small_stays_unfilled() {
        let mut places = [MaybeUninit::uninit(); 2];
        let mut room = Room(&mut places);
        assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| room.put(&[0; 3]))).is_err());
        assert_eq!(room.0.len(), 2);
    }

    #[test]
    #[should_panic(expected = "assertion failed")]
    fn room_that_is_left_unfilled_is_never_kept() {
        let _ = Tail::of(&mut Vec::new()).push_filled(&[1], 2, 0, |byte, room| room.put(&[*byte]));
    }
}
