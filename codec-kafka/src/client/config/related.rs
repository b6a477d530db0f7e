//! Settings that librdkafka ties to one another, where Java does not. One that the user never set must not be why it refuses.

use rdkafka::ClientConfig;

use super::Client;

/// What brokers accept by default.
const SHORTEST_SESSION: i64 = 6000;

pub(super) fn fit(config: &mut ClientConfig, client: Client) {
    if let Some(first) = number(config, "reconnect.backoff.ms") {
        raise(config, "reconnect.backoff.max.ms", 10_000, first);
    }
    if client == Client::Producer {
        prefer_idempotence(config);
        if config.get("delivery.timeout.ms").is_none() {
            let linger = number(config, "linger.ms").or(number(config, "queue.buffering.max.ms")).unwrap_or(0);
            let attempt = linger + number(config, "request.timeout.ms").unwrap_or(30_000);
            config.set("delivery.timeout.ms", attempt.max(120_000).to_string());
        }
        return;
    }
    if let Some(fetch) = number(config, "fetch.max.bytes")
        && fetch < number(config, "message.max.bytes").unwrap_or(1_000_000)
    {
        // A larger record still comes, in a fetch of its own.
        config.set("message.max.bytes", fetch.to_string());
    }
    if config.get("group.protocol").is_none_or(|protocol| protocol.eq_ignore_ascii_case("classic")) {
        fit_session(config);
    }
}

/// The time between two polls may not be less than a session.
fn fit_session(config: &mut ClientConfig) {
    let between_polls = number(config, "max.poll.interval.ms").filter(|&time| time < 45_000);
    if let Some(time) = between_polls.filter(|_| config.get("session.timeout.ms").is_none()) {
        let heartbeat = number(config, "heartbeat.interval.ms").unwrap_or(3000);
        config.set("session.timeout.ms", time.max(SHORTEST_SESSION).max(2 * heartbeat).to_string());
    }
    if let Some(session) = number(config, "session.timeout.ms") {
        raise(config, "max.poll.interval.ms", 300_000, session);
    }
}

/// As in Java, idempotence is on unless another setting rules it out.
fn prefer_idempotence(config: &mut ClientConfig) {
    let acks = config.get("acks").or(config.get("request.required.acks"));
    let is_possible = acks.is_none_or(|acks| acks.eq_ignore_ascii_case("all") || acks == "-1")
        && config.get("retries").or(config.get("message.send.max.retries")) != Some("0")
        && number(config, "max.in.flight").is_none_or(|requests| requests <= 5);
    if is_possible && config.get("enable.idempotence").is_none() {
        config.set("enable.idempotence", "true");
    }
}

fn raise(config: &mut ClientConfig, key: &str, default: i64, least: i64) {
    if number(config, key).unwrap_or(default) < least {
        config.set(key, least.to_string());
    }
}

fn number(config: &ClientConfig, key: &str) -> Option<i64> {
    config.get(key)?.parse::<i32>().ok().map(i64::from)
}
