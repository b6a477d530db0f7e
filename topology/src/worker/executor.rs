//! One thread and the tasks that take turns on it.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::{Rc, Weak};
use std::sync::Arc;
use std::time::Instant;

use super::{Mailbox, Switchboard};
use crate::error::{panic_message, with_causes};
use crate::task::{self, Runner, Turn};
use crate::{Error, ErrorKind, Result};

pub(crate) struct Executor {
    board: Arc<Switchboard>,
    slots: Vec<Slot>,
}

struct Slot {
    mailbox: Arc<Mailbox>,
    rank: usize,
    /// `None` before the task opens and after it ends.
    runner: RefCell<Option<Box<dyn Runner>>>,
}

/// A task's link to its worker and thread.
pub(crate) struct Seat {
    pub board: Arc<Switchboard>,
    pub mailbox: Arc<Mailbox>,
    executor: Weak<Executor>,
    rank: usize,
}

impl Seat {
    /// Waits for news, such as credit, in the middle of a turn.
    ///
    /// Meanwhile the thread runs its tasks that lie further downstream, which may be the very ones
    /// that owe the credit. None of them is in mid-turn, because ranks only rise along the stack.
    /// So of all waiting tasks, the one furthest downstream always has a receiver that can run.
    pub fn wait(&self) -> Result<(), Error> {
        match self.executor.upgrade() {
            Some(executor) if !self.board.is_stopped() => {
                executor.round(self.rank + 1);
                Ok(())
            }
            _ => Err(Error::aborted()),
        }
    }
}

impl Executor {
    /// Runs the tasks until all have finished or the worker stops.
    pub fn run(board: Arc<Switchboard>, mailboxes: Vec<Arc<Mailbox>>) {
        let slots = mailboxes.into_iter().map(|mailbox| Slot {
            rank: board.plan.graph.component_of(mailbox.task).rank,
            mailbox,
            runner: RefCell::new(None),
        });
        let executor = Rc::new(Self { slots: slots.collect(), board: board.clone() });
        for slot in executor.slots.iter().take_while(|_| !board.is_stopped()) {
            let seat = Seat {
                board: board.clone(),
                mailbox: slot.mailbox.clone(),
                executor: Rc::downgrade(&executor),
                rank: slot.rank,
            };
            *slot.runner.borrow_mut() = executor.guard(slot, || task::open(seat));
        }
        while !board.is_stopped() && executor.slots.iter().any(|slot| slot.runner.borrow().is_some()) {
            executor.round(0);
        }
        executor.slots.iter().for_each(|slot| executor.close(slot));
    }

    /// Gives a turn to each task from `lowest_rank` up, and sleeps if none had anything to do.
    fn round(&self, lowest_rank: usize) {
        let (mut busy, mut wake_at) = (false, None::<Instant>);
        for slot in self.slots.iter().filter(|slot| slot.rank >= lowest_rank) {
            let Some(turn) = slot.runner.borrow_mut().as_mut().map(|runner| self.guard(slot, || runner.turn())) else {
                continue;
            };
            match turn {
                Some(Turn::Busy) => busy = true,
                Some(Turn::Idle(until)) => {
                    slot.mailbox.outbox.lock().flush(|packet| self.board.send(packet));
                    wake_at = wake_at.into_iter().chain(until).min();
                }
                Some(Turn::Finished) | None => {
                    busy = true;
                    self.close(slot);
                }
            }
        }
        if !busy && !self.board.is_stopped() {
            self.slots[0].mailbox.bell.wait(wake_at);
        }
    }

    fn close(&self, slot: &Slot) {
        let Some(runner) = slot.runner.take() else { return };
        slot.mailbox.close();
        self.guard(slot, || {
            drop(runner);
            Ok(())
        });
        // After a failure no receiver may take the input for complete, and run its `finish`.
        if !self.board.is_stopped() {
            slot.mailbox.outbox.lock().close(|packet| self.board.send(packet));
        }
    }

    /// Runs user code. Its error or panic ends the run, in the name of the task.
    fn guard<T>(&self, slot: &Slot, work: impl FnOnce() -> Result<T>) -> Option<T> {
        let cause = match catch_unwind(AssertUnwindSafe(work)) {
            Ok(Ok(value)) => return Some(value),
            Ok(Err(error)) => with_causes(&*error),
            Err(panic) => panic_message(&*panic),
        };
        self.board.fail_task(slot.mailbox.task, cause);
        None
    }
}

impl Switchboard {
    pub fn fail_task(&self, task: crate::TaskId, cause: String) {
        let component = self.plan.graph.component_of(task);
        self.fail(Error::new(ErrorKind::Task, cause).in_task(&component.name, component.index_of(task)));
    }
}
