//! The typed consumer.

use std::fmt;
use std::time::{Duration, Instant};

use rdkafka::consumer::{BaseConsumer, CommitMode, Consumer as _};
use rdkafka::error::{KafkaError, RDKafkaErrorCode};
use rdkafka::{Message, Offset, TopicPartitionList};

use super::config::{self, Client};
use super::context::{Context, Partition};
use super::native::failure;
use super::{ConsumerRecord, RecordMetadata};
use crate::{Deserializer, Error, ErrorKind, Properties, Result, Role, Serdes};

type Raw = ConsumerRecord<Vec<u8>, Vec<u8>>;

/// How often a poll tries a record whose schema it waits for. The registry spares the store by itself.
const RETRY_INTERVAL: Duration = Duration::from_millis(20);

/// Receives records with keys of type `K` and values of type `V`, as a member of its `group.id`.
///
/// A record counts as done at the next `poll` or at `commit`, and only what is done gets committed.
/// So one whose handling fails comes again. Call `commit` before a clean exit.
pub struct Consumer<K, V> {
    pub(super) client: BaseConsumer<Context>,
    #[cfg(feature = "topology")]
    pub(super) config: rdkafka::ClientConfig,
    key: Box<dyn Deserializer<K>>,
    value: Box<dyn Deserializer<V>>,
    /// The record that the caller has now.
    handed: Option<RecordMetadata>,
    /// The record that the last poll could not decode, and the kind of that error.
    held: Option<(Raw, ErrorKind)>,
    ignored: Vec<String>,
}

impl<K, V> Consumer<K, V> {
    /// A consumer with these deserializers, which it configures.
    ///
    /// # Errors
    /// If `bootstrap.servers` or `group.id` is missing, or a property cannot be used.
    pub fn new(
        properties: &Properties,
        mut key: impl Deserializer<K> + 'static,
        mut value: impl Deserializer<V> + 'static,
    ) -> Result<Self> {
        key.configure(properties, Role::Key)?;
        value.configure(properties, Role::Value)?;
        Self::connect(properties, Box::new(key), Box::new(value))
    }

    /// A consumer with the deserializers that `key.deserializer` and `value.deserializer` name.
    ///
    /// # Errors
    /// As [`new`](Self::new) and [`Serdes::deserializer`].
    pub fn from_properties(properties: &Properties, serdes: &Serdes) -> Result<Self>
    where
        K: 'static,
        V: 'static,
    {
        Self::connect(
            properties,
            serdes.deserializer(properties, Role::Key)?,
            serdes.deserializer(properties, Role::Value)?,
        )
    }

    fn connect(
        properties: &Properties,
        key: Box<dyn Deserializer<K>>,
        value: Box<dyn Deserializer<V>>,
    ) -> Result<Self> {
        if properties.get("group.id").is_none_or(str::is_empty) {
            return Err(Error::new(ErrorKind::Config, "the property `group.id` is missing"));
        }
        let (mut config, ignored) = config::of(properties, Client::Consumer)?;
        // Librdkafka would store an offset when it hands the record over, before anything was done with it.
        let client =
            config.set("enable.auto.offset.store", "false").create_with_context(Context::default()).map_err(failure)?;
        Ok(Self {
            client,
            #[cfg(feature = "topology")]
            config,
            key,
            value,
            handed: None,
            held: None,
            ignored,
        })
    }

    /// Replaces the topics that it reads.
    ///
    /// # Errors
    /// If the list is empty or a name cannot be used.
    pub fn subscribe(&self, topics: impl IntoIterator<Item = impl AsRef<str>>) -> Result<()> {
        let topics: Vec<_> = topics.into_iter().collect();
        let names: Vec<_> = topics.iter().map(AsRef::as_ref).collect();
        if names.iter().any(|name| name.contains('\0')) {
            return Err(Error::new(ErrorKind::Config, "a topic's name has a NUL"));
        }
        self.client.subscribe(&names).map_err(failure)
    }

    /// The next record, or `None` if none comes in time.
    ///
    /// # Errors
    /// If the brokers or the registry's schema store are [unavailable](ErrorKind::Unavailable), which may pass, or the
    /// brokers refuse. A record that cannot be decoded fails every poll until [`skip`](Self::skip) is called.
    pub fn poll(&mut self, timeout: Duration) -> Result<Option<ConsumerRecord<K, V>>> {
        let start = Instant::now();
        self.store_handed();
        self.take_revoked();
        let Some(raw) = self.held.take().map_or_else(|| self.poll_raw(timeout), |(raw, _)| Ok(Some(raw)))? else {
            return Ok(None);
        };
        let record = loop {
            match self.decode(&raw) {
                Err(error) if error.kind() == ErrorKind::Unavailable && start.elapsed() < timeout => {
                    std::thread::sleep(RETRY_INTERVAL.min(timeout.saturating_sub(start.elapsed())));
                }
                outcome => break outcome.inspect_err(|error| self.held = Some((raw, error.kind())))?,
            }
        };
        self.handed = Some(record.metadata.clone());
        Ok(Some(record))
    }

    /// Moves past a record that cannot be decoded, and returns its bytes.
    ///
    /// It does nothing if the record only waits for a schema store that is down.
    pub fn skip(&mut self) -> Option<ConsumerRecord<Vec<u8>, Vec<u8>>> {
        let (raw, _) = self.held.take_if(|(_, kind)| *kind != ErrorKind::Unavailable)?;
        self.handed = Some(raw.metadata.clone());
        Some(raw)
    }

    /// Commits every record that has been polled, and waits for the broker's answer.
    ///
    /// # Errors
    /// If the broker refuses or does not answer.
    pub fn commit(&mut self) -> Result<()> {
        self.store_handed();
        self.commit_stored(true)
    }

    /// The properties that mean nothing here. A warning has named them.
    pub fn ignored_properties(&self) -> &[String] {
        &self.ignored
    }

    pub(crate) fn poll_raw(&self, timeout: Duration) -> Result<Option<Raw>> {
        let start = Instant::now();
        // Rdkafka also returns nothing after a rebalance or a commit, however much time is left.
        let message = loop {
            match self.client.poll(timeout.saturating_sub(start.elapsed())) {
                Some(Ok(message)) => break message,
                Some(Err(KafkaError::PartitionEOF(_))) | None if start.elapsed() < timeout => {}
                Some(Err(KafkaError::PartitionEOF(_))) | None => return Ok(None),
                Some(Err(error)) => return Err(self.client.context().explain(error)),
            }
        };
        Ok(Some(ConsumerRecord {
            metadata: RecordMetadata::of(&message),
            key: message.key().map(Vec::from),
            value: message.payload().map(Vec::from),
            headers: super::headers::of(&message),
        }))
    }

    pub(crate) fn decode(&self, raw: &Raw) -> Result<ConsumerRecord<K, V>> {
        fn half<T>(
            raw: &Raw,
            role: Role,
            bytes: Option<&[u8]>,
            deserializer: &dyn Deserializer<T>,
        ) -> Result<Option<T>> {
            let RecordMetadata { topic, partition, offset, .. } = &raw.metadata;
            let decoded = bytes.map_or(Ok(None), |bytes| deserializer.deserialize(topic, &raw.headers, Some(bytes)));
            decoded.map_err(|error| {
                error.within(format_args!("the {role} cannot be decoded")).at(topic, *partition, *offset)
            })
        }
        let key = half(raw, Role::Key, raw.key.as_deref(), &*self.key)?;
        let value = half(raw, Role::Value, raw.value.as_deref(), &*self.value)?;
        Ok(ConsumerRecord { metadata: raw.metadata.clone(), key, value, headers: raw.headers.clone() })
    }

    fn store_handed(&mut self) {
        if let Some(RecordMetadata { topic, partition, offset, .. }) = self.handed.take() {
            self.store(&(topic, partition), offset + 1);
        }
    }

    /// Notes where the group is to resume. Librdkafka refuses that for a partition that is no longer ours.
    pub(crate) fn store(&self, (topic, partition): &Partition, next: i64) {
        let mut offsets = TopicPartitionList::new();
        let _ = offsets
            .add_partition_offset(topic, partition.cast_signed(), Offset::Offset(next))
            .and_then(|()| self.client.store_offsets(&offsets));
    }

    pub(crate) fn commit_stored(&self, wait: bool) -> Result<()> {
        match self.client.commit_consumer_state(if wait { CommitMode::Sync } else { CommitMode::Async }) {
            Err(error) if error.rdkafka_error_code() != Some(RDKafkaErrorCode::NoOffset) => {
                Err(self.client.context().explain(error))
            }
            _ => Ok(()),
        }
    }

    pub(crate) fn take_revoked(&self) -> Vec<Partition> {
        std::mem::take(&mut self.client.context().revoked.lock())
    }
}

impl<K, V> Drop for Consumer<K, V> {
    fn drop(&mut self) {
        self.key.close();
        self.value.close();
    }
}

impl<K, V> fmt::Debug for Consumer<K, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Consumer").finish_non_exhaustive()
    }
}
