//! Components, and the streams between them.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::time::Duration;

use super::{Grouping, StreamRef, TaskId, Timing};
use crate::{Error, ErrorKind};

pub(crate) struct Graph {
    pub name: String,
    /// In the order of their declaration, then the sink if anything is collected.
    pub components: Vec<Component>,
    pub has_event_time: bool,
    /// For each task, the position of its component.
    pub(super) owners: Vec<usize>,
}

pub(crate) struct Component {
    pub name: String,
    pub role: Role,
    pub executors: usize,
    /// Consecutive.
    pub tasks: Vec<TaskId>,
    pub streams: Vec<Stream>,
    pub tick: Option<Duration>,
    pub max_held: usize,
    pub timing: Timing,
    /// The positions of the components that it subscribes to, each once.
    pub sources: Vec<usize>,
    /// Above the rank of each of its sources.
    pub rank: usize,
    /// How many tasks send to each of its own.
    pub senders: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Spout,
    Bolt,
    /// Hands the collected streams to the launcher.
    Sink,
}

pub(crate) struct Stream {
    pub id: StreamRef,
    pub fields: Vec<String>,
    pub direct: bool,
    /// The position of each subscribing component, and its grouping.
    pub subscribers: Vec<(usize, Grouping)>,
}

impl Graph {
    pub fn tasks(&self) -> impl ExactSizeIterator<Item = TaskId> + use<> {
        (0..self.owners.len()).map(TaskId::at)
    }

    pub fn has(&self, task: TaskId) -> bool {
        task.position() < self.owners.len()
    }

    /// The position of the task's component.
    pub fn owner_of(&self, task: TaskId) -> usize {
        self.owners[task.position()]
    }

    pub fn component_of(&self, task: TaskId) -> &Component {
        &self.components[self.owner_of(task)]
    }

    /// Such as ``task 0 of `split` ``.
    pub fn describe(&self, task: TaskId) -> String {
        let component = self.component_of(task);
        format!("task {} of `{}`", component.index_of(task), component.name)
    }

    /// The error for a failure in the task's code.
    pub fn task_error(&self, task: TaskId, cause: impl Display) -> Error {
        let component = self.component_of(task);
        Error::new(ErrorKind::Task, cause).in_task(&component.name, component.index_of(task))
    }

    /// The user's components, without the sink.
    pub fn declared(&self) -> impl Iterator<Item = &Component> {
        self.components.iter().filter(|component| !component.is_sink())
    }

    pub fn spout_tasks(&self) -> impl Iterator<Item = TaskId> {
        self.tasks().filter(|&task| self.component_of(task).role == Role::Spout)
    }

    /// Whether the sink subscribes to the stream.
    pub fn is_collected(&self, stream: &Stream) -> bool {
        stream.subscribers.iter().any(|(position, _)| self.components[*position].is_sink())
    }

    pub fn find(&self, name: &str) -> Option<&Component> {
        self.declared().find(|component| component.name == name)
    }

    /// The tasks that the component's own send to, in order.
    pub fn receivers_of(&self, component: &Component) -> impl Iterator<Item = TaskId> {
        component.subscribers().into_iter().flat_map(|position| self.components[position].tasks.iter().copied())
    }

    /// The user's bolts that the component's tuples can lead to, by any number of steps.
    pub fn bolts_after(&self, component: &Component) -> impl Iterator<Item = &Component> {
        let mut reached = BTreeSet::new();
        let mut to_visit = Vec::from_iter(component.subscribers());
        while let Some(position) = to_visit.pop() {
            if reached.insert(position) {
                to_visit.extend(self.components[position].subscribers());
            }
        }
        reached.into_iter().map(|position| &self.components[position]).filter(|bolt| !bolt.is_sink())
    }
}

impl Component {
    pub fn is_sink(&self) -> bool {
        self.role == Role::Sink
    }

    pub fn index_of(&self, task: TaskId) -> usize {
        task.position() - self.tasks[0].position()
    }

    /// The positions of the components that take any of its streams.
    fn subscribers(&self) -> BTreeSet<usize> {
        self.streams.iter().flat_map(|stream| &stream.subscribers).map(|(position, _)| *position).collect()
    }
}
