//! Random values of the real types, and the few types that exist only for their shapes.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use chrono::Timelike;
use fastrand::Rng;
use serde_json::{Number, Value};
use tuplewire::{Codec, CodecFor, Decode, Reader, Result, Writer};
use tuplewire_core::generated::{self, Declaration, Describer, FixedWidth, Shape, Source, With};
use tuplewire_core::internal::Header;

/// An integer under `#[codec(fixed)]`, with no step of its own in a path.
#[derive(PartialEq)]
pub struct Fixed<T>(pub T);

impl<T: FixedWidth> Codec for Fixed<T> {
    fn describe(describer: &mut Describer<'_>) -> Shape {
        generated::Fixed::<T>::shape(describer)
    }

    fn write_wire(&self, out: &mut Writer<'_>) -> Result<()> {
        generated::Fixed::<T>::put(out, &self.0, "")
    }
}

impl<'de, T: FixedWidth> Decode<'de> for Fixed<T> {
    fn read(input: &mut Source<'de, '_>) -> Result<Self> {
        generated::Fixed::<T>::get(input, "").map(Self)
    }
}

/// A hand-written body of a codec with this version. It keeps the version and the payload that it was read with, as other
/// languages do.
#[derive(PartialEq)]
pub struct Note<const NEWEST: u32>(pub u32, pub Vec<u8>);

macro_rules! notes {
    ($($codec:ident $version:literal)*) => {$(
        pub struct $codec;

        #[tuplewire::codec(name = "NoteCodec", version = $version)]
        impl CodecFor<Note<$version>> for $codec {
            fn encode(_: &Note<$version>, _: &mut Writer) -> Result<()> {
                unreachable!("a note writes its own frame")
            }

            fn decode(input: &mut Reader) -> Result<Note<$version>> {
                let payload = std::iter::from_fn(|| (!input.is_empty()).then(|| input.get::<u8>())).collect::<Result<_>>()?;
                Ok(Note(input.version(), payload))
            }
        }

        impl Codec for Note<$version> {
            fn describe(describer: &mut Describer<'_>) -> Shape {
                let declaration = Declaration { name: "Note", id: None, aliases: &[], site: "", borrows: false, ops: None };
                With::<Self, $codec>::declare(describer, &declaration, &[])
            }

            fn write_wire(&self, out: &mut Writer<'_>) -> Result<()> {
                out.put(&self.0).and_then(|()| out.put(&self.1))
            }
        }

        impl<'de> Decode<'de> for Note<$version> {
            fn read(input: &mut Source<'de, '_>) -> Result<Self> {
                With::<Self, $codec>::read(input)
            }
        }
    )*};
}
notes!(FirstCodec 1 SecondCodec 2);

#[derive(Codec, serde::Serialize, serde::Deserialize, Debug, PartialEq)]
#[codec(serde)]
struct BySerde(u8);

macro_rules! unopened {
    ($($(#[$doc:meta])* $name:ident as $real:ty, $check:expr;)*) => {$(
        $(#[$doc])*
        #[derive(PartialEq)]
        pub struct $name(pub Vec<u8>);

        impl Codec for $name {
            fn describe(describer: &mut Describer<'_>) -> Shape {
                describer.of::<$real>()
            }

            fn write_wire(&self, out: &mut Writer<'_>) -> Result<()> {
                out.put(&self.0)
            }
        }

        impl<'de> Decode<'de> for $name {
            fn read(input: &mut Source<'de, '_>) -> Result<Self> {
                let (bytes, check): (Vec<u8>, fn(&[u8]) -> Result<()>) = (Decode::read(input)?, $check);
                generated::begin_read::<Self>(input).unwrap_or_else(|| {
                    generated::end_read(input);
                    check(&bytes).map(|()| Self(bytes))
                })
            }
        }
    )*};
}
unopened! {
    /// A fallback body, which other languages pass through as bytes.
    Fallback as BySerde, |_| Ok(());
    /// A `Value` field, of which other languages read only the header.
    Message as tuplewire::Value, |bytes| Header::split(bytes).map(drop);
}

pub fn one_of<T: Copy>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())]
}

pub fn between<T>(random: &mut Rng, least: T, most: T, usual: fn(&mut Rng) -> T) -> T {
    match random.u8(..12) {
        0 => least,
        1 => most,
        _ => usual(random),
    }
}

/// Small numbers are common, so that they fit narrower types and repeat as keys.
pub fn bits(random: &mut Rng, width: u32) -> u128 {
    let all = u128::MAX >> (128 - width);
    let top = 1 << (width - 1);
    match random.u8(..4) {
        0 => one_of(random, &[0, all, top, top - 1]),
        1 => random.u128(..) >> random.u32(..128) & all,
        _ => random.u128(..4),
    }
}

pub fn float(random: &mut Rng) -> f64 {
    let special = [0.0, -0.0, 1.0, -3.0, 0.1, 2.5, 1e300, 5e-324, 65_536.0, f64::INFINITY, f64::NAN, -f64::NAN];
    if random.u8(..4) == 0 { f64::from_bits(random.u64(..)) } else { one_of(random, &special) }
}

pub fn character(random: &mut Rng) -> char {
    one_of(
        random,
        &['a', 'b', '\0', '\u{7f}', '\u{80}', 'é', '\u{7ff}', '\u{800}', '字', '\u{d7ff}', '\u{fffd}', '😀', char::MAX],
    )
}

pub fn text(random: &mut Rng) -> String {
    let length = one_of(random, &[0, 1, 1, 1, 2, 7, 8, 9, 17, 42, 43, 130]);
    let is_ascii = random.bool();
    (0..length).map(|_| if is_ascii { random.char('a'..='c') } else { character(random) }).collect()
}

pub fn bytes(random: &mut Rng) -> Vec<u8> {
    // The first is a stream's marker, which a block must escape.
    one_of(random, &[&b"\xb1TWS"[..], b"", b"\0", b"\xff\x01\x80", &[7; 130]]).to_vec()
}

pub fn decimal(random: &mut Rng) -> rust_decimal::Decimal {
    let any = (bits(random, 96) as i128, random.u32(..=28));
    let (mantissa, scale) = one_of(random, &[(15, 1), (150, 2), (0, 0), (0, 5), any, (-any.0, any.1)]);
    rust_decimal::Decimal::from_i128_with_scale(mantissa, scale)
}

pub fn ipv6(random: &mut Rng) -> Ipv6Addr {
    if random.bool() { Ipv4Addr::from(random.u32(..)).to_ipv6_mapped() } else { bits(random, 128).into() }
}

pub fn ip(random: &mut Rng) -> IpAddr {
    if random.bool() { ipv6(random).into() } else { Ipv4Addr::from(random.u32(..)).into() }
}

pub fn json_number(random: &mut Rng) -> Number {
    match random.u8(..3) {
        0 => (bits(random, 64) as u64).into(),
        1 => (bits(random, 64) as i64).into(),
        _ => Number::from_f64(float(random)).unwrap_or(1.into()),
    }
}

pub fn json(random: &mut Rng, levels: u8) -> Value {
    match random.u8(..if levels == 0 { 4 } else { 6 }) {
        0 => Value::Null,
        1 => random.bool().into(),
        2 => json_number(random).into(),
        3 => text(random).into(),
        4 => (0..random.u8(..3)).map(|_| json(random, levels - 1)).collect(),
        _ => (0..random.u8(..3)).map(|_| (text(random), json(random, levels - 1))).collect(),
    }
}

pub fn nanos(random: &mut Rng) -> u32 {
    one_of(random, &[0, 0, 1, 123_456_789, 999_999_999])
}

/// Some repeat, so that two keys can be one instant with two offsets.
fn seconds(random: &mut Rng, reach: i64) -> i64 {
    let any = random.i64(-reach..reach);
    one_of(random, &[0, 0, 3600, -1, 1_709_209_800, any, any, any])
}

pub fn chrono_instant(random: &mut Rng) -> chrono::DateTime<chrono::Utc> {
    between(random, chrono::DateTime::<chrono::Utc>::MIN_UTC, chrono::DateTime::<chrono::Utc>::MAX_UTC, |random| {
        let leap = if random.u8(..12) == 0 { 1_000_000_000 } else { 0 };
        let instant = chrono::DateTime::from_timestamp(seconds(random, 1 << 39), 0).unwrap();
        instant.with_nanosecond(nanos(random) + leap).unwrap()
    })
}

fn offset(random: &mut Rng, most: i32) -> i32 {
    between(random, -most, most, |random| one_of(random, &[0, 3600, -12_600, 1, 64_800]))
}

pub fn chrono_offset(random: &mut Rng) -> chrono::FixedOffset {
    chrono::FixedOffset::east_opt(offset(random, 86_399)).unwrap()
}

pub fn jiff_instant(random: &mut Rng) -> jiff::Timestamp {
    between(random, jiff::Timestamp::MIN, jiff::Timestamp::MAX, |random| {
        jiff::Timestamp::new(seconds(random, 1 << 37), nanos(random) as i32).unwrap()
    })
}

pub fn jiff_local(random: &mut Rng) -> jiff::civil::DateTime {
    between(random, jiff::civil::DateTime::MIN, jiff::civil::DateTime::MAX, |random| {
        jiff::tz::TimeZone::UTC.to_datetime(jiff_instant(random))
    })
}

pub fn jiff_zoned(random: &mut Rng) -> jiff::ZonedDateTime {
    let zone = one_of(random, &["UTC", "-03:30", "+01:01:01", "EST5EDT,M3.2.0,M11.1.0"]);
    let zone = jiff::fmt::temporal::DateTimeParser::new().parse_time_zone(zone).unwrap();
    jiff::ZonedDateTime::new(jiff_instant(random), zone)
}

pub fn time_local(random: &mut Rng) -> time::PrimitiveDateTime {
    between(random, time::PrimitiveDateTime::MIN, time::PrimitiveDateTime::MAX, |random| {
        let instant = time::UtcDateTime::from_unix_timestamp(seconds(random, 1 << 37)).unwrap();
        instant.date().with_time(instant.time().replace_nanosecond(nanos(random)).unwrap())
    })
}

pub fn time_offset(random: &mut Rng) -> time::UtcOffset {
    time::UtcOffset::from_whole_seconds(offset(random, 93_599)).unwrap()
}
