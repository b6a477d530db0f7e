use tuplewire::check::Check;
use tuplewire::{Codec, Registry};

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
