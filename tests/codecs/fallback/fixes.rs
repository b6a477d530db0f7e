//! Each refusal names the inner field, and the value arrives once its advice is followed.

use std::collections::BTreeMap;
use std::net::{Ipv6Addr, SocketAddrV6};

use serde::{Deserialize, Serialize};
use tuplewire::{Codec, CodecFor, Reader, Registry, SelfDescribing, Serde, Value, Writer};

use super::assert_refused;

const USE_CBOR: &str = "use `#[codec(serde(self_describing))]`";

fn through<T: Clone + Send + 'static>(registry: tuplewire::RegistryBuilder, value: &T) -> tuplewire::Result<T> {
    let registry = registry.build().unwrap();
    let message = registry.encode_any(&Value::new(value.clone()))?;
    Ok(registry.decode_any(&message).unwrap().downcast_ref::<T>().unwrap().clone())
}

serde_types! {
    struct Line { #[serde(skip_serializing_if = "Option::is_none")] note: Option<String>, count: u8 }
    struct Basket { id: u8, lines: Vec<Line> }
    #[serde(untagged)] enum Id { Number(u8), Text(String) }
    #[serde(tag = "kind")] enum Payment { Card { digits: u16 } }
    struct Extras { #[serde(flatten)] rest: BTreeMap<String, u8> }
    enum Party { Person { id: Id } }
    struct Order { parties: BTreeMap<String, Party>, payment: Option<Payment>, extras: Vec<Extras> }
}

tuplewire::fallback!(Basket, self_describing);

#[test]
fn a_field_that_is_left_out_is_named_and_arrives_as_cbor() {
    let basket =
        Basket { id: 1, lines: vec![Line { note: Some("x".into()), count: 1 }, Line { note: None, count: 2 }] };
    let parts = [".lines[1].note: ", "`skip_serializing_if`", USE_CBOR, "`fallback!(T, self_describing)`"];
    assert_refused(by_postcard!(Basket, basket.clone()), parts);
    assert_refused(through(Registry::builder().register_with::<Basket, Serde>(), &basket), ["`SelfDescribing`"]);

    assert_eq!(by_cbor!(Basket, basket.clone()).unwrap(), basket);
    assert_eq!(through(Registry::builder().register_named("Basket", None), &basket).unwrap(), basket);
    assert_eq!(through(Registry::builder().register_with::<Basket, SelfDescribing>(), &basket).unwrap(), basket);
}

#[test]
fn a_nested_untagged_tag_or_flatten_is_named_and_arrives_as_cbor() {
    let empty = Order { parties: BTreeMap::new(), payment: None, extras: Vec::new() };
    let parties = [("buyer".to_owned(), Party::Person { id: Id::Text("x".into()) })].into();
    let cases = [
        (Order { parties, ..empty.clone() }, ".value.parties[\"buyer\"]::Person.id: ", "`untagged`"),
        (Order { payment: Some(Payment::Card { digits: 1 }), ..empty.clone() }, ".value.payment: ", "`tag`"),
        (Order { extras: vec![Extras { rest: BTreeMap::new() }], ..empty }, ".value.extras[0]: ", "`flatten`"),
    ];
    for (order, path, cause) in cases {
        assert_refused(by_postcard!(Order, order.clone()), [path, cause, USE_CBOR]);
        assert_eq!(by_cbor!(Order, order.clone()).unwrap(), order);
    }
}

#[test]
fn what_only_postcard_carries_is_pointed_to_postcard() {
    serde_types! {
        struct Patch { name: Option<Option<u8>> }
    }
    tuplewire::fallback!(Patch);

    let patch = Patch { name: Some(None) };
    assert_refused(by_cbor!(Patch, patch.clone()), [".value.name: ", "use `#[codec(serde)]`, `fallback!(T)` or"]);
    assert_eq!(by_postcard!(Patch, patch.clone()).unwrap(), patch);
    assert_eq!(through(Registry::builder().register_named("Patch", None), &patch).unwrap(), patch);
    assert_eq!(through(Registry::builder().register_with::<Patch, Serde>(), &patch).unwrap(), patch);
}

#[test]
fn what_neither_format_carries_is_not_pointed_to_the_other_and_arrives_by_the_derive() {
    serde_types! {
        #[derive(Codec)] #[serde(untagged)] enum Change { Added(u8), Removed(u8) }
        #[derive(Codec)] struct Labels { #[serde(skip_serializing_if = "Vec::is_empty")] names: Vec<String> }
    }
    let labels = Labels { names: Vec::new() };
    let refusals = [
        by_postcard!(Change, Change::Removed(1)).unwrap_err(),
        by_cbor!(Change, Change::Removed(1)).unwrap_err(),
        by_postcard!(Labels, labels.clone()).unwrap_err(),
        by_cbor!(Labels, labels.clone()).unwrap_err(),
    ];
    for refusal in refusals {
        assert!(!refusal.to_string().contains("#[codec(serde"), "{refusal}");
        tuplewire_tests::assert_mentions(refusal, ["derive `Codec`"]);
    }
    crate::assert_round_trip(&(Change::Removed(1), labels));
}

#[test]
fn an_address_with_a_scope_arrives_by_a_hand_written_codec() {
    struct WithScope;

    impl CodecFor<SocketAddrV6> for WithScope {
        fn encode(address: &SocketAddrV6, out: &mut Writer) -> tuplewire::Result<()> {
            out.put(&(address.ip(), address.port(), address.flowinfo(), address.scope_id()))
        }

        fn decode(input: &mut Reader) -> tuplewire::Result<SocketAddrV6> {
            Ok(SocketAddrV6::new(input.get()?, input.get()?, input.get()?, input.get()?))
        }
    }

    serde_types! {
        struct Neighbour(SocketAddrV6);
    }

    impl CodecFor<Neighbour> for WithScope {
        fn encode(neighbour: &Neighbour, out: &mut Writer) -> tuplewire::Result<()> {
            Self::encode(&neighbour.0, out)
        }

        fn decode(input: &mut Reader) -> tuplewire::Result<Neighbour> {
            Self::decode(input).map(Neighbour)
        }
    }

    let address = SocketAddrV6::new(Ipv6Addr::LOCALHOST, 80, 0, 3);
    assert_refused(by_postcard!(SocketAddrV6, address), ["write a `CodecFor`", "`#[codec(with = ..)]`"]);
    assert_eq!(send!([with = WithScope] SocketAddrV6, address).unwrap(), address);

    let neighbour = Neighbour(address);
    assert_refused(through(Registry::builder().register_with::<Neighbour, Serde>(), &neighbour), ["`register_with`"]);
    assert_eq!(through(Registry::builder().register_with::<Neighbour, WithScope>(), &neighbour).unwrap(), neighbour);
}

#[test]
fn a_skipped_field_beside_an_untagged_enum_is_sent_once_the_type_has_debug() {
    #[derive(Serialize, Deserialize, PartialEq)]
    struct Before(Id, #[serde(skip)] u8);

    #[derive(Serialize, Deserialize, PartialEq, Debug)]
    struct After(Id, #[serde(skip)] u8);

    assert_refused(by_cbor!(Before, Before(Id::Number(1), 9)), ["with `Debug`"]);
    assert_eq!(by_cbor!(After, After(Id::Number(1), 9)).unwrap(), After(Id::Number(1), 0));
}
