//! The unchecked moves behind the fast paths for text and numbers.
#![allow(unsafe_code)]

use std::hint::select_unpredictable;
use std::mem::ManuallyDrop;
use std::ptr::{self, NonNull};

use super::reuse::{clear_for, clear_or_allocate};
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
    } else if !bytes.is_empty() {
        put(0, bytes);
    }
}

/// `str::from_utf8`, with a short cut for ASCII.
#[inline(always)]
pub fn text(bytes: &[u8]) -> Option<&str> {
    let is_ascii = bytes.len() <= 4 * SHORT && is_ascii(bytes);
    // SAFETY: ASCII is UTF-8.
    (is_ascii || is_utf8(bytes)).then(|| unsafe { str::from_utf8_unchecked(bytes) })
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

/// Whether these at most 64 bytes are ASCII.
#[inline(always)]
pub fn is_ascii(bytes: &[u8]) -> bool {
    any_bits(bytes) & TOP_BITS == 0
}

/// The capacity of a copy of so many bytes: at least what [`copy`] needs, and what an allocator gives anyway.
#[inline(always)]
fn capacity_for(length: usize) -> usize {
    length.max(SHORT)
}

/// A copy of `bytes` as a `String`, if they are UTF-8.
#[inline(always)]
pub fn owned_text(bytes: &[u8]) -> Option<String> {
    /// Inlined, it would only lengthen users' builds. It returns no more than fits in a register.
    #[inline(never)]
    fn copied(bytes: &[u8]) -> Option<NonNull<u8>> {
        let mut owned = ManuallyDrop::new(Vec::<u8>::with_capacity(capacity_for(text(bytes)?.len())));
        // SAFETY: there is room, in a new allocation.
        unsafe { copy(bytes, owned.as_mut_ptr()) };
        NonNull::new(owned.as_mut_ptr())
    }
    if bytes.is_empty() {
        return Some(String::new());
    }
    // SAFETY: the allocation was made by a `Vec<u8>` of exactly this capacity, and starts with the bytes, which are UTF-8.
    copied(bytes).map(|start| unsafe { String::from_raw_parts(start.as_ptr(), bytes.len(), capacity_for(bytes.len())) })
}

/// Puts `bytes` in place of what `owned` holds, if they are UTF-8.
#[inline(never)]
pub fn replace_text(owned: &mut String, bytes: &[u8]) -> bool {
    if text(bytes).is_none() {
        return false;
    }
    // SAFETY: the string ends up holding exactly `bytes`, which are UTF-8.
    replace_small(unsafe { owned.as_mut_vec() }, bytes);
    true
}

/// Puts `items`, which are one byte each, in place of what `owned` holds.
#[inline(always)]
pub fn replace_small<T: Byte>(owned: &mut Vec<T>, items: &[T]) {
    if items.is_empty() {
        return clear_for(owned, 0);
    }
    clear_or_allocate(owned, items.len().max(4), SHORT);
    // SAFETY: there is room for the items and for four, in a buffer that is borrowed mutably. Each is copied whole.
    unsafe {
        copy(bytes_of_small(items), owned.as_mut_ptr().cast());
        owned.set_len(items.len());
    }
}

/// A type of one byte.
///
/// # Safety
/// Every value is exactly one initialised byte.
pub unsafe trait Byte: Copy {}

// SAFETY: it is a byte.
unsafe impl Byte for u8 {}

// SAFETY: it is the byte 0 or 1.
unsafe impl Byte for bool {}

#[inline(always)]
pub fn bytes_of_small<T: Byte>(items: &[T]) -> &[u8] {
    // SAFETY: each item is one initialised byte.
    unsafe { std::slice::from_raw_parts(items.as_ptr().cast(), items.len()) }
}

/// `bytes` as flags, if each is 0 or 1.
#[inline(always)]
pub fn flags_of(bytes: &[u8]) -> Option<&[bool]> {
    let are_flags = bytes.is_empty() || any_bits(bytes) & !u64::from_ne_bytes([1; 8]) == 0;
    // SAFETY: each byte is a valid `bool`.
    are_flags.then(|| unsafe { std::slice::from_raw_parts(bytes.as_ptr().cast(), bytes.len()) })
}

/// Appends what `make` gives for each next index, until `items` holds `count` or is full.
///
/// Unlike `push`, it has no call between making an item and storing it, so that the item is built in its place.
#[inline(always)]
pub fn fill<T, E>(items: &mut Vec<T>, count: usize, mut make: impl FnMut(usize) -> Result<T, E>) -> Result<(), E> {
    let start = items.as_mut_ptr();
    for index in items.len()..count.min(items.capacity()) {
        // SAFETY: the place is within the capacity, and is the first that is not initialised.
        unsafe {
            start.add(index).write(make(index)?);
            items.set_len(index + 1);
        }
    }
    Ok(())
}

/// A word with a bit set in some byte if and only if one of `bytes` has that bit set.
#[inline(always)]
fn any_bits(bytes: &[u8]) -> u64 {
    if is_short(bytes) {
        let mut all = 0;
        short_pieces(bytes, |_, piece| {
            all |= piece.first_chunk().map_or(piece[0].into(), |it| u32::from_ne_bytes(*it))
        });
        all.into()
    } else if is_medium(bytes) {
        let all = medium_pieces(bytes).into_iter().fold(0, |all, (_, piece)| all | u128::from_ne_bytes(*piece));
        all as u64 | (all >> 64) as u64
    } else {
        bytes.iter().fold(0, |all, byte| all | byte).into()
    }
}

/// A number whose little-endian bytes can be copied in bulk.
///
/// # Safety
/// The type has no padding, and every bit pattern is a value.
pub unsafe trait Plain: Copy {
    /// Panics unless `bytes` are as many as the number has.
    fn from_little_endian(bytes: &[u8]) -> Self;

    fn to_little_endian(self) -> impl AsRef<[u8]>;
}

macro_rules! plain {
    ($($number:ty)*) => {$(
        // SAFETY: a primitive number has no padding and no invalid bit pattern.
        unsafe impl Plain for $number {
            #[inline(always)]
            fn from_little_endian(bytes: &[u8]) -> Self {
                Self::from_le_bytes(bytes.try_into().expect("there are as many bytes as the number has"))
            }

            #[inline(always)]
            fn to_little_endian(self) -> impl AsRef<[u8]> {
                self.to_le_bytes()
            }
        }
    )*};
}
plain!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f32 f64);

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
    fn text_and_flags_of_every_length_replace_shorter_and_longer_ones() {
        for (length, before) in (0..70).flat_map(|length| [(length, 0), (length, 2), (length, 40)]) {
            let (mut text, expected) = ("é".repeat(before / 2), "x".repeat(length));
            assert!(replace_text(&mut text, expected.as_bytes()) && text == expected);
            assert!(!replace_text(&mut text, &[0xff]) && text == expected);

            let (mut flags, expected) = (vec![true; before], Vec::from_iter((0..length).map(|at| at % 3 == 0)));
            replace_small(&mut flags, flags_of(bytes_of_small(&expected)).unwrap());
            assert_eq!(flags, expected);
            assert_eq!(flags_of(&[bytes_of_small(&expected), &[2]].concat()), None);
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
    fn filling_stops_at_an_error_and_at_the_capacity() {
        let mut items = Vec::with_capacity(3);
        assert_eq!(fill(&mut items, 9, |at| if at < 2 { Ok(at.to_string()) } else { Err(at) }), Err(2));
        assert_eq!(fill(&mut items, 9, |at| Ok::<_, ()>(at.to_string())), Ok(()));
        assert_eq!(items, ["0", "1", "2"]);
    }
}
