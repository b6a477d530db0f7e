//! How spouts and bolts move the event time of their output.

use std::time::Instant;

use super::emitter::Emitter;
use crate::Error;
use crate::dataflow::{Holder, timestamp_of};
use crate::protocol::{Publisher, SpoutTime};

#[derive(Default)]
pub(super) struct OutputTime {
    publisher: Publisher,
    /// What a spout's peers have been told: how far it has come, and how often it has become idle or active.
    reached: Option<i64>,
    idleness: u64,
}

impl OutputTime {
    /// Moves the frontier, behind all tuples so far. If it is too soon for that, returns when to call again.
    pub fn advance(&mut self, frontier: i64, emitter: &mut Emitter, is_urgent: bool) -> Result<Option<Instant>, Error> {
        if !self.publisher.is_behind(frontier) {
            return Ok(None);
        }
        if let Some(until) = self.publisher.pause(Instant::now()).filter(|_| !is_urgent) {
            return Ok(Some(until));
        }
        emitter.send_all()?;
        let context = emitter.context();
        context.worker.progress.advance(Holder::Time(context.mailbox.task), timestamp_of(frontier));
        if frontier < i64::MAX {
            *context.meter().watermark.lock() = Some(frontier - 1);
        }
        self.publisher.note_published(frontier, Instant::now());
        Ok(None)
    }

    /// As [`advance`](Self::advance), and tells the spout's peers. To them, one that is done is idle.
    pub fn advance_spout(
        &mut self,
        time: &SpoutTime,
        is_done: bool,
        emitter: &mut Emitter,
    ) -> Result<Option<Instant>, Error> {
        let pause = self.advance(if is_done { i64::MAX } else { time.frontier() }, emitter, is_done)?;
        let progress = &emitter.context().worker.progress;
        let task = emitter.context().mailbox.task;
        if pause.is_none() && self.reached < Some(time.reached()) {
            self.reached = Some(time.reached());
            progress.advance(Holder::Reached(task), timestamp_of(time.reached()));
        }
        if (time.is_idle() || is_done) != (self.idleness % 2 == 1) {
            self.idleness += 1;
            progress.advance(Holder::Idleness(task), self.idleness);
        }
        Ok(pause)
    }
}
