//! Kafka for tuplewire. Depend on the `tuplewire` crate, which re-exports it as `tuplewire::kafka`.

#[cfg(feature = "client")]
mod client;
mod error;
mod properties;
#[cfg(feature = "client")]
mod properties_file;
mod serdes;
#[cfg(all(feature = "client", feature = "topology"))]
mod stream;

#[cfg(feature = "client")]
pub use client::{
    Consumer, ConsumerRecord, Delivery, MockCluster, Producer, ProducerRecord, RecordMetadata, TopicStore,
};
pub use error::{Error, ErrorKind, Result};
pub use properties::Properties;
pub use serdes::{
    BooleanSerde, BytesSerde, Deserializer, DoubleSerde, FloatSerde, Headers, IntegerSerde, ListSerde, LongSerde,
    RegistrySerde, Role, Serdes, Serializer, ShortSerde, StringSerde, UuidSerde, ValueSerde, VoidSerde,
};
#[cfg(all(feature = "client", feature = "topology"))]
pub use stream::{KafkaBolt, KafkaSpout, Undecodable};

/// The partition that Java's client picks for a serialized key.
///
/// # Panics
/// If `partitions` is zero.
pub fn partition(key: &[u8], partitions: u32) -> u32 {
    (murmur2::murmur2(key, murmur2::KAFKA_SEED) & 0x7fff_ffff) % partitions
}
