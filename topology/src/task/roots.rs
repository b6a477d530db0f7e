//! A spout task's open tuples.
//!
//! Each has one 64-bit sum. Every tuple in its tree has a random number, which is XORed in when the
//! tuple is made and again when it is acked, so the sum is zero when the whole tree is done.

use std::collections::hash_map::Entry;
use std::time::{Duration, Instant};

use crate::TaskId;

/// Set in a root's number to report a failure.
pub(crate) const FAILED: u64 = 1 << 63;

/// A root's number is its task, then a count in this many bits.
const COUNT_BITS: u32 = 48;

pub(crate) fn spout_of(root: u64) -> TaskId {
    TaskId(((root & !FAILED) >> COUNT_BITS) as u32)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Outcome {
    Acked(Duration),
    Failed,
    TimedOut,
}

struct Open {
    id: u64,
    sum: u64,
    since: Instant,
}

pub(super) struct Roots {
    task: TaskId,
    emitted: u64,
    open: foldhash::HashMap<u64, Open>,
    timeout: Option<Duration>,
    next_sweep: Option<Instant>,
    /// The user's IDs whose outcome the spout has not been told.
    pub settled: Vec<(u64, Outcome)>,
}

impl Roots {
    pub fn new(task: TaskId, timeout: Option<Duration>) -> Self {
        Self { task, emitted: 0, open: Default::default(), timeout, next_sweep: None, settled: Vec::new() }
    }

    pub fn next_root(&mut self) -> u64 {
        self.emitted += 1;
        u64::from(self.task.0) << COUNT_BITS | (self.emitted % (1 << COUNT_BITS))
    }

    /// Starts to track a tuple that has been sent. One that nobody subscribes to is done at once.
    pub fn open(&mut self, root: u64, id: u64, sum: u64, now: Instant) {
        if sum == 0 {
            return self.settled.push((id, Outcome::Acked(Duration::ZERO)));
        }
        self.open.insert(root, Open { id, sum, since: now });
        self.next_sweep = self.next_sweep.or(self.timeout.map(|timeout| now + timeout));
    }

    /// Takes in an ack or a fail. One for a root that is settled already is ignored.
    pub fn apply(&mut self, root: u64, sum: u64, now: Instant) {
        let Entry::Occupied(mut entry) = self.open.entry(root & !FAILED) else { return };
        entry.get_mut().sum ^= sum;
        if root & FAILED != 0 {
            self.settled.push((entry.remove().id, Outcome::Failed));
        } else if entry.get().sum == 0 {
            let Open { id, since, .. } = entry.remove();
            self.settled.push((id, Outcome::Acked(now - since)));
        }
    }

    /// Times out what is overdue, at most an eighth of the timeout late.
    pub fn sweep(&mut self, now: Instant) {
        let Some(timeout) = self.timeout.filter(|_| self.next_sweep.is_some_and(|due| due <= now)) else { return };
        let mut overdue: Vec<_> = self.open.extract_if(|_, open| open.since + timeout <= now).collect();
        overdue.sort_unstable_by_key(|(root, _)| *root);
        self.settled.extend(overdue.iter().map(|(_, open)| (open.id, Outcome::TimedOut)));
        self.next_sweep = self.open.values().map(|open| (open.since + timeout).max(now + timeout / 8)).min();
    }

    pub fn next_sweep(&self) -> Option<Instant> {
        self.next_sweep
    }

    pub fn len(&self) -> usize {
        self.open.len() + self.settled.len()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SECOND: Duration = Duration::from_secs(1);

    #[test]
    fn a_root_is_acked_only_when_its_whole_tree_is_in_any_order() {
        let (mut roots, now) = (Roots::new(TaskId(7), None), Instant::now());
        let root = roots.next_root();
        roots.open(root, 42, 0b001, now);
        roots.apply(root, 0b010, now);
        roots.apply(root, 0b001 ^ 0b010 ^ 0b100, now);
        assert_eq!(roots.settled, []);
        roots.apply(root, 0b100, now + SECOND);
        assert_eq!((spout_of(root | FAILED), &roots.settled[..]), (TaskId(7), &[(42, Outcome::Acked(SECOND))][..]));
    }

    #[test]
    fn each_root_has_one_outcome_whatever_comes_after() {
        let (mut roots, start) = (Roots::new(TaskId(0), Some(8 * SECOND)), Instant::now());
        let [failed, late, young] = [0, 1, 5].map(|id| {
            let root = roots.next_root();
            roots.open(root, id, 1, start + SECOND * id as u32);
            root
        });
        roots.apply(failed | FAILED, 0, start);
        roots.sweep(start + 8 * SECOND);
        roots.sweep(start + 9 * SECOND);
        [failed, late, late | FAILED].into_iter().for_each(|root| roots.apply(root, 1, start + 9 * SECOND));
        assert_eq!(roots.settled, [(0, Outcome::Failed), (1, Outcome::TimedOut)]);
        assert_eq!((roots.open.contains_key(&young), roots.next_sweep()), (true, Some(start + 13 * SECOND)));
    }
}
