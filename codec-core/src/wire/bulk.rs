//! Sequences of numbers, without a branch for each.

use super::raw::{self, Plain};
use super::varint::{self, TOP_BITS};
use super::{Source, Writer};
use crate::Result;

/// Room is reserved for this many varints at a time, which bounds the overshoot.
const VARINTS_AT_A_TIME: usize = 1024;

/// The ends of the varints in this many bytes are found at once, one bit for each byte.
const BLOCK: usize = 64;

impl Writer<'_> {
    /// Numbers at their full width, little-endian.
    #[inline(always)]
    pub(crate) fn plain<T: Plain>(&mut self, numbers: &[T]) -> Result<()> {
        if cfg!(target_endian = "little") {
            return self.block(raw::bytes_of(numbers));
        }
        numbers.iter().try_for_each(|number| self.block(raw::bytes_of(&[number.little_endian()])))
    }

    /// Varints of numbers that `widen` maps to at most 32 bits.
    #[inline(always)]
    pub(crate) fn narrow_varints<T: Copy>(&mut self, numbers: &[T], widen: impl Fn(T) -> u32) -> Result<()> {
        for chunk in numbers.chunks(VARINTS_AT_A_TIME) {
            self.reserve(chunk.len() * 8)?;
            self.tail.push_words(chunk, |number| varint::pack_u32(widen(number)));
        }
        Ok(())
    }

    /// Varints of numbers that `widen` maps to at most 64 bits.
    #[inline(always)]
    pub(crate) fn varints<T: Copy>(&mut self, numbers: &[T], widen: impl Fn(T) -> u64) -> Result<()> {
        for chunk in numbers.chunks(VARINTS_AT_A_TIME) {
            if chunk.iter().fold(0, |all, &number| all | widen(number)) < varint::WORD_LIMIT {
                self.reserve(chunk.len() * 8)?;
                self.tail.push_words(chunk, |number| varint::pack(widen(number)));
            } else {
                chunk.iter().try_for_each(|&number| self.varint(widen(number)))?;
            }
        }
        Ok(())
    }
}

impl Source<'_, '_> {
    #[inline(always)]
    pub(crate) fn plain<T: Plain>(&mut self, count: usize) -> Result<Vec<T>> {
        Ok(raw::numbers_of(self.take(count.saturating_mul(size_of::<T>()))?))
    }

    /// `count` varints of at most `BITS` bits, where `count` has passed [`Source::count`].
    #[inline(always)]
    pub(crate) fn varints<T, const BITS: u32>(&mut self, count: usize, narrow: impl Fn(u64) -> T) -> Result<Vec<T>> {
        let mut numbers = Vec::with_capacity(count);
        self.rest = varints_by_block::<T, BITS>(self.rest, count, &mut numbers, &narrow);
        // What the fast way declined: very large numbers, and damage, which gets its error here.
        for index in numbers.len()..count {
            numbers.push(narrow(self.varint::<BITS>().map_err(|error| error.within_item(index))?));
        }
        Ok(numbers)
    }
}

/// Reads until `numbers` holds `count`, or a block has something unusual. Returns the rest.
#[inline]
fn varints_by_block<'a, T, const BITS: u32>(
    mut input: &'a [u8],
    count: usize,
    numbers: &mut Vec<T>,
    narrow: impl Fn(u64) -> T,
) -> &'a [u8] {
    // The bits that no valid varint has set. For 64 bits, those of one longer than a word.
    let forbidden: u64 = if BITS < 56 { u64::MAX << (BITS + BITS / 7) } else { 1 << 63 };
    while numbers.len() < count {
        let mut padded = [0x80; BLOCK + 8];
        let block = input.first_chunk().unwrap_or_else(|| {
            padded[..input.len()].copy_from_slice(input);
            &padded
        });
        let mut ends = ends_of_varints(block);
        let before = numbers.len();
        let found = (count - before).min(ends.count_ones() as usize);
        let (mut start, mut seen) = (0, 0);
        numbers.extend((0..found).map(|_| {
            let word = block[start % BLOCK..].first_chunk().map_or(0, |word| u64::from_le_bytes(*word));
            let stops = !word & TOP_BITS;
            let word = word & (stops ^ stops.wrapping_sub(1));
            start = ends.trailing_zeros() as usize + 1;
            ends &= ends.wrapping_sub(1);
            seen |= word;
            narrow(varint::unpack(word))
        }));
        if found == 0 || seen & forbidden != 0 {
            numbers.truncate(before);
            break;
        }
        input = &input[start..];
    }
    input
}

/// Bit `i` is set if byte `i` is the last of a varint.
#[inline(always)]
fn ends_of_varints(block: &[u8; BLOCK + 8]) -> u64 {
    // The product gathers the eight top bits of a word in its highest byte.
    const GATHER: u64 = 0x0002_0408_1020_4081;
    let words = block[..BLOCK].as_chunks::<8>().0.iter().enumerate();
    words.fold(0, |ends, (index, word)| {
        ends | (!u64::from_le_bytes(*word) & TOP_BITS).wrapping_mul(GATHER) >> 56 << (8 * index)
    })
}
