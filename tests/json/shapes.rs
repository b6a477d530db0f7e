//! The JSON of each kind of shape.

use std::collections::{BTreeMap, BTreeSet};
use std::marker::PhantomData;
use std::num::NonZero;
use std::ops::Bound;

use serde::Serialize;
use serde_json::json;
use tuplewire::{Codec, CodecFor, Reader, Result, Writer};

use crate::{maps, reads, refuses};

#[derive(Codec, Serialize, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Id(u32);

#[derive(Codec, Serialize, Debug, PartialEq)]
enum Event {
    Idle,
    Seen(Id),
    Moved(i16, i16),
    Renamed { from: String, to: Option<char> },
}

#[test]
fn derived_types_are_what_serde_json_writes() {
    #[derive(Codec, Serialize)]
    struct Log {
        events: Vec<Event>,
        pair: (bool, (u8,)),
        unit: ((), PhantomData<u8>),
        by_id: BTreeMap<Id, f64>,
        outcome: Result<[u8; 2], String>,
        range: (std::ops::Range<i8>, Bound<NonZero<u8>>),
        #[codec(fixed)]
        fixed: i32,
    }
    let log = Log {
        events: vec![
            Event::Idle,
            Event::Seen(Id(7)),
            Event::Moved(-1, 2),
            Event::Renamed { from: "é\"\n".into(), to: None },
        ],
        pair: (true, (1,)),
        unit: ((), PhantomData),
        by_id: [(Id(2), 1.0), (Id(10), 1e-9)].into(),
        outcome: Ok([1, 2]),
        range: (-1..3, Bound::Excluded(NonZero::<u8>::MAX)),
        fixed: -5,
    };
    let expected = serde_json::to_string(&log).unwrap();
    maps(log, &expected);
}

#[test]
fn a_type_with_no_fields_takes_each_spelling_of_serde() {
    #[derive(Codec, Debug, PartialEq)]
    struct Nothing;
    maps(Nothing, "{}");
    reads("[null, [], {}]", [Nothing, Nothing, Nothing]);
    reads(r#"[{"Idle": null}, {"Idle": {}}]"#, [Event::Idle, Event::Idle]);
    refuses::<Nothing>("[1]", "expected an object");
}

#[test]
fn integers_are_exact() {
    maps((u64::MAX, i64::MIN), "[18446744073709551615,-9223372036854775808]");
    maps(u128::MAX, "340282366920938463463374607431768211455");
    maps(i128::MIN, "-170141183460469231731687303715884105728");
    reads(r#"["18446744073709551615", 1.0, 12e2, 1200e-2, -0, 0e999999999999]"#, [u64::MAX, 1, 1200, 12, 0, 0]);
}

#[test]
fn floats_keep_every_bit() {
    maps([0.1f32, -0.0, f32::MAX, 1e-45], "[0.1,-0.0,3.4028235e+38,1e-45]");
    maps([f64::INFINITY, f64::NEG_INFINITY, f64::NAN], r#"["Infinity","-Infinity","NaN"]"#);
    maps(
        (f64::from_bits(0xfff8_0000_0000_0001), f32::from_bits(0x7f80_0001)),
        r#"["NaN:0xfff8000000000001","NaN:0x7f800001"]"#,
    );
    // By way of an `f64`, this would be rounded twice and come out one step too high.
    reads("7.038531e-26", 7.038531e-26f32);
    reads("[3, 123456789012345680000, 123456789012345683968]", [3.0, 1.2345678901234568e20, 1.2345678901234568e20]);
}

#[test]
fn some_is_spelled_out_only_where_it_would_read_as_none() {
    maps([None, Some(None), Some(Some(5u8))], r#"[null,{"Some":null},5]"#);
    maps([None, Some(())], r#"[null,{"Some":null}]"#);
    maps(Some(Some(None::<u8>)), r#"{"Some":{"Some":null}}"#);
    maps([None, Some(json!(null)), Some(json!({"Some": 1}))], r#"[null,{"Some":null},{"Some":1}]"#);
    maps(Some(json!({"Some": null})), r#"{"Some":{"Some":null}}"#);
    maps(Some(json!({"Some": null, "b": null})), r#"{"Some":null,"b":null}"#);

    #[derive(Codec)]
    struct Maybe(Option<u8>);
    maps(Some(Maybe(None)), r#"{"Some":null}"#);
}

#[test]
fn a_map_is_an_object_if_its_keys_have_a_text() {
    #[derive(Codec, PartialEq, Eq, PartialOrd, Ord)]
    enum Side {
        Left,
    }
    maps(BTreeMap::from([(-1i128, 'a')]), r#"{"-1":"a"}"#);
    maps(BTreeMap::from([(true, 1u8)]), r#"{"true":1}"#);
    maps(BTreeMap::from([(Side::Left, 1u8)]), r#"{"Left":1}"#);
    maps(BTreeMap::from([(std::net::Ipv4Addr::LOCALHOST, 1u8)]), r#"{"127.0.0.1":1}"#);
    maps(BTreeMap::from([((1u8, 2u8), 3u8)]), "[[[1,2],3]]");
    maps(BTreeMap::from([(None, 1u8), (Some("null".to_owned()), 2)]), r#"[[null,1],["null",2]]"#);
    maps(BTreeMap::<(), u8>::new(), "[]");
    maps(BTreeSet::from([1u8, 2]), "[1,2]");
    reads(r#"[["a", 1]]"#, BTreeMap::from([("a".to_owned(), 1u8)]));
    reads(r#"{"1.5": 1}"#, BTreeMap::from([(ordered_float::OrderedFloat(1.5f32), 1u8)]));

    let dates = BTreeMap::from([(chrono::NaiveDate::default(), 1u8), (chrono::NaiveDate::MAX, 2)]);
    maps(dates, r#"[["1970-01-01",1],[{"year":262142,"month":12,"day":31},2]]"#);
}

#[test]
fn bytes_are_base64_and_may_be_numbers() {
    maps(vec![0u8, 255], r#""AP8=""#);
    reads(r#"["AP8", [0, 255]]"#, [vec![0u8, 255], vec![0, 255]]);
    refuses::<Vec<u8>>(r#""a b""#, "not base64");
}

#[test]
fn no_control_character_is_printed() {
    maps("\u{1b}[2J\u{7f}\u{9b}\u{2028}\\😀".to_owned(), r#""\u001b[2J\u007f\u009b\u2028\\😀""#);
    reads(r#""\ud83d\ude00\/""#, "😀/".to_owned());
}

#[test]
fn an_opaque_body_is_its_bytes() {
    struct Doubled;
    impl CodecFor<u8> for Doubled {
        fn encode(number: &u8, out: &mut Writer) -> Result<()> {
            out.put(&[*number; 2])
        }
        fn decode(input: &mut Reader) -> Result<u8> {
            input.get().map(|[number, _]: [u8; 2]| number)
        }
    }
    #[derive(Codec, Debug, PartialEq)]
    struct Both(#[codec(with = Doubled)] u8, #[codec(serde)] String);

    maps(Both(1, "a".into()), r#"[{"codec":"Doubled","version":1,"bytes":"AQE="},{"codec":"Serde","bytes":"AWE="}]"#);
    reads(r#"[{"version": 1, "bytes": "AQE="}, {"bytes": "AWE="}]"#, Both(1, "a".into()));
    refuses::<Both>(
        r#"[{"bytes": "AQE="}, {"bytes": "AWE="}]"#,
        "Both.0, at byte 1: expected an object with a codec's",
    );
    refuses::<Both>(r#"[{"codec": "Other", "version": 1, "bytes": ""}, {}]"#, "bytes of the codec \"Doubled\"");
    refuses::<Both>(r#"[{"version": 1, "bytes": ""}, "a"]"#, "Both.1");
}

#[test]
fn fields_come_in_any_order_and_missing_ones_are_filled() {
    fn three() -> Option<u8> {
        Some(3)
    }
    #[derive(Codec, Debug, PartialEq)]
    struct Settings {
        name: String,
        note: Option<String>,
        #[codec(default = three)]
        retries: Option<u8>,
        pair: Pair,
    }
    #[derive(Codec, Debug, PartialEq)]
    struct Pair(u8, #[codec(default)] u8);

    let expected = Settings { name: "a".into(), note: None, retries: Some(3), pair: Pair(1, 0) };
    reads(r#"{"pair": [1], "n\u0061me": "a"}"#, expected);
}
