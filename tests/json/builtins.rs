//! The usual text of the built-in named types, and their fields where they have none.

use std::collections::BTreeMap;
use std::net::{IpAddr, SocketAddr};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use chrono::{DateTime, Datelike, FixedOffset, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta, Timelike, Utc};
use jiff::ZonedDateTime;
use rust_decimal::Decimal;
use serde_json::json;
use tuplewire::{Codec, DecodeOwned, json};

use crate::{by_schema, maps, reads, refuses, registry_of};

/// The type's own parser reads the text that is printed.
#[track_caller]
fn is_usual<T: DecodeOwned + Send + std::str::FromStr<Err: std::fmt::Debug> + 'static>(text: &str) {
    maps(text.parse::<T>().unwrap(), &format!("{text:?}"));
}

#[test]
fn addresses_paths_and_uuids() {
    is_usual::<IpAddr>("192.0.2.1");
    is_usual::<IpAddr>("::ffff:192.0.2.1");
    is_usual::<SocketAddr>("[2001:db8::1]:80");
    is_usual::<SocketAddr>("192.0.2.1:80");
    is_usual::<ipnet::IpNet>("192.0.2.1/24");
    is_usual::<ipnet::IpNet>("2001:db8::/128");
    is_usual::<PathBuf>("a//b\\c");
    is_usual::<uuid::Uuid>("67e55044-10b1-426f-9247-bb680e5fe0c8");
    reads(r#""67E5504410B1426F9247BB680E5FE0C8""#, uuid::uuid!("67e55044-10b1-426f-9247-bb680e5fe0c8"));
    refuses::<SocketAddr>(r#""[fe80::1%2]:80""#, "a part that the type does not carry");
    refuses::<ipnet::IpNet>(r#""192.0.2.0/33""#, "out of range");
    refuses::<ipnet::Ipv4Net>(r#""192.0.2.0""#, "lacks the length");
    refuses::<uuid::Uuid>("7", "like \"67e55044-");
}

#[test]
fn durations() {
    maps([Duration::ZERO, Duration::new(5400, 500_000_000)], r#"["PT0S","PT1H30M0.5S"]"#);
    maps(Duration::MAX, r#"{"secs":18446744073709551615,"nanos":999999999}"#);
    maps(TimeDelta::milliseconds(-1500), r#""-PT1.5S""#);
    maps(time::Duration::MIN, r#""-PT2562047788015215H30M8.999999999S""#);
    is_usual::<jiff::SignedDuration>("PT0.000000001S");
    maps(chrono::Months::new(18), r#""P18M""#);
    reads(r#"{"secs": 1, "nanos": 2}"#, Duration::new(1, 2));
    refuses::<Duration>(r#""-PT1S""#, "negative");
    refuses::<Duration>(r#""P1M""#, "hours, minutes and seconds");
    refuses::<Duration>(r#""PT0.0000000001S""#, "hours, minutes and seconds");
    refuses::<Duration>(r#"{"secs": 1, "nanos": 1000000000}"#, "out of range");
    refuses::<TimeDelta>(r#""PT2562047788015215H""#, "out of range");
}

#[test]
fn the_times_of_std_and_chrono() {
    maps(SystemTime::UNIX_EPOCH + Duration::from_millis(1500), r#""1970-01-01T00:00:01.500Z""#);
    is_usual::<NaiveDate>("0000-02-29");
    is_usual::<NaiveTime>("23:59:60.000000001");
    is_usual::<NaiveDateTime>("9999-12-31T23:59:59");
    is_usual::<DateTime<Utc>>("1969-12-31T23:59:60.250Z");
    is_usual::<DateTime<FixedOffset>>("2024-02-29T00:30:00-03:30");
    is_usual::<FixedOffset>("+00:00");
    maps(FixedOffset::west_opt(3661).unwrap(), r#""-01:01:01""#);
    maps(NaiveDate::from_ymd_opt(2024, 12, 31).unwrap().iso_week(), r#""2025-W01""#);
    maps((chrono::Weekday::Mon, chrono::Month::May), r#"["Mon","May"]"#);

    let noon: DateTime<Utc> = "2024-02-29T12:00:00Z".parse().unwrap();
    reads(r#"["2024-02-29 21:00:00+09", "2024-02-29t11:00-0100", "2024-02-29T12:00:00.0000000000z"]"#, [noon; 3]);
}

#[test]
fn the_times_of_jiff_and_time() {
    is_usual::<jiff::Timestamp>("1969-12-31T23:59:59.999999999Z");
    is_usual::<jiff::civil::Date>("2024-02-29");
    is_usual::<jiff::civil::Time>("12:30:00");
    is_usual::<jiff::civil::DateTime>("2024-02-29T12:30:00");
    is_usual::<ZonedDateTime>("2024-02-29T12:30:00+09:00[Asia/Tokyo]");
    is_usual::<ZonedDateTime>("2024-02-29T12:30:00+00:00[UTC]");
    is_usual::<ZonedDateTime>("2024-02-29T12:30:00-03:30[-03:30]");
    // Both times of day come twice, and jiff prints the second offset without its 30 seconds.
    is_usual::<ZonedDateTime>("2024-11-03T01:30:00-05:00[America/New_York]");
    for text in ["1970-01-01T00:00:00-00:45[Africa/Monrovia]", "2024-02-29T12:30:00Z[Asia/Tokyo]"] {
        reads(&format!("{text:?}"), text.parse::<ZonedDateTime>().unwrap());
    }

    let utc = time::OffsetDateTime::UNIX_EPOCH;
    let local = utc.to_offset(time::UtcOffset::from_hms(-25, 0, 0).unwrap());
    maps((utc, local, local.offset()), r#"["1970-01-01T00:00:00Z","1969-12-30T23:00:00-25:00","-25:00"]"#);
    let plain = time::PrimitiveDateTime::new(utc.date(), utc.time());
    maps((utc.date(), utc.time(), plain), r#"["1970-01-01","00:00:00","1970-01-01T00:00:00"]"#);
    maps(utc.to_utc(), r#""1970-01-01T00:00:00Z""#);
    reads(r#""1970-01-01T09:00:00+09:00""#, utc.to_utc());
}

#[test]
fn a_time_without_a_usual_text_is_its_fields() {
    maps(NaiveDateTime::MIN, r#"{"date":{"year":-262143,"month":1,"day":1},"time":"00:00:00"}"#);
    maps(DateTime::<Utc>::MAX_UTC, r#"{"secs":8210266876799,"nanos":999999999}"#);
    maps(NaiveTime::MIN.with_nanosecond(1_000_000_000).unwrap(), r#"{"secs":0,"nanos":1000000000}"#);
    let far = SystemTime::UNIX_EPOCH + Duration::from_secs(1 << 60);
    maps(far, r#"{"secs_since_epoch":1152921504606846976,"nanos_since_epoch":0}"#);
    maps(jiff::civil::Date::MIN, r#"{"year":-9999,"month":1,"day":1}"#);
    maps(time::Date::MIN, r#"{"year":-9999,"month":1,"day":1}"#);
    let by_rule =
        jiff::Timestamp::UNIX_EPOCH.to_zoned_datetime(jiff::tz::TimeZone::posix("EST5EDT,M3.2.0,M11.1.0").unwrap());
    maps(by_rule, r#"{"timestamp":"1970-01-01T00:00:00Z","zone":"EST5EDT,M3.2.0,M11.1.0"}"#);
}

#[test]
fn a_zone_that_this_machine_lacks_passes_through_as_fields() {
    let (registry, text) =
        (registry_of::<ZonedDateTime>(), r#"{"timestamp":"1970-01-01T00:00:00Z","zone":"Mars/Olympus"}"#);
    let header = &registry.encode(&ZonedDateTime::default()).unwrap()[..10];
    let message = [header, &by_schema::<ZonedDateTime>(&registry, text).unwrap()].concat();
    assert_eq!(json::from_message(&registry, &message).unwrap().value(), text);
}

#[test]
fn a_time_that_would_change_is_refused() {
    refuses::<NaiveDate>(r#""2023-02-29""#, "there is no such day");
    refuses::<NaiveDate>(r#"{"year": 2023, "month": 2, "day": 29}"#, "out of range");
    refuses::<NaiveDate>(r#""2024-02-29T12:00:00""#, "write it like \"2024-02-29\"");
    refuses::<NaiveDate>(r#""01/02/2024""#, "another form");
    refuses::<NaiveTime>(r#""24:00:00""#, "no such time");
    refuses::<NaiveDateTime>(r#""2024-02-29T12:00:00Z""#, "no offset");
    refuses::<DateTime<Utc>>(r#""2024-02-29T12:00:00""#, "lacks `Z` or an offset");
    refuses::<DateTime<Utc>>(r#""2024-02-29T12:00:00.0000000001Z""#, "finer than a nanosecond");
    refuses::<DateTime<Utc>>("1709208000", "like \"2024-02-29T12:30:00Z\"");
    refuses::<DateTime<FixedOffset>>(r#""2024-02-29T12:00:00+24:00""#, "out of range");
    refuses::<chrono::IsoWeek>(r#""2024-W53""#, "out of range");
    refuses::<SystemTime>(r#""1969-12-31T23:59:59Z""#, "before 1970");
    refuses::<SystemTime>(r#""2016-12-31T23:59:60Z""#, "no leap seconds");
    refuses::<jiff::Timestamp>(r#""2016-12-31T23:59:60Z""#, "no leap seconds");
    refuses::<jiff::Timestamp>(r#""9999-12-31T23:59:59Z""#, "out of range");
    refuses::<time::Time>(r#""23:59:60""#, "no leap seconds");
    refuses::<time::UtcDateTime>(r#""9999-12-31T23:59:59-01:00""#, "out of range");
    refuses::<ZonedDateTime>(r#""2024-02-29T12:30:00+08:00[Asia/Tokyo]""#, "another offset");
    refuses::<ZonedDateTime>(r#""2024-02-29T12:30:00Z[Mars/Olympus]""#, "lacks the zone");
    refuses::<ZonedDateTime>(r#""2024-02-29T12:30:00Z""#, "in brackets");
    refuses::<ZonedDateTime>(r#"{"timestamp": "2024-02-29T12:30:00Z", "zone": "?"}"#, "out of range");
}

#[test]
fn a_decimal_keeps_its_digits() {
    for text in ["1.50", "-0.0000000000000000000000000001", "79228162514264337593543950335", "0.00"] {
        is_usual::<Decimal>(text);
    }
    let registry = registry_of::<Vec<Decimal>>();
    let numbers = "[1.50, 0.1234567890123456789012345678, 12e2, 15e-1, 10.00000000000000000000000000000000]";
    let read: Vec<Decimal> = json::from_str(&registry, numbers).unwrap();
    let texts = read.iter().map(Decimal::to_string).collect::<Vec<_>>();
    assert_eq!(texts, ["1.50", "0.1234567890123456789012345678", "1200", "1.5", "10.000000000000000000000000000"]);
    refuses::<Decimal>("0.00000000000000000000000000001", "more than the 28 digits");
    refuses::<Decimal>("79228162514264337593543950336", "out of range");
    refuses::<Decimal>(r#""1,5""#, "another form");
}

#[test]
fn a_json_value_is_itself() {
    let value = json!({"a": [null, true, 1, -1, 1.0, -0.0, "NaN", u64::MAX, i64::MIN], "b": {}, "type": 1e300});
    maps(value.clone(), &value.to_string());
    reads("[-0, 100000000000000000000]", [json!(-0.0), json!(1e20)]);
    refuses::<serde_json::Value>(r#"{"a": {"b": 1, "b": 2}}"#, r#"json.Value["a"]["b"], at byte 15"#);
    refuses::<serde_json::Value>("18446744073709551617", "cannot hold exactly");
    refuses::<serde_json::Value>("1e400", "too large");
    refuses::<serde_json::Number>(r#""1""#, "expected a number");
}

#[test]
fn a_type_of_ones_own_with_a_built_in_name_is_an_ordinary_one() {
    #[derive(Codec)]
    #[codec(name = "std.RangeFull")]
    struct Unused;
    #[derive(Codec)]
    #[codec(name = "chrono.Months")]
    struct Months {
        months: u32,
    }
    maps(BTreeMap::from([(1u8, (Months { months: 1 }, Unused))]), r#"{"1":[{"months":1},{}]}"#);
}

#[test]
fn a_built_in_name_with_another_layout_is_its_fields() {
    use tuplewire_core::internal::{Body, Definition, Field, Schema, Shape};
    use tuplewire_json::internal::{Document, print_body, read_body};

    let part = |name: &str| {
        let fields: &[_] = match name {
            "std.SocketAddrV4" => &[("ip", "std.Ipv4Addr"), ("port", "u16")],
            _ => &[("octets", "[u8; 2]")],
        };
        let fields = fields.iter().map(|(name, shape)| Field::new(name, shape.parse().unwrap())).collect();
        let mut definition = Definition::new(name.to_owned(), Body::Struct(fields));
        definition.is_user_type = false;
        Some(definition.into())
    };
    // The outer definition is the true one word for word. Only the one inside it differs.
    let schema = Schema::gather(Shape::Named("std.SocketAddrV4".into()), part).unwrap();
    let (registry, limits, mut text, mut body) = (registry_of::<()>(), Default::default(), String::new(), Vec::new());
    print_body(&schema, &[1, 2, 80], 0, &registry, limits, &mut text).unwrap();
    assert_eq!(text, r#"{"ip":{"octets":[1,2]},"port":80}"#);
    read_body(&schema, Document::parse(&text, limits).unwrap().root(), &registry, limits, &mut body).unwrap();
    assert_eq!(body, [1, 2, 80]);
    let address = Document::parse(r#""1.2.3.4:80""#, limits).unwrap();
    assert!(read_body(&schema, address.root(), &registry, limits, &mut body).is_err());
}
