//! What a task counts as it runs.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use parking_lot::Mutex;

use crate::data::Layout;
use crate::graph::Component;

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

#[derive(Default)]
pub(crate) struct TaskMeter {
    pub executed: Counter,
    pub acked: Counter,
    pub failed: Counter,
    pub timed_out: Counter,
    pub pending: Counter,
    /// A bolt's time in `execute`, or the sum of a spout's times from emit to ack.
    pub time: Mutex<Duration>,
    pub first_error: OnceLock<String>,
    pub layouts: Mutex<Vec<Arc<LayoutMeter>>>,
}

impl TaskMeter {
    /// Logs only a task's first failure: a broken dependency would fail millions.
    pub fn note_failure(&self, component: &Component, cause: String) {
        self.failed.add_shared(1);
        tracing::debug!(target: "tuplewire", component = component.name, cause, "a tuple failed");
        self.first_error.get_or_init(|| {
            tuplewire_core::warn(format_args!("`{}` failed a tuple, for its spout to replay: {cause}", component.name));
            cause
        });
    }

    pub fn add_layout(&self, layout: &Layout) -> Arc<LayoutMeter> {
        let types = layout.types.iter().map(|held| held.name.clone()).collect();
        let meter = LayoutMeter { stream: layout.stream, types, tuples: Counter::default(), bytes: Counter::default() };
        self.layouts.lock().push_mut(Arc::new(meter)).clone()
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
