//! What a runtime that is linked into the program tells the codecs about itself.

/// A runtime submits one with `inventory`.
pub struct Runtime {
    /// The crate whose messages are its own, and so no part of a user's registry or lock file.
    pub crate_name: &'static str,
    /// Whether it has started this process as a copy of the user's program.
    pub is_worker: fn() -> bool,
}

inventory::collect!(Runtime);

/// Whether this process repeats the set-up of the process that started it.
pub fn is_worker_process() -> bool {
    inventory::iter::<Runtime>.into_iter().any(|runtime| (runtime.is_worker)())
}

pub(crate) fn is_runtime_crate(name: &str) -> bool {
    inventory::iter::<Runtime>.into_iter().any(|runtime| runtime.crate_name == name)
}
