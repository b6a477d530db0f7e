//! The spout's watermark for each partition.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::Duration;

use tuplewire::kafka::*;
use tuplewire::topology::{
    Aggregate, Collector, Config, Next, Result, Spout, SpoutCollector, Topology, Tuple, Window, Windows,
};
use tuplewire_tests::{PATIENCE, eventually};

use crate::{cluster, member};

struct Count;

impl Aggregate for Count {
    type Key = ();
    type State = u64;

    fn add(&mut self, count: &mut u64, _: &Tuple) -> Result<()> {
        *count += 1;
        Ok(())
    }

    fn close(&mut self, (): (), window: Window, count: u64, out: &mut Collector) -> Result<()> {
        Ok(out.emit((window.start(), count)).map(drop)?)
    }
}

#[test]
fn a_partition_that_is_read_later_is_not_late_and_an_empty_one_holds_nothing_back() {
    let (cluster, state) = (cluster(3), tempfile::tempdir().unwrap());
    let producer = Producer::new(&cluster.properties(), VoidSerde, IntegerSerde).unwrap();
    for (partition, time) in (0..2).flat_map(|partition| (1000..=2000).map(move |time| (partition, time))) {
        producer
            .send(&ProducerRecord::to("in").partition(partition).timestamp(time.into()).value(time - 1000))
            .unwrap();
    }
    producer.flush().unwrap();
    // With checkpoints and the time of the value, and then as a group with that of the record.
    for (config, start) in
        [(Config::default().checkpoints(state.path(), Duration::from_millis(20)), 0), (Config::default(), 1000)]
    {
        let (mut topology, properties) = (Topology::builder("time"), member(&cluster).set("group.id", start));
        let spout = topology.spout("in", 1, move |_| {
            let consumer = Consumer::new(&properties, VoidSerde, IntegerSerde)?;
            consumer.subscribe(["in"])?;
            let spout = KafkaSpout::new(consumer, |_| {
                // Slow, so that watermarks fall between the records, and a partition waits for longer than `idle_after`.
                std::thread::sleep(Duration::from_micros(300));
                Ok(Some(()))
            });
            Ok(if start == 0 { spout.event_time(|record| record.value.unwrap().into()) } else { spout })
        });
        spout.emits([""; 0]).watermark_lag(Duration::ZERO).idle_after(Duration::from_millis(50));
        let windows = Windows::tumbling(Duration::from_millis(100));
        topology.window("count", 1, windows, |_| Ok(Count)).global("in").emits(["start", "count"]);
        topology.collect("count");
        let running = topology.build().unwrap().start_local(config).unwrap();
        let rows = running.wait_for_rows("count", 10, PATIENCE).unwrap().rows::<(i64, u64)>("count").unwrap();
        assert_eq!(rows, Vec::from_iter((0..10).map(|window| (start + 100 * window, 200))));
    }
}

/// Sets its flag when the inner spout has been asked once, and so has looked for its partitions.
struct Asked(KafkaSpout<(), i32>, Arc<AtomicBool>);

impl Spout for Asked {
    fn next(&mut self, out: &mut SpoutCollector) -> Result<Next> {
        self.0.next(out).inspect(|_| self.1.store(true, SeqCst))
    }

    fn ack(&mut self, id: u64) -> Result<()> {
        self.0.ack(id)
    }
}

#[test]
fn no_partition_is_late_after_a_restart_that_finds_the_brokers_away() {
    let (cluster, state) = (cluster(2), tempfile::tempdir().unwrap());
    let start = || {
        let (mut topology, properties) = (Topology::builder("time"), member(&cluster));
        let is_asked = Arc::new(AtomicBool::new(false));
        let flag = is_asked.clone();
        let spout = topology.spout("in", 1, move |_| {
            let consumer = Consumer::new(&properties, VoidSerde, IntegerSerde)?;
            consumer.subscribe(["in"])?;
            let spout = KafkaSpout::new(consumer, |_| {
                // Slow, so that watermarks fall between the records.
                std::thread::sleep(Duration::from_micros(300));
                Ok(Some(()))
            });
            Ok(Asked(spout, flag.clone()))
        });
        spout.emits([""; 0]).watermark_lag(Duration::ZERO);
        let windows = Windows::tumbling(Duration::from_millis(100));
        topology.window("count", 1, windows, |_| Ok(Count)).global("in").emits(["start", "count"]);
        topology.collect("count");
        let config = Config::default().checkpoints(state.path(), Duration::from_millis(20));
        let running = topology.build().unwrap().start_local(config).unwrap();
        eventually("the search for partitions", || is_asked.load(SeqCst).then_some(()));
        running
    };
    let producer = Producer::new(&cluster.properties(), VoidSerde, IntegerSerde).unwrap();
    let produce = |times: std::ops::RangeInclusive<i64>| {
        for (partition, time) in (0..2).flat_map(|partition| times.clone().map(move |time| (partition, time))) {
            producer.send(&ProducerRecord::to("in").partition(partition).timestamp(time).value(0)).unwrap();
        }
        producer.flush().unwrap();
    };

    produce(1000..=1000);
    let first = start();
    eventually("both records", || (first.report().components()["in"].acked == 2).then_some(()));
    first.stop().unwrap();

    produce(1001..=2000);
    cluster.set_reachable(false).unwrap();
    let second = start();
    cluster.set_reachable(true).unwrap();
    let rows = second.wait_for_rows("count", 10, PATIENCE).unwrap().rows::<(i64, u64)>("count").unwrap();
    assert_eq!(rows, Vec::from_iter((0..10).map(|window| (1000 + 100 * window, 200))));
}

#[test]
fn a_partition_whose_broker_is_away_does_not_become_idle() {
    let cluster = cluster(1);
    let produce = |time: i64| {
        let producer = Producer::new(&cluster.properties(), VoidSerde, IntegerSerde).unwrap();
        producer.send(&ProducerRecord::to("in").timestamp(time).value(0)).unwrap().wait().unwrap();
    };
    let (mut topology, state) = (Topology::builder("outage"), tempfile::tempdir().unwrap());
    let properties = member(&cluster);
    let spout = topology.spout("in", 1, move |_| {
        let consumer = Consumer::new(&properties, VoidSerde, IntegerSerde)?;
        consumer.subscribe(["in"])?;
        Ok(KafkaSpout::new(consumer, |_| Ok(Some(()))))
    });
    spout.emits([""; 0]).watermark_lag(Duration::ZERO).idle_after(Duration::from_secs(7));
    let ahead = || tuplewire_tests::spout(|out| Ok(out.advance_watermark(9000).map(|()| Next::Idle)?));
    topology.spout("ahead", 1, move |_| ahead()).emits([""; 0]);
    let windows = Windows::tumbling(Duration::from_millis(100));
    topology.window("count", 1, windows, |_| Ok(Count)).global("in").global("ahead").emits(["start", "count"]);
    topology.collect("count");
    produce(1000);
    let config = Config::default().checkpoints(state.path(), Duration::from_millis(100));
    let running = topology.build().unwrap().start_local(config).unwrap();
    let read = eventually("the record", || Some(running.report()).filter(|it| it.components()["in"].acked == 1));

    cluster.set_reachable(false).unwrap();
    // A partition, and then its task, would each be idle after seven seconds.
    let long_outage = read.elapsed() + Duration::from_secs(16);
    eventually("a long outage", || (running.report().elapsed() > long_outage).then_some(()));
    assert!(running.report().tuples("count").unwrap().is_empty());
    cluster.set_reachable(true).unwrap();
    let rows = running.wait_for_rows("count", 1, PATIENCE).unwrap().rows::<(i64, u64)>("count").unwrap();
    assert_eq!(rows, [(1000, 1)]);
}
