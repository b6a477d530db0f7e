//! What a bolt emits through.

use std::fmt;

use super::emitter::{Address, Edges, Emitter};
use super::held::{Held, Parent};
use crate::data::{Anchor, MAX_ROOTS};
use crate::{BoxError, Error, ErrorKind, TaskId, Values};

/// Emits a bolt's tuples.
///
/// Every emit encodes its values at once, waits while a receiver's queue is full, and returns the
/// tasks that get the tuple. It fails if the stream is not declared, the number of values is wrong,
/// or a value cannot be encoded.
pub struct Collector {
    pub(super) emitter: Emitter,
    /// The tuple being executed. It is untracked in `tick` and `finish`.
    pub(super) input: Parent,
}

impl Collector {
    /// Emits on the default stream, anchored to the input.
    #[inline(always)]
    pub fn emit(&mut self, values: impl Values) -> Result<&[TaskId], Error> {
        self.emit_to(Address::default(), &values)
    }

    /// Emits on a named stream, anchored to the input.
    pub fn emit_on(&mut self, stream: &str, values: impl Values) -> Result<&[TaskId], Error> {
        self.emit_to(Address { stream: Some(stream), task: None }, &values)
    }

    /// Emits to one task on a direct stream, anchored to the input.
    pub fn emit_direct(&mut self, stream: &str, task: TaskId, values: impl Values) -> Result<&[TaskId], Error> {
        self.emit_to(Address { stream: Some(stream), task: Some(task) }, &values)
    }

    #[inline(always)]
    fn emit_to(&mut self, to: Address<'_>, values: &impl Values) -> Result<&[TaskId], Error> {
        self.emitter.emit(to, values, adoption_by(&self.input))
    }

    /// Keeps the input's trees open until the result is acked or failed. An `Err` from `execute` still fails them.
    pub fn hold(&mut self) -> Held {
        let mut parent = Parent::default();
        self.input.adopt(&mut self.emitter.random, &mut parent.anchor);
        Held { parent, board: self.emitter.seat.board.clone(), mailbox: self.emitter.seat.mailbox.clone() }
    }

    /// Stops the topology with this cause, for a failure that no replay would mend. Return the result.
    pub fn abort(&self, cause: impl fmt::Display) -> Result<(), BoxError> {
        self.emitter.seat.board.fail_task(self.emitter.seat.mailbox.task, cause.to_string());
        Err(Error::aborted().into())
    }

    /// Starts an emit that is anchored to these held inputs instead of the current one. If it fails
    /// downstream, they all do. With none, it is untracked.
    pub fn anchored<'a>(&'a mut self, anchors: impl IntoIterator<Item = &'a Held>) -> Emit<'a> {
        Emit { emitter: &mut self.emitter, anchors: anchors.into_iter().collect(), to: Address::default() }
    }
}

/// A closure made outside generic code has one type, so the bulk of an emit is compiled once.
#[inline(always)]
fn adoption_by(parent: &Parent) -> impl FnMut(&mut Edges, &mut Anchor) {
    |random, child| parent.adopt(random, child)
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
        if self.anchors.iter().map(|held| held.parent.anchor.edges.len()).sum::<usize>() > MAX_ROOTS {
            return Err(Error::new(
                ErrorKind::Emit,
                format_args!("a tuple can be anchored to at most {MAX_ROOTS} spout tuples"),
            ));
        }
        self.emitter.emit(self.to, &values, |random, child| {
            self.anchors.iter().for_each(|held| held.parent.adopt(random, child));
            // A root that was listed twice would cancel out whatever the child adds to it.
            child.edges.sort_unstable();
            child.edges.dedup_by(|later, kept| {
                let is_same_root = later.0 == kept.0;
                kept.1 ^= if is_same_root { later.1 } else { 0 };
                is_same_root
            });
        })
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
