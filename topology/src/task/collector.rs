//! What a bolt emits through.

use std::cell::Cell;
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::emitter::{Address, Emitter};
use super::held::{Held, with_values};
use crate::counters::Trouble;
use crate::data::{Layout, MAX_ROOTS, RecordRef};
use crate::protocol::{Children, joint_anchor};
use crate::{BoxError, Error, ErrorKind, TaskId, Tuple, Values};

/// Emits a bolt's tuples.
///
/// Every emit encodes its values at once, waits while a receiver's queue is full, and returns the
/// tasks that get the tuple. It fails if the stream is not declared, the number of values is wrong,
/// or a value cannot be encoded.
pub struct Collector {
    pub(super) emitter: Emitter,
    /// The tuple being executed, if errors are to show its values.
    pub(super) input: Option<SavedInput>,
    /// Whether a tracked input has been held, or an epoch has ended, since the last tick.
    pub(super) has_new_holds: bool,
    has_checked_tick: bool,
}

pub(super) struct SavedInput {
    pub source: TaskId,
    pub layout: Arc<Layout>,
    pub record: Vec<u8>,
}

impl Collector {
    pub(super) fn new(emitter: Emitter) -> Self {
        Self { emitter, input: None, has_new_holds: false, has_checked_tick: false }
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
        let (worker, mailbox) = (self.emitter.context().worker.clone(), self.emitter.context().mailbox.clone());
        mailbox.held.fetch_add(1, Ordering::Relaxed);
        Held { anchor, children, values: self.input_values(), is_settled: false, worker, mailbox }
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
    /// downstream, they all do. With none, it is untracked.
    pub fn anchored<'a>(&'a mut self, anchors: impl IntoIterator<Item = &'a Held>) -> Emit<'a> {
        Emit { emitter: &mut self.emitter, anchors: anchors.into_iter().collect(), to: Address::default() }
    }
}

/// An emit with chosen anchors, from [`Collector::anchored`].
#[must_use = "nothing is sent until `emit`"]
pub struct Emit<'a> {
    emitter: &'a mut Emitter,
    anchors: Vec<&'a Held>,
    to: Address<'a>,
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

    /// Sends the tuple, as [`Collector::emit`] does.
    pub fn emit(self, values: impl Values) -> Result<&'a [TaskId], Error> {
        if self.anchors.iter().map(|held| held.anchor.edges.len()).sum::<usize>() > MAX_ROOTS {
            return Err(Error::new(
                ErrorKind::Emit,
                format_args!("a tuple can be anchored to at most {MAX_ROOTS} spout tuples"),
            ));
        }
        let stream = self.emitter.encode(self.to, &values)?;
        let anchor = joint_anchor(self.anchors.iter().map(|held| (&held.anchor, held.children.get())));
        let interrupted = self.emitter.sender.interrupt(anchor);
        let outcome = self.emitter.dispatch(stream, self.to.task);
        let copies = self.emitter.sender.resume(interrupted);
        for held in self.anchors {
            held.children.update(|children| Children { emitted: children.emitted + copies, ..children });
        }
        outcome.map(|()| self.emitter.receivers())
    }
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
