//! Where a task's time goes.

use std::time::{Duration, Instant};

use tuplewire_derive::Codec;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Phase {
    /// The task has not opened yet, or has finished.
    #[default]
    Absent,
    Idle,
    Busy,
    Blocked,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Codec)]
pub(crate) struct Times {
    pub busy: Duration,
    pub blocked: Duration,
    pub idle: Duration,
}

impl Times {
    pub fn combine(self, other: Self, how: fn(Duration, Duration) -> Duration) -> Self {
        Self {
            busy: how(self.busy, other.busy),
            blocked: how(self.blocked, other.blocked),
            idle: how(self.idle, other.idle),
        }
    }

    /// How long the task has been open.
    pub fn whole(self) -> Duration {
        self.busy.saturating_add(self.blocked).saturating_add(self.idle)
    }

    /// The share of the whole that `part` is.
    pub fn share(self, part: Duration) -> f64 {
        if self.whole().is_zero() { 0.0 } else { part.div_duration_f64(self.whole()) }
    }
}

/// It counts the phase that is under way too, so a long call shows while it lasts.
#[derive(Default)]
pub(crate) struct Stopwatch {
    times: Times,
    phase: Phase,
    since: Option<Instant>,
}

impl Stopwatch {
    /// Returns the phase that ends.
    pub fn switch(&mut self, phase: Phase, now: Instant) -> Phase {
        self.times = self.at(now);
        self.since = Some(now);
        std::mem::replace(&mut self.phase, phase)
    }

    pub fn has_stopped(&self) -> bool {
        self.since.is_some() && matches!(self.phase, Phase::Absent)
    }

    /// Up to the last switch.
    pub fn busy(&self) -> Duration {
        self.times.busy
    }

    pub fn at(&self, now: Instant) -> Times {
        let mut times = self.times;
        let elapsed = self.since.map_or(Duration::ZERO, |since| now - since);
        match self.phase {
            Phase::Absent => {}
            Phase::Idle => times.idle += elapsed,
            Phase::Busy => times.busy += elapsed,
            Phase::Blocked => times.blocked += elapsed,
        }
        times
    }
}
