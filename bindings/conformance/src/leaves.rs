//! The real Rust types that a model's fields can have, with values that reach their limits.

use std::any::Any;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, SocketAddrV4, SocketAddrV6};
use std::num::NonZero;
use std::ops::{Bound, Range};
use std::path::PathBuf;
use std::sync::{Arc, LazyLock};
use std::time::{Duration, SystemTime};

use chrono::Datelike;
use fastrand::Rng;
use ordered_float::OrderedFloat;
use tuplewire::{Codec, Decode, DecodeOwned, Result, Writer};
use tuplewire_core::generated::{Describer, Shape, Source};

use crate::samples::{self as any, Fallback, Fixed, Message, Note};

/// A value of one of them.
pub trait Real: Any + Send + Sync {
    fn write(&self, out: &mut Writer<'_>) -> Result<()>;

    fn equals(&self, other: &dyn Real) -> bool;
}

impl<T: Codec + PartialEq + Send + Sync + 'static> Real for T {
    fn write(&self, out: &mut Writer<'_>) -> Result<()> {
        out.put(self)
    }

    fn equals(&self, other: &dyn Real) -> bool {
        (other as &dyn Any).downcast_ref() == Some(self)
    }
}

pub struct Leaf {
    pub name: &'static str,
    pub describe: fn(&mut Describer<'_>) -> Shape,
    pub read: fn(&mut Source<'_, '_>) -> Result<Arc<dyn Real>>,
    pub sample: fn(&mut Rng) -> Arc<dyn Real>,
}

fn read<T: DecodeOwned + Real>(input: &mut Source<'_, '_>) -> Result<Arc<dyn Real>> {
    Ok(Arc::new(<T as Decode>::read(input)?))
}

macro_rules! leaves {
    ($($rust:ty = $sample:expr,)*) => {
        vec![$(Leaf {
            name: stringify!($rust),
            describe: |describer| describer.of::<$rust>(),
            read: read::<$rust>,
            sample: |random| {
                let sample: fn(&mut Rng) -> $rust = $sample;
                Arc::new(sample(random))
            },
        }),*]
    };
}

macro_rules! integers {
    ($($int:ty)*; $($wide:ty)*) => {
        leaves! {$(
            $int = |r| any::bits(r, <$int>::BITS) as $int,
            NonZero<$int> = |r| NonZero::new(any::bits(r, <$int>::BITS) as $int).unwrap_or(NonZero::<$int>::MAX),
        )* $(
            Fixed<$wide> = |r| Fixed(any::bits(r, <$wide>::BITS) as $wide),
        )*}
    };
}

pub static NUMBERS: LazyLock<Vec<Leaf>> = LazyLock::new(|| {
    let mut all = integers!(u8 u16 u32 u64 u128 i8 i16 i32 i64 i128; u16 u32 u64 u128 i16 i32 i64 i128);
    all.extend(leaves! {
        OrderedFloat<f32> = |r| if r.bool() { f32::from_bits(r.u32(..)) } else { any::float(r) as f32 }.into(),
        OrderedFloat<f64> = |r| any::float(r).into(),
    });
    all
});

pub static PLAIN: LazyLock<Vec<Leaf>> = LazyLock::new(|| {
    leaves! {
        String = any::text,
        char = any::character,
        bool = Rng::bool,
        Vec<u8> = any::bytes,
        [u8; 3] = |r| [r.u8(..), 0, r.u8(..2)],
    }
});

/// The second is the next version of the first.
pub static NOTES: LazyLock<Vec<Leaf>> = LazyLock::new(|| {
    leaves! {
        Note<1> = |r| Note(1, any::bytes(r)),
        Note<2> = |r| Note(r.u32(1..=2), any::bytes(r)),
    }
});

pub static BUILT_IN: LazyLock<Vec<Leaf>> = LazyLock::new(|| {
    leaves! {
        Fallback = |r| Fallback(any::bytes(r)),
        Message = |r| Message([&[0xa1; 10], &any::bytes(r)[..]].concat()),
        uuid::Uuid = |r| uuid::Uuid::from_u128(r.u128(..)),
        rust_decimal::Decimal = any::decimal,
        PathBuf = |r| any::one_of(r, &["", ".", "./a", "a", "a/", "a//b", "a/./b", "a/b", "/a", "//a", "../é"]).into(),
        Ipv4Addr = |r| r.u32(..).into(),
        Ipv6Addr = any::ipv6,
        IpAddr = any::ip,
        SocketAddrV4 = |r| SocketAddrV4::new(r.u32(..).into(), r.u16(..)),
        SocketAddrV6 = |r| SocketAddrV6::new(any::ipv6(r), r.u16(..), 0, 0),
        SocketAddr = |r| (any::ip(r), r.u16(..)).into(),
        ipnet::Ipv4Net = |r| ipnet::Ipv4Net::new_assert(r.u32(..).into(), r.u8(..=32)),
        ipnet::IpNet = |r| ipnet::IpNet::new_assert(any::ip(r), r.u8(..=32)),
        ipnet::Ipv6Net = |r| ipnet::Ipv6Net::new_assert(any::ipv6(r), r.u8(..=128)),
        serde_json::Value = |r| any::json(r, 2),
        serde_json::Number = any::json_number,
        Result<u16, String> = |r| if r.bool() { Ok(r.u16(..)) } else { Err(any::text(r)) },
        Range<i32> = |r| r.i32(..)..r.i32(-2..2),
        Bound<char> = |r| [Bound::Unbounded, Bound::Included('x'), Bound::Excluded(any::character(r))][r.usize(..3)],
        Duration = |r| Duration::new(any::bits(r, 64) as u64, any::nanos(r)),
        SystemTime = |r| SystemTime::UNIX_EPOCH + Duration::new(any::bits(r, 63) as u64 % (1 << r.u32(30..=63)), any::nanos(r)),
        chrono::NaiveDate = |r| any::chrono_instant(r).date_naive(),
        chrono::NaiveTime = |r| any::chrono_instant(r).time(),
        chrono::NaiveDateTime = |r| any::chrono_instant(r).naive_utc(),
        chrono::DateTime<chrono::Utc> = any::chrono_instant,
        chrono::DateTime<chrono::FixedOffset> = |r| any::chrono_instant(r).with_timezone(&any::chrono_offset(r)),
        chrono::FixedOffset = any::chrono_offset,
        chrono::TimeDelta = |r| any::between(r, chrono::TimeDelta::MIN, chrono::TimeDelta::MAX, |r| chrono::TimeDelta::nanoseconds(r.i64(..))),
        chrono::Months = |r| chrono::Months::new(r.u32(..)),
        chrono::IsoWeek = |r| any::chrono_instant(r).iso_week(),
        chrono::Weekday = |r| any::chrono_instant(r).weekday(),
        chrono::Month = |r| r.u8(1..=12).try_into().unwrap(),
        jiff::Timestamp = any::jiff_instant,
        jiff::SignedDuration = |r| any::between(r, jiff::SignedDuration::MIN, jiff::SignedDuration::MAX, |r| jiff::SignedDuration::from_nanos(r.i64(..))),
        jiff::civil::Date = |r| any::jiff_local(r).date(),
        jiff::civil::Time = |r| any::jiff_local(r).time(),
        jiff::civil::DateTime = any::jiff_local,
        jiff::ZonedDateTime = any::jiff_zoned,
        time::Date = |r| any::time_local(r).date(),
        time::Time = |r| any::time_local(r).time(),
        time::PrimitiveDateTime = any::time_local,
        time::UtcDateTime = |r| any::time_local(r).as_utc(),
        time::UtcOffset = any::time_offset,
        time::OffsetDateTime = |r| any::time_local(r).assume_offset(any::time_offset(r)),
        time::Duration = |r| any::between(r, time::Duration::MIN, time::Duration::MAX, |r| time::Duration::nanoseconds(r.i64(..))),
    }
});

pub fn named(name: &str) -> &'static Leaf {
    NUMBERS.iter().chain(&*PLAIN).find(|leaf| leaf.name == name).unwrap()
}
