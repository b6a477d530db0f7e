//! Single properties of Java's clients that librdkafka names, bounds or understands differently.

use super::{Client, Translation, refusal};
use crate::{Properties, Result};

const DAY: i64 = 86_400_000;
const HOUR: i64 = 3_600_000;
const ANY: i64 = i32::MAX as i64;
const REFRESH: &str = "topic.metadata.refresh.interval.ms";

/// Java's name, librdkafka's if it differs, and librdkafka's bounds. Java takes any size, so one beyond gets the nearest.
const NUMBERS: &[(&str, Option<&str>, i64, i64)] = &[
    ("auto.commit.interval.ms", None, 0, DAY),
    ("batch.size", None, 1, ANY),
    ("connections.max.idle.ms", None, 0, ANY),
    ("fetch.max.bytes", None, 1000, ANY - 512),
    ("fetch.max.wait.ms", Some("fetch.wait.max.ms"), 0, 300_000),
    ("fetch.min.bytes", None, 1, 100_000_000),
    ("linger.ms", None, 0, 900_000),
    ("max.in.flight.requests.per.connection", Some("max.in.flight"), 1, 1_000_000),
    ("max.partition.fetch.bytes", None, 1, 1_000_000_000),
    ("max.poll.interval.ms", None, 1, DAY),
    ("max.request.size", Some("message.max.bytes"), 1000, 1_000_000_000),
    ("receive.buffer.bytes", Some("socket.receive.buffer.bytes"), 0, 100_000_000),
    ("reconnect.backoff.max.ms", None, 0, HOUR),
    ("reconnect.backoff.ms", None, 0, HOUR),
    ("request.timeout.ms", None, 1, 900_000),
    ("retry.backoff.max.ms", None, 1, 300_000),
    ("retry.backoff.ms", None, 1, 300_000),
    ("send.buffer.bytes", Some("socket.send.buffer.bytes"), 0, 100_000_000),
    ("socket.connection.setup.timeout.ms", None, 1000, ANY),
];

/// Two names of one setting get the same one, or which of them wins would be left to chance.
pub(super) fn translated<'a>(key: &'a str, value: &str, all: &Properties, client: Client) -> Result<Translation<'a>> {
    let setting = match key {
        // Librdkafka knows the first of these, but only for a kind of consumer that we do not make.
        "max.poll.records" | "share.acknowledgement.mode" | "transaction.timeout.ms" => return Ok(None),
        "transactional.id" if client == Client::Producer && !value.is_empty() => {
            return Err(refusal("this producer has no transactions; remove the property, or use `rdkafka` itself"));
        }
        "transactional.id" => return Ok(None),
        // With these, a store's clients would stand in for the user's own.
        "group.instance.id" | "partition.assignment.strategy" if client != Client::Consumer => return Ok(None),
        "partition.assignment.strategy" => (key, assignors(value)?),
        "request.timeout.ms" if client == Client::Consumer => ("socket.timeout.ms", bounded(value, 10, 300_000)),
        // To librdkafka, this name is when metadata is thrown away, which must stay well after its refresh.
        "metadata.max.age.ms" if all.get(REFRESH).is_none() => {
            return Ok(Some(vec![(REFRESH, bounded(value, 100, HOUR)), (key, (3 * HOUR).to_string())]));
        }
        "message.timeout.ms" => ("delivery.timeout.ms", value.to_owned()),
        "buffer.memory" => {
            let kibibytes = value.parse().map_or(value.to_owned(), |bytes: u64| bytes.div_ceil(1024).to_string());
            ("queue.buffering.max.kbytes", bounded(&kibibytes, 1, ANY))
        }
        "auto.offset.reset" if value.eq_ignore_ascii_case("none") => (key, "error".to_owned()),
        "auto.offset.reset" => (key, value.to_lowercase()),
        _ => match NUMBERS.iter().find(|(name, ..)| *name == key) {
            Some(&(_, native, least, most)) => (native.unwrap_or(key), bounded(value, least, most)),
            None => (key, value.to_owned()),
        },
    };
    Ok(Some(vec![setting]))
}

/// Java's -1 for "the system's" or "never" is librdkafka's zero. What is no size is left for librdkafka to refuse.
fn bounded(value: &str, least: i64, most: i64) -> String {
    let number = value.parse().ok().filter(|&number: &i64| number >= 0 || (number == -1 && least == 0));
    number.map_or(value.to_owned(), |number| number.clamp(least, most).to_string())
}

/// A group agrees on one that all its members offer, so those that librdkafka lacks can be left out.
fn assignors(list: &str) -> Result<String> {
    let native = |name: &str| match &*name.trim().replace("org.apache.kafka.clients.consumer.", "").to_lowercase() {
        "rangeassignor" | "range" => Some("range"),
        "roundrobinassignor" | "roundrobin" => Some("roundrobin"),
        "cooperativestickyassignor" | "cooperative-sticky" => Some("cooperative-sticky"),
        _ => None,
    };
    let mut names = Vec::from_iter(list.split(',').filter_map(native));
    // Librdkafka refuses a mix. With one, Java gives up all partitions at each rebalance, as the others do.
    if names.iter().any(|name| *name != "cooperative-sticky") {
        names.retain(|name| *name != "cooperative-sticky");
    }
    if names.is_empty() {
        return Err(refusal("it needs one of `RangeAssignor`, `RoundRobinAssignor` and `CooperativeStickyAssignor`"));
    }
    Ok(names.join(","))
}
