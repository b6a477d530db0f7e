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
    /// Whether the bolt is in `timers_due`.
    pub is_firing: Cell<bool>,
    alarms: RefCell<Vec<Rc<Alarm>>>,
}

impl Clock {
    pub fn at(frontier: i64) -> Self {
        Self {
            frontier: Cell::new(frontier),
            is_over: Cell::new(false),
            is_firing: Cell::new(false),
            alarms: RefCell::default(),
        }
    }

    pub fn add_alarm(&self, domain: Domain) -> Rc<Alarm> {
        self.alarms.borrow_mut().push_mut(Rc::new(Alarm { domain, time: Cell::new(None), taken: Cell::new(0) })).clone()
    }

    pub fn has_alarms(&self) -> bool {
        !self.alarms.borrow().is_empty()
    }

    pub fn has_ended(&self, domain: Domain) -> bool {
        if domain == Domain::Event { self.frontier.get() == i64::MAX } else { self.is_over.get() }
    }

    #[inline]
    pub fn has_passed(&self, domain: Domain, time: i64) -> bool {
        self.has_ended(domain) || if domain == Domain::Event { time < self.frontier.get() } else { time <= now() }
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
