//! Another engine that runs one task of ours, in place of the rest of a worker. Not public API.

use crate::{TaskId, Tuple};

/// An input of a bolt, or a tracked tuple of a spout, has a number that stands for its root.
pub trait Engine: Send + Sync {
    /// Passes an emit on. A bolt's `roots` are its anchors, and a spout's one is its ID.
    ///
    /// # Errors
    /// With why it cannot be sent.
    fn emit(&self, tuple: &Tuple<'_>, direct: Option<TaskId>, roots: &[u64]) -> Result<Vec<TaskId>, String>;

    /// The input needs one more [`release`](Self::release) before it is acked.
    fn hold(&self, root: u64);

    /// It may come from any thread.
    fn release(&self, root: u64);

    /// It may come from any thread.
    fn fail(&self, root: u64, cause: &str);
}
