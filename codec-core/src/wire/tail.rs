//! Appends to a `Vec` through two pointers that can stay in registers. Every function here is safe to call.
#![allow(unsafe_code)]

use std::ptr;

use super::raw::copy;
use crate::Result;
use crate::limits::too_large;

/// Bulk writes ask for room by an upper bound, which overshoots by less than this.
const OVERSHOOT: usize = 64 << 10;

/// Room that an append needs beyond the bytes that it keeps.
pub const SLACK: usize = 16;

/// What has been written into a `Vec`'s spare capacity. The `Vec` gains it only at [`keep`](Self::keep),
/// so an error or a panic leaves that as it was.
///
/// With an owner, `cursor` and `end` point into its allocation, `end` at the end of that, and the
/// bytes from its length up to `cursor` are initialised. The default has no owner and no room.
#[derive(Default)]
pub struct Tail<'a> {
    owner: Option<&'a mut Vec<u8>>,
    cursor: *mut u8,
    end: *mut u8,
}

impl<'a> Tail<'a> {
    #[inline(always)]
    pub fn of(owner: &'a mut Vec<u8>) -> Self {
        let start = owner.as_mut_ptr();
        Self { cursor: start.wrapping_add(owner.len()), end: start.wrapping_add(owner.capacity()), owner: Some(owner) }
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

    #[inline(always)]
    fn room(&self) -> usize {
        self.end.addr() - self.cursor.addr()
    }

    /// Makes `room`, unless the bytes would then be well over `limit`. Every field inlines this, so it is kept tiny.
    #[inline(always)]
    pub fn reserve(&mut self, room: usize, limit: usize) -> Result<()> {
        if self.room() < room {
            (self.cursor, self.end) = grown(self.owner.as_deref_mut(), self.cursor, room, limit)?;
            // SAFETY: `grown` has made that room.
            unsafe { std::hint::assert_unchecked(self.room() >= room) };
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

    /// Appends the low `length` bytes of `word`. Panics unless there is room for `SLACK` bytes. The
    /// caller has nearly always seen to that, and then the optimiser drops the test.
    #[inline(always)]
    pub fn push_word(&mut self, (word, length): (u64, usize)) {
        assert!(self.room() >= SLACK);
        // SAFETY: there is room for eight bytes, all eight get written, and at most eight are kept.
        unsafe {
            self.cursor.cast::<u64>().write_unaligned(word.to_le());
            self.cursor = self.cursor.add(length.min(8));
        }
    }

    /// Appends a word as [`push_word`](Self::push_word) does, then `bytes`, which need room beside `SLACK`.
    #[inline(always)]
    pub fn push_prefixed(&mut self, (word, length): (u64, usize), bytes: &[u8]) {
        assert!(self.room() >= bytes.len() + SLACK);
        // SAFETY: the bytes start at most eight in, which leaves their own length and eight more.
        // They cannot overlap a buffer that is borrowed mutably. All that is kept has been written.
        unsafe {
            self.cursor.cast::<u64>().write_unaligned(word.to_le());
            let to = self.cursor.add(length.min(8));
            copy(bytes, to);
            self.cursor = to.add(bytes.len());
        }
    }

    /// As [`push_prefixed`](Self::push_prefixed) with no prefix, for bytes that are long or of a constant length.
    #[inline(always)]
    pub fn push_bytes(&mut self, bytes: &[u8]) {
        assert!(self.room() >= bytes.len() + SLACK);
        // SAFETY: there is room, and `bytes` cannot overlap a buffer that is borrowed mutably.
        unsafe {
            ptr::copy_nonoverlapping(bytes.as_ptr(), self.cursor, bytes.len());
            self.cursor = self.cursor.add(bytes.len());
        }
    }

    /// Appends what `pack` makes of each item. Panics unless there is room for eight bytes an item.
    #[inline(always)]
    pub fn push_words<T: Copy>(&mut self, items: &[T], pack: impl Fn(T) -> (u64, usize)) {
        assert!(self.room() >= items.len().saturating_mul(8));
        let mut cursor = self.cursor;
        for &item in items {
            let (word, length) = pack(item);
            // SAFETY: each earlier item has used at most eight bytes of the room.
            unsafe {
                cursor.cast::<u64>().write_unaligned(word.to_le());
                cursor = cursor.add(length.min(8));
            }
        }
        self.cursor = cursor;
    }
}

/// A tail's cursor and end, with at least `room` between them.
#[cold]
#[inline(never)]
fn grown(owner: Option<&mut Vec<u8>>, cursor: *mut u8, room: usize, limit: usize) -> Result<(*mut u8, *mut u8)> {
    let owner = owner.expect("a writer was used after a panic");
    let kept = owner.len();
    let written = cursor.addr() - owner.as_ptr().addr() - kept;
    if written.saturating_add(room) > limit.saturating_add(OVERSHOOT) {
        return Err(too_large(limit));
    }
    // SAFETY: the only caller passes what its tail has written. A `Vec` moves only what is within its length.
    unsafe { owner.set_len(kept + written) };
    let outcome = owner.try_reserve(room.max(64));
    // SAFETY: the length only shrinks. Unlike `truncate`, this promises to leave the bytes behind it as they are.
    unsafe { owner.set_len(kept) };
    outcome.expect("there is no memory for the message");
    let start = owner.as_mut_ptr();
    Ok((start.wrapping_add(kept + written), start.wrapping_add(owner.capacity())))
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
            tail.push_prefixed((u64::MAX, 99), &bytes);
            tail.keep();
            assert_eq!(buffer[8..], bytes);
        }
    }

    #[test]
    fn what_is_written_survives_growth_and_counts_only_once_it_is_kept() {
        let mut buffer = vec![9];
        for is_kept in [false, true] {
            let mut tail = Tail::of(&mut buffer);
            tail.reserve(SLACK, 0).unwrap();
            tail.push_word((0x0201, 2));
            tail.reserve(1000, 0).unwrap();
            tail.push_words(&[3u64], |word| (word, 1));
            tail.push_bytes(&[4]);
            tail.written_mut().reverse();
            is_kept.then(|| tail.keep());
        }
        assert_eq!(buffer, [9, 4, 3, 2, 1]);
    }

    #[test]
    #[should_panic(expected = "assertion failed")]
    fn an_append_without_room_panics() {
        Tail::of(&mut Vec::with_capacity(SLACK)).push_prefixed((0, 0), b"a");
    }
}
