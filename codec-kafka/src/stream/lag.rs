//! How many records of its partitions a task has yet to read. It may wait for the brokers, so the poller measures it.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use super::feed::Feed;
use crate::client::Partition;

/// Each fetch tells a partition's end. But a task that is behind seldom fetches, so then the brokers are asked this often.
const QUESTION_INTERVAL: Duration = Duration::from_secs(5);

#[derive(Default)]
pub(super) struct Lag {
    /// When the brokers were last asked, and for which partitions.
    asked: Option<(Instant, Vec<Partition>)>,
    ends: BTreeMap<Partition, i64>,
    /// The offsets of the group or the checkpoint, for partitions that have not been read from. `None` until it is known.
    starts: Option<BTreeMap<Partition, i64>>,
}

impl Lag {
    /// It is `None` while nothing is known of the task's partitions.
    pub fn measure(&mut self, feed: &Feed, now: Instant) -> Option<u64> {
        let assigned = feed.member.assigned().ok()?;
        let is_due = match &self.asked {
            Some((time, partitions)) if *partitions == assigned => {
                now - *time >= QUESTION_INTERVAL && self.sum(feed, &assigned) != Some(0)
            }
            _ => true,
        };
        if is_due && !assigned.is_empty() {
            self.ask(feed, &assigned);
            self.asked = Some((Instant::now(), assigned.clone()));
        }
        self.sum(feed, &assigned)
    }

    fn ask(&mut self, feed: &Feed, assigned: &[Partition]) {
        let Ok(ends) = feed.member.ask_ends(assigned) else { return };
        self.ends = ends;
        self.starts = match feed.member.assigned_offsets() {
            Ok(given) if !given.is_empty() => Some(given),
            _ => feed.member.ask_committed(assigned).ok(),
        };
    }

    fn sum(&self, feed: &Feed, assigned: &[Partition]) -> Option<u64> {
        let reached = BTreeMap::from_iter(feed.member.reached());
        let of_partition = |partition: &Partition| {
            let fetched = feed.member.fetched_ends(partition);
            let end = fetched.map(|(_, high)| high).max(self.ends.get(partition).copied())?;
            let next = reached.get(partition).map(|mark| mark.offset).or_else(|| {
                let wanted = self.starts.as_ref()?.get(partition).copied();
                feed.member.start_within((fetched.map_or(0, |(low, _)| low), end), wanted)
            })?;
            Some(u64::try_from(end - next).unwrap_or(0))
        };
        let known = assigned.iter().filter_map(of_partition).reduce(u64::saturating_add);
        known.or(assigned.is_empty().then_some(0)).map(|unpolled| unpolled + feed.waiting() as u64)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stream::feed::tests::{eventually, fill, paused_feed};
    use crate::{Consumer, MockCluster, VoidSerde};

    #[test]
    fn it_is_the_sum_over_the_partitions_also_while_nothing_is_fetched() {
        let ((cluster, feed), mut lag) = (paused_feed(), Lag::default());
        let mut becomes = |expected: u64| {
            eventually("the lag", || lag.measure(&feed, Instant::now() + QUESTION_INTERVAL) == Some(expected));
        };
        becomes(200);
        fill(&cluster, 1, 7);
        becomes(207);
        for (records, left) in [(10, 197), (197, 0)] {
            for _ in 0..records {
                eventually("a record", || feed.read().unwrap().is_some());
            }
            becomes(left);
        }
    }

    #[test]
    fn with_checkpoints_it_counts_from_their_offsets() {
        let cluster = MockCluster::new().unwrap();
        fill(&cluster, 0, 10);
        let consumer = Consumer::new(&cluster.properties().set("group.id", "group"), VoidSerde, VoidSerde).unwrap();
        consumer.member.assign(&("in".to_owned(), 0), 4).unwrap();
        let feed = Feed::new(consumer.member.clone(), false);
        let mut lag = Lag::default();
        eventually("the lag", || lag.measure(&feed, Instant::now() + QUESTION_INTERVAL) == Some(6));
    }
}
