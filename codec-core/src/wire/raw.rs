//! The unchecked moves behind the fast paths. Every function here is safe to call.
#![allow(unsafe_code)]

use std::hint::select_unpredictable;
use std::ptr;

use super::varint::TOP_BITS;

/// Up to this length, text is moved inline: a call to `memcpy` would cost more than the move.
const SHORT: usize = 16;

static ZEROS: [u8; 4] = [0; 4];

/// Bytes of length `1..=SHORT`, held as overlapping pieces so that no branch depends on the length.
struct Pieces {
    quads: [(usize, u32); 4],
    singles: [(usize, u8); 3],
}

impl Pieces {
    #[inline(always)]
    fn load(bytes: &[u8]) -> Option<Self> {
        let length = bytes.len();
        if length.wrapping_sub(1) >= SHORT {
            return None;
        }
        // Under four bytes the quads come from zeros, and the singles alone carry the text.
        let from = select_unpredictable(length >= 4, bytes.as_ptr(), ZEROS.as_ptr());
        let last = length.max(4) - 4;
        // SAFETY: `from` has `last + 4` readable bytes, and no offset is above `last`.
        let quad = |at: usize| (at, unsafe { from.add(at).cast::<u32>().read_unaligned() });
        let single = |at: usize| (at, bytes[at]);
        Some(Self {
            quads: [quad(0), quad(last.min(4)), quad(last.min(8)), quad(last)],
            singles: [single(0), single(length / 2), single(length - 1)],
        })
    }

    #[inline(always)]
    fn is_ascii(&self) -> bool {
        let quads = self.quads.iter().fold(0, |all, piece| all | piece.1);
        let singles = self.singles.iter().fold(0, |all, piece| all | piece.1);
        (quads | u32::from(singles)) & TOP_BITS as u32 == 0
    }

    /// # Safety
    /// `to` must have room for the loaded length, and for at least four bytes.
    #[inline(always)]
    unsafe fn store(&self, to: *mut u8) {
        // SAFETY: every piece ends within the loaded length or within four bytes.
        unsafe {
            for (at, quad) in self.quads {
                to.add(at).cast::<u32>().write_unaligned(quad);
            }
            for (at, single) in self.singles {
                to.add(at).write(single);
            }
        }
    }
}

/// Room that an append needs beyond the bytes that it keeps.
pub const SLACK: usize = 16;

/// Makes sure of `bytes` spare bytes. The caller has nearly always done so, and then the
/// optimiser drops this test.
#[inline(always)]
fn assert_spare(buffer: &Vec<u8>, bytes: usize) {
    assert!(buffer.capacity() - buffer.len() >= bytes);
}

/// Appends the low `length` bytes of `word`. Panics unless `SLACK` bytes are spare.
#[inline(always)]
pub fn append_word(buffer: &mut Vec<u8>, word: u64, length: usize) {
    assert_spare(buffer, SLACK);
    // SAFETY: eight bytes are spare, all eight get written, and at most eight are kept.
    unsafe {
        buffer.as_mut_ptr().add(buffer.len()).cast::<u64>().write_unaligned(word.to_le());
        buffer.set_len(buffer.len() + length.min(8));
    }
}

/// Appends the low `length` bytes of `word`, then `bytes`. Panics unless `bytes.len() + SLACK`
/// bytes are spare.
#[inline(always)]
pub fn append_prefixed(buffer: &mut Vec<u8>, (word, length): (u64, usize), bytes: &[u8]) {
    assert_spare(buffer, bytes.len() + SLACK);
    let length = length.min(8);
    // SAFETY: the word takes eight spare bytes. The text starts at most eight bytes in, which
    // leaves its own length and eight more. `bytes` cannot overlap a buffer that is borrowed
    // mutably. All that is kept has been written.
    unsafe {
        let end = buffer.as_mut_ptr().add(buffer.len());
        end.cast::<u64>().write_unaligned(word.to_le());
        match Pieces::load(bytes) {
            Some(pieces) => pieces.store(end.add(length)),
            None => ptr::copy_nonoverlapping(bytes.as_ptr(), end.add(length), bytes.len()),
        }
        buffer.set_len(buffer.len() + length + bytes.len());
    }
}

/// Appends what `pack` makes of each item. Panics unless eight bytes an item are spare.
#[inline(always)]
pub fn append_words<T: Copy>(buffer: &mut Vec<u8>, items: &[T], pack: impl Fn(T) -> (u64, usize)) {
    assert_spare(buffer, items.len().saturating_mul(8));
    let (start, mut end) = (buffer.as_mut_ptr(), buffer.len());
    for &item in items {
        let (word, length) = pack(item);
        // SAFETY: each earlier item has used at most eight of the spare bytes.
        unsafe { start.add(end).cast::<u64>().write_unaligned(word.to_le()) };
        end += length.min(8);
    }
    // SAFETY: every byte up to `end` has just been written.
    unsafe { buffer.set_len(end) };
}

/// `str::from_utf8`, with a short cut for ASCII.
#[inline(always)]
pub fn text(bytes: &[u8]) -> Option<&str> {
    let is_ascii = match Pieces::load(bytes) {
        Some(pieces) => pieces.is_ascii(),
        None => is_long_ascii(bytes),
    };
    if is_ascii {
        // SAFETY: ASCII is UTF-8.
        Some(unsafe { str::from_utf8_unchecked(bytes) })
    } else {
        str::from_utf8(bytes).ok()
    }
}

#[inline(always)]
fn is_long_ascii(bytes: &[u8]) -> bool {
    let Some(last) = bytes.len().checked_sub(SHORT) else { return bytes.is_ascii() };
    if last > 3 * SHORT {
        return bytes.is_ascii();
    }
    let block = |at: usize| bytes[at..].first_chunk().map_or(0, |block| u128::from_ne_bytes(*block));
    let all = block(0) | block(last.min(SHORT)) | block(last.min(2 * SHORT)) | block(last);
    (all as u64 | (all >> 64) as u64) & TOP_BITS == 0
}

/// A copy of `bytes` as a `String`, if they are UTF-8.
#[inline(always)]
pub fn owned_text(bytes: &[u8]) -> Option<String> {
    match Pieces::load(bytes) {
        Some(pieces) if pieces.is_ascii() => {
            let mut copy = Vec::<u8>::with_capacity(SHORT);
            // SAFETY: the pieces cover `bytes`, which fit in `SHORT` and are ASCII.
            unsafe {
                pieces.store(copy.as_mut_ptr());
                copy.set_len(bytes.len());
                Some(String::from_utf8_unchecked(copy))
            }
        }
        _ => text(bytes).map(str::to_owned),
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
        for length in 0..70 {
            let bytes: Vec<u8> = (0..length).map(|at| b'!' + at).collect();
            let mut buffer = Vec::with_capacity(bytes.len() + SLACK);
            append_prefixed(&mut buffer, (u64::MAX, 8), &bytes);
            assert_eq!(buffer[8..], bytes);
            assert_eq!(owned_text(&bytes).unwrap().as_bytes(), bytes);
        }
    }

    #[test]
    fn a_bad_byte_is_seen_at_every_place_of_every_length() {
        for length in 1..70 {
            for at in 0..length {
                let mut bytes = vec![b'a'; length];
                bytes[at] = 0x80;
                assert_eq!((text(&bytes), owned_text(&bytes)), (None, None), "{at} of {length}");
            }
        }
    }

    #[test]
    fn words_and_numbers_stay_within_an_exact_buffer() {
        let mut buffer = Vec::with_capacity(SLACK);
        append_word(&mut buffer, 0x0201, 2);
        append_words(&mut buffer, &[3u64], |word| (word, 99));
        assert_eq!(buffer, [1, 2, 3, 0, 0, 0, 0, 0, 0, 0]);
        assert_eq!(numbers_of::<u16>(&buffer[1..4]), [0x0302]);
        assert_eq!(bytes_of(&[0x0101u16]), [1, 1]);
    }

    #[test]
    #[should_panic(expected = "assertion failed")]
    fn an_append_without_room_panics() {
        append_prefixed(&mut Vec::with_capacity(SLACK), (0, 0), b"a");
    }
}
