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

#[test]
fn a_typed_call_refuses_a_built_in_type_that_has_another_codec() {
    let registry = Registry::builder().register_with::<Vec<u32>, tuplewire::Serde>().build().unwrap();
    let message = registry.encode_any(&Value::new(vec![5u32])).unwrap();
    assert_eq!(registry.decode_any(&message).unwrap().downcast_ref(), Some(&vec![5u32]));
    assert_mentions(registry.decode::<Vec<u32>>(&message).unwrap_err(), ["`Vec<u32>` has two codecs"]);
    assert_mentions(registry.encode(&vec![1u32, 5]).unwrap_err(), ["`Vec<u32>` has two codecs"]);
}

#[test]
fn the_order_of_registration_does_not_decide_what_decode_any_makes() {
    use std::collections::VecDeque;
    let steps: [fn(RegistryBuilder) -> RegistryBuilder; 3] =
        [|it| it.register::<Vec<&str>>(), |it| it.register::<VecDeque<String>>(), |it| it.register::<Vec<String>>()];
    for first in 0..3 {
        let registry = (0..3).fold(Registry::builder(), |it, step| steps[(first + step) % 3](it)).build().unwrap();
        assert!(registry.decode_any(&registry.encode(&vec!["a"]).unwrap()).unwrap().is::<Vec<String>>());
    }
}

#[test]
fn two_foreign_types_of_one_name_can_be_told_apart() {
    #[derive(serde::Serialize, serde::Deserialize)]
    struct A(u8);
    let builder = || Registry::builder().register::<self::A>();
    assert_mentions(builder().register_with::<A, tuplewire::Serde>().build().unwrap_err(), ["register_with_as"]);
    let registry = builder().register_with_as::<A, tuplewire::Serde>("their.A").build().unwrap();
    assert!(registry.types().iter().map(|info| info.name()).eq(["A", "their.A"]));
}
