//! The unchecked moves behind the fast paths for text and numbers.
#![allow(unsafe_code)]

use std::hint::select_unpredictable;
use std::ptr;

use super::varint::TOP_BITS;

/// Up to this length, text is moved inline: a call to `memcpy` would cost more than the move.
const SHORT: usize = 16;

static ZEROS: [u8; 4] = [0; 4];

/// Where four pieces of `width` bytes start that cover `length` bytes, from `width` to four times
/// that. They overlap, so that no branch depends on the length. For a shorter one, all start at 0.
#[inline(always)]
fn piece_starts(length: usize, width: usize) -> [usize; 4] {
    let (second, last) = (length / (2 * width) * width, length.saturating_sub(width));
    [0, second, last - second, last]
}

/// Hands `take` the pieces of `1..=SHORT` bytes: first four of four bytes, then three single ones.
/// Under four bytes the former are zeros, and the latter alone carry the text.
#[inline(always)]
fn short_pieces(bytes: &[u8], mut take: impl FnMut(usize, &[u8])) {
    assert!(is_short(bytes));
    let (length, from) = (bytes.len(), select_unpredictable(bytes.len() >= 4, bytes.as_ptr(), ZEROS.as_ptr()));
    let [first, second, third, last] = piece_starts(length, 4);
    // SAFETY: `from` has at least four bytes and at least `length`, and no piece ends after both.
    let mut quad = |at: usize| take(at, unsafe { &*from.add(at).cast::<[u8; 4]>() });
    quad(first);
    quad(second);
    quad(third);
    quad(last);
    let mut single = |at: usize| take(at, &bytes[at..=at]);
    single(0);
    single(length / 2);
    single(length - 1);
}

#[inline(always)]
fn is_short(bytes: &[u8]) -> bool {
    (1..=SHORT).contains(&bytes.len())
}

#[inline(always)]
fn is_medium(bytes: &[u8]) -> bool {
    (SHORT..=4 * SHORT).contains(&bytes.len())
}

/// Four pieces that cover text of a medium length, and where each starts.
#[inline(always)]
fn medium_pieces(bytes: &[u8]) -> [(usize, &[u8; SHORT]); 4] {
    assert!(is_medium(bytes));
    // SAFETY: for these lengths, every piece lies within `bytes`.
    let piece = |at: usize| (at, unsafe { &*bytes.as_ptr().add(at).cast() });
    let [first, second, third, last] = piece_starts(bytes.len(), SHORT);
    [piece(first), piece(second), piece(third), piece(last)]
}

/// # Safety
/// `to` must have room for `bytes`, and for at least four, and must not overlap them.
#[inline(always)]
pub(super) unsafe fn copy(bytes: &[u8], to: *mut u8) {
    // SAFETY: every piece ends within the length of `bytes` or within four bytes.
    let put = |at: usize, piece: &[u8]| unsafe { ptr::copy_nonoverlapping(piece.as_ptr(), to.add(at), piece.len()) };
    if is_short(bytes) {
        short_pieces(bytes, put);
    } else if is_medium(bytes) {
        medium_pieces(bytes).into_iter().for_each(|(at, piece)| put(at, piece));
    } else {
        put(0, bytes);
    }
}

#[inline(always)]
fn is_short_ascii(bytes: &[u8]) -> bool {
    let mut all = 0;
    short_pieces(bytes, |_, piece| {
        all |= piece.first_chunk().map_or(piece[0].into(), |quad| u32::from_ne_bytes(*quad))
    });
    all & TOP_BITS as u32 == 0
}

/// `str::from_utf8`, with a short cut for ASCII.
#[inline(always)]
pub fn text(bytes: &[u8]) -> Option<&str> {
    let is_ascii = if is_short(bytes) { is_short_ascii(bytes) } else { is_medium_ascii(bytes) };
    // SAFETY: ASCII is UTF-8.
    (is_ascii || is_utf8(bytes)).then(|| unsafe { str::from_utf8_unchecked(bytes) })
}

#[inline(always)]
fn is_medium_ascii(bytes: &[u8]) -> bool {
    if !is_medium(bytes) {
        return bytes.is_empty();
    }
    let all = medium_pieces(bytes).into_iter().fold(0, |all, (_, piece)| all | u128::from_ne_bytes(*piece));
    (all as u64 | (all >> 64) as u64) & TOP_BITS == 0
}

/// Simdutf8 checks less than one of its blocks byte by byte, so short text is padded to a block.
#[inline(never)]
fn is_utf8(bytes: &[u8]) -> bool {
    let mut block = [0; 64];
    if bytes.len() >= block.len() {
        return simdutf8::basic::from_utf8(bytes).is_ok();
    }
    // SAFETY: the block is longer than `bytes`.
    unsafe { copy(bytes, block.as_mut_ptr()) };
    simdutf8::basic::from_utf8(&block).is_ok()
}

/// A copy of `bytes` as a `String`, if they are UTF-8. Inlined, it would only lengthen users' builds.
#[inline(never)]
pub fn owned_text(bytes: &[u8]) -> Option<String> {
    let length = text(bytes)?.len();
    let mut owned = Vec::<u8>::with_capacity(if is_short(bytes) { SHORT } else { length });
    // SAFETY: there is room, unless there is nothing to copy. The bytes are UTF-8.
    unsafe {
        if length > 0 {
            copy(bytes, owned.as_mut_ptr());
        }
        owned.set_len(length);
        Some(String::from_utf8_unchecked(owned))
    }
}

/// A number whose little-endian bytes can be copied in bulk.
///
/// # Safety
/// The type has no padding, and every bit pattern is a value.
pub unsafe trait Plain: Copy {
    /// Converts between this machine's byte order and little-endian, either way.
    fn little_endian(self) -> Self;
}

macro_rules! plain {
    ($($number:ty)*) => {$(
        // SAFETY: a primitive number has no padding and no invalid bit pattern.
        unsafe impl Plain for $number {
            #[inline(always)]
            fn little_endian(self) -> Self {
                Self::from_ne_bytes(self.to_le_bytes())
            }
        }
    )*};
}
plain!(u8 u16 u32 u64 u128 i8 i16 i32 i64 i128 f32 f64);

/// The memory of `numbers`, in this machine's byte order.
#[inline(always)]
pub fn bytes_of<T: Plain>(numbers: &[T]) -> &[u8] {
    // SAFETY: `Plain` rules out padding, so every byte is initialised.
    unsafe { std::slice::from_raw_parts(numbers.as_ptr().cast(), size_of_val(numbers)) }
}

/// The little-endian numbers in `bytes`.
#[inline(always)]
pub fn numbers_of<T: Plain>(bytes: &[u8]) -> Vec<T> {
    let count = bytes.len() / size_of::<T>();
    let mut numbers = Vec::<T>::with_capacity(count);
    // SAFETY: both sides hold `count` numbers' worth of bytes, and any bytes make a `Plain` value.
    unsafe {
        ptr::copy_nonoverlapping(bytes.as_ptr(), numbers.as_mut_ptr().cast(), count * size_of::<T>());
        numbers.set_len(count);
    }
    if cfg!(target_endian = "big") {
        numbers.iter_mut().for_each(|number| *number = number.little_endian());
    }
    numbers
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_of_every_length_is_copied_whole() {
        for (length, start) in (0..70).flat_map(|length| [(length, ""), (length, "中")]) {
            let expected: String = start.chars().chain((0..length).map(|at| char::from(b'!' + at))).collect();
            assert_eq!(owned_text(expected.as_bytes()), Some(expected));
        }
    }

    #[test]
    fn a_bad_or_unfinished_character_is_seen_at_every_place_of_every_length() {
        for (length, bad) in (1..70).flat_map(|length| [(length, 0x80), (length, 0xe4)]) {
            for at in 0..length {
                let mut bytes = vec![b'a'; length];
                bytes[at] = bad;
                assert_eq!((text(&bytes), owned_text(&bytes)), (None, None), "{at} of {length}");
            }
        }
    }

    #[test]
    fn numbers_are_read_from_any_alignment() {
        assert_eq!(numbers_of::<u16>(&[1, 2, 3, 4][1..]), [0x0302]);
        assert_eq!(bytes_of(&[0x0101u16]), [1, 1]);
    }
}
