//! The bolt that writes to Kafka.

use std::fmt;

use tuplewire_topology::{Bolt, Collector, Result, Tuple};

use crate::{Producer, ProducerRecord};

type Translate<K, V> = Box<dyn FnMut(&Tuple<'_>) -> Result<ProducerRecord<K, V>>>;

/// Sends a record for each tuple, and acks the tuple only after the broker has acknowledged the record.
///
/// A record that fails fails its tuple. If that is untracked, or the producer cannot go on, the topology stops.
///
/// ```
/// # use tuplewire_kafka::{KafkaBolt, Producer, ProducerRecord, Properties, StringSerde, VoidSerde};
/// # let mut topology = tuplewire_topology::Topology::builder("greetings");
/// let properties = Properties::new().set("bootstrap.servers", "localhost:9092");
/// topology
///     .bolt("out", 2, move |_| {
///         let producer = Producer::new(&properties, VoidSerde, StringSerde::new())?;
///         Ok(KafkaBolt::new(producer, |tuple| Ok(ProducerRecord::to("greetings").value(tuple.get::<String>("text")?))))
///     })
///     .shuffle("in");
/// ```
pub struct KafkaBolt<K, V> {
    producer: Producer<K, V>,
    translate: Translate<K, V>,
}

impl<K, V> KafkaBolt<K, V> {
    /// A bolt that sends what `translate` makes of each tuple.
    pub fn new(
        producer: Producer<K, V>,
        translate: impl FnMut(&Tuple<'_>) -> Result<ProducerRecord<K, V>> + 'static,
    ) -> Self {
        Self { producer, translate: Box::new(translate) }
    }
}

impl<K, V> Bolt for KafkaBolt<K, V> {
    fn execute(&mut self, input: &Tuple<'_>, out: &mut Collector) -> Result<()> {
        let record = (self.translate)(input)?;
        // Shared, because the producer refuses some records at once and others later.
        let held = std::sync::Arc::new(parking_lot::Mutex::new(Some(out.hold())));
        let settle = move |outcome: crate::Result<()>| match (held.lock().take(), outcome) {
            (Some(held), Ok(())) => held.ack(),
            (Some(held), Err(error)) => held.fail(error),
            (None, _) => {}
        };
        let on_delivery = settle.clone();
        if let Err(error) = self.producer.send_then(&record, move |outcome| on_delivery(outcome.map(drop))) {
            if let Some(cause) = self.producer.fatal_error() {
                return out.abort(cause);
            }
            settle(Err(error));
        }
        Ok(())
    }

    fn finish(&mut self, _: &mut Collector) -> Result<()> {
        Ok(self.producer.flush()?)
    }
}

impl<K, V> fmt::Debug for KafkaBolt<K, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("KafkaBolt").finish_non_exhaustive()
    }
}
