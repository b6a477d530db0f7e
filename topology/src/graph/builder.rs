//! Declaring a topology.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use super::{DEFAULT_STREAM, Grouping, Role, Stream, StreamRef, Topology, validate};
use crate::{Bolt, Error, Next, Result, Spout, SpoutCollector, Task, TaskId, Tuple, Values};

/// Declares spouts, bolts and the streams between them.
pub struct TopologyBuilder {
    pub(super) name: String,
    pub(super) components: Vec<Declared>,
    pub(super) collected: Vec<StreamRef>,
}

pub(super) struct Declared {
    pub name: String,
    pub role: Role,
    pub parallelism: usize,
    pub tasks: Option<usize>,
    pub streams: Vec<Stream>,
    pub inputs: Vec<(StreamRef, Grouping)>,
    pub tick: Option<Duration>,
}

impl Declared {
    pub fn new(name: String, role: Role, parallelism: usize) -> Self {
        Self { name, role, parallelism, tasks: None, streams: Vec::new(), inputs: Vec::new(), tick: None }
    }
}

impl TopologyBuilder {
    pub(super) fn new(name: String) -> Self {
        Self { name, components: Vec::new(), collected: Vec::new() }
    }

    fn add(&mut self, name: String, role: Role, parallelism: usize) -> &mut Declared {
        self.components.push_mut(Declared::new(name, role, parallelism))
    }

    /// Adds a spout with `parallelism` executors. `open` makes each task, on the thread that runs it.
    pub fn spout<S: Spout + 'static>(
        &mut self,
        name: impl Into<String>,
        parallelism: usize,
        open: impl Fn(&Task) -> Result<S> + Send + Sync + 'static,
    ) -> SpoutBuilder<'_> {
        SpoutBuilder(self.add(name.into(), Role::Spout(Box::new(move |task| Ok(Box::new(open(task)?)))), parallelism))
    }

    /// Adds a spout with one task, which emits `rows` untracked and ends. For tests and small inputs.
    pub fn spout_of<V: Values + Send + Sync + 'static>(
        &mut self,
        name: impl Into<String>,
        rows: impl IntoIterator<Item = V>,
    ) -> SpoutBuilder<'_> {
        let rows: Arc<[V]> = rows.into_iter().collect();
        self.spout(name, 1, move |_| Ok(Given { rows: rows.clone(), sent: 0 }))
    }

    /// Adds a bolt with `parallelism` executors. `open` makes each task, on the thread that runs it.
    pub fn bolt<B: Bolt + 'static>(
        &mut self,
        name: impl Into<String>,
        parallelism: usize,
        open: impl Fn(&Task) -> Result<B> + Send + Sync + 'static,
    ) -> BoltBuilder<'_> {
        BoltBuilder(self.add(name.into(), Role::Bolt(Box::new(move |task| Ok(Box::new(open(task)?)))), parallelism))
    }

    /// Brings all of a stream to the launcher, where the [`Report`](crate::Report) holds it in memory.
    pub fn collect(&mut self, stream: impl Into<StreamRef>) -> &mut Self {
        let stream = stream.into();
        if !self.collected.contains(&stream) {
            self.collected.push(stream);
        }
        self
    }

    /// Checks names, streams, fields, groupings and cycles.
    ///
    /// # Errors
    /// With all that is wrong at once.
    pub fn build(self) -> Result<Topology, Error> {
        Ok(Topology { graph: Arc::new(validate::graph(self)?) })
    }
}

struct Given<V> {
    rows: Arc<[V]>,
    sent: usize,
}

impl<V: Values> Spout for Given<V> {
    fn next(&mut self, out: &mut SpoutCollector) -> Result<Next> {
        let Some(row) = self.rows.get(self.sent) else { return Ok(Next::Done) };
        out.emit(row)?;
        self.sent += 1;
        Ok(Next::More)
    }
}

/// Declares a spout's streams and tasks.
pub struct SpoutBuilder<'t>(&'t mut Declared);

/// Declares a bolt's inputs, streams and tasks.
pub struct BoltBuilder<'t>(&'t mut Declared);

fn names(fields: impl IntoIterator<Item = impl Into<String>>) -> Vec<String> {
    fields.into_iter().map(Into::into).collect()
}

macro_rules! outputs {
    ($builder:ident) => {
        impl $builder<'_> {
            /// Declares the fields of the default stream.
            pub fn emits(self, fields: impl IntoIterator<Item = impl Into<String>>) -> Self {
                self.emits_on(DEFAULT_STREAM, fields)
            }

            /// Declares another stream.
            pub fn emits_on(
                self,
                stream: impl Into<String>,
                fields: impl IntoIterator<Item = impl Into<String>>,
            ) -> Self {
                self.stream(stream.into(), names(fields), false)
            }

            /// Declares a stream on which the sender names the task for each tuple.
            pub fn emits_direct(
                self,
                stream: impl Into<String>,
                fields: impl IntoIterator<Item = impl Into<String>>,
            ) -> Self {
                self.stream(stream.into(), names(fields), true)
            }

            /// Sets the number of tasks, which the executors share. Default: one for each executor.
            pub fn tasks(self, tasks: usize) -> Self {
                self.0.tasks = Some(tasks);
                self
            }

            fn stream(self, stream: String, fields: Vec<String>, direct: bool) -> Self {
                self.0.streams.push(Stream {
                    id: (&self.0.name, stream).into(),
                    fields,
                    direct,
                    subscribers: Vec::new(),
                });
                self
            }
        }

        impl fmt::Debug for $builder<'_> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_tuple(stringify!($builder)).field(&self.0.name).finish()
            }
        }
    };
}

outputs!(SpoutBuilder);
outputs!(BoltBuilder);

impl BoltBuilder<'_> {
    fn input(self, source: impl Into<StreamRef>, grouping: Grouping) -> Self {
        self.0.inputs.push((source.into(), grouping));
        self
    }

    /// Subscribes so that each sender deals its tuples to the tasks in turn.
    pub fn shuffle(self, source: impl Into<StreamRef>) -> Self {
        self.input(source, Grouping::Shuffle)
    }

    /// Subscribes with no preference, which is [`shuffle`](Self::shuffle).
    pub fn none(self, source: impl Into<StreamRef>) -> Self {
        self.input(source, Grouping::None)
    }

    /// As [`shuffle`](Self::shuffle), among the tasks in the sender's worker if it has any.
    pub fn local_or_shuffle(self, source: impl Into<StreamRef>) -> Self {
        self.input(source, Grouping::LocalOrShuffle)
    }

    /// Subscribes so that tuples with equal values in `key` go to the same task.
    pub fn fields(self, source: impl Into<StreamRef>, key: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.input(source, Grouping::Fields(names(key)))
    }

    /// As [`fields`](Self::fields), but each key has two tasks, and a sender picks the one that it
    /// has sent less to. That evens out a few hot keys.
    pub fn partial_key(self, source: impl Into<StreamRef>, key: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.input(source, Grouping::PartialKey(names(key)))
    }

    /// Subscribes so that every task gets every tuple.
    pub fn all(self, source: impl Into<StreamRef>) -> Self {
        self.input(source, Grouping::All)
    }

    /// Subscribes so that the first task gets every tuple.
    pub fn global(self, source: impl Into<StreamRef>) -> Self {
        self.input(source, Grouping::Global)
    }

    /// Subscribes to a stream that was declared with `emits_direct`.
    pub fn direct(self, source: impl Into<StreamRef>) -> Self {
        self.input(source, Grouping::Direct)
    }

    /// Subscribes so that `choose` picks among this bolt's tasks. Each sender has its own clone of it.
    pub fn custom(
        self,
        source: impl Into<StreamRef>,
        choose: impl FnMut(&Tuple<'_>, &[TaskId]) -> Result<Vec<TaskId>> + Clone + Send + Sync + 'static,
    ) -> Self {
        self.input(source, Grouping::Custom(Arc::new(move || Box::new(choose.clone()))))
    }

    /// Calls [`Bolt::tick`] at this interval, between tuples.
    pub fn tick_every(self, interval: Duration) -> Self {
        self.0.tick = Some(interval);
        self
    }
}

impl fmt::Debug for TopologyBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TopologyBuilder").field("name", &self.name).finish_non_exhaustive()
    }
}
