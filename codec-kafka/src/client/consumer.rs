//! The typed consumer.

use std::fmt;
use std::sync::Arc;
use std::time::{Duration, Instant};

use rdkafka::consumer::Consumer as _;

use super::config::{self, Client};
use super::native::failure;
use super::{ConsumerRecord, Mark, Member, Partition, Raw, RecordMetadata};
use crate::{Deserializer, Error, ErrorKind, Properties, Result, Role, Serdes};

/// How often a busy consumer looks for offsets without records that it has passed. Looking asks another thread.
const PASSING_INTERVAL: Duration = Duration::from_millis(500);

/// How often a poll tries a record whose schema it waits for. The registry spares the store by itself.
const RETRY_INTERVAL: Duration = Duration::from_millis(20);

/// Receives records with keys of type `K` and values of type `V`, as a member of its `group.id`.
///
/// A record counts as done at the next `poll` or at `commit`, and only what is done gets committed.
/// So if the program stops over a record, that one comes again. Call `commit` before a clean exit.
///
/// ```
/// # use std::time::Duration;
/// # use tuplewire_kafka::{BytesSerde, Consumer, Error, Properties, StringSerde};
/// fn print_until_quiet(properties: Properties) -> Result<(), Error> {
///     let mut consumer = Consumer::new(&properties.set("group.id", "printer"), BytesSerde, StringSerde::new())?;
///     consumer.subscribe(["greetings"])?;
///     while let Some(record) = consumer.poll(Duration::from_secs(10))? {
///         println!("{:?}", record.value);
///     }
///     consumer.commit()
/// }
/// ```
pub struct Consumer<K, V> {
    pub(crate) member: Arc<Member>,
    key: Box<dyn Deserializer<K>>,
    value: Box<dyn Deserializer<V>>,
    /// The place of the record that the caller has now.
    handed: Option<(Partition, Mark)>,
    /// The record that the last poll could not decode, and the kind of that error.
    held: Option<(Raw, Mark, ErrorKind)>,
    passed: Instant,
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
        config.set("enable.auto.offset.store", "false");
        let member = Arc::new(Member::new(config)?);
        Ok(Self { member, key, value, handed: None, held: None, passed: Instant::now(), ignored })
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
        self.member.client.subscribe(&names).map_err(failure)
    }

    /// The next record, or `None` if none comes in time.
    ///
    /// # Errors
    /// If the brokers or the registry's schema store are [unavailable](ErrorKind::Unavailable), which may pass, or the
    /// brokers refuse. A record that cannot be decoded fails every poll until [`skip`](Self::skip) is called.
    pub fn poll(&mut self, timeout: Duration) -> Result<Option<ConsumerRecord<K, V>>> {
        let start = Instant::now();
        self.store_handed();
        if start - self.passed > PASSING_INTERVAL {
            self.store_passed();
        }
        let held = self.held.take().map(|(raw, mark, _)| (raw, mark));
        let Some((raw, mark)) = held.map_or_else(|| self.member.poll(timeout), |held| Ok(Some(held)))? else {
            if !timeout.is_zero() {
                self.store_passed();
            }
            return Ok(None);
        };
        let record = loop {
            match self.decode(&raw) {
                Err(error) if error.kind() == ErrorKind::Unavailable && start.elapsed() < timeout => {
                    std::thread::sleep(RETRY_INTERVAL.min(timeout.saturating_sub(start.elapsed())));
                }
                outcome => break outcome.inspect_err(|error| self.held = Some((raw, mark, error.kind())))?,
            }
        };
        self.handed = Some((partition_of(&record.metadata), mark));
        Ok(Some(record))
    }

    /// Moves past a record that cannot be decoded, and returns its bytes.
    ///
    /// It does nothing if the record only waits for a schema store that is down.
    pub fn skip(&mut self) -> Option<ConsumerRecord<Vec<u8>, Vec<u8>>> {
        let (raw, mark, _) = self.held.take_if(|(.., kind)| *kind != ErrorKind::Unavailable)?;
        self.handed = Some((partition_of(&raw.metadata), mark));
        Some(raw)
    }

    /// Commits every record that has been polled, and waits for the broker's answer.
    ///
    /// # Errors
    /// If the broker refuses or does not answer.
    pub fn commit(&mut self) -> Result<()> {
        self.store_handed();
        self.store_passed();
        self.member.commit_stored(true)
    }

    /// The properties that mean nothing here. A warning has named them.
    pub fn ignored_properties(&self) -> &[String] {
        &self.ignored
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
        if let Some((partition, mark)) = self.handed.take() {
            self.member.store([(&partition, mark.after())]);
        }
    }

    /// A transaction ends in a marker with an offset, and a commit before that would show as lag. No record may be handed.
    fn store_passed(&mut self) {
        self.passed = Instant::now();
        let reached = self.member.reached();
        let held = self.held.as_ref().map(|(raw, ..)| partition_of(&raw.metadata));
        let done = reached.iter().filter(|(partition, _)| Some(partition) != held.as_ref());
        self.member.store(done.map(|(partition, mark)| (partition, *mark)));
    }
}

fn partition_of(metadata: &RecordMetadata) -> Partition {
    (metadata.topic.clone(), metadata.partition)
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
