//! With checkpoints: the partitions that one task reads, and its position in each.
//!
//! A rebalance could move a partition in the middle of an epoch, so the tasks share the partitions out by a fixed rule.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use tuplewire_topology::{Position, Positions, Result, Task};

use crate::Consumer;
use crate::client::{Mark, Member, Partition};

/// How often the brokers are asked for new partitions, and how soon again if a topic has none.
const DISCOVERY_INTERVAL: Duration = Duration::from_secs(30);
const RETRY_INTERVAL: Duration = Duration::from_millis(500);

/// The offset after the last record that was read, and the earlier records that are not acked.
type Offsets = (i64, BTreeSet<i64>);

pub(super) struct Assignment {
    task: Task,
    /// Each with whether any task had read it before.
    topics: Vec<(String, bool)>,
    positions: Positions<Offsets>,
    partitions: BTreeMap<Partition, Own>,
    next_discovery: Instant,
    /// Whether the brokers have ever answered which partitions there are.
    pub has_discovered: bool,
}

struct Own {
    position: Position<Offsets>,
    /// The checkpoint's records that were not acked, and have not been read again yet.
    awaited: BTreeSet<i64>,
    /// Where the epoch that ended last would resume.
    ended_at: Option<Mark>,
}

impl Assignment {
    /// Takes the consumer out of its group, and gives it this task's partitions from the checkpoint.
    pub fn open<K, V>(task: Task, consumer: &mut Consumer<K, V>) -> Result<Self> {
        let positions = task.positions("offsets")?;
        let (member, topics) = consumer.member.without_group()?;
        consumer.member = member.into();
        if topics.is_empty() || topics.iter().any(|topic| topic.starts_with('^')) {
            return Err(
                "with checkpoints, the consumer must subscribe to topics by their names, with no pattern".into()
            );
        }
        let saved = Vec::from_iter(positions.saved().filter_map(|name| {
            let (topic, number) = name.rsplit_once('-').filter(|(topic, _)| topics.iter().any(|it| it == topic))?;
            Some((topic.to_owned(), number.parse().ok()?))
        }));
        let is_known = |topic: &String| saved.iter().any(|(saved, _)| saved == topic);
        let topics = topics.iter().map(|topic| (topic.clone(), is_known(topic))).collect();
        let mut this = Self {
            task,
            topics,
            positions,
            partitions: BTreeMap::new(),
            next_discovery: Instant::now(),
            has_discovered: false,
        };
        for partition in saved {
            if this.is_own(&partition) {
                this.add(partition, 0, &consumer.member)?;
            }
        }
        Ok(this)
    }

    /// Topics start at different tasks, or those with one partition would all go to the first.
    fn is_own(&self, (topic, number): &Partition) -> bool {
        let first = crate::partition(topic.as_bytes(), self.task.count() as u32);
        (first as usize + *number as usize) % self.task.count() == self.task.index()
    }

    /// `first_offset` counts if the checkpoint has no position.
    fn add(&mut self, partition: Partition, first_offset: i64, consumer: &Member) -> Result<()> {
        let mut position = self.positions.claim(format!("{}-{}", partition.0, partition.1))?;
        let offsets = position.get().unwrap_or((first_offset, BTreeSet::new()));
        consumer.assign(&partition, resume_at(&offsets))?;
        let awaited = offsets.1.clone();
        position.set(offsets);
        self.partitions.insert(partition, Own { position, awaited, ended_at: None });
        Ok(())
    }

    /// Looks for new partitions when that is due. It is true if there were any.
    pub fn discover(&mut self, consumer: &Member, now: Instant) -> crate::Result<bool> {
        if now < self.next_discovery {
            return Ok(false);
        }
        let before = self.partitions.len();
        let outcome = self.add_new_partitions(consumer);
        self.has_discovered |= outcome.is_ok();
        let pause = match outcome {
            Ok(()) if self.topics.iter().all(|(_, is_known)| *is_known) => DISCOVERY_INTERVAL,
            // The search blocks the task, which must have most of its time for the partitions that it has.
            _ => RETRY_INTERVAL + 4 * now.elapsed(),
        };
        self.next_discovery = Instant::now() + pause;
        outcome.map(|()| self.partitions.len() > before)
    }

    fn add_new_partitions(&mut self, consumer: &Member) -> crate::Result<()> {
        let mut found = Vec::new();
        let mut counts = Vec::new();
        for (topic, is_known) in &self.topics {
            let count = consumer.partition_count(topic)?;
            counts.push(count);
            for partition in (0..count).map(|number| (topic.clone(), number)) {
                if self.is_own(&partition) && !self.partitions.contains_key(&partition) {
                    found.push((consumer.first_offset(&partition, *is_known)?, partition));
                }
            }
        }
        // Only now, since each question above would wait behind the fetch of a partition that is assigned.
        for (offset, partition) in found {
            self.add(partition.clone(), offset, consumer).map_err(crate::Error::custom)?;
            consumer.store([(&partition, Mark { offset, leader_epoch: -1 })]);
        }
        for ((_, is_known), count) in self.topics.iter_mut().zip(counts) {
            *is_known |= count > 0;
        }
        Ok(())
    }

    /// Notes a record that has been read. It is false for one that the checkpoint's state has already.
    pub fn admit(&mut self, partition: &Partition, offset: i64) -> bool {
        let Some(Own { position, awaited, .. }) = self.partitions.get_mut(partition) else { return false };
        position.update(|(next, open)| {
            // Compaction may have removed those that have not come by now.
            while let Some(&gone) = awaited.first().filter(|&&first| first < offset) {
                awaited.remove(&gone);
                open.remove(&gone);
            }
            let is_due = offset >= *next || awaited.remove(&offset);
            if is_due {
                open.insert(offset);
                *next = (*next).max(offset + 1);
            }
            is_due
        })
    }

    pub fn resumes_at(&self, partition: &Partition) -> Option<i64> {
        self.partitions.get(partition)?.position.get().as_ref().map(resume_at)
    }

    pub fn ack(&mut self, partition: &Partition, offset: i64) {
        if let Some(own) = self.partitions.get_mut(partition) {
            own.position.update(|(_, open)| open.remove(&offset));
        }
    }

    pub fn end_epoch(&mut self, consumer: &Member) {
        let reached = BTreeMap::from_iter(consumer.reached());
        for (partition, own) in &mut self.partitions {
            let reached = reached.get(partition).copied();
            // The markers of transactions have offsets too. A position before them could be deleted with no record missed.
            if let Some(reached) = reached.filter(|_| own.awaited.is_empty()) {
                own.position.update(|(next, _)| *next = reached.offset.max(*next));
            }
            let offset = own.position.update(|offsets| resume_at(offsets));
            own.ended_at = reached.filter(|it| it.offset == offset).or(Some(Mark { offset, leader_epoch: -1 }));
        }
    }

    /// Where each partition would resume from the epoch that ended last.
    pub fn ended_at(&self) -> impl Iterator<Item = (&Partition, Mark)> {
        self.partitions.iter().filter_map(|(partition, own)| Some((partition, own.ended_at?)))
    }
}

fn resume_at((next, open): &Offsets) -> i64 {
    *open.first().unwrap_or(next)
}
