//! Variable-length integers: seven bits a byte, low group first.

/// The top bit of each byte of a word.
pub const TOP_BITS: u64 = 0x8080_8080_8080_8080;

/// The first value whose varint does not fit in a word.
pub const WORD_LIMIT: u64 = 1 << 56;

/// The continuation bits and the length of a varint, by the highest bit of its value.
const BY_HIGHEST_BIT: [(u64, u8); 64] = {
    let mut table = [(0, 0); 64];
    let mut bit = 0;
    while bit < 56 {
        let continued = bit as u8 / 7;
        table[bit] = (TOP_BITS & ((1 << (continued * 8)) - 1), continued + 1);
        bit += 1;
    }
    table
};

/// The varint of `value < WORD_LIMIT` as a little-endian word, and its length. No branches.
#[inline(always)]
pub fn pack(value: u64) -> (u64, usize) {
    let (continuation, length) = BY_HIGHEST_BIT[(value | 1).ilog2() as usize];
    let halves = (value & 0x0fff_ffff) | (value >> 28 << 32);
    let quarters = (halves & 0x0000_3fff_0000_3fff) | ((halves & 0x0fff_c000_0fff_c000) << 2);
    (quarters + (quarters & 0x3f80_3f80_3f80_3f80) + continuation, length.into())
}

/// As [`pack`], in fewer steps.
#[inline(always)]
pub fn pack_u32(value: u32) -> (u64, usize) {
    let (continuation, length) = BY_HIGHEST_BIT[(value | 1).ilog2() as usize];
    let value = u64::from(value);
    // Adding a number's upper part to it moves that part up by one bit.
    let gaps = (value & !0x7f) + ((value & !0x3fff) << 1) + ((value & !0x1f_ffff) << 2) + ((value & !0xfff_ffff) << 3);
    (value + gaps + continuation, length.into())
}

/// The value of a word that holds one varint and zeros above it.
#[inline(always)]
pub fn unpack(word: u64) -> u64 {
    let groups = word & !TOP_BITS;
    let quarters = groups - ((groups >> 1) & 0x3f80_3f80_3f80_3f80);
    let halves = (quarters & 0x0000_3fff_0000_3fff) | ((quarters >> 2) & 0x0fff_c000_0fff_c000);
    (halves & 0x0fff_ffff) | (halves >> 32 << 28)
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
        for value in (0..56).flat_map(|bit| [(1u64 << bit) - 1, 1 << bit, (2 << bit) - 1]) {
            let (bytes, length) = pack_wide(value.into());
            let word = u64::from_le_bytes(*bytes.first_chunk().unwrap());
            assert_eq!(pack(value), (word, length));
            assert_eq!(unpack(word), value);
            if let Ok(narrow) = u32::try_from(value) {
                assert_eq!(pack_u32(narrow), (word, length));
            }
        }
    }
}
