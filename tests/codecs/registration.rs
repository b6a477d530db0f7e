use tuplewire::{Codec, CodecFor, Encoding, ErrorKind, Reader, Registry, RegistryBuilder, Value, Writer};
use tuplewire_tests::assert_mentions;

#[derive(Codec, Debug, PartialEq)]
struct A(u8);

#[derive(Codec, Debug, PartialEq)]
#[codec(id = 7)]
struct B {
    inner: Wrap<A>,
}

#[derive(Codec, Debug, PartialEq)]
struct Wrap<T>(T);

mod moved {
    #[derive(tuplewire::Codec)]
    pub struct A(pub u8);

    #[derive(tuplewire::Codec)]
    #[codec(id = 7)]
    pub struct C;
}

fn ids(builder: RegistryBuilder) -> Vec<(String, u32, u64)> {
    builder
        .build()
        .unwrap()
        .types()
        .iter()
        .map(|info| (info.name().to_owned(), info.id(), info.fingerprint()))
        .collect()
}

#[test]
fn ids_depend_on_neither_order_nor_company_nor_module() {
    let both = ids(Registry::builder().register::<A>().register::<B>());
    assert_eq!(both, ids(Registry::builder().register::<B>().register::<A>()));
    assert_eq!(both[..1], ids(Registry::builder().register::<moved::A>()));
    assert_eq!((both.len(), both[1].1), (3, 7));
    let wraps = ids(Registry::builder().register::<Wrap<u32>>().register::<Wrap<String>>());
    assert!(wraps[0].0 == "Wrap<String>" && wraps[1].0 == "Wrap<u32>" && wraps[0].1 != wraps[1].1);
}

#[test]
fn a_clash_names_both_places_and_the_ways_out() {
    let error = Registry::builder().register::<B>().register::<moved::A>().register::<moved::C>().build().unwrap_err();
    let parts = [
        "two types are named `A`",
        "registration::A` (",
        "moved::A` (",
        "registration.rs:",
        "the ID 7",
        "register_as",
        "linked_from",
    ];
    assert_mentions(error, parts);
    let renamed = Registry::builder().register::<A>().register_as::<moved::A>("old.A").build().unwrap();
    assert_eq!(renamed.decode_any(&renamed.encode(&moved::A(1)).unwrap()).unwrap().type_name(), "old.A");
}

#[test]
fn a_second_codec_for_a_built_in_type_is_refused() {
    struct Shout;
    impl CodecFor<String> for Shout {
        fn encode(text: &String, out: &mut Writer) -> tuplewire::Result<()> {
            out.put(text)
        }
        fn decode(input: &mut Reader) -> tuplewire::Result<String> {
            input.get()
        }
    }
    assert_mentions(
        Registry::builder().register_with::<String, Shout>().build().unwrap_err(),
        ["built into tuplewire", "`Shout` from", "registration.rs:"],
    );
}

#[test]
fn typed_and_dynamic_calls_make_the_same_messages() {
    let registry = Registry::builder().register::<B>().build().unwrap();
    let message = registry.encode(&Wrap(A(3))).unwrap();
    assert_mentions(
        registry.decode_any(&message).unwrap_err(),
        ["`Wrap<A>` is not registered", "register::<Wrap<A>>()"],
    );
    let message = registry.encode(&A(3)).unwrap();
    let value = registry.decode_any(&message).unwrap();
    assert_eq!((value.type_name(), registry.encode_any(&value).unwrap()), ("A", message));
    assert_eq!(value.downcast::<B>().unwrap_err().downcast::<A>().unwrap(), A(3));
    assert!(registry.types().iter().all(|info| info.encoding() == Encoding::Derived));
}

#[test]
fn a_composition_needs_registration_only_to_be_a_value() {
    let (registry, list) = (Registry::builder().register::<A>().build().unwrap(), vec![A(1)]);
    let message = registry.encode(&list).unwrap();
    assert_eq!(registry.decode::<Vec<A>>(&message).unwrap(), list);
    assert_eq!(registry.decode_any(&message).unwrap_err().kind(), ErrorKind::UnknownType);
    assert!(Registry::builder().register::<Vec<A>>().build().unwrap().decode_any(&message).unwrap().is::<Vec<A>>());
}

#[test]
fn an_unknown_type_says_how_to_register_it() {
    let registry = Registry::builder().build().unwrap();
    for error in [registry.encode(&Some(A(1))).unwrap_err(), registry.encode_any(&Value::new(A(1))).unwrap_err()] {
        assert_mentions(error, ["`A` is not registered", ".register::<A>()", "use that_crate as _;"]);
    }
    assert_mentions(Registry::builder().linked_from(["codec"]).build().unwrap_err(), ["use codec as _;", "`codecs`"]);
}
