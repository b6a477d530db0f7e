//! An input that is acked or failed later.

use std::cell::Cell;
use std::collections::btree_map::Entry;
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use crate::counters::Trouble;
use crate::data::Anchor;
use crate::net::LocalWorker;
use crate::protocol::Children;
use crate::shared::{Mailbox, WorkerShared};

/// Keeps an input open after `execute` has returned, for a bolt that batches, joins or waits for another thread.
///
/// It can be settled on any thread. Dropping it fails a tracked input, which its spout can replay. An untracked one
/// is then counted as failed, with a warning.
///
/// ```
/// # use tuplewire_topology::{Bolt, Collector, Held, Result, Tuple};
/// /// Sums its inputs in tens. If a sum fails further on, all ten inputs do.
/// #[derive(Default)]
/// struct Tens(u64, Vec<Held>);
///
/// impl Bolt for Tens {
///     fn execute(&mut self, input: &Tuple, out: &mut Collector) -> Result<()> {
///         self.0 += input.get::<u64>("amount")?;
///         self.1.push(out.hold());
///         if self.1.len() == 10 {
///             out.anchored(&self.1).emit((std::mem::take(&mut self.0),))?;
///             self.1.drain(..).for_each(Held::ack);
///         }
///         Ok(())
///     }
/// }
/// ```
#[must_use = "dropping it fails the input"]
pub struct Held {
    pub(crate) anchor: Anchor,
    pub(super) children: Cell<Children>,
    pub(super) time: Option<i64>,
    /// With event time, the frontier of the bolt's output does not pass this until the input is released.
    pub(super) holds_time_at: i64,
    /// The input's values, if errors are to show them.
    pub(super) values: Option<Box<str>>,
    pub(super) is_settled: bool,
    pub(super) worker: Arc<WorkerShared>,
    pub(super) mailbox: Arc<Mailbox>,
}

impl Held {
    /// Says that the input has been handled.
    pub fn ack(mut self) {
        self.is_settled = true;
        if let Some(engine) = self.worker.engine.get() {
            for root in self.anchor.roots() {
                engine.release(root);
            }
        } else if self.anchor.is_tracked() {
            self.worker
                .with_outbox(&self.mailbox, |outbox, send| outbox.ack_held(&self.anchor, self.children.get(), send));
            self.worker.flush_soon(&self.mailbox);
        }
    }

    /// Fails a tracked input. For an untracked one, which nothing could replay, it stops the topology.
    pub fn fail(mut self, cause: impl fmt::Display) {
        self.is_settled = true;
        let cause = with_values(cause.to_string(), self.values.as_deref());
        if self.anchor.is_tracked() {
            fail_tracked(&self.worker, &self.mailbox, &self.anchor, cause);
        } else {
            self.worker.fail_task(self.mailbox.task, cause);
        }
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        if !self.is_settled && !self.worker.is_stopped() {
            let cause = with_values("a held input was dropped without `ack`".to_owned(), self.values.as_deref());
            if self.anchor.is_tracked() {
                fail_tracked(&self.worker, &self.mailbox, &self.anchor, cause);
            } else {
                self.mailbox.meter.note_failure(Trouble::DroppedUntracked, cause);
            }
        }
        if self.worker.plan.graph.has_event_time
            && let Entry::Occupied(mut holds) = self.mailbox.held_times.lock().entry(self.holds_time_at)
        {
            *holds.get_mut() -= 1;
            if *holds.get() == 0 {
                holds.remove();
                self.mailbox.unpark();
            }
        }
        let max_held = self.worker.plan.graph.component_of(self.mailbox.task).max_held;
        let held = self.mailbox.held.fetch_sub(1, Ordering::Release);
        if held >= max_held || (held == 1 && self.worker.plan.options().has_checkpoints()) {
            self.mailbox.unpark();
        }
    }
}

pub(super) fn fail_tracked(worker: &WorkerShared, mailbox: &Mailbox, anchor: &Anchor, cause: String) {
    tracing::debug!(target: "tuplewire", task = %mailbox.task, cause, "a tuple failed");
    match worker.engine.get() {
        Some(engine) => {
            for root in anchor.roots() {
                engine.fail(root, &cause);
            }
        }
        None => worker.with_outbox(mailbox, |outbox, send| outbox.fail(anchor, &cause, send)),
    }
    mailbox.meter.note_failure(Trouble::Failed, cause);
}

pub(super) fn with_values(cause: String, values: Option<&str>) -> String {
    match values {
        Some(values) => format!("{cause}; the input was {values}"),
        None => cause,
    }
}

impl fmt::Debug for Held {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Held").field("roots", &self.anchor.edges.len()).finish()
    }
}
