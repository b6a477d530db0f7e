//! Finds a key in the schema topic.
//!
//! The topic is read once, as far as each question needs, and only the offset of each key is kept. Every answer comes after
//! a look at the topic's end, so "not there" is never out of date.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use rdkafka::consumer::{BaseConsumer, Consumer as _};
use rdkafka::error::{KafkaError, RDKafkaErrorCode as Code};
use rdkafka::message::BorrowedMessage;
use rdkafka::{Message, Offset, TopicPartitionList};

use super::{PARTITION, Settings};
use crate::client::context::Context;
use crate::client::native::failure;
use crate::{Error, ErrorKind, Result};

/// With these, the offsets take at most some tens of megabytes.
const MAX_KEYS: usize = 200_000;
const MAX_KEY_LENGTH: usize = 64;

pub(super) struct Reader {
    client: BaseConsumer<Context>,
    settings: Settings,
    /// That of the last record of each key.
    offsets: HashMap<Box<[u8]>, i64>,
    /// The first offset that has not been read.
    next: i64,
}

impl Reader {
    pub fn connect(settings: &Settings) -> Result<Self> {
        let mut config = settings.config.clone();
        // Librdkafka wants a group even for a consumer that never joins it.
        if config.get("group.id").is_none() {
            config.set("group.id", "tuplewire-schemas");
        }
        let client = config
            .set("enable.auto.commit", "false")
            .set("enable.auto.offset.store", "false")
            .set("enable.partition.eof", "true")
            .set("auto.offset.reset", "earliest")
            .set("isolation.level", "read_uncommitted")
            // A topic that a broker creates by itself is not compacted.
            .set("allow.auto.create.topics", "false")
            .set("check.crcs", "true")
            .set("fetch.min.bytes", "1")
            .set("fetch.wait.max.ms", "10")
            .set("queued.max.messages.kbytes", "8192")
            .set("fetch.queue.backoff.ms", "10")
            .create_with_context(Context::of_store())
            .map_err(failure)?;
        Ok(Self { client, settings: settings.clone(), offsets: HashMap::new(), next: 0 })
    }

    pub fn get(&mut self, key: &str) -> Result<Option<String>> {
        let end = self.end()?;
        if end < self.next {
            self.start_over();
        }
        if let Some(text) = self.read_on(end, key)? {
            return Ok(Some(text));
        }
        let Some(&offset) = self.offsets.get(key.as_bytes()) else { return Ok(None) };
        let mut text = None;
        read(&self.client, &self.settings, offset..offset + 1, |record| {
            text = text_of(record, key);
            Ok(())
        })?;
        if text.is_none() {
            self.start_over();
            return Err(Error::new(ErrorKind::Unavailable, "a record has gone since it was read"));
        }
        Ok(text)
    }

    /// For a topic that has been made anew, or has lost records.
    fn start_over(&mut self) {
        self.offsets.clear();
        self.next = 0;
    }

    fn end(&self) -> Result<i64> {
        let watermarks = self.client.fetch_watermarks(&self.settings.topic, PARTITION, self.settings.timeout);
        // Only a poll tells the context why a connection has failed.
        while self.client.poll(Duration::ZERO).is_some() {}
        watermarks.map(|(_, end)| end).map_err(|error| match error.rdkafka_error_code() {
            Some(Code::UnknownPartition | Code::UnknownTopic | Code::UnknownTopicOrPartition) => Error::new(
                ErrorKind::Unavailable,
                "it does not exist; check its name, and that the writers have this store too",
            ),
            _ => self.client.context().explain(error),
        })
    }

    /// Notes the keys up to `end`, and gives the last text of `key` among the records that it has read.
    fn read_on(&mut self, end: i64, key: &str) -> Result<Option<String>> {
        let mut text = None;
        read(&self.client, &self.settings, self.next..end, |record| {
            match (record.key().filter(|key| key.len() <= MAX_KEY_LENGTH), record.payload()) {
                (Some(key), Some(_)) if self.offsets.len() == MAX_KEYS && !self.offsets.contains_key(key) => {
                    let message = format_args!("it has more than {MAX_KEYS} keys; use a topic that has only schemas");
                    return Err(Error::new(ErrorKind::Broker, message));
                }
                (Some(key), Some(_)) => _ = self.offsets.insert(key.into(), record.offset()),
                (Some(key), None) => _ = self.offsets.remove(key),
                (None, _) => {}
            }
            if record.key() == Some(key.as_bytes()) {
                text = text_of(record, key);
            }
            self.next = record.offset() + 1;
            Ok(())
        })?;
        self.next = self.next.max(end);
        Ok(text)
    }
}

/// One bad record is no outage of the whole store, so the registry gets to judge its text.
fn text_of(record: &BorrowedMessage<'_>, key: &str) -> Option<String> {
    let payload = record.payload().filter(|_| record.key() == Some(key.as_bytes()))?;
    Some(String::from_utf8_lossy(payload).into_owned())
}

/// Shows `visit` the records at these offsets. Compaction leaves gaps among them.
fn read(
    client: &BaseConsumer<Context>,
    settings: &Settings,
    offsets: std::ops::Range<i64>,
    mut visit: impl FnMut(&BorrowedMessage<'_>) -> Result<()>,
) -> Result<()> {
    if offsets.is_empty() {
        return Ok(());
    }
    let mut partition = TopicPartitionList::new();
    partition.add_partition_offset(&settings.topic, PARTITION, Offset::Offset(offsets.start)).map_err(failure)?;
    client.assign(&partition).map_err(failure)?;
    let start = Instant::now();
    let outcome = loop {
        let Some(left) = settings.timeout.checked_sub(start.elapsed()) else {
            break Err(client.context().explain(KafkaError::MessageConsumption(Code::OperationTimedOut)));
        };
        match client.poll(left) {
            Some(Ok(record)) if record.offset() >= offsets.end => break Ok(()),
            Some(Ok(record)) => match visit(&record) {
                Ok(()) if record.offset() + 1 < offsets.end => {}
                outcome => break outcome,
            },
            Some(Err(KafkaError::PartitionEOF(_))) => break Ok(()),
            Some(Err(KafkaError::MessageConsumption(Code::GroupAuthorizationFailed))) | None => {}
            Some(Err(error)) => break Err(client.context().explain(error)),
        }
    };
    // Or librdkafka would go on fetching.
    outcome.and(client.unassign().map_err(failure))
}
