//! Running one spout or bolt: its turns, its emits and its acks.

mod bolt;
mod collector;
mod emitter;
mod held;
pub(crate) mod roots;
mod router;
mod spout;
mod spout_collector;

use std::time::Instant;

pub use collector::{Collector, Emit};
pub use held::Held;
pub use spout_collector::{SpoutCollector, SpoutEmit};

use crate::graph::Role;
use crate::worker::Seat;
use crate::{Result, Task};

/// A task as its executor sees it.
pub(crate) trait Runner {
    /// Does a bounded amount of work.
    fn turn(&mut self) -> Result<Turn>;
}

pub(crate) enum Turn {
    Busy,
    /// Nothing to do until a packet comes, or until this time.
    Idle(Option<Instant>),
    Finished,
}

pub(crate) fn open(seat: Seat) -> Result<Box<dyn Runner>> {
    let task = Task { plan: seat.board.plan.clone(), id: seat.mailbox.task };
    Ok(match &task.definition().role {
        Role::Spout(open) => Box::new(spout::SpoutRunner::new(open(&task)?, seat)?),
        Role::Bolt(open) => Box::new(bolt::BoltRunner::new(Some(open(&task)?), seat)?),
        Role::Sink => Box::new(bolt::BoltRunner::new(None, seat)?),
    })
}
