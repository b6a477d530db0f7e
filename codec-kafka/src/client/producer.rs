//! The typed producer.

use std::fmt;
use std::time::{Duration, Instant};

use rdkafka::error::{KafkaError, RDKafkaErrorCode};
use rdkafka::message::{Header, OwnedHeaders};
use rdkafka::producer::{BaseRecord, Producer as _, ThreadedProducer};

use super::config::{self, Client};
use super::context::{Context, OnDelivery};
use super::delivery::Unseen;
use super::native::{failure, fatal};
use super::{Delivery, ProducerRecord, RecordMetadata};
use crate::{Error, ErrorKind, Properties, Result, Role, Serdes, Serializer};

/// Librdkafka signals neither room in its queue nor an empty one.
const POLL: Duration = Duration::from_millis(2);

/// Sends records with keys of type `K` and values of type `V`. Threads can share it.
///
/// Dropping it waits for the records that are under way.
///
/// ```
/// # use tuplewire_kafka::{MockCluster, Producer, ProducerRecord, StringSerde, VoidSerde};
/// let cluster = MockCluster::new()?;
/// let producer = Producer::new(&cluster.properties(), VoidSerde, StringSerde::new())?;
/// let sent = producer.send(&ProducerRecord::to("greetings").value("hello".to_owned()))?.wait()?;
/// assert_eq!(sent.offset, 0);
/// # Ok::<(), tuplewire_kafka::Error>(())
/// ```
pub struct Producer<K, V> {
    client: ThreadedProducer<Context>,
    key: Box<dyn Serializer<K>>,
    value: Box<dyn Serializer<V>>,
    max_block: Duration,
    unseen: Unseen,
    ignored: Vec<String>,
}

impl<K, V> Producer<K, V> {
    /// A producer with these serializers, which it configures.
    ///
    /// # Errors
    /// If `bootstrap.servers` is missing, or a property cannot be used. No broker is needed yet.
    pub fn new(
        properties: &Properties,
        mut key: impl Serializer<K> + 'static,
        mut value: impl Serializer<V> + 'static,
    ) -> Result<Self> {
        key.configure(properties, Role::Key)?;
        value.configure(properties, Role::Value)?;
        Self::connect(properties, Box::new(key), Box::new(value))
    }

    /// A producer with the serializers that `key.serializer` and `value.serializer` name.
    ///
    /// # Errors
    /// As [`new`](Self::new) and [`Serdes::serializer`].
    pub fn from_properties(properties: &Properties, serdes: &Serdes) -> Result<Self>
    where
        K: 'static,
        V: 'static,
    {
        Self::connect(
            properties,
            serdes.serializer(properties, Role::Key)?,
            serdes.serializer(properties, Role::Value)?,
        )
    }

    fn connect(properties: &Properties, key: Box<dyn Serializer<K>>, value: Box<dyn Serializer<V>>) -> Result<Self> {
        let max_block = properties.get("max.block.ms").map_or(Ok(60_000), str::parse).map(Duration::from_millis);
        let max_block = max_block
            .map_err(|why| Error::new(ErrorKind::Config, format_args!("the property `max.block.ms`: {why}")))?;
        let (mut config, ignored) = config::of(properties, Client::Producer)?;
        // Without a report for every record, a send would never complete.
        let client = config
            .set("delivery.report.only.error", "false")
            .create_with_context(Context::default())
            .map_err(failure)?;
        Ok(Self { client, key, value, max_block, unseen: Unseen::default(), ignored })
    }

    /// Serializes a record and queues it. While the queue is full, it blocks for up to `max.block.ms`.
    ///
    /// # Errors
    /// If a serializer fails, the record is too large, or the queue stays full.
    pub fn send(&self, record: &ProducerRecord<K, V>) -> Result<Delivery> {
        let (delivery, complete) = Delivery::new(self.unseen.clone());
        self.send_then(record, complete).map(|()| delivery)
    }

    /// `on_delivery` is called if, and only if, this succeeds.
    pub(crate) fn send_then(
        &self,
        record: &ProducerRecord<K, V>,
        on_delivery: impl FnOnce(Result<RecordMetadata>) + Send + 'static,
    ) -> Result<()> {
        let topic = &record.topic;
        let mut headers = record.headers.clone();
        let refused = |error: Error| error.within(format_args!("cannot send to {topic:?}"));
        if topic.contains('\0')
            || record.partition.is_some_and(|partition| partition.cast_signed() < 0)
            || record.timestamp.is_some_and(|time| time <= 0)
        {
            return Err(refused(Error::custom(
                "the topic has a NUL, the partition is past 2^31, or the timestamp is not above zero",
            )));
        }
        let key = self
            .key
            .serialize(topic, &mut headers, record.key.as_ref())
            .map_err(|error| refused(error.within("the key")))?;
        let value = self
            .value
            .serialize(topic, &mut headers, record.value.as_ref())
            .map_err(|error| refused(error.within("the value")))?;
        let add = |all: OwnedHeaders, (key, value): &(String, Option<Vec<u8>>)| {
            all.insert(Header { key, value: value.as_ref() })
        };
        let mut native: BaseRecord<'_, [u8], [u8], Box<OnDelivery>> = BaseRecord {
            topic,
            partition: record.partition.map(u32::cast_signed),
            payload: value.as_deref(),
            key: key.as_deref(),
            timestamp: record.timestamp,
            headers: (!headers.is_empty()).then(|| headers.iter().fold(OwnedHeaders::new(), add)),
            delivery_opaque: Box::new(OnDelivery::new(Box::new(on_delivery))),
        };
        let start = Instant::now();
        loop {
            native = match self.client.send(native) {
                Ok(()) => return Ok(()),
                Err((KafkaError::MessageProduction(RDKafkaErrorCode::QueueFull), native))
                    if start.elapsed() < self.max_block =>
                {
                    native
                }
                Err((error, _)) => return Err(refused(self.fatal_error().unwrap_or_else(|| failure(error)))),
            };
            std::thread::sleep(POLL);
        }
    }

    /// Why it will never send again, if it has come to that.
    pub(crate) fn fatal_error(&self) -> Option<Error> {
        self.client.client().fatal_error().map(|(code, why)| fatal(format_args!("{code}: {why}")))
    }

    /// Waits until every record has been acknowledged or has failed.
    ///
    /// # Errors
    /// With the first failure, since the last call, of a record whose [`Delivery`] was dropped.
    pub fn flush(&self) -> Result<()> {
        while self.client.flush(POLL).is_err() && self.client.in_flight_count() > 0 {}
        self.unseen.lock().take().map_or(Ok(()), Err)
    }

    /// The properties that mean nothing here. A warning has named them.
    pub fn ignored_properties(&self) -> &[String] {
        &self.ignored
    }
}

impl<K, V> Drop for Producer<K, V> {
    fn drop(&mut self) {
        // Rdkafka's own drop throws away what is still queued. A failure has been warned of.
        let _ = self.flush();
        self.key.close();
        self.value.close();
    }
}

impl<K, V> fmt::Debug for Producer<K, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Producer").finish_non_exhaustive()
    }
}
