use std::pin::pin;
use std::task::{Context, Poll, Waker};

use tuplewire::kafka::*;
use tuplewire::{Codec, Registry};
use tuplewire_tests::{assert_mentions, eventually};

use crate::{cluster, member, next};

fn producer(properties: &Properties) -> Producer<Vec<u8>, Vec<u8>> {
    Producer::new(properties, BytesSerde, BytesSerde).unwrap()
}

#[test]
fn keyed_records_land_on_javas_partitions_by_default() {
    let cluster = cluster(7);
    let producer = producer(&cluster.properties());
    let keys =
        || (0..100u8).map(|length| (0..length % 20).map(|at| at.wrapping_mul(length) ^ 0x80).collect::<Vec<_>>());
    let deliveries: Vec<_> = keys().map(|key| producer.send(&ProducerRecord::to("in").key(key)).unwrap()).collect();
    assert!(
        deliveries
            .into_iter()
            .zip(keys())
            .all(|(delivery, key)| delivery.wait().unwrap().partition == partition(&key, 7))
    );
}

#[test]
fn tombstones_empty_values_headers_and_metadata_arrive_and_a_drop_flushes() {
    let cluster = cluster(1);
    let producer = producer(&cluster.properties().set("linger.ms", 20_000).set("compression.type", "zstd"));
    let mut future = pin!(producer.send(&ProducerRecord::to("in").key(vec![]).timestamp(5).header("h", "v")).unwrap());
    producer.send(&ProducerRecord::to("in").value(vec![])).unwrap();
    drop(producer);
    let Poll::Ready(Ok(sent)) = future.as_mut().poll(&mut Context::from_waker(Waker::noop())) else {
        panic!("it was not flushed")
    };
    assert_eq!((&*sent.topic, sent.partition, sent.offset, sent.timestamp.is_some()), ("in", 0, 0, true));
    let mut consumer = Consumer::new(&member(&cluster), BytesSerde, BytesSerde).unwrap();
    consumer.subscribe(["in"]).unwrap();
    let [first, second] = [(); 2].map(|()| next(&mut consumer).unwrap());
    assert_eq!(
        (first.metadata.timestamp, first.key, first.value, first.headers),
        (Some(5), Some(vec![]), None, vec![("h".to_owned(), Some(b"v".to_vec()))])
    );
    assert_eq!((second.key, second.value), (None, Some(vec![])));
    drop(consumer);
    let mut consumer = Consumer::new(&member(&cluster), BytesSerde, BytesSerde).unwrap();
    consumer.subscribe(["in"]).unwrap();
    assert_eq!(next(&mut consumer).unwrap().metadata.offset, 1, "the last record was never said to be done");
}

#[test]
fn an_unreachable_broker_a_full_queue_and_an_oversized_record_are_errors() {
    let cluster = cluster(1);
    cluster.set_reachable(false).unwrap();
    let limits = cluster
        .properties()
        .set("delivery.timeout.ms", 3000)
        .set("queue.buffering.max.messages", 2)
        .set("max.block.ms", 0);
    let (producer, record) = (producer(&limits), ProducerRecord::to("in").value(vec![1]));
    assert_eq!(producer.send(&record.clone().value(vec![0; 2 << 20])).unwrap_err().kind(), ErrorKind::TooLarge);
    let (awaited, _) = (producer.send(&record).unwrap(), drop(producer.send(&record).unwrap()));
    assert_eq!(producer.send(&record).unwrap_err().kind(), ErrorKind::QueueFull);
    assert_mentions(awaited.wait().unwrap_err(), ["\"in\" was not acknowledged", "Connection refused"]);
    assert_eq!(producer.flush().unwrap_err().kind(), ErrorKind::Unavailable, "nobody waited for the second");
    producer.flush().unwrap();
}

#[test]
fn meaningless_properties_are_reported_and_a_bad_one_is_named_without_its_value() {
    let cluster = cluster(1);
    let properties = cluster
        .properties()
        .set("metric.reporters", "x")
        .set("serializer.encoding", "UTF-8")
        .set("buffer.memory", 1 << 20);
    assert_eq!(
        Producer::new(&properties, StringSerde::new(), VoidSerde).unwrap().ignored_properties(),
        ["metric.reporters"]
    );
    let error =
        Producer::new(&properties.set("sasl.jaas.config", "hunter2"), VoidSerde, VoidSerde).unwrap_err().to_string();
    assert!(error.contains("`sasl.jaas.config`") && !error.contains("hunter2"), "{error}");
    assert_mentions(Consumer::new(&cluster.properties(), VoidSerde, VoidSerde).unwrap_err(), ["group.id"]);
}

#[test]
fn old_versions_are_read_and_an_undecodable_record_stays_until_it_is_skipped() {
    #[derive(Codec)]
    struct Old(u8);
    #[derive(Codec, Debug, PartialEq)]
    struct Order(u64);
    let (cluster, directory) = (cluster(1), tempfile::tempdir().unwrap());
    let (old, lock) = (Registry::builder().register_as::<Old>("Order").build().unwrap(), directory.path().join("lock"));
    tuplewire::check::Check::new(&old).lock_mode(tuplewire::check::LockMode::Update).assert(&lock);
    producer(&cluster.properties()).send(&ProducerRecord::to("in").value(b"junk".to_vec())).unwrap();
    let typed = Producer::new(&cluster.properties(), VoidSerde, RegistrySerde::new(&old)).unwrap();
    for number in [1, 2] {
        typed.send(&ProducerRecord::to("in").value(Old(number))).unwrap().wait().unwrap();
    }

    let new = Registry::builder().register::<Order>().history_file(lock).build().unwrap();
    let mut consumer = Consumer::<(), Order>::new(&member(&cluster), VoidSerde, RegistrySerde::new(&new)).unwrap();
    consumer.subscribe(["in"]).unwrap();
    (0..2).for_each(|_| assert_eq!(next(&mut consumer).unwrap_err().record(), Some(("in", 0, 0))));
    assert_eq!(consumer.skip().unwrap().value.unwrap(), b"junk");
    assert_eq!(next(&mut consumer).unwrap().value, Some(Order(1)));
    eventually("the commit", || consumer.commit().ok());
    drop(consumer);
    let mut consumer = Consumer::new(&member(&cluster), VoidSerde, ValueSerde::new(&new)).unwrap();
    consumer.subscribe(["in"]).unwrap();
    assert_eq!(next(&mut consumer).unwrap().value.unwrap().downcast_ref(), Some(&Order(2)));
}
