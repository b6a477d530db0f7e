//! How a spout learns that all that came of a tuple is done.
//!
//! A tracked spout tuple is the root of a tree, and its task keeps two sums for it: one for the tuples that are
//! *moving* through queues and bolts, and one for those that bolts *hold*. Each tuple has a random odd number, its
//! edge. That is added to a sum when the tuple is made, and subtracted when it is done. A task reports both at once:
//! the inputs that it has finished, and the children that it made of them. So whatever the order of the reports,
//! both sums are zero only when the whole tree is done, but for a chance of about one in 2^63.
//!
//! The sums wrap, and are not XORs, so siblings can share an edge. A run of them then needs one anchor in its batch,
//! and one report. A tuple that fails is never subtracted.

use crate::TaskId;
use crate::data::Anchor;

/// One of these is set in a root's number if the amount is for the sum of held tuples.
pub(super) const HELD: u64 = 1 << 63;
pub(super) const RELEASED: u64 = 1 << 62;

/// A root's number is its task, and then a count in this many bits.
const COUNT_BITS: u32 = 48;

#[inline]
pub(super) fn root_number(spout: TaskId, count: u64) -> u64 {
    u64::from(spout.0) << COUNT_BITS | (count % (1 << COUNT_BITS))
}

/// The count of one of a task's roots, of which the number has only the low bits.
#[inline]
pub(super) fn count_of(root: u64, next_count: u64) -> u64 {
    next_count.wrapping_sub(next_count.wrapping_sub(root) % (1 << COUNT_BITS))
}

#[inline]
pub(super) fn spout_of(root: u64) -> TaskId {
    TaskId(((root & !(HELD | RELEASED)) >> COUNT_BITS) as u32)
}

#[inline]
pub(crate) fn new_edge(random: &mut fastrand::Rng) -> u64 {
    random.u64(..) | 1
}

/// The tuples that some inputs have led to. They all have one edge.
#[derive(Clone, Copy, Default)]
pub(crate) struct Children {
    pub edge: u64,
    /// A tuple counts once for each task that gets it.
    pub emitted: u64,
    pub held: u64,
}

impl Children {
    #[inline]
    pub fn moving_sum(self) -> u64 {
        self.edge.wrapping_mul(self.emitted)
    }
}

/// The anchor of a child of all these parents. A root that several of them have gets the sum of their edges.
pub(crate) fn joint_anchor<'a>(parents: impl IntoIterator<Item = (&'a Anchor, Children)>) -> Anchor {
    let mut edges = Vec::new();
    for (anchor, children) in parents {
        edges.extend(anchor.edges.iter().map(|&(root, _)| (root, children.edge)));
    }
    edges.sort_unstable();
    edges.dedup_by(|(root, edge), (kept_root, sum)| {
        if root == kept_root {
            *sum = sum.wrapping_add(*edge);
        }
        root == kept_root
    });
    Anchor { edges }
}

/// Reports that so many inputs with this anchor are done. In this order, no report alone makes a tree look complete.
#[inline]
pub(super) fn acks_of_run(anchor: &Anchor, inputs: u64, children: Children, mut ack: impl FnMut(u64, u64)) {
    for &(root, edge) in &anchor.edges {
        if children.held > 0 {
            ack(root | HELD, children.edge.wrapping_mul(children.held));
        }
        ack(root, children.moving_sum().wrapping_sub(edge.wrapping_mul(inputs)));
    }
}

/// As [`acks_of_run`], for one input that was held.
pub(super) fn acks_of_held(anchor: &Anchor, children: Children, mut ack: impl FnMut(u64, u64)) {
    for &(root, edge) in &anchor.edges {
        if children.emitted > 0 {
            ack(root, children.moving_sum());
        }
        ack(root | RELEASED, edge.wrapping_neg());
    }
}
