//! The unit in which tasks share a thread.

use std::time::{Duration, Instant};

use super::emitter::Emitter;
use crate::Result;

/// A task as its executor sees it.
pub(super) trait Runner {
    /// Does a bounded amount of work.
    fn turn(&mut self) -> Result<Turn>;

    fn emitter(&mut self) -> &mut Emitter;

    /// The epoch that its emits belong to.
    fn epoch(&self) -> u64;

    /// Adds the values of the input that was being executed to the cause of a failure, if the user wants them.
    fn explain(&self, cause: String) -> String {
        cause
    }
}

pub(super) enum Turn {
    Busy,
    /// Nothing to do until the task is unparked, or until this time.
    Idle(Option<Instant>),
    Finished,
}

/// How many calls of the user's code to make between two looks at the clock: many while they are quick, else one.
pub(super) struct Stride {
    calls: u64,
    most: u64,
}

impl Stride {
    const QUICK: Duration = Duration::from_micros(200);

    pub fn up_to(most: u64) -> Self {
        Self { calls: 1, most }
    }

    pub fn calls(&self) -> u64 {
        self.calls
    }

    pub fn adapt(&mut self, elapsed: Duration) {
        self.calls = if elapsed < Self::QUICK { self.most.min(2 * self.calls) } else { 1 };
    }
}
