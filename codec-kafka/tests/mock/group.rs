//! The consumer and the spout as members of a group.

use std::io::{BufRead, BufReader};
use std::time::Duration;

use rdkafka::ClientConfig;
use rdkafka::producer::{BaseRecord, DefaultProducerContext, Producer as _, ThreadedProducer};
use rdkafka::types::{RDKafkaApiKey, RDKafkaRespErr};
use tuplewire_kafka::{Consumer, IntegerSerde, KafkaSpout, VoidSerde};
use tuplewire_topology::{Bolt, Collector, Config, Held, Result, Running, Topology, Tuple};

use crate::{Broker, PATIENCE, Rerun, eventually, member};

/// Acks all numbers but the negative ones.
struct Hoard(Vec<Held>);

impl Bolt for Hoard {
    fn execute(&mut self, input: &Tuple, out: &mut Collector) -> Result<()> {
        self.0.extend((input.get::<i32>(0)? < 0).then(|| out.hold()));
        Ok(())
    }
}

fn consumer(address: &str) -> Consumer<(), i32> {
    let consumer = Consumer::new(&member(address), VoidSerde, IntegerSerde).unwrap();
    consumer.subscribe(["in"]).unwrap();
    consumer
}

fn next(consumer: &mut Consumer<(), i32>) -> (u32, i64) {
    let record = eventually("a record", || consumer.poll(Duration::from_millis(50)).unwrap());
    (record.metadata.partition, record.metadata.offset)
}

fn start(address: &str, max_pending: usize) -> Running {
    let (mut topology, address) = (Topology::builder("group"), address.to_owned());
    let spout = move || KafkaSpout::new(consumer(&address), |record| Ok(record.value.map(|number| (number,))));
    topology.spout("in", 1, move |_| Ok(spout())).emits(["number"]);
    topology.bolt("hoard", 1, |_| Ok(Hoard(Vec::new()))).shuffle("in");
    topology.collect("in");
    topology.build().unwrap().start_local(Config::default().message_timeout(None).max_pending(max_pending)).unwrap()
}

/// In a [`Rerun`], it runs the topology until it is killed.
fn is_rerun() -> bool {
    Rerun::argument().map(|address| start(&address, 100).wait_for_rows("in", usize::MAX, PATIENCE)).is_some()
}

#[test]
fn a_saturated_spout_still_polls_and_takes_part_in_a_rebalance() {
    let broker = Broker::new(2);
    broker.fill(0, [-1]);
    let running = start(&broker.address, 1);
    running.wait_for_rows("in", 1, PATIENCE).unwrap();
    // A partition gets its first commit when its first record is polled.
    broker.fill(1, [-1]);
    broker.await_commit(1, 0);
    assert_eq!(next(&mut consumer(&broker.address)).1, 0);
    assert_eq!(running.report().components()["in"].emitted, 1);
}

#[test]
fn a_saturated_spout_commits_its_last_acks() {
    let broker = Broker::new(1);
    broker.fill(0, [1, 2, 3, -4, 5]);
    let _running = start(&broker.address, 1);
    broker.await_commit(0, 3);
    assert_eq!(broker.committed(0), 3);
}

#[test]
fn a_spout_commits_when_it_gives_up_a_partition() {
    let broker = Broker::new(1);
    broker.fill(0, [1, 2, 3, -4, 5]);
    let running = start(&broker.address, 100);
    eventually("four acks", || (running.report().components()["in"].acked == 4).then_some(()));
    drop(running);
    broker.await_commit(0, 3);
    assert_eq!(broker.committed(0), 3);
}

#[test]
fn after_a_kill_each_partition_resumes_at_its_first_unacked_record() {
    if is_rerun() {
        return;
    }
    let broker = Broker::new(2);
    broker.fill(0, [0, 1, 2, 3, -4, 5, -6, 7]);
    broker.fill(1, [0, 1, 2]);
    let process = Rerun::start("after_a_kill_each_partition", &broker.address);
    broker.await_commit(0, 4);
    // Records that came later have been acked and committed, so partition 0 has had its chance to go too far.
    broker.fill(1, [3, 4]);
    broker.await_commit(1, 5);
    drop(process);
    assert_eq!([broker.committed(0), broker.committed(1)], [4, 5]);
    broker.fill(1, [5]);
    let mut successor = consumer(&broker.address);
    let mut places = [(); 5].map(|()| next(&mut successor));
    places.sort();
    assert_eq!(places, [(0, 4), (0, 5), (0, 6), (0, 7), (1, 5)]);
}

#[test]
fn a_lost_right_to_commit_is_reported_and_the_commit_is_made_when_it_is_back() {
    if is_rerun() {
        return;
    }
    let broker = Broker::new(1);
    broker.fill(0, [0]);
    let mut process = Rerun::start("a_lost_right_to_commit", &broker.address);
    broker.await_commit(0, 1);
    let refusals = [RDKafkaRespErr::RD_KAFKA_RESP_ERR_GROUP_AUTHORIZATION_FAILED; 1000];
    broker.mock.request_errors(RDKafkaApiKey::OffsetCommit, &refusals);
    broker.fill(0, [1]);
    let mut warnings = BufReader::new(process.0.stderr.take().unwrap()).lines().map(Result::unwrap);
    assert!(warnings.any(|line| line.contains("commit") && line.contains("Group authorization failed")));
    broker.mock.clear_request_errors(RDKafkaApiKey::OffsetCommit);
    broker.await_commit(0, 2);
}

/// Writes two records and the marker that ends their transaction.
fn write_transaction(broker: &Broker) {
    let mut config = ClientConfig::new();
    config.set("bootstrap.servers", &broker.address).set("transactional.id", "writer");
    let producer: ThreadedProducer<DefaultProducerContext> = config.create().unwrap();
    producer.init_transactions(PATIENCE).unwrap();
    producer.begin_transaction().unwrap();
    (0..2).for_each(|_| producer.send(BaseRecord::<(), _>::to("in").payload(&[0; 4])).unwrap());
    producer.commit_transaction(PATIENCE).unwrap();
}

#[test]
fn a_consumer_commits_past_the_marker_of_a_transaction() {
    let broker = Broker::new(1);
    write_transaction(&broker);
    let mut consumer = consumer(&broker.address);
    assert_eq!([(); 2].map(|()| next(&mut consumer).1), [0, 1]);
    eventually("a commit past the marker", || {
        assert!(consumer.poll(Duration::from_millis(10)).unwrap().is_none());
        consumer.commit().unwrap();
        (broker.committed(0) == 3).then_some(())
    });
}

#[test]
fn a_spout_commits_past_a_marker_but_not_past_an_open_record() {
    let broker = Broker::new(1);
    write_transaction(&broker);
    let running = start(&broker.address, 100);
    broker.await_commit(0, 3);
    broker.fill(0, [-1]);
    write_transaction(&broker);
    eventually("four acks", || (running.report().components()["in"].acked == 4).then_some(()));
    drop(running);
    broker.await_commit(0, 3);
    assert_eq!(broker.committed(0), 3);
}
