//! Timers that a bolt sets for its keys.

use std::collections::BTreeSet;
use std::fmt;
use std::hash::Hash;

use tuplewire_core::DecodeOwned;

use super::agenda::Agenda;
use crate::state::Domain;
use crate::{Collector, Error, ErrorKind, KeyedState, Task};

/// Times at which a bolt wants to come back to its keys, from [`Task::event_timers`] or [`Task::processing_timers`].
///
/// They are saved in checkpoints, and their keys follow the rules of [`KeyedState`]. At the end of the input all are
/// due, and those that `timers_due` sets then are ignored. A stop with checkpoints leaves them for the next run.
///
/// ```
/// # use tuplewire_topology::*;
/// /// Emits each user a minute after each of their clicks.
/// struct Remind(Timers<String>);
///
/// impl Bolt for Remind {
///     fn execute(&mut self, input: &Tuple, _: &mut Collector) -> Result<()> {
///         Ok(self.0.set(input.get("user")?, input.time().ok_or("no time")? + 60_000)?)
///     }
///
///     fn timers_due(&mut self, out: &mut Collector) -> Result<()> {
///         while let Some((user, _time)) = self.0.next_due(out)? {
///             out.emit((user,))?;
///         }
///         Ok(())
///     }
/// }
///
/// let open = |task: &Task| -> Result<_> { Ok(Remind(task.event_timers("reminders")?)) };
/// ```
pub struct Timers<K> {
    times: KeyedState<K, BTreeSet<i64>>,
    len: usize,
    agenda: Agenda<K>,
}

impl Task {
    /// A bolt's timers of this name, each of which is due when the watermark reaches its time. Call it in the closure
    /// that opens the bolt.
    ///
    /// # Errors
    /// As [`keyed_state`](Self::keyed_state), or if the topology has no event time, for which it needs a window or a
    /// spout with a [`watermark_lag`](crate::SpoutBuilder::watermark_lag).
    pub fn event_timers<K: DecodeOwned + Hash + Eq + Clone + 'static>(&self, name: &str) -> Result<Timers<K>, Error> {
        if !self.worker.plan.graph.has_event_time {
            let message = format_args!("the timers `{name}` need watermarks; declare the spout with a `watermark_lag`");
            return Err(Error::new(ErrorKind::Topology, message));
        }
        Timers::open(self, name, Domain::Event)
    }

    /// As [`event_timers`](Self::event_timers), but due when the system's clock reaches their time.
    ///
    /// # Errors
    /// As [`keyed_state`](Self::keyed_state).
    pub fn processing_timers<K: DecodeOwned + Hash + Eq + Clone + 'static>(
        &self,
        name: &str,
    ) -> Result<Timers<K>, Error> {
        Timers::open(self, name, Domain::Processing)
    }
}

impl<K: DecodeOwned + Hash + Eq + Clone + 'static> Timers<K> {
    fn open(task: &Task, name: &str, domain: Domain) -> Result<Self, Error> {
        let mut timers = Self { times: task.keyed_state(name)?, len: 0, agenda: Agenda::open(task, name, domain)? };
        timers.index();
        Ok(timers)
    }

    fn index(&mut self) {
        self.agenda.replace(self.times.iter().flat_map(|(key, times)| times.iter().map(|&time| (time, key.clone()))));
        self.len = self.agenda.len();
    }

    /// Sets a timer, in milliseconds since 1970. A key has at most one for each time.
    pub fn set(&mut self, key: K, time: i64) -> Result<(), Error> {
        // A timer that always sets the next one would never let the input end.
        if self.agenda.clock.is_firing() && self.agenda.clock.has_ended(self.agenda.domain()) {
            return Ok(());
        }
        let mut is_new = false;
        self.times.update(&key, |times| {
            is_new = times.insert(time);
            true
        })?;
        if is_new {
            self.len += 1;
            self.agenda.add(time, key);
        }
        Ok(())
    }

    /// Removes a timer, and returns whether it was set.
    pub fn cancel(&mut self, key: &K, time: i64) -> Result<bool, Error> {
        let was_set = self.remove(key, time)?;
        if self.agenda.len() > 2 * self.len + 1024 {
            self.index();
        }
        Ok(was_set)
    }

    fn remove(&mut self, key: &K, time: i64) -> Result<bool, Error> {
        let mut was_set = false;
        self.times.update(key, |times| {
            was_set = times.remove(&time);
            !times.is_empty()
        })?;
        self.len -= usize::from(was_set);
        Ok(was_set)
    }

    /// Takes the earliest timer that is due. What `out` emits next has the time of an event timer, and otherwise none.
    pub fn next_due(&mut self, out: &mut Collector) -> Result<Option<(K, i64)>, Error> {
        out.check_not_stopped()?;
        while let Some((time, key)) = self.agenda.next_due() {
            if self.remove(&key, time)? {
                out.set_time((self.agenda.domain() == Domain::Event).then_some(time));
                return Ok(Some((key, time)));
            }
        }
        Ok(None)
    }
}

impl<K> fmt::Debug for Timers<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Timers").field("len", &self.len).finish_non_exhaustive()
    }
}
