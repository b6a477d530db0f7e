//! The metrics of a run: their names, meanings and values. They cover this host's tasks, so that hosts can be summed.

use std::time::Duration;

use super::{Report, TaskLoad};
use crate::counters::{Counters, Histogram, Load};

pub(super) type Labels = Vec<(&'static str, String)>;

pub(super) enum Value {
    Counter(u64),
    Gauge(f64),
    Histogram(Box<Histogram>),
}

pub(super) struct Metric {
    pub name: &'static str,
    pub help: &'static str,
    pub samples: Vec<(Labels, Value)>,
}

/// The name, the help text, and how to get the value.
type Row<T> = (&'static str, &'static str, fn(&T) -> Option<Value>);

const OF_COMPONENTS: &[Row<(Counters, Load)>] = &[
    ("tuplewire_executed_total", "Tuples that a bolt has executed.", |(it, _)| count(it.executed)),
    ("tuplewire_acked_total", "Tracked tuples that were acked.", |(it, _)| count(it.acked)),
    ("tuplewire_failed_total", "Tuples that have failed, without timeouts.", |(it, _)| count(it.failed)),
    ("tuplewire_timed_out_total", "A spout's tuples that have timed out.", |(it, _)| count(it.timed_out)),
    ("tuplewire_expired_total", "Tuples that timed out in a bolt's queue.", |(_, it)| count(it.expired)),
    ("tuplewire_late_total", "Tuples that came too late for any window.", |(_, it)| count(it.late)),
    ("tuplewire_pending", "A spout's tracked tuples that are open.", |(it, _)| level(it.pending)),
    ("tuplewire_queued", "Tuples that wait for a bolt.", |(it, _)| level(it.queued)),
];

const OF_TASKS: &[Row<TaskLoad>] = &[
    ("tuplewire_task_executed_total", "Tuples that a task has executed.", |it| count(it.executed)),
    ("tuplewire_task_queued", "Tuples that wait for a task.", |it| level(it.queued)),
    ("tuplewire_busy_microseconds_total", "Time in the component's code.", |it| time(it.busy)),
    ("tuplewire_blocked_microseconds_total", "Time spent waiting for tasks downstream.", |it| time(it.blocked)),
    ("tuplewire_idle_microseconds_total", "Time with nothing to do.", |it| time(it.idle)),
    ("tuplewire_backlog", "Records that wait in a spout's source, such as Kafka's lag.", |it| level(it.backlog?)),
    ("tuplewire_watermark_seconds", "The watermark of a task's output, since 1970.", |it| {
        Some(Value::Gauge(it.watermark? as f64 / 1e3))
    }),
    ("tuplewire_latency_seconds", "A bolt's time in execute, or a spout's from emit to ack.", |it| {
        Some(Value::Histogram(Box::new(it.latencies.clone())))
    }),
];

const OF_STREAMS: &[Row<(u64, u64)>] = &[
    ("tuplewire_emitted_total", "Tuples that were emitted.", |(tuples, _)| count(*tuples)),
    ("tuplewire_emitted_bytes_total", "The encoded size of the emitted tuples.", |(_, bytes)| count(*bytes)),
];

const OF_TYPES: &[Row<u64>] = &[("tuplewire_fallback_uses_total", "Values that serde has encoded.", |it| count(*it))];

const OF_FIELDS: &[Row<u64>] =
    &[("tuplewire_dropped_fields_total", "Values of another version's field that were dropped.", |it| count(*it))];

const OF_THE_RUN: &[Row<Report>] = &[
    ("tuplewire_sent_bytes_total", "Bytes that went to other workers.", |it| count(it.bytes_between_workers())),
    ("tuplewire_restarts_total", "Restarts after a failure.", |it| count(it.restarts().into())),
    ("tuplewire_checkpoint_bytes", "The size of the last checkpoint.", |it| level(it.checkpoint_bytes()?)),
    ("tuplewire_checkpoint_age_seconds", "The time since the last checkpoint.", |it| {
        Some(Value::Gauge(it.checkpoint_age()?.as_secs_f64()))
    }),
];

fn count(count: u64) -> Option<Value> {
    Some(Value::Counter(count))
}

fn time(time: Duration) -> Option<Value> {
    count(time.as_micros() as u64)
}

fn level(level: u64) -> Option<Value> {
    Some(Value::Gauge(level as f64))
}

pub(super) fn metrics_of(report: &Report) -> Vec<Metric> {
    let labels = |more: &[(&'static str, &str)]| -> Labels {
        let all = [("topology", report.plan.graph.name.as_str())].into_iter().chain(more.iter().copied());
        all.map(|(key, value)| (key, value.to_owned())).collect()
    };
    let components: Vec<_> = report.components().values().cloned().zip(report.load().into_values()).collect();
    let component_labels = report.components().keys().map(|name| labels(&[("component", name)]));
    let mut tasks = report.tasks();
    tasks.retain(|task| report.plan.options().own_workers().contains(&task.worker));
    let task_labels = |task: &TaskLoad| labels(&[("component", &task.component), ("task", &task.index.to_string())]);
    let streams = report.totals.traffic.iter().map(|((component, stream, types), amounts)| {
        (labels(&[("component", component), ("stream", stream), ("types", &types.join(", "))]), amounts)
    });
    let all = [
        sample(OF_COMPONENTS, component_labels.zip(&components)),
        sample(OF_TASKS, tasks.iter().map(|task| (task_labels(task), task))),
        sample(OF_STREAMS, streams),
        sample(OF_TYPES, report.fallback_uses().iter().map(|(name, uses)| (labels(&[("type", name)]), uses))),
        sample(OF_FIELDS, report.dropped_fields().iter().map(|(path, count)| (labels(&[("field", path)]), count))),
        sample(OF_THE_RUN, [(labels(&[]), report)]),
    ];
    all.into_iter().flatten().collect()
}

fn sample<'a, T: 'a>(rows: &[Row<T>], subjects: impl IntoIterator<Item = (Labels, &'a T)>) -> Vec<Metric> {
    let subjects = Vec::from_iter(subjects);
    let metrics = rows.iter().map(|&(name, help, value_of)| {
        let samples = subjects.iter().filter_map(|(labels, subject)| Some((labels.clone(), value_of(subject)?)));
        Metric { name, help, samples: samples.collect() }
    });
    metrics.collect()
}
