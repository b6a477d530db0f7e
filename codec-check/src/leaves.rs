//! Numbers and text from one choice each. A smaller choice gives a simpler value, so shrinking the
//! choice shrinks the value, and the top of the range holds the edge cases.

use tuplewire_core::internal::{Datum, Int};

/// Maps a choice evenly onto `0..count`.
pub fn scale(choice: u64, count: usize) -> usize {
    ((u128::from(choice) * count as u128) >> 64) as usize
}

/// Of every width equally often, then the largest.
pub fn magnitude(choice: u64, bits: u32) -> u128 {
    let widths = (bits + 1 + bits / 4) as usize;
    let fraction = u128::from(choice.wrapping_mul(widths as u64));
    match scale(choice, widths) as u32 {
        0 => 0,
        width if width <= bits => (1 << 127 | fraction << 63 | fraction >> 1) >> (128 - width),
        _ => u128::MAX >> (128 - bits),
    }
}

pub fn integer(choice: u64, int: Int, at_least: u128) -> Datum {
    let magnitude = magnitude(choice, int.bits - u32::from(int.signed)).max(at_least);
    match int.signed {
        false => Datum::Unsigned(magnitude),
        true if choice.is_multiple_of(2) => Datum::Signed(magnitude as i128),
        true => Datum::Signed(!(magnitude as i128)),
    }
}

pub fn float(choice: u64) -> f64 {
    const EDGES: [f64; 9] =
        [0.0, 1.0, -0.0, 0.1, f64::MIN_POSITIVE, f64::MAX, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];
    EDGES.get(scale(choice, 2 * EDGES.len())).copied().unwrap_or_else(|| f64::from(choice as i32) / 1000.0)
}

pub fn character(choice: u64) -> char {
    const SOME: [char; 16] =
        ['a', 'b', 'Z', '0', ' ', ',', '"', '\\', '\n', '\0', '\u{7f}', 'é', 'ß', '中', '🦀', char::MAX];
    SOME[scale(choice, SOME.len())]
}

/// The lengths lie around those at which a length prefix grows.
fn length(choice: u64) -> usize {
    const LENGTHS: [usize; 12] = [0, 1, 1, 2, 3, 4, 7, 12, 17, 40, 128, 300];
    LENGTHS[scale(choice, LENGTHS.len())]
}

/// The check runs in debug builds, where a hash for each character would take most of its time.
fn noise(choice: u64) -> impl Iterator<Item = u64> {
    let mut random = fastrand::Rng::with_seed(choice);
    (0..length(choice)).map(move |_| random.u64(..))
}

pub fn text(choice: u64) -> String {
    let is_plain = choice.is_multiple_of(2);
    noise(choice).map(|noise| if is_plain { char::from(b'a' + (noise % 26) as u8) } else { character(noise) }).collect()
}

pub fn bytes(choice: u64) -> Vec<u8> {
    noise(choice).map(|noise| noise as u8).collect()
}

/// Texts in the formats that types commonly parse, which [`text`] would never hit.
pub const FORMATTED: &[&str] = &[
    "0",
    "1",
    "7",
    "42",
    "200",
    "404",
    "65535",
    "-1",
    "0.5",
    "3.14159265358979",
    "-1234.5678",
    "true",
    "false",
    "null",
    "https://example.org/",
    "https://user@example.org:8443/a/b?c=d#e",
    "mailto:user@example.org",
    "user@example.org",
    "example.org",
    "/a/b",
    "text/plain",
    "text/html; charset=utf-8",
    "GET",
    "en",
    "en-GB",
    "EUR",
    "UTC",
    "Europe/Paris",
    "192.0.2.1",
    "2001:db8::1",
    "192.0.2.1:80",
    "[2001:db8::1]:80",
    "192.0.2.0/24",
    "2001:db8::/32",
    "00:00:5e:00:53:01",
    "1.2.3",
    "1.2.3-rc.1+build.5",
    "1.2",
    "1,2",
    "1:2",
    "1/2",
    "a=b",
    "#a1b2c3",
    "a1b2c3d4",
    "{}",
    "[]",
    "67e55044-10b1-426f-9247-bb680e5fe0c8",
    "01ARZ3NDEKTSV4RRFFQ69G5FAV",
    "2024-02-29",
    "12:34:56.789",
    "+02:00",
    "2024-02-29T12:34:56.789",
    "2024-02-29T12:34:56.789Z",
    "2024-02-29T12:34:56+01:00[Europe/Paris]",
    "90s",
    "PT90S",
    "info",
    "Mon",
    "Feb",
];
