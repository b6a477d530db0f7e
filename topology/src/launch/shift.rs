//! One life of a launcher's workers, from their start until all are gone.

use std::collections::BTreeMap;
use std::time::Duration;

use super::crew::{Crew, Notice, own_workers};
use super::{News, Order};
use crate::graph::Plan;
use crate::observe::Snapshot;
use crate::worker::REPORT_INTERVAL;
use crate::{Error, ErrorKind};

/// After a failure, how long the workers get to tell their side and end.
const GRACE: Duration = Duration::from_secs(2);

pub(super) struct Shift<'p, C> {
    plan: &'p Plan,
    crew: C,
    workers: BTreeMap<usize, Watched>,
    is_joined: bool,
    is_draining: bool,
    /// The best explanation so far, and the time since the first one.
    failure: Option<(Error, Duration)>,
}

#[derive(Default)]
struct Watched {
    address: Option<String>,
    counters: Snapshot,
    silence: Duration,
    has_ended: bool,
    is_gone: bool,
}

impl<'p, C: Crew> Shift<'p, C> {
    pub fn new(plan: &'p Plan, crew: C) -> Self {
        let workers = own_workers(plan).map(|index| (index, Watched::default())).collect();
        Self { plan, crew, workers, is_joined: false, is_draining: false, failure: None }
    }

    pub fn note(&mut self, (index, news): Notice) {
        let Some(worker) = self.workers.get_mut(&index) else { return };
        worker.silence = Duration::ZERO;
        match news {
            Some(News::Listening(address)) => {
                worker.address = Some(address);
                self.join_if_all_listen();
            }
            Some(News::Counters(counters)) => worker.counters = counters,
            Some(News::Failed(error)) => self.fail(error),
            Some(News::Ended) => worker.has_ended = true,
            Some(News::Rows { .. }) => {}
            None => {
                worker.is_gone = true;
                let has_started = worker.address.is_some();
                // One that had not started when another failed was killed for that.
                if !worker.has_ended && (has_started || self.failure.is_none()) {
                    let (when, fate) =
                        (if has_started { "died" } else { "ended before it reached `run`" }, self.crew.fate(index));
                    self.fail(Error::new(ErrorKind::WorkerDied, format_args!("worker {index} {when} ({fate})")));
                }
            }
        }
    }

    fn join_if_all_listen(&mut self) {
        let Some(own) = self.workers.values().map(|worker| worker.address.clone()).collect() else { return };
        let config = &self.plan.config;
        let mut secret = config.secret.as_ref().map(|secret| secret.0.clone()).unwrap_or_default();
        if config.cluster.is_none() {
            secret = vec![0; 32];
            if let Err(why) = getrandom::fill(&mut secret) {
                return self.fail(Error::new(ErrorKind::Launch, format_args!("cannot make a secret: {why}")));
            }
        }
        self.crew.order(&Order::Join {
            addresses: config.cluster.as_ref().map_or(own, |cluster| cluster.hosts.clone()),
            secret,
        });
        self.is_joined = true;
    }

    pub fn drain(&mut self) {
        if self.is_joined && !std::mem::replace(&mut self.is_draining, true) {
            self.crew.order(&Order::Drain);
        }
    }

    pub fn fail(&mut self, error: Error) {
        match &mut self.failure {
            Some((known, _)) if remoteness(error.kind()) < remoteness(known.kind()) => *known = error,
            Some(_) => {}
            None => {
                self.failure = Some((error, Duration::ZERO));
                self.crew.order(&Order::Abort);
            }
        }
    }

    /// Lets time pass, and fails for a worker that has been silent for too long.
    pub fn advance(&mut self, time: Duration) {
        self.crew.patrol();
        self.failure.iter_mut().for_each(|(_, since)| *since += time);
        let (start, answer) = (self.plan.config.connect_timeout, self.plan.config.peer_timeout);
        let overdue = self.workers.iter_mut().filter(|(_, worker)| !worker.is_gone).filter_map(|(index, worker)| {
            worker.silence += time;
            match worker.address {
                None if worker.silence > start => {
                    Some((ErrorKind::MissingWorker, format!("worker {index} did not reach `run` in {start:?}")))
                }
                Some(_) if worker.silence > answer + 2 * REPORT_INTERVAL => Some((
                    ErrorKind::Unresponsive,
                    format!("worker {index} has not answered its launcher for {answer:?}: it is frozen"),
                )),
                _ => None,
            }
        });
        overdue.collect::<Vec<_>>().into_iter().for_each(|(kind, message)| self.fail(Error::new(kind, message)));
    }

    pub fn totals(&self, earlier: &Snapshot) -> Snapshot {
        self.workers.values().fold(earlier.clone(), |sum, worker| sum.plus(&worker.counters))
    }

    pub fn is_over(&self) -> bool {
        self.workers.values().all(|worker| worker.is_gone)
            || self.failure.as_ref().is_some_and(|(_, since)| *since > GRACE)
    }

    pub fn into_outcome(self) -> Result<(), Error> {
        self.failure.map_or(Ok(()), |(error, _)| Err(error))
    }
}

/// How far an error is likely to lie from the first cause. A death shows at the peers as a cut link.
fn remoteness(kind: ErrorKind) -> u8 {
    match kind {
        ErrorKind::Aborted => 2,
        ErrorKind::LinkCut => 1,
        _ => 0,
    }
}
