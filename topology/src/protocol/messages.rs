//! What a launcher and its workers tell one another.

use std::time::Duration;

use tuplewire_derive::Codec;

use crate::counters::Snapshot;
use crate::{Error, TaskId};

/// How often the launcher gets counters. They are also the worker's sign of life.
pub(crate) const REPORT_INTERVAL: Duration = Duration::from_millis(250);

#[derive(Codec)]
pub(crate) enum WorkerMessage {
    /// The address, which is empty for a lone worker.
    Listening(String),
    /// It has joined the other workers, and opens its tasks.
    Started,
    Rows {
        from: TaskId,
        batch: Vec<u8>,
    },
    /// The rows so far are all that this epoch has.
    RowsEnded {
        epoch: u64,
        is_last: bool,
    },
    /// The tasks start from the checkpoint of this epoch, or from nothing.
    Resumed(Option<u64>),
    Committed(u64),
    Warning(String),
    Counters(Snapshot),
    Failed(Error),
    Ended,
}

#[derive(Clone, Codec)]
pub(crate) enum LauncherCommand {
    Join { addresses: Vec<String>, secret: Vec<u8> },
    Drain,
    Abort,
}
