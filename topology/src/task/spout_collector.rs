//! What a spout emits through.

use std::collections::VecDeque;
use std::fmt;
use std::time::Instant;

use super::emitter::{Address, Emitter};
use crate::counters::Trouble;
use crate::data::Record;
use crate::protocol::{DeadLetter, Input, Retries, Roots};
use crate::{Error, TaskId, Values};

/// Emits a spout's tuples. Emits behave as those of a [`Collector`](crate::Collector).
pub struct SpoutCollector {
    pub(super) emitter: Emitter,
    pub(super) roots: Roots,
    /// How many tracked emits may share one look at the clock.
    pub(super) emits_per_stamp: u64,
    /// Set while a spout runs under a [`Replay`](crate::Replay).
    pub(super) retries: Option<Box<Retries<Emitted>>>,
    /// What has come with the acks and is not for the roots. It waits for the next turn.
    pub(super) frontiers: VecDeque<Input>,
}

/// A tracked tuple, as a replay needs it.
pub(super) struct Emitted {
    pub id: u64,
    pub stream: usize,
    pub task: Option<TaskId>,
    pub record: Record,
}

impl SpoutCollector {
    /// Emits on the default stream, untracked: no `ack` or `fail` follows.
    #[inline]
    pub fn emit(&mut self, values: impl Values) -> Result<&[TaskId], Error> {
        self.emitter.emit(Address::default(), &values)
    }

    /// Emits on a named stream, untracked.
    pub fn emit_on(&mut self, stream: &str, values: impl Values) -> Result<&[TaskId], Error> {
        self.emitter.emit(Address { stream: Some(stream), task: None }, &values)
    }

    /// Emits to one task on a direct stream, untracked.
    pub fn emit_direct(&mut self, stream: &str, task: TaskId, values: impl Values) -> Result<&[TaskId], Error> {
        self.emitter.emit(Address { stream: Some(stream), task: Some(task) }, &values)
    }

    /// Emits on the default stream. If that succeeds, exactly one `ack` or `fail` with `id` follows.
    ///
    /// It waits while the task has as many tuples under way as the topology can finish within the message timeout.
    #[inline]
    pub fn emit_tracked(&mut self, id: u64, values: impl Values) -> Result<&[TaskId], Error> {
        self.tracked(id).emit(values)
    }

    /// Starts a tracked emit on another stream, or to one task.
    #[inline]
    pub fn tracked(&mut self, id: u64) -> SpoutEmit<'_> {
        SpoutEmit { out: self, id, to: Address::default() }
    }

    /// Emits a tuple that has been given up, and warns of it. Not public API.
    #[doc(hidden)]
    pub fn emit_dead_letter(&mut self, id: u64, letter: &DeadLetter<'_>, values: impl Values) -> Result<(), Error> {
        if letter.is_new {
            let details = format!("`{}`; the latest: {}", letter.stream, letter.cause);
            self.emitter.context().meter().note(Trouble::GivenUp, 1, details);
        }
        self.tracked(id).on(letter.stream).emit(values).map(drop)
    }

    /// Takes in the acks and failures that have come, and times out what is overdue.
    pub(super) fn gather_outcomes(&mut self, now: Instant) {
        let context = self.emitter.context();
        while let Some(input) = context.mailbox.take() {
            match input {
                Input::Packet(packet) => self.roots.receive(packet, now),
                frontier => self.frontiers.push_back(frontier),
            }
        }
        self.roots.advance(now, &context.plan().graph, |packet| context.worker.send(packet));
    }

    /// A spout is not asked for more while its window is full, but it may emit many tuples in one call.
    #[cold]
    fn wait_for_room(&mut self) -> Result<(), Error> {
        loop {
            self.gather_outcomes(Instant::now());
            if self.roots.has_room() {
                return Ok(());
            }
            self.emitter.flush();
            self.emitter.context().wait(self.roots.deadline())?;
        }
    }

    /// Sends the stream's record as a new root.
    fn dispatch_root(&mut self, mut id: u64, stream: usize, task: Option<TaskId>) -> Result<&[TaskId], Error> {
        if !self.roots.has_room() {
            self.wait_for_room()?;
        }
        let root = self.roots.next_root();
        self.emitter.sender.begin_family(&[(root, 0)]);
        let outcome = self.emitter.dispatch(stream, task);
        let copies = self.emitter.sender.end_family();
        outcome?;
        if let Some(retries) = &mut self.retries {
            id = retries.keep(Emitted { id, stream, task, record: self.emitter.record(stream).clone() });
        }
        // No ack can overtake this, since the same thread reads them.
        self.roots.open(id, copies);
        if self.roots.unstamped() >= self.emits_per_stamp {
            self.roots.stamp(Instant::now());
        }
        Ok(self.emitter.receivers())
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
        let stream = self.out.emitter.encode(self.to, &values)?;
        self.out.dispatch_root(self.id, stream, self.to.task)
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
