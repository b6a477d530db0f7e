//! What users implement, and what their code may ask about itself.

use std::fmt;
use std::sync::Arc;

use tuplewire_config::Settings;
use tuplewire_core::Registry;
use tuplewire_derive::Codec;

use crate::graph::{Component, Plan};
use crate::{Collector, Result, SpoutCollector, Tuple};

/// A source of tuples. An `Err` from any method stops the topology.
pub trait Spout {
    /// Emits what is ready, usually one tuple, and says when to be called again.
    ///
    /// It may block, but acks, fails and a request to stop wait until it returns.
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

    /// Called once at the end, when every tracked tuple has been acked or failed.
    fn finish(&mut self) -> Result<()> {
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

    fn finish(&mut self) -> Result<()> {
        S::finish(self)
    }
}

/// What a spout has left.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Next {
    /// Call again at once.
    More,
    /// Nothing now. Call again within 10 ms, and sooner if there was something lately.
    Idle,
    /// The input has ended.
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

    /// Called once, after the last tuple of every input. An `Err` stops the topology.
    fn finish(&mut self, out: &mut Collector) -> Result<()> {
        let _ = out;
        Ok(())
    }
}

impl<B: Bolt + ?Sized> Bolt for Box<B> {
    fn execute(&mut self, input: &Tuple<'_>, out: &mut Collector) -> Result<()> {
        B::execute(self, input, out)
    }

    fn tick(&mut self, out: &mut Collector) -> Result<()> {
        B::tick(self, out)
    }

    fn finish(&mut self, out: &mut Collector) -> Result<()> {
        B::finish(self, out)
    }
}

/// Identifies a task within its topology. It can travel in a tuple.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Codec)]
#[codec(transparent)]
pub struct TaskId(pub(crate) u32);

impl TaskId {
    pub(crate) fn at(position: usize) -> Self {
        Self(position as u32)
    }

    pub(crate) fn position(self) -> usize {
        self.0 as usize
    }
}

impl fmt::Display for TaskId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// One running copy of a spout or bolt, as its factory sees it. A clone can be kept.
#[derive(Clone)]
pub struct Task {
    pub(crate) plan: Arc<Plan>,
    pub(crate) id: TaskId,
}

impl Task {
    pub(crate) fn definition(&self) -> &Component {
        self.plan.graph.component_of(self.id)
    }

    /// Its ID within the topology.
    pub fn id(&self) -> TaskId {
        self.id
    }

    /// Its position among its component's tasks, from 0.
    pub fn index(&self) -> usize {
        self.definition().index_of(self.id)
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
        self.plan.worker_of(self.id)
    }

    /// The tasks of a component in index order, or `None` if there is no such component.
    pub fn tasks_of(&self, component: &str) -> Option<&[TaskId]> {
        self.plan.graph.find(component).map(|component| &*component.tasks)
    }

    /// The settings given to [`Config::settings`](crate::Config::settings), with your own keys.
    pub fn settings(&self) -> &Settings {
        &self.plan.config.settings
    }

    /// The registry that its tuples go through.
    pub fn registry(&self) -> &Registry {
        &self.plan.registry
    }
}

impl fmt::Debug for Task {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "task {} of `{}`", self.index(), self.component())
    }
}
