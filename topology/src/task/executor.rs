//! One thread and the tasks that take turns on it.

use std::cell::{Cell, RefCell};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Instant;

use crossbeam_utils::sync::Parker;

use super::bolt::{BoltRunner, Discard};
use super::context::{Scheduler, TaskContext};
use super::emitter::Emitter;
use super::opening::with_states;
use super::spout::SpoutRunner;
use super::turn::{Runner, Turn};
use super::{Code, Factory, Task};
use crate::Result;
use crate::counters::{Activity, Phase};
use crate::dataflow::Holder;
use crate::error::{panic_message, with_causes};
use crate::net::LocalWorker;
use crate::protocol::END;
use crate::shared::{Mailbox, TaskGroup, WorkerShared};

pub(super) struct Executor {
    worker: Arc<WorkerShared>,
    parker: Parker,
    /// How often the thread has parked, also in the rounds that run inside a waiting task's turn.
    parks: Cell<u64>,
    slots: Vec<Slot>,
}

struct Slot {
    mailbox: Arc<Mailbox>,
    rank: usize,
    /// The runner's, as of its last turn.
    epoch: Cell<u64>,
    /// `None` before the task opens and after it ends.
    runner: RefCell<Option<Box<dyn Runner>>>,
}

/// Runs the tasks until all have finished or the worker stops.
pub(crate) fn run_executor(worker: &Arc<WorkerShared>, code: &Code, TaskGroup { parker, mailboxes }: TaskGroup) {
    let slots = mailboxes.into_iter().map(|mailbox| Slot {
        rank: worker.plan.graph.component_of(mailbox.task).rank,
        epoch: Cell::new(worker.first_epoch()),
        mailbox,
        runner: RefCell::new(None),
    });
    let executor = Rc::new(Executor { worker: worker.clone(), parker, parks: Cell::new(0), slots: slots.collect() });
    for slot in executor.slots.iter().take_while(|_| !worker.is_stopped()) {
        let scheduler = Rc::downgrade(&executor);
        let context = TaskContext { worker: worker.clone(), mailbox: slot.mailbox.clone(), scheduler };
        match guarded(|| open(context, code)) {
            Ok(runner) => *slot.runner.borrow_mut() = Some(runner),
            Err(cause) => worker.fail_task(slot.mailbox.task, cause),
        }
    }
    while !worker.is_stopped() && executor.slots.iter().any(|slot| slot.runner.borrow().is_some()) {
        executor.run_round(0, None);
    }
    for slot in &executor.slots {
        executor.close(slot);
    }
}

fn open(context: TaskContext, code: &Code) -> Result<Box<dyn Runner>> {
    context.set_activity(Activity::Opening);
    let task = Task { worker: context.worker.clone(), mailbox: context.mailbox.clone() };
    let emitter = Emitter::new(context.clone(), &code.groupings)?;
    let runner: Box<dyn Runner> = match code.factories.get(context.plan().graph.owner_of(task.id())) {
        Some(Factory::Spout(open)) => Box::new(SpoutRunner::new(with_states(&task, open)?, emitter)),
        Some(Factory::Bolt(open)) => Box::new(BoltRunner::new(with_states(&task, open)?, emitter)),
        None => Box::new(BoltRunner::new(with_states(&task, |_| Ok(Box::new(Discard) as _))?, emitter)),
    };
    context.set_activity(Activity::Waiting);
    context.enter(Phase::Idle, Instant::now());
    Ok(runner)
}

impl Scheduler for Executor {
    fn run_round(&self, lowest_rank: usize, mut deadline: Option<Instant>) {
        let mut is_busy = false;
        let parks_before = self.parks.get();
        // A task that is an epoch ahead may wait for credit until all others have caught up, and while it waits, only
        // higher ranks get turns. So it does not go on before the tasks up to its own rank have caught up.
        let furthest_behind = self.slots.iter().map(|slot| (slot.epoch.get(), slot.rank)).min().unwrap_or_default();
        let may_run = |slot: &Slot| slot.epoch.get() == furthest_behind.0 || slot.rank < furthest_behind.1;
        for slot in
            self.slots.iter().filter(|slot| slot.rank >= lowest_rank && may_run(slot) && !self.worker.is_stopped())
        {
            match self.give_turn(slot) {
                Turn::Busy => is_busy = true,
                Turn::Idle(until) => deadline = deadline.into_iter().chain(until).min(),
                Turn::Finished => {
                    is_busy = true;
                    self.close(slot);
                }
            }
        }
        // A wait inside one of those turns may have used up the unpark that was meant for a task of this round.
        let may_have_missed_news = self.parks.get() != parks_before;
        if is_busy || may_have_missed_news || self.worker.is_stopped() {
            return;
        }
        self.parks.update(|parks| parks + 1);
        match deadline {
            Some(deadline) => self.parker.park_deadline(deadline),
            None => self.parker.park(),
        }
    }
}

impl Executor {
    fn give_turn(&self, slot: &Slot) -> Turn {
        let Some(runner) = &mut *slot.runner.borrow_mut() else { return Turn::Idle(None) };
        let turn = guarded(|| runner.turn()).unwrap_or_else(|cause| {
            self.worker.fail_task(slot.mailbox.task, runner.explain(cause));
            Turn::Finished
        });
        slot.epoch.set(runner.epoch());
        if matches!(turn, Turn::Idle(_)) {
            runner.emitter().flush();
        }
        turn
    }

    fn close(&self, slot: &Slot) {
        let Some(mut runner) = slot.runner.take() else { return };
        slot.epoch.set(END);
        slot.mailbox.close();
        slot.mailbox.meter.stopwatch.lock().switch(Phase::Absent, Instant::now());
        runner.emitter().close();
        *slot.mailbox.meter.activity.lock() = Activity::Calling("`drop`");
        let dropped = guarded(|| {
            drop(runner);
            Ok(())
        });
        if let Err(cause) = dropped {
            self.worker.fail_task(slot.mailbox.task, cause);
        }
        *slot.mailbox.meter.activity.lock() = Activity::Finished;
        // After a failure no receiver may take its input for complete, and run its `finish`.
        if !self.worker.is_stopped() {
            for holder in [Holder::Time, Holder::Idleness, Holder::Output] {
                self.worker.progress.advance(holder(slot.mailbox.task), END);
            }
            self.worker.progress.note_closed();
        }
    }
}

/// Runs the user's code, and gives its error or its panic as text.
pub(super) fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T, String> {
    match catch_unwind(AssertUnwindSafe(work)) {
        Ok(outcome) => outcome.map_err(|error| with_causes(&*error)),
        Err(panic) => Err(panic_message(&*panic)),
    }
}
