//! With event time: a watermark for each partition, of which the task's is the least.
//!
//! A partition that has given nothing for a while is idle only if the brokers say that it has no more. One that merely
//! waits for its turn, or for room downstream, goes on holding the watermark back.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use crate::client::Partition;

/// How often the task's watermark is worked out.
const INTERVAL: Duration = Duration::from_millis(5);

pub(super) struct Times {
    lag: i64,
    idle_after: Option<Duration>,
    partitions: BTreeMap<Partition, Progress>,
    next_look: Instant,
}

struct Progress {
    latest: Option<i64>,
    /// When it last gave a record, or was found to have more.
    heard: Instant,
    is_idle: bool,
    /// Its end at the brokers when it became idle.
    end: Option<i64>,
}

impl Progress {
    fn new(now: Instant) -> Self {
        Self { latest: None, heard: now, is_idle: false, end: None }
    }
}

impl Times {
    pub fn new((lag, idle_after): (Duration, Option<Duration>), now: Instant) -> Self {
        let lag = lag.as_nanos().div_ceil(1_000_000).try_into().unwrap_or(i64::MAX);
        Self { lag, idle_after, partitions: BTreeMap::new(), next_look: now }
    }

    pub fn note(&mut self, partition: Partition, time: Option<i64>, now: Instant) {
        let progress = self.partitions.entry(partition).or_insert(Progress::new(now));
        *progress = Progress { latest: progress.latest.max(time), ..Progress::new(now) };
    }

    /// Nothing is known of the partitions now, so the wait until they are idle starts anew.
    pub fn keep_all_active(&mut self, now: Instant) {
        for progress in self.partitions.values_mut() {
            *progress = Progress { latest: progress.latest, ..Progress::new(now) };
        }
    }

    pub fn is_due(&self, now: Instant) -> bool {
        now >= self.next_look
    }

    /// Returns the watermark, and whether any partition is active.
    pub fn look(
        &mut self,
        assigned: Vec<Partition>,
        now: Instant,
        end_of: impl Fn(&Partition) -> Option<i64>,
        is_caught_up: impl Fn(&Partition) -> bool,
    ) -> (i64, bool) {
        let mut known = std::mem::take(&mut self.partitions);
        for partition in assigned {
            let mut progress = known.remove(&partition).unwrap_or(Progress::new(now));
            // Its new records may wait behind those of another partition.
            progress.is_idle = progress.is_idle && end_of(&partition) == progress.end;
            self.partitions.insert(partition, progress);
        }
        // Asking may block the task, so it is one partition at a time.
        let is_quiet = |it: &Progress| !it.is_idle && self.idle_after.is_some_and(|limit| now - it.heard > limit);
        if let Some((partition, progress)) = self.partitions.iter_mut().find(|(_, progress)| is_quiet(progress)) {
            progress.end = end_of(partition);
            progress.is_idle = is_caught_up(partition);
            progress.heard = now;
        }
        self.next_look = now + INTERVAL;
        let slowest_active = self.partitions.values().filter(|it| !it.is_idle).map(|it| it.latest).min();
        let latest = slowest_active.unwrap_or_else(|| self.partitions.values().filter_map(|it| it.latest).max());
        (latest.map_or(i64::MIN, |time| time.saturating_sub(self.lag).saturating_sub(1)), slowest_active.is_some())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quiet_partition_holds_time_back_until_it_is_caught_up() {
        let start = Instant::now();
        let second = Duration::from_secs(1);
        let mut times = Times::new((Duration::from_millis(10), Some(second)), start);
        let [busy, quiet] = [0, 1].map(|number| ("in".to_owned(), number));
        let mut look = |time, seconds, is_caught_up| {
            times.note(busy.clone(), Some(time), start + seconds * second);
            times.look(vec![busy.clone(), quiet.clone()], start + seconds * second, |_| Some(5), |_| is_caught_up)
        };
        assert_eq!(look(100, 0, true), (i64::MIN, true));
        assert_eq!(look(200, 2, false), (i64::MIN, true));
        assert_eq!(look(300, 4, true), (289, true));
        let both = vec![busy, quiet];
        assert_eq!(times.look(both.clone(), start + 9 * second, |_| Some(5), |_| true), (289, false));
        assert_eq!(times.look(both, start + 10 * second, |_| Some(6), |_| false), (i64::MIN, true));
    }
}
