//! A topology with its config: which worker and thread runs each task.

use std::sync::Arc;
use std::time::Duration;

use tuplewire_core::Registry;

use super::{Component, Graph, Role, TaskId};
use crate::config::Options;
use crate::{Config, Error};

pub(crate) struct Plan {
    pub graph: Arc<Graph>,
    pub config: Config,
    pub registry: Registry,
    /// For each task, its executor. Executors are dealt to the workers in turn.
    executors: Vec<usize>,
}

impl Plan {
    pub fn new(graph: Arc<Graph>, config: Config) -> Result<Self, Error> {
        config.options.check()?;
        let parallelism = &config.options.parallelism;
        let graph = if parallelism.is_empty() { graph } else { Arc::new(graph.with_parallelism(parallelism)?) };
        let registry = match &config.registry {
            Some(registry) => registry.clone(),
            None => config.settings.registry().and_then(|builder| builder.build()).map_err(Error::config)?,
        };
        let mut executors = Vec::with_capacity(graph.tasks().len());
        let mut first = 0;
        for component in &graph.components {
            if component.is_sink() {
                first = usize::next_multiple_of(first, config.options.worker_count());
            }
            executors.extend((0..component.tasks.len()).map(|index| first + index % component.executors));
            first += component.executors;
        }
        Ok(Self { graph, config, registry, executors })
    }

    #[inline]
    pub fn options(&self) -> &Options {
        &self.config.options
    }

    pub fn workers(&self) -> usize {
        self.options().worker_count()
    }

    pub fn tick_of(&self, component: &Component) -> Option<Duration> {
        component.tick.or(self.options().tick).filter(|_| component.role == Role::Bolt)
    }

    /// The tick that a bolt's held inputs seem to wait for. One with `max_held` has said that they wait for something else.
    pub fn releasing_tick_of(&self, bolt: &Component) -> Option<Duration> {
        self.tick_of(bolt).filter(|_| bolt.max_held == usize::MAX)
    }

    pub fn worker_of(&self, task: TaskId) -> usize {
        self.executors[task.position()] % self.workers()
    }

    /// The tasks of each of a worker's threads.
    pub fn threads_of(&self, worker: usize) -> Vec<Vec<TaskId>> {
        let mut threads = Vec::new();
        for task in self.graph.tasks().filter(|&task| self.worker_of(task) == worker) {
            let thread =
                self.executors[task.position()] / self.workers() % self.options().threads.unwrap_or(usize::MAX);
            threads.resize(threads.len().max(thread + 1), Vec::new());
            threads[thread].push(task);
        }
        threads.retain(|tasks| !tasks.is_empty());
        threads
    }

    /// The most bytes in one tuple.
    pub fn max_record(&self) -> usize {
        self.registry.limits().size().saturating_add(1024)
    }
}
