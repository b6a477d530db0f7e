//! Acks and fails, at once or later.

use std::cell::Cell;
use std::fmt;
use std::sync::Arc;

use super::emitter::Edges;
use super::roots::FAILED;
use crate::data::Anchor;
use crate::worker::{Mailbox, Switchboard};

/// A tuple that can have children.
#[derive(Default)]
pub(super) struct Parent {
    pub anchor: Anchor,
    /// The XOR of its children's numbers.
    pub children: Cell<u64>,
}

impl Parent {
    pub fn is_tracked(&self) -> bool {
        !self.anchor.edges.is_empty()
    }

    /// Puts `child` in each of this tuple's trees.
    #[inline]
    pub fn adopt(&self, random: &mut Edges, child: &mut Anchor) {
        if self.is_tracked() {
            let edge = random.next();
            self.children.set(self.children.get() ^ edge);
            child.edges.extend(self.anchor.edges.iter().map(|&(root, _)| (root, edge)));
        }
    }

    /// Tells the spouts that this tuple is done and what children it left, or that it failed.
    #[inline]
    pub fn settle(&self, succeeded: bool, board: &Switchboard, mailbox: &Mailbox) {
        let children = self.children.take();
        let mut outbox = mailbox.outbox.lock();
        for &(root, edge) in &self.anchor.edges {
            outbox.push_outcome(if succeeded { root } else { root | FAILED }, edge ^ children);
        }
        if outbox.request_flush() {
            drop(outbox);
            board.flush_soon(mailbox.task);
        }
    }
}

/// Keeps an input open after `execute` has returned, for a bolt that batches or joins.
///
/// It can be settled on any thread. Dropping it fails a tracked input, which its spout can replay.
#[must_use = "dropping it fails the input"]
pub struct Held {
    pub(super) parent: Parent,
    pub(super) board: Arc<Switchboard>,
    pub(super) mailbox: Arc<Mailbox>,
}

impl Held {
    /// Says that the input has been handled.
    pub fn ack(mut self) {
        self.settle(true);
    }

    /// Fails a tracked input. For an untracked one, which nothing could replay, it stops the topology.
    pub fn fail(mut self, cause: impl fmt::Display) {
        if self.parent.is_tracked() {
            self.mailbox.meter.note_failure(self.board.plan.graph.component_of(self.mailbox.task), cause.to_string());
            self.settle(false);
        } else {
            self.board.fail_task(self.mailbox.task, cause.to_string());
        }
    }

    fn settle(&mut self, succeeded: bool) {
        if self.parent.is_tracked() {
            std::mem::take(&mut self.parent).settle(succeeded, &self.board, &self.mailbox);
        }
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        if self.parent.is_tracked() && !self.board.is_stopped() {
            let component = self.board.plan.graph.component_of(self.mailbox.task);
            self.mailbox.meter.note_failure(component, "a held input was dropped without `ack`".to_owned());
            self.settle(false);
        }
    }
}

impl fmt::Debug for Held {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Held").field("roots", &self.parent.anchor.edges.len()).finish()
    }
}
