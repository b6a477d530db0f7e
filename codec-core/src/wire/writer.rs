//! The output side of a codec.

use std::hint::select_unpredictable;
use std::{fmt, mem};

use super::tail::Tail;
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
    pub(crate) fn outlined<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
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

    /// Takes back all that was written after the first `length` bytes.
    pub(crate) fn split_off(&mut self, length: usize) -> Vec<u8> {
        let bytes = self.written_mut()[length..].to_vec();
        self.tail.truncate(length);
        bytes
    }

    #[inline(always)]
    fn word(&mut self, (word, length): (u64, usize)) -> Result<()> {
        self.tail.push_first(word.to_le_bytes(), length, self.rules.limits.size)
    }

    /// Up to 16 bytes as they are.
    #[inline(always)]
    pub(crate) fn array<const N: usize>(&mut self, bytes: [u8; N]) -> Result<()> {
        self.tail.push_first(bytes, N, self.rules.limits.size)
    }

    #[inline(always)]
    pub(crate) fn byte(&mut self, byte: u8) -> Result<()> {
        self.array([byte])
    }

    #[inline(always)]
    pub(crate) fn varint_u16(&mut self, value: u16) -> Result<()> {
        self.word(varint::pack_u16(value))
    }

    #[inline(always)]
    pub(crate) fn varint_u32(&mut self, value: u32) -> Result<()> {
        self.word(if value < 0x80 { (value.into(), 1) } else { varint::pack_u32(value) })
    }

    #[inline(always)]
    pub(crate) fn varint(&mut self, value: u64) -> Result<()> {
        let (low, length) = if value < 0x80 { (value, 1) } else { varint::pack(value) };
        let both = u128::from(low) | u128::from(varint::beyond_a_word(value)) << 64;
        self.tail.push_first(both.to_le_bytes(), length, self.rules.limits.size)
    }

    /// An option's tag and, if it is set, the low `length` bytes of `bytes`.
    #[inline(always)]
    pub(crate) fn optional(&mut self, is_some: bool, (bytes, length): (u128, usize)) -> Result<()> {
        let tagged = bytes << 8 | u128::from(is_some);
        let length = select_unpredictable(is_some, length, 0) + 1;
        self.tail.push_first(tagged.to_le_bytes(), length, self.rules.limits.size)
    }

    #[inline]
    pub(crate) fn wide_varint(&mut self, mut value: u128) -> Result<()> {
        while value > u64::MAX.into() {
            self.word((varint::pack(value as u64 | varint::WORD_LIMIT).0, 8))?;
            value >>= 56;
        }
        self.varint(value as u64)
    }

    #[inline(always)]
    fn prefixed(&mut self, prefix: (u64, usize), bytes: &[u8]) -> Result<()> {
        self.tail.push_prefixed(prefix, bytes, self.rules.limits.size)
    }

    /// Bytes as they are.
    #[inline(always)]
    pub(crate) fn raw(&mut self, bytes: &[u8]) -> Result<()> {
        self.prefixed((0, 0), bytes)
    }

    /// As [`raw`](Self::raw), for bytes that are long or of a constant length.
    #[inline(always)]
    pub(crate) fn block(&mut self, bytes: &[u8]) -> Result<()> {
        self.tail.push_bytes(bytes, self.rules.limits.size)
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
            length => self.outlined(|out| out.widen_prefix(at, length))?,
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
