//! What conversions do while the check runs on this thread.
//!
//! A generated value often holds a stand-in that its conversion refuses, such as text that is no URL. The conversion then
//! takes one that is known to be good, so that the rest of the value is still tried. It also notes each stand-in that it
//! writes, which is how the samples of an outer type serve its fields.

use std::any::TypeId;
use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};

use crate::Result;
use crate::error::Cause;
use crate::wire::{Source, Writer};

/// The bodies of some stand-ins, by the key of their conversion.
pub type StandIns = BTreeMap<TypeId, BTreeSet<Vec<u8>>>;

#[derive(Default)]
struct Trial {
    substitutes: StandIns,
    /// How many substitutes each conversion has taken.
    turns: BTreeMap<TypeId, usize>,
    /// How many stand-ins have been replaced or written.
    events: usize,
    written: StandIns,
}

thread_local! {
    /// Apart from the rest, since it needs no destructor and so is quick to read.
    static IS_RUNNING: Cell<bool> = const { Cell::new(false) };
    static TRIAL: RefCell<Trial> = RefCell::default();
}

/// Runs `work` with these substitutes, and also returns the stand-ins that were written.
pub fn run<R>(substitutes: StandIns, work: impl FnOnce() -> R) -> (R, StandIns) {
    let outer = TRIAL.replace(Trial { substitutes, ..Trial::default() });
    let outcome = with_running(true, work);
    (outcome, TRIAL.replace(outer).written)
}

/// Runs `work` as it would run outside the check.
pub fn paused<R>(work: impl FnOnce() -> R) -> R {
    with_running(false, work)
}

fn with_running<R>(is_running: bool, work: impl FnOnce() -> R) -> R {
    struct Restore(bool);
    impl Drop for Restore {
        fn drop(&mut self) {
            IS_RUNNING.set(self.0);
        }
    }
    let _restore = Restore(IS_RUNNING.replace(is_running));
    work()
}

#[inline]
pub(crate) fn is_running() -> bool {
    IS_RUNNING.get()
}

/// Tells the conversion of `T` by `A` from all others.
pub(crate) fn key_of<T, A: ?Sized>() -> TypeId {
    typeid::of::<fn(T, &A)>()
}

/// Writes the stand-in of a `T`.
#[inline]
pub(crate) fn write_converted<T, A>(
    out: &mut Writer<'_>,
    write: impl FnOnce(&mut Writer<'_>) -> Result<()>,
) -> Result<()> {
    let start = out.written();
    write(out)?;
    if is_running() {
        note(key_of::<T, A>(), &out.written_mut()[start..]);
    }
    Ok(())
}

#[cold]
fn note(key: TypeId, body: &[u8]) {
    next_event();
    TRIAL.with_borrow_mut(|trial| trial.written.entry(key).or_default().insert(body.to_vec()));
}

/// Reads a `T`. The outer error of `read` is damage. The inner one is a refusal, after all of the stand-in was read.
#[inline]
pub(crate) fn read_converted<T, A>(
    input: &mut Source<'_, '_>,
    read: impl Fn(&mut Source<'_, '_>) -> Result<Result<T>>,
) -> Result<T> {
    let at = input.rest;
    read(input)?.or_else(|refusal| match substitute(key_of::<T, A>()) {
        Some(body) => Source::new(&body, input.rules).whole(read)?,
        None => Err(refusal.at(at).caused_by(Cause::Refused)),
    })
}

/// Each in turn, so that the keys of a map differ.
#[cold]
fn substitute(key: TypeId) -> Option<Vec<u8>> {
    next_event()?;
    TRIAL.with_borrow_mut(|trial| {
        let bodies = trial.substitutes.get(&key)?;
        let turn = trial.turns.entry(key).or_default();
        *turn += 1;
        bodies.iter().nth(turn.checked_rem(bodies.len())?).cloned()
    })
}

/// The number of a replacement or a write, if the check runs.
#[cold]
pub(crate) fn next_event() -> Option<usize> {
    is_running().then(|| {
        TRIAL.with_borrow_mut(|trial| {
            trial.events += 1;
            trial.events
        })
    })
}

/// It has grown if a conversion has been at work, and so may have changed a generated value.
pub fn events() -> usize {
    TRIAL.with_borrow(|trial| trial.events)
}
