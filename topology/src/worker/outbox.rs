//! A task's unsent tuples and acks, and its credit with each receiver.
//!
//! This holds no clock and no thread: callers pass in events, and get packets through `send`.

use super::{Kind, Packet};
use crate::TaskId;
use crate::data::{Anchor, BatchWriter, Buffer, pair_to_bytes};
use crate::task::roots::{FAILED, spout_of};

/// How many batches a receiver may have from one sender that it has not finished.
pub(crate) const WINDOW: u32 = 4;

/// What one receiver's full batches from all its senders should come to, within the two bounds.
const BYTES_PER_RECEIVER: usize = 256 << 10;
const BATCH_BYTES: (usize, usize) = (4 << 10, 32 << 10);

/// Batch sizes until the receiver has shown its pace. A tracked tuple can time out in a queue.
const FIRST_BATCH: u32 = 256;
const FIRST_TRACKED_BATCH: u32 = 4;

pub(crate) struct Outbox {
    from: TaskId,
    /// Sorted by receiver.
    links: Vec<Link>,
    outcomes: Vec<Outcomes>,
    /// Whether the flusher has been told that something waits here.
    flush_requested: bool,
}

struct Link {
    to: TaskId,
    batch: BatchWriter,
    max_bytes: usize,
    /// Zero until the first tuple.
    max_tuples: u32,
    in_flight: u32,
    /// The batch size that the receiver last said would suit it.
    pace: Option<u32>,
    /// The tuples that have left, and those that `downstream_pace` has seen.
    dispatched: u64,
    counted: u64,
    /// A full batch went out, so a larger one would be used.
    outgrown: bool,
    /// The batch is to leave as soon as there is credit.
    overdue: bool,
}

struct Outcomes {
    spout: TaskId,
    bytes: Buffer,
    /// Kept open, since the next ack often has the same root and can be folded in.
    last: Option<(u64, u64)>,
}

impl Outbox {
    /// `receivers` come in order, each with the number of its senders.
    pub fn new(from: TaskId, receivers: impl Iterator<Item = (TaskId, usize)>) -> Self {
        let links = receivers.map(|(to, senders)| Link {
            to,
            batch: BatchWriter::default(),
            max_bytes: (BYTES_PER_RECEIVER / senders).clamp(BATCH_BYTES.0, BATCH_BYTES.1),
            max_tuples: 0,
            in_flight: 0,
            pace: None,
            dispatched: 0,
            counted: 0,
            outgrown: false,
            overdue: false,
        });
        Self { from, links: links.collect(), outcomes: Vec::new(), flush_requested: false }
    }

    /// Adds a tuple. Returns whether its batch is now full and without credit, so that the sender must wait.
    #[inline(always)]
    pub fn push(
        &mut self,
        link: usize,
        layout: (usize, &[u8]),
        record: &[u8],
        anchor: &Anchor,
        send: impl FnMut(Packet),
    ) -> bool {
        let link = &mut self.links[link];
        link.batch.push(layout, record, anchor);
        link.is_full() && link.overflow(self.from, !anchor.edges.is_empty(), send)
    }

    pub fn is_blocked(&self, link: usize) -> bool {
        self.links[link].batch.tuples() > 0 && self.links[link].is_full()
    }

    /// Whether the flusher still has to be told about what was just added.
    #[inline]
    pub fn request_flush(&mut self) -> bool {
        !std::mem::replace(&mut self.flush_requested, true)
    }

    #[inline]
    pub fn push_outcome(&mut self, root: u64, sum: u64) {
        let spout = spout_of(root);
        let outcomes = match self.outcomes.iter().position(|outcomes| outcomes.spout == spout) {
            Some(known) => &mut self.outcomes[known],
            None => self.outcomes.push_mut(Outcomes { spout, bytes: Buffer::default(), last: None }),
        };
        match &mut outcomes.last {
            Some((open, folded)) if *open == root && root & FAILED == 0 => *folded ^= sum,
            _ => outcomes.close(Some((root, sum))),
        }
    }

    /// A receiver has finished a batch. Returns whether the sender may have been waiting for that.
    pub fn credit(&mut self, receiver: TaskId, suggested: u32, send: impl FnMut(Packet)) -> bool {
        let Ok(found) = self.links.binary_search_by_key(&receiver, |link| link.to) else { return false };
        let was_blocked = self.is_blocked(found);
        let link = &mut self.links[found];
        link.in_flight = link.in_flight.saturating_sub(1);
        link.pace = Some(suggested);
        let growth = if std::mem::take(&mut link.outgrown) { 2 } else { 1 };
        link.max_tuples = link.max_tuples.saturating_mul(growth).min(suggested.max(1));
        if link.batch.tuples() > 0 && (was_blocked || link.is_full() || (link.overdue && link.in_flight == 0)) {
            link.outgrown = was_blocked;
            link.dispatch(self.from, send);
        }
        was_blocked
    }

    /// Of inputs like the last `inputs`, how many the slowest receiver could follow in the time of one batch.
    pub fn downstream_pace(&mut self, inputs: u32) -> u64 {
        let paces = self.links.iter_mut().filter_map(|link| {
            let total = link.dispatched + u64::from(link.batch.tuples());
            let outputs = total - std::mem::replace(&mut link.counted, total);
            (u64::from(link.pace.unwrap_or(link.max_tuples)) * u64::from(inputs)).checked_div(outputs)
        });
        paces.min().unwrap_or(u64::MAX)
    }

    /// Sends the acks, and each part-filled batch once its receiver has nothing else from this task.
    /// A busy receiver thus gets large batches, and an idle one gets a single tuple at once.
    pub fn flush(&mut self, mut send: impl FnMut(Packet)) {
        self.flush_outcomes(&mut send);
        for link in self.links.iter_mut().filter(|link| link.batch.tuples() > 0) {
            link.overdue = true;
            if link.in_flight == 0 {
                link.dispatch(self.from, &mut send);
            }
        }
    }

    /// As [`flush`](Self::flush), for the flusher.
    pub fn flush_as_requested(&mut self, send: impl FnMut(Packet)) {
        self.flush_requested = false;
        self.flush(send);
    }

    pub fn flush_outcomes(&mut self, mut send: impl FnMut(Packet)) {
        for outcomes in self.outcomes.iter_mut().filter(|outcomes| outcomes.last.is_some()) {
            outcomes.close(None);
            send(Packet {
                bytes: std::mem::take(&mut outcomes.bytes),
                ..Packet::bare(Kind::Outcomes, self.from, outcomes.spout)
            });
        }
    }

    /// Sends all that is left, credit or not, and tells each receiver that no more will come.
    pub fn close(&mut self, mut send: impl FnMut(Packet)) {
        self.flush_outcomes(&mut send);
        for link in &mut self.links {
            if link.batch.tuples() > 0 {
                link.dispatch(self.from, &mut send);
            }
            send(Packet::bare(Kind::End, self.from, link.to));
        }
    }
}

impl Link {
    #[inline]
    fn is_full(&self) -> bool {
        self.batch.tuples() >= self.max_tuples || self.batch.size() >= self.max_bytes
    }

    #[inline(never)]
    fn overflow(&mut self, from: TaskId, tracked: bool, send: impl FnMut(Packet)) -> bool {
        if self.max_tuples == 0 {
            self.max_tuples = if tracked { FIRST_TRACKED_BATCH } else { FIRST_BATCH };
        }
        if self.is_full() && self.in_flight < WINDOW {
            self.outgrown = true;
            self.dispatch(from, send);
        }
        self.is_full()
    }

    fn dispatch(&mut self, from: TaskId, mut send: impl FnMut(Packet)) {
        let (bytes, count) = self.batch.take();
        self.in_flight += 1;
        self.dispatched += u64::from(count);
        self.overdue = false;
        send(Packet { kind: Kind::Tuples, from, to: self.to, count, bytes });
    }
}

impl Outcomes {
    #[inline]
    fn close(&mut self, next: Option<(u64, u64)>) {
        match std::mem::replace(&mut self.last, next) {
            Some(last) => self.bytes.extend_from_slice(&pair_to_bytes(last)),
            None => self.bytes = Buffer::spare(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const RECEIVER: TaskId = TaskId(1);

    struct Rig {
        outbox: Outbox,
        batches: Vec<u32>,
    }

    impl Rig {
        fn new() -> Self {
            Self { outbox: Outbox::new(TaskId(0), [(RECEIVER, 1)].into_iter()), batches: Vec::new() }
        }

        fn push(&mut self) -> bool {
            self.outbox
                .push(0, (0, &[]), &[1], &Anchor { edges: vec![(1, 1)] }, |packet| self.batches.push(packet.count))
        }

        fn fill(&mut self) -> usize {
            (1..).find(|_| self.push()).unwrap()
        }

        fn credit(&mut self, suggested: u32) -> bool {
            self.outbox.credit(RECEIVER, suggested, |packet| self.batches.push(packet.count))
        }

        fn flush(&mut self) {
            self.outbox.flush(|packet| self.batches.push(packet.count));
        }
    }

    #[test]
    fn a_sender_blocks_when_the_window_and_one_more_batch_are_full() {
        let mut rig = Rig::new();
        assert_eq!((rig.fill(), &rig.batches[..]), (20, &[4; 4][..]));
        assert!(rig.credit(100) && !rig.outbox.is_blocked(0));
        assert_eq!(rig.batches.len(), 5);
    }

    #[test]
    fn batches_double_for_a_fast_receiver_and_shrink_at_once_for_a_slow_one() {
        let mut rig = Rig::new();
        rig.fill();
        let sizes = [1000, 1000, 1000, 1].map(|suggested| {
            rig.credit(suggested);
            rig.fill()
        });
        assert_eq!(sizes, [8, 16, 32, 1]);
    }

    #[test]
    fn a_part_filled_batch_leaves_when_the_receiver_has_nothing_else() {
        let mut rig = Rig::new();
        for _ in 0..3 {
            rig.push();
            rig.flush();
        }
        assert_eq!(rig.batches, [1]);
        rig.credit(100);
        assert_eq!(rig.batches, [1, 2]);
    }
}
