use std::collections::BTreeSet;

use tuplewire::kafka::*;
use tuplewire::topology::{Config, Replay, Running, Topology, TopologyBuilder};
use tuplewire_tests::{PATIENCE, assert_mentions, bolt, eventually};

use crate::{cluster, committed, member, next};

pub fn fill(cluster: &MockCluster, values: impl IntoIterator<Item = Option<Vec<u8>>>) {
    let producer = Producer::new(&cluster.properties(), BytesSerde, BytesSerde).unwrap();
    for value in values {
        let record = ProducerRecord::to("in").key(value.clone().unwrap_or_default());
        producer.send(&value.into_iter().fold(record, ProducerRecord::value)).unwrap();
    }
    producer.flush().unwrap();
}

pub fn number(value: i32) -> Option<Vec<u8>> {
    Some(value.to_be_bytes().into())
}

fn reading(cluster: &MockCluster, tasks: usize, policy: Undecodable) -> TopologyBuilder {
    let (mut topology, properties) = (Topology::builder("kafka"), member(cluster));
    let spout = topology.spout("in", tasks, move |_| {
        let consumer = Consumer::new(&properties, BytesSerde, IntegerSerde)?;
        consumer.subscribe(["in"])?;
        Ok(KafkaSpout::new(consumer, |record| Ok(record.value.map(|number| (number,)))).on_undecodable(policy.clone()))
    });
    spout.emits(["number"]).emits_on("dead", ["topic", "partition", "offset", "key", "value", "error"]);
    topology.collect("in").collect(("in", "dead"));
    topology
}

fn start(topology: TopologyBuilder) -> Running {
    topology.build().unwrap().start_local(Config::default().workers(2).message_timeout(None)).unwrap()
}

fn first_uncommitted_offset(cluster: &MockCluster) -> i64 {
    let mut consumer = Consumer::new(&member(cluster), BytesSerde, BytesSerde).unwrap();
    consumer.subscribe(["in"]).unwrap();
    next(&mut consumer).unwrap().metadata.offset
}

#[test]
fn tasks_share_the_partitions_and_failed_records_are_replayed_into_kafka() {
    let cluster = cluster(4);
    fill(&cluster, (0..200).map(number));
    let (mut topology, properties) = (reading(&cluster, 2, Undecodable::Stop), cluster.properties());
    let fail_once = |mut failed: BTreeSet<i32>| {
        bolt(move |input, out| match input.get(0)? {
            number if number % 10 == 0 && failed.insert(number) => Err("once".into()),
            number => Ok(out.emit((number,)).map(drop)?),
        })
    };
    let write = move || {
        Ok(KafkaBolt::new(Producer::new(&properties, VoidSerde, IntegerSerde)?, |tuple| {
            Ok(ProducerRecord::to("out").value(tuple.get(0)?))
        }))
    };
    topology.bolt("flaky", 1, move |_| fail_once(BTreeSet::new())).shuffle("in").emits(["number"]);
    topology.bolt("out", 2, move |_| write()).shuffle("flaky");
    let running = start(topology);
    let mut consumer = Consumer::new(&member(&cluster).set("group.id", "observer"), VoidSerde, IntegerSerde).unwrap();
    consumer.subscribe(["out"]).unwrap();
    let mut missing = BTreeSet::from_iter(0..200);
    while !missing.is_empty() {
        missing.remove(&next(&mut consumer).unwrap().value.unwrap());
    }
    assert_eq!(running.stop().unwrap().components()["in"].failed, 20);
}

#[test]
fn after_a_crash_the_first_unacked_record_comes_again() {
    let cluster = cluster(1);
    fill(&cluster, (0..10).map(number));
    let mut topology = reading(&cluster, 1, Undecodable::Stop);
    let hoard = |mut held: Vec<_>| {
        bolt(move |input, out| {
            held.extend((input.get::<i32>(0)? == 4).then(|| out.hold()));
            Ok(())
        })
    };
    topology.bolt("hoard", 1, move |_| hoard(Vec::new())).shuffle("in");
    let running = start(topology);
    eventually("nine acks", || (running.report().components()["in"].acked == 9).then_some(()));
    eventually("a commit of the first four", || (committed::offset(&cluster) >= 4).then_some(()));
    drop(running);
    assert_eq!(first_uncommitted_offset(&cluster), 4);
}

#[test]
fn tombstones_and_undecodable_records_follow_the_policy_and_the_offset_advances() {
    for policy in [Undecodable::Skip, Undecodable::DeadLetter("dead".to_owned())] {
        let cluster = cluster(1);
        fill(&cluster, [None, Some(vec![]), number(7)]);
        let running = start(reading(&cluster, 1, policy.clone()));
        running.wait_for_rows("in", 1, PATIENCE).unwrap();
        let report = running.stop().unwrap();
        let dead = report.rows::<(&str, u32, i64, Option<&[u8]>, Option<&[u8]>, &str)>(("in", "dead")).unwrap();
        let dead: Vec<_> = dead.iter().map(|row| (row.0, row.1, row.2, row.4)).collect();
        assert_eq!(dead, Vec::from_iter((policy != Undecodable::Skip).then_some(("in", 0, 1, Some(&[][..])))));
        fill(&cluster, [number(8)]);
        assert_eq!(first_uncommitted_offset(&cluster), 3);
    }
}

#[test]
fn a_record_that_always_fails_is_parked_with_its_cause_and_the_offset_passes_it() {
    let cluster = cluster(1);
    fill(&cluster, (0..3).map(number));
    let (mut topology, properties) = (Topology::builder("parked"), member(&cluster));
    let spout = topology.spout("in", 1, move |_| {
        let consumer = Consumer::new(&properties, BytesSerde, IntegerSerde)?;
        consumer.subscribe(["in"])?;
        let spout = KafkaSpout::new(consumer, |record| Ok(record.value.map(|number| (number,))));
        Ok(spout.replay(Replay::default().give_up_after(3, "dead")))
    });
    spout.emits(["number"]).emits_on("dead", ["topic", "partition", "offset", "key", "value", "error"]);
    let picky = || bolt(|input, _| if input.get::<i32>(0)? == 1 { Err("not one".into()) } else { Ok(()) });
    topology.bolt("picky", 1, move |_| picky()).shuffle("in");
    topology.collect(("in", "dead"));
    let running = start(topology);
    running.wait_for_rows(("in", "dead"), 1, PATIENCE).unwrap();
    let report = running.stop().unwrap();
    let dead = report.rows::<(&str, u32, i64, Option<Vec<u8>>, Option<Vec<u8>>, &str)>(("in", "dead")).unwrap();
    assert_eq!(dead, [("in", 0, 1, number(1), number(1), "task 0 of `picky` failed: not one")]);
    assert_eq!((report.components()["in"].failed, committed::offset(&cluster)), (3, 3));
}

#[test]
fn by_default_an_undecodable_record_stops_the_topology() {
    let cluster = cluster(1);
    fill(&cluster, [number(1), Some(vec![1])]);
    assert_mentions(
        start(reading(&cluster, 1, Undecodable::default())).wait().unwrap_err(),
        ["topic \"in\", partition 0, offset 1", "4 bytes"],
    );
}

#[test]
fn the_bolt_does_not_ack_what_the_broker_has_not() {
    let cluster = cluster(1);
    cluster.set_reachable(false).unwrap();
    let (mut topology, properties) = (Topology::builder("lost"), cluster.properties().set("delivery.timeout.ms", 500));
    let once = |mut ids: std::ops::Range<u64>| {
        tuplewire_tests::spout(move |out| {
            Ok(ids.next().map(|id| out.emit_tracked(id, (1,))).transpose().map(|_| tuplewire::topology::Next::Done)?)
        })
    };
    topology.spout("one", 1, move |_| once(0..1)).emits(["number"]);
    let write = move || {
        Ok(KafkaBolt::new(Producer::new(&properties, VoidSerde, VoidSerde)?, |_| Ok(ProducerRecord::to("out"))))
    };
    topology.bolt("out", 1, move |_| write()).shuffle("one");
    let report = start(topology).wait().unwrap();
    assert_eq!((report.components()["one"].acked, report.components()["one"].failed), (0, 1));
}
