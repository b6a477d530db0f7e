//! A launcher's rules: one life of its workers, from their start until all are gone, and whether another follows.
//!
//! The first error aborts all workers. Errors that merely follow from it may arrive first, so the one that is reported
//! is the one that is most likely to be the cause.

use std::collections::{BTreeMap, VecDeque};
use std::fmt;
use std::time::Duration;

use super::backoff::Backoff;
use super::{REPORT_INTERVAL, WorkerMessage};
use crate::config::Options;
use crate::counters::{Snapshot, Stop};
use crate::{Error, ErrorKind};

/// After a failure, how long the workers get to tell their side and end.
const GRACE: Duration = Duration::from_secs(2);

/// After a request to drain, how long workers that might never start get to do so.
const START_GRACE: Duration = Duration::from_millis(500);

/// What the launcher is to tell all its workers.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Action {
    Join {
        addresses: Vec<String>,
    },
    Stop(Stop),
    /// Those that have not reached `run` hear no command, and are to be killed.
    Abort {
        not_listening: Vec<usize>,
    },
}

/// How far a host has come. It displays as the health check's answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Phase {
    Starting,
    AwaitingReturn,
    Running,
    Draining,
    Failed,
    Ended,
}

impl fmt::Display for Phase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Starting => "starting: not all workers have joined and opened their tasks",
            Self::AwaitingReturn => "waiting for a host that has left",
            Self::Running => "running",
            Self::Draining => "draining",
            Self::Failed => "stopped by an error",
            Self::Ended => "ended",
        })
    }
}

pub(crate) struct Attempt {
    options: Options,
    /// Whether the start depends on the user's code or on other hosts.
    may_never_start: bool,
    workers: BTreeMap<usize, Worker>,
    actions: VecDeque<Action>,
    /// Why the spouts are stopped, and the time since the drain began.
    draining: Option<(Stop, Duration)>,
    /// The best explanation so far, and the time since the first one.
    failure: Option<(Error, Duration)>,
}

#[derive(Default)]
struct Worker {
    address: Option<String>,
    counters: Snapshot,
    silence: Duration,
    has_started: bool,
    has_ended: bool,
    is_gone: bool,
}

impl Attempt {
    pub fn new(options: &Options, are_processes: bool) -> Self {
        Self {
            options: options.clone(),
            may_never_start: are_processes || options.cluster.is_some(),
            workers: options.own_workers().map(|index| (index, Worker::default())).collect(),
            actions: VecDeque::new(),
            draining: None,
            failure: None,
        }
    }

    pub fn next_action(&mut self) -> Option<Action> {
        self.actions.pop_front()
    }

    pub fn receive(&mut self, index: usize, message: WorkerMessage) {
        let Some(worker) = self.workers.get_mut(&index) else { return };
        worker.silence = Duration::ZERO;
        match message {
            WorkerMessage::Listening(address) => {
                worker.address = Some(address);
                self.join_if_all_listen();
            }
            WorkerMessage::Started => worker.has_started = true,
            WorkerMessage::Counters(counters) => {
                let stop = counters.stop;
                worker.counters = *counters;
                if let Some(stop) = stop {
                    self.drain(stop);
                }
            }
            WorkerMessage::Failed(error) => self.fail(error),
            WorkerMessage::Ended => worker.has_ended = true,
            WorkerMessage::Rows { .. }
            | WorkerMessage::Learned(_)
            | WorkerMessage::RowsEnded { .. }
            | WorkerMessage::Resumed(_)
            | WorkerMessage::Committed(_)
            | WorkerMessage::Warning(_) => {}
        }
    }

    /// A worker's process or thread is no more. `how` says how it ended.
    pub fn note_gone(&mut self, index: usize, how: impl FnOnce() -> String) {
        let Some(worker) = self.workers.get_mut(&index) else { return };
        worker.is_gone = true;
        let has_listened = worker.address.is_some();
        // One that was not listening when another failed was killed for that.
        if !worker.has_ended && (has_listened || self.failure.is_none()) {
            let when = if has_listened { "died" } else { "ended before it reached `run`" };
            self.fail(Error::new(ErrorKind::WorkerDied, format_args!("worker {index} {when} ({})", how())));
        }
    }

    fn own_addresses(&self) -> Option<Vec<String>> {
        self.workers.values().map(|worker| worker.address.clone()).collect()
    }

    fn join_if_all_listen(&mut self) {
        let Some(own) = self.own_addresses() else { return };
        self.actions.extend(self.stop().map(Action::Stop));
        let addresses = self.options.cluster.as_ref().map_or(own, |cluster| cluster.hosts.clone());
        self.actions.push_back(Action::Join { addresses });
    }

    pub fn drain(&mut self, stop: Stop) {
        if self.stop() < Some(stop) {
            self.draining = Some((stop, self.draining.map_or(Duration::ZERO, |(_, since)| since)));
            if self.own_addresses().is_some() {
                self.actions.push_back(Action::Stop(stop));
            }
        }
    }

    pub fn fail(&mut self, error: Error) {
        match &mut self.failure {
            Some((known, _)) if blame_rank(error.kind()) < blame_rank(known.kind()) => *known = error,
            Some(_) => {}
            None => {
                self.failure = Some((error, Duration::ZERO));
                let not_listening = self.workers.iter().filter(|(_, worker)| worker.address.is_none());
                self.actions
                    .push_back(Action::Abort { not_listening: not_listening.map(|(index, _)| *index).collect() });
            }
        }
    }

    /// Lets time pass, and fails for whatever is overdue.
    pub fn advance(&mut self, time: Duration) {
        if let Some((_, since)) = &mut self.failure {
            *since += time;
        }
        if let Some((_, since)) = &mut self.draining {
            *since += time;
        }
        for worker in self.workers.values_mut() {
            worker.silence += time;
        }
        if let Some(error) = self.silent_worker().or_else(|| self.overdue_drain()) {
            self.fail(error);
        }
    }

    fn silent_worker(&self) -> Option<Error> {
        let Options { connect_timeout, peer_timeout, .. } = self.options;
        self.workers.iter().filter(|(_, worker)| !worker.is_gone).find_map(|(index, worker)| match worker.address {
            None if worker.silence > connect_timeout => Some(Error::new(
                ErrorKind::MissingWorker,
                format_args!("worker {index} did not reach `run` in {connect_timeout:?}"),
            )),
            Some(_) if worker.silence > peer_timeout + 2 * REPORT_INTERVAL => Some(Error::new(
                ErrorKind::Unresponsive,
                format_args!("worker {index} has not answered its launcher for {peer_timeout:?}: it is frozen"),
            )),
            _ => None,
        })
    }

    fn overdue_drain(&self) -> Option<Error> {
        let (_, draining) = self.draining?;
        if !self.has_started() {
            return (self.may_never_start && draining > START_GRACE).then(Error::aborted);
        }
        let timeout = self.options.drain_timeout.filter(|timeout| draining > *timeout)?;
        let stalls = self.workers.values().flat_map(|worker| &worker.counters.stalls);
        let reasons: Vec<_> = stalls.map(|stall| stall.description.as_str()).collect();
        let reasons = if reasons.is_empty() { "tuples are still under way".to_owned() } else { reasons.join("; ") };
        let message = format_args!("the drain has not ended within its `drain_timeout` of {timeout:?}: {reasons}");
        Some(Error::new(ErrorKind::TimedOut, message))
    }

    pub fn has_started(&self) -> bool {
        self.workers.values().any(|worker| worker.has_started)
    }

    pub fn totals(&self, earlier: &Snapshot) -> Snapshot {
        let mut totals = self.workers.values().fold(earlier.clone(), |sum, worker| sum.plus(&worker.counters));
        // A pause that is as good as over may have become this host's last.
        totals.stop = totals.stop.and(self.stop());
        totals
    }

    pub fn is_over(&self) -> bool {
        self.workers.values().all(|worker| worker.is_gone)
            || self.failure.as_ref().is_some_and(|(_, since)| *since > GRACE)
    }

    /// Whether a drain has ended it before any task was opened. Nothing was under way, so nothing has failed.
    pub fn is_cancelled(&self) -> bool {
        let is_an_end = |kind| matches!(kind, ErrorKind::Aborted | ErrorKind::WorkerDied);
        self.draining.is_some()
            && !self.has_started()
            && self.failure.as_ref().is_some_and(|(error, _)| is_an_end(error.kind()))
    }

    pub fn into_outcome(self) -> Result<(), Error> {
        if self.is_cancelled() { Ok(()) } else { self.failure.map_or(Ok(()), |(error, _)| Err(error)) }
    }

    fn stop(&self) -> Option<Stop> {
        self.draining.map(|(stop, _)| stop)
    }

    /// Whether it is to be this launcher's last.
    pub fn is_draining(&self) -> bool {
        self.stop() >= Some(Stop::Leave)
    }

    pub fn phase(&self, awaits_return: bool) -> Phase {
        if self.failure.is_some() {
            Phase::Failed
        } else if self.draining.is_some() {
            Phase::Draining
        } else if self.has_opened() && self.has_started() {
            Phase::Running
        } else if awaits_return {
            Phase::AwaitingReturn
        } else {
            Phase::Starting
        }
    }

    fn has_opened(&self) -> bool {
        self.workers.values().all(|worker| worker.counters.has_opened)
    }

    /// Whether the launcher is to wait for a host that has left. `was_waiting` says that it did so in this attempt.
    ///
    /// That is no restart. A drain that fails elsewhere or takes too long does not change it. Nor does a newcomer with which
    /// not all tasks open, as when it cannot read its state, or leaves state unclaimed.
    pub fn awaits_return(&self, was_waiting: bool) -> bool {
        let has_peer_failed = self.workers.values().any(|worker| worker.counters.has_peer_failed);
        match (self.stop(), self.failure.as_ref().map(|(error, _)| error.kind())) {
            (Some(Stop::Leave | Stop::Drain), _) | (None, None) => false,
            (Some(Stop::Pause), kind) => has_peer_failed || matches!(kind, None | Some(ErrorKind::TimedOut)),
            (None, Some(kind)) => {
                // This host's own tasks may be the first to fail, as when the newcomer names another checkpoint.
                let is_refusal = matches!(kind, ErrorKind::Config | ErrorKind::Damaged | ErrorKind::Task);
                was_waiting && !self.has_opened() && (has_peer_failed || (self.has_started() && is_refusal))
            }
        }
    }
}

/// How far an error is likely to lie from the first cause. A death shows at the peers as a cut link.
fn blame_rank(kind: ErrorKind) -> u8 {
    match kind {
        ErrorKind::Aborted => 2,
        ErrorKind::LinkCut => 1,
        _ => 0,
    }
}

/// Decides whether the workers are started again.
pub(crate) struct Restarts {
    allowed: u32,
    failures: u32,
}

impl Restarts {
    const WAIT: Backoff = Backoff { first: Duration::from_millis(100), longest: Duration::from_secs(10) };

    /// Workers that have run for this long owe nothing to earlier failures.
    const HEALTHY: Duration = Duration::from_secs(600);

    pub fn new(options: &Options) -> Self {
        Self { allowed: options.restarts, failures: 0 }
    }

    /// Call it after each attempt, however that has ended.
    pub fn note_attempt(&mut self, ran_for: Duration) {
        if ran_for > Self::HEALTHY {
            self.failures = 0;
        }
    }

    /// How long to wait before the next attempt, if there is to be one.
    pub fn wait_after(&mut self, error: &Error) -> Option<Duration> {
        let is_lasting = matches!(error.kind(), ErrorKind::Config | ErrorKind::WrongSecret | ErrorKind::Mismatch);
        if is_lasting || self.failures >= self.allowed {
            return None;
        }
        self.failures += 1;
        Some(Self::WAIT.after(self.failures - 1))
    }
}
