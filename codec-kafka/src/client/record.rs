//! Records on their way to a broker, and back.

use crate::Headers;

/// A record to send.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
#[non_exhaustive]
pub struct ProducerRecord<K, V> {
    /// Its topic.
    pub topic: String,
    /// Its key.
    pub key: Option<K>,
    /// Its value, or `None` for a tombstone.
    pub value: Option<V>,
    /// Its partition, or `None` for that of its key.
    pub partition: Option<u32>,
    /// Its time in milliseconds since 1970, or `None` for when it is sent.
    pub timestamp: Option<i64>,
    /// Its headers.
    pub headers: Headers,
}

impl<K, V> ProducerRecord<K, V> {
    /// A record for `topic` with no key and no value. Left without a value, it is a tombstone.
    pub fn to(topic: impl Into<String>) -> Self {
        Self { topic: topic.into(), key: None, value: None, partition: None, timestamp: None, headers: Headers::new() }
    }

    /// Sets the key, which picks the partition as in Java.
    pub fn key(self, key: K) -> Self {
        Self { key: Some(key), ..self }
    }

    /// Sets the value.
    pub fn value(self, value: V) -> Self {
        Self { value: Some(value), ..self }
    }

    /// Sets the partition, whatever the key.
    pub fn partition(self, partition: u32) -> Self {
        Self { partition: Some(partition), ..self }
    }

    /// Sets the time in milliseconds since 1970, above zero. Default: when it is sent.
    pub fn timestamp(self, milliseconds: i64) -> Self {
        Self { timestamp: Some(milliseconds), ..self }
    }

    /// Adds a header.
    pub fn header(mut self, name: impl Into<String>, value: impl Into<Vec<u8>>) -> Self {
        self.headers.push((name.into(), Some(value.into())));
        self
    }
}

/// Where a record is stored.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RecordMetadata {
    /// Its topic.
    pub topic: String,
    /// Its partition.
    pub partition: u32,
    /// Its offset. It is negative for a record that was sent with `acks=0`.
    pub offset: i64,
    /// Its time in milliseconds since 1970.
    pub timestamp: Option<i64>,
}

impl RecordMetadata {
    pub(super) fn of(message: &impl rdkafka::Message) -> Self {
        let partition = message.partition().cast_unsigned();
        let offset = message.offset();
        let timestamp = message.timestamp().to_millis();
        Self { topic: message.topic().to_owned(), partition, offset, timestamp }
    }
}

/// A record that was received.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ConsumerRecord<K, V> {
    /// Where it is stored.
    pub metadata: RecordMetadata,
    /// Its key.
    pub key: Option<K>,
    /// Its value, or `None` for a tombstone.
    pub value: Option<V>,
    /// Its headers.
    pub headers: Headers,
}
