//! Each error that offers a fix is provoked, and then the fix is tried.

use tuplewire::kafka::*;
use tuplewire_tests::assert_mentions;

use crate::{cluster, member, next};

fn producer(properties: &Properties) -> Producer<(), Vec<u8>> {
    Producer::new(properties, VoidSerde, BytesSerde).unwrap()
}

fn record(size: usize) -> ProducerRecord<(), Vec<u8>> {
    ProducerRecord::to("in").value(vec![0; size])
}

#[test]
fn a_missing_property_is_set() {
    let cluster = cluster(1);
    let servers = cluster.properties().get("bootstrap.servers").unwrap().to_owned();
    let mut properties = Properties::new();
    let connect =
        |properties: &Properties| Consumer::<(), Vec<Option<i32>>>::from_properties(properties, &Serdes::new());
    for (key, value) in [
        ("key.deserializer", "VoidDeserializer"),
        ("value.deserializer", "ListDeserializer"),
        ("default.list.value.serde.inner", "IntegerSerde"),
        ("group.id", "group"),
        ("bootstrap.servers", &servers),
    ] {
        assert_mentions(connect(&properties).unwrap_err(), [&format!("`{key}` is missing")]);
        properties = properties.set(key, value);
    }
    connect(&properties).unwrap();
}

#[test]
fn the_nearest_serializer_is_taken() {
    fn follow<T: 'static>(properties: Properties) {
        let find = |properties: &Properties| Serdes::new().serializer::<T>(properties, Role::Value).map(drop);
        let error = find(&properties).unwrap_err().to_string();
        let nearest = error.split("the nearest: `").nth(1).unwrap().split('`').next().unwrap();
        find(&properties.set("value.serializer", nearest)).unwrap();
    }
    follow::<String>([("value.serializer", "org.apache.kafka.common.serialization.StrngSerializer")].into());
    follow::<i64>([("value.serializer", "LongDeserializer")].into());
    follow::<Vec<Option<i32>>>(
        [("value.serializer", "ListSerializer"), ("default.list.value.serde.inner", "IntegrSerde")].into(),
    );
}

#[test]
fn an_encoding_from_the_list_is_taken_and_utf8_has_every_character() {
    let write = |encoding: &str, text: &str| {
        let properties = [("value.serializer", "StringSerializer"), ("serializer.encoding", encoding)].into();
        let serializer = Serdes::new().serializer::<String>(&properties, Role::Value)?;
        serializer.serialize("in", &mut Vec::new(), Some(&text.to_owned()))
    };
    let error = write("cp1252", "a").unwrap_err().to_string();
    let listed = error.split("; it has ").nth(1).unwrap().replace(" and ", ", ");
    assert_eq!(listed.split(", ").map(|encoding| write(encoding, "a").is_ok()).collect::<Vec<_>>(), [true; 6]);
    assert_mentions(write("US-ASCII", "中").unwrap_err(), ["use UTF-8"]);
    assert_eq!(write("UTF-8", "中").unwrap().unwrap(), "中".as_bytes());
}

#[test]
fn a_large_record_arrives_under_a_higher_limit() {
    let cluster = cluster(1);
    let large = record(2 << 20);
    // Where both names of the setting are given, librdkafka's wins.
    for key in ["max.request.size", "message.max.bytes"] {
        let low = cluster.properties().set(key, 1 << 20);
        assert_mentions(producer(&low).send(&large).unwrap_err(), ["send less", &format!("`{key}`")]);
        producer(&low).send(&record(1)).unwrap().wait().unwrap();
        producer(&low.set(key, 3 << 20)).send(&large).unwrap().wait().unwrap();
    }
    let mut consumer = Consumer::new(&member(&cluster), VoidSerde, BytesSerde).unwrap();
    consumer.subscribe(["in"]).unwrap();
    assert_eq!([(); 2].map(|()| next(&mut consumer).unwrap().value.unwrap().len()), [1, 2 << 20]);
}

#[test]
fn a_full_queue_takes_more_with_more_room_or_more_time() {
    let cluster = cluster(1);
    let send_three = |properties: &Properties| {
        // No record leaves the queue before the last one has been tried.
        cluster.set_reachable(false).unwrap();
        let producer = producer(properties);
        let outcome = (0..3).try_for_each(|_| producer.send(&record(1000)).map(drop));
        cluster.set_reachable(true).unwrap();
        producer.flush().unwrap();
        outcome
    };
    for (key, low, high) in [("buffer.memory", 2048, 4096), ("queue.buffering.max.messages", 2, 3)] {
        let tight = cluster.properties().set("max.block.ms", 0).set(key, low);
        let error = send_three(&tight).unwrap_err();
        assert_mentions(error, ["send more slowly", &format!("`{key}`"), "`max.block.ms`"]);
        send_three(&tight.clone().set(key, high)).unwrap();

        let slow = producer(&tight);
        let patient = producer(&tight.set("max.block.ms", 60_000));
        for _ in 0..3 {
            slow.send(&record(1000)).unwrap().wait().unwrap();
        }
        for _ in 0..3 {
            patient.send(&record(1000)).unwrap();
        }
        patient.flush().unwrap();
    }
}
