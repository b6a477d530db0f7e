//! What a launcher and its workers tell one another.

use std::collections::BTreeSet;
use std::time::Duration;

use tuplewire_derive::Codec;

use crate::counters::{Snapshot, Stop};
use crate::{Error, TaskId};

/// How often the launcher gets counters. They are also the worker's sign of life.
pub(crate) const REPORT_INTERVAL: Duration = Duration::from_millis(250);

#[derive(Codec)]
pub(crate) enum WorkerMessage {
    /// The address, which is empty for a lone worker.
    Listening(String),
    /// The schema texts of the other workers' versions, which collected rows may have.
    Learned(Vec<String>),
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
    Counters(Box<Snapshot>),
    Failed(Error),
    Ended,
}

#[derive(Clone, Codec)]
pub(crate) enum LauncherCommand {
    Join(Invitation),
    Stop(Stop),
    Abort,
}

/// What a worker needs to join the others.
#[derive(Clone, Default, Codec)]
pub(crate) struct Invitation {
    pub addresses: Vec<String>,
    pub secret: Vec<u8>,
    /// Whether an earlier worker of this launcher has been part of the topology.
    pub has_run: bool,
    /// Whether a host has left, and is waited for without a limit.
    pub awaits_return: bool,
    /// The types of the keys that the earlier workers have sent or been given.
    pub key_types: BTreeSet<String>,
}
