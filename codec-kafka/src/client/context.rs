//! What librdkafka calls back.

use parking_lot::Mutex;
use rdkafka::ClientContext;
use rdkafka::consumer::{BaseConsumer, ConsumerContext, Rebalance};
use rdkafka::error::{KafkaError, RDKafkaErrorCode};
use rdkafka::producer::{DeliveryResult, ProducerContext};

use super::RecordMetadata;
use super::native::failure;
use crate::{ErrorKind, Result};

/// A topic and a partition's number.
pub(crate) type Partition = (String, u32);

/// Hears how one send ended, on the producer's own thread.
pub(super) type OnDelivery = Mutex<Box<dyn FnOnce(Result<RecordMetadata>) + Send>>;

#[derive(Default)]
pub(super) struct Context {
    /// Why the last connection or fetch failed. An error code by itself does not say.
    trouble: Mutex<String>,
    /// The partitions that rebalances have taken away, until somebody asks.
    pub revoked: Mutex<Vec<Partition>>,
}

impl Context {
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
    fn error(&self, error: KafkaError, reason: &str) {
        if error.rdkafka_error_code() != Some(RDKafkaErrorCode::AllBrokersDown) {
            let mut trouble = self.trouble.lock();
            if std::mem::replace(&mut *trouble, reason.to_owned()).is_empty() {
                tuplewire_core::warn(format_args!("Kafka: {reason}"));
            }
        }
    }
}

impl ProducerContext for Context {
    type DeliveryOpaque = Box<OnDelivery>;

    fn delivery(&self, outcome: &DeliveryResult<'_>, on_delivery: Box<OnDelivery>) {
        on_delivery.into_inner()(outcome.as_ref().map(RecordMetadata::of).map_err(|(error, message)| {
            self.explain(error.clone())
                .within(format_args!("a record for {:?} was not acknowledged", rdkafka::Message::topic(message)))
        }));
    }
}

impl ConsumerContext for Context {
    fn pre_rebalance(&self, _: &BaseConsumer<Self>, rebalance: &Rebalance<'_>) {
        if let Rebalance::Revoke(partitions) = rebalance {
            let mut revoked = self.revoked.lock();
            revoked.extend(
                partitions
                    .elements()
                    .iter()
                    .map(|element| (element.topic().to_owned(), element.partition().cast_unsigned())),
            );
        }
    }
}
