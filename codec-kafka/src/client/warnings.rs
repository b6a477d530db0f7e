//! What librdkafka complains of, as warnings of ours. It may repeat itself many times a second.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

const INTERVAL: Duration = Duration::from_secs(60);

/// When one client last warned of each subject.
#[derive(Default)]
pub(super) struct Warnings(Mutex<BTreeMap<String, Instant>>);

impl Warnings {
    pub fn warn(&self, subject: &str, message: &str) {
        let mut recent = self.0.lock();
        recent.retain(|_, time| time.elapsed() < INTERVAL);
        if !recent.contains_key(subject) {
            recent.insert(subject.to_owned(), Instant::now());
            // A line of the log starts with the name of librdkafka's thread.
            let text = message.strip_prefix("[thrd:").and_then(|rest| rest.split_once("]: "));
            tuplewire_core::warn(format_args!("Kafka: {}", text.map_or(message, |(_, text)| text)));
        }
    }
}
