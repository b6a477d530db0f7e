//! What a bolt's timers and its runner share: the time, and when the next timer is due.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::{Duration, Instant, SystemTime};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Domain {
    Event,
    Processing,
}

/// The earliest time in one set of timers.
pub(crate) struct Alarm {
    pub domain: Domain,
    pub time: Cell<Option<i64>>,
    /// How many have been taken, which shows that the bolt gets on.
    pub taken: Cell<u64>,
}

pub(crate) struct Clock {
    /// The earliest event time that the input can still have.
    pub frontier: Cell<i64>,
    /// Whether the input has ended for good, so that processing time has too.
    pub is_over: Cell<bool>,
    /// The highest frontier that the bolt's output has been given.
    pub output: Cell<i64>,
    /// While the bolt is in `timers_due`, processing time stands still at this value, or the call might never end.
    firing_since: Cell<Option<i64>>,
    alarms: RefCell<Vec<Rc<Alarm>>>,
}

impl Clock {
    pub fn at(frontier: i64) -> Self {
        Self {
            frontier: Cell::new(frontier),
            is_over: Cell::new(false),
            output: Cell::new(frontier),
            firing_since: Cell::new(None),
            alarms: RefCell::default(),
        }
    }

    pub fn add_alarm(&self, domain: Domain) -> Rc<Alarm> {
        self.alarms.borrow_mut().push_mut(Rc::new(Alarm { domain, time: Cell::new(None), taken: Cell::new(0) })).clone()
    }

    pub fn has_alarms(&self) -> bool {
        !self.alarms.borrow().is_empty()
    }

    pub fn has_event_alarms(&self) -> bool {
        self.alarms.borrow().iter().any(|alarm| alarm.domain == Domain::Event)
    }

    pub fn has_ended(&self, domain: Domain) -> bool {
        if domain == Domain::Event { self.frontier.get() == i64::MAX } else { self.is_over.get() }
    }

    #[inline]
    pub fn has_passed(&self, domain: Domain, time: i64) -> bool {
        match domain {
            _ if self.has_ended(domain) => true,
            Domain::Event => time < self.frontier.get(),
            Domain::Processing => time <= self.firing_since.get().unwrap_or_else(now),
        }
    }

    pub fn set_firing(&self, is_firing: bool) {
        self.firing_since.set(is_firing.then(now));
    }

    pub fn is_firing(&self) -> bool {
        self.firing_since.get().is_some()
    }

    pub fn is_any_due(&self) -> bool {
        self.alarms
            .borrow()
            .iter()
            .any(|alarm| alarm.time.get().is_some_and(|time| self.has_passed(alarm.domain, time)))
    }

    pub fn taken(&self) -> u64 {
        self.alarms.borrow().iter().map(|alarm| alarm.taken.get()).sum()
    }

    /// When to look again for the sake of processing time. The system's clock can be set, so that is within a second.
    pub fn deadline(&self) -> Option<Instant> {
        let alarms = self.alarms.borrow();
        let next =
            alarms.iter().filter(|alarm| alarm.domain == Domain::Processing).filter_map(|it| it.time.get()).min()?;
        Some(Instant::now() + Duration::from_millis(next.saturating_sub(now()).clamp(0, 1000) as u64))
    }
}

/// In milliseconds since 1970.
fn now() -> i64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_millis() as i64)
}
