//! Values that would arrive changed, and that the proof must therefore refuse at the right field.

use std::collections::{BTreeMap, HashMap};
use std::net::{Ipv6Addr, SocketAddr, SocketAddrV6};
use std::ops::RangeInclusive;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use tuplewire::{Registry, SelfDescribing, Value, to_vec};

use super::{Compact, Described, assert_refused};

serde_types! {
    #[serde(untagged)] enum Event { Created { id: u32 }, Deleted { id: u32 } }
    #[serde(untagged)] enum Light { Off, On }
    struct Log { name: String, events: Vec<Event> }
    struct Envelope { sequence: u8, #[serde(flatten)] event: Event }
    #[serde(tag = "kind")] enum Notice { Change { event: Event } }
    struct CachedLog { #[serde(skip)] cache: u8, events: Vec<Event> }
}

const CREATED: Event = Event::Created { id: 1 };
const DELETED: Event = Event::Deleted { id: 1 };

#[test]
fn an_untagged_variant_that_would_arrive_as_another_is_refused() {
    assert_eq!(by_cbor!(Event, CREATED).unwrap(), CREATED);
    assert_refused(by_cbor!(Event, DELETED), [".value: ", "`Deleted {..}` would arrive as `Created {..}`"]);
    assert_refused(by_postcard!(Event, DELETED), ["Deleted", "Created"]);
    assert_refused(by_cbor!(Light, Light::On), ["`On` would arrive as `Off`"]);

    let log = Log { name: "a".into(), events: vec![CREATED, CREATED, DELETED] };
    assert_refused(by_cbor!(Log, log), [".value.events[2]: ", "Deleted"]);
    assert_refused(by_cbor!(Envelope, Envelope { sequence: 1, event: DELETED }), [".value.event: ", "Deleted"]);
    assert_refused(by_cbor!(Notice, Notice::Change { event: DELETED }), [".value.event: ", "Deleted"]);
    let map = (0..50).map(|key| (key, if key == 7 { DELETED } else { CREATED })).collect();
    assert_refused(by_cbor!(HashMap<u8, Event>, map), [".value[7]: ", "Deleted"]);
}

#[test]
fn a_skipped_field_or_a_nan_beside_it_does_not_hide_it() {
    assert_refused(by_cbor!(CachedLog, CachedLog { cache: 9, events: vec![DELETED] }), [".events[0]: ", "Deleted"]);
    assert_refused(by_cbor!((f64, Event), (f64::NAN, DELETED)), [".value.1: ", "Deleted"]);
}

#[test]
fn either_trait_is_enough_to_see_it() {
    #[derive(Serialize, Deserialize, Debug)]
    struct OnlyDebug(Vec<Event>);

    #[derive(Serialize, Deserialize, PartialEq)]
    struct OnlyEqual(Vec<Event>);

    assert_refused(by_cbor!(OnlyDebug, OnlyDebug(vec![DELETED])), ["Deleted", "Created"]);
    assert_refused(by_cbor!(OnlyEqual, OnlyEqual(vec![DELETED])), ["`PartialEq` finds a difference"]);
    assert!(by_cbor!(OnlyEqual, OnlyEqual(vec![CREATED])).unwrap().0 == [CREATED]);
}

#[test]
fn every_way_into_the_fallback_sees_it() {
    serde_types! {
        struct ForeignEvents(Vec<Event>);
        #[derive(tuplewire::Codec)] #[codec(serde(self_describing))] struct OwnEvents(Vec<Event>);
    }
    tuplewire::fallback!(ForeignEvents, self_describing);

    let registry = Registry::builder().register_named("ForeignEvents", None).build().unwrap();
    assert_refused(registry.encode_any(&Value::new(ForeignEvents(vec![DELETED]))), ["ForeignEvents[0]: "]);
    assert_refused(to_vec(&OwnEvents(vec![DELETED])), ["OwnEvents[0]: "]);

    // These two see neither trait.
    let registry = Registry::builder().register_with::<Event, SelfDescribing>().build().unwrap();
    assert_refused(registry.encode_any(&Value::new(DELETED)), ["another variant"]);
    assert_refused(to_vec(&Described(DELETED)), ["another variant"]);
}

#[test]
fn what_a_standard_type_keeps_from_serde_is_refused() {
    serde_types! {
        struct Link { peers: Vec<SocketAddr>, ports: RangeInclusive<u16> }
    }
    let plain = SocketAddrV6::new(Ipv6Addr::LOCALHOST, 80, 0, 0);
    let scoped = SocketAddrV6::new(Ipv6Addr::LOCALHOST, 80, 0, 3);
    let mut spent = 1..=1;
    spent.next();

    crate::assert_round_trip(&Compact(Link { peers: vec![plain.into()], ports: 1..=1 }));
    let link = Link { peers: vec![plain.into(), scoped.into()], ports: 1..=1 };
    assert_refused(to_vec(&Compact(link.clone())), [".peers[1]", "scope"]);
    assert_refused(by_cbor!(Link, link), [".value.peers[1]", "scope"]);
    assert_refused(by_postcard!(SocketAddrV6, SocketAddrV6::new(Ipv6Addr::LOCALHOST, 80, 5, 0)), ["flow"]);
    assert_refused(by_postcard!(Arc<SocketAddrV6>, Arc::new(scoped)), ["%3"]);
    assert_refused(by_postcard!(Link, Link { peers: vec![], ports: spent.clone() }), [".value.ports: ", "spent"]);
    assert_refused(to_vec(&Described(Box::new(spent.clone()))), ["spent"]);
    assert_refused(by_postcard!(Arc<RangeInclusive<u16>>, Arc::new(spent)), ["exhausted"]);
}

fn write_rounded<S: Serializer>(number: &f64, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_f64(number.floor())
}

fn read_sorted<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<u32>, D::Error> {
    let mut items = Vec::deserialize(input)?;
    items.sort_unstable();
    Ok(items)
}

fn read_capped<'de, D: Deserializer<'de>>(input: D) -> Result<u32, D::Error> {
    Ok(u32::deserialize(input)?.min(100))
}

serde_types! {
    #[serde(rename_all = "camelCase")]
    struct Reading { #[serde(serialize_with = "write_rounded")] mean_value: f64, #[serde(skip)] cache: u8 }
    struct Renamed { id: u8, #[serde(rename = "v", serialize_with = "write_rounded")] value: f64 }
    struct Open { #[serde(serialize_with = "write_rounded")] value: f64, #[serde(flatten)] rest: BTreeMap<String, u8> }
    struct Ranking { #[serde(deserialize_with = "read_sorted")] places: Vec<u32> }
    struct Percent(#[serde(deserialize_with = "read_capped")] u32);
}

#[test]
fn a_field_that_loses_something_as_it_is_written_is_refused() {
    for value in [0.5, 2.5] {
        assert_refused(by_postcard!(Reading, Reading { mean_value: value, cache: 1 }), [".mean_value: ", ".5` would"]);
        assert_refused(by_postcard!(Renamed, Renamed { id: 1, value }), [".value.value: ", ".5` would"]);
        assert_refused(by_cbor!(Open, Open { value, rest: BTreeMap::new() }), [".value.value: ", ".5` would"]);
    }
}

#[test]
fn a_standard_type_beside_it_does_not_hide_it() {
    let value = (std::time::Duration::from_secs(1), Renamed { id: 1, value: 0.5 });
    assert_refused(by_postcard!((std::time::Duration, Renamed), value), [".value.1.value: "]);
}

#[test]
fn the_order_of_a_list_counts() {
    let ranking = Ranking { places: vec![1, 3, 2] };
    assert_refused(by_postcard!(Ranking, ranking.clone()), [".places[1]: ", "`3` (u32) would arrive as `2`"]);
    assert_refused(to_vec(&Compact(ranking)), [".places[1]: "]);
}

#[test]
fn one_changed_item_is_found_among_many() {
    let mut random = fastrand::Rng::with_seed(13);
    for _ in 0..10 {
        let changed = random.usize(..3000);
        let percent = |at| Percent(if at == changed { 101 } else { at as u32 % 100 });
        let list: Vec<_> = (0..3000).map(percent).collect();
        assert_refused(to_vec(&Compact(list)), [&format!(".0[{changed}]: "), "`101` (u32) would arrive as `100`"]);
        let map: HashMap<_, _> = (0..3000).map(|at| (at.to_string(), percent(at))).collect();
        assert_refused(to_vec(&Compact(map)), [&format!(".0[\"{changed}\"]: ")]);
    }
}
