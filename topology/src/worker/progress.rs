//! The thread that runs timely. It moves the worker's capabilities, and passes on the frontiers that move.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use crate::dataflow::{Dataflow, Frontier};
use crate::error::panic_message;
use crate::net::{LocalWorker, start_timely};
use crate::shared::WorkerShared;
use crate::{Error, ErrorKind};

/// Returns when all tasks of all workers have finished, or the worker stops.
pub(super) fn run(worker: &Arc<WorkerShared>) -> Result<(), Error> {
    let local: Arc<dyn LocalWorker> = worker.clone();
    let (allocator, socket_threads) = start_timely(worker.links_by_worker(), &local)?;
    let mut dataflow = Dataflow::new(allocator, &worker.plan, |holder| holder.worker(&worker.plan) == worker.index);
    // Timely panics on a message that it cannot parse. Its queues must not be dropped in that panic.
    if let Err(panic) = catch_unwind(AssertUnwindSafe(|| follow_frontiers(worker, &mut dataflow))) {
        let message = format_args!("a message between workers makes no sense: {}", panic_message(&*panic));
        worker.fail(Error::new(ErrorKind::Damaged, message));
    }
    drop(dataflow);
    drop(socket_threads);
    Ok(())
}

fn follow_frontiers(worker: &WorkerShared, dataflow: &mut Dataflow) {
    loop {
        for (holder, to) in worker.progress.take_advances() {
            dataflow.advance(holder, to);
        }
        if dataflow.is_complete() || worker.is_stopped() {
            return;
        }
        for (frontier, to) in dataflow.step(true) {
            for (task, input) in frontier.inputs(to, &worker.plan.graph) {
                if let Some(mailbox) = worker.mailbox(task) {
                    mailbox.put(input);
                    mailbox.unpark();
                }
            }
            if let Frontier::Signal(signal) = frontier {
                worker.progress.note_frontier(signal, to);
            }
        }
    }
}
