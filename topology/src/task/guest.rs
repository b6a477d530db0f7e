//! One spout or bolt whose calls come from another engine. Not public API.
#![allow(missing_docs, clippy::missing_errors_doc)]

use std::rc::{Rc, Weak};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, channel};

use crossbeam_utils::sync::Parker;
use tuplewire_config::Settings;

use super::context::TaskContext;
use super::emitter::Emitter;
use super::executor::{Executor, guarded};
use super::opening::with_states;
use super::{Bolt, Collector, Next, Spout, SpoutCollector, Task};
use crate::counters::Stop;
use crate::data::{Layout, Record, RecordRef, UntypedValue, ValueType};
use crate::error::with_causes;
use crate::graph::{Graph, Outline, Plan, Role};
use crate::net::LocalWorker;
use crate::shared::{Engine, Event, WorkerShared};
use crate::state::Clock;
use crate::{Config, Error, Result, TaskId, Tuple, Values};

/// The task's place in a worker that has no other threads.
pub struct Guest {
    pub task: Task,
    /// The task's waker and its held inputs unpark it.
    pub parker: Parker,
    failures: Receiver<Event>,
}

/// A tuple from the other engine. Each value is there twice: as the type that it looks like, and untyped.
pub struct GuestInput<'a, V> {
    pub root: u64,
    pub source: TaskId,
    pub stream: &'a str,
    pub values: V,
    pub untyped: Vec<Box<dyn UntypedValue>>,
}

impl Guest {
    /// `settings` are for the component, and have no effect on the registry.
    pub fn new(
        outline: Outline,
        own: TaskId,
        config: Config,
        settings: Settings,
        engine: Arc<dyn Engine>,
    ) -> Result<Self, Error> {
        if config.options.has_checkpoints() || settings.keys().any(|key| key == "tuplewire.checkpoint_dir") {
            return Err(Error::config("Storm cannot take tuplewire's checkpoints; leave `checkpoint_dir` out"));
        }
        if config.options.worker_count() > 1 || !config.options.parallelism.is_empty() || config.options.tick.is_some()
        {
            return Err(Error::config(
                "Storm decides the workers, the parallelism and the ticks; set them in its topology",
            ));
        }
        let graph = Arc::new(Graph::of_another_engine(outline, Role::Spout));
        let mut plan = Plan::new(graph, config.threads(1))?;
        plan.config.settings = settings;
        let (events, failures) = channel();
        let (worker, mut threads) = WorkerShared::new(Arc::new(plan), 0, Box::new(drop), events);
        worker.engine.get_or_init(|| engine);
        let mailbox = worker.mailbox(own).ok_or_else(|| Error::config("the topology lacks this task"))?.clone();
        Ok(Self { task: Task { worker, mailbox }, parker: threads.remove(0).parker, failures })
    }

    pub fn take_is_woken(&self) -> bool {
        self.task.mailbox.take_is_woken()
    }

    fn open<T>(&self, open: impl FnOnce(&Task) -> Result<T>) -> Result<(T, Emitter), Error> {
        let Task { worker, mailbox } = self.task.clone();
        let context = TaskContext { worker, mailbox, scheduler: Weak::<Executor>::new() };
        self.call(|| Ok((with_states(&self.task, open)?.0, Emitter::new(context, &[])?)))
    }

    /// An error, a panic and `abort` all end the task.
    fn call<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T, Error> {
        let outcome = guarded(work);
        match self.failures.try_recv() {
            Ok(Event::Failed(error)) => Err(error),
            _ => outcome.map_err(|cause| self.task.worker.plan.graph.task_error(self.task.id(), cause)),
        }
    }
}

pub struct GuestBolt<'g, B> {
    guest: &'g Guest,
    bolt: B,
    out: Collector,
    record: Record,
}

impl<'g, B: Bolt> GuestBolt<'g, B> {
    pub fn open(guest: &'g Guest, open: impl FnOnce(&Task) -> Result<B>) -> Result<Self, Error> {
        let (bolt, emitter) = guest.open(open)?;
        Ok(Self { guest, bolt, out: Collector::new(emitter, Rc::new(Clock::at(i64::MIN))), record: Record::default() })
    }

    /// The inner error fails only the input.
    pub fn execute(&mut self, input: GuestInput<'_, impl Values>) -> Result<Result<(), String>, Error> {
        let plan = &self.guest.task.worker.plan;
        let source = input.source;
        let root = input.root;
        let layout = match self.encode(input) {
            Ok(layout) => layout,
            Err(cause) => return Ok(Err(cause)),
        };
        let tuple = Tuple::new(plan, source, &layout, RecordRef::of(self.record.buffer()));
        self.out.emitter.sender.begin_family(&[(root, 0)]);
        let outcome = self.guest.call(|| Ok(self.bolt.execute(&tuple, &mut self.out)));
        self.out.emitter.sender.end_family();
        Ok(outcome?.map_err(|cause| with_causes(&*cause)))
    }

    fn encode(
        &mut self,
        GuestInput { source, stream, values, untyped, .. }: GuestInput<'_, impl Values>,
    ) -> Result<Layout, String> {
        let plan = &self.guest.task.worker.plan;
        let sender = plan.graph.component_of(source);
        let position = sender.streams.iter().position(|it| it.id.stream == stream && it.fields.len() == untyped.len());
        let count = untyped.len();
        let position =
            position.ok_or_else(|| format!("`{}` declares no stream `{stream}` of {count} fields", sender.name))?;
        self.record.clear();
        values.write(&plan.registry, &mut self.record).map_err(|why| why.to_string())?;
        self.record.close();
        let types = self.record.types().iter().zip(untyped).map(|(entry, untyped)| {
            let mut held = ValueType::new(entry.name, entry.header);
            held.untyped = Some(untyped);
            held
        });
        Ok(Layout { stream: position, types: types.collect() })
    }

    pub fn tick(&mut self) -> Result<(), Error> {
        self.guest.call(|| self.bolt.tick(&mut self.out))
    }

    pub fn woken(&mut self) -> Result<(), Error> {
        self.guest.call(|| self.bolt.woken(&mut self.out))
    }

    /// As at the end of a drain without checkpoints.
    pub fn finish(mut self) -> Result<(), Error> {
        self.guest.task.worker.drain(Stop::Drain);
        self.guest.call(|| {
            self.bolt.finish(&mut self.out)?;
            self.bolt.epoch_ended(0, &mut self.out)?;
            self.bolt.epoch_committed(0)
        })
    }
}

pub struct GuestSpout<'g, S> {
    guest: &'g Guest,
    spout: S,
    out: SpoutCollector,
    is_done: bool,
}

impl<'g, S: Spout> GuestSpout<'g, S> {
    pub fn open(guest: &'g Guest, open: impl FnOnce(&Task) -> Result<S>) -> Result<Self, Error> {
        let (spout, emitter) = guest.open(open)?;
        Ok(Self { guest, spout, out: SpoutCollector::new(emitter), is_done: false })
    }

    pub fn ask(&mut self) -> Result<(), Error> {
        if !self.is_done {
            self.is_done = self.guest.call(|| self.spout.next(&mut self.out))? == Next::Done;
        }
        Ok(())
    }

    pub fn settle(&mut self, id: u64, is_acked: bool) -> Result<(), Error> {
        self.is_done = false;
        self.guest.call(|| if is_acked { self.spout.ack(id) } else { self.spout.fail(id) })
    }

    pub fn finish(mut self) -> Result<(), Error> {
        self.guest.task.worker.drain(Stop::Drain);
        self.guest.call(|| self.spout.finish())
    }
}
