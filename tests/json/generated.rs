//! Round trips of generated values, and of damaged ones, for every built-in type.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::net::{IpAddr, SocketAddr};
use std::ops::{Bound, Range, RangeFrom, RangeFull, RangeInclusive, RangeTo, RangeToInclusive};
use std::time::{Duration, SystemTime};

use ordered_float::OrderedFloat;
use tuplewire::{Codec, DecodeOwned, Value, json};
use tuplewire_core::internal::RawRegistry;

use crate::{by_schema, registry_of};

const CASES: usize = 300;

/// Returns the names of the types that `T` reaches.
fn round_trips<T: DecodeOwned + Send + 'static>() -> Vec<String> {
    let (registry, mut random) = (registry_of::<T>(), fastrand::Rng::with_seed(16));
    let entry = RawRegistry(&registry).entry::<T>().unwrap();
    let print = |body: &[u8]| json::from_message(&registry, &[&entry.header.to_bytes(), body].concat());
    let recoded =
        |body: &[u8]| RawRegistry(&registry).read::<T>(Some(entry), body).and_then(|value| registry.encode(&value));
    for _ in 0..CASES {
        let datum = tuplewire_check::generate_datum(&registry, &entry.schema, &mut || random.u64(..)).unwrap();
        let body = datum.encode(&entry.schema).unwrap();
        let printed = print(&body).unwrap();
        serde_json::from_str::<serde::de::IgnoredAny>(&printed.to_string()).unwrap();
        assert_eq!(by_schema::<T>(&registry, printed.value()).unwrap(), body, "{printed}");

        // Damage reaches the values at the edges and beyond, which the samples of the built-in types do not.
        let mut damaged = body;
        if let Some(at) = random.choice(0..damaged.len()) {
            damaged.splice(at..=at, (0..random.usize(1..3)).map(|_| random.u8(..)));
        }
        match (recoded(&damaged), print(&damaged)) {
            (Ok(_), Ok(printed)) => {
                let again = print(&by_schema::<T>(&registry, printed.value()).unwrap()).unwrap();
                assert_eq!(again, printed);
            }
            (Ok(_), Err(error)) => panic!("{damaged:?} is a value, and is not printed: {error}"),
            // Only the reading machine can refuse a zone's name or a year of five digits, and only reading an equal key.
            (Err(error), Ok(printed)) => assert!(
                ["time zone", "large-dates", "occurs twice"].iter().any(|why| error.to_string().contains(why)),
                "{printed} is printed, and is no value: {error}"
            ),
            (Err(_), Err(_)) => {}
        }
    }
    entry.schema.definitions().map(|definition| definition.name.split('<').next().unwrap().to_owned()).collect()
}

macro_rules! each {
    ($($rust:ty),* $(,)?) => { [$(round_trips::<$rust>()),*].concat() };
}

#[test]
fn every_built_in_named_type_comes_back() {
    let reached = each![
        Duration,
        SystemTime,
        IpAddr,
        SocketAddr,
        std::path::PathBuf,
        Result<Bound<u8>, RangeFull>,
        (Range<i8>, RangeInclusive<u8>, RangeFrom<u8>, RangeTo<u8>, RangeToInclusive<u8>),
        chrono::NaiveDate,
        chrono::NaiveTime,
        chrono::NaiveDateTime,
        chrono::DateTime<chrono::Utc>,
        chrono::DateTime<chrono::FixedOffset>,
        chrono::FixedOffset,
        chrono::TimeDelta,
        chrono::Months,
        chrono::IsoWeek,
        chrono::Weekday,
        chrono::Month,
        jiff::Timestamp,
        jiff::SignedDuration,
        jiff::civil::DateTime,
        jiff::ZonedDateTime,
        time::Date,
        time::PrimitiveDateTime,
        time::UtcDateTime,
        time::OffsetDateTime,
        time::Duration,
        uuid::Uuid,
        rust_decimal::Decimal,
        ipnet::IpNet,
        serde_json::Value,
    ];
    let rows = include_str!("../../docs/built-in-types.md").lines().filter_map(|line| line.strip_prefix("| `"));
    let names = rows.filter_map(|row| row.split(['`', '<']).next()).filter(|name| name.starts_with(char::is_lowercase));
    let listed: BTreeSet<_> = names.filter(|name| name.contains('.')).collect();
    assert_eq!(reached.iter().map(String::as_str).collect::<BTreeSet<_>>(), listed);
}

#[derive(Codec)]
enum Awkward {
    Some(Option<Box<Awkward>>),
    Null(()),
    Numbers(i128, u128, f32, f64, char),
    Options(Option<Option<Option<()>>>, Option<serde_json::Value>),
    Bytes { list: Vec<u8>, array: [u8; 3] },
    ByTime(BTreeMap<chrono::DateTime<chrono::FixedOffset>, Awkward>),
    ByFloat(BTreeMap<OrderedFloat<f32>, BTreeSet<rust_decimal::Decimal>>),
    ByOption(BTreeMap<Option<String>, BTreeMap<i64, bool>>),
    Documents(HashSet<serde_json::Value>),
    Any(Vec<Value>),
}

#[test]
fn awkward_shapes_come_back() {
    assert!(round_trips::<Awkward>().iter().any(|name| name == "tuplewire.Value"));
}
