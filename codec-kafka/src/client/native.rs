//! From Java's properties to librdkafka's, and from librdkafka's errors to ours.

use rdkafka::ClientConfig;
use rdkafka::error::{KafkaError, RDKafkaErrorCode as Code};
use rdkafka::types::RDKafkaConfRes;

use crate::{Error, ErrorKind, Properties, Result};

/// Java's defaults, where librdkafka's differ in what they do to records.
pub(super) const PRODUCER_DEFAULTS: &[(&str, &str)] = &[
    ("partitioner", "murmur2_random"),
    ("delivery.timeout.ms", "120000"),
    ("message.max.bytes", "1048576"),
    ("max.in.flight", "5"),
];

/// As in Java, but for the reset: with `latest`, a partition that has no offset yet loses what arrives during a restart.
pub(super) const CONSUMER_DEFAULTS: &[(&str, &str)] = &[
    ("auto.offset.reset", "earliest"),
    ("check.crcs", "true"),
    ("isolation.level", "read_uncommitted"),
    ("allow.auto.create.topics", "true"),
];

/// The config, and the keys that nothing has a use for, which a warning names.
pub(super) fn config(properties: &Properties, defaults: &[(&str, &str)]) -> Result<(ClientConfig, Vec<String>)> {
    let (config, ignored) = quiet_config(properties, defaults)?;
    if !ignored.is_empty() {
        tuplewire_core::warn(format_args!("these Kafka properties mean nothing here: {ignored:?}"));
    }
    Ok((config, ignored))
}

/// As [`config`], for properties that are mainly another client's.
pub(super) fn quiet_config(properties: &Properties, defaults: &[(&str, &str)]) -> Result<(ClientConfig, Vec<String>)> {
    if properties.get("bootstrap.servers").or(properties.get("metadata.broker.list")).is_none_or(str::is_empty) {
        return Err(Error::new(ErrorKind::Config, "the property `bootstrap.servers` is missing"));
    }
    let mut config: ClientConfig = defaults.iter().map(|&(key, value)| (key.to_owned(), value.to_owned())).collect();
    let mut ignored = Vec::new();
    for (key, value, is_used) in properties.entries() {
        let (native_key, native_value) = translated(key, value);
        match ClientConfig::new().set(native_key, &native_value).create_native_config() {
            Ok(_) => drop(config.set(native_key, native_value)),
            Err(KafkaError::ClientConfig(RDKafkaConfRes::RD_KAFKA_CONF_UNKNOWN, ..)) => {
                ignored.extend((!is_used).then(|| key.to_owned()))
            }
            Err(why) => return Err(failure(why).within(format_args!("the property `{key}`"))),
        }
    }
    Ok((config, ignored))
}

/// Two names of one setting get the same one, or which of them wins would be left to chance.
fn translated<'a>(key: &'a str, value: &str) -> (&'a str, String) {
    match (key, value) {
        ("max.request.size", _) => ("message.max.bytes", value.to_owned()),
        ("message.timeout.ms", _) => ("delivery.timeout.ms", value.to_owned()),
        ("max.in.flight.requests.per.connection", _) => ("max.in.flight", value.to_owned()),
        ("fetch.max.wait.ms", _) => ("fetch.wait.max.ms", value.to_owned()),
        ("buffer.memory", _) => (
            "queue.buffering.max.kbytes",
            value.parse().map_or(value.to_owned(), |bytes: u64| bytes.div_ceil(1024).to_string()),
        ),
        ("send.buffer.bytes", _) => ("socket.send.buffer.bytes", value.replace("-1", "0")),
        ("receive.buffer.bytes", _) => ("socket.receive.buffer.bytes", value.replace("-1", "0")),
        ("auto.offset.reset", "none") => (key, "error".to_owned()),
        ("partition.assignment.strategy", _) => {
            let simple = value.replace("org.apache.kafka.clients.consumer.", "").replace("Assignor", "");
            (key, simple.replace("CooperativeSticky", "cooperative-sticky").to_lowercase())
        }
        _ => (key, value.to_owned()),
    }
}

/// As in Java, idempotence is on unless another setting rules it out.
pub(super) fn prefer_idempotence(config: &mut ClientConfig) {
    let acks = config.get("acks").or(config.get("request.required.acks"));
    let is_possible = acks.is_none_or(|acks| acks.eq_ignore_ascii_case("all") || acks == "-1")
        && config.get("retries").or(config.get("message.send.max.retries")) != Some("0")
        && config
            .get("max.in.flight")
            .and_then(|requests| requests.parse().ok())
            .is_none_or(|requests: u32| requests <= 5);
    if is_possible && config.get("enable.idempotence").is_none() {
        config.set("enable.idempotence", "true");
    }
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

#[cfg(test)]
mod tests {
    use super::*;

    fn producer(pairs: &[(&str, &str)]) -> ClientConfig {
        let properties: Properties = pairs.iter().copied().chain([("bootstrap.servers", "127.0.0.1:1")]).collect();
        let (mut config, _) = config(&properties, PRODUCER_DEFAULTS).unwrap();
        prefer_idempotence(&mut config);
        config
    }

    #[test]
    fn idempotence_is_on_unless_another_setting_rules_it_out() {
        assert_eq!(producer(&[("acks", "all")]).get("enable.idempotence"), Some("true"));
        for conflict in [("acks", "1"), ("retries", "0"), ("max.in.flight.requests.per.connection", "6")] {
            assert_eq!(producer(&[conflict]).get("enable.idempotence"), None);
        }
    }

    #[test]
    fn javas_spellings_replace_the_defaults() {
        let config = producer(&[("max.request.size", "2000"), ("buffer.memory", "2048"), ("message.timeout.ms", "7")]);
        let values = ["message.max.bytes", "queue.buffering.max.kbytes", "delivery.timeout.ms"]
            .map(|key| config.get(key).unwrap());
        assert_eq!(values, ["2000", "2", "7"]);
    }
}
