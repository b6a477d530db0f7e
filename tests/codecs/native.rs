//! Whatever encodes, decodes. The values come from each crate's own constructors, not from the check's generator.

mod checked;
mod chrono_values;
mod jiff_values;
mod locks;
mod other_values;
mod std_values;
mod time_values;
mod twins;

use std::fmt::Debug;

use fastrand::Rng;
use tuplewire::check::Check;
use tuplewire::{Codec, DecodeOwned, Registry};

const CASES: usize = 2000;

fn sent<T: DecodeOwned>(value: &T) -> tuplewire::Result<T> {
    tuplewire::from_slice(&tuplewire::to_vec(value).unwrap())
}

/// Compares `Debug` too, which shows an offset, a scale and an order where `==` passes over them.
#[track_caller]
fn assert_arrives<T: DecodeOwned + PartialEq + Debug>(value: &T) {
    let arrived = sent(value).unwrap_or_else(|error| panic!("{value:?}: {error}"));
    assert_eq!(&arrived, value);
    assert_eq!(format!("{arrived:?}"), format!("{value:?}"));
}

/// `make` gives `None` where its crate refuses the numbers that it drew.
#[track_caller]
fn assert_all_arrive<T: DecodeOwned + PartialEq + Debug>(make: impl Fn(&mut Rng) -> Option<T>) {
    let mut random = Rng::with_seed(1);
    let values: Vec<_> = (0..CASES).filter_map(|_| make(&mut random)).collect();
    assert!(values.len() > CASES / 10, "only {} values were made", values.len());
    for value in &values {
        assert_arrives(value);
    }
}

/// A number from `low` to `high`, most often at or beside an end or zero.
fn between<T: TryInto<i128, Error: Debug> + TryFrom<i128, Error: Debug>>(random: &mut Rng, low: T, high: T) -> T {
    let low: i128 = low.try_into().unwrap();
    let high: i128 = high.try_into().unwrap();
    let number = match random.u8(..8) {
        0 => low,
        1 => high,
        2 => low + 1,
        3 => high - 1,
        4 => random.i128(-1..=1),
        5 => random.i128(low..=high) >> random.u32(..64),
        _ => random.i128(low..=high),
    };
    number.clamp(low, high).try_into().unwrap()
}

fn text(random: &mut Rng) -> String {
    (0..random.usize(..6)).map(|_| if random.bool() { random.char(..) } else { random.char('\0'..='z') }).collect()
}

#[derive(Codec, Debug, PartialEq)]
struct Everyday {
    id: uuid::Uuid,
    price: rust_decimal::Decimal,
    json: serde_json::Value,
    containers: (bytes::Bytes, smallvec::SmallVec<[u16; 2]>, indexmap::IndexMap<String, u8>, indexmap::IndexSet<i8>),
    chrono: (
        chrono::DateTime<chrono::Utc>,
        chrono::DateTime<chrono::FixedOffset>,
        chrono::NaiveDateTime,
        chrono::TimeDelta,
    ),
    jiff: (jiff::Timestamp, jiff::civil::DateTime, jiff::SignedDuration),
    time: (time::OffsetDateTime, time::PrimitiveDateTime, time::Duration),
}

#[test]
fn extreme_values_arrive_equal_and_in_order() {
    let keys = ["z", "a", "m"].map(|key| (key.to_owned(), 1));
    let everyday = Everyday {
        id: uuid::Uuid::max(),
        price: rust_decimal::Decimal::new(-1500, 3),
        json: serde_json::json!({ "big": u64::MAX, "low": i64::MIN, "list": [0.1, null, "中"] }),
        containers: (vec![0, 255].into(), [1, 2, 300][..].into(), keys.into(), [3, -1].into()),
        chrono: (
            chrono::DateTime::<chrono::Utc>::MIN_UTC,
            "2016-12-31T23:59:60.5+05:30".parse().unwrap(),
            chrono::NaiveDateTime::MAX,
            chrono::TimeDelta::MIN,
        ),
        jiff: (jiff::Timestamp::MIN, jiff::civil::DateTime::MAX, jiff::SignedDuration::MIN),
        time: (
            time::OffsetDateTime::UNIX_EPOCH.to_offset(time::UtcOffset::from_hms(-3, -30, 0).unwrap()),
            time::PrimitiveDateTime::MIN,
            time::Duration::MIN,
        ),
    };
    let arrived: Everyday = tuplewire::from_slice(&tuplewire::to_vec(&everyday).unwrap()).unwrap();
    assert_eq!(format!("{arrived:?}"), format!("{everyday:?}"));
}

#[test]
fn an_everyday_struct_passes_strict_mode_and_the_check() {
    let (registry, directory) =
        (Registry::builder().register::<Everyday>().strict().build().unwrap(), tempfile::tempdir().unwrap());
    let report =
        Check::new(&registry).lock_mode(tuplewire::check::LockMode::Update).run(directory.path().join("codec.lock"));
    assert!(report.is_ok() && report.checked().eq(["Everyday"]), "{report}");
}
