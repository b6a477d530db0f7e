//! Variable-length integers: seven bits a byte, low group first.

use super::{Plain, invalid, truncated};
use crate::{Error, Result};

/// The top bit of each byte of a word.
pub const TOP_BITS: u64 = 0x8080_8080_8080_8080;

/// The first value whose varint does not fit in a word.
pub const WORD_LIMIT: u64 = 1 << 56;

/// The continuation bits and the length of a varint, by the highest bit of its value.
const BY_HIGHEST_BIT: [(u64, u8); 64] = {
    let mut table = [(0, 0); 64];
    let mut bit = 0;
    while bit < 64 {
        let continued = bit as u8 / 7;
        table[bit] = (TOP_BITS & ((1u128 << (continued * 8)) - 1) as u64, continued + 1);
        bit += 1;
    }
    table
};

/// The first eight bytes of a varint as a little-endian word, and its whole length. No branches.
#[inline(always)]
pub fn pack(value: u64) -> (u64, usize) {
    let (continuation, length) = BY_HIGHEST_BIT[(value | 1).ilog2() as usize];
    let halves = (value & 0x0fff_ffff) | (value >> 28 << 32);
    let quarters = (halves & 0x0000_3fff_0000_3fff) | ((halves & 0x0fff_c000_0fff_c000) << 2);
    (quarters + (quarters & 0x3f80_3f80_3f80_3f80) + continuation, length.into())
}

/// The ninth and tenth bytes of a varint that has them. The value's top bit doubles as the ninth's continuation.
#[inline(always)]
pub fn beyond_a_word(value: u64) -> u64 {
    value >> 56 | 0x100
}

/// For the upper nine bits of a 16-bit number: its varint without the lower seven, and its length in the top two bits.
static BY_UPPER_BITS: [u32; 512] = {
    let mut table = [1 << 30; 512];
    let mut upper = 1;
    while upper < 512 {
        let (rest, length) = if upper < 0x80 { (upper, 2) } else { (upper & 0x7f | 0x80 | upper >> 7 << 8, 3) };
        table[upper as usize] = 0x80 | rest << 8 | length << 30;
        upper += 1;
    }
    table
};

/// As [`pack`], in fewer steps. The word's bytes beyond the length are not zero.
#[inline(always)]
pub fn pack_u16(value: u16) -> (u64, usize) {
    let word = BY_UPPER_BITS[usize::from(value >> 7)] | u32::from(value & 0x7f);
    (word.into(), (word >> 30) as usize)
}

/// As [`pack`], in fewer steps.
#[inline(always)]
pub fn pack_u32(value: u32) -> (u64, usize) {
    // A float's exponent gives the highest bit sooner than the instruction for it does on some processors.
    let (continuation, length) = BY_HIGHEST_BIT[((f64::from(value | 1).to_bits() >> 52) + 1) as usize % 64];
    let value = u64::from(value);
    // Adding a number's upper part to it moves that part up by one bit.
    let gaps = (value & !0x7f) + ((value & !0x3fff) << 1) + ((value & !0x1f_ffff) << 2) + ((value & !0xfff_ffff) << 3);
    // The mask changes nothing, and tells the optimiser that the length is small.
    (value + gaps + continuation, (length & 7).into())
}

/// The value of a word that holds one varint and zeros above it.
#[inline(always)]
pub fn unpack(word: u64) -> u64 {
    let groups = word & !TOP_BITS;
    let quarters = groups - ((groups >> 1) & 0x3f80_3f80_3f80_3f80);
    let halves = (quarters & 0x0000_3fff_0000_3fff) | ((quarters >> 2) & 0x0fff_c000_0fff_c000);
    (halves & 0x0fff_ffff) | (halves >> 32 << 28)
}

/// Takes a varint of at most `BITS` bits, up to 64, off the front of `input`.
///
/// Lengths of up to three bytes get a branch each, which costs least where the length can be predicted.
#[inline(always)]
pub fn read<const BITS: u32>(input: &mut &[u8]) -> Result<u64> {
    let group = |byte: u8, position: u32| u64::from(byte & 0x7f) << (7 * position);
    let (value, rest) = match **input {
        [only @ ..0x80, ref rest @ ..] => (only.into(), rest),
        [low, high @ ..0x80, ref rest @ ..] => (group(low, 0) | group(high, 1), rest),
        [low, middle, high, ref rest @ ..] if high < if BITS == 16 { 4 } else { 0x80 } => {
            (group(low, 0) | group(middle, 1) | group(high, 2), rest)
        }
        _ => {
            let (value, length) = match BITS {
                16 => NOT_A_VARINT,
                32 => long_u32(input),
                _ => long_u64(input),
            };
            (value, input.get(length..).ok_or_else(|| refusal(input, BITS))?)
        }
    };
    *input = rest;
    Ok(value)
}

/// No input has this length.
const NOT_A_VARINT: (u64, usize) = (0, usize::MAX);

/// The value and the length of a varint that has more than three bytes.
#[inline]
fn long_u32(input: &[u8]) -> (u64, usize) {
    let Some((first, rest)) = input.split_first_chunk() else { return NOT_A_VARINT };
    let first = u32::from_le_bytes(*first);
    let has_fifth = first >> 31;
    let groups = first & 0x7f7f_7f7f;
    let pairs = groups - ((groups >> 1) & 0x3f80_3f80);
    match rest.first().map_or(0, |byte| u32::from(*byte)) * has_fifth {
        fifth @ ..16 => (((pairs & 0x3fff) | (pairs >> 16 << 14) | fifth << 28).into(), 4 + has_fifth as usize),
        _ => NOT_A_VARINT,
    }
}

/// As [`long_u32`]. A time or an ID nearly always has one length, and with a branch for that, the next field need not
/// wait for it.
#[inline(never)]
fn long_u64(input: &[u8]) -> (u64, usize) {
    if let Some(word) = input.first_chunk().map(|word| u64::from_le_bytes(*word)) {
        for length in 4..=8 {
            if word >> (8 * length - 1) & 1 == 0 {
                return (unpack(word & u64::MAX >> (64 - 8 * length)), length);
            }
        }
    }
    wide_u64(input)
}

/// The value and the length of any varint in input of at least four bytes, with one branch on its length.
#[inline(always)]
pub(super) fn wide_u64(input: &[u8]) -> (u64, usize) {
    let Some(word) = first_word(input) else { return NOT_A_VARINT };
    let ends = !word & TOP_BITS;
    if ends != 0 {
        return (unpack(word & (ends ^ (ends - 1))), ends.trailing_zeros() as usize / 8 + 1);
    }
    let ninth = input.get(8).map_or(0, |byte| u64::from(*byte));
    let has_tenth = ninth >> 7;
    match input.get(9).map_or(0, |byte| u64::from(*byte)) * has_tenth {
        tenth @ ..=1 => (unpack(word) | (ninth & 0x7f) << 56 | tenth << 63, 9 + has_tenth as usize),
        _ => NOT_A_VARINT,
    }
}

/// The first eight bytes, if there are at least four. Zeros stand for those past the end, so that a varint which is
/// cut off is longer than the input.
#[inline(always)]
fn first_word(input: &[u8]) -> Option<u64> {
    if let Some(word) = input.first_chunk() {
        return Some(u64::from_le_bytes(*word));
    }
    let first = u32::from_le_bytes(*input.first_chunk()?);
    let last = u32::from_le_bytes(*input.last_chunk()?);
    Some(u64::from(first) | u64::from(last) << (8 * (input.len() - 4)))
}

/// Takes a varint of up to 128 bits off the front of `input`.
#[inline]
pub fn read_u128(input: &mut &[u8]) -> Result<u128> {
    if let [only @ ..0x80, rest @ ..] = *input {
        *input = rest;
        return Ok((*only).into());
    }
    let mut value = 0;
    for (position, word) in input.as_chunks::<8>().0.iter().take(3).enumerate() {
        let word = u64::from_le_bytes(*word);
        let ends = !word & TOP_BITS;
        let word = word & (ends ^ ends.wrapping_sub(1));
        // The third word has room for 16 bits, in three bytes.
        if position == 2 && word >> 18 != 0 {
            break;
        }
        value |= u128::from(unpack(word)) << (56 * position);
        if ends != 0 && (position < 2 || ends.trailing_zeros() < 24) {
            *input = &input[8 * position + ends.trailing_zeros() as usize / 8 + 1..];
            return Ok(value);
        }
    }
    let (value, rest) = read_bytewise(input, 128)?;
    *input = rest;
    Ok(value)
}

#[cold]
#[inline(never)]
fn refusal(input: &[u8], bits: u32) -> Error {
    read_bytewise(input, bits).expect_err("the fast way takes every valid varint")
}

/// A varint of at most `bits` bits, and the rest of the input. This is the plain way, which the others must agree with.
#[inline(never)]
pub fn read_bytewise(input: &[u8], bits: u32) -> Result<(u128, &[u8])> {
    let mut value = 0;
    for (index, shift) in (0..bits).step_by(7).enumerate() {
        let byte = *input.get(index).ok_or_else(|| truncated(input, index + 1))?;
        if bits - shift < 7 && byte >> (bits - shift) != 0 {
            break;
        }
        value |= u128::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Ok((value, &input[index + 1..]));
        }
    }
    Err(invalid(input, format_args!("the number does not fit in {bits} bits")))
}

/// An integer type that travels as a varint of at most 64 bits.
#[cfg_attr(not(target_arch = "x86_64"), allow(dead_code, reason = "only the vector code needs the bits and the sign"))]
pub trait Varint: Plain {
    const BITS: u32;
    const SIGNED: bool;

    /// The number in two's complement.
    fn to_bits(self) -> u64;

    fn to_wire(self) -> u64;

    fn from_wire(wire: u64) -> Self;

    /// The number that a varint of one byte holds.
    #[inline(always)]
    fn from_byte(byte: u8) -> Self {
        Self::from_wire(byte.into())
    }

    /// Its varint as a little-endian number, and the length of that. No branches.
    #[inline(always)]
    fn packed(self) -> (u128, usize) {
        let wire = self.to_wire();
        let ((low, length), high) = match Self::BITS {
            16 => (pack_u16(wire as u16), 0),
            32 => (pack_u32(wire as u32), 0),
            _ => (pack(wire), beyond_a_word(wire)),
        };
        (u128::from(low) | u128::from(high) << 64, length)
    }

    fn read(input: &mut &[u8]) -> Result<Self>;
}

macro_rules! varints {
    ($($int:ty: |$value:ident| $to_wire:expr, |$wire:ident: $unsigned:ty| $from_wire:expr;)*) => {$(
        impl Varint for $int {
            const BITS: u32 = <$int>::BITS;
            const SIGNED: bool = <$int>::MIN != 0;

            #[inline(always)]
            fn to_bits(self) -> u64 {
                self as u64
            }

            #[inline(always)]
            fn to_wire(self) -> u64 {
                let $value = self;
                $to_wire as u64
            }

            #[inline(always)]
            fn from_wire(wire: u64) -> Self {
                let $wire = wire as $unsigned;
                $from_wire
            }

            #[inline(always)]
            fn read(input: &mut &[u8]) -> Result<Self> {
                read::<{ <$int>::BITS }>(input).map(Self::from_wire)
            }
        }
    )*};
    ($($unsigned:ty, $signed:ty;)*) => {varints! {$(
        $unsigned: |value| value, |wire: $unsigned| wire;
        $signed: |value| ((value << 1) ^ (value >> (<$signed>::BITS - 1))).cast_unsigned(),
            |wire: $unsigned| (wire >> 1).cast_signed() ^ -(wire & 1).cast_signed();
    )*}};
}

varints! {
    u16, i16;
    u32, i32;
    u64, i64;
}

#[cfg(target_pointer_width = "64")]
varints! {
    usize, isize;
}

/// The varint of any value, and its length.
pub fn pack_wide(mut value: u128) -> ([u8; 19], usize) {
    let mut bytes = [0; 19];
    let mut last = 0;
    while value >= 0x80 {
        bytes[last] = value as u8 | 0x80;
        value >>= 7;
        last += 1;
    }
    bytes[last] = value as u8;
    (bytes, last + 1)
}

/// Maps small magnitudes of either sign to small numbers.
pub fn zigzag(value: i128) -> u128 {
    ((value << 1) ^ (value >> 127)) as u128
}

/// The inverse of [`zigzag`].
pub fn unzigzag(value: u128) -> i128 {
    (value >> 1) as i128 ^ -((value & 1) as i128)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_word_forms_agree_with_the_byte_loop_around_every_power_of_two() {
        for value in (0..64).flat_map(|bit| [(1u64 << bit) - 1, 1 << bit, u64::MAX >> bit]) {
            let (bytes, length) = pack_wide(value.into());
            let word = u64::from_le_bytes(*bytes.first_chunk().unwrap());
            assert_eq!(pack(value), (word, length));
            assert_eq!(beyond_a_word(value).to_le_bytes()[..length.saturating_sub(8)], bytes[8..length.max(8)]);
            if let Ok(narrow) = u32::try_from(value) {
                assert_eq!(pack_u32(narrow), (word, length));
            }
            if let Ok(narrow) = u16::try_from(value) {
                let (packed, packed_length) = pack_u16(narrow);
                assert_eq!((packed & 0xff_ffff, packed_length), (word, length));
            }
        }
    }

    #[test]
    fn the_fast_reader_agrees_with_the_byte_loop_on_every_length_and_last_byte() {
        fn agree<const BITS: u32>(input: &[u8]) {
            let mut rest = input;
            let fast = read::<BITS>(&mut rest).map(|value| (u128::from(value), rest));
            assert_eq!(fast.map_err(|it| it.kind()), read_bytewise(input, BITS).map_err(|it| it.kind()), "{input:x?}");
        }
        for (continued, filler) in (0..21).flat_map(|count| [(count, 0x80), (count, 0xd5)]) {
            for last in [0, 1, 2, 3, 4, 0x0f, 0x10, 0x7f] {
                let bytes = [vec![filler; continued], vec![last], vec![0xff; 9]].concat();
                for end in [continued, continued + 1, continued + 2, bytes.len()] {
                    agree::<16>(&bytes[..end]);
                    agree::<32>(&bytes[..end]);
                    agree::<64>(&bytes[..end]);
                    let mut rest = &bytes[..end];
                    let wide = read_u128(&mut rest).map(|value| (value, rest));
                    assert_eq!(wide.ok(), read_bytewise(&bytes[..end], 128).ok(), "{bytes:x?}");
                }
            }
        }
    }
}
