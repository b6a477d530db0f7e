//! How far event time has come.
//!
//! A *frontier* is the earliest time that a tuple may still have, so it is one above the watermark. It starts at
//! `i64::MIN`, and is `i64::MAX` at the end of the input. Each task has a capability for that of its output, and timely
//! works out the least for each bolt's input.
//!
//! A capability cannot go back, so an idle spout task does not give its own up. It follows its peers, which are the
//! spout tasks whose tuples can meet its own: the slowest that is active, or if none is, the furthest.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use super::Outcome;
use super::unsettled::Unsettled;
use crate::TaskId;
use crate::graph::{Graph, Timing, milliseconds};

/// Each move sends the part-filled batches and a broadcast, so a task makes one at most this often.
const INTERVAL: Duration = Duration::from_millis(10);

#[derive(Clone, Copy)]
pub(crate) enum TimeNews {
    /// The frontier of a bolt's input. All batches with earlier tuples have come before.
    Frontier(i64),
    /// How far a spout task's own tuples have come.
    Reached(TaskId, i64),
    Idle(TaskId, bool),
}

/// Decides when a task moves the frontier of its output.
pub(crate) struct Publisher {
    published: i64,
    not_before: Option<Instant>,
}

impl Default for Publisher {
    fn default() -> Self {
        Self { published: i64::MIN, not_before: None }
    }
}

impl Publisher {
    #[inline]
    pub fn is_behind(&self, frontier: i64) -> bool {
        self.published < frontier
    }

    /// Until when it waits, if it is behind.
    pub fn pause(&self, now: Instant) -> Option<Instant> {
        self.not_before.filter(|&time| now < time)
    }

    pub fn note_published(&mut self, frontier: i64, now: Instant) {
        self.published = frontier;
        self.not_before = Some(now + INTERVAL);
    }
}

/// The frontier of one spout task.
pub(crate) struct SpoutTime {
    lag: Option<i64>,
    idle_after: Option<Duration>,
    reached: i64,
    unsettled: Unsettled,
    quiet_since: Option<Instant>,
    is_idle: bool,
    /// How far each has come, and whether it is idle.
    peers: BTreeMap<TaskId, (i64, bool)>,
}

impl SpoutTime {
    pub fn new(graph: &Graph, task: TaskId) -> Self {
        let own = graph.component_of(task);
        let bolts = Vec::from_iter(graph.bolts_after(own).map(|bolt| &bolt.name));
        let spouts = graph.components.iter().filter(|other| other.sources.is_empty());
        let peers = spouts.filter(|other| graph.bolts_after(other).any(|bolt| bolts.contains(&&bolt.name)));
        let peers = peers.flat_map(|other| &other.tasks).filter(|&&other| other != task);
        let Timing { lag, idle_after, .. } = own.timing;
        Self {
            lag: lag.map(milliseconds),
            idle_after,
            reached: i64::MIN,
            unsettled: Unsettled::default(),
            quiet_since: None,
            is_idle: false,
            peers: peers.map(|&peer| (peer, (i64::MIN, false))).collect(),
        }
    }

    #[inline]
    pub fn note_tuple(&mut self, time: i64) {
        if let Some(lag) = self.lag {
            self.reach(time.saturating_sub(lag));
        }
        self.note_activity();
    }

    pub fn note_root(&mut self, id: u64, time: Option<i64>) {
        self.unsettled.open(id, time, self.reached);
    }

    pub fn note_outcome(&mut self, id: u64, outcome: &Outcome, now: Instant) {
        match outcome {
            Outcome::Acked { .. } => self.unsettled.ack(id),
            Outcome::Failed { .. } | Outcome::TimedOut { .. } => self.unsettled.fail(id, now),
        }
    }

    /// From now on, the lag does not count.
    pub fn note_watermark(&mut self, watermark: i64) {
        self.lag = None;
        if watermark >= self.reached {
            self.reach(watermark.saturating_add(1));
            self.note_activity();
        }
    }

    #[inline]
    fn reach(&mut self, frontier: i64) {
        self.reached = self.reached.max(frontier);
    }

    #[inline]
    pub fn note_activity(&mut self) {
        self.quiet_since = None;
        self.is_idle = false;
    }

    /// The spout has been asked for more. Time in which it is held back, or has a tuple under way, does not count as idle.
    pub fn note_asked(&mut self, now: Instant, is_held_back: bool) {
        self.unsettled.give_up_overdue(now);
        if is_held_back || self.unsettled.earliest().is_some() {
            self.quiet_since = None;
        } else {
            let since = *self.quiet_since.get_or_insert(now);
            self.is_idle |= self.idle_after.is_some_and(|limit| now - since > limit);
        }
    }

    pub fn receive(&mut self, news: TimeNews) {
        match news {
            TimeNews::Reached(task, time) if let Some((reached, _)) = self.peers.get_mut(&task) => *reached = time,
            TimeNews::Idle(task, flag) if let Some((_, is_idle)) = self.peers.get_mut(&task) => *is_idle = flag,
            _ => {}
        }
    }

    pub fn reached(&self) -> i64 {
        self.reached.min(self.unsettled.earliest().unwrap_or(i64::MAX))
    }

    pub fn is_idle(&self) -> bool {
        self.is_idle
    }

    pub fn frontier(&self) -> i64 {
        if !self.is_idle {
            return self.reached();
        }
        let slowest_active = self.peers.values().filter(|(_, is_idle)| !is_idle).map(|(reached, _)| *reached).min();
        let furthest = || self.peers.values().map(|(reached, _)| *reached).max();
        slowest_active.or_else(furthest).unwrap_or(i64::MIN).max(self.reached)
    }
}
