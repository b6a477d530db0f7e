//! The output side of a codec.

use std::{fmt, mem};

use super::raw::{self, SLACK};
use super::{Rules, varint};
use crate::limits::{Budget, too_large};
use crate::{Codec, Result};

/// Bulk writes ask for room by an upper bound, which overshoots by less than this.
const OVERSHOOT: usize = 64 << 10;

/// Where a hand-written codec puts its fields.
pub struct Writer<'r> {
    /// Owned, not borrowed, so that its pointer and length can live in registers.
    pub(super) buffer: Vec<u8>,
    start: usize,
    pub(crate) budget: Budget,
    pub(crate) rules: Rules<'r>,
}

/// Hands the buffer back to its owner on every way out, a panic included.
struct Loan<'a, 'r> {
    owner: &'a mut Vec<u8>,
    writer: Writer<'r>,
    keep: usize,
}

impl Drop for Loan<'_, '_> {
    #[inline(always)]
    fn drop(&mut self) {
        self.writer.buffer.truncate(self.keep);
        // What the owner holds meanwhile is empty, so there is nothing to free.
        mem::forget(mem::replace(self.owner, mem::take(&mut self.writer.buffer)));
    }
}

impl<'r> Writer<'r> {
    /// Writes one value with its own codec, or with the registry's override for its type.
    ///
    /// # Errors
    /// If the value passes a [limit](crate::Limits), has no encoding, or its codec refuses it.
    #[inline]
    pub fn put<T: Codec + ?Sized>(&mut self, value: &T) -> Result<()> {
        value.write(self)
    }

    /// Appends one body to `buffer`, or nothing if `write` fails.
    #[inline(always)]
    pub(crate) fn append(
        buffer: &mut Vec<u8>,
        rules: Rules<'r>,
        write: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let start = buffer.len();
        let writer = Self { buffer: mem::take(buffer), start, budget: rules.limits.budget(), rules };
        let mut loan = Loan { owner: buffer, writer, keep: start };
        write(&mut loan.writer)?;
        rules.limits.check_size(loan.writer.written())?;
        loan.keep = usize::MAX;
        Ok(())
    }

    /// Runs code that is not inlined on a moved copy, so that `self` can stay in registers.
    #[inline(always)]
    pub(crate) fn aside<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let writer = Self { buffer: mem::take(&mut self.buffer), ..*self };
        let mut loan = Loan { owner: &mut self.buffer, writer, keep: usize::MAX };
        let outcome = write(&mut loan.writer);
        self.budget = loan.writer.budget;
        outcome
    }

    #[inline(always)]
    pub(crate) fn written(&self) -> usize {
        self.buffer.len() - self.start
    }

    #[inline(always)]
    pub(super) fn reserve(&mut self, bytes: usize) -> Result<()> {
        if self.buffer.capacity() - self.buffer.len() < bytes {
            std::hint::cold_path();
            let limit = self.rules.limits.size;
            if self.written().saturating_add(bytes) > limit.saturating_add(OVERSHOOT) {
                return Err(too_large(limit));
            }
            self.buffer = grown(mem::take(&mut self.buffer), bytes);
        }
        Ok(())
    }

    #[inline(always)]
    fn word(&mut self, (word, length): (u64, usize)) -> Result<()> {
        self.reserve(SLACK)?;
        raw::append_word(&mut self.buffer, word, length);
        Ok(())
    }

    #[inline(always)]
    pub(crate) fn byte(&mut self, byte: u8) -> Result<()> {
        self.word((byte.into(), 1))
    }

    #[inline(always)]
    pub(crate) fn varint(&mut self, value: u64) -> Result<()> {
        if value < 0x80 {
            self.word((value, 1))
        } else if value < varint::WORD_LIMIT {
            self.word(varint::pack(value))
        } else {
            let (low, _) = varint::pack(value % varint::WORD_LIMIT);
            self.word((low | varint::TOP_BITS, 8))?;
            self.word(varint::pack(value >> 56))
        }
    }

    pub(crate) fn wide_varint(&mut self, value: u128) -> Result<()> {
        let (bytes, length) = varint::pack_wide(value);
        self.raw(&bytes[..length])
    }

    #[inline(always)]
    fn prefixed(&mut self, prefix: (u64, usize), bytes: &[u8]) -> Result<()> {
        self.reserve(bytes.len() + SLACK)?;
        raw::append_prefixed(&mut self.buffer, prefix, bytes);
        Ok(())
    }

    /// Bytes as they are.
    #[inline(always)]
    pub(crate) fn raw(&mut self, bytes: &[u8]) -> Result<()> {
        self.prefixed((0, 0), bytes)
    }

    /// Bytes after their length.
    #[inline(always)]
    pub(crate) fn blob(&mut self, bytes: &[u8]) -> Result<()> {
        self.prefixed(length_prefix(bytes.len()), bytes)
    }

    /// The length of a collection of `T`, charged as the reader will charge it.
    #[inline(always)]
    pub(crate) fn count<T: Codec>(&mut self, count: usize) -> Result<()> {
        self.budget.charge_items::<T>(count)?;
        self.word(length_prefix(count))
    }

    #[inline(always)]
    pub(crate) fn each<T: Codec>(&mut self, items: impl IntoIterator<Item = T>) -> Result<()> {
        for (index, item) in items.into_iter().enumerate() {
            item.write(self).map_err(|error| error.within_item(index))?;
        }
        Ok(())
    }

    /// Whatever `write` writes, after its length.
    #[inline(always)]
    pub(crate) fn frame(&mut self, write: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let at = self.buffer.len();
        self.byte(0)?;
        write(self)?;
        let length = self.buffer.len() - at - 1;
        if length < 0x80 {
            self.buffer[at] = length as u8;
        } else {
            self.aside(|out| out.widen_prefix(at, length));
        }
        Ok(())
    }

    #[inline(never)]
    fn widen_prefix(&mut self, at: usize, length: usize) {
        let (prefix, width) = varint::pack_wide(length as u128);
        self.buffer.splice(at..=at, prefix[..width].iter().copied());
    }
}

/// No length in memory reaches `WORD_LIMIT`, and a count of empty items has been refused before.
#[inline(always)]
fn length_prefix(length: usize) -> (u64, usize) {
    if length < 0x80 {
        (length as u64, 1)
    } else {
        std::hint::cold_path();
        varint::pack(length as u64)
    }
}

#[cold]
#[inline(never)]
fn grown(mut buffer: Vec<u8>, bytes: usize) -> Vec<u8> {
    buffer.reserve(bytes.max(64));
    buffer
}

impl fmt::Debug for Writer<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Writer").field("written", &self.written()).finish_non_exhaustive()
    }
}
