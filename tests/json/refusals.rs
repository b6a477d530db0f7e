//! Input that would lose something, and bodies that are no value.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::num::NonZero;
use std::path::PathBuf;

use chrono::{DateTime, FixedOffset, NaiveDate};
use ordered_float::OrderedFloat;
use rust_decimal::Decimal;
use tuplewire::{Codec, DecodeOwned, ErrorKind, json};
use tuplewire_tests::assert_mentions;

use crate::{reads, refuses, registry_of};

#[derive(Codec)]
struct Order {
    customer: String,
    lines: Vec<Line>,
}

#[derive(Codec)]
enum Line {
    Free,
    Item { quantity: u8 },
}

#[test]
fn an_error_has_the_path_the_offset_the_cause_and_the_fix() {
    let text = r#"{"customer": "a", "lines": ["Free", {"Item": {"quantity": 300}}]}"#;
    let error = refuses::<Order>(text, "300 does not fit `u8`; give a number from 0 to 255");
    assert_eq!((error.kind(), &*error.path()), (ErrorKind::Invalid, "Order.lines[1]::Item.quantity"));
    assert_eq!(error.offset(), text.find("300"));
}

#[test]
fn fields_and_variants_must_be_known_and_come_once() {
    refuses::<Order>(
        r#"{"custmer": "a", "lines": []}"#,
        "no field \"custmer\"; remove it, or correct its name (the nearest: `customer`",
    );
    refuses::<Order>(r#"{"customer": "a", "lines": [], "customer": "b"}"#, "\"customer\" occurs twice");
    refuses::<Order>(r#"{"lines": []}"#, "Order.customer, at byte 0: the field is missing; give it a `String`");
    refuses::<Order>(r#"{"customer": null, "lines": []}"#, "expected a string, found null");
    refuses::<Line>(r#""free""#, "there is no variant \"free\"; the nearest: `Free`");
    refuses::<Line>(r#""Item""#, "write it as {\"Item\": ..}");
    refuses::<Line>(r#"{"Free": null, "Item": {"quantity": 1}}"#, "its one key");
    refuses::<Line>(r#"{"Free": 1}"#, "expected an object");

    #[derive(Codec)]
    struct Pair(u8, Option<u8>);
    refuses::<Pair>("[1]", "Pair.1");
    refuses::<Pair>("[1, 2, 3]", "an array of length 2");
    refuses::<(u8, u8)>("[1, 2, 3]", "found one of length 3");
    refuses::<[u8; 2]>("[1]", "found one of length 1");
    refuses::<BTreeMap<u8, u8>>("[[1, 2, 3]]", "a key and a value");
}

#[test]
fn a_number_must_fit() {
    reads("[-128, 127]", [i8::MIN, i8::MAX]);
    refuses::<i8>("128", "from -128 to 127");
    refuses::<i8>("-129", "from -128 to 127");
    refuses::<u64>("-1", "does not fit");
    refuses::<u64>("18446744073709551616", "does not fit");
    refuses::<u128>("340282366920938463463374607431768211456", "does not fit");
    refuses::<u128>("1e99999999999", "does not fit");
    refuses::<u64>("1.000000000000000000001", "has a fraction");
    refuses::<u8>(r#""007""#, "expected an integer");
    refuses::<u8>("true", "expected an integer");
    refuses::<NonZero<u8>>("0", "other than zero");
    refuses::<f32>("3.5e38", "too large for `f32`");
    refuses::<f32>("1e-46", "too close to zero");
    refuses::<f32>("16777217", "add `.0`");
    reads("16777217.0", 16_777_216f32);
    refuses::<f64>(r#""1.5""#, "expected a number");
    refuses::<f64>(r#""NaN:0x1""#, "expected a number");
    refuses::<bool>(r#""true""#, "true or false");
    refuses::<char>(r#""ab""#, "one character");
}

#[test]
fn keys_that_rust_calls_equal_are_repeated() {
    const REPEATED: &str = "equals an earlier";
    assert_eq!(refuses::<BTreeSet<u8>>("[3, 1, 2, 1.0, 3]", REPEATED).path(), "Set<u8>[3]");
    refuses::<BTreeMap<String, u8>>(r#"{"a": 1, "\u0061": 2}"#, REPEATED);
    refuses::<BTreeSet<()>>("[null, null]", REPEATED);
    refuses::<BTreeSet<Decimal>>(r#"["1.5", "1.50"]"#, REPEATED);
    refuses::<BTreeSet<PathBuf>>(r#"["a/b", "a//b/"]"#, REPEATED);
    refuses::<BTreeSet<OrderedFloat<f64>>>("[0, -0.0]", REPEATED);
    refuses::<BTreeSet<OrderedFloat<f32>>>(r#"["NaN", "NaN:0x7f800001"]"#, REPEATED);
    refuses::<BTreeSet<(BTreeSet<u8>, u8)>>("[[[1, 2], 0], [[2, 1], 0]]", REPEATED);
    refuses::<HashSet<serde_json::Value>>(r#"[{"a": 1, "b": 2}, {"b": 2, "a": 1}]"#, REPEATED);
    let instants = r#"["2024-02-29T12:00:00Z", "2024-02-29T21:00:00+09:00"]"#;
    refuses::<BTreeSet<DateTime<FixedOffset>>>(instants, REPEATED);
    refuses::<BTreeSet<time::OffsetDateTime>>(instants, REPEATED);
    let zoned = r#"["2024-02-29T12:00:00Z[UTC]", "2024-02-29T12:00:00Z[Asia/Tokyo]"]"#;
    refuses::<BTreeSet<jiff::ZonedDateTime>>(zoned, REPEATED);
}

#[test]
fn input_stays_text_in_an_error() {
    let hostile = format!("{{\"\\u001b[2J\u{9b}{}\": 1}}", "x".repeat(100_000));
    let error = refuses::<Order>(&hostile, "there is no field").to_string();
    assert!(error.len() < 300 && !error.contains(char::is_control), "{error}");
}

#[test]
fn what_only_the_rust_type_refuses_is_refused_where_the_program_has_it() {
    #[derive(Codec, Debug)]
    struct Link {
        to: url::Url,
    }
    let registry = registry_of::<Link>();
    let errors = [
        json::to_message(&registry, "Link", r#"{"to": "no url"}"#).unwrap_err(),
        json::from_str::<Link>(&registry, r#"{"to": "no url"}"#).unwrap_err(),
    ];
    for error in errors {
        assert_eq!((&*error.path(), error.offset()), ("Link.to", None), "{error}");
    }
}

#[track_caller]
fn unprintable<T: DecodeOwned + Send + Default + 'static>(body: &[u8], part: &str) {
    let registry = registry_of::<T>();
    let message = [&registry.encode(&T::default()).unwrap()[..10], body].concat();
    assert!(registry.decode::<T>(&message).is_err());
    assert_mentions(json::from_message(&registry, &message).unwrap_err(), [part]);
}

#[test]
fn a_body_that_its_type_refuses_is_not_printed() {
    unprintable::<(u8, NaiveDate)>(&[0, 2, 2, 30], "[1], at byte 11: not a valid `chrono.NaiveDate`");
    unprintable::<NaiveDate>(&[2, 2], "chrono.NaiveDate.day, at byte 12: the input ends early");
    unprintable::<BTreeMap<u8, u8>>(&[2, 1, 1, 1, 2], "the same key occurs twice");
    unprintable::<BTreeSet<u8>>(&[2, 1, 1], "the same key occurs twice");
    unprintable::<Option<u8>>(&[2], "must be 0 or 1");
    unprintable::<String>(&[1, 0xff], "UTF-8");
    unprintable::<u8>(&[1, 2], "at byte 11: 1 bytes are left over");
    unprintable::<serde_json::Value>(&[&[2, 2][..], &f64::NAN.to_le_bytes()].concat(), "must be finite");
}
