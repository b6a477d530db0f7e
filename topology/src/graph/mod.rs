//! The shape of a topology: components, streams, and who listens to what.

mod builder;
mod grouping;
mod plan;
mod validate;

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

pub use builder::{BoltBuilder, SpoutBuilder, TopologyBuilder};
pub(crate) use grouping::{Choose, Grouping};
pub(crate) use plan::Plan;

use crate::{Bolt, Result, Spout, Task, TaskId};

/// The stream that `emits` declares and `emit` uses.
pub const DEFAULT_STREAM: &str = "default";

/// A checked topology, ready to run. A clone is cheap.
#[derive(Clone)]
pub struct Topology {
    pub(crate) graph: Arc<Graph>,
}

impl Topology {
    /// Starts a topology.
    pub fn builder(name: impl Into<String>) -> TopologyBuilder {
        TopologyBuilder::new(name.into())
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.graph.name
    }
}

impl fmt::Debug for Topology {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Topology").field("name", &self.name()).finish_non_exhaustive()
    }
}

/// Names a stream: `"split"` for a component's default one, or `("split", "errors")`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StreamRef {
    pub(crate) component: String,
    pub(crate) stream: String,
}

impl StreamRef {
    /// The component that emits the stream.
    pub fn component(&self) -> &str {
        &self.component
    }

    /// The stream's name within its component.
    pub fn stream(&self) -> &str {
        &self.stream
    }
}

impl<C: Into<String>, S: Into<String>> From<(C, S)> for StreamRef {
    fn from((component, stream): (C, S)) -> Self {
        Self { component: component.into(), stream: stream.into() }
    }
}

macro_rules! default_stream_from {
    ($($name:ty),*) => {$(
        impl From<$name> for StreamRef {
            fn from(component: $name) -> Self {
                (component, DEFAULT_STREAM).into()
            }
        }
    )*};
}
default_stream_from!(&str, String, &String);

impl fmt::Display for StreamRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.stream.as_str() {
            DEFAULT_STREAM => f.write_str(&self.component),
            stream => write!(f, "{}/{stream}", self.component),
        }
    }
}

pub(crate) struct Graph {
    pub name: String,
    /// In the order of their declaration, then the sink if anything is collected.
    pub components: Vec<Component>,
    /// For each task, the position of its component.
    owners: Vec<usize>,
}

pub(crate) struct Component {
    pub name: String,
    pub role: Role,
    pub executors: usize,
    /// Consecutive.
    pub tasks: Vec<TaskId>,
    pub streams: Vec<Stream>,
    pub tick: Option<Duration>,
    /// Above the rank of every component that feeds it.
    pub rank: usize,
    /// How many tasks send to each of its own.
    pub senders: usize,
}

type Factory<T> = Box<dyn Fn(&Task) -> Result<Box<T>> + Send + Sync>;

pub(crate) enum Role {
    Spout(Factory<dyn Spout>),
    Bolt(Factory<dyn Bolt>),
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
    pub fn task_count(&self) -> usize {
        self.owners.len()
    }

    pub fn component_of(&self, task: TaskId) -> &Component {
        &self.components[self.owners[task.position()]]
    }

    /// The user's components, without the sink.
    pub fn declared(&self) -> impl Iterator<Item = &Component> {
        self.components.iter().filter(|component| !component.is_sink())
    }

    /// Whether the sink subscribes to the stream.
    pub fn is_collected(&self, stream: &Stream) -> bool {
        stream.subscribers.iter().any(|(position, _)| self.components[*position].is_sink())
    }

    pub fn find(&self, name: &str) -> Option<&Component> {
        self.declared().find(|component| component.name == name)
    }
}

impl Component {
    pub fn is_sink(&self) -> bool {
        matches!(self.role, Role::Sink)
    }

    pub fn index_of(&self, task: TaskId) -> usize {
        task.position() - self.tasks[0].position()
    }

    /// The positions of the components that it feeds, in order and each once.
    pub fn fed(&self) -> Vec<usize> {
        let mut fed: Vec<_> =
            self.streams.iter().flat_map(|stream| &stream.subscribers).map(|(position, _)| *position).collect();
        fed.sort_unstable();
        fed.dedup();
        fed
    }
}

/// Why `collect` refuses a direct stream, and what to do.
pub(crate) const DIRECT_IS_NOT_COLLECTED: &str = "a direct stream cannot be collected; collect a bolt that takes it";

/// How a stream is declared, for a message.
pub(crate) fn declaring_methods(is_direct: bool) -> &'static str {
    if is_direct { "`emits_direct`" } else { "`emits` or `emits_on`" }
}

/// Names in backticks for a message, or "none".
pub(crate) fn quoted(names: impl IntoIterator<Item = impl fmt::Display>) -> String {
    let names: Vec<_> = names.into_iter().map(|name| format!("`{name}`")).collect();
    if names.is_empty() { "none".to_owned() } else { names.join(", ") }
}
