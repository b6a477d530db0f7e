//! How large a batch is.
//!
//! Credit bounds a queue in batches. To keep it short in time too, so that a drain is quick and a tuple does not grow
//! old in it, the receiver sizes the batches. With each credit it says how many tuples it could work off in its
//! *batch time*, which is such that full queues from all its senders take about a second.
//!
//! A bolt before a slow one is fast only until that one's queue is full. So it also asks for no more inputs than
//! would lead to one batch for any of its own receivers.
//!
//! A sender shrinks its batches to that size at once. It grows them only by doubling, and only if they were full.

use std::time::Duration;

use crate::graph::Component;

/// How many batches a receiver may have from one sender that it has not finished.
pub(super) const CREDITS: u32 = 4;

/// The longest that a full queue should take to work off, or an eighth of the message timeout.
const QUEUE_TIME: Duration = Duration::from_secs(1);

/// What one receiver's full batches from all its senders should come to, within the two bounds.
const BYTES_PER_RECEIVER: usize = 512 << 10;
const LEAST_BYTES: usize = 4 << 10;
const MOST_BYTES: usize = 120 << 10;

/// Until the receiver has shown its pace. A tracked tuple can time out in a queue.
const FIRST_BYTES: usize = 32 << 10;
const FIRST_TUPLES: u32 = 256;
const FIRST_TRACKED_TUPLES: u32 = 4;

/// The receiver's side.
pub(crate) struct Pace {
    batch_time: Duration,
    senders: u64,
}

impl Pace {
    pub fn new(receiver: &Component, message_timeout: Option<Duration>) -> Self {
        let queue_time = message_timeout.map_or(QUEUE_TIME, |timeout| QUEUE_TIME.min(timeout / 8));
        // A sender fills one more batch while it waits for credit.
        let batches = receiver.senders as u32 * (CREDITS + 1);
        Self { batch_time: queue_time / batches, senders: receiver.senders as u64 }
    }

    /// The batch size to ask for, after `inputs` took `elapsed`. `downstream` gives, for each of the task's own
    /// receivers, how many tuples those inputs led to and the batch size that it has asked for.
    pub(super) fn batch_size(
        &self,
        inputs: u32,
        elapsed: Duration,
        downstream: impl Iterator<Item = (u64, u32)>,
    ) -> u32 {
        let own = (self.batch_time.div_duration_f64(elapsed) * f64::from(inputs)) as u32;
        let followed = downstream
            .filter_map(|(outputs, their_size)| (u64::from(their_size) * u64::from(inputs)).checked_div(outputs))
            .map(|inputs| inputs / self.senders);
        followed.fold(own.into(), u64::min) as u32
    }
}

/// The sender's side, for one receiver.
pub(super) struct BatchSize {
    /// Zero until the first tuple.
    pub tuples: u32,
    pub bytes: usize,
    most_bytes: usize,
    asked_for: Option<u32>,
    was_full: bool,
}

impl BatchSize {
    pub fn new(receiver: &Component) -> Self {
        let most_bytes = (BYTES_PER_RECEIVER / receiver.senders).clamp(LEAST_BYTES, MOST_BYTES);
        Self { tuples: 0, bytes: most_bytes.min(FIRST_BYTES), most_bytes, asked_for: None, was_full: false }
    }

    pub fn start(&mut self, is_tracked: bool) {
        if self.tuples == 0 {
            self.tuples = if is_tracked { FIRST_TRACKED_TUPLES } else { FIRST_TUPLES };
        }
    }

    pub fn asked_for(&self) -> u32 {
        self.asked_for.unwrap_or(self.tuples)
    }

    pub fn note_full(&mut self) {
        self.was_full = true;
    }

    pub fn follow(&mut self, asked_for: u32) {
        if std::mem::take(&mut self.was_full) {
            self.tuples = self.tuples.saturating_mul(2);
            self.bytes = self.most_bytes.min(2 * self.bytes);
        }
        self.tuples = self.tuples.min(asked_for.max(1));
        self.asked_for = Some(asked_for);
    }
}
