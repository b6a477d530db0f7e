//! What a runtime that is linked into the program tells the codecs about itself.

use std::path::Path;

/// A runtime submits one with `inventory`.
pub struct Runtime {
    /// The crate whose messages are its own, and so no part of a user's registry or lock file.
    pub crate_name: &'static str,
    /// Whether it has started this process as a copy of the user's program.
    pub is_worker: fn() -> bool,
    /// In the set-up of such a process, the text that its launcher has read from a file.
    pub launchers_copy: fn(&Path) -> Option<String>,
}

inventory::collect!(Runtime);

/// Whether this process repeats the set-up of the process that started it.
pub fn is_worker_process() -> bool {
    inventory::iter::<Runtime>.into_iter().any(|runtime| (runtime.is_worker)())
}

/// What the process that started this one has read from a file, while this one repeats its set-up.
pub fn launchers_copy(path: &Path) -> Option<String> {
    inventory::iter::<Runtime>.into_iter().find_map(|runtime| (runtime.launchers_copy)(path))
}

pub(crate) fn is_runtime_crate(name: &str) -> bool {
    inventory::iter::<Runtime>.into_iter().any(|runtime| runtime.crate_name == name)
}
