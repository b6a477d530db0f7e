//! A spout's open records: which to replay, and how far each partition may be committed.

use std::collections::{BTreeMap, BTreeSet};

use tuplewire_topology::{Replay, Retries};

use crate::client::Partition;

pub(super) struct Ledger<R> {
    pub retries: Retries<Open<R>>,
    partitions: BTreeMap<Partition, Progress>,
}

pub(super) struct Open<R> {
    partition: Partition,
    offset: i64,
    record: R,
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
    pub fn new(replay: Replay) -> Self {
        Self { retries: Retries::new(replay), partitions: BTreeMap::new() }
    }

    pub fn knows(&self, partition: &Partition) -> bool {
        self.partitions.contains_key(partition)
    }

    pub fn open(&mut self, partition: Partition, offset: i64, record: R) -> u64 {
        let progress = self.partitions.entry(partition.clone()).or_default();
        let id = self.retries.keep(Open { partition, offset, record });
        progress.unacked.insert((offset, id));
        progress.end = offset + 1;
        id
    }

    pub fn record(&self, id: u64) -> Option<&R> {
        self.retries.get(id).map(|open| &open.record)
    }

    /// Returns the record's place, if it was open.
    pub fn ack(&mut self, id: u64) -> Option<(Partition, i64)> {
        let Open { partition, offset, .. } = self.retries.remove(id)?;
        self.partitions.get_mut(&partition)?.unacked.remove(&(offset, id));
        Some((partition, offset))
    }

    /// Forgets a partition. Its next owner reads the open records again.
    pub fn revoke(&mut self, partition: &Partition) {
        for (_, id) in self.partitions.remove(partition).into_iter().flat_map(|progress| progress.unacked) {
            self.retries.remove(id);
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
        let mut ledger = Ledger::new(Replay::default());
        let [first, second, third] = [5, 6, 9].map(|offset| ledger.open(partition(), offset, ()));
        ledger.ack(first);
        ledger.ack(third);
        assert_eq!((advances(&mut ledger), advances(&mut ledger)), (vec![6], vec![]));
        ledger.ack(second);
        assert_eq!(advances(&mut ledger), [10]);
    }

    #[test]
    fn an_ack_from_before_a_rebalance_is_ignored_even_if_the_partition_came_back() {
        let mut ledger = Ledger::new(Replay::default());
        let old = ledger.open(partition(), 5, ());
        ledger.revoke(&partition());
        ledger.ack(old);
        assert!(advances(&mut ledger).is_empty());
        ledger.open(partition(), 5, ());
        ledger.ack(old);
        ledger.retries.fail(old, None, std::time::Instant::now());
        assert_eq!((advances(&mut ledger), ledger.retries.has_waiting()), (vec![5], false));
    }
}
