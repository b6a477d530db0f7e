//! Components, and the streams between them.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::time::Duration;

use super::{Grouping, StreamRef, TaskId, Timing, quoted};
use crate::{Error, ErrorKind};

/// Each task takes a thread by default, and every pair that talks takes buffers.
pub(super) const MAX_TASKS: usize = 10_000;

#[derive(Clone)]
pub(crate) struct Graph {
    pub name: String,
    /// In the order of their declaration, then the sink if anything is collected.
    pub components: Vec<Component>,
    pub has_event_time: bool,
    /// For each task, the position of its component.
    pub(super) owners: Vec<usize>,
}

#[derive(Clone)]
pub(crate) struct Component {
    pub name: String,
    pub role: Role,
    pub executors: usize,
    /// Without it, each executor has one task.
    pub fixed_tasks: Option<usize>,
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

#[derive(Clone)]
pub(crate) struct Stream {
    pub id: StreamRef,
    pub fields: Vec<String>,
    pub direct: bool,
    /// The position of each subscribing component, and its grouping.
    pub subscribers: Vec<(usize, Grouping)>,
}

impl Graph {
    /// Gives each component its tasks.
    pub(super) fn with_tasks(mut self) -> Self {
        self.owners.clear();
        for (position, component) in self.components.iter_mut().enumerate() {
            let first = self.owners.len();
            self.owners.resize(first + component.task_count(), position);
            component.tasks = (first..self.owners.len()).map(TaskId::at).collect();
            component.executors = component.executors.min(component.tasks.len());
        }
        for position in 0..self.components.len() {
            let sources = self.components[position].sources.iter();
            self.components[position].senders = sources.map(|&source| self.components[source].tasks.len()).sum();
        }
        self
    }

    /// The same graph with these numbers of executors, by component.
    pub(super) fn with_parallelism(&self, parallelism: &BTreeMap<String, usize>) -> Result<Self, Error> {
        let mut graph = self.clone();
        for (name, &executors) in parallelism {
            let refusal =
                |why: &str| Error::config(format_args!("`{name}` cannot have a parallelism of {executors}: {why}"));
            let Some(component) = graph.components.iter_mut().find(|it| it.name == *name && !it.is_sink()) else {
                let names = quoted(self.declared().map(|component| &component.name));
                return Err(refusal(&format!("there is no such component. The topology has: {names}")));
            };
            match component.fixed_tasks {
                _ if executors == 0 => return Err(refusal("it needs at least one executor")),
                Some(tasks) if tasks < executors => {
                    return Err(refusal(&format!("its number of tasks is fixed at {tasks}")));
                }
                _ => component.executors = executors,
            }
        }
        if graph.declared().map(Component::task_count).fold(0, usize::saturating_add) > MAX_TASKS {
            return Err(Error::config(format_args!(
                "with that parallelism, the topology has more than {MAX_TASKS} tasks"
            )));
        }
        Ok(graph.with_tasks())
    }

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
    fn task_count(&self) -> usize {
        self.fixed_tasks.unwrap_or(self.executors)
    }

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
