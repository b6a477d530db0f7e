//! The thread that runs timely. Tasks tell it of their end, and it tells tasks of the end of their input.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::mpsc::{self, Sender, channel};
use std::thread::Thread;

use crate::dataflow::Dataflow;
use crate::error::panic_message;
use crate::net::{LocalWorker, start_timely};
use crate::shared::{Event, Input, WorkerShared};
use crate::threads::spawn;
use crate::{Error, ErrorKind, TaskId};

#[derive(Clone)]
pub(super) struct Progress {
    finished: Sender<TaskId>,
    thread: Thread,
}

impl Progress {
    /// The thread ends when all tasks of all workers have finished, or the worker stops.
    pub fn start(worker: Arc<WorkerShared>) -> Result<Self, Error> {
        let (finished, ends) = channel();
        let thread = spawn("tuplewire timely", move || {
            if let Err(error) = run(&worker, &ends) {
                worker.fail(error);
            }
            worker.tell_main_thread(Event::ThreadEnded);
        })?;
        Ok(Self { finished, thread: thread.thread().clone() })
    }

    pub fn finish(&self, task: TaskId) {
        // The thread is gone only after a failure.
        let _ = self.finished.send(task);
        self.unpark();
    }

    pub fn unpark(&self) {
        self.thread.unpark();
    }
}

fn run(worker: &Arc<WorkerShared>, ends: &mpsc::Receiver<TaskId>) -> Result<(), Error> {
    let local: Arc<dyn LocalWorker> = worker.clone();
    let (allocator, socket_threads) = start_timely(worker.links_by_worker(), &local)?;
    let mut dataflow = Dataflow::new(allocator, &worker.plan.graph, |task| worker.mailbox(task).is_some());
    // Timely panics on a message that it cannot parse. Its queues must not be dropped in that panic.
    if let Err(panic) = catch_unwind(AssertUnwindSafe(|| follow_frontiers(worker, &mut dataflow, ends))) {
        let message = format_args!("a message between workers makes no sense: {}", panic_message(&*panic));
        worker.fail(Error::new(ErrorKind::Damaged, message));
    }
    drop(dataflow);
    drop(socket_threads);
    Ok(())
}

fn follow_frontiers(worker: &WorkerShared, dataflow: &mut Dataflow, ends: &mpsc::Receiver<TaskId>) {
    while !dataflow.is_complete() && !worker.is_stopped() {
        for task in ends.try_iter() {
            dataflow.finish(task);
        }
        for component in dataflow.step(true) {
            for mailbox in worker.plan.graph.components[component].tasks.iter().filter_map(|&task| worker.mailbox(task))
            {
                mailbox.put(Input::End);
                mailbox.unpark();
            }
        }
    }
}
