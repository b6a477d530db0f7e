//! When a tuple that has failed is emitted again, and when it is given up.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use super::backoff::Backoff;
use crate::Error;
use crate::config::LONGEST;

/// How a spout's failed tuples are replayed: after a wait that doubles, and for ever unless it is told to give up.
///
/// [`around`](Self::around) adds it to any spout.
///
/// ```
/// # use tuplewire_topology::{Next, Replay, Result, Spout, SpoutCollector, Topology};
/// # struct Orders;
/// # impl Spout for Orders { fn next(&mut self, _: &mut SpoutCollector) -> Result<Next> { Ok(Next::Done) } }
/// # let mut topology = Topology::builder("orders");
/// topology
///     .spout("orders", 1, |_| Ok(Replay::default().give_up_after(5, "dead").around(Orders)))
///     .emits(["order"])
///     .emits_on("dead", ["order", "cause"]);
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Replay {
    backoff: Backoff,
    /// The number of attempts, and the dead-letter stream.
    give_up: Option<(u32, String)>,
}

impl Default for Replay {
    fn default() -> Self {
        Self { backoff: Backoff { first: Duration::from_millis(50), longest: Duration::from_secs(10) }, give_up: None }
    }
}

impl Replay {
    /// Sets the wait before a tuple's first replay, and the longest wait. Default: 50 ms and 10 s.
    pub fn back_off(self, first: Duration, longest: Duration) -> Self {
        Self { backoff: Backoff { first, longest: longest.min(LONGEST) }, ..self }
    }

    /// Emits a tuple that has failed or timed out so many times on the spout's dead-letter stream instead.
    ///
    /// Declare that stream with the tuple's fields, and one more for the last cause, which is a `String`.
    pub fn give_up_after(self, attempts: u32, dead_letter_stream: impl Into<String>) -> Self {
        Self { give_up: Some((attempts, dead_letter_stream.into())), ..self }
    }
}

/// The tuples that a spout keeps for their replays. Not public API.
pub struct Retries<T> {
    policy: Replay,
    kept: foldhash::HashMap<u64, Kept<T>>,
    waiting: BTreeSet<(Instant, u64)>,
    last_id: u64,
}

struct Kept<T> {
    item: T,
    failures: u32,
    /// Once it has been given up, the cause stays.
    last_cause: Option<Error>,
}

impl<T> Retries<T> {
    /// With nothing kept.
    pub fn new(policy: Replay) -> Self {
        Self { policy, kept: Default::default(), waiting: BTreeSet::new(), last_id: 0 }
    }

    /// The number of items that are under way or wait for a replay.
    pub fn kept(&self) -> usize {
        self.kept.len()
    }

    /// The stream for those that are given up.
    pub fn dead_letter_stream(&self) -> Option<&str> {
        self.policy.give_up.as_ref().map(|(_, stream)| stream.as_str())
    }

    /// Returns the ID to emit it under. IDs are never reused, so a late ack cannot settle another item.
    pub fn keep(&mut self, item: T) -> u64 {
        self.last_id += 1;
        self.kept.insert(self.last_id, Kept { item, failures: 0, last_cause: None });
        self.last_id
    }

    /// The item, unless it has been removed.
    pub fn get(&self, id: u64) -> Option<&T> {
        self.kept.get(&id).map(|kept| &kept.item)
    }

    /// Forgets an item, as after its ack.
    pub fn remove(&mut self, id: u64) -> Option<T> {
        self.kept.remove(&id).map(|kept| kept.item)
    }

    /// Schedules the item's replay, or its dead letter. A dead letter that fails is replayed for ever.
    pub fn fail(&mut self, id: u64, cause: Option<&Error>, now: Instant) {
        let Some(kept) = self.kept.get_mut(&id) else { return };
        let attempts = self.policy.attempts();
        if attempts.is_none_or(|attempts| kept.failures < attempts) {
            kept.last_cause = cause.cloned();
        }
        let wait = self.policy.backoff.after(kept.failures);
        kept.failures = kept.failures.saturating_add(1);
        self.waiting.insert((if attempts == Some(kept.failures) { now } else { now + wait }, id));
    }

    /// Whether any item waits for its replay.
    pub fn has_waiting(&self) -> bool {
        !self.waiting.is_empty()
    }

    /// An item whose wait is over.
    pub fn next_due(&mut self, now: Instant) -> Option<u64> {
        while self.waiting.first()?.0 <= now {
            let (_, id) = self.waiting.pop_first()?;
            if self.kept.contains_key(&id) {
                return Some(id);
            }
        }
        None
    }

    /// Where an item goes that has been given up.
    pub fn dead_letter(&self, id: u64) -> Option<DeadLetter<'_>> {
        let kept = self.kept.get(&id)?;
        let attempts = self.policy.attempts()?;
        let stream = self.dead_letter_stream().filter(|_| kept.failures >= attempts)?;
        let cause = kept.last_cause.as_ref().map_or_else(|| "the tuple failed".to_owned(), Error::to_string);
        Some(DeadLetter { stream, cause, is_new: kept.failures == attempts })
    }

    /// Forgets all items. Gives each with the cause of its last failure, in the order in which they were kept.
    pub(crate) fn take_all(&mut self) -> Vec<(T, Option<Error>)> {
        let mut all: Vec<_> = self.kept.drain().collect();
        all.sort_unstable_by_key(|(id, _)| *id);
        all.into_iter().map(|(_, kept)| (kept.item, kept.last_cause)).collect()
    }
}

impl Replay {
    fn attempts(&self) -> Option<u32> {
        self.give_up.as_ref().map(|(attempts, _)| (*attempts).max(1))
    }
}

/// What a spout emits for an item that it has given up. Not public API.
pub struct DeadLetter<'a> {
    /// The name of the stream.
    pub stream: &'a str,
    /// Why the last attempt failed.
    pub cause: String,
    /// Whether it has not been emitted before.
    pub is_new: bool,
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ErrorKind;

    #[test]
    fn each_replay_waits_twice_as_long_and_the_dead_letter_keeps_the_last_cause() {
        let second = Duration::from_secs(1);
        let now = Instant::now();
        let mut retries = Retries::new(Replay::default().back_off(second, 3 * second).give_up_after(4, "dead"));
        let id = retries.keep(());
        for (attempt, wait) in [1, 2, 3, 0, 3].into_iter().enumerate() {
            retries.fail(id, Some(&Error::new(ErrorKind::Task, attempt)), now);
            assert_eq!(retries.next_due(now + wait * second - second / 10), None);
            assert_eq!(retries.next_due(now + wait * second), Some(id));
            let letter = retries.dead_letter(id).map(|letter| (letter.stream, letter.cause, letter.is_new));
            assert_eq!(letter, (attempt >= 3).then(|| ("dead", "3".to_owned(), attempt == 3)));
        }
        retries.fail(id, None, now);
        retries.remove(id);
        assert_eq!((retries.next_due(now + 9 * second), retries.has_waiting()), (None, false));
    }
}
