//! The offsets that a spout has read and that are not acked, and so how far each partition may be committed.

use std::collections::BTreeMap;

use crate::client::{Mark, Partition};

#[derive(Default)]
pub(super) struct Ledger {
    partitions: BTreeMap<Partition, Progress>,
    tickets: u64,
}

/// Stands for one reading of a record. After a rebalance, or after a leader's log was cut, one offset can come twice.
pub(super) struct Ticket {
    pub partition: Partition,
    pub offset: i64,
    number: u64,
}

struct Progress {
    /// The leader's epoch, by a ticket's offset and number.
    unacked: BTreeMap<(i64, u64), i32>,
    /// After all that has been read. Compaction leaves gaps, so offsets are never counted.
    end: Mark,
}

impl Progress {
    fn resumes_at(&self) -> Mark {
        self.unacked.first_key_value().map_or(self.end, |(&(offset, _), &leader_epoch)| Mark { offset, leader_epoch })
    }
}

impl Ledger {
    pub fn knows(&self, partition: &Partition) -> bool {
        self.partitions.contains_key(partition)
    }

    pub fn open(&mut self, partition: Partition, mark: Mark) -> Ticket {
        self.tickets += 1;
        let ticket = Ticket { partition: partition.clone(), offset: mark.offset, number: self.tickets };
        self.progress(partition, mark.after()).unacked.insert((ticket.offset, ticket.number), mark.leader_epoch);
        ticket
    }

    /// Notes that every record before `end` has been opened. Not every offset has a record.
    pub fn reach(&mut self, partition: Partition, end: Mark) {
        self.progress(partition, end);
    }

    fn progress(&mut self, partition: Partition, end: Mark) -> &mut Progress {
        let progress = self.partitions.entry(partition).or_insert(Progress { unacked: BTreeMap::new(), end });
        progress.end = end;
        progress
    }

    pub fn is_open(&self, Ticket { partition, offset, number }: &Ticket) -> bool {
        self.partitions.get(partition).is_some_and(|progress| progress.unacked.contains_key(&(*offset, *number)))
    }

    pub fn ack(&mut self, Ticket { partition, offset, number }: &Ticket) {
        if let Some(progress) = self.partitions.get_mut(partition) {
            progress.unacked.remove(&(*offset, *number));
        }
    }

    /// Forgets a partition, and returns where its next owner is to resume. That one reads the open records again.
    pub fn revoke(&mut self, partition: &Partition) -> Option<Mark> {
        self.partitions.remove(partition).map(|progress| progress.resumes_at())
    }

    /// The first unacked place of each partition.
    pub fn marks(&self) -> impl Iterator<Item = (&Partition, Mark)> {
        self.partitions.iter().map(|(partition, progress)| (partition, progress.resumes_at()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn partition() -> Partition {
        ("topic".to_owned(), 0)
    }

    fn mark(offset: i64) -> Mark {
        Mark { offset, leader_epoch: offset as i32 / 3 }
    }

    fn marks(ledger: &Ledger) -> Vec<Mark> {
        ledger.marks().map(|(_, mark)| mark).collect()
    }

    #[test]
    fn a_commit_stops_at_the_first_unacked_offset_and_jumps_gaps_and_markers() {
        let mut ledger = Ledger::default();
        let [first, second, third] = [5, 6, 9].map(|offset| ledger.open(partition(), mark(offset)));
        ledger.ack(&first);
        ledger.ack(&third);
        assert_eq!(marks(&ledger), [mark(6)]);
        ledger.ack(&second);
        assert_eq!(marks(&ledger), [mark(10)]);
        ledger.reach(partition(), mark(12));
        assert_eq!(marks(&ledger), [mark(12)]);
    }

    #[test]
    fn an_ack_from_before_a_rebalance_is_ignored_even_if_the_partition_came_back() {
        let mut ledger = Ledger::default();
        let old = ledger.open(partition(), mark(5));
        assert_eq!(ledger.revoke(&partition()), Some(mark(5)));
        ledger.ack(&old);
        assert_eq!(marks(&ledger), []);
        let new = ledger.open(partition(), mark(5));
        ledger.ack(&old);
        assert_eq!((marks(&ledger), ledger.is_open(&old), ledger.is_open(&new)), (vec![mark(5)], false, true));
    }
}
