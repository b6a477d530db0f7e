//! Warnings that reach a person.

use std::fmt::Display;
use std::io::Write;

use crate::runtime::is_worker_process;

/// Logs a warning. A program that collects no logs gets it on standard error, not nowhere.
pub fn warn(message: impl Display) {
    if has_subscriber() {
        tracing::warn!(target: "tuplewire", "{message}");
    } else {
        // Unlike `eprintln!`, this survives a closed pipe or a full disk. One write keeps the line whole among processes.
        let _ = std::io::stderr().write_all(format!("tuplewire: warning: {message}\n").as_bytes());
    }
}

/// Whether the program collects logs.
pub fn has_subscriber() -> bool {
    !tracing::dispatcher::get_default(|current| current.is::<tracing::subscriber::NoSubscriber>())
}

/// As [`warn`], for set-up code, which every worker process repeats after its launcher.
pub fn warn_at_start(message: impl Display) {
    if !is_worker_process() {
        warn(message);
    }
}
