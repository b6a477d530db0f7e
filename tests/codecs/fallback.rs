//! The serde fallback. Its use of memory and its warnings are tested in its own crate.

macro_rules! serde_types {
    ($($item:item)*) => { $(#[derive(serde::Serialize, serde::Deserialize, Clone, Debug, PartialEq)] $item)* };
}

/// Sends a value as a field, and gives what arrives or the sender's error.
///
/// The field names its type, so the derive sees `PartialEq` and `Debug`, which it cannot in [`Compact`] and
/// [`Described`]. The parameter keeps the struct out of `linked()`.
macro_rules! send {
    ([$($way:tt)*] $type:ty, $value:expr) => {{
        #[derive(tuplewire::Codec)]
        struct Message<P> {
            #[codec($($way)*)]
            value: $type,
            end: P,
        }
        tuplewire::to_vec(&Message { value: $value, end: () })
            .map(|body| tuplewire::from_slice::<Message<()>>(&body).unwrap().value)
    }};
}

macro_rules! by_postcard {
    ($type:ty, $value:expr) => { send!([serde] $type, $value) };
}

macro_rules! by_cbor {
    ($type:ty, $value:expr) => { send!([serde(self_describing)] $type, $value) };
}

mod changed_values;
mod equal_values;
mod fixes;
mod limits;
mod stored;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt::Debug;

use serde::Serialize;
use serde::de::DeserializeOwned;
use tuplewire::{Codec, CodecFor, ErrorKind, Reader, Registry, Value, Writer, from_slice, to_vec};
use tuplewire_tests::assert_mentions;

#[derive(Codec, Debug, PartialEq)]
struct Compact<T>(#[codec(serde)] T);

#[derive(Codec, Debug, PartialEq)]
struct Described<T>(#[codec(serde(self_describing))] T);

#[track_caller]
fn assert_refused<T, const N: usize>(outcome: tuplewire::Result<T>, parts: [&str; N]) {
    let Err(error) = outcome else { panic!("the value was sent") };
    assert_eq!(error.kind(), ErrorKind::Fallback, "{error}");
    assert_mentions(error, parts);
}

#[track_caller]
fn needs_self_describing<T: Serialize + DeserializeOwned + Clone + PartialEq + Debug + 'static>(value: T) {
    let error = to_vec(&Compact(value.clone())).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Fallback);
    assert_mentions(error, ["self_describing"]);
    crate::assert_round_trip(&Described(value));
}

serde_types! {
    struct Noted { #[serde(skip_serializing_if = "Option::is_none", default)] note: Option<String>, after: u8 }
    enum Step { A, #[serde(skip)] B, C, D }
    struct Flat { id: u8, #[serde(flatten)] rest: BTreeMap<String, u8> }
    #[serde(untagged)] enum Either { Number(u8), Text(String) }
    #[serde(untagged)] enum Ambiguous { First(u8), Second(u64) }
    #[serde(tag = "kind")] enum Tagged { One { x: u8 } }
    #[serde(tag = "t", content = "c")] enum Adjacent { One { x: u8 } }
    struct OneSided { #[serde(skip_deserializing)] a: u8, b: u8 }
    struct Harmless { #[serde(skip)] cache: u8, #[serde(rename = "m")] map: HashMap<u32, HashSet<u8>> }
    struct Student { name: String }
    struct Chain(Option<Box<Chain>>);
}

#[test]
fn what_postcard_would_misread_is_the_senders_error_and_arrives_as_cbor() {
    (0..1000).for_each(|_| crate::assert_round_trip(&Compact(Noted { note: Some("x".into()), after: 0 })));
    needs_self_describing(Noted { note: None, after: 0 });
    needs_self_describing(Step::C);
    needs_self_describing(Flat { id: 1, rest: [("k".to_owned(), 2)].into() });
    needs_self_describing(vec![Some((1, Either::Text("x".into())))]);
    needs_self_describing(vec![Some((1, Tagged::One { x: 1 }))]);
    needs_self_describing(serde_json::json!({ "a": [1, null, -2.5] }));
    needs_self_describing(rust_decimal::Decimal::new(-1234, 2));
    crate::assert_round_trip(&Described(Adjacent::One { x: 1 }));
}

#[test]
fn what_no_format_would_deliver_is_the_senders_error() {
    assert_mentions(to_vec(&Compact(Step::C)).unwrap_err(), ["Step::C", "would arrive as `Step::D`"]);
    assert_mentions(to_vec(&Described(OneSided { a: 1, b: 2 })).unwrap_err(), [".0.a: ", "would arrive as `0`"]);
    assert!(to_vec(&Compact(OneSided { a: 1, b: 2 })).is_err() && to_vec(&Described(Step::B)).is_err());
    assert!(to_vec(&Described(Ambiguous::Second(1))).is_err() && to_vec(&Described(Some(None::<u8>))).is_err());
}

#[test]
fn skipped_fields_hash_containers_and_nan_raise_no_false_alarm() {
    let harmless = Harmless { cache: 0, map: (0..100).map(|key| (key, (0..20).collect())).collect() };
    crate::assert_round_trip(&(Compact(harmless.clone()), Described(harmless)));
    let (Compact(a), Described(b)) =
        from_slice::<(Compact<f64>, Described<f64>)>(&to_vec(&(Compact(f64::NAN), Described(f64::NAN))).unwrap())
            .unwrap();
    assert!(a.is_nan() && b.is_nan());
}

#[test]
fn the_depth_limit_reaches_into_serde() {
    let chain = (0..500).fold(Chain(None), |inner, _| Chain(Some(Box::new(inner))));
    assert_eq!(to_vec(&Compact(chain)).unwrap_err().kind(), ErrorKind::Limit);
    assert_eq!(
        from_slice::<Compact<Chain>>(&to_vec(&vec![1u8; 100_000]).unwrap()).unwrap_err().kind(),
        ErrorKind::Limit
    );
    assert_eq!(
        from_slice::<Described<serde_json::Value>>(&to_vec(&vec![0x81u8; 100_000]).unwrap()).unwrap_err().kind(),
        ErrorKind::Limit
    );
}

#[derive(Codec)]
struct Person {
    #[codec(serde)]
    student: Student,
}

#[derive(Codec)]
enum School {
    Class(Vec<Person>),
}

#[test]
fn strict_mode_lists_every_path_and_an_excuse_lifts_it() {
    let strict = || Registry::builder().register::<School>().strict();
    assert_mentions(
        strict().build().unwrap_err(),
        ["Person.student: Student", "School::Class.0.student: Student", "allow_fallback"],
    );
    let registry = strict().allow_fallback::<Student>().build().unwrap();
    registry
        .encode(&School::Class(Vec::from(["a", "b"].map(|name| Person { student: Student { name: name.into() } }))))
        .unwrap();
    assert_eq!(registry.fallback_uses(), [("Student".to_owned(), 2)].into());
}

#[test]
fn strict_mode_refuses_a_fallback_that_a_codec_hides() {
    struct Hider;
    impl CodecFor<Student> for Hider {
        fn encode(student: &Student, out: &mut Writer) -> tuplewire::Result<()> {
            out.put(&Compact(student.clone()))
        }
        fn decode(input: &mut Reader) -> tuplewire::Result<Student> {
            input.get().map(|Compact(student)| student)
        }
    }
    let registry = Registry::builder().register_with::<Student, Hider>().strict().build().unwrap();
    assert_mentions(
        registry.encode_any(&Value::new(Student { name: "x".into() })).unwrap_err(),
        ["`Student`", "strict mode forbids"],
    );
}
