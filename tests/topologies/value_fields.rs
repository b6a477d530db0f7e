//! A `Value` in a field of a tuple's value.

use tuplewire::topology::{Config, Next, Report, Topology};
use tuplewire::{Codec, Registry, Value};
use tuplewire_tests::{assert_mentions, bolt, relay, spout};

#[derive(Codec)]
struct Parcel {
    content: Value,
}

fn registry() -> Registry {
    Registry::builder().register::<Parcel>().build().unwrap()
}

/// A parcel of a type that only its sender has.
fn unread() -> Parcel {
    let sender = Registry::builder().register::<Parcel>().register::<Vec<u16>>().build().unwrap();
    registry().decode(&sender.encode(&Parcel { content: Value::new(vec![1u16]) }).unwrap()).unwrap()
}

/// Sends parcels to a bolt, which may group by them, and may emit their content in their place.
fn run(parcels: fn() -> Vec<Parcel>, is_key: bool, unpacks: bool) -> Result<Report, tuplewire::topology::Error> {
    let mut topology = Topology::builder("parcels");
    let source = move |_: &tuplewire::topology::Task| {
        spout(move |out| {
            for parcel in parcels() {
                out.emit((parcel,))?;
            }
            Ok(Next::Done)
        })
    };
    topology.spout("source", 1, source).emits(["it"]);
    let first = topology.bolt("first", 1, move |_| {
        bolt(move |input, out| {
            let parcel: Parcel = input.get("it")?;
            Ok(if unpacks { out.emit((&parcel.content,)) } else { out.emit((&parcel,)) }.map(drop)?)
        })
    });
    if is_key { first.fields("source", ["it"]) } else { first.shuffle("source") }.emits(["it"]);
    topology.bolt("last", 1, |_| relay()).shuffle("first").emits(["it"]);
    topology.collect("last");
    topology.build()?.run_local(Config::default().registry(registry()).workers(2))
}

fn number() -> Vec<Parcel> {
    vec![Parcel { content: Value::new(5u64) }]
}

#[test]
fn a_field_crosses_between_workers_read_or_unread() {
    let report = run(|| vec![number().remove(0), unread()], false, false).unwrap();
    let rows = report.rows::<(Parcel,)>("last").unwrap();
    assert_eq!(rows[0].0.content.downcast_ref(), Some(&5u64));
    assert_eq!(rows[1].0.content.unread().unwrap().message(), unread().content.unread().unwrap().message());
}

#[test]
fn by_itself_a_value_is_what_it_holds() {
    let report = run(number, false, true).unwrap();
    assert_eq!(report.rows::<(u64,)>("last").unwrap(), [(5,)]);
    assert!(report.rows::<(Value,)>("last").unwrap()[0].0.is::<u64>());
    let mut reused = Value::new(());
    report.tuples("last").unwrap()[0].get_into("it", &mut reused).unwrap();
    assert!(reused.is::<u64>());
    assert_mentions(run(|| vec![unread()], false, true).unwrap_err(), ["an unread `Value`", "in a field"]);
}

#[test]
fn a_key_cannot_have_such_a_field() {
    assert_mentions(run(number, true, false).unwrap_err(), ["groups by `it`", "a `Value` in a field", "`custom`"]);
}
