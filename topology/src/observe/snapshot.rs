//! Counters at one moment, as a worker sends them and the launcher adds them up.

use std::collections::BTreeMap;
use std::time::Duration;

use tuplewire_derive::Codec;

use crate::StreamRef;
use crate::worker::{Mailbox, Switchboard};

/// The counters of one component, over all its tasks.
#[derive(Clone, Debug, Default, PartialEq, Eq, Codec)]
#[non_exhaustive]
pub struct Counters {
    /// The tuples that it emitted, however many tasks got each.
    pub emitted: u64,
    /// The tuples that a bolt executed.
    pub executed: u64,
    /// A spout's tuples whose trees completed, or the tracked tuples for which a bolt returned `Ok`.
    pub acked: u64,
    /// The tracked tuples that failed, without those that timed out.
    pub failed: u64,
    /// A spout's tuples that timed out.
    pub timed_out: u64,
    /// A spout's tracked tuples that are open now.
    pub pending: u64,
    /// The tuples that wait for a bolt now.
    pub queued: u64,
    /// Why a bolt's task failed its first tuple.
    pub first_error: Option<String>,
    time: Duration,
}

impl Counters {
    /// A bolt's mean time in `execute`, waits for room included, or a spout's from emit to ack.
    pub fn latency(&self) -> Duration {
        let count = if self.executed > 0 { self.executed } else { self.acked };
        self.time.div_f64(count.max(1) as f64)
    }

    fn of(mailbox: &Mailbox) -> Self {
        let meter = &mailbox.meter;
        Self {
            emitted: meter.layouts.lock().iter().map(|layout| layout.tuples.get()).sum(),
            executed: meter.executed.get(),
            acked: meter.acked.get(),
            failed: meter.failed.get(),
            timed_out: meter.timed_out.get(),
            pending: meter.pending.get(),
            queued: mailbox.depth(),
            first_error: meter.first_error.get().cloned(),
            time: *meter.time.lock(),
        }
    }

    fn add(&mut self, other: &Self) {
        self.emitted += other.emitted;
        self.executed += other.executed;
        self.acked += other.acked;
        self.failed += other.failed;
        self.timed_out += other.timed_out;
        self.pending += other.pending;
        self.queued += other.queued;
        self.first_error = self.first_error.take().or_else(|| other.first_error.clone());
        self.time = self.time.saturating_add(other.time);
    }
}

/// The tuples of one stream whose values have the same types.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Traffic {
    /// The stream.
    pub stream: StreamRef,
    /// The type of each value.
    pub types: Vec<String>,
    /// How many were emitted.
    pub tuples: u64,
    /// Their encoded size.
    pub bytes: u64,
}

#[derive(Clone, Default, Codec)]
pub(crate) struct Snapshot {
    pub components: BTreeMap<String, Counters>,
    /// Tuples and bytes, by component, stream and types.
    traffic: BTreeMap<(String, String, Vec<String>), (u64, u64)>,
    pub bytes_sent: u64,
    pub fallback_uses: BTreeMap<String, u64>,
    pub is_drained: bool,
}

impl Snapshot {
    pub fn of(board: &Switchboard, bytes_sent: u64, fallback_before: &BTreeMap<String, u64>) -> Self {
        let mut snapshot = Self {
            bytes_sent,
            fallback_uses: board.plan.registry.fallback_uses(),
            is_drained: board.is_draining(),
            ..Self::default()
        };
        snapshot.fallback_uses.retain(|name, uses| {
            *uses -= fallback_before.get(name).unwrap_or(&0);
            *uses > 0
        });
        for mailbox in board.mailboxes() {
            let component = board.plan.graph.component_of(mailbox.task);
            if !component.is_sink() {
                snapshot.components.entry(component.name.clone()).or_default().add(&Counters::of(mailbox));
            }
            for layout in mailbox.meter.layouts.lock().iter() {
                let key =
                    (component.name.clone(), component.streams[layout.stream].id.stream.clone(), layout.types.clone());
                snapshot.add_traffic(key, (layout.tuples.get(), layout.bytes.get()));
            }
        }
        snapshot
    }

    fn add_traffic(&mut self, key: (String, String, Vec<String>), (tuples, bytes): (u64, u64)) {
        let sum = self.traffic.entry(key).or_default();
        *sum = (sum.0 + tuples, sum.1 + bytes);
    }

    pub fn plus(mut self, other: &Self) -> Self {
        other
            .components
            .iter()
            .for_each(|(name, counters)| self.components.entry(name.clone()).or_default().add(counters));
        other.traffic.iter().for_each(|(key, amounts)| self.add_traffic(key.clone(), *amounts));
        other
            .fallback_uses
            .iter()
            .for_each(|(name, uses)| *self.fallback_uses.entry(name.clone()).or_default() += uses);
        self.bytes_sent += other.bytes_sent;
        self.is_drained |= other.is_drained;
        self
    }

    /// What is left of it when its workers are gone.
    pub fn ended(mut self) -> Self {
        self.components.values_mut().for_each(|counters| (counters.pending, counters.queued) = (0, 0));
        self
    }

    pub fn traffic(&self) -> Vec<Traffic> {
        let each = self.traffic.iter().map(|((component, stream, types), &(tuples, bytes))| Traffic {
            stream: (component, stream).into(),
            types: types.clone(),
            tuples,
            bytes,
        });
        each.collect()
    }
}
