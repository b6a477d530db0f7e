//! When a schema store may be asked again. It owns no clock.

use std::time::{Duration, Instant};

const FIRST_PAUSE: Duration = Duration::from_millis(20);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);

/// The most questions in one second that find nothing.
const MISSES_PER_SECOND: u32 = 100;

/// After the first failure the next try may come at once. Each further failure doubles the pause.
#[derive(Default)]
pub(super) struct Backoff {
    next_pause: Duration,
    paused_until: Option<Instant>,
}

impl Backoff {
    pub fn is_pausing(&self, now: Instant) -> bool {
        self.paused_until.is_some_and(|end| now < end)
    }

    pub fn fail(&mut self, now: Instant) {
        self.paused_until = Some(now + self.next_pause);
        self.next_pause = (self.next_pause * 2).clamp(FIRST_PAUSE, LONGEST_PAUSE);
    }
}

/// Counts the questions that found nothing, since damaged messages can each have another header.
#[derive(Default)]
pub(super) struct MissRate {
    count: u32,
    second_ends: Option<Instant>,
}

impl MissRate {
    pub fn is_exceeded(&self, now: Instant) -> bool {
        self.count >= MISSES_PER_SECOND && self.second_ends.is_some_and(|end| now < end)
    }

    pub fn count(&mut self, now: Instant) {
        if self.second_ends.is_none_or(|end| now >= end) {
            *self = Self { count: 0, second_ends: Some(now + Duration::from_secs(1)) };
        }
        self.count += 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn each_millisecond(count: u64) -> impl Iterator<Item = (u64, Instant)> {
        let start = Instant::now();
        (0..count).map(move |time| (time, start + Duration::from_millis(time)))
    }

    #[test]
    fn pauses_double_up_to_two_seconds() {
        let mut backoff = Backoff::default();
        let mut tries = Vec::new();
        for (time, now) in each_millisecond(7_000) {
            if !backoff.is_pausing(now) {
                backoff.fail(now);
                tries.push(time);
            }
        }
        assert_eq!(tries, [0, 1, 21, 61, 141, 301, 621, 1261, 2541, 4541, 6541]);
    }

    #[test]
    fn a_hundred_questions_a_second_may_find_nothing() {
        let mut rate = MissRate::default();
        let mut asked = 0;
        for (_, now) in each_millisecond(3_000) {
            if !rate.is_exceeded(now) {
                rate.count(now);
                asked += 1;
            }
        }
        assert_eq!(asked, 300);
    }
}
