//! Two hosts whose builds have other versions of a type. Each registers its own as `Order`.

use tuplewire::topology::{Config, Error, Report, Running, Topology};
use tuplewire::{Codec, DecodeOwned, Registry};
use tuplewire_tests::{address, assert_mentions, bolt};

#[derive(Codec, Clone, Debug, Default, PartialEq)]
struct First {
    cents: u32,
    note: String,
}

#[derive(Codec, Clone, Debug, Default, PartialEq)]
struct Renamed {
    note: String,
    #[codec(alias = "cents")]
    price: u32,
}

#[derive(Codec, Clone, Debug, Default, PartialEq)]
struct Grown {
    cents: u32,
    note: String,
    coupon: Option<u8>,
}

#[derive(Codec, Clone, Debug, Default, PartialEq)]
struct Required {
    cents: u32,
    note: String,
    coupon: u8,
}

trait Order: Codec + DecodeOwned + Clone + Default + PartialEq + std::fmt::Debug + Send + Sync + 'static {}

impl<T: Codec + DecodeOwned + Clone + Default + PartialEq + std::fmt::Debug + Send + Sync + 'static> Order for T {}

/// The spout is on the first host, and the bolt on the second. That reads the order in every way, and sends it back.
fn start<T: Order>(order: T, name: &str, key: &str, config: Config) -> Running {
    let mut topology = Topology::builder("orders");
    topology.spout_of("source", [(7, order.clone(), vec![Some(order)])]).emits(["id", "order", "list"]);
    let read = || {
        bolt(|input, out| {
            let (order, mut again) = (input.get::<T>("order")?, T::default());
            input.get_into("order", &mut again)?;
            assert_eq!([Some(&again), input.value("order")?.downcast_ref()], [Some(&order); 2]);
            assert_eq!(input.get::<Vec<Option<T>>>("list")?, [Some(again)]);
            assert_mentions(input.to_json()?, ["\"list\":[{", "gift"]);
            assert_mentions(input.get::<u8>("order").unwrap_err(), ["holds `Order`, not `u8`"]);
            Ok(out.emit((order,)).map(drop)?)
        })
    };
    topology.bolt("read", 1, move |_| read()).fields("source", [key]).emits(["order"]);
    topology.collect("read");
    let registry = Registry::builder().register_as::<T>(name).build().unwrap();
    topology.build().unwrap().start_local(config.registry(registry)).unwrap()
}

fn run(one: impl Order, other: impl Order, key: &str, consents: bool) -> [Result<Report, Error>; 2] {
    let hosts = [address(), address()];
    let config = |index| Config::default().cluster(&hosts, index);
    [start(one, "Order", key, config(0)), start(other, "Order", key, config(1).allow_field_loss(consents))]
        .map(Running::wait)
}

fn first() -> First {
    First { cents: 250, note: "gift".into() }
}

#[test]
fn a_renamed_and_moved_field_needs_no_consent() {
    let [one, other] = run(first(), Renamed::default(), "id", false).map(Result::unwrap);
    assert_eq!(one.rows::<(First,)>("read").unwrap(), [(first(),)]);
    assert!(one.dropped_fields().is_empty() && other.dropped_fields().is_empty());
}

#[test]
fn an_added_field_is_dropped_only_with_consent_and_counted() {
    let grown = Grown { cents: 250, note: "gift".into(), coupon: Some(5) };
    for refusal in run(grown.clone(), first(), "id", false) {
        assert_mentions(refusal.unwrap_err(), ["Order.coupon", "set `tuplewire.allow_field_loss`"]);
    }
    let [one, other] = run(grown.clone(), first(), "id", true).map(Result::unwrap);
    assert_eq!(one.rows::<(Grown,)>("read").unwrap(), [(Grown { coupon: None, ..grown },)]);
    assert_eq!(*other.dropped_fields(), [("Order.coupon".to_owned(), 4)].into());
}

#[test]
fn no_consent_helps_a_version_that_cannot_be_read() {
    for refusal in run(first(), Required::default(), "id", true) {
        assert_mentions(
            refusal.unwrap_err(),
            ["worker 1 cannot take the `Order` of worker 0", "only worker 1: Order.coupon: u8"],
        );
    }
    let hosts = [address(), address()];
    let both = [(0, "Order"), (1, "Purchase")]
        .map(|(index, name)| start(first(), name, "id", Config::default().cluster(&hosts, index)));
    assert_mentions(
        both.map(Running::wait)[0].as_ref().unwrap_err(),
        ["worker 1 emits `Purchase`, which worker 0 lacks", "`alias`"],
    );
}

#[test]
fn two_versions_of_a_key_are_an_error() {
    let [one, _] = run(first(), Renamed::default(), "list", false);
    assert_mentions(one.unwrap_err(), ["another version of `Order`", "would go to different tasks"]);
}
