//! What a spout emits through.

use std::collections::VecDeque;
use std::fmt;
use std::time::{Duration, Instant};

use super::emitter::{Address, Emitter};
use crate::counters::Trouble;
use crate::data::Record;
use crate::protocol::{Children, DeadLetter, Input, Retries, Roots, SpoutTime, Window};
use crate::{Error, ErrorKind, TaskId, Values};

/// Emits a spout's tuples. Emits behave as those of a [`Collector`](crate::Collector).
///
/// ```
/// # use tuplewire_topology::{Next, Result, Spout, SpoutCollector};
/// struct Numbers(std::ops::Range<u64>);
///
/// impl Spout for Numbers {
///     fn next(&mut self, out: &mut SpoutCollector) -> Result<Next> {
///         let Some(number) = self.0.next() else { return Ok(Next::Done) };
///         out.emit((number,))?;
///         Ok(Next::More)
///     }
/// }
/// ```
pub struct SpoutCollector {
    pub(super) emitter: Emitter,
    pub(super) roots: Roots,
    tracking: Tracking,
    /// How many tracked emits may share one look at the clock.
    pub(super) emits_per_stamp: u64,
    /// Set while a spout runs under a [`Replay`](crate::Replay).
    pub(super) retries: Option<Box<Retries<Emitted>>>,
    /// What has come with the acks and is not for the roots. It waits for the next turn.
    pub(super) frontiers: VecDeque<Input>,
    /// If the topology has event time.
    pub(super) time: Option<SpoutTime>,
}

#[derive(Clone, Copy)]
enum Tracking {
    Own,
    Off,
    ByEngine,
}

/// A tracked tuple, as a replay needs it.
pub(super) struct Emitted {
    pub id: u64,
    pub stream: usize,
    pub task: Option<TaskId>,
    pub time: Option<i64>,
    pub record: Record,
}

impl SpoutCollector {
    pub(super) fn new(emitter: Emitter) -> Self {
        let context = emitter.context();
        let plan = context.plan();
        let task = context.mailbox.task;
        let timeout = context.plan().options().message_timeout;
        Self {
            roots: Roots::new(task, timeout, timeout.map(|timeout| Window::new(&plan.graph, task, timeout))),
            tracking: match context.worker.engine.get() {
                Some(_) => Tracking::ByEngine,
                None if plan.options().tracking => Tracking::Own,
                None => Tracking::Off,
            },
            emits_per_stamp: 1,
            retries: None,
            frontiers: VecDeque::new(),
            time: plan.graph.has_event_time.then(|| SpoutTime::new(&plan.graph, task)),
            emitter,
        }
    }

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
        SpoutEmit { out: self, id: Some(id), to: Address::default(), time: None }
    }

    /// Starts an untracked emit with this event time, in milliseconds since 1970. What comes of the tuple inherits it.
    #[inline]
    pub fn at(&mut self, milliseconds: i64) -> SpoutEmit<'_> {
        SpoutEmit { out: self, id: None, to: Address::default(), time: Some(milliseconds) }
    }

    /// Promises that this task emits no more tuples with this event time or an earlier one. From the first call on, the
    /// spout's [`watermark_lag`](crate::SpoutBuilder::watermark_lag) no longer moves the task's watermark.
    ///
    /// # Errors
    /// If the topology has no event time, for which it needs a window or a spout with a `watermark_lag`. Or if the time
    /// is after the year 9999.
    pub fn advance_watermark(&mut self, milliseconds: i64) -> Result<(), Error> {
        let time = self.time.as_mut().ok_or_else(|| {
            Error::new(ErrorKind::Emit, "nothing would follow the watermark; declare the spout with a `watermark_lag`")
        })?;
        time.note_watermark(plausible(milliseconds)?);
        Ok(())
    }

    /// Says that the task is not idle, although it emits nothing now: its source has input that is held up.
    pub fn stay_active(&mut self) {
        if let Some(time) = &mut self.time {
            time.note_activity();
        }
    }

    /// The spout's lag and the time after which it is idle, if the topology has event time. Not public API.
    #[doc(hidden)]
    pub fn timing(&self) -> Option<(Duration, Option<Duration>)> {
        let timing = self.emitter.context().component().timing;
        self.time.as_ref().map(|_| (timing.lag.unwrap_or_default(), timing.idle_after))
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
    fn dispatch_root(&mut self, id: u64, stream: usize, task: Option<TaskId>) -> Result<(), Error> {
        if !self.roots.has_room() {
            self.wait_for_room()?;
        }
        let copies = match self.tracking {
            Tracking::Own => self.dispatch_tracked(self.roots.next_root(), stream, task)?,
            Tracking::Off => self.emitter.dispatch(stream, task).map(|()| Children::default())?,
            Tracking::ByEngine => return self.dispatch_to_engine(id, stream, task),
        };
        let id = self.keep_for_replay(id, stream, task);
        if let Some(time) = &mut self.time {
            time.note_root(id, self.emitter.sender.time());
        }
        // No ack can overtake this, since the same thread reads them.
        self.roots.open(id, copies);
        if self.roots.unstamped() >= self.emits_per_stamp {
            self.roots.stamp(Instant::now());
        }
        Ok(())
    }

    #[inline(always)]
    fn dispatch_tracked(&mut self, root: u64, stream: usize, task: Option<TaskId>) -> Result<Children, Error> {
        self.emitter.sender.begin_family(&[(root, 0)]);
        let outcome = self.emitter.dispatch(stream, task);
        let copies = self.emitter.sender.end_family();
        outcome.map(|()| copies)
    }

    #[cold]
    fn dispatch_to_engine(&mut self, id: u64, stream: usize, task: Option<TaskId>) -> Result<(), Error> {
        let id = self.keep_for_replay(id, stream, task);
        let outcome = self.dispatch_tracked(id, stream, task);
        if let (Err(_), Some(retries)) = (&outcome, &mut self.retries) {
            retries.remove(id);
        }
        outcome.map(drop)
    }

    /// Returns the ID under which its outcome comes.
    #[inline]
    fn keep_for_replay(&mut self, id: u64, stream: usize, task: Option<TaskId>) -> u64 {
        let Some(retries) = &mut self.retries else { return id };
        retries.keep(Emitted {
            id,
            stream,
            task,
            time: self.emitter.sender.time(),
            record: self.emitter.record(stream).clone(),
        })
    }
}

/// An emit from [`SpoutCollector::tracked`] or [`SpoutCollector::at`].
#[must_use = "nothing is sent until `emit`"]
pub struct SpoutEmit<'a> {
    out: &'a mut SpoutCollector,
    id: Option<u64>,
    to: Address<'a>,
    time: Option<i64>,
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

    /// Sets the event time, as [`SpoutCollector::at`] does.
    #[inline]
    pub fn at(self, milliseconds: i64) -> Self {
        Self { time: Some(milliseconds), ..self }
    }

    /// Sends the tuple, as [`SpoutCollector::emit_tracked`] or [`SpoutCollector::emit`] does.
    #[inline]
    pub fn emit(self, values: impl Values) -> Result<&'a [TaskId], Error> {
        let Self { out, id, to, time } = self;
        let stream = out.emitter.encode(to, &values)?;
        if let Some(time) = time {
            if let Some(spout) = &mut out.time {
                spout.note_tuple(plausible(time)?);
            }
            out.emitter.sender.set_time(Some(time));
        }
        let outcome = match id {
            Some(id) => out.dispatch_root(id, stream, to.task),
            None => out.emitter.dispatch(stream, to.task),
        };
        if time.is_some() {
            out.emitter.sender.set_time(None);
        }
        outcome.map(|()| out.emitter.receivers())
    }
}

/// A watermark never goes back, so one time in the wrong unit would make all later tuples late.
#[inline]
fn plausible(time: i64) -> Result<i64, Error> {
    const YEAR_10000: i64 = 253_402_300_800_000;
    if time >= YEAR_10000 {
        let message = format_args!(
            "the event time {time} is after the year 9999; give milliseconds since 1970, and `Next::Done` at the end of the input"
        );
        return Err(Error::new(ErrorKind::Emit, message));
    }
    Ok(time)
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
