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
