//! Declaring a topology.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use crate::connectors::Given;
use crate::graph::{Declared, Graph, Grouping, Role, Stream, validate};
use crate::task::{Code, Factory};
use crate::time::{Counted, Kind, TimeKind, Windowed};
use crate::{Aggregate, Bolt, DEFAULT_STREAM, Error, Result, Spout, StreamRef, Task, TaskId, Tuple, Values, Windows};

/// A checked topology, ready to run. A clone is cheap.
///
/// ```
/// # use tuplewire_topology::{Config, Topology};
/// let mut builder = Topology::builder("numbers");
/// builder.spout_of("source", [(1u64,), (2,)]).emits(["number"]);
/// builder.collect("source");
///
/// let topology = builder.build()?;
/// for workers in [1, 3] {
///     let report = topology.run_local(Config::default().workers(workers))?;
///     assert_eq!(report.rows::<(u64,)>("source")?, [(1,), (2,)]);
/// }
/// # Ok::<(), tuplewire_topology::Error>(())
/// ```
#[derive(Clone)]
pub struct Topology {
    pub(crate) graph: Arc<Graph>,
    pub(crate) code: Arc<Code>,
    /// For each use of `spout_of`, the position of the spout and the number of its rows.
    pub(crate) given_rows: Arc<[(usize, usize)]>,
}

impl Topology {
    /// Starts a topology.
    pub fn builder(name: impl Into<String>) -> TopologyBuilder {
        TopologyBuilder {
            name: name.into(),
            components: Vec::new(),
            collected: Vec::new(),
            code: Code::default(),
            given_rows: Vec::new(),
        }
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

/// Declares spouts, bolts and the streams between them.
pub struct TopologyBuilder {
    name: String,
    components: Vec<Declared>,
    collected: Vec<StreamRef>,
    code: Code,
    given_rows: Vec<(usize, usize)>,
}

impl TopologyBuilder {
    /// Adds a spout with `parallelism` executors. `open` makes each task, on the thread that runs it.
    pub fn spout<S: Spout + 'static>(
        &mut self,
        name: impl Into<String>,
        parallelism: usize,
        open: impl Fn(&Task) -> Result<S> + Send + Sync + 'static,
    ) -> SpoutBuilder<'_> {
        self.code.factories.push(Factory::Spout(Box::new(move |task| Ok(Box::new(open(task)?)))));
        SpoutBuilder(self.components.push_mut(Declared::new(name.into(), Role::Spout, parallelism)))
    }

    /// Adds a spout with one task, which emits `rows` untracked and ends. For tests and small inputs.
    ///
    /// Under [`run`](Topology::run), each worker makes the rows again. If the spout's worker finds fewer than the
    /// launcher did, as it would with lines from standard input, the run is refused.
    ///
    /// With checkpoints, it skips the rows that it has emitted before. If `rows` does not start with those, it warns
    /// and takes all for new.
    pub fn spout_of<V: Values + Send + Sync + 'static>(
        &mut self,
        name: impl Into<String>,
        rows: impl IntoIterator<Item = V>,
    ) -> SpoutBuilder<'_> {
        let rows: Arc<[V]> = rows.into_iter().collect();
        self.given_rows.push((self.components.len(), rows.len()));
        self.spout(name, 1, move |task| Given::open(task, rows.clone())).tasks(1)
    }

    /// Adds a bolt with `parallelism` executors. `open` makes each task, on the thread that runs it.
    pub fn bolt<B: Bolt + 'static>(
        &mut self,
        name: impl Into<String>,
        parallelism: usize,
        open: impl Fn(&Task) -> Result<B> + Send + Sync + 'static,
    ) -> BoltBuilder<'_> {
        self.code.factories.push(Factory::Bolt(Box::new(move |task| Ok(Box::new(open(task)?)))));
        BoltBuilder(self.components.push_mut(Declared::new(name.into(), Role::Bolt, parallelism)), &mut self.code)
    }

    /// Adds a bolt that divides the tuples of each key into `windows`, and folds them by the [`Aggregate`] that `open`
    /// makes for each task. The key is that of the bolt's `fields` grouping.
    pub fn window<A: Aggregate + 'static>(
        &mut self,
        name: impl Into<String>,
        parallelism: usize,
        windows: Windows,
        open: impl Fn(&Task) -> Result<A> + Send + Sync + 'static,
    ) -> BoltBuilder<'_> {
        let Windows { kind, late_stream, problems } = windows;
        let bolt = match kind {
            Kind::Count { size } => self.bolt(name, parallelism, move |task| Counted::open(task, size, open(task)?)),
            Kind::Time(kind) => {
                let late_stream = late_stream.clone();
                self.bolt(name, parallelism, move |task| Windowed::open(task, kind, late_stream.clone(), open(task)?))
            }
        };
        bolt.0.problems = problems;
        bolt.0.late_stream = late_stream;
        bolt.0.timing.is_declared = matches!(kind, Kind::Time(_));
        // A session closes a millisecond after the time of what it emits.
        bolt.0.timing.delay = if matches!(kind, Kind::Time(TimeKind::Session { .. })) { 1 } else { 0 };
        bolt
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
        let graph = validate(self.name, self.components, self.collected)?;
        Ok(Topology { graph: Arc::new(graph), code: Arc::new(self.code), given_rows: self.given_rows.into() })
    }
}

/// Declares a spout's streams and tasks.
pub struct SpoutBuilder<'t>(&'t mut Declared);

/// Declares a bolt's inputs, streams and tasks.
pub struct BoltBuilder<'t>(&'t mut Declared, &'t mut Code);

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

impl SpoutBuilder<'_> {
    /// Says that a task's tuples are at most so far out of order, so that its watermark can follow the latest event time
    /// that it has emitted. Default: the watermark moves only by
    /// [`advance_watermark`](crate::SpoutCollector::advance_watermark) and at the end of the input.
    pub fn watermark_lag(self, lag: Duration) -> Self {
        self.0.timing.is_declared = true;
        self.0.timing.lag = Some(lag);
        self
    }

    /// How long a task may have nothing with an event time to emit before it stops holding the watermark back, or `None`
    /// for ever. Time under backpressure does not count. Default: 5 s.
    pub fn idle_after(self, time: impl Into<Option<Duration>>) -> Self {
        self.0.timing.idle_after = time.into();
        self
    }
}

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
        let position = self.1.groupings.len();
        self.1.groupings.push(Box::new(move || Box::new(choose.clone())));
        self.input(source, Grouping::Custom(position))
    }

    /// Calls [`Bolt::tick`] at this interval, between tuples.
    pub fn tick_every(self, interval: Duration) -> Self {
        self.0.tick = Some(interval);
        self
    }

    /// Gives a task no further input while it has this many [`Held`](crate::Held) inputs. Default: no limit.
    ///
    /// A bolt that hands its inputs to another thread needs this, to hold back the spouts when that thread is slow.
    pub fn max_held(self, inputs: usize) -> Self {
        self.0.max_held = inputs;
        self
    }
}

impl fmt::Debug for TopologyBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TopologyBuilder").field("name", &self.name).finish_non_exhaustive()
    }
}
