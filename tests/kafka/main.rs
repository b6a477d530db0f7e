//! Kafka, on librdkafka's mock cluster. `interop/` compares with Java itself.

mod checkpoints;
mod clients;
mod committed;
mod fixes;
mod serdes;
mod store;
mod streams;
mod time;

use std::time::Duration;

use tuplewire::kafka::{Consumer, ConsumerRecord, ErrorKind, MockCluster, Properties};

fn cluster(partitions: u32) -> MockCluster {
    let cluster = MockCluster::new().unwrap();
    ["in", "out"].into_iter().for_each(|topic| cluster.create_topic(topic, partitions).unwrap());
    cluster
}

/// The mock makes a group's next member wait for about a session timeout.
fn member(cluster: &MockCluster) -> Properties {
    cluster.properties().set("group.id", "group").set("session.timeout.ms", 6000).set("heartbeat.interval.ms", 500)
}

fn next<K, V>(consumer: &mut Consumer<K, V>) -> tuplewire::kafka::Result<ConsumerRecord<K, V>> {
    tuplewire_tests::eventually("a record", || match consumer.poll(Duration::from_millis(100)) {
        Err(error) if error.kind() == ErrorKind::Unavailable => None,
        outcome => outcome.transpose(),
    })
}
