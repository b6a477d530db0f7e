//! Bounds what serde does with its buffer, `Content`.
//!
//! For `untagged`, `tag` and `flatten`, serde reads the input into a tree, and then reads the value from that tree
//! with no call to the format. An `untagged` enum copies its part of the tree and tries each variant on it. If it
//! is recursive, its memory grows with the depth, and its time can double with each level.

use std::any::type_name;
use std::time::{Duration, Instant};

use tuplewire_core::internal::{Budget, ensure_stack};
use tuplewire_core::{Error, ErrorKind, Result};

/// In a tree of this many levels, the copies and the attempts are a fixed multiple of the input.
const SHALLOW: usize = 6;

/// The failed attempts that any payload may cause, and those that each node of a tree adds.
const FREE_ATTEMPTS: usize = 1 << 17;
const ATTEMPTS_PER_NODE: usize = 32;

/// The memory of one node. Text counts as one node for each so many bytes.
const NODE_SIZE: usize = 32;

/// Each level of a tree needs the stack of a value of at least this size.
const LEAST_LEVEL: usize = 256;

/// In a tree of more nodes than this, one attempt can be long, so it counts once for each [`TICK`].
const SMALL_TREE: usize = 64;

/// A tree that is read once takes about a tick for each node, which leaves a wide margin for a busy machine.
const TICK: Duration = Duration::from_micros(if cfg!(debug_assertions) { 8 } else { 1 });

/// Whether `T` is serde's buffer. The type is private, and its path depends on serde's version.
#[inline]
pub fn is_buffer<T>() -> bool {
    // The first test is a constant even in a debug build.
    size_of::<T>() >= size_of::<String>() && {
        let name = type_name::<T>();
        name.starts_with("serde") && (name.ends_with("::content::Content<'_>") || name.ends_with("::content::Content"))
    }
}

/// What serde has used its buffer for in one read.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum BufferUse {
    #[default]
    None,
    /// For `tag` or `flatten`. An `untagged` enum inside these goes unseen.
    Fields,
    Untagged,
}

#[derive(Default)]
pub struct Buffering {
    pub usage: BufferUse,
    /// The tree that is being read.
    tree: Tree,
    /// The most levels and nodes in a finished tree.
    most_levels: usize,
    most_nodes: usize,
    /// The attempts that the finished trees have earned.
    earned: usize,
    attempts: usize,
    last_attempt: Option<Instant>,
}

#[derive(Default)]
struct Tree {
    depth: usize,
    levels: usize,
    nodes: usize,
    /// The nodes that exist at once if each level below the shallow ones copies its part.
    copied_nodes: usize,
}

impl Buffering {
    /// Starts a node.
    pub fn enter(&mut self, usage: BufferUse) {
        if self.tree.depth == 0 {
            self.usage = self.usage.max(usage);
        }
        self.tree.levels = self.tree.levels.max(self.tree.depth);
        self.tree.depth += 1;
        self.add_nodes(1);
    }

    pub fn add_text(&mut self, bytes: usize) {
        self.add_nodes(bytes / NODE_SIZE);
    }

    fn add_nodes(&mut self, count: usize) {
        let copies = self.tree.depth.saturating_sub(SHALLOW + 1);
        self.tree.nodes += count;
        self.tree.copied_nodes = self.tree.copied_nodes.saturating_add(count.saturating_mul(copies));
    }

    /// Ends a node. At the root, refuses a tree for which there may be too little memory or stack.
    pub fn leave(&mut self, mut budget: Budget, value_size: usize) -> Result<()> {
        self.tree.depth -= 1;
        if self.tree.depth > 0 {
            return Ok(());
        }
        let tree = std::mem::take(&mut self.tree);
        self.most_levels = self.most_levels.max(tree.levels);
        self.most_nodes = self.most_nodes.max(tree.nodes);
        self.earned = self.earned.saturating_add(tree.nodes * ATTEMPTS_PER_NODE).saturating_add(tree.copied_nodes);
        self.last_attempt = None;
        budget.charge(tree.copied_nodes, NODE_SIZE).map_err(|_| too_many_copies())?;
        ensure_stack(tree.levels.saturating_mul(value_size.max(LEAST_LEVEL)))
    }

    pub fn charge_attempt(&mut self) -> Result<()> {
        if self.most_levels <= SHALLOW {
            return Ok(());
        }
        self.attempts += self.weight_of_attempt();
        if self.attempts > self.earned.saturating_add(FREE_ATTEMPTS) {
            return Err(too_many_attempts());
        }
        Ok(())
    }

    /// It is never above the nodes of a tree, so a pause of the thread costs little.
    fn weight_of_attempt(&mut self) -> usize {
        if self.most_nodes <= SMALL_TREE {
            return 1;
        }
        let now = Instant::now();
        let Some(last) = self.last_attempt.replace(now) else { return 1 };
        ((now - last).as_micros() / TICK.as_micros()).clamp(1, self.most_nodes as u128) as usize
    }
}

#[cold]
fn too_many_copies() -> Error {
    Error::new(
        ErrorKind::Limit,
        "serde may copy this nested `untagged`, `tag` or `flatten` value at each level, which passes the \
         allocation limit; flatten the value, or raise `Limits::max_allocation`",
    )
}

#[cold]
fn too_many_attempts() -> Error {
    Error::new(
        ErrorKind::Limit,
        "serde tries too many variants of a nested `untagged` enum on these bytes; nest it less deeply, or \
         remove `untagged`",
    )
}
