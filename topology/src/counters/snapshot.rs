//! Counters at one moment, as a worker sends them and the launcher adds them up.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use tuplewire_derive::Codec;

use super::{AllTasks, TaskCounts, TaskMeter, Times, Trouble};
use crate::graph::{Component, Graph};
use crate::{StreamRef, TaskId};

/// The counters of one component, over all its tasks.
// Programs may have stored it by its codec, so new counts go elsewhere.
#[derive(Clone, Debug, Default, PartialEq, Eq, Codec)]
#[non_exhaustive]
pub struct Counters {
    /// The tuples that it emitted, however many tasks got each.
    pub emitted: u64,
    /// The tuples that a bolt executed.
    pub executed: u64,
    /// A spout's tuples whose trees completed, or the tracked tuples for which a bolt returned `Ok`.
    pub acked: u64,
    /// The tuples that failed, without those that timed out.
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
    /// A bolt's mean time in `execute` without the time that it was blocked, or a spout's from emit to ack.
    pub fn latency(&self) -> Duration {
        let count = if self.executed > 0 { self.executed } else { self.acked };
        self.time.div_f64(count.max(1) as f64)
    }

    fn of(meter: &TaskMeter, queued: u64) -> Self {
        Self {
            emitted: meter.emitted(),
            executed: meter.executed.get(),
            acked: meter.acked.get(),
            failed: meter.failed.get(),
            timed_out: meter.timed_out.get(),
            pending: meter.pending.get(),
            queued,
            first_error: meter.first_error.get().cloned(),
            time: meter.latency.lock().sum,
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

/// How well one component keeps up, over all its tasks.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Load {
    /// The tuples that a bolt skipped, because they timed out while they waited for it.
    pub expired: u64,
    /// The tuples that a window left out, because they came too late and it has no stream for them.
    pub late: u64,
    /// The time that its tasks have spent in your code or at `max_held`, without the time that they were `blocked`.
    pub busy: Duration,
    /// The time that its tasks have waited for slower ones downstream.
    pub blocked: Duration,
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

/// A task that has got nowhere since its worker last looked.
#[derive(Clone, Codec)]
pub(crate) struct Stall {
    pub component: String,
    pub description: String,
    /// Whether it has lasted long enough for a warning.
    pub is_long: bool,
}

/// Why the spouts have been stopped. A later one overrides an earlier one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Codec)]
pub(crate) enum Stop {
    /// Another host leaves, and this one will wait for its return.
    Pause,
    /// This host leaves.
    Leave,
    /// The run ends on all hosts.
    Drain,
}

#[derive(Clone, Default, Codec)]
pub(crate) struct Snapshot {
    pub components: BTreeMap<String, Counters>,
    /// Expired tuples, busy time and blocked time, by component.
    pub load: BTreeMap<String, (u64, Duration, Duration)>,
    /// In a cluster, those of the other hosts too.
    pub tasks: AllTasks,
    /// Tuples and bytes, by component, stream and types.
    pub traffic: BTreeMap<(String, String, Vec<String>), (u64, u64)>,
    /// By component, as in its tasks' meters.
    pub troubles: BTreeMap<(String, Trouble), (u64, String)>,
    pub key_types: BTreeMap<String, BTreeSet<(String, Vec<String>)>>,
    pub stalls: Vec<Stall>,
    pub bytes_sent: u64,
    pub fallback_uses: BTreeMap<String, u64>,
    pub dropped_fields: BTreeMap<String, u64>,
    pub stop: Option<Stop>,
    /// Whether the worker's first error has come from another worker, or from the link to one.
    pub has_peer_failed: bool,
    /// Whether all tasks that the worker knows of have opened, and all saved state is claimed.
    pub has_opened: bool,
}

impl Snapshot {
    pub fn add_task(&mut self, component: &Component, task: TaskId, meter: &TaskMeter, queued: u64, now: Instant) {
        let name = &component.name;
        self.components.entry(name.clone()).or_default().add(&Counters::of(meter, queued));
        let counts = TaskCounts::of(meter, queued, now);
        let Times { busy, blocked, .. } = counts.times;
        self.tasks.insert(task, counts);
        self.add_load(name, (meter.expired.get(), busy, blocked));
        for layout in meter.layouts.lock().iter() {
            let key = (name.clone(), component.streams[layout.stream].id.stream.clone(), layout.types.clone());
            self.add_traffic(key, (layout.tuples.get(), layout.bytes.get()));
        }
        for (trouble, events) in meter.troubles.lock().iter() {
            self.add_troubles((name.clone(), *trouble), events);
        }
        self.add_key_types(name, &meter.key_types.lock());
    }

    fn add_load(&mut self, component: &str, (expired, busy, blocked): (u64, Duration, Duration)) {
        let (all_expired, all_busy, all_blocked) = self.load.entry(component.to_owned()).or_default();
        *all_expired += expired;
        *all_busy += busy;
        *all_blocked += blocked;
    }

    fn add_traffic(&mut self, key: (String, String, Vec<String>), (tuples, bytes): (u64, u64)) {
        let (all_tuples, all_bytes) = self.traffic.entry(key).or_default();
        *all_tuples += tuples;
        *all_bytes += bytes;
    }

    fn add_troubles(&mut self, key: (String, Trouble), (count, details): &(u64, String)) {
        let (total, latest) = self.troubles.entry(key).or_default();
        *total += count;
        latest.clone_from(details);
    }

    fn add_key_types(&mut self, component: &str, types: &BTreeSet<(String, Vec<String>)>) {
        if !types.is_empty() {
            self.key_types.entry(component.to_owned()).or_default().extend(types.iter().cloned());
        }
    }

    pub fn plus(mut self, other: &Self) -> Self {
        for (name, counters) in &other.components {
            self.components.entry(name.clone()).or_default().add(counters);
        }
        for (name, load) in &other.load {
            self.add_load(name, *load);
        }
        for (task, counts) in &other.tasks {
            let earlier = self.tasks.entry(*task).or_default();
            *earlier = counts.after(earlier);
        }
        for (key, amounts) in &other.traffic {
            self.add_traffic(key.clone(), *amounts);
        }
        for (key, events) in &other.troubles {
            self.add_troubles(key.clone(), events);
        }
        for (component, types) in &other.key_types {
            self.add_key_types(component, types);
        }
        for (name, uses) in &other.fallback_uses {
            *self.fallback_uses.entry(name.clone()).or_default() += uses;
        }
        for (path, count) in &other.dropped_fields {
            *self.dropped_fields.entry(path.clone()).or_default() += count;
        }
        self.stalls.extend_from_slice(&other.stalls);
        self.bytes_sent += other.bytes_sent;
        self.stop = self.stop.max(other.stop);
        self
    }

    /// What is left of it when its workers are gone.
    pub fn ended(mut self) -> Self {
        for counters in self.components.values_mut() {
            counters.pending = 0;
            counters.queued = 0;
        }
        for counts in self.tasks.values_mut() {
            counts.queued = 0;
        }
        self.stalls.clear();
        self.stop = None;
        self
    }

    /// The types in the keys that the tasks have sent or been given.
    pub fn all_key_types(&self, graph: &Graph) -> BTreeSet<String> {
        let mut all: BTreeSet<_> = self.key_types.values().flatten().flat_map(|(_, types)| types.clone()).collect();
        for (component, stream, types) in self.traffic.keys() {
            let streams = graph.find(component).into_iter().flat_map(|component| &component.streams);
            for stream in streams.filter(|it| it.id.stream == *stream) {
                let is_key =
                    |field| stream.subscribers.iter().filter_map(|(_, by)| by.key()).any(|key| key.contains(field));
                all.extend(
                    stream.fields.iter().zip(types).filter(|(field, _)| is_key(field)).map(|(_, name)| name.clone()),
                );
            }
        }
        all
    }

    pub fn load(&self) -> BTreeMap<String, Load> {
        let each = self.components.keys().map(|name| {
            let (expired, busy, blocked) = self.load.get(name).copied().unwrap_or_default();
            let late = self.troubles.get(&(name.clone(), Trouble::Late)).map_or(0, |(count, _)| *count);
            (name.clone(), Load { expired, late, busy, blocked })
        });
        each.collect()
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
