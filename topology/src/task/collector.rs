//! What a bolt emits through.

use std::cell::Cell;
use std::fmt;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::emitter::{Address, Emitter};
use super::held::{Held, with_values};
use crate::counters::Trouble;
use crate::data::{Anchor, Layout, MAX_ROOTS, RecordRef};
use crate::net::LocalWorker;
use crate::protocol::{Children, joint_anchor};
use crate::state::Clock;
use crate::{BoxError, Error, ErrorKind, TaskId, Tuple, Values};

/// Emits a bolt's tuples.
///
/// Every emit encodes its values at once, waits while a receiver's queue is full, and returns the
/// tasks that get the tuple. It fails if the stream is not declared, the number of values is wrong,
/// or a value cannot be encoded.
///
/// ```
/// # use tuplewire_topology::{Bolt, Collector, Result, Tuple};
/// struct Parse;
///
/// impl Bolt for Parse {
///     fn execute(&mut self, input: &Tuple, out: &mut Collector) -> Result<()> {
///         let line: &str = input.get("line")?;
///         match line.parse::<u64>() {
///             Ok(number) => out.emit((number,))?,
///             Err(error) => out.emit_on("rejected", (line, error.to_string()))?,
///         };
///         Ok(())
///     }
/// }
/// ```
pub struct Collector {
    pub(super) emitter: Emitter,
    /// The tuple being executed, if errors are to show its values.
    pub(super) input: Option<SavedInput>,
    /// Whether a tracked input has been held, or an epoch has ended, since the last tick.
    pub(super) has_new_holds: bool,
    has_checked_tick: bool,
    has_checked_timers: bool,
    clock: Rc<Clock>,
}

pub(super) struct SavedInput {
    pub source: TaskId,
    pub layout: Arc<Layout>,
    pub record: Vec<u8>,
}

impl Collector {
    pub(super) fn new(emitter: Emitter, clock: Rc<Clock>) -> Self {
        Self { emitter, input: None, has_new_holds: false, has_checked_tick: false, has_checked_timers: false, clock }
    }

    /// Emits on the default stream, anchored to the input.
    #[inline(always)]
    pub fn emit(&mut self, values: impl Values) -> Result<&[TaskId], Error> {
        self.emitter.emit(Address::default(), &values)
    }

    /// Emits on a named stream, anchored to the input.
    pub fn emit_on(&mut self, stream: &str, values: impl Values) -> Result<&[TaskId], Error> {
        self.emitter.emit(Address { stream: Some(stream), task: None }, &values)
    }

    /// Emits to one task on a direct stream, anchored to the input.
    pub fn emit_direct(&mut self, stream: &str, task: TaskId, values: impl Values) -> Result<&[TaskId], Error> {
        self.emitter.emit(Address { stream: Some(stream), task: Some(task) }, &values)
    }

    /// Starts an emit with this event time, in milliseconds since 1970. Other emits have the time of their input.
    ///
    /// A time that the [`watermark`](Self::watermark) has reached may be late for the next bolt.
    pub fn at(&mut self, milliseconds: i64) -> Emit<'_> {
        Emit { emitter: &mut self.emitter, anchors: None, to: Address::default(), time: Some(milliseconds) }
    }

    /// The event time up to which the input is complete: a tuple with this time or an earlier one is late. It is `None`
    /// before the first watermark, and `i64::MAX` at the end of the input.
    pub fn watermark(&self) -> Option<i64> {
        let frontier = self.clock.frontier.get();
        if frontier == i64::MAX { Some(frontier) } else { frontier.checked_sub(1) }
    }

    /// For the rest of this call of the bolt. Returns the time before.
    pub(crate) fn set_time(&mut self, time: Option<i64>) -> Option<i64> {
        self.emitter.sender.set_time(time)
    }

    /// What `emit` emits belongs to no tree, so a failure downstream stops the topology.
    pub(crate) fn untracked<T>(&mut self, emit: impl FnOnce(&mut Self) -> T) -> T {
        let interrupted = self.emitter.sender.interrupt(Anchor::default());
        let outcome = emit(self);
        self.emitter.sender.resume(interrupted);
        outcome
    }

    pub(crate) fn check_not_stopped(&self) -> Result<(), Error> {
        if self.emitter.context().worker.is_stopped() { Err(Error::aborted()) } else { Ok(()) }
    }

    pub(crate) fn note_late(&self, time: i64) {
        let details =
            format!("the latest had the time {time}, and the watermark was {}", self.watermark().unwrap_or(i64::MIN));
        self.emitter.context().meter().note(Trouble::Late, 1, details);
    }

    #[inline]
    pub(crate) fn is_input_tracked(&self) -> bool {
        self.emitter.sender.family.anchor.is_tracked()
    }

    /// Keeps the input's trees open until the result is acked or failed. An `Err` from `execute` still fails them.
    pub fn hold(&mut self) -> Held {
        let sender = &mut self.emitter.sender;
        let anchor = sender.family.anchor.clone();
        let children = Cell::new(Children { edge: sender.new_edge(), ..Children::default() });
        if anchor.is_tracked() {
            sender.family.held += 1;
            self.has_new_holds = true;
            if !std::mem::replace(&mut self.has_checked_tick, true) {
                self.check_tick();
            }
        }
        if !std::mem::replace(&mut self.has_checked_timers, true) {
            self.check_timers(anchor.is_tracked());
        }
        let worker = self.emitter.context().worker.clone();
        let mailbox = self.emitter.context().mailbox.clone();
        if let Some(engine) = worker.engine.get() {
            for root in anchor.roots() {
                engine.hold(root);
            }
        }
        mailbox.held.fetch_add(1, Ordering::Relaxed);
        let time = self.emitter.sender.time();
        let holds_time_at = match time {
            // The input has passed a timer that is due, but the output has not.
            Some(time) if self.clock.is_firing() => time.max(self.clock.output.get()),
            // An input without a time may yet be given any that is not late. A late one holds back no more than that.
            _ => time.unwrap_or(i64::MIN).max(self.clock.frontier.get()),
        };
        if worker.plan.graph.has_event_time {
            *mailbox.held_times.lock().entry(holds_time_at).or_default() += 1;
        }
        let values = self.input_values().map(String::into_boxed_str);
        Held { anchor, children, time, holds_time_at, values, is_settled: false, worker, mailbox }
    }

    /// Only a hold shows that a slow tick matters.
    fn check_tick(&self) {
        let context = self.emitter.context();
        if let Some(tick) = context.plan().releasing_tick_of(context.component())
            && let Some(timeout) = context.plan().options().message_timeout.filter(|timeout| *timeout <= tick)
        {
            let details = format!("its `tick_every` of {tick:?} is not below the `message_timeout` of {timeout:?}");
            context.meter().note(Trouble::TickTooSlow, 1, details);
        }
    }

    /// The watermark waits for tracked tuples and for checkpoints, which both wait for held inputs.
    fn check_timers(&self, is_tracked: bool) {
        let context = self.emitter.context();
        let is_awaited = is_tracked || context.plan().options().has_checkpoints();
        if is_awaited && self.clock.has_event_alarms() && context.plan().tick_of(context.component()).is_none() {
            context.meter().note(Trouble::HeldForTimer, 1, String::new());
        }
    }

    pub(super) fn input_values(&self) -> Option<String> {
        let SavedInput { source, layout, record } = self.input.as_ref()?;
        Some(Tuple::new(self.emitter.context().plan(), *source, layout, RecordRef::of(record)).summary())
    }

    /// Whether a signal on any host, or [`Running::stop`](crate::Running::stop), has stopped the spouts. In `finish`,
    /// that means that the input may be incomplete.
    pub fn is_draining(&self) -> bool {
        self.emitter.context().worker.is_draining()
    }

    /// Stops the topology with this cause, for a failure that no replay would mend. Return the result.
    pub fn abort(&self, cause: impl fmt::Display) -> Result<(), BoxError> {
        let context = self.emitter.context();
        context.worker.fail_task(context.mailbox.task, with_values(cause.to_string(), self.input_values().as_deref()));
        Err(Error::aborted().into())
    }

    /// Starts an emit that is anchored to these held inputs instead of the current one. If it fails
    /// downstream, they all do. With none, it is untracked. It has the latest of their event times.
    pub fn anchored<'a>(&'a mut self, anchors: impl IntoIterator<Item = &'a Held>) -> Emit<'a> {
        let anchors = Vec::from_iter(anchors);
        let time = anchors.iter().filter_map(|held| held.time).max().or(self.emitter.sender.time());
        Emit { emitter: &mut self.emitter, anchors: Some(anchors), to: Address::default(), time }
    }
}

/// An emit with chosen anchors or a chosen time, from [`Collector::anchored`] or [`Collector::at`].
#[must_use = "nothing is sent until `emit`"]
pub struct Emit<'a> {
    emitter: &'a mut Emitter,
    /// With `None`, it is anchored to the input.
    anchors: Option<Vec<&'a Held>>,
    to: Address<'a>,
    time: Option<i64>,
}

impl<'a> Emit<'a> {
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

    /// Sets the event time, as [`Collector::at`] does.
    pub fn at(self, milliseconds: i64) -> Self {
        Self { time: Some(milliseconds), ..self }
    }

    /// Sends the tuple, as [`Collector::emit`] does.
    pub fn emit(self, values: impl Values) -> Result<&'a [TaskId], Error> {
        let Self { emitter, anchors, to, time } = self;
        let stream = emitter.encode(to, &values)?;
        let usual_time = emitter.sender.set_time(time);
        let outcome = match anchors {
            Some(anchors) => dispatch_anchored(emitter, &anchors, stream, to.task),
            None => emitter.dispatch(stream, to.task),
        };
        emitter.sender.set_time(usual_time);
        outcome.map(|()| emitter.receivers())
    }
}

fn dispatch_anchored(emitter: &mut Emitter, anchors: &[&Held], stream: usize, to: Option<TaskId>) -> Result<(), Error> {
    if anchors.iter().map(|held| held.anchor.edges.len()).sum::<usize>() > MAX_ROOTS {
        return Err(Error::new(
            ErrorKind::Emit,
            format_args!("a tuple can be anchored to at most {MAX_ROOTS} spout tuples"),
        ));
    }
    let anchor = joint_anchor(anchors.iter().map(|held| (&held.anchor, held.children.get())));
    let interrupted = emitter.sender.interrupt(anchor);
    let outcome = emitter.dispatch(stream, to);
    let copies = emitter.sender.resume(interrupted);
    for held in anchors {
        held.children.update(|children| Children { emitted: children.emitted + copies, ..children });
    }
    outcome
}

impl fmt::Debug for Collector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Collector").finish_non_exhaustive()
    }
}

impl fmt::Debug for Emit<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Emit").field("anchors", &self.anchors).finish_non_exhaustive()
    }
}
