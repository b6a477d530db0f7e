//! A task's link to its worker and its thread.

use std::rc::Weak;
use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::Error;
use crate::counters::{Activity, Phase, TaskMeter};
use crate::graph::{Component, Plan};
use crate::net::LocalWorker;
use crate::protocol::{Outbox, Packet};
use crate::shared::{Mailbox, WorkerShared};

/// What a task that must wait needs of its thread.
pub(super) trait Scheduler {
    /// Gives a turn to each task from this rank up, and sleeps until the deadline at most if none had anything to do.
    fn run_round(&self, lowest_rank: usize, deadline: Option<Instant>);
}

#[derive(Clone)]
pub(super) struct TaskContext {
    pub worker: Arc<WorkerShared>,
    pub mailbox: Arc<Mailbox>,
    pub scheduler: Weak<dyn Scheduler>,
}

impl TaskContext {
    #[inline]
    pub fn plan(&self) -> &Plan {
        &self.worker.plan
    }

    pub fn component(&self) -> &Component {
        self.plan().graph.component_of(self.mailbox.task)
    }

    #[inline]
    pub fn meter(&self) -> &TaskMeter {
        &self.mailbox.meter
    }

    #[inline]
    pub fn with_outbox<T>(&self, act: impl FnOnce(&mut Outbox, &mut dyn FnMut(Packet)) -> T) -> T {
        self.worker.with_outbox(&self.mailbox, act)
    }

    pub fn set_activity(&self, activity: Activity) {
        *self.meter().activity.lock() = activity;
    }

    /// Waits for news, such as credit, in the middle of a turn.
    ///
    /// Meanwhile the thread runs its tasks that lie further downstream, which may be the very ones
    /// that owe the credit. None of them is in mid-turn, because ranks only rise along the stack.
    /// So of all waiting tasks, the one furthest downstream always has a receiver that can run.
    pub fn wait(&self, deadline: Option<Instant>) -> Result<(), Error> {
        let scheduler = self.scheduler.upgrade().filter(|_| !self.worker.is_stopped()).ok_or_else(Error::aborted)?;
        let activity = std::mem::take(&mut *self.meter().activity.lock());
        let phase = self.enter(Phase::Blocked, Instant::now());
        scheduler.run_round(self.component().rank + 1, deadline);
        self.enter(phase, Instant::now());
        self.set_activity(activity);
        Ok(())
    }

    /// Returns the phase that ends.
    pub fn enter(&self, phase: Phase, now: Instant) -> Phase {
        self.meter().stopwatch.lock().switch(phase, now)
    }

    /// Starts to time calls of this method of the user's.
    pub fn begin(&self, method: &'static str) -> Calls {
        self.set_activity(Activity::Calling(method));
        let start = Instant::now();
        let mut stopwatch = self.meter().stopwatch.lock();
        stopwatch.switch(Phase::Busy, start);
        Calls { start, busy_before: stopwatch.busy() }
    }

    /// Returns how long the calls took, and how much of that the task was not blocked.
    pub fn end(&self, calls: Calls) -> Elapsed {
        self.meter().calls.add(1);
        self.set_activity(Activity::Waiting);
        let now = Instant::now();
        let mut stopwatch = self.meter().stopwatch.lock();
        stopwatch.switch(Phase::Idle, now);
        Elapsed { total: now - calls.start, busy: stopwatch.busy() - calls.busy_before }
    }
}

pub(super) struct Calls {
    pub start: Instant,
    busy_before: Duration,
}

pub(super) struct Elapsed {
    pub total: Duration,
    pub busy: Duration,
}
