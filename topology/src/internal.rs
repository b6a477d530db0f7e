//! What the crate for Storm's protocol needs of the runtime. Not public API.

use std::time::Duration;

pub use crate::data::{Record, UntypedValue};
pub use crate::graph::{ComponentOutline, Grouping, Outline, StreamOutline};
use crate::net::LocalWorker;
pub use crate::shared::Engine;
pub use crate::task::{Guest, GuestBolt, GuestInput, GuestSpout};
use crate::{Config, Held, Task, TaskId};

/// What a task's config says, as far as a child process is told or bound by it.
pub struct TaskOptions {
    /// The interval of its ticks.
    pub tick: Option<Duration>,
    /// That of tracked tuples.
    pub message_timeout: Option<Duration>,
    /// Whether every emit is logged.
    pub debug: bool,
}

/// The task's topology.
pub fn outline(task: &Task) -> Outline {
    task.worker.plan.graph.outline()
}

/// The task's options.
pub fn options(task: &Task) -> TaskOptions {
    let plan = &task.worker.plan;
    let tick = plan.tick_of(plan.graph.component_of(task.id()));
    TaskOptions { tick, message_timeout: plan.options().message_timeout, debug: plan.options().debug }
}

/// What was given to [`Config::settings`].
pub fn settings_of(config: &Config) -> &tuplewire_config::Settings {
    &config.settings
}

/// Whether an error has ended the run.
pub fn is_stopped(task: &Task) -> bool {
    task.worker.is_stopped()
}

/// Whether a spout could replay it.
pub fn is_tracked(held: &Held) -> bool {
    held.anchor.is_tracked()
}

/// The task at this position among all tasks.
pub fn task_at(position: u32) -> TaskId {
    TaskId(position)
}

/// The reverse of [`task_at`].
pub fn position_of(task: TaskId) -> u32 {
    task.0
}

/// Appends one of the tuple's values as JSON.
///
/// # Errors
/// If it cannot be read.
#[cfg(feature = "json")]
pub fn print_value(tuple: &crate::Tuple<'_>, position: usize, json: &mut String) -> Result<(), crate::Error> {
    tuple.print(position, json)
}

/// What `emit` emits has an event time only from its anchors.
pub fn without_time<T>(out: &mut crate::Collector, emit: impl FnOnce(&mut crate::Collector) -> T) -> T {
    let time = out.set_time(None);
    let outcome = emit(out);
    out.set_time(time);
    outcome
}
