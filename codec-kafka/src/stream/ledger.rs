//! A spout's open records: which to replay, and how far each partition may be committed.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::time::{Duration, Instant};

use crate::client::Partition;

/// The wait before a replay doubles between these, so that a record that always fails costs little.
const BACKOFF: (Duration, Duration) = (Duration::from_millis(50), Duration::from_secs(10));

pub(super) struct Ledger<R> {
    open: HashMap<u64, Open<R>>,
    partitions: BTreeMap<Partition, Progress>,
    replays: BTreeSet<(Instant, u64)>,
    next_id: u64,
}

struct Open<R> {
    partition: Partition,
    offset: i64,
    record: R,
    failures: u32,
}

#[derive(Default)]
struct Progress {
    /// With their IDs: after a leader's log was cut, one offset can come twice.
    unacked: BTreeSet<(i64, u64)>,
    /// After the last record read. Compaction leaves gaps, so offsets are never counted.
    end: i64,
    reported: Option<i64>,
}

impl<R> Ledger<R> {
    pub fn new() -> Self {
        Self { open: HashMap::new(), partitions: BTreeMap::new(), replays: BTreeSet::new(), next_id: 0 }
    }

    pub fn len(&self) -> usize {
        self.open.len()
    }

    pub fn knows(&self, partition: &Partition) -> bool {
        self.partitions.contains_key(partition)
    }

    /// IDs are never reused, so a late ack cannot settle the record's next reading.
    pub fn open(&mut self, partition: Partition, offset: i64, record: R) -> u64 {
        self.next_id += 1;
        let progress = self.partitions.entry(partition.clone()).or_default();
        progress.unacked.insert((offset, self.next_id));
        progress.end = offset + 1;
        self.open.insert(self.next_id, Open { partition, offset, record, failures: 0 });
        self.next_id
    }

    pub fn record(&self, id: u64) -> Option<&R> {
        self.open.get(&id).map(|open| &open.record)
    }

    pub fn ack(&mut self, id: u64) {
        if let Some(open) = self.open.remove(&id)
            && let Some(progress) = self.partitions.get_mut(&open.partition)
        {
            progress.unacked.remove(&(open.offset, id));
        }
    }

    pub fn fail(&mut self, id: u64, now: Instant) {
        if let Some(open) = self.open.get_mut(&id) {
            self.replays
                .insert((now + BACKOFF.0.saturating_mul(2u32.saturating_pow(open.failures)).min(BACKOFF.1), id));
            open.failures += 1;
        }
    }

    pub fn due_replay(&mut self, now: Instant) -> Option<u64> {
        self.replays.first().filter(|(due, _)| *due <= now)?;
        self.replays.pop_first().map(|(_, id)| id)
    }

    /// Forgets a partition. Its next owner reads the open records again.
    pub fn revoke(&mut self, partition: &Partition) {
        for (_, id) in self.partitions.remove(partition).into_iter().flat_map(|progress| progress.unacked) {
            self.open.remove(&id);
        }
    }

    /// The first unacked offset of each partition where that has moved since the last call.
    pub fn advances(&mut self) -> impl Iterator<Item = (&Partition, i64)> {
        self.partitions.iter_mut().filter_map(|(partition, progress)| {
            let resume = progress.unacked.first().map_or(progress.end, |(offset, _)| *offset);
            (progress.reported.replace(resume) != Some(resume)).then_some((partition, resume))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn partition() -> Partition {
        ("topic".to_owned(), 0)
    }

    fn advances(ledger: &mut Ledger<()>) -> Vec<i64> {
        ledger.advances().map(|(_, offset)| offset).collect()
    }

    #[test]
    fn a_commit_stops_at_the_first_unacked_offset_and_jumps_gaps() {
        let mut ledger = Ledger::new();
        let [first, second, third] = [5, 6, 9].map(|offset| ledger.open(partition(), offset, ()));
        ledger.ack(first);
        ledger.ack(third);
        assert_eq!((advances(&mut ledger), advances(&mut ledger)), (vec![6], vec![]));
        ledger.ack(second);
        assert_eq!(advances(&mut ledger), [10]);
    }

    #[test]
    fn an_ack_from_before_a_rebalance_is_ignored_even_if_the_partition_came_back() {
        let mut ledger = Ledger::new();
        let old = ledger.open(partition(), 5, ());
        ledger.revoke(&partition());
        ledger.ack(old);
        assert!(advances(&mut ledger).is_empty());
        ledger.open(partition(), 5, ());
        ledger.ack(old);
        ledger.fail(old, Instant::now());
        assert_eq!((advances(&mut ledger), ledger.replays.len()), (vec![5], 0));
    }

    #[test]
    fn each_replay_waits_twice_as_long() {
        let (mut ledger, now) = (Ledger::new(), Instant::now());
        let id = ledger.open(partition(), 0, ());
        for wait in [1, 2, 4].map(|factor| BACKOFF.0 * factor) {
            ledger.fail(id, now);
            assert_eq!((ledger.due_replay(now + wait * 9 / 10), ledger.due_replay(now + wait)), (None, Some(id)));
        }
    }
}
