//! How each task keeps up, and which one holds the topology back.

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use crate::TaskId;
use crate::counters::{AllTasks, Histogram, TaskCounts, Times};
use crate::graph::{Component, Grouping, Plan};

/// A thread that is busy for less of its time is no bottleneck.
const BUSY_SHARE: f64 = 0.5;

/// A task is skewed if it has so many times the mean of the others' tuples, and at least so many.
const SKEW_FACTOR: u128 = 2;
const SKEW_TUPLES: u64 = 100;

/// How well one task keeps up, from [`Report::tasks`](crate::Report::tasks). It displays as ``task 0 of `count` ``.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TaskLoad {
    /// The name of its component.
    pub component: String,
    /// Its position among that component's tasks.
    pub index: usize,
    /// The index of the worker that runs it.
    pub worker: usize,
    /// The tuples that it has executed, if it is a bolt's.
    pub executed: u64,
    /// The tuples that it has emitted.
    pub emitted: u64,
    /// The time that it has spent in your code or at `max_held`, without the time that it was `blocked`.
    pub busy: Duration,
    /// The time that it has waited for slower tasks downstream.
    pub blocked: Duration,
    /// The rest of its time, in which it had nothing to do or another task had its thread.
    pub idle: Duration,
    /// The tuples that wait for it now.
    pub queued: u64,
    /// The event time up to which its output is complete, in milliseconds since 1970.
    pub watermark: Option<i64>,
    /// What a spout has last given to [`report_backlog`](crate::Task::report_backlog). It is Kafka's lag.
    pub backlog: Option<u64>,
    pub(super) latencies: Histogram,
}

impl TaskLoad {
    pub(super) fn new(plan: &Plan, task: TaskId, counts: &TaskCounts) -> Self {
        let TaskCounts { executed, emitted, times: Times { busy, blocked, idle }, queued, watermark, backlog, .. } =
            *counts;
        let component = plan.graph.component_of(task);
        Self {
            component: component.name.clone(),
            index: component.index_of(task),
            worker: plan.worker_of(task),
            executed,
            emitted,
            busy,
            blocked,
            idle,
            queued,
            watermark,
            backlog,
            latencies: counts.latency.clone(),
        }
    }

    /// A quantile, such as 0.99, of a bolt's times in `execute` or a spout's from emit to ack, to a factor of two.
    ///
    /// Inputs that take under 50 µs are timed in batches, and each counts as the mean of its batch.
    pub fn latency(&self, quantile: f64) -> Option<Duration> {
        self.latencies.quantile(quantile)
    }

    /// The share of its time that `part` is.
    pub(super) fn share(&self, part: Duration) -> f64 {
        Times { busy: self.busy, blocked: self.blocked, idle: self.idle }.share(part)
    }
}

impl fmt::Display for TaskLoad {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "task {} of `{}`", self.index, self.component)
    }
}

/// The busiest task of the busiest thread. Those before it are blocked, and those after it are idle.
pub(super) fn bottleneck(plan: &Plan, tasks: &AllTasks) -> Option<TaskId> {
    // A task that has finished early does not count as busy for the rest of the time.
    let longest = tasks.values().map(|counts| counts.times.whole()).max()?;
    let busy = |task: &TaskId| tasks.get(task).map_or(Duration::ZERO, |counts| counts.times.busy);
    let threads = (0..plan.workers()).flat_map(|worker| plan.threads_of(worker));
    let threads =
        threads.map(|thread| (thread.iter().map(busy).fold(Duration::ZERO, Duration::saturating_add), thread));
    let (_, thread) = threads.max().filter(|(busy, _)| busy.div_duration_f64(longest) >= BUSY_SHARE)?;
    thread.into_iter().max_by_key(busy)
}

/// For each bolt that takes tuples by key, the task that gets far more than the others, and its share of all.
pub(super) fn skewed(plan: &Plan, tasks: &AllTasks) -> BTreeMap<TaskId, f64> {
    let subscriptions = plan.graph.components.iter().flat_map(|it| &it.streams).flat_map(|stream| &stream.subscribers);
    let by_key = subscriptions.filter(|(_, grouping)| matches!(grouping, Grouping::Fields(_)));
    by_key.filter_map(|(position, _)| skewed_task(&plan.graph.components[*position], tasks)).collect()
}

fn skewed_task(bolt: &Component, tasks: &AllTasks) -> Option<(TaskId, f64)> {
    // In a short run, the last news of another host's task may cover much less time.
    let known = || bolt.tasks.iter().filter_map(|task| tasks.get(task));
    let longest = known().map(|counts| counts.times.whole()).max()?;
    if known().any(|counts| !counts.has_finished && counts.times.whole() < longest / 4 * 3) {
        return None;
    }
    let counts: Vec<_> =
        bolt.tasks.iter().map(|task| Some((tasks.get(task)?.executed, *task))).collect::<Option<_>>()?;
    let (&(most, task), all) = (counts.iter().max()?, counts.iter().map(|(count, _)| u128::from(*count)).sum::<u128>());
    let mean_of_others = (all - u128::from(most)).checked_div(counts.len() as u128 - 1)?;
    (most >= SKEW_TUPLES && u128::from(most) >= SKEW_FACTOR * mean_of_others).then(|| (task, most as f64 / all as f64))
}
