//! What librdkafka calls back.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;
use rdkafka::ClientContext;
use rdkafka::TopicPartitionList;
use rdkafka::client::DefaultClientContext;
use rdkafka::config::RDKafkaLogLevel as Level;
use rdkafka::consumer::{BaseConsumer, CommitMode, Consumer as _, ConsumerContext, Rebalance};
use rdkafka::error::{KafkaError, RDKafkaErrorCode as Code};
use rdkafka::producer::{DeliveryResult, ProducerContext};

use super::native::{failure, fatal};
use super::warnings::Warnings;
use super::{Mark, RecordMetadata, leader_epochs};
use crate::{ErrorKind, Result};

/// A topic and a partition's number.
pub(crate) type Partition = (String, u32);

/// Hears how one send ended, on the producer's own thread.
pub(super) type OnDelivery = Mutex<Box<dyn FnOnce(Result<RecordMetadata>) + Send>>;

/// Hears, within a poll, that a partition is taken away. It says where the next owner is to resume.
type OnRevoke = Box<dyn Fn(&Partition) -> Option<Mark> + Send + Sync>;

#[derive(Default)]
pub(super) struct Context {
    /// Why the last connection or fetch failed. An error code by itself does not say.
    trouble: Mutex<String>,
    warnings: Warnings,
    /// Whether the properties are another client's, so that some are bound to be of no use.
    has_borrowed_properties: bool,
    pub on_revoke: OnceLock<OnRevoke>,
    /// Whether the group has ever told the consumer its partitions, which may be none.
    pub has_joined: AtomicBool,
}

impl Context {
    pub fn of_store() -> Self {
        Self { has_borrowed_properties: true, ..Self::default() }
    }

    pub fn explain(&self, error: KafkaError) -> crate::Error {
        let is_of_poll = matches!(error, KafkaError::MessageConsumption(_) | KafkaError::MessageConsumptionFatal(_));
        match (failure(error), &*self.trouble.lock()) {
            (error, trouble) if (is_of_poll || error.kind() == ErrorKind::Unavailable) && !trouble.is_empty() => {
                crate::Error::new(error.kind(), format_args!("{error}; the last trouble was: {trouble}"))
            }
            (error, _) => error,
        }
    }
}

impl ClientContext for Context {
    fn log(&self, level: Level, facility: &str, message: &str) {
        match (level, facility) {
            // A connection's failure that matters comes to `error` as well.
            (Level::Notice | Level::Info | Level::Debug, _) | (_, "FAIL" | "FATAL") => {
                DefaultClientContext.log(level, facility, message);
            }
            (_, "CONFWARN") if self.has_borrowed_properties => {}
            (_, "CONFWARN") => self.warnings.warn(message, message),
            _ => self.warnings.warn(facility, message),
        }
    }

    fn error(&self, error: KafkaError, reason: &str) {
        if !matches!(error.rdkafka_error_code(), Some(Code::AllBrokersDown | Code::PartitionEOF)) {
            reason.clone_into(&mut self.trouble.lock());
            self.warnings.warn(&error.to_string(), reason);
        }
    }
}

impl ProducerContext for Context {
    type DeliveryOpaque = Box<OnDelivery>;

    fn delivery(&self, outcome: &DeliveryResult<'_>, on_delivery: Box<OnDelivery>) {
        on_delivery.into_inner()(outcome.as_ref().map(RecordMetadata::of).map_err(|(error, message)| {
            let error = match error.rdkafka_error_code() {
                // We never purge. Librdkafka does after a fatal error, which it has just reported.
                Some(Code::PurgeQueue | Code::PurgeInflight) => fatal(self.trouble.lock()),
                _ => self.explain(error.clone()),
            };
            error.within(format_args!("a record for {:?} was not acknowledged", rdkafka::Message::topic(message)))
        }));
    }
}

impl ConsumerContext for Context {
    fn post_rebalance(&self, _: &BaseConsumer<Self>, rebalance: &Rebalance<'_>) {
        self.has_joined.fetch_or(matches!(rebalance, Rebalance::Assign(_)), Ordering::Relaxed);
    }

    fn pre_rebalance(&self, client: &BaseConsumer<Self>, rebalance: &Rebalance<'_>) {
        let (Rebalance::Revoke(list), Some(on_revoke)) = (rebalance, self.on_revoke.get()) else { return };
        let partitions = partitions_in(list);
        let marks = partitions.iter().filter_map(|partition| Some((partition, on_revoke(partition)?)));
        // Librdkafka waits for the answer before it joins again or leaves, and logs a refusal.
        let _ = client
            .store_offsets(&leader_epochs::list_of(marks))
            .and_then(|()| client.commit_consumer_state(CommitMode::Async));
    }
}

pub(super) fn partitions_in(list: &TopicPartitionList) -> Vec<Partition> {
    list.elements().iter().map(|it| (it.topic().to_owned(), it.partition().cast_unsigned())).collect()
}
