//! A schema store in a compacted topic. Its records are in partition 0, and have the key and the text in UTF-8.

mod reading;
mod topic;
mod writing;

use std::time::Duration;
use std::{fmt, io};

use parking_lot::Mutex;
use rdkafka::ClientConfig;
use tuplewire_core::SchemaStore;

use self::reading::Reader;
use self::writing::Writer;
use super::config::{self, Client};
use crate::{Error, ErrorKind, Properties, Result};

const PARTITION: i32 = 0;

/// A [`SchemaStore`] in a compacted Kafka topic, which all the programs share.
///
/// The first writer creates the topic. To a reader, a topic that is missing is a store that is down.
///
/// ```
/// # use tuplewire_core::Registry;
/// # use tuplewire_kafka::{MockCluster, TopicStore};
/// # let cluster = MockCluster::new()?;
/// # let properties = cluster.properties();
/// let registry = Registry::builder().schema_store(TopicStore::new(&properties, "schemas")?).build()?;
/// registry.encode(&("word", 1u32))?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct TopicStore {
    settings: Settings,
    reader: Mutex<Option<Reader>>,
    writer: Mutex<Option<Writer>>,
}

#[derive(Clone)]
struct Settings {
    config: ClientConfig,
    topic: String,
    timeout: Duration,
}

impl TopicStore {
    /// Names the topic. It connects when it is first used, and the properties may be those of your producer or consumer.
    ///
    /// # Errors
    /// If `bootstrap.servers` is missing, or a property or the topic's name cannot be used.
    pub fn new(properties: &Properties, topic: &str) -> Result<Self> {
        if topic.is_empty() || !topic.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c)) {
            let message = format_args!("{topic:?} is no name for a topic; use letters, digits, `.`, `_` and `-`");
            return Err(Error::new(ErrorKind::Config, message));
        }
        let (config, _) = config::of(properties, Client::Store)?;
        let settings = Settings { config, topic: topic.to_owned(), timeout: Duration::from_secs(10) };
        Ok(Self { settings, reader: Mutex::default(), writer: Mutex::default() })
    }

    /// How long it waits for each answer of the brokers. The default is 10 s.
    #[must_use]
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.settings.timeout = timeout.clamp(Duration::from_millis(10), Duration::from_secs(300));
        self
    }

    /// Calls `act` on a client, which is made on its first use.
    fn with<C, T>(
        &self,
        slot: &Mutex<Option<C>>,
        connect: fn(&Settings) -> Result<C>,
        act: impl FnOnce(&mut C) -> Result<T>,
    ) -> io::Result<T> {
        let mut slot = slot.lock();
        let client = slot.take().map_or_else(|| connect(&self.settings), Ok);
        let outcome = client.and_then(|client| act(slot.insert(client)));
        outcome.map_err(|error| io::Error::other(error.within(format_args!("topic {:?}", self.settings.topic))))
    }
}

impl SchemaStore for TopicStore {
    fn get(&self, key: &str) -> io::Result<Option<String>> {
        self.with(&self.reader, Reader::connect, |reader| reader.get(key))
    }

    fn put(&self, key: &str, text: &str) -> io::Result<()> {
        self.with(&self.writer, Writer::connect, |writer| writer.put(key, text))
    }
}

impl fmt::Debug for TopicStore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TopicStore").field("topic", &self.settings.topic).finish_non_exhaustive()
    }
}
