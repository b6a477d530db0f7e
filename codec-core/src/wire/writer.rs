//! The output side of a codec.

use std::{fmt, mem};

use super::tail::{SLACK, Tail};
use super::{Rules, varint};
use crate::Result;
use crate::limits::Budget;

/// Where a hand-written codec puts its fields.
pub struct Writer<'r> {
    pub(super) tail: Tail<'r>,
    pub(crate) budget: Budget,
    pub(crate) rules: Rules<'r>,
}

impl<'r> Writer<'r> {
    /// Appends one body to `buffer`, or nothing if `write` fails.
    #[inline(always)]
    pub(crate) fn append(
        buffer: &'r mut Vec<u8>,
        rules: Rules<'r>,
        write: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let mut writer = Self { tail: Tail::of(buffer), budget: Budget::of(rules.limits), rules };
        write(&mut writer)?;
        rules.limits.check_size(writer.written())?;
        writer.tail.keep();
        Ok(())
    }

    /// Runs code that is not inlined on a moved copy, so that `self` can stay in registers.
    #[inline(always)]
    pub(crate) fn aside<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let mut moved = Self { tail: mem::take(&mut self.tail), ..*self };
        let outcome = write(&mut moved);
        (self.tail, self.budget) = (moved.tail, moved.budget);
        outcome
    }

    #[inline(always)]
    pub(crate) fn written(&self) -> usize {
        self.tail.written()
    }

    #[inline(always)]
    pub(crate) fn written_mut(&mut self) -> &mut [u8] {
        self.tail.written_mut()
    }

    #[inline(always)]
    pub(super) fn reserve(&mut self, bytes: usize) -> Result<()> {
        self.tail.reserve(bytes, self.rules.limits.size)
    }

    #[inline(always)]
    fn word(&mut self, word: (u64, usize)) -> Result<()> {
        self.reserve(SLACK)?;
        self.tail.push_word(word);
        Ok(())
    }

    #[inline(always)]
    pub(crate) fn byte(&mut self, byte: u8) -> Result<()> {
        self.word((byte.into(), 1))
    }

    #[inline(always)]
    pub(crate) fn varint(&mut self, value: u64) -> Result<()> {
        if value < varint::WORD_LIMIT {
            self.word(if value < 0x80 { (value, 1) } else { varint::pack(value) })
        } else {
            self.aside(|out| out.long_varint(value))
        }
    }

    #[inline(never)]
    fn long_varint(&mut self, value: u64) -> Result<()> {
        self.word((varint::pack(value % varint::WORD_LIMIT).0 | varint::TOP_BITS, 8))?;
        // The top eight bits are one byte, or two with the highest bit as the first one's continuation.
        self.word((value >> 56 | 0x100, 1 + (value >> 63) as usize))
    }

    pub(crate) fn wide_varint(&mut self, value: u128) -> Result<()> {
        let (bytes, length) = varint::pack_wide(value);
        self.raw(&bytes[..length])
    }

    #[inline(always)]
    fn prefixed(&mut self, prefix: (u64, usize), bytes: &[u8]) -> Result<()> {
        self.reserve(bytes.len() + SLACK)?;
        self.tail.push_prefixed(prefix, bytes);
        Ok(())
    }

    /// Bytes as they are.
    #[inline(always)]
    pub(crate) fn raw(&mut self, bytes: &[u8]) -> Result<()> {
        self.prefixed((0, 0), bytes)
    }

    /// As [`raw`](Self::raw), for bytes that are long or of a constant length.
    #[inline(always)]
    pub(crate) fn block(&mut self, bytes: &[u8]) -> Result<()> {
        self.reserve(bytes.len() + SLACK)?;
        self.tail.push_bytes(bytes);
        Ok(())
    }

    /// Bytes after their length.
    #[inline(always)]
    pub(crate) fn blob(&mut self, bytes: &[u8]) -> Result<()> {
        self.prefixed(length_prefix(bytes.len()), bytes)
    }

    #[inline(always)]
    pub(crate) fn length(&mut self, length: usize) -> Result<()> {
        self.word(length_prefix(length))
    }

    /// Whatever `write` writes, after its length.
    #[inline(always)]
    pub(crate) fn frame(&mut self, write: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let at = self.written();
        self.byte(0)?;
        write(self)?;
        match self.written() - at - 1 {
            length @ ..0x80 => self.tail.written_mut()[at] = length as u8,
            length => self.aside(|out| out.widen_prefix(at, length))?,
        }
        Ok(())
    }

    #[inline(never)]
    fn widen_prefix(&mut self, at: usize, length: usize) -> Result<()> {
        let (prefix, width) = varint::pack_wide(length as u128);
        self.block(&prefix[1..width])?;
        let frame = &mut self.tail.written_mut()[at..];
        frame.copy_within(1..=length, width);
        frame[..width].copy_from_slice(&prefix[..width]);
        Ok(())
    }
}

/// No length in memory reaches `WORD_LIMIT`, and a count of empty items has been refused before.
#[inline(always)]
fn length_prefix(length: usize) -> (u64, usize) {
    if length < 0x80 { (length as u64, 1) } else { long_prefix(length) }
}

#[cold]
#[inline(never)]
fn long_prefix(length: usize) -> (u64, usize) {
    varint::pack(length as u64)
}

impl fmt::Debug for Writer<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Writer").field("written", &self.written()).finish_non_exhaustive()
    }
}
