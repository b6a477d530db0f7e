//! Properties that Java's clients take.

use tuplewire_kafka::{Consumer, IntegerSerde, Producer, ProducerRecord, TopicStore, VoidSerde};

use crate::{Broker, PATIENCE, assert_mentions};

const STRATEGY: &str = "partition.assignment.strategy";
const JAVAS_DEFAULT: &str =
    "org.apache.kafka.clients.consumer.RangeAssignor, org.apache.kafka.clients.consumer.CooperativeStickyAssignor";

const CASES: &[&[(&str, &str)]] = &[
    &[(STRATEGY, JAVAS_DEFAULT)],
    &[(STRATEGY, "org.apache.kafka.clients.consumer.StickyAssignor,org.apache.kafka.clients.consumer.RangeAssignor")],
    &[("max.poll.interval.ms", "30000")],
    &[("max.poll.interval.ms", "2147483647")],
    &[("max.poll.interval.ms", "10000"), ("session.timeout.ms", "20000")],
    &[("session.timeout.ms", "600000")],
    &[("fetch.max.bytes", "500000")],
    &[("fetch.max.bytes", "0"), ("max.partition.fetch.bytes", "0"), ("fetch.min.bytes", "0")],
    &[("fetch.max.bytes", "2147483647"), ("max.partition.fetch.bytes", "2147483647")],
    &[("fetch.max.bytes", "2000000"), ("max.request.size", "5000000")],
    &[("batch.size", "0")],
    &[("max.request.size", "2147483647"), ("request.timeout.ms", "2147483647")],
    &[("linger.ms", "150000")],
    &[("retry.backoff.ms", "0"), ("retry.backoff.max.ms", "0"), ("reconnect.backoff.ms", "20000")],
    &[("connections.max.idle.ms", "-1"), ("metadata.max.age.ms", "0"), ("send.buffer.bytes", "-1")],
    &[("ssl.endpoint.identification.algorithm", ""), ("ssl.truststore.location", "unused.jks")],
];

#[test]
fn what_java_accepts_opens_both_clients() {
    let broker = Broker::new(1);
    let refused = CASES.iter().flat_map(|&case| {
        let properties = case.iter().fold(broker.properties(), |all, (key, value)| all.set(key, value));
        let producer = Producer::new(&properties, VoidSerde, VoidSerde).err();
        let consumer = Consumer::new(&properties.set("group.id", "group"), VoidSerde, VoidSerde).err();
        producer.into_iter().chain(consumer).map(move |error| format!("{case:?}: {error}\n"))
    });
    assert_eq!(refused.collect::<String>(), "");
}

#[test]
fn records_pass_without_batches_and_with_small_fetches() {
    let broker = Broker::new(1);
    let producer = Producer::new(&broker.properties().set("batch.size", 0), VoidSerde, IntegerSerde).unwrap();
    (0..3).for_each(|number| drop(producer.send(&ProducerRecord::to("in").value(number)).unwrap()));
    producer.flush().unwrap();
    let limits = broker.properties().set("fetch.max.bytes", 1).set("max.poll.interval.ms", 30_000);
    let properties = limits.set("group.id", "group").set(STRATEGY, JAVAS_DEFAULT);
    let mut consumer = Consumer::new(&properties, VoidSerde, IntegerSerde).unwrap();
    consumer.subscribe(["in"]).unwrap();
    assert_eq!([(); 3].map(|()| consumer.poll(PATIENCE).unwrap().unwrap().value.unwrap()), [0, 1, 2]);
}

#[test]
fn what_cannot_be_honoured_is_named() {
    let broker = Broker::new(1);
    let properties = broker.properties().set("transactional.id", "t");
    let member = properties.clone().set("group.id", "group").set("max.poll.records", 10);
    let consumer = Consumer::new(&member, VoidSerde, VoidSerde).unwrap();
    assert_eq!(consumer.ignored_properties(), ["max.poll.records", "transactional.id"]);
    assert_mentions(Producer::new(&properties, VoidSerde, VoidSerde).unwrap_err(), ["`transactional.id`", "remove"]);
    TopicStore::new(&properties, "schemas").unwrap();

    let with = |strategy| Consumer::new(&member.clone().set(STRATEGY, strategy), VoidSerde, VoidSerde);
    assert_mentions(with("com.acme.Assignor").unwrap_err(), [STRATEGY, "`RoundRobinAssignor`"]);
    with("RoundRobinAssignor").unwrap();
}

#[test]
fn a_secured_client_opens_or_names_the_feature() {
    let login = "org.apache.kafka.common.security.scram.ScramLoginModule required username=\"a\" password=\"b\";";
    let broker = Broker::new(1);
    let properties = broker.properties().set("sasl.jaas.config", login);
    let open = |protocol, mechanism| {
        let properties = properties.clone().set("security.protocol", protocol).set("sasl.mechanism", mechanism);
        Producer::new(&properties, VoidSerde, VoidSerde)
    };
    open("SASL_PLAINTEXT", "PLAIN").unwrap();
    for (protocol, mechanism) in [("SASL_SSL", "PLAIN"), ("SSL", "PLAIN"), ("SASL_PLAINTEXT", "SCRAM-SHA-256")] {
        if cfg!(feature = "tls") {
            open(protocol, mechanism).unwrap();
        } else {
            assert_mentions(open(protocol, mechanism).unwrap_err(), ["the feature `kafka-tls`"]);
        }
    }
}
