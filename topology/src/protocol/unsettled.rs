//! The event times of a spout's tracked tuples that may still be replayed. The watermark passes none of them.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::time::{Duration, Instant};

/// A spout need not replay what has failed, so a replay is waited for only so long.
const LONGEST_WAIT: Duration = Duration::from_secs(30);

/// Each tuple has a serial number, since a spout may use an ID more than once.
#[derive(Default)]
pub(super) struct Unsettled {
    by_time: BTreeSet<(i64, u64)>,
    /// The time, by ID and serial number.
    open: BTreeMap<(u64, u64), i64>,
    failed: BTreeMap<(u64, u64), i64>,
    deadlines: VecDeque<(Instant, (u64, u64))>,
    serial: u64,
}

impl Unsettled {
    pub fn earliest(&self) -> Option<i64> {
        self.by_time.first().map(|(time, _)| *time)
    }

    /// It is the replay of a failed tuple that has its ID. `reached` is how far the spout has come.
    ///
    /// A tuple that is late on its first emit holds time no further back than that, or a steady trickle of late tuples
    /// would stop the watermark.
    pub fn open(&mut self, id: u64, time: Option<i64>, reached: i64) {
        let mut earliest = reached;
        if let Some((serial, held_at)) = take_oldest(&mut self.failed, id) {
            self.by_time.remove(&(held_at, serial));
            earliest = earliest.min(held_at);
        }
        if let Some(time) = time.map(|time| time.max(earliest)) {
            self.serial += 1;
            self.open.insert((id, self.serial), time);
            self.by_time.insert((time, self.serial));
        }
    }

    pub fn ack(&mut self, id: u64) {
        if let Some((serial, time)) = take_oldest(&mut self.open, id) {
            self.by_time.remove(&(time, serial));
        }
    }

    pub fn fail(&mut self, id: u64, now: Instant) {
        if let Some((serial, time)) = take_oldest(&mut self.open, id) {
            self.failed.insert((id, serial), time);
            self.deadlines.push_back((now + LONGEST_WAIT, (id, serial)));
        }
    }

    pub fn give_up_overdue(&mut self, now: Instant) {
        while let Some((_, key @ (_, serial))) = self.deadlines.pop_front_if(|(deadline, _)| *deadline <= now) {
            if let Some(time) = self.failed.remove(&key) {
                self.by_time.remove(&(time, serial));
            }
        }
    }
}

fn take_oldest(tuples: &mut BTreeMap<(u64, u64), i64>, id: u64) -> Option<(u64, i64)> {
    let (&(_, serial), _) = tuples.range((id, 0)..=(id, u64::MAX)).next()?;
    Some((serial, tuples.remove(&(id, serial))?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_tuple_counts_until_its_dead_letter_or_for_half_a_minute() {
        let mut tuples = Unsettled::default();
        let now = Instant::now();
        for id in [1, 2, 3] {
            tuples.open(id, Some(id as i64), 0);
        }
        for id in [1, 2] {
            tuples.fail(id, now);
        }
        tuples.open(1, None, 0);
        tuples.give_up_overdue(now + LONGEST_WAIT / 2);
        assert_eq!(tuples.earliest(), Some(2));
        tuples.give_up_overdue(now + LONGEST_WAIT);
        assert_eq!(tuples.earliest(), Some(3));
        tuples.ack(3);
        assert_eq!(tuples.earliest(), None);
    }
}
