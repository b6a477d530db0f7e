use std::fmt::Debug;

use tuplewire::kafka::*;
use tuplewire_tests::assert_mentions;

fn read<T>(serde: &impl Deserializer<T>, bytes: &str) -> Result<Option<T>> {
    serde.deserialize("topic", &Headers::new(), Some(&hex::decode(bytes.replace(' ', "")).unwrap()))
}

#[track_caller]
fn assert_bytes<T: PartialEq + Debug>(serde: impl Serializer<T> + Deserializer<T>, value: T, bytes: &str) {
    let write = |value| serde.serialize("topic", &mut Headers::new(), value).unwrap().map(hex::encode);
    assert_eq!((write(Some(&value)), write(None)), (Some(bytes.replace(' ', "")), None));
    assert_eq!(
        (read(&serde, bytes).unwrap(), serde.deserialize("topic", &Headers::new(), None).unwrap()),
        (Some(value), None)
    );
}

#[test]
fn built_ins_have_javas_bytes() {
    assert_bytes(ShortSerde, -2, "fffe");
    assert_bytes(IntegerSerde, 1, "00000001");
    assert_bytes(LongSerde, i64::MIN, "8000000000000000");
    assert_bytes(FloatSerde, 1.0, "3f800000");
    assert_bytes(DoubleSerde, -2.0, "c000000000000000");
    assert_bytes(BooleanSerde, true, "01");
    assert_bytes(BytesSerde, vec![], "");
    assert_bytes(StringSerde::new(), "é".to_owned(), "c3a9");
    assert_bytes(UuidSerde::new(), uuid::Uuid::from_u128(1), &hex::encode("00000000-0000-0000-0000-000000000001"));
    assert_bytes(
        ListSerde(IntegerSerde),
        vec![Some(1), None, Some(2)],
        "00 00000001 00000001 00000003 00000001 00000002",
    );
    assert_bytes(ListSerde(StringSerde::new()), vec![Some("a".to_owned()), None], "01 00000002 00000001 61 ffffffff");
    assert_bytes(ListSerde(BooleanSerde), vec![Some(false)], "01 00000001 00000001 00");
    assert_eq!(
        DoubleSerde.serialize("topic", &mut Headers::new(), Some(&-f64::NAN)).unwrap().map(hex::encode).unwrap(),
        "7ff8000000000000"
    );
}

#[test]
fn damage_is_an_error() {
    assert_mentions(read(&IntegerSerde, "").unwrap_err(), ["4 bytes, not 0"]);
    assert!(
        read(&BooleanSerde, "02").is_err()
            && read(&VoidSerde, "").is_err()
            && read(&UuidSerde::new(), "2d2d2d2d").is_err()
    );
    let list = "0100000002ffffffff000000026162";
    assert!((0..list.len() / 2).all(|end| read(&ListSerde(StringSerde::new()), &list[..2 * end]).is_err()));
    for damaged in [
        "02 00000000",
        "01 ffffffff",
        "01 7fffffff",
        "00 7fffffff",
        "00 00000001 00000005 00000000",
        "01 00000000 00",
        "01 00000001 fffffffe",
    ] {
        assert!(read(&ListSerde(IntegerSerde), damaged).is_err(), "{damaged}");
    }
}

#[test]
fn the_partition_is_javas() {
    for (key, hash) in
        [("21", -973932308i32), ("foobar", -790332482), ("a-little-bit-longer-string", -1486304829), ("abc", 479470107)]
    {
        assert_eq!(partition(key.as_bytes(), u32::MAX), hash as u32 & 0x7fff_ffff);
    }
}

#[test]
fn properties_choose_by_javas_names_and_the_roles_encoding_wins() {
    let properties = Properties::from([
        ("key.serializer", "org.apache.kafka.common.serialization.StringSerializer"),
        ("value.serializer", " ListSerializer "),
        ("default.list.value.serde.inner", "org.apache.kafka.common.serialization.Serdes$StringSerde"),
        ("serializer.encoding", "latin1"),
        ("key.serializer.encoding", "UTF-16"),
    ]);
    let key = Serdes::new().serializer::<String>(&properties, Role::Key).unwrap();
    assert_eq!(
        key.serialize("topic", &mut Headers::new(), Some(&"é".to_owned())).unwrap().unwrap(),
        [0xfe, 0xff, 0, 0xe9]
    );
    let value = Serdes::new().serializer(&properties, Role::Value).unwrap();
    let write = |text: &str| value.serialize("topic", &mut Headers::new(), Some(&vec![Some(text.to_owned())]));
    assert_eq!(write("é").unwrap().unwrap().last(), Some(&0xe9));
    assert_mentions(write("中").unwrap_err(), ["element 0", "'中'"]);

    let refusal = |properties| Serdes::new().serializer::<i32>(&properties, Role::Key).err().unwrap();
    assert_mentions(refusal(properties.clone()), ["for `String`, not `i32`"]);
    assert_mentions(refusal(properties.set("key.serializer", "IntSerializer")), ["the nearest", "`IntegerSerializer`"]);
    assert_mentions(refusal(Properties::new()), ["`key.serializer` is missing"]);
}

#[test]
fn a_record_can_have_a_value_as_a_field() {
    #[derive(tuplewire::Codec)]
    struct Envelope(tuplewire::Value);
    let serde = RegistrySerde::new(&tuplewire::Registry::builder().register::<Envelope>().build().unwrap());
    let bytes = serde.serialize("topic", &mut Headers::new(), Some(&Envelope(tuplewire::Value::new(5u64)))).unwrap();
    let Envelope(payload) = read(&serde, &hex::encode(bytes.unwrap())).unwrap().unwrap();
    assert_eq!(payload.downcast_ref(), Some(&5u64));
}
