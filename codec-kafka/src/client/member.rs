//! A consumer of bytes, which threads can share.

use std::time::{Duration, Instant};

use rdkafka::consumer::{BaseConsumer, CommitMode, Consumer as _};
use rdkafka::error::{KafkaError, RDKafkaErrorCode};
use rdkafka::{ClientConfig, Message};

use super::context::Context;
use super::native::failure;
use super::{ConsumerRecord, Mark, Partition, RecordMetadata, headers, leader_epochs};
use crate::{Error, Result};

pub(crate) type Raw = ConsumerRecord<Vec<u8>, Vec<u8>>;

pub(crate) struct Member {
    pub(super) client: BaseConsumer<Context>,
    #[cfg(feature = "topology")]
    pub(super) config: ClientConfig,
}

impl Member {
    pub(super) fn new(config: ClientConfig) -> Result<Self> {
        Ok(Self {
            client: config.create_with_context(Context::default()).map_err(failure)?,
            #[cfg(feature = "topology")]
            config,
        })
    }

    pub fn poll(&self, timeout: Duration) -> Result<Option<(Raw, Mark)>> {
        let start = Instant::now();
        // Rdkafka also returns nothing after a rebalance or a commit, however much time is left.
        let message = loop {
            match self.client.poll(timeout.saturating_sub(start.elapsed())) {
                Some(Ok(message)) => break message,
                Some(Err(KafkaError::PartitionEOF(_))) | None if start.elapsed() < timeout => {}
                Some(Err(KafkaError::PartitionEOF(_))) | None => return Ok(None),
                Some(Err(error)) => return Err(self.explain(error)),
            }
        };
        let raw = ConsumerRecord {
            metadata: RecordMetadata::of(&message),
            key: message.key().map(Vec::from),
            value: message.payload().map(Vec::from),
            headers: headers::of(&message),
        };
        Ok(Some((raw, Mark::of(&message))))
    }

    /// For each partition that it has read from, the place after all that polls have returned or passed over. What
    /// they pass over is the markers of transactions, and aborted records.
    pub fn reached(&self) -> Vec<(Partition, Mark)> {
        self.client.position().map(|list| leader_epochs::marks_in(&list)).unwrap_or_default()
    }

    /// Notes where the group is to resume. Librdkafka refuses that for a partition that is no longer ours.
    pub fn store<'a>(&self, marks: impl IntoIterator<Item = (&'a Partition, Mark)>) {
        let _ = self.client.store_offsets(&leader_epochs::list_of(marks));
    }

    /// If it does not `wait`, a refusal comes as a warning at a later poll.
    pub fn commit_stored(&self, wait: bool) -> Result<()> {
        match self.client.commit_consumer_state(if wait { CommitMode::Sync } else { CommitMode::Async }) {
            Err(error) if error.rdkafka_error_code() != Some(RDKafkaErrorCode::NoOffset) => Err(self.explain(error)),
            _ => Ok(()),
        }
    }

    pub(super) fn explain(&self, error: KafkaError) -> Error {
        self.client.context().explain(error)
    }
}
