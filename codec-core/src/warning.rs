//! Warnings that reach a person.

use std::fmt::Display;

use crate::runtime::is_worker_process;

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
    if !is_worker_process() {
        warn(message);
    }
}
