//! Keys in the order of the times at which they are to be looked at.
//!
//! It is only an index of keyed state, and is made anew from that after a restore. An entry may be out of date, which
//! its user finds when it comes up.

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::state::{Alarm, Clock, Domain};
use crate::{Error, Task};

pub(super) struct Agenda<K> {
    by_time: BTreeMap<i64, Vec<K>>,
    len: usize,
    alarm: Rc<Alarm>,
    pub clock: Rc<Clock>,
}

impl<K> Agenda<K> {
    pub fn open(task: &Task, name: &str, domain: Domain) -> Result<Self, Error> {
        let clock = task.ask_for(name, |states| Ok(states.clock.clone()))?;
        Ok(Self { by_time: BTreeMap::new(), len: 0, alarm: clock.add_alarm(domain), clock })
    }

    pub fn domain(&self) -> Domain {
        self.alarm.domain
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn add(&mut self, time: i64, key: K) {
        self.by_time.entry(time).or_default().push(key);
        self.len += 1;
        self.alarm.time.update(|next| Some(next.map_or(time, |next| next.min(time))));
    }

    pub fn replace(&mut self, entries: impl Iterator<Item = (i64, K)>) {
        self.by_time.clear();
        self.len = 0;
        self.alarm.time.set(None);
        for (time, key) in entries {
            self.add(time, key);
        }
    }

    pub fn next_due(&mut self) -> Option<(i64, K)> {
        let mut first = self.by_time.first_entry().filter(|it| self.clock.has_passed(self.alarm.domain, *it.key()))?;
        let due = (*first.key(), first.get_mut().pop()?);
        if first.get().is_empty() {
            first.remove();
            self.alarm.time.set(self.by_time.keys().next().copied());
        }
        self.len -= 1;
        self.alarm.taken.update(|taken| taken + 1);
        Some(due)
    }
}
