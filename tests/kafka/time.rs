//! The spout's watermark for each partition.

use std::time::Duration;

use tuplewire::kafka::*;
use tuplewire::topology::{Aggregate, Collector, Config, Result, Topology, Tuple, Window, Windows};
use tuplewire_tests::PATIENCE;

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
