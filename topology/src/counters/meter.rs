//! What a task counts as it runs.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use tuplewire_derive::Codec;

use super::{Histogram, Stopwatch};
use crate::TaskId;
use crate::data::Layout;

#[derive(Default)]
pub(crate) struct Counter(AtomicU64);

impl Counter {
    /// For a counter that one thread writes, which needs no locked instruction.
    #[inline]
    pub fn add(&self, amount: u64) {
        self.set(self.get().wrapping_add(amount));
    }

    pub fn add_shared(&self, amount: u64) {
        self.0.fetch_add(amount, Ordering::Relaxed);
    }

    #[inline]
    pub fn set(&self, value: u64) {
        self.0.store(value, Ordering::Relaxed);
    }

    #[inline]
    pub fn get(&self) -> u64 {
        self.0.load(Ordering::Relaxed)
    }
}

/// The one method in which a task may rightly wait for long.
pub(crate) const NEXT: &str = "`next`";

/// What a task is doing.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Activity {
    /// It waits for input, or for room in a queue, which is never its own fault.
    #[default]
    Waiting,
    Opening,
    /// It is in this method of the user's, as a message names it.
    Calling(&'static str),
    /// A bolt takes no input until one of those that it holds is released.
    AtMaxHeld,
    /// A bolt cannot end its epoch until it has released all that it holds.
    HoldingUpEpoch,
    /// A spout can do nothing until this task, or another, releases its tuples.
    AwaitingHolder(TaskId),
    Finished,
}

/// A kind of event that the user is warned of.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Codec)]
pub(crate) enum Trouble {
    Failed,
    TimedOut,
    Expired,
    DroppedUntracked,
    GivenUp,
    TickTooSlow,
    MaxPendingHeld,
    NoPosition,
    Late,
    HeldForTimer,
}

#[derive(Default)]
pub(crate) struct TaskMeter {
    pub executed: Counter,
    pub acked: Counter,
    pub failed: Counter,
    pub timed_out: Counter,
    pub expired: Counter,
    pub pending: Counter,
    pub stopwatch: Mutex<Stopwatch>,
    /// Grows whenever a call of the user's code returns.
    pub calls: Counter,
    /// A bolt's times in `execute`, or a spout's from emit to ack.
    pub latency: Mutex<Histogram>,
    /// That of its output.
    pub watermark: Mutex<Option<i64>>,
    pub activity: Mutex<Activity>,
    /// What a spout has last said of its source.
    pub backlog: Mutex<Option<u64>>,
    pub first_error: OnceLock<String>,
    /// How often each has happened, and the details of the latest.
    pub troubles: Mutex<BTreeMap<Trouble, (u64, String)>>,
    /// Each stream that a bolt takes by key, with the types that the key has had.
    pub key_types: Mutex<BTreeSet<(String, Vec<String>)>>,
    pub layouts: Mutex<Vec<Arc<LayoutMeter>>>,
}

impl TaskMeter {
    pub fn note(&self, trouble: Trouble, times: u64, details: String) {
        let mut troubles = self.troubles.lock();
        let (count, latest) = troubles.entry(trouble).or_default();
        *count += times;
        *latest = details;
    }

    /// Counts an input that the bolt has failed.
    pub fn note_failure(&self, trouble: Trouble, cause: String) {
        self.failed.add_shared(1);
        self.first_error.get_or_init(|| cause.clone());
        self.note(trouble, 1, cause);
    }

    pub fn emitted(&self) -> u64 {
        self.layouts.lock().iter().map(|layout| layout.tuples.get()).sum()
    }

    /// Also gives the layout its number.
    pub fn add_layout(&self, layout: &Layout) -> (usize, Arc<LayoutMeter>) {
        let types = layout.types.iter().map(|held| held.name.clone()).collect();
        let meter = LayoutMeter { stream: layout.stream, types, tuples: Counter::default(), bytes: Counter::default() };
        let mut layouts = self.layouts.lock();
        (layouts.len(), layouts.push_mut(Arc::new(meter)).clone())
    }
}

/// The tuples of one stream that have the same types.
pub(crate) struct LayoutMeter {
    pub stream: usize,
    pub types: Vec<String>,
    pub tuples: Counter,
    pub bytes: Counter,
}

impl LayoutMeter {
    #[inline]
    pub fn count(&self, record: &[u8]) {
        self.tuples.add(1);
        self.bytes.add(record.len() as u64);
    }
}
