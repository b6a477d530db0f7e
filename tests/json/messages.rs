//! Envelopes, `Value` fields, and types that the program was not compiled with.

use tuplewire::{Codec, ErrorKind, Registry, Value, json};
use tuplewire_tests::assert_mentions;

use crate::{refuses, registry_of};

/// Three versions of `Person`.
const LOCK: &str = include_str!("../../examples/evolution/codec.lock");

const FIRST_VERSION: &str = "a1dc01d1bfa673d0b90b02786907";
const FIRST_AS_JSON: &str = r#"{"type":"Person","fingerprint":"a673d0b90b","value":{"name":"xi","age":7}}"#;

#[derive(Codec, Debug)]
struct Parcel {
    content: Value,
}

#[test]
fn a_type_that_only_the_history_has_is_read_and_written() {
    let (registry, message) = (Registry::builder().history(LOCK).build().unwrap(), hex::decode(FIRST_VERSION).unwrap());
    let printed = json::from_message(&registry, &message).unwrap();
    assert_eq!((printed.type_name(), printed.value()), ("Person", r#"{"name":"xi","age":7}"#));
    assert_eq!(printed.to_string(), FIRST_AS_JSON);
    assert_eq!(json::envelope_to_message(&registry, FIRST_AS_JSON).unwrap(), message);

    let newest = json::to_message(&registry, "Person", r#"{"full_name": "xi", "age": 7, "tags": []}"#).unwrap();
    assert_ne!(newest[..10], message[..10]);
    let unversioned = r#"{"value": {"full_name": "xi", "age": 7, "tags": []}, "type": "Person"}"#;
    assert_eq!(json::envelope_to_message(&registry, unversioned).unwrap(), newest);
}

#[test]
fn a_learned_type_is_read_and_written() {
    #[derive(Codec, Debug, PartialEq)]
    struct Reading {
        celsius: f32,
    }
    let (writer, stranger) = (registry_of::<Reading>(), registry_of::<()>());
    let message = writer.encode(&Reading { celsius: 21.5 }).unwrap();
    assert!(json::from_message(&stranger, &message).is_err());
    stranger.learn(&writer.schema_text::<Reading>().unwrap()).unwrap();
    assert_eq!(json::from_message(&stranger, &message).unwrap().value(), r#"{"celsius":21.5}"#);
    assert_eq!(json::to_message(&stranger, "Reading", r#"{"celsius": 21.5}"#).unwrap(), message);

    let list = json::to_message(&writer, "Vec<Reading>", r#"[{"celsius": 1}]"#).unwrap();
    assert_eq!(writer.decode::<Vec<Reading>>(&list).unwrap(), [Reading { celsius: 1.0 }]);
}

#[test]
fn a_record_prints_by_the_schemas_of_its_stream() {
    #[derive(Codec, Debug)]
    struct Letter {
        words: u8,
    }
    let writer = Registry::builder().register::<Parcel>().register::<Letter>().build().unwrap();
    let mut out = tuplewire::stream::StreamWriter::new(Vec::new(), &writer);
    out.write(&Parcel { content: Value::new(Letter { words: 7 }) }).unwrap();
    let stream = out.finish().unwrap();

    let mut input = tuplewire::stream::StreamReader::new(&stream[..], &registry_of::<()>());
    let printed = json::from_record(&input.read_record().unwrap().unwrap()).unwrap();
    assert_eq!(printed.type_name(), "Parcel");
    assert_mentions(printed.value(), [r#"{"content":{"type":"Letter","#, r#""value":{"words":7}}}"#]);
}

#[test]
fn the_schemas_of_a_message_from_json_are_published() {
    let directory = tempfile::tempdir().unwrap();
    let with_store = || Registry::builder().schema_store(tuplewire::stream::DirectoryStore::new(directory.path()));
    let (writer, opened) =
        (with_store().register::<Parcel>().history(LOCK), format!(r#"{{"content":{FIRST_AS_JSON}}}"#));
    let message = json::to_message(&writer.build().unwrap(), "Parcel", &opened).unwrap();
    assert_eq!(json::from_message(&with_store().build().unwrap(), &message).unwrap().value(), opened);
}

#[test]
fn a_record_is_printed_by_the_schemas_of_its_stream() {
    #[derive(Codec)]
    struct Gift(u8);
    let writer = Registry::builder().register::<Parcel>().register::<Gift>().build().unwrap();
    let parcel = Parcel { content: Value::new(Gift(7)) };
    let mut out = tuplewire::stream::StreamWriter::new(Vec::new(), &writer);
    out.write(&parcel).unwrap();
    let file = out.finish().unwrap();

    let mut input = tuplewire::stream::StreamReader::new(&file[..], &registry_of::<()>());
    let printed = json::from_record(&input.read_record().unwrap().unwrap()).unwrap();
    assert_eq!(printed, json::from_message(&writer, &writer.encode(&parcel).unwrap()).unwrap());
    assert_mentions(printed.value(), [r#"{"content":{"type":"Gift","#, r#""value":7}}"#]);
}

#[test]
fn a_stated_id_is_in_the_envelope_and_may_be_left_out() {
    #[derive(Codec)]
    #[codec(id = 7)]
    struct Pinned(u8);
    let registry = registry_of::<Pinned>();
    let message = registry.encode(&Pinned(1)).unwrap();
    let envelope = json::from_message(&registry, &message).unwrap().to_string();
    assert_mentions(&envelope, [r#"{"type":"Pinned","id":"00000007","fingerprint":"#]);
    for text in [envelope.clone(), envelope.replace(r#""id":"00000007","#, "")] {
        assert_eq!(json::envelope_to_message(&registry, &text).unwrap(), message);
    }
    assert!(json::envelope_to_message(&registry, &envelope.replace("00000007", "00000008")).is_err());
}

#[test]
fn a_wrong_envelope_is_refused() {
    let registry = Registry::builder().history(LOCK).build().unwrap();
    let refusal =
        |from: &str, to: &str| json::envelope_to_message(&registry, &FIRST_AS_JSON.replace(from, to)).unwrap_err();
    assert_mentions(refusal("a673d0b90b", "0000000000"), ["0000000000"]);
    assert_mentions(refusal("a673d0b90b", "a673"), ["at byte 31", "10 hex digits"]);
    assert_mentions(refusal("\"value\"", "\"values\""), ["found the key \"values\""]);
    assert_mentions(refusal("Person", "\\u001b"), ["\"\\u{1b}\" is not the name of a type"]);
    assert_eq!(refusal("Person\"", "u8\",\"id\":\"dc01d1bf\"").kind(), ErrorKind::TypeMismatch);
    assert_mentions(json::to_message(&registry, "Persn", "{}").unwrap_err(), ["Persn"]);
}

#[test]
fn a_value_field_is_opened_if_its_schema_is_known_and_kept_if_not() {
    let knowing = Registry::builder().register::<Parcel>().history(LOCK).build().unwrap();
    let opened = format!(r#"{{"content":{FIRST_AS_JSON}}}"#);
    let message = json::to_message(&knowing, "Parcel", &opened).unwrap();
    assert_eq!(json::from_message(&knowing, &message).unwrap().value(), opened);

    let ignorant = registry_of::<Parcel>();
    let parcel: Parcel = ignorant.decode(&message).unwrap();
    assert_eq!(hex::encode(parcel.content.unread().unwrap().message()), FIRST_VERSION);
    let unread = json::to_string(&ignorant, &parcel).unwrap();
    assert_eq!(unread, r#"{"content":{"message":"odwB0b+mc9C5CwJ4aQc="}}"#);
    for registry in [&ignorant, &knowing] {
        assert_eq!(json::to_message(registry, "Parcel", &unread).unwrap(), message);
    }

    let cut = unread.replace("aQc=", "aQ==");
    assert_eq!(json::to_message(&knowing, "Parcel", &cut).unwrap_err().path(), "Parcel.content(Person).age");
    assert_eq!(
        json::to_message(&knowing, "Parcel", &opened.replace(":7", ":-7")).unwrap_err().path(),
        "Parcel.content(Person).age"
    );
    refuses::<Parcel>(r#"{"content": {"message": "AAAA"}}"#, "not a tuplewire message");
    refuses::<Parcel>(r#"{"content": 7}"#, "the keys \"type\" and \"value\"");
}

#[test]
fn a_value_alone_is_an_envelope_too() {
    let (registry, long) = (registry_of::<()>(), "x".repeat(300));
    let text = json::to_string(&registry, &Value::new(long.clone())).unwrap();
    assert_eq!(text, json::from_message(&registry, &registry.encode(&long).unwrap()).unwrap().to_string());
    assert_eq!(json::from_str::<Value>(&registry, &text).unwrap().downcast_ref(), Some(&long));
    assert_eq!(json::to_string(&registry, "unsized").unwrap(), r#""unsized""#);
}
