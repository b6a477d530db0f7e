//! From Java's properties to librdkafka's.

mod jaas;
mod java;
mod related;
mod security;
mod stores;

use rdkafka::ClientConfig;
use rdkafka::config::RDKafkaLogLevel;
use rdkafka::error::KafkaError;
use rdkafka::types::RDKafkaConfRes;

use super::native::failure;
use crate::{Error, ErrorKind, Properties, Result};

/// What the config is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Client {
    Producer,
    Consumer,
    /// The clients of a schema store, whose properties are mainly another client's.
    Store,
}

/// The settings of librdkafka that one property amounts to, or `None` if it means nothing here.
type Translation<'a> = Option<Vec<(&'a str, String)>>;

/// Java's defaults, where librdkafka's differ in what they do to records.
const PRODUCER_DEFAULTS: &[(&str, &str)] =
    &[("partitioner", "murmur2_random"), ("message.max.bytes", "1048576"), ("max.in.flight", "5")];

/// As in Java, but for the reset: with `latest`, a partition that has no offset yet loses what arrives during a restart.
const CONSUMER_DEFAULTS: &[(&str, &str)] = &[
    ("auto.offset.reset", "earliest"),
    ("check.crcs", "true"),
    ("isolation.level", "read_uncommitted"),
    ("allow.auto.create.topics", "true"),
];

/// The config, and the keys that nothing has a use for, which a warning names.
pub(super) fn of(properties: &Properties, client: Client) -> Result<(ClientConfig, Vec<String>)> {
    if properties.get("bootstrap.servers").or(properties.get("metadata.broker.list")).is_none_or(str::is_empty) {
        return Err(refusal("the property `bootstrap.servers` is missing"));
    }
    security::check_build(properties)?;
    let defaults = match client {
        Client::Producer => PRODUCER_DEFAULTS,
        Client::Consumer => CONSUMER_DEFAULTS,
        Client::Store => &[],
    };
    let mut config: ClientConfig = defaults.iter().map(|&(key, value)| (key.to_owned(), value.to_owned())).collect();
    let mut ignored = Vec::new();
    for (key, value, is_used) in properties.entries() {
        let translation = match key.split_once('.') {
            Some(("ssl" | "sasl", _)) => security::translated(key, value, properties),
            _ => java::translated(key, value, properties, client),
        };
        let is_known = translation.and_then(|translation| set(&mut config, translation));
        if !is_known.map_err(|why| why.within(format_args!("the property `{key}`")))? && !is_used {
            ignored.push(key.to_owned());
        }
    }
    related::fit(&mut config, client);
    security::trust_the_system(&mut config, properties);
    // Rdkafka asks the `log` crate, and without a logger there it would keep librdkafka's warnings from us.
    if (config.log_level as i32) < RDKafkaLogLevel::Warning as i32 {
        config.set_log_level(RDKafkaLogLevel::Warning);
    }
    if !ignored.is_empty() && client != Client::Store {
        tuplewire_core::warn(format_args!("these Kafka properties mean nothing here: {ignored:?}"));
    }
    Ok((config, ignored))
}

/// It is false if librdkafka has no such setting.
fn set(config: &mut ClientConfig, translation: Translation<'_>) -> Result<bool> {
    let Some(settings) = translation else { return Ok(false) };
    for (key, value) in settings {
        match ClientConfig::new().set(key, &value).create_native_config() {
            Ok(_) => _ = config.set(key, value),
            Err(KafkaError::ClientConfig(RDKafkaConfRes::RD_KAFKA_CONF_UNKNOWN, ..)) => return Ok(false),
            Err(why) => return Err(failure(why)),
        }
    }
    Ok(true)
}

fn refusal(message: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Config, message)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn assert_gives(client: Client, given: &str, expected: &str) {
        let pairs = given.split(' ').map(|pair| pair.split_once('=').unwrap());
        let (config, _) = of(&pairs.chain([("bootstrap.servers", "127.0.0.1:1")]).collect(), client).unwrap();
        let keys = expected.split(' ').map(|pair| pair.split_once('=').unwrap().0);
        let found = Vec::from_iter(keys.map(|key| format!("{key}={}", config.get(key).unwrap_or("unset"))));
        assert_eq!(found.join(" "), expected);
    }

    #[test]
    fn idempotence_is_on_unless_another_setting_rules_it_out() {
        assert_gives(Client::Producer, "acks=all", "enable.idempotence=true");
        for conflict in ["acks=1", "retries=0", "max.in.flight.requests.per.connection=6"] {
            assert_gives(Client::Producer, conflict, "enable.idempotence=unset");
        }
    }

    #[test]
    fn javas_spellings_replace_the_defaults() {
        assert_gives(
            Client::Producer,
            "max.request.size=2000 buffer.memory=2048 message.timeout.ms=7",
            "message.max.bytes=2000 queue.buffering.max.kbytes=2 delivery.timeout.ms=7",
        );
    }

    #[test]
    fn a_name_that_librdkafka_has_for_another_thing_gets_javas_meaning() {
        assert_gives(Client::Consumer, "request.timeout.ms=9000", "socket.timeout.ms=9000 request.timeout.ms=unset");
        assert_gives(Client::Producer, "request.timeout.ms=9000", "socket.timeout.ms=unset request.timeout.ms=9000");
        assert_gives(Client::Consumer, "metadata.max.age.ms=5000", "topic.metadata.refresh.interval.ms=5000");
        let both = "metadata.max.age.ms=5000 topic.metadata.refresh.interval.ms=700";
        assert_gives(Client::Consumer, both, both);
    }

    #[test]
    fn defaults_give_way_to_what_the_user_has_set() {
        assert_gives(
            Client::Consumer,
            "max.poll.interval.ms=30000",
            "max.poll.interval.ms=30000 session.timeout.ms=30000",
        );
        assert_gives(
            Client::Consumer,
            "max.poll.interval.ms=1000",
            "max.poll.interval.ms=6000 session.timeout.ms=6000",
        );
        assert_gives(Client::Consumer, "max.poll.interval.ms=9000 group.protocol=consumer", "session.timeout.ms=unset");
        assert_gives(Client::Store, "fetch.max.bytes=500000", "fetch.max.bytes=500000 message.max.bytes=500000");
        assert_gives(Client::Producer, "linger.ms=5", "delivery.timeout.ms=120000");
    }

    #[test]
    fn a_list_of_assignors_is_cooperative_only_if_all_of_them_are() {
        for (javas, native) in [
            ("RangeAssignor,CooperativeStickyAssignor", "range"),
            ("StickyAssignor,RoundRobinAssignor,range", "roundrobin,range"),
            ("org.apache.kafka.clients.consumer.CooperativeStickyAssignor", "cooperative-sticky"),
        ] {
            let [given, expected] = [javas, native].map(|list| format!("partition.assignment.strategy={list}"));
            assert_gives(Client::Consumer, &given, &expected);
        }
    }
}
