//! When a task's batches and acks leave.
//!
//! A sender has a few credits with each receiver. A batch takes one, and the receiver returns it when it has finished
//! the batch. A sender with a full batch and no credit waits, which reaches back to the spouts. Acks and credits need
//! no credit and the graph has no cycle, so the task furthest downstream can always run.
//!
//! A part-filled batch leaves only after a flush, and once its receiver has nothing else from this sender. A busy
//! receiver thus gets large batches, and an idle one gets a single tuple at once.

use std::collections::BTreeMap;
use std::time::Duration;

use super::acks::{acks_of_held, acks_of_run, spout_of};
use super::pace::{BatchSize, CREDITS};
use super::{Children, Content, Pace, Packet};
use crate::TaskId;
use crate::data::{Anchor, Appender, Batch, BatchWriter, Buffer, Unsent, pair_of, pair_to_bytes};
use crate::graph::Graph;

/// So many at once count as a full batch.
const MANY_ACKS: u32 = 128;

/// A spout's acks leave when they reach this size, so a packet has less than twice as much.
const FULL_ACK_BYTES: usize = 32 << 10;

/// A spout is told no more of why a tuple failed.
const MAX_CAUSE_BYTES: usize = 16 << 10;

/// The ends of an outbox that only the task's own thread has, and fills without a lock.
#[derive(Default)]
pub(crate) struct Writers {
    /// For each receiver.
    pub batches: Vec<BatchWriter>,
    acks: Appender,
}

impl Writers {
    /// Reports that so many inputs with this anchor are done. [`Outbox::send_acks`] must follow within a batch.
    #[inline]
    pub fn ack_run(&mut self, anchor: &Anchor, inputs: u64, children: Children) {
        acks_of_run(anchor, inputs, children, |root, amount| self.acks.put(&pair_to_bytes((root, amount))));
        self.acks.end_record();
    }
}

/// Any thread may use it.
pub(crate) struct Outbox {
    from: TaskId,
    /// In the order of the receivers, as the writers are.
    channels: Vec<Channel>,
    /// The acks that the task has written, and those that are sorted by their spouts.
    written_acks: Option<Unsent>,
    acks: Vec<(TaskId, Buffer)>,
    has_sent_full_batch: bool,
}

/// The way to one receiver.
struct Channel {
    to: TaskId,
    unsent: Unsent,
    size: BatchSize,
    in_flight: u32,
    /// How many epochs the sender has ended.
    round: u32,
    /// The writer's total when this task last returned a credit.
    counted: u64,
    /// A flush found the receiver busy.
    is_overdue: bool,
    is_sender_waiting: bool,
}

impl Outbox {
    pub fn new(from: TaskId) -> Self {
        Self { from, channels: Vec::new(), written_acks: None, acks: Vec::new(), has_sent_full_batch: false }
    }

    pub fn connect(&mut self, graph: &Graph) -> Writers {
        let mut writers = Writers::default();
        self.written_acks = Some(writers.acks.unsent());
        for to in graph.receivers_of(graph.component_of(self.from)) {
            self.channels.push(Channel {
                to,
                unsent: writers.batches.push_mut(BatchWriter::default()).unsent(),
                size: BatchSize::new(graph.component_of(to)),
                in_flight: 0,
                round: 0,
                counted: 0,
                is_overdue: false,
                is_sender_waiting: false,
            });
        }
        writers
    }

    /// Call it when a writer is full. It is false if the sender must wait for credit, and then call again.
    pub fn make_room(
        &mut self,
        channel: usize,
        writer: &mut BatchWriter,
        is_tracked: bool,
        send: impl FnMut(Packet),
    ) -> bool {
        let channel = &mut self.channels[channel];
        channel.size.start(is_tracked);
        writer.set_limit(channel.size.tuples, channel.size.bytes);
        channel.is_sender_waiting = writer.is_full() && channel.in_flight >= CREDITS;
        if writer.is_full() && !channel.is_sender_waiting {
            let batch = writer.take();
            // Most of it may have left in flushes.
            if batch.tuples > channel.size.tuples / 2 || batch.bytes.len() > channel.size.bytes / 2 {
                channel.size.note_full();
                self.has_sent_full_batch = true;
            }
            channel.send(self.from, batch, send);
        }
        !channel.is_sender_waiting
    }

    /// Takes a receiver's credit. Returns whether to wake the sender, which is when it can send several batches.
    pub fn credit(&mut self, receiver: TaskId, batch_size: u32, send: impl FnMut(Packet)) -> bool {
        let Ok(found) = self.channels.binary_search_by_key(&receiver, |channel| channel.to) else { return false };
        let channel = &mut self.channels[found];
        channel.in_flight = channel.in_flight.saturating_sub(1);
        channel.size.follow(batch_size);
        if channel.is_overdue && channel.in_flight == 0 {
            channel.send(self.from, channel.unsent.take(), send);
        }
        channel.is_sender_waiting && channel.in_flight <= CREDITS / 2
    }

    /// Credit arrives on other threads, so the writers learn of a new batch size only here, or when they are full.
    pub fn set_limits(&self, writers: &mut Writers) {
        for (channel, writer) in self.channels.iter().zip(&mut writers.batches) {
            writer.set_limit(channel.size.tuples, channel.size.bytes);
        }
    }

    /// The credit for a batch of `inputs` that this task has finished in `elapsed`.
    pub fn credit_for(
        &mut self,
        sender: TaskId,
        inputs: u32,
        elapsed: Duration,
        pace: &Pace,
        writers: &mut Writers,
    ) -> Packet {
        self.set_limits(writers);
        let downstream = self.channels.iter_mut().zip(&writers.batches).map(|(channel, writer)| {
            (writer.total() - std::mem::replace(&mut channel.counted, writer.total()), channel.size.asked_for())
        });
        let batch_size = pace.batch_size(inputs, elapsed, downstream);
        Packet { from: self.from, to: sender, content: Content::Credit { batch_size } }
    }

    pub fn send_acks(&mut self, writers: &mut Writers, mut send: impl FnMut(Packet)) {
        if writers.acks.records() > 0 {
            let written = writers.acks.take();
            self.has_sent_full_batch |= written.tuples >= MANY_ACKS;
            self.sort_acks(&written, &mut send);
        }
        self.flush_acks(send);
    }

    fn sort_acks(&mut self, written: &Batch, mut send: impl FnMut(Packet)) {
        let spout = |ack: &[u8; 16]| spout_of(pair_of(ack).0);
        for part in written.bytes.chunks(FULL_ACK_BYTES) {
            for acks in part.as_chunks().0.chunk_by(|one, next| spout(one) == spout(next)) {
                self.add_acks(spout(&acks[0]), acks.as_flattened(), &mut send);
            }
        }
    }

    /// Reports that a held input is done.
    pub fn ack_held(&mut self, anchor: &Anchor, children: Children, mut send: impl FnMut(Packet)) {
        acks_of_held(anchor, children, |root, amount| {
            self.add_acks(spout_of(root), &pair_to_bytes((root, amount)), &mut send)
        });
    }

    #[inline]
    fn add_acks(&mut self, spout: TaskId, more: &[u8], mut send: impl FnMut(Packet)) {
        let (_, acks) = match self.acks.iter().position(|(known, _)| *known == spout) {
            Some(known) => &mut self.acks[known],
            None => self.acks.push_mut((spout, Buffer::default())),
        };
        if acks.is_empty() {
            *acks = Buffer::spare();
        }
        acks.extend_from_slice(more);
        if acks.len() >= FULL_ACK_BYTES {
            send(Packet { from: self.from, to: spout, content: Content::Acks(std::mem::take(acks)) });
        }
    }

    /// Tells the spouts that a tuple with this anchor has failed.
    pub fn fail(&self, anchor: &Anchor, cause: &str, mut send: impl FnMut(Packet)) {
        let cause = &cause[..cause.floor_char_boundary(MAX_CAUSE_BYTES)];
        let mut by_spout = BTreeMap::<_, Vec<_>>::new();
        for &(root, _) in &anchor.edges {
            by_spout.entry(spout_of(root)).or_default().push(root);
        }
        for (to, roots) in by_spout {
            send(Packet { from: self.from, to, content: Content::Failure { roots, cause: cause.to_owned() } });
        }
    }

    fn flush_acks(&mut self, mut send: impl FnMut(Packet)) {
        for (spout, acks) in self.acks.iter_mut().filter(|(_, acks)| !acks.is_empty()) {
            send(Packet { from: self.from, to: *spout, content: Content::Acks(std::mem::take(acks)) });
        }
    }

    /// The flush of a task that has nothing to do, or must wait.
    pub fn flush(&mut self, writers: &mut Writers, mut send: impl FnMut(Packet)) {
        self.set_limits(writers);
        self.send_acks(writers, &mut send);
        for (channel, writer) in
            self.channels.iter_mut().zip(&mut writers.batches).filter(|(_, writer)| !writer.is_empty())
        {
            channel.is_overdue = true;
            if channel.in_flight == 0 {
                channel.send(self.from, writer.take(), &mut send);
            }
        }
    }

    /// As [`flush`](Self::flush), from another thread, while the task is in the user's code.
    pub fn flush_for_task(&mut self, mut send: impl FnMut(Packet)) {
        if let Some(written) = self.written_acks.as_ref().map(Unsent::take) {
            self.sort_acks(&written, &mut send);
        }
        self.flush_acks(&mut send);
        for channel in self.channels.iter_mut().filter(|channel| channel.unsent.tuples() > 0) {
            channel.is_overdue = true;
            if channel.in_flight == 0 {
                channel.send(self.from, channel.unsent.take(), &mut send);
            }
        }
    }

    /// Whether a full batch has left since the last call.
    pub fn take_has_sent_full_batch(&mut self) -> bool {
        std::mem::take(&mut self.has_sent_full_batch)
    }

    /// Sends all that is left, as far as there is credit. It is false if the sender must wait, and then call again.
    pub fn send_all(&mut self, writers: &mut Writers, mut send: impl FnMut(Packet)) -> bool {
        self.flush(writers, &mut send);
        for (channel, writer) in self.channels.iter_mut().zip(&mut writers.batches) {
            channel.is_sender_waiting = channel.unsent.tuples() > 0 && channel.in_flight >= CREDITS;
            if !channel.is_sender_waiting && !writer.is_empty() {
                channel.send(self.from, writer.take(), &mut send);
            }
        }
        self.channels.iter().all(|channel| !channel.is_sender_waiting)
    }

    /// Sends all that is left, with credit or without. Whatever follows belongs to the next epoch.
    pub fn close(&mut self, writers: &mut Writers, mut send: impl FnMut(Packet)) {
        self.send_acks(writers, &mut send);
        for (channel, writer) in self.channels.iter_mut().zip(&mut writers.batches) {
            channel.send(self.from, writer.take(), &mut send);
            channel.round = channel.round.wrapping_add(1);
        }
    }
}

impl Channel {
    fn send(&mut self, from: TaskId, batch: Batch, mut send: impl FnMut(Packet)) {
        self.is_overdue = false;
        if batch.tuples > 0 {
            self.in_flight += 1;
            send(Packet { from, to: self.to, content: Content::Tuples { batch, round: self.round } });
        }
    }
}
