//! What users implement, and what their code may ask about itself.

use std::fmt;
use std::sync::Arc;
use std::task::Waker;

use tuplewire_config::Settings;
use tuplewire_core::Registry;

use super::{Collector, SpoutCollector};
use crate::graph::Component;
use crate::shared::{Mailbox, WorkerShared};
use crate::state::Extent;
use crate::{Error, Result, TaskId, Tuple};

/// A source of tuples. An `Err` from any method stops the topology.
pub trait Spout {
    /// Emits what is ready, usually one tuple, and says when to be called again.
    ///
    /// It may block, but acks, fails, checkpoints and a request to stop wait until it returns.
    fn next(&mut self, out: &mut SpoutCollector) -> Result<Next>;

    /// The tuple emitted with this `id`, and all that came of it, has been processed.
    fn ack(&mut self, id: u64) -> Result<()> {
        let _ = id;
        Ok(())
    }

    /// The tuple emitted with this `id` failed or timed out. [`next`](Self::next) is called again,
    /// even after [`Next::Done`], so that it can be replayed.
    fn fail(&mut self, id: u64) -> Result<()> {
        let _ = id;
        Ok(())
    }

    /// As [`fail`](Self::fail), with the reason. By default it calls `fail`.
    ///
    /// The cause is of the kind [`TimedOut`](crate::ErrorKind::TimedOut), or else it has the component and the task
    /// that failed the tuple, and their error.
    fn fail_because(&mut self, id: u64, cause: &Error) -> Result<()> {
        let _ = cause;
        self.fail(id)
    }

    /// Called once at the end, when every tracked tuple has been acked or failed. With checkpoints, that is when all
    /// spouts are done.
    fn finish(&mut self) -> Result<()> {
        Ok(())
    }

    /// With [checkpoints](crate::Config::checkpoints), called just before the task's positions are saved. Every tracked
    /// tuple has been acked or failed then.
    fn epoch_ended(&mut self, epoch: u64) -> Result<()> {
        let _ = epoch;
        Ok(())
    }

    /// The checkpoint of the epoch that ended last is complete, so the source need not keep what came before it.
    fn epoch_committed(&mut self, epoch: u64) -> Result<()> {
        let _ = epoch;
        Ok(())
    }
}

impl<S: Spout + ?Sized> Spout for Box<S> {
    fn next(&mut self, out: &mut SpoutCollector) -> Result<Next> {
        S::next(self, out)
    }

    fn ack(&mut self, id: u64) -> Result<()> {
        S::ack(self, id)
    }

    fn fail(&mut self, id: u64) -> Result<()> {
        S::fail(self, id)
    }

    fn fail_because(&mut self, id: u64, cause: &Error) -> Result<()> {
        S::fail_because(self, id, cause)
    }

    fn finish(&mut self) -> Result<()> {
        S::finish(self)
    }

    fn epoch_ended(&mut self, epoch: u64) -> Result<()> {
        S::epoch_ended(self, epoch)
    }

    fn epoch_committed(&mut self, epoch: u64) -> Result<()> {
        S::epoch_committed(self, epoch)
    }
}

/// What a spout has left.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Next {
    /// Call again at once.
    More,
    /// Nothing now. Call again within 10 ms, and sooner if there was something lately.
    Idle,
    /// The input has ended. Call again only after a tracked tuple has been acked or has failed.
    Done,
}

/// A step that takes tuples and may emit others.
pub trait Bolt {
    /// Handles one tuple. Emits are anchored to it, and `Ok` acks it.
    ///
    /// An `Err` fails a tracked tuple, so that its spout can replay it. For an untracked one it
    /// stops the topology.
    fn execute(&mut self, input: &Tuple<'_>, out: &mut Collector) -> Result<()>;

    /// Called at the interval given to [`tick_every`](crate::BoltBuilder::tick_every). An `Err`
    /// stops the topology.
    fn tick(&mut self, out: &mut Collector) -> Result<()> {
        let _ = out;
        Ok(())
    }

    /// Called between tuples, after the task's [`waker`](Task::waker) has been used. Several wakes may lead to
    /// one call. An `Err` stops the topology.
    fn woken(&mut self, out: &mut Collector) -> Result<()> {
        let _ = out;
        Ok(())
    }

    /// Called between tuples when any of the bolt's [`Timers`](crate::Timers) are due. Take all of them with
    /// [`next_due`](crate::Timers::next_due). An `Err` stops the topology.
    fn timers_due(&mut self, out: &mut Collector) -> Result<()> {
        let _ = out;
        Ok(())
    }

    /// Called once, after the last tuple of every input. An `Err` stops the topology.
    ///
    /// [`Collector::is_draining`] tells a signal from the end of the input.
    fn finish(&mut self, out: &mut Collector) -> Result<()> {
        let _ = out;
        Ok(())
    }

    /// Called after the last tuple of an epoch, before the task's state is saved. An `Err` stops the topology.
    ///
    /// Emit what the bolt has buffered outside its keyed state, and release held inputs: the checkpoint waits for them.
    /// A sink makes its output durable here, under the epoch's number, and does not publish it yet.
    ///
    /// The last epoch ends after `finish`. A run without [checkpoints](crate::Config::checkpoints) has only that one,
    /// whose number is 0, and each task commits it by itself.
    fn epoch_ended(&mut self, epoch: u64, out: &mut Collector) -> Result<()> {
        let _ = (epoch, out);
        Ok(())
    }

    /// The checkpoint of the epoch that ended last is complete, so a sink can publish its output. An `Err` stops the
    /// topology.
    ///
    /// A crash can come before this call, so a sink also looks at [`Task::resumed_epoch`] when it opens.
    fn epoch_committed(&mut self, epoch: u64) -> Result<()> {
        let _ = epoch;
        Ok(())
    }

    /// Where the bolt lies. No other crate can name the type, so none can override this.
    #[doc(hidden)]
    fn __extent(&self) -> Extent {
        Extent::of(self)
    }
}

impl<B: Bolt + ?Sized> Bolt for Box<B> {
    fn execute(&mut self, input: &Tuple<'_>, out: &mut Collector) -> Result<()> {
        B::execute(self, input, out)
    }

    fn tick(&mut self, out: &mut Collector) -> Result<()> {
        B::tick(self, out)
    }

    fn woken(&mut self, out: &mut Collector) -> Result<()> {
        B::woken(self, out)
    }

    fn timers_due(&mut self, out: &mut Collector) -> Result<()> {
        B::timers_due(self, out)
    }

    fn finish(&mut self, out: &mut Collector) -> Result<()> {
        B::finish(self, out)
    }

    fn epoch_ended(&mut self, epoch: u64, out: &mut Collector) -> Result<()> {
        B::epoch_ended(self, epoch, out)
    }

    fn epoch_committed(&mut self, epoch: u64) -> Result<()> {
        B::epoch_committed(self, epoch)
    }

    fn __extent(&self) -> Extent {
        B::__extent(self)
    }
}

/// One running copy of a spout or bolt, as its factory sees it. A clone can be kept.
#[derive(Clone)]
pub struct Task {
    pub(crate) worker: Arc<WorkerShared>,
    pub(super) mailbox: Arc<Mailbox>,
}

impl Task {
    fn definition(&self) -> &Component {
        self.worker.plan.graph.component_of(self.id())
    }

    /// Its ID within the topology.
    pub fn id(&self) -> TaskId {
        self.mailbox.task
    }

    /// Its position among its component's tasks, from 0.
    pub fn index(&self) -> usize {
        self.definition().index_of(self.id())
    }

    /// How many tasks its component has.
    pub fn count(&self) -> usize {
        self.definition().tasks.len()
    }

    /// The name of its component.
    pub fn component(&self) -> &str {
        &self.definition().name
    }

    /// The index of the worker that runs it.
    pub fn worker(&self) -> usize {
        self.worker.plan.worker_of(self.id())
    }

    /// The tasks of a component in index order, or `None` if there is no such component.
    pub fn tasks_of(&self, component: &str) -> Option<&[TaskId]> {
        self.worker.plan.graph.find(component).map(|component| &*component.tasks)
    }

    /// The settings given to [`Config::settings`](crate::Config::settings), with your own keys.
    pub fn settings(&self) -> &Settings {
        &self.worker.plan.config.settings
    }

    /// The registry that its tuples go through.
    pub fn registry(&self) -> &Registry {
        &self.worker.plan.registry
    }

    /// Wakes the task from any thread. A bolt's [`woken`](Bolt::woken) is then called, or the `next` of a spout
    /// that was idle.
    pub fn waker(&self) -> Waker {
        self.mailbox.clone().into()
    }

    /// Says how many records wait in a spout task's source, for the report and the metrics. It is Kafka's lag.
    pub fn report_backlog(&self, records: u64) {
        *self.mailbox.meter.backlog.lock() = Some(records);
    }

    /// Whether a signal on any host, or [`Running::stop`](crate::Running::stop), has stopped the spouts.
    pub fn is_draining(&self) -> bool {
        self.worker.is_draining()
    }

    /// Whether the run takes [checkpoints](crate::Config::checkpoints).
    pub fn has_checkpoints(&self) -> bool {
        self.worker.plan.options().has_checkpoints()
    }

    /// It is 0 without checkpoints.
    pub(crate) fn first_epoch(&self) -> u64 {
        self.worker.first_epoch()
    }

    /// The epoch of the checkpoint that the task has started from, if there was one.
    ///
    /// No number is used twice. So of the output that a sink finds unpublished, it publishes what has this number, and
    /// discards the rest.
    pub fn resumed_epoch(&self) -> Option<u64> {
        Some(self.worker.resume.get()?.checkpoint.as_ref()?.epoch)
    }
}

impl fmt::Debug for Task {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "task {} of `{}`", self.index(), self.component())
    }
}
