//! How a task asks for its state while it opens.
//!
//! A [`Task`] can go to any thread and its state cannot, so the state is gathered beside it, on the thread that opens it.

use std::cell::RefCell;
use std::hash::Hash;

use tuplewire_core::DecodeOwned;

use super::Task;
use crate::state::{KeyedState, Positions, TaskStates};
use crate::{Error, ErrorKind, Result};

thread_local! {
    static OPENING: RefCell<Option<(Task, TaskStates)>> = const { RefCell::new(None) };
}

/// Calls the user's `open`, and returns its result with the states that it has asked for.
pub(super) fn with_states<T>(task: &Task, open: impl FnOnce(&Task) -> Result<T>) -> Result<(T, TaskStates)> {
    let states = TaskStates::new(task.worker.plan.clone(), task.id(), task.worker.resume.get().cloned());
    OPENING.set(Some((task.clone(), states)));
    let opened = open(task);
    let (_, states) = OPENING.take().expect("only this function takes it");
    Ok((opened?, states))
}

impl Task {
    /// The task that this thread is opening, for a spout whose constructor is not given it. Not public API.
    #[doc(hidden)]
    pub fn opening() -> Option<Self> {
        OPENING.with_borrow(|opening| opening.as_ref().map(|(task, _)| task.clone()))
    }

    /// A bolt's map of this name, with the keys from the last checkpoint that belong to this task. Call it in the
    /// closure that opens the bolt.
    ///
    /// The bolt needs a `fields` grouping, a `global` one, or just one task. With `fields`, `K` is the type of the
    /// grouping's field, or a tuple of them if it has several.
    ///
    /// # Errors
    /// If the grouping does not fit, the registry lacks a type, or the saved state cannot be read as these types.
    pub fn keyed_state<K, V>(&self, name: &str) -> Result<KeyedState<K, V>, Error>
    where
        K: DecodeOwned + Hash + Eq + 'static,
        V: DecodeOwned + 'static,
    {
        self.refuse_in_another_engine(name)?;
        self.ask_for(name, |states| states.keyed(name))
    }

    /// A spout's positions of this name, as the last checkpoint has them. Call it in the closure that opens the spout.
    ///
    /// # Errors
    /// If the registry lacks `P`, or the saved positions cannot be read as that.
    pub fn positions<P: DecodeOwned + 'static>(&self, name: &str) -> Result<Positions<P>, Error> {
        self.refuse_in_another_engine(name)?;
        self.ask_for(name, |states| states.positions(name))
    }

    fn refuse_in_another_engine(&self, name: &str) -> Result<(), Error> {
        match self.worker.engine.get() {
            None => Ok(()),
            Some(_) => Err(Error::config(format_args!(
                "`{}` asks for the state `{name}`, and Storm cannot take its checkpoints; keep that in a plain field or a \
                 database, or run it in a topology of tuplewire",
                self.component()
            ))),
        }
    }

    pub(crate) fn ask_for<T>(
        &self,
        name: &str,
        ask: impl FnOnce(&mut TaskStates) -> Result<T, Error>,
    ) -> Result<T, Error> {
        OPENING.with_borrow_mut(|opening| match opening {
            Some((task, states)) if std::sync::Arc::ptr_eq(&task.mailbox, &self.mailbox) => ask(states),
            _ => Err(Error::new(
                ErrorKind::Topology,
                format_args!("ask for the state `{name}` in the closure that opens the task, and on its thread"),
            )),
        })
    }
}
