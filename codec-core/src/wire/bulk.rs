//! Sequences of numbers, without a branch for each.
//!
//! Varints are read in blocks of 64 bytes. The top bits of a block give a mask of where its varints end, and each is
//! then unpacked from one unaligned word. A block with an overlong or invalid varint is read again one by one, which
//! also gives the exact error.

use super::raw::{self, Plain};
use super::reuse::clear_for;
use super::varint::{self, TOP_BITS, Varint};
use super::{Source, Verbatim, Writer, truncated};
use crate::{Error, Result};

/// Room is reserved for this many varints at a time, which bounds the overshoot.
const VARINTS_AT_A_TIME: usize = 1024;

/// Fewer varints than this are handled one by one.
pub const FEW: usize = 8;

/// The ends of the varints in this many bytes are found at once, one bit for each byte.
pub(super) const BLOCK: usize = 64;

/// After a block with something unusual, so many varints are read one by one.
const AFTER_UNUSUAL: usize = 128;

impl Writer<'_> {
    /// Numbers at their full width, little-endian.
    #[inline(always)]
    pub(crate) fn plain<T: Plain>(&mut self, numbers: &[T]) -> Result<()> {
        match Verbatim::NUMBER.bytes_of(numbers) {
            Some(bytes) if size_of::<T>() == 1 => self.raw(bytes),
            Some(bytes) => self.block(bytes),
            None => numbers.iter().try_for_each(|number| self.block(number.to_little_endian().as_ref())),
        }
    }

    #[inline(always)]
    pub(crate) fn flags(&mut self, flags: &[bool]) -> Result<()> {
        self.raw(raw::bytes_of_small(flags))
    }

    /// Varints, of which there are at most [`VARINTS_AT_A_TIME`].
    #[inline(always)]
    pub(crate) fn few_varints<T: Varint>(&mut self, numbers: &[T]) -> Result<()> {
        let limit = self.rules.limits.size;
        match T::BITS {
            16 => self.tail.push_words(numbers, limit, |number| [varint::pack_u16(number.to_wire() as u16)]),
            32 => self.tail.push_words(numbers, limit, |number| [varint::pack_u32(number.to_wire() as u32)]),
            _ => self.tail.push_words(numbers, limit, |number| {
                let (low, length) = varint::pack(number.to_wire());
                [(low, length), (varint::beyond_a_word(number.to_wire()), length.saturating_sub(8))]
            }),
        }
    }

    pub(crate) fn varints<T: Varint>(&mut self, numbers: &[T]) -> Result<()> {
        for mut chunk in numbers.chunks(VARINTS_AT_A_TIME) {
            chunk = super::vector::write(&mut self.tail, chunk, self.rules.limits.size)?;
            self.few_varints(chunk)?;
        }
        Ok(())
    }
}

impl<'r> Source<'_, 'r> {
    /// Puts `count` numbers at their full width in place of what `numbers` holds.
    #[inline(always)]
    pub(crate) fn plain<T: Plain>(&mut self, count: usize, numbers: &mut Vec<T>) -> Result<()> {
        let bytes = self.items(count, size_of::<T>())?;
        clear_for(numbers, count);
        if !Verbatim::NUMBER.extend(numbers, bytes) {
            numbers.extend(bytes.chunks_exact(size_of::<T>()).map(T::from_little_endian));
        }
        Ok(())
    }

    /// The bytes of `count` items of one size.
    #[inline(always)]
    pub(crate) fn items(&mut self, count: usize, size: usize) -> Result<&'r [u8]> {
        let split = self.rest.split_at_checked(count.saturating_mul(size));
        let (bytes, rest) = split.ok_or_else(|| truncated_item(self.rest, size))?;
        self.rest = rest;
        Ok(bytes)
    }

    /// The next `count` flags, unless they are damaged.
    #[inline(always)]
    pub(crate) fn flags(&mut self, count: usize) -> Option<&'r [bool]> {
        let (bytes, rest) = self.rest.split_at_checked(count)?;
        let flags = raw::flags_of(bytes)?;
        self.rest = rest;
        Some(flags)
    }
}

/// The error of the first item that `rest` does not hold whole.
#[cold]
#[inline(never)]
fn truncated_item(rest: &[u8], size: usize) -> Error {
    let index = rest.len() / size;
    truncated(&rest[index * size..], size).within_item(index)
}

/// Appends varints to `numbers` until that holds `count`, and returns the rest of the input.
#[inline(always)]
pub fn read_few<'a, T: Varint>(mut input: &'a [u8], count: usize, numbers: &mut Vec<T>) -> Result<&'a [u8]> {
    raw::fill(numbers, count, |index| T::read(&mut input).map_err(|error| error.within_item(index)))?;
    Ok(input)
}

/// As [`read_few`], for a list that is worth some set-up.
#[inline(always)]
pub fn read_many<'a, T: Varint>(mut input: &'a [u8], count: usize, numbers: &mut Vec<T>) -> Result<&'a [u8]> {
    if let Some((bytes, rest)) = input.split_at_checked(count - numbers.len())
        && raw::is_ascii(&bytes[..bytes.len().min(BLOCK)])
        && (bytes.len() <= BLOCK || bytes.is_ascii())
    {
        numbers.extend(bytes.iter().copied().map(T::from_byte));
        return Ok(rest);
    }
    while numbers.len() < count {
        input = by_blocks(input, count, numbers);
        // `by_blocks` stops at very large numbers and at damage. Reading one by one handles the first, and reports the
        // second.
        let end = count.min(numbers.len() + AFTER_UNUSUAL);
        if T::BITS == 64 {
            let _ = raw::fill(numbers, end, |_| {
                let (value, length) = varint::wide_u64(input);
                input = input.get(length..).ok_or(())?;
                Ok::<_, ()>(T::from_wire(value))
            });
        }
        input = read_few(input, end, numbers)?;
    }
    Ok(input)
}

/// The bits that no varint of `T` has set, if it is valid and fits in a word.
pub(super) const fn unusual_bits<T: Varint>() -> u64 {
    if T::BITS < 56 { u64::MAX << (T::BITS + T::BITS / 7) } else { 1 << 63 }
}

/// Reads until `numbers` holds `count`, or a block has something unusual. Returns the rest.
#[inline(never)]
fn by_blocks<'a, T: Varint>(input: &'a [u8], count: usize, numbers: &mut Vec<T>) -> &'a [u8] {
    let mut input = if input.len() > BLOCK + 8 { super::vector::read(input, count, numbers) } else { input };
    while numbers.len() < count {
        let mut padded = [0x80; BLOCK + 8];
        let block = input.first_chunk().unwrap_or_else(|| {
            padded[..input.len()].copy_from_slice(input);
            &padded
        });
        let mut ends = ends_of_varints(block);
        let before = numbers.len();
        let found = (count - before).min(ends.count_ones() as usize);
        let mut start = 0;
        let mut seen = 0;
        numbers.extend((0..found).map(|_| {
            let word = word_at(block, start);
            let stops = !word & TOP_BITS;
            let word = word & (stops ^ stops.wrapping_sub(1));
            start = ends.trailing_zeros() as usize + 1;
            ends &= ends.wrapping_sub(1);
            seen |= word;
            T::from_wire(varint::unpack(word))
        }));
        if found == 0 || seen & unusual_bits::<T>() != 0 {
            numbers.truncate(before);
            break;
        }
        input = &input[start..];
    }
    input
}

#[inline(always)]
pub(super) fn word_at(block: &[u8; BLOCK + 8], start: usize) -> u64 {
    block[start % BLOCK..].first_chunk().map_or(0, |word| u64::from_le_bytes(*word))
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Limits;
    use crate::wire::Rules;

    /// Under Miri with AVX2 enabled, this covers the vector code too.
    #[test]
    fn lists_of_every_width_agree_with_the_byte_loop() {
        fn agree<T: Varint + PartialEq + std::fmt::Debug>() {
            for widest in [7, 14, 16, 29, 32, 56, 64].into_iter().filter(|bits| *bits <= T::BITS) {
                let number = |at: u32| T::from_wire((u64::MAX - u64::from(at)) >> (64 - widest + at * 5 % widest));
                let numbers = Vec::from_iter((0..85).map(number));
                let varints = numbers.iter().map(|number| varint::pack_wide(number.to_wire().into()));
                let expected = Vec::from_iter(varints.flat_map(|(bytes, length)| bytes.into_iter().take(length)));

                let mut body = Vec::new();
                let mut read = Vec::with_capacity(numbers.len());
                Writer::append(&mut body, Rules::bare(Limits::new()), |out| out.varints(&numbers)).unwrap();
                assert_eq!(body, expected);
                assert!(read_many::<T>(&body, numbers.len(), &mut read).unwrap().is_empty());
                assert_eq!(read, numbers);
            }
        }
        agree::<i16>();
        agree::<u32>();
        agree::<i64>();
    }
}
