//! Schemas in a topic, and consumers that wait for a store. `interop/` has the topic's settings, which the mock lacks.

use std::io;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::time::Duration;

use tuplewire::kafka::*;
use tuplewire::topology::{Config, Topology};
use tuplewire::{Codec, Registry, SchemaStore};
use tuplewire_tests::{assert_mentions, eventually};

use crate::{cluster, member, next};

#[derive(Codec, Debug, PartialEq)]
struct Purchase {
    id: u32,
}

/// The next version of `Purchase`.
#[derive(Codec)]
struct NotedPurchase {
    id: u32,
    note: Option<String>,
}

fn store(cluster: &MockCluster) -> TopicStore {
    TopicStore::new(&member(cluster), "schemas").unwrap()
}

fn old_serde(store: impl SchemaStore) -> RegistrySerde {
    RegistrySerde::new(&Registry::builder().register::<Purchase>().schema_store(store).build().unwrap())
}

fn produce(cluster: &MockCluster, ids: impl IntoIterator<Item = u32>) {
    let registry =
        Registry::builder().register_as::<NotedPurchase>("Purchase").schema_store(store(cluster)).build().unwrap();
    let producer = Producer::new(&cluster.properties(), VoidSerde, RegistrySerde::new(&registry)).unwrap();
    for id in ids {
        producer.send(&ProducerRecord::to("in").value(NotedPurchase { id, note: None })).unwrap();
    }
    producer.flush().unwrap();
}

/// A store that is down until it is switched on.
struct Switched {
    store: TopicStore,
    is_on: AtomicBool,
    refusals: AtomicUsize,
}

impl Switched {
    fn off(cluster: &MockCluster) -> Arc<Self> {
        Arc::new(Self { store: store(cluster), is_on: false.into(), refusals: 0.into() })
    }
}

impl SchemaStore for Switched {
    fn get(&self, key: &str) -> io::Result<Option<String>> {
        if self.is_on.load(Relaxed) {
            return self.store.get(key);
        }
        self.refusals.fetch_add(1, Relaxed);
        Err(io::Error::other("switched off"))
    }

    fn put(&self, key: &str, text: &str) -> io::Result<()> {
        self.store.put(key, text)
    }
}

#[test]
fn a_reader_gets_the_last_text_of_each_key_and_none_that_is_missing() {
    let cluster = cluster(1);
    let (writer, reader) = (store(&cluster), store(&cluster));
    for (key, text) in [("a", "first"), ("b", "other"), ("a", "second")] {
        writer.put(key, text).unwrap();
    }
    let get = |key| reader.get(key).unwrap();
    assert_eq!(
        [get("a"), get("b"), get("a"), get("c")],
        [Some("second"), Some("other"), Some("second"), None].map(|it| it.map(String::from))
    );
    writer.put("c", "late").unwrap();
    assert_eq!(get("c").unwrap(), "late");

    let producer = Producer::new(&cluster.properties(), StringSerde::new(), StringSerde::new()).unwrap();
    producer.send(&ProducerRecord::to("schemas").partition(0).key("b".to_owned())).unwrap().wait().unwrap();
    assert_eq!([get("b"), get("b")], [None, None]);
}

#[test]
fn brokers_that_are_away_are_an_error_and_never_a_missing_key() {
    let cluster = cluster(1);
    store(&cluster).put("a", "text").unwrap();
    let store = store(&cluster).timeout(Duration::from_millis(500));
    cluster.set_reachable(false).unwrap();
    assert_mentions(store.get("a").unwrap_err(), ["topic \"schemas\""]);
    assert_mentions(store.put("b", "text").unwrap_err(), ["topic \"schemas\""]);
    cluster.set_reachable(true).unwrap();
    assert_eq!(eventually("an answer", || store.get("a").ok()).unwrap(), "text");
    eventually("a write", || store.put("b", "text").ok());
}

#[test]
fn a_name_that_kafka_would_refuse_is_refused_at_once() {
    for name in ["", "two words", "nul\0"] {
        let error = TopicStore::new(&cluster(1).properties(), name).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Config);
    }
}

#[test]
fn a_consumer_cannot_skip_a_record_that_waits_for_the_store() {
    let cluster = cluster(1);
    let store = Switched::off(&cluster);
    let mut consumer = Consumer::<(), Purchase>::new(&member(&cluster), VoidSerde, old_serde(store.clone())).unwrap();
    consumer.subscribe(["in"]).unwrap();
    produce(&cluster, [1, 2]);
    let error = eventually("the record", || consumer.poll(Duration::from_millis(100)).err());
    assert_eq!((error.kind(), error.record()), (ErrorKind::Unavailable, Some(("in", 0, 0))));
    assert!(consumer.skip().is_none());

    store.is_on.store(true, Relaxed);
    assert_eq!([(); 2].map(|()| next(&mut consumer).unwrap().value.unwrap().id), [1, 2]);
}

#[test]
fn a_spout_waits_for_the_store_and_keeps_the_order_even_if_it_may_skip() {
    let cluster = cluster(1);
    produce(&cluster, 0..20);
    let (store, properties) = (Switched::off(&cluster), member(&cluster));
    let (serde, mut topology) = (old_serde(store.clone()), Topology::builder("kafka"));
    let spout = topology.spout("in", 1, move |_| {
        let consumer = Consumer::<(), Purchase>::new(&properties, VoidSerde, serde.clone())?;
        consumer.subscribe(["in"])?;
        Ok(KafkaSpout::new(consumer, |record| Ok(record.value.map(|order| (order.id,))))
            .on_undecodable(Undecodable::Skip))
    });
    spout.emits(["id"]);
    topology.collect("in");
    let running = topology.build().unwrap().start_local(Config::default()).unwrap();
    eventually("some attempts", || (store.refusals.load(Relaxed) >= 3).then_some(()));
    store.is_on.store(true, Relaxed);
    eventually("the commit", || (crate::committed::offset(&cluster) == 20).then_some(()));
    assert_eq!(running.stop().unwrap().rows::<(u32,)>("in").unwrap(), Vec::from_iter((0..20).map(|id| (id,))));
}

#[test]
fn a_record_that_waits_for_the_store_holds_up_no_replay() {
    let cluster = cluster(1);
    let registry = Registry::builder().register::<Purchase>().build().unwrap();
    let producer = Producer::new(&cluster.properties(), VoidSerde, RegistrySerde::new(&registry)).unwrap();
    producer.send(&ProducerRecord::to("in").value(Purchase { id: 0 })).unwrap().wait().unwrap();
    produce(&cluster, 1..2);
    let (store, properties) = (Switched::off(&cluster), member(&cluster));
    let (serde, mut topology) = (old_serde(store.clone()), Topology::builder("kafka"));
    let spout = topology.spout("in", 1, move |_| {
        let consumer = Consumer::<(), Purchase>::new(&properties, VoidSerde, serde.clone())?;
        consumer.subscribe(["in"])?;
        Ok(KafkaSpout::new(consumer, |record| Ok(record.value.map(|order| (order.id,)))))
    });
    spout.emits(["id"]);
    let picky = |store: Arc<Switched>, mut has_failed: bool| {
        tuplewire_tests::bolt(move |_, _| {
            eventually("the wait for the store", || (store.refusals.load(Relaxed) > 0).then_some(()));
            if std::mem::replace(&mut has_failed, true) { Ok(()) } else { Err("once".into()) }
        })
    };
    topology.bolt("picky", 1, move |_| picky(store.clone(), false)).shuffle("in");
    let running = topology.build().unwrap().start_local(Config::default().threads(2)).unwrap();
    eventually("the replay", || (running.report().components()["in"].acked == 1).then_some(()));
}
