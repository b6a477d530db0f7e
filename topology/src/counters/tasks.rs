//! The counters of single tasks. The hosts of a cluster send them to one another, so each can name the bottleneck.

use std::collections::BTreeMap;
use std::time::Instant;

use tuplewire_derive::Codec;

use super::{Histogram, TaskMeter, Times};
use crate::TaskId;

pub(crate) type AllTasks = BTreeMap<TaskId, TaskCounts>;

#[derive(Clone, Debug, Default, PartialEq, Eq, Codec)]
pub(crate) struct TaskCounts {
    pub executed: u64,
    pub emitted: u64,
    pub times: Times,
    pub latency: Histogram,
    pub queued: u64,
    pub watermark: Option<i64>,
    pub backlog: Option<u64>,
    pub has_finished: bool,
}

impl TaskCounts {
    pub fn of(meter: &TaskMeter, queued: u64, now: Instant) -> Self {
        // Before the counts, so that those of a finished task are final.
        let has_finished = meter.stopwatch.lock().has_stopped();
        Self {
            has_finished,
            executed: meter.executed.get(),
            emitted: meter.emitted(),
            times: meter.stopwatch.lock().at(now),
            latency: meter.latency.lock().clone(),
            queued,
            watermark: *meter.watermark.lock(),
            backlog: *meter.backlog.lock(),
        }
    }

    /// With those of an attempt before this one.
    pub fn after(&self, earlier: &Self) -> Self {
        Self {
            executed: self.executed.saturating_add(earlier.executed),
            emitted: self.emitted.saturating_add(earlier.emitted),
            times: self.times.combine(earlier.times, std::time::Duration::saturating_add),
            latency: self.latency.plus(&earlier.latency),
            ..*self
        }
    }

    pub fn since(&self, earlier: &Self) -> Self {
        Self {
            executed: self.executed.saturating_sub(earlier.executed),
            emitted: self.emitted.saturating_sub(earlier.emitted),
            times: self.times.combine(earlier.times, std::time::Duration::saturating_sub),
            latency: self.latency.minus(&earlier.latency),
            ..*self
        }
    }
}
