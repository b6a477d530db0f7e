//! A producer that will never send again.

use rdkafka::types::{RDKafkaApiKey, RDKafkaRespErr};
use tuplewire_kafka::{ErrorKind, KafkaBolt, Producer, ProducerRecord, VoidSerde};
use tuplewire_topology::{Config, Next, Result, Spout, SpoutCollector, Topology};

use crate::{Broker, assert_mentions};

fn refusing() -> Broker {
    let broker = Broker::new(1);
    let refusal = RDKafkaRespErr::RD_KAFKA_RESP_ERR_CLUSTER_AUTHORIZATION_FAILED;
    broker.mock.request_errors(RDKafkaApiKey::InitProducerId, &[refusal]);
    broker
}

#[test]
fn every_send_tells_the_cause_of_a_fatal_error() {
    let broker = refusing();
    let producer = Producer::new(&broker.properties(), VoidSerde, VoidSerde).unwrap();
    for _ in 0..2 {
        let error = producer.send(&ProducerRecord::to("in")).and_then(|delivery| delivery.wait()).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Broker);
        assert_mentions(error, ["the producer cannot go on", "Cluster authorization failed"]);
    }
    producer.flush().unwrap();
}

#[test]
fn a_fatal_error_stops_the_topology_although_the_spout_would_try_for_ever() {
    struct Endless;
    impl Spout for Endless {
        fn next(&mut self, out: &mut SpoutCollector) -> Result<Next> {
            out.emit_tracked(0, (1,))?;
            Ok(Next::More)
        }
    }
    let broker = refusing();
    let (mut topology, properties) = (Topology::builder("fatal"), broker.properties());
    topology.spout("in", 1, |_| Ok(Endless)).emits(["number"]);
    let producer = move || Producer::new(&properties, VoidSerde, VoidSerde);
    topology.bolt("out", 1, move |_| Ok(KafkaBolt::new(producer()?, |_| Ok(ProducerRecord::to("in"))))).shuffle("in");
    let error = topology.build().unwrap().run_local(Config::default().max_pending(1)).unwrap_err();
    assert_mentions(error, ["the producer cannot go on", "Cluster authorization failed"]);
}
