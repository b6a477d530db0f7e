//! When an epoch ends, and when its checkpoint is committed. The first worker decides both.
//!
//! It sends no message: it moves its capabilities, and watches two frontiers. One says that every worker has saved an
//! epoch, and the other that no spout has any more input. One checkpoint is under way at a time. The last epoch ends
//! when all spouts are done, and is the one in which every `finish` runs.

use std::time::{Duration, Instant};

use super::END;
use crate::config::Options;

const DEFAULT_INTERVAL: Duration = Duration::from_secs(10);

/// What the first worker is to do.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Duty {
    /// All tasks have opened. See that they have claimed all saved state, and let the spouts start.
    Start,
    EndEpoch {
        epoch: u64,
        is_last: bool,
    },
    Commit {
        epoch: u64,
        is_last: bool,
    },
    /// The checkpoint of this epoch has taken too long.
    Fail {
        epoch: u64,
    },
    /// Every worker knows of the last commit.
    Leave,
}

pub(crate) struct Coordinator {
    interval: Duration,
    timeout: Duration,
    epoch: u64,
    phase: Phase,
}

#[derive(Clone, Copy)]
enum Phase {
    Opening,
    Running { until: Instant },
    Saving { since: Instant },
    SavingLast { since: Instant },
    Closing,
    Gone,
}

impl Coordinator {
    pub fn new(options: &Options, first_epoch: u64) -> Self {
        Self {
            interval: options.checkpoint_interval.unwrap_or(DEFAULT_INTERVAL),
            timeout: options.checkpoint_timeout,
            epoch: first_epoch,
            phase: Phase::Opening,
        }
    }

    /// When time alone gives it something to do.
    pub fn deadline(&self) -> Option<Instant> {
        match self.phase {
            Phase::Running { until } => Some(until),
            Phase::Saving { since } | Phase::SavingLast { since } => Some(since + self.timeout),
            _ => None,
        }
    }

    /// Every worker has saved the epochs below `saved`.
    pub fn next(&mut self, now: Instant, saved: u64, has_input: bool) -> Option<Duty> {
        let epoch = self.epoch;
        let duty;
        (self.phase, duty) = match self.phase {
            Phase::Opening if saved >= epoch => (Phase::Running { until: now + self.interval }, Duty::Start),
            Phase::Running { .. } if !has_input => {
                (Phase::SavingLast { since: now }, Duty::EndEpoch { epoch, is_last: true })
            }
            Phase::Running { until } if now >= until => {
                (Phase::Saving { since: now }, Duty::EndEpoch { epoch, is_last: false })
            }
            Phase::Saving { since } if saved > epoch => {
                self.epoch += 1;
                // Slow checkpoints must leave time for work.
                let until = (since + self.interval).max(now + self.interval / 2);
                (Phase::Running { until }, Duty::Commit { epoch, is_last: false })
            }
            Phase::SavingLast { .. } if saved > epoch => (Phase::Closing, Duty::Commit { epoch, is_last: true }),
            Phase::Saving { since } | Phase::SavingLast { since } if now >= since + self.timeout => {
                (Phase::Gone, Duty::Fail { epoch })
            }
            Phase::Closing if saved == END => (Phase::Gone, Duty::Leave),
            _ => return None,
        };
        Some(duty)
    }
}
