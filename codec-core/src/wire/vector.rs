//! Varints by vector instructions, if this processor has them. Each function handles what it can, and returns the rest.
#![allow(unsafe_code)]

use super::tail::Tail;
use super::varint::Varint;
use crate::Result;

/// Writes some of `numbers` from the front.
pub fn write<'n, T: Varint>(tail: &mut Tail<'_>, numbers: &'n [T], limit: usize) -> Result<&'n [T]> {
    #[cfg(target_arch = "x86_64")]
    if avx2::is_available() {
        // SAFETY: the processor has the features.
        return unsafe { avx2::write(tail, numbers, limit) };
    }
    let _ = (tail, limit);
    Ok(numbers)
}

/// Reads varints into `numbers`, which gets no more than `count` in all.
pub fn read<'a, T: Varint>(input: &'a [u8], count: usize, numbers: &mut Vec<T>) -> &'a [u8] {
    #[cfg(target_arch = "x86_64")]
    if avx2::is_available() {
        // SAFETY: the processor has the features.
        return unsafe { avx2::read(input, count, numbers) };
    }
    let _ = (count, numbers);
    input
}

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::x86_64::*;
    use std::mem::transmute;

    use super::{Result, Tail, Varint};
    use crate::wire::bulk::{BLOCK, unusual_bits, word_at};

    pub fn is_available() -> bool {
        is_x86_feature_detected!("avx2") && is_x86_feature_detected!("bmi1") && is_x86_feature_detected!("popcnt")
    }

    /// An array of integers that fills a vector.
    trait Lanes: Sized {
        fn to_vector(self) -> __m256i;
    }

    macro_rules! lanes {
        ($($array:ty),*) => {$(
            impl Lanes for $array {
                #[inline(always)]
                fn to_vector(self) -> __m256i {
                    // SAFETY: both are 32 bytes, and every bit pattern is a vector.
                    unsafe { transmute(self) }
                }
            }
        )*};
    }
    lanes!([u8; 32], [[u8; 16]; 2], [u32; 8], [u64; 4]);

    #[inline(always)]
    fn words(vector: __m256i) -> [u64; 4] {
        // SAFETY: both are 32 bytes, and every bit pattern is an integer.
        unsafe { transmute(vector) }
    }

    #[inline(always)]
    fn halves(vector: __m256i) -> [[u8; 16]; 2] {
        // SAFETY: both are 32 bytes, and every bit pattern is a byte.
        unsafe { transmute(vector) }
    }

    #[target_feature(enable = "avx2,bmi1,popcnt")]
    pub fn write<'n, T: Varint>(tail: &mut Tail<'_>, numbers: &'n [T], limit: usize) -> Result<&'n [T]> {
        let (eights, rest) = numbers.as_chunks::<8>();
        let numbers = eights.as_flattened();
        // Test the first few before spending time on all of them.
        let are_below = |end| bits_on_wire(&numbers[..numbers.len().min(8)]) < end && bits_on_wire(numbers) < end;
        if are_below(0x80) {
            tail.push_filled(numbers, 1, limit, |number, room| room.put(&[number.to_wire() as u8]))?;
        } else if T::BITS <= 32 || are_below(1 << 32) {
            write_narrow(tail, eights, limit)?;
        } else {
            write_wide(tail, numbers.as_chunks().0, limit)?;
        }
        Ok(rest)
    }

    #[inline(always)]
    fn bits_on_wire<T: Varint>(numbers: &[T]) -> u64 {
        numbers.iter().fold(0, |all, number| all | number.to_wire())
    }

    /// For each choice of lengths of four varints of up to four bytes, the shuffle that moves them together.
    static TOGETHER: [[u8; 16]; 256] = {
        let mut table = [[0; 16]; 256];
        let mut lengths = 0;
        while lengths < 256 {
            let mut from = 0;
            let mut to = 0;
            while from < 16 {
                if from % 4 <= (lengths >> (from / 4 * 2)) % 4 {
                    table[lengths][to] = from as u8;
                    to += 1;
                }
                from += 1;
            }
            lengths += 1;
        }
        table
    };

    /// The places in [`TOGETHER`] for two fours of varints, from the top bits of their bytes.
    #[inline(always)]
    fn places(top_bits: u32) -> [usize; 2] {
        // A varint's top bits are 0, 1, 3 or 7 for one to four bytes. These sums make that 0 to 3, and close the gaps.
        let lengths = (top_bits & 0x1111_1111) + (top_bits >> 1 & 0x1111_1111) + (top_bits >> 2 & 0x1111_1111);
        let pairs = (lengths | lengths >> 2) & 0x0f0f_0f0f;
        let fours = pairs | pairs >> 4;
        [usize::from(fours as u8), usize::from((fours >> 16) as u8)]
    }

    #[target_feature(enable = "avx2,bmi1,popcnt")]
    fn write_narrow<T: Varint>(tail: &mut Tail<'_>, eights: &[[T; 8]], limit: usize) -> Result<()> {
        let has_fifths = T::BITS > 16 && eights.chunks(4).any(|some| bits_on_wire(some.as_flattened()) >> 28 != 0);
        let mut out = tail.words(8 * eights.len(), limit)?;
        for eight in eights {
            let mut values = [0; 8];
            for (value, number) in values.iter_mut().zip(eight) {
                *value = number.to_wire() as u32;
            }
            let (bytes, fifths) = pack_narrow(values.to_vector());
            let top_bits = _mm256_movemask_epi8(bytes).cast_unsigned();
            if has_fifths {
                let [a, b, e, f] = words(_mm256_unpacklo_epi32(bytes, fifths));
                let [c, d, g, h] = words(_mm256_unpackhi_epi32(bytes, fifths));
                out.push::<8, 4>([a, b, c, d, e, f, g, h], top_bits);
            } else {
                let [low, high] = places(top_bits);
                let [low, high] = halves(_mm256_shuffle_epi8(bytes, [TOGETHER[low], TOGETHER[high]].to_vector()));
                out.push_first(low, 4 + (top_bits & 0xffff).count_ones() as usize);
                out.push_first(high, 4 + (top_bits >> 16).count_ones() as usize);
            }
        }
        Ok(())
    }

    #[target_feature(enable = "avx2,bmi1,popcnt")]
    fn write_wide<T: Varint>(tail: &mut Tail<'_>, fours: &[[T; 4]], limit: usize) -> Result<()> {
        let mut out = tail.words(8 * fours.len(), limit)?;
        for [a, b, c, d] in fours {
            let mut values = [a.to_bits(), b.to_bits(), c.to_bits(), d.to_bits()].to_vector();
            if T::SIGNED {
                let signs = _mm256_cmpgt_epi64(_mm256_setzero_si256(), values);
                values = _mm256_xor_si256(_mm256_add_epi64(values, values), signs);
            }
            let (bytes, tops) = pack_wide(values);
            let top_bits = _mm256_movemask_epi8(bytes).cast_unsigned();
            if top_bits & 0x8080_8080 == 0 {
                out.push::<4, 8>(words(bytes), top_bits);
                continue;
            }
            // The top byte of a value is the ninth of its varint, and its top bit says whether a tenth follows.
            let beyond = _mm256_or_si256(tops, _mm256_set1_epi64x(0x100));
            let has_tenth = _mm256_movemask_epi8(beyond).cast_unsigned();
            let [a, c] = halves(_mm256_unpacklo_epi64(bytes, beyond));
            let [b, d] = halves(_mm256_unpackhi_epi64(bytes, beyond));
            for (position, varint) in [a, b, c, d].into_iter().enumerate() {
                let continued = (top_bits >> (8 * position) & 0xff).count_ones() + (has_tenth >> (8 * position) & 1);
                out.push_first(varint, 1 + continued as usize);
            }
        }
        Ok(())
    }

    /// Moves the low 28 bits of each 32 into four bytes of seven.
    #[inline]
    #[target_feature(enable = "avx2")]
    fn spread(values: __m256i) -> __m256i {
        let low = _mm256_and_si256(values, _mm256_set1_epi32(0x3fff));
        let high = _mm256_and_si256(_mm256_slli_epi32::<2>(values), _mm256_set1_epi32(0x3fff_0000));
        let pairs = _mm256_or_si256(low, high);
        _mm256_add_epi16(pairs, _mm256_and_si256(pairs, _mm256_set1_epi16(0x3f80)))
    }

    /// Sets the top bit of each byte of `groups` for which `later` is not zero.
    #[inline]
    #[target_feature(enable = "avx2")]
    fn continued(groups: __m256i, later: __m256i) -> __m256i {
        let is_last = _mm256_cmpeq_epi8(later, _mm256_setzero_si256());
        _mm256_or_si256(groups, _mm256_andnot_si256(is_last, _mm256_set1_epi8(i8::MIN)))
    }

    /// The first four bytes of each varint, and its fifth.
    #[inline]
    #[target_feature(enable = "avx2")]
    fn pack_narrow(values: __m256i) -> (__m256i, __m256i) {
        let groups = spread(values);
        let fifths = _mm256_srli_epi32::<28>(values);
        // Each byte gathers all the groups above it.
        let mut later = _mm256_or_si256(_mm256_srli_epi32::<8>(groups), _mm256_slli_epi32::<24>(fifths));
        later = _mm256_or_si256(later, _mm256_srli_epi32::<8>(later));
        later = _mm256_or_si256(later, _mm256_srli_epi32::<16>(later));
        (continued(groups, later), fifths)
    }

    /// The first eight bytes of each varint, and the top byte of its value.
    #[inline]
    #[target_feature(enable = "avx2")]
    fn pack_wide(values: __m256i) -> (__m256i, __m256i) {
        let groups = spread(_mm256_blend_epi32::<0b1010_1010>(values, _mm256_slli_epi64::<4>(values)));
        let tops = _mm256_srli_epi64::<56>(values);
        let mut later = _mm256_or_si256(_mm256_srli_epi64::<8>(groups), _mm256_slli_epi64::<56>(tops));
        later = _mm256_or_si256(later, _mm256_srli_epi64::<8>(later));
        later = _mm256_or_si256(later, _mm256_srli_epi64::<16>(later));
        later = _mm256_or_si256(later, _mm256_srli_epi64::<32>(later));
        (continued(groups, later), tops)
    }

    #[target_feature(enable = "avx2,bmi1,popcnt")]
    pub fn read<'a, T: Varint>(mut input: &'a [u8], count: usize, numbers: &mut Vec<T>) -> &'a [u8] {
        let unusual = _mm256_set1_epi64x(unusual_bits::<T>().cast_signed());
        while let Some(block) = input.first_chunk::<{ BLOCK + 8 }>() {
            let (halves, _) = block.as_chunks::<32>();
            let top_bits = |half: usize| u64::from(_mm256_movemask_epi8(halves[half].to_vector()).cast_unsigned());
            let mut ends = !(top_bits(0) | top_bits(1) << 32);
            let before = numbers.len();
            let found = (count - before).min(ends.count_ones() as usize);
            if found == BLOCK {
                numbers.extend(block[..BLOCK].iter().copied().map(T::from_byte));
                input = &input[BLOCK..];
                continue;
            }
            let mut start = 0;
            let mut seen = _mm256_setzero_si256();
            for _ in 0..found / 4 {
                let mut four = [0; 4];
                for word in &mut four {
                    *word = word_at(block, start);
                    start = ends.trailing_zeros() as usize + 1;
                    ends &= ends.wrapping_sub(1);
                }
                let varints = trimmed(four);
                seen = _mm256_or_si256(seen, varints);
                numbers.extend_from_slice(&from_wire::<T>(unpack(varints)));
            }
            if start == 0 || _mm256_testz_si256(seen, unusual) == 0 {
                numbers.truncate(before);
                break;
            }
            input = &input[start..];
        }
        input
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    fn from_wire<T: Varint>(mut values: __m256i) -> [T; 4] {
        if T::SIGNED {
            let signs = _mm256_sub_epi64(_mm256_setzero_si256(), _mm256_and_si256(values, _mm256_set1_epi64x(1)));
            values = _mm256_xor_si256(_mm256_srli_epi64::<1>(values), signs);
        }
        // The numbers are moved together first, so that they leave the vector in one piece.
        let narrow = _mm256_permutevar8x32_epi32(values, [0u32, 2, 4, 6, 0, 0, 0, 0].to_vector());
        let packed = match T::BITS {
            16 => _mm256_shuffle_epi8(narrow, [0x0d0c_0908_0504_0100u64, 0, 0, 0].to_vector()),
            32 => narrow,
            _ => values,
        };
        const { assert!(size_of::<T>() <= 8) };
        // SAFETY: the vector has the bytes of four `T`, and any bytes make a `Plain` value.
        unsafe { std::mem::transmute_copy(&packed) }
    }

    /// Clears what follows the first varint in each word.
    #[inline]
    #[target_feature(enable = "avx2")]
    fn trimmed(words: [u64; 4]) -> __m256i {
        let words = words.to_vector();
        let stops = _mm256_andnot_si256(words, _mm256_set1_epi8(i8::MIN));
        _mm256_and_si256(words, _mm256_xor_si256(stops, _mm256_sub_epi64(stops, _mm256_set1_epi64x(1))))
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    fn unpack(varints: __m256i) -> __m256i {
        let groups = _mm256_and_si256(varints, _mm256_set1_epi8(0x7f));
        // Each multiplication adds neighbours, with the upper one moved up by its place.
        let pairs = _mm256_maddubs_epi16(_mm256_set1_epi16(0x8001u16.cast_signed()), groups);
        let halves = _mm256_madd_epi16(pairs, _mm256_set1_epi32(0x4000_0001));
        let upper = _mm256_slli_epi64::<28>(_mm256_srli_epi64::<32>(halves));
        _mm256_or_si256(_mm256_and_si256(halves, _mm256_set1_epi64x(0xffff_ffff)), upper)
    }
}
