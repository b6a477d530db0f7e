//! How many tracked tuples a spout task may have under way, so that they finish within the timeout.
//!
//! Credit cannot see to this: every pair of tasks may queue a few tuples, and the pairs add up.
//!
//! The window counts the roots that are moving, and is set anew after each *round*, which ends when all the roots
//! that were in the window at its start have left. The round's latency is taken to grow with the number of roots in
//! the window. The new size is the one that would give the target latency, but at most twice the old one, and
//! it shrinks only if the latency is above the target. The target is the latency without queues, plus a third of the
//! time that this leaves until the timeout. A timeout cuts the window to what was finished in the last quarter of the
//! timeout.
//!
//! A root leaves the window when bolts hold all that is left of it, since a bolt that batches or joins may be waiting
//! for more input. But if held roots time out while others are acked barely in time, the bolt is not waiting but
//! overloaded. Held roots then stay in the window, until the acks fall silent for half the timeout.

use std::time::{Duration, Instant};

use crate::TaskId;
use crate::graph::{Graph, Role};

/// What all spout tasks together may emit before anything is known.
const FIRST_SIZE: usize = 4;

pub(crate) struct Window {
    timeout: Duration,
    half_timeout: Duration,
    size: usize,
    first_size: usize,
    /// Enough to give each task of the narrowest bolt one tuple.
    least_size: usize,
    round: Round,
    /// The roots that entered during this round, and before it.
    newer: usize,
    older: usize,
    /// In seconds, as measured when the window was smallest.
    unqueued_latency: f64,
    finished: Recent,
    /// When a bolt last reported anything, and whether the last root to be acked took over half the timeout.
    last_report: Option<Instant>,
    is_barely_in_time: bool,
    counts_held: bool,
}

/// A root's place in the window.
#[derive(Clone, Copy)]
pub(super) struct Ticket {
    round: u32,
    /// The roots in the window when it entered, with itself.
    load: u32,
}

/// Each root weighs as much as its latency, so that many quick ones do not hide the slow.
#[derive(Default)]
struct Round {
    number: u32,
    weight: f64,
    weighted_load: f64,
    weighted_latency: f64,
    highest_load: u32,
    highest_latency: f64,
}

/// A count over the last whole period.
#[derive(Default)]
struct Recent {
    period_start: Option<Instant>,
    current: usize,
    last: usize,
}

impl Recent {
    #[inline]
    fn advance(&mut self, now: Instant, period: Duration) {
        let start = *self.period_start.get_or_insert(now);
        if now >= start + period {
            let last = if now < start + 2 * period { self.current } else { 0 };
            *self = Self { period_start: Some(now), current: 0, last };
        }
    }
}

impl Window {
    pub fn new(graph: &Graph, spout: TaskId, timeout: Duration) -> Self {
        let spouts = graph.declared().filter(|component| component.role == Role::Spout);
        let spout_tasks: usize = spouts.map(|spout| spout.tasks.len()).sum();
        let narrowest = graph.bolts_after(graph.component_of(spout)).map(|bolt| bolt.executors).min().unwrap_or(1);
        let first_size = narrowest.max(FIRST_SIZE).div_ceil(spout_tasks);
        Self {
            timeout,
            half_timeout: timeout / 2,
            size: first_size,
            first_size,
            least_size: narrowest.div_ceil(spout_tasks),
            round: Round::default(),
            newer: 0,
            older: 0,
            unqueued_latency: 0.0,
            finished: Recent::default(),
            last_report: None,
            is_barely_in_time: false,
            counts_held: false,
        }
    }

    #[inline]
    pub(super) fn has_room(&self) -> bool {
        self.newer + self.older < self.size
    }

    #[inline]
    pub(super) fn counts_held(&self) -> bool {
        self.counts_held
    }

    #[inline]
    pub(super) fn enter(&mut self) -> Ticket {
        self.newer += 1;
        Ticket { round: self.round.number, load: (self.newer + self.older) as u32 }
    }

    /// The root has been acked, has failed or is held.
    #[inline]
    pub(super) fn leave(&mut self, ticket: Ticket, latency: Duration) {
        let latency = latency.as_secs_f64();
        self.round.weight += latency;
        self.round.weighted_load += latency * f64::from(ticket.load);
        self.round.weighted_latency += latency * latency;
        self.round.highest_load = self.round.highest_load.max(ticket.load);
        self.round.highest_latency = self.round.highest_latency.max(latency);
        self.finished.current += 1;
        self.remove(ticket);
    }

    /// As [`leave`](Self::leave), for a root whose latency says nothing.
    #[inline]
    pub(super) fn remove(&mut self, ticket: Ticket) {
        if self.older == 0 {
            self.begin_round();
        }
        if ticket.round == self.round.number {
            self.newer -= 1;
        } else {
            self.older -= 1;
        }
        if self.older == 0 {
            self.end_round();
        }
    }

    fn begin_round(&mut self) {
        self.older = std::mem::take(&mut self.newer);
        self.round.number = self.round.number.wrapping_add(1);
    }

    fn end_round(&mut self) {
        let next = Round { number: self.round.number, ..Round::default() };
        let Round { weight, weighted_load, weighted_latency, highest_load, highest_latency, .. } =
            std::mem::replace(&mut self.round, next);
        self.begin_round();
        if weight == 0.0 {
            return;
        }
        let load = weighted_load / weight;
        let latency = weighted_latency / weight;
        if self.size <= self.first_size || latency < self.unqueued_latency {
            self.unqueued_latency = latency;
        }
        let target = self.unqueued_latency + (self.timeout.as_secs_f64() - self.unqueued_latency) / 3.0;
        // Roots that entered in one burst had half the window's load on average, and may still have run side by side.
        let roots_per_second = (load / latency).max(f64::from(highest_load) / highest_latency);
        let least = if latency <= target { self.size } else { self.least_size };
        self.size = ((roots_per_second * target).round() as usize).clamp(least, self.size.saturating_mul(2));
    }

    /// Call it for each packet from a bolt, before its contents.
    pub(super) fn note_report(&mut self, now: Instant) {
        self.last_report = Some(now);
        self.finished.advance(now, self.timeout / 4);
    }

    #[inline]
    pub(super) fn note_ack(&mut self, latency: Duration) {
        self.is_barely_in_time = latency > self.half_timeout;
    }

    /// A root has timed out. Without a ticket it was held.
    pub(super) fn time_out(&mut self, ticket: Option<Ticket>, now: Instant) {
        self.round = Round { number: self.round.number, ..Round::default() };
        if let Some(ticket) = ticket {
            self.finished.advance(now, self.timeout / 4);
            self.size = self.finished.last.clamp(self.least_size, self.size);
            self.remove(ticket);
        } else if self.is_barely_in_time && self.silence_ends().is_some_and(|end| now < end) {
            self.counts_held = true;
            self.size = self.least_size;
        }
    }

    fn silence_ends(&self) -> Option<Instant> {
        Some(self.last_report? + self.half_timeout)
    }

    /// When held roots stop counting, unless a bolt reports before.
    pub(super) fn deadline(&self) -> Option<Instant> {
        self.silence_ends().filter(|_| self.counts_held)
    }

    /// Returns whether held roots have now stopped counting. The caller then removes them.
    pub(super) fn stop_counting_held(&mut self, now: Instant) -> bool {
        let is_silent = self.deadline().is_some_and(|deadline| deadline <= now);
        if is_silent {
            self.counts_held = false;
            self.is_barely_in_time = false;
        }
        is_silent
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graph::{Declared, validate};

    const SECOND: Duration = Duration::from_secs(1);

    /// Fills the window and lets all its roots finish, ten times. `latency` is given each one's place, from 1.
    fn size_after_bursts(latency: impl Fn(u32) -> Duration) -> usize {
        let graph = validate("one".to_owned(), vec![Declared::new("spout".to_owned(), Role::Spout, 1)], Vec::new());
        let mut window = Window::new(&graph.unwrap(), TaskId(0), 30 * SECOND);
        for _ in 0..10 {
            let tickets = Vec::from_iter(std::iter::from_fn(|| window.has_room().then(|| window.enter())));
            for (place, ticket) in (1..).zip(tickets) {
                window.leave(ticket, latency(place));
            }
        }
        window.size
    }

    #[test]
    fn it_grows_for_slow_tuples_that_finish_together_and_not_for_those_that_queue() {
        assert!(size_after_bursts(|_| 15 * SECOND) > 50);
        for seconds in [1, 5, 7] {
            assert!(size_after_bursts(|place| place * seconds * SECOND) * (seconds as usize) < 30);
        }
    }
}
