//! What a group's members commit: in a rebalance with open tuples, and after a transaction.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tuplewire::kafka::{BytesSerde, Consumer, KafkaSpout, ProducerRecord, Properties};
use tuplewire::topology::{Bolt, Collector, Config, Held, Result, Running, Topology, Tuple};

use crate::broker::{Broker, PARTITIONS, eventually, member};

const RECORDS: i64 = 20;

/// The offset in each partition whose tuple stays open.
const OPEN: i64 = 5;

/// With `None`, it acks all.
#[derive(Clone)]
struct Hoard(Arc<Mutex<Option<Vec<Held>>>>);

impl Bolt for Hoard {
    fn execute(&mut self, input: &Tuple, out: &mut Collector) -> Result<()> {
        if let Some(held) = &mut *self.0.lock().unwrap() {
            held.extend((input.get::<i64>("offset")? == OPEN).then(|| out.hold()));
        }
        Ok(())
    }
}

fn consumer(properties: &Properties, topic: &str) -> Result<Consumer<Vec<u8>, Vec<u8>>> {
    let consumer = Consumer::new(&properties.clone().set("enable.auto.commit", false), BytesSerde, BytesSerde)?;
    consumer.subscribe([topic])?;
    Ok(consumer)
}

fn start(properties: Properties, topic: &'static str, hoard: Hoard, config: Config) -> Result<Running> {
    let mut topology = Topology::builder("group");
    let offsets = move || Ok(KafkaSpout::new(consumer(&properties, topic)?, |it| Ok(Some((it.metadata.offset,)))));
    topology.spout("in", 1, move |_| offsets()).emits(["offset"]);
    topology.bolt("hoard", 1, move |_| Ok(hoard.clone())).shuffle("in");
    Ok(topology.build()?.start_local(config.message_timeout(None).max_pending(PARTITIONS as usize))?)
}

/// The first offset that a new member gets in each partition, as soon as those are `enough`.
fn first_offsets(
    consumer: &mut Consumer<Vec<u8>, Vec<u8>>,
    enough: impl Fn(&BTreeMap<u32, i64>) -> bool,
) -> BTreeMap<u32, i64> {
    let mut firsts = BTreeMap::new();
    eventually("a share of the partitions", || {
        while let Some(record) = consumer.poll(Duration::from_millis(100)).unwrap() {
            firsts.entry(record.metadata.partition).or_insert(record.metadata.offset);
        }
        enough(&firsts).then_some(())
    });
    firsts
}

pub fn rebalance_with_open_tuples(broker: &Broker) -> Result<()> {
    let producer = broker.producer()?;
    for partition in (0..RECORDS).flat_map(|_| 0..PARTITIONS) {
        producer.send(&ProducerRecord::to("shared").partition(partition))?;
    }
    producer.flush()?;
    for assignor in ["RangeAssignor", "CooperativeStickyAssignor"] {
        let properties = member(&broker.address, assignor).set("partition.assignment.strategy", assignor);
        let hoard = Hoard(Arc::new(Mutex::new(Some(Vec::new()))));
        let running = start(properties.clone(), "shared", hoard.clone(), Config::default())?;
        let open = || running.report().components().get("in").map(|counters| counters.emitted - counters.acked);
        let held = || hoard.0.lock().unwrap().as_ref().map(Vec::len);
        eventually("a full spout", || {
            (held() == Some(PARTITIONS as usize) && open() == Some(PARTITIONS.into())).then_some(())
        });

        // The spout is not asked for tuples any more, and must still hand over half of its partitions.
        let mut newcomer = consumer(&properties, "shared")?;
        let moved = first_offsets(&mut newcomer, |firsts| firsts.len() >= PARTITIONS as usize / 2);
        assert!(moved.values().all(|&offset| offset == OPEN), "the newcomer starts at {moved:?}");

        // The acks come too late for those partitions, where the newcomer has committed nothing.
        hoard.0.lock().unwrap().take().into_iter().flatten().for_each(Held::ack);
        running.stop()?;
        drop(newcomer);
        let last =
            first_offsets(&mut consumer(&properties, "shared")?, |it| moved.keys().all(|key| it.contains_key(key)));
        assert!(moved.keys().all(|partition| last[partition] == OPEN), "late acks have moved the group to {last:?}");
    }
    println!("a full spout handed its partitions over at their first open tuples, eagerly and cooperatively");
    Ok(())
}

/// `properties` are those of the broker's `client.properties`.
pub fn commit_as_java_does(broker: &Broker, properties: &Properties) -> Result<()> {
    let java = |arguments: &[&str]| -> Result<String> {
        let output = broker.java("GroupPeer").arg("client.properties").args(arguments).output()?;
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        Ok(String::from_utf8(output.stdout)?)
    };
    java(&["write", "transactions"])?;
    let (state, of) = (tempfile::tempdir()?, |group: &str| properties.clone().set("group.id", group));
    let checkpoints = Config::default().checkpoints(state.path(), Duration::from_millis(100));
    let spouts = [("spout", Config::default()), ("checkpoints", checkpoints)]
        .map(|(group, config)| start(of(group), "transactions", Hoard(Arc::default()), config));
    let mut consumer = consumer(&of("consumer"), "transactions")?;
    first_offsets(&mut consumer, |firsts| !firsts.is_empty());

    // Two records and the marker.
    let expected = ["spout", "checkpoints", "consumer"].map(|group| format!("{group} at 3 in epoch 0"));
    eventually("a commit after the marker, with the leader's epoch", || {
        assert!(consumer.poll(Duration::from_millis(100)).unwrap().is_none());
        consumer.commit().unwrap();
        let found = java(&["offsets", "spout", "checkpoints", "consumer"]).unwrap();
        expected.iter().all(|line| found.lines().any(|other| other == line)).then_some(())
    });
    for spout in spouts {
        spout?.stop()?;
    }
    println!("after a transaction, Java's admin client saw no lag, and the leader's epoch");
    Ok(())
}
