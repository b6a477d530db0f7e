//! The limits, and schemas and input that would take the stack, the memory or the day.

use std::sync::Arc;

use tuplewire::{Codec, DecodeOwned, ErrorKind, Limits, Registry, Result, Value, json};
use tuplewire_core::internal::{Body, DefaultValue, Definition, Field, Schema};
use tuplewire_json::internal::{Document, print_body, read_body};
use tuplewire_tests::assert_mentions;

use crate::{by_schema, registry_of};

fn limited<T: DecodeOwned + Send + 'static>(limits: Limits) -> Registry {
    Registry::builder().register::<T>().limits(limits).build().unwrap()
}

/// Printing and reading refuse the value under just those limits under which its codec does.
#[track_caller]
fn holds_like_the_codec<T: DecodeOwned + Send + 'static>(value: T, enough: Limits, too_little: Limits) {
    let (roomy, tight) = (limited::<T>(enough), limited::<T>(too_little));
    let message = roomy.encode(&value).unwrap();
    let printed = json::from_message(&roomy, &message).unwrap();
    assert_eq!(by_schema::<T>(&roomy, printed.value()).unwrap(), message[10..]);
    let errors = [
        tight.encode(&value).err(),
        json::from_message(&tight, &message).err(),
        by_schema::<T>(&tight, printed.value()).err(),
    ];
    assert_eq!(errors.map(|error| error.map(|it| it.kind())), [Some(ErrorKind::Limit); 3]);
}

#[derive(Codec)]
struct Chain(Option<Box<Links>>);

type Links = Result<Vec<(u8, Chain)>, std::time::Duration>;

#[derive(Codec)]
struct Holder(Value);

#[test]
fn the_registrys_limits_hold_both_ways() {
    let limits = Limits::new();
    holds_like_the_codec("x".repeat(99), limits.max_size(100), limits.max_size(99));
    holds_like_the_codec(vec![true; 100], limits.max_allocation(100), limits.max_allocation(99));
    holds_like_the_codec(vec![(); 1 << 20], limits, limits.max_allocation((1 << 30) - 1));

    let innermost = Chain(Some(Box::new(Err(Default::default()))));
    let chain = (1..128).fold(innermost, |inner, _| Chain(Some(Box::new(Ok(vec![(0, inner)])))));
    holds_like_the_codec(chain, limits, limits.max_depth(127));
    let document = (1..128).fold(serde_json::json!(1), |inner, _| serde_json::json!({ "a": inner }));
    holds_like_the_codec(document, limits, limits.max_depth(127));
    let holders = (1..64).fold(Holder(Value::new(())), |inner, _| Holder(Value::new(inner)));
    holds_like_the_codec(holders, limits, limits.max_depth(127));
}

#[test]
fn deep_input_does_not_overflow_a_small_stack() {
    let deep = || {
        let registry = limited::<serde_json::Value>(Limits::new().max_depth(usize::MAX));
        let text = "[".repeat(200_000) + &"]".repeat(200_000);
        let header = &registry.encode(&serde_json::Value::Null).unwrap()[..10];
        let message = [header, &[4, 1].repeat(200_000), &[0]].concat();
        [
            by_schema::<serde_json::Value>(&registry, &text).unwrap_err(),
            json::from_message(&registry, &message).unwrap_err(),
        ]
    };
    for error in std::thread::Builder::new().stack_size(256 << 10).spawn(deep).unwrap().join().unwrap() {
        assert_mentions(error, ["more stack"]);
    }
}

#[test]
fn text_that_no_value_within_the_limits_needs_is_not_parsed() {
    let registry = limited::<u8>(Limits::new().max_size(10).max_allocation(0));
    assert_mentions(by_schema::<u8>(&registry, &(" ".repeat(100_000) + "1")).unwrap_err(), ["more than 65596 bytes"]);
}

fn schema(root: &str, fields_of: impl Fn(&str) -> Vec<Field>, is_user_type: bool) -> Schema {
    let define = |name: &str| {
        let mut definition = Definition::new(name.to_owned(), Body::Struct(fields_of(name)));
        definition.is_user_type = is_user_type;
        Some(Arc::new(definition))
    };
    Schema::gather(root.parse().unwrap(), define).unwrap()
}

fn field(name: &str, shape: &str) -> Field {
    Field::new(name, shape.parse().unwrap())
}

/// Less than the default, so that the tests are quick.
const SMALL: Limits = Limits::new().max_allocation(16 << 20);

fn print(schema: &Schema, body: &[u8]) -> Result<String> {
    let mut text = "kept".to_owned();
    let outcome = print_body(schema, body, 0, &registry_of::<()>(), SMALL, &mut text);
    assert!(outcome.is_ok() || text == "kept");
    assert!(text.capacity() < 8 << 20);
    outcome.map(|()| text)
}

fn read(schema: &Schema, text: &str) -> Result<Vec<u8>> {
    let mut body = Vec::new();
    read_body(schema, Document::parse(text, SMALL)?.root(), &registry_of::<()>(), SMALL, &mut body).map(|()| body)
}

const OUT_OF_PROPORTION: [&str; 1] = ["far more of this value than its size justifies"];

#[test]
fn a_few_bytes_never_print_as_a_flood() {
    let doubling = |name: &str| match name[1..].parse::<u32>().unwrap() {
        100 => Vec::new(),
        level => ["a", "b"].map(|name| field(name, &format!("T{}", level + 1))).into(),
    };
    assert_mentions(print(&schema("T0", doubling, true), &[]).unwrap_err(), OUT_OF_PROPORTION);
    assert_mentions(print(&schema("[(); 1000000000000]", doubling, true), &[]).unwrap_err(), OUT_OF_PROPORTION);

    let wordy = schema("Vec<Wordy>", |_| vec![field(&"n".repeat(100_000), "u8")], true);
    assert!(print(&wordy, &[1, 0]).is_ok());
    assert_mentions(print(&wordy, &[[100].as_slice(), &[0; 100]].concat()).unwrap_err(), OUT_OF_PROPORTION);

    let endless = tuplewire::to_vec(&u64::MAX).unwrap();
    assert_eq!(print(&schema("Vec<()>", doubling, true), &endless).unwrap_err().kind(), ErrorKind::Limit);
}

#[test]
fn a_type_that_holds_only_itself_is_refused() {
    for is_user_type in [true, false] {
        let ring = schema("Map<Ring, u8>", |_| vec![field("0", "Ring")], is_user_type);
        assert_eq!(print(&ring, &[1, 0]).unwrap_err().kind(), ErrorKind::Limit);
        assert_eq!(read(&ring, r#"{"a": 1}"#).unwrap_err().kind(), ErrorKind::Limit);
    }
}

fn defaulted(name: &str, shape: &str, default: DefaultValue) -> Field {
    Field { defaulted: true, default: Some(default), ..field(name, shape) }
}

#[test]
fn a_little_json_never_fills_a_flood_of_fields() {
    let units = |_: &str| (0..5000).map(|n| defaulted(&format!("f{n}"), "()", DefaultValue::Body(vec![]))).collect();
    let wide = schema("[Wide; 200]", units, true);
    assert_mentions(read(&wide, &format!("[{}]", ["{}"; 200].join(","))).unwrap_err(), OUT_OF_PROPORTION);
}

#[test]
fn a_recorded_default_is_used_only_if_it_is_one_value() {
    let with = |default: DefaultValue| schema("T", |_| vec![defaulted("a", "Option<u8>", default.clone())], true);
    assert_eq!(read(&with(DefaultValue::Body(vec![1, 7])), "{}").unwrap(), [1, 7]);
    assert_mentions(read(&with(DefaultValue::Body(vec![1, 7, 7])), "{}").unwrap_err(), ["T.a", "is no `Option<u8>`"]);
    assert_mentions(read(&with(DefaultValue::Varies), "{}").unwrap_err(), ["T.a", "does not record the value"]);
}
