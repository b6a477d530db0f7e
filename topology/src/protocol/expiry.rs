//! Which tuples are no longer worth running.
//!
//! A spout's roots time out in the order of their numbers, and the spout tells the bolts after it how far that has
//! come. They skip a tuple whose roots all timed out while it waited, so that replays do not queue behind dead work.
//! A tuple that is emitted after its roots have timed out is marked as late and does run: its work is done already.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use super::acks::spout_of;
use crate::data::Anchor;
use crate::graph::Graph;

pub(crate) struct Expiry {
    /// For each spout task, the number after its last root that has timed out, as far as this worker knows.
    first_open: Box<[AtomicU64]>,
    has_any: AtomicBool,
}

impl Expiry {
    pub fn new(graph: &Graph) -> Self {
        Self { first_open: graph.tasks().map(|_| AtomicU64::new(0)).collect(), has_any: AtomicBool::new(false) }
    }

    pub fn note(&self, root: u64) {
        if let Some(first_open) = self.first_open.get(spout_of(root).position()) {
            first_open.store(root.wrapping_add(1), Ordering::Relaxed);
            self.has_any.store(true, Ordering::Relaxed);
        }
    }

    #[inline(always)]
    pub fn has_expired(&self, anchor: &Anchor) -> bool {
        self.has_any.load(Ordering::Relaxed) && self.has_all_roots(anchor)
    }

    #[cold]
    fn has_all_roots(&self, anchor: &Anchor) -> bool {
        let is_expired = |&(root, _): &(u64, u64)| {
            self.first_open
                .get(spout_of(root).position())
                .is_some_and(|first_open| root < first_open.load(Ordering::Relaxed))
        };
        anchor.is_tracked() && anchor.edges.iter().all(is_expired)
    }
}
