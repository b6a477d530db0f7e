//! From librdkafka's errors to ours.

use rdkafka::error::{KafkaError, RDKafkaErrorCode as Code};

use crate::{Error, ErrorKind};

/// The error of a producer that will never send again.
pub(super) fn fatal(cause: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Broker, format_args!("the producer cannot go on: {cause}"))
}

pub(super) fn failure(error: KafkaError) -> Error {
    let (kind, fix) = match (&error, error.rdkafka_error_code()) {
        // Its own text would show the value, which may be a password.
        (KafkaError::ClientConfig(_, why, ..) | KafkaError::ClientCreation(why), _) => {
            return Error::new(ErrorKind::Config, why);
        }
        (KafkaError::MessageConsumptionFatal(_), _) => (ErrorKind::Broker, ""),
        (_, Some(Code::QueueFull)) => (
            ErrorKind::QueueFull,
            "; send more slowly, raise `max.block.ms`, or raise `buffer.memory` and `queue.buffering.max.messages`",
        ),
        (_, Some(Code::MessageSizeTooLarge | Code::MessageBatchTooLarge)) => (
            ErrorKind::TooLarge,
            "; send less, or raise `max.request.size` (librdkafka's `message.max.bytes`) and the topic's `max.message.bytes`",
        ),
        (_, Some(Code::AutoOffsetReset)) => (
            ErrorKind::Broker,
            "; the brokers no longer have the offset to go on from, or never had it. If it is from a topology's \
             checkpoint, rename the spout and set `allow_state_loss` to go on without those records",
        ),
        (_, Some(code)) if passes(code) => (ErrorKind::Unavailable, ""),
        _ => (ErrorKind::Broker, ""),
    };
    Error::new(kind, format_args!("{error}{fix}"))
}

/// Whether librdkafka recovers by itself once the brokers do.
fn passes(code: Code) -> bool {
    use Code::*;
    let network = [
        BrokerTransportFailure,
        AllBrokersDown,
        Resolve,
        MessageTimedOut,
        OperationTimedOut,
        RequestTimedOut,
        TimedOutQueue,
    ];
    let leaders = [UnknownTopicOrPartition, UnknownTopic, LeaderNotAvailable, NotLeaderForPartition, NetworkException];
    let group =
        [WaitingForCoordinator, NotCoordinator, CoordinatorNotAvailable, CoordinatorLoadInProgress, PollExceeded];
    let membership = [RebalanceInProgress, UnknownMemberId, IllegalGeneration, AssignmentLost];
    [&network[..], &leaders, &group, &membership].iter().any(|codes| codes.contains(&code))
}
