//! What needs rdkafka itself beside our clients: injected errors, transactions, and a look at the group's offsets.

mod files;
mod group;
mod java;
mod producer;

use std::fmt::Display;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use rdkafka::consumer::{BaseConsumer, Consumer as _};
use rdkafka::producer::DefaultProducerContext;
use rdkafka::{ClientConfig, TopicPartitionList};
use tuplewire_kafka::{IntegerSerde, Producer, ProducerRecord, Properties, VoidSerde};

/// No test that passes waits this long.
const PATIENCE: Duration = Duration::from_secs(30);

/// A mock broker with the topic `in`.
struct Broker {
    mock: rdkafka::mocking::MockCluster<'static, DefaultProducerContext>,
    address: String,
    /// It has the group's ID, and never joins.
    observer: BaseConsumer,
}

impl Broker {
    fn new(partitions: i32) -> Self {
        let mock = rdkafka::mocking::MockCluster::new(1).unwrap();
        mock.create_topic("in", partitions, 1).unwrap();
        let address = mock.bootstrap_servers();
        let observer =
            ClientConfig::new().set("bootstrap.servers", &address).set("group.id", "group").create().unwrap();
        Self { mock, address, observer }
    }

    fn properties(&self) -> Properties {
        Properties::new().set("bootstrap.servers", &self.address)
    }

    fn fill(&self, partition: u32, numbers: impl IntoIterator<Item = i32>) {
        let producer = Producer::new(&self.properties(), VoidSerde, IntegerSerde).unwrap();
        for number in numbers {
            producer.send(&ProducerRecord::to("in").partition(partition).value(number)).unwrap();
        }
        producer.flush().unwrap();
    }

    /// It is negative if the group has none.
    fn committed(&self, partition: i32) -> i64 {
        let mut wanted = TopicPartitionList::new();
        wanted.add_partition("in", partition);
        self.observer.committed_offsets(wanted, PATIENCE).unwrap().elements()[0].offset().to_raw().unwrap()
    }

    fn await_commit(&self, partition: i32, offset: i64) {
        eventually(&format!("a commit of {offset}"), || (self.committed(partition) >= offset).then_some(()));
    }
}

/// The mock makes a group's next member wait for about a session timeout, and gives a transaction's marker no CRC.
fn member(address: &str) -> Properties {
    let times = Properties::from([("session.timeout.ms", 3000), ("heartbeat.interval.ms", 100)]);
    let switches = times.set("enable.auto.commit", false).set("check.crcs", false);
    switches.set("bootstrap.servers", address).set("group.id", "group")
}

/// One test again, as a process that ends with its owner. There, [`Rerun::argument`] is not `None`.
struct Rerun(Child);

impl Rerun {
    fn start(test: &str, argument: &str) -> Self {
        let mut command = Command::new(std::env::current_exe().unwrap());
        command.args([test, "--nocapture"]).env("RERUN", argument).stdout(Stdio::null()).stderr(Stdio::piped());
        Self(command.spawn().unwrap())
    }

    fn argument() -> Option<String> {
        std::env::var("RERUN").ok()
    }
}

impl Drop for Rerun {
    fn drop(&mut self) {
        let _ = (self.0.kill(), self.0.wait());
    }
}

#[track_caller]
fn eventually<T>(what: &str, mut condition: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(value) = condition() {
            return value;
        }
        assert!(start.elapsed() < PATIENCE, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(5));
    }
}

#[track_caller]
fn assert_mentions<const N: usize>(text: impl Display, parts: [&str; N]) {
    let text = text.to_string();
    assert!(parts.iter().all(|part| text.contains(part)), "not all of {parts:?} are in: {text}");
}
