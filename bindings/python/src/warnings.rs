//! Sends the core's warnings to Python's logger `tuplewire`.

use std::fmt::Debug;

use pyo3::prelude::*;
use tracing::field::Field;
use tracing::span::{Attributes, Id, Record};
use tracing::{Event, Metadata, Subscriber};

pub fn send_to_logging() {
    // This module has a copy of `tracing` to itself, so only an earlier call can have set one.
    let _ = tracing::subscriber::set_global_default(Logging);
}

struct Logging;

impl Subscriber for Logging {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        metadata.is_event()
    }

    fn event(&self, event: &Event<'_>) {
        event.record(&mut |_: &Field, message: &dyn Debug| {
            Python::try_attach(|py| {
                let logger = py.import("logging").and_then(|logging| logging.call_method1("getLogger", ("tuplewire",)));
                if let Err(failure) = logger.and_then(|it| it.call_method1("warning", ("%s", format!("{message:?}")))) {
                    failure.write_unraisable(py, None);
                }
            });
        });
    }

    fn new_span(&self, _: &Attributes<'_>) -> Id {
        Id::from_u64(1)
    }

    fn record(&self, _: &Id, _: &Record<'_>) {}

    fn record_follows_from(&self, _: &Id, _: &Id) {}

    fn enter(&self, _: &Id) {}

    fn exit(&self, _: &Id) {}
}
