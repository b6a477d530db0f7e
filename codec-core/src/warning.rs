//! Warnings that reach a person.

use std::fmt::Display;

/// The environment variable that makes a process a topology's worker.
pub const WORKER_MARKER: &str = "TUPLEWIRE_WORKER";

/// Logs a warning. A program that collects no logs gets it on standard error, not nowhere.
pub fn warn(message: impl Display) {
    if tracing::dispatcher::get_default(|current| current.is::<tracing::subscriber::NoSubscriber>()) {
        eprintln!("tuplewire: warning: {message}");
    } else {
        tracing::warn!(target: "tuplewire", "{message}");
    }
}

/// As [`warn`], for set-up code, which every worker process repeats after its launcher.
pub fn warn_at_start(message: impl Display) {
    if std::env::var_os(WORKER_MARKER).is_none() {
        warn(message);
    }
}
