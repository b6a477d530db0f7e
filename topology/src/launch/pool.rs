//! The workers of one launcher, and the pool that runs them as threads.

use std::sync::Arc;
use std::sync::mpsc::{Sender, SyncSender, channel};

use crate::graph::Plan;
use crate::protocol::{LauncherCommand, WorkerMessage};
use crate::shared::Event;
use crate::threads::spawn;
use crate::{Error, Topology, worker};

/// A worker's index and its message, or `None` when it is gone.
pub(super) type Notice = (usize, Option<WorkerMessage>);

/// Dropping a pool ends its workers.
pub(super) trait WorkerPool: Sized {
    const ARE_PROCESSES: bool;

    fn start(topology: &Topology, plan: &Arc<Plan>, notices: &SyncSender<Notice>) -> Result<Self, Error>;

    fn command(&mut self, command: &LauncherCommand);

    /// Ends a worker that has not reached `run`.
    fn kill(&mut self, _worker: usize) {}

    /// Looks for workers that ended before they could say anything.
    fn reap(&mut self) {}

    /// How a worker that is gone came to its end.
    fn exit_status(&mut self, worker: usize) -> String;
}

pub(super) struct Threads(Vec<Sender<Event>>);

impl WorkerPool for Threads {
    const ARE_PROCESSES: bool = false;

    fn start(topology: &Topology, plan: &Arc<Plan>, notices: &SyncSender<Notice>) -> Result<Self, Error> {
        let mut pool = Self(Vec::new());
        for index in plan.options().own_workers() {
            let (sender, events) = channel();
            // The threads share one registry, whose uses must be counted once.
            let counts_for_registry = pool.0.is_empty();
            pool.0.push(sender.clone());
            let (notices, last_notice) = (notices.clone(), notices.clone());
            let tell_launcher = Box::new(move |mut message| {
                if let (WorkerMessage::Counters(snapshot), false) = (&mut message, counts_for_registry) {
                    snapshot.fallback_uses.clear();
                    snapshot.dropped_fields.clear();
                }
                let _ = notices.send((index, Some(message)));
            });
            let (plan, code) = (plan.clone(), topology.code.clone());
            spawn(format!("tuplewire worker {index}"), move || {
                worker::run(plan, &code, index, tell_launcher, (sender, events));
                let _ = last_notice.send((index, None));
            })?;
        }
        Ok(pool)
    }

    fn command(&mut self, command: &LauncherCommand) {
        for worker in &self.0 {
            let _ = worker.send(Event::Command(command.clone()));
        }
    }

    fn exit_status(&mut self, _: usize) -> String {
        "its thread ended".to_owned()
    }
}

impl Drop for Threads {
    fn drop(&mut self) {
        self.command(&LauncherCommand::Abort);
    }
}
