//! What a spout emits through.

use std::fmt;
use std::time::Instant;

use super::emitter::{Address, Emitter};
use super::roots::Roots;
use crate::{Error, TaskId, Values};

/// Emits a spout's tuples. Emits behave as those of a [`Collector`](crate::Collector).
pub struct SpoutCollector {
    pub(super) emitter: Emitter,
    pub(super) roots: Roots,
}

impl SpoutCollector {
    /// Emits on the default stream, untracked: no `ack` or `fail` follows.
    #[inline]
    pub fn emit(&mut self, values: impl Values) -> Result<&[TaskId], Error> {
        self.emitter.emit(Address::default(), &values, |_, _| {})
    }

    /// Emits on a named stream, untracked.
    pub fn emit_on(&mut self, stream: &str, values: impl Values) -> Result<&[TaskId], Error> {
        self.emitter.emit(Address { stream: Some(stream), task: None }, &values, |_, _| {})
    }

    /// Emits to one task on a direct stream, untracked.
    pub fn emit_direct(&mut self, stream: &str, task: TaskId, values: impl Values) -> Result<&[TaskId], Error> {
        self.emitter.emit(Address { stream: Some(stream), task: Some(task) }, &values, |_, _| {})
    }

    /// Emits on the default stream. If that succeeds, exactly one `ack` or `fail` with `id` follows.
    #[inline]
    pub fn emit_tracked(&mut self, id: u64, values: impl Values) -> Result<&[TaskId], Error> {
        self.tracked(id).emit(values)
    }

    /// Starts a tracked emit on another stream, or to one task.
    #[inline]
    pub fn tracked(&mut self, id: u64) -> SpoutEmit<'_> {
        SpoutEmit { out: self, id, to: Address::default() }
    }
}

/// A tracked emit, from [`SpoutCollector::tracked`].
#[must_use = "nothing is sent until `emit`"]
pub struct SpoutEmit<'a> {
    out: &'a mut SpoutCollector,
    id: u64,
    to: Address<'a>,
}

impl<'a> SpoutEmit<'a> {
    /// Uses a named stream.
    pub fn on(mut self, stream: &'a str) -> Self {
        self.to.stream = Some(stream);
        self
    }

    /// Names the task, for a direct stream.
    pub fn to(mut self, task: TaskId) -> Self {
        self.to.task = Some(task);
        self
    }

    /// Sends the tuple, as [`SpoutCollector::emit_tracked`] does.
    #[inline]
    pub fn emit(self, values: impl Values) -> Result<&'a [TaskId], Error> {
        let SpoutCollector { emitter, roots } = self.out;
        let (root, mut sum) = (roots.next_root(), 0);
        let tasks = emitter.emit(self.to, &values, |random, child| {
            let edge = random.next();
            sum ^= edge;
            child.edges.push((root, edge));
        })?;
        // No ack can overtake this: the same thread reads them, after `next` has returned.
        roots.open(root, self.id, sum, Instant::now());
        Ok(tasks)
    }
}

impl fmt::Debug for SpoutCollector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SpoutCollector").field("pending", &self.roots.len()).finish_non_exhaustive()
    }
}

impl fmt::Debug for SpoutEmit<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SpoutEmit").field("id", &self.id).finish_non_exhaustive()
    }
}
