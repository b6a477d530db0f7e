//! The lines of `Config::debug`.

use std::fmt::Arguments;
use std::io::Write;

use super::context::TaskContext;

#[cold]
pub(super) fn log(context: &TaskContext, event: Arguments<'_>) {
    let task = context.plan().graph.describe(context.mailbox.task);
    if tuplewire_core::internal::has_subscriber() {
        tracing::info!(target: "tuplewire", "{task}: {event}");
    } else {
        // In one write, since other workers share the file.
        let _ = std::io::stderr().write_all(format!("tuplewire: {task}: {event}\n").as_bytes());
    }
}
