//! The launcher's loop: run the workers, keep the report current, and start them again if allowed.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::sync_channel;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};

use super::pool::{Notice, WorkerPool};
use super::signals::StopRequest;
use crate::checkpoint::{Directory, lock};
use crate::config::Options;
use crate::counters::{Snapshot, Stop};
use crate::graph::Plan;
use crate::observe::{Displays, PendingRows, Warnings};
use crate::protocol::{Action, Attempt, Invitation, LauncherCommand, Phase, REPORT_INTERVAL, Restarts, WorkerMessage};
use crate::{Config, Error, ErrorKind, Report, Topology};

/// How often flags and deadlines are looked at. A signal handler can do no more than set a flag.
const POLL: Duration = Duration::from_millis(50);

/// How long a host that waits for another's return pauses after that one has failed.
const PAUSE_AFTER_NEWCOMER: Duration = Duration::from_millis(500);

/// When so many messages wait, so do the workers. That holds back the rows of `collect`.
const MAX_NOTICES: usize = 32;

/// What other threads see of a run, and ask of it.
pub(super) struct Watch {
    pub state: Mutex<RunState>,
    pub changed: Condvar,
    pub stop: StopRequest,
    pub aborting: AtomicBool,
}

pub(super) struct RunState {
    pub report: Report,
    pub is_over: bool,
}

pub(super) struct Supervisor {
    topology: Topology,
    plan: Arc<Plan>,
    watch: Arc<Watch>,
    warnings: Warnings,
    pending_rows: PendingRows,
    started: Instant,
    has_run: bool,
    /// Whether another host has left, and the topology has not gone on since.
    awaits_return: bool,
}

impl Supervisor {
    pub fn new(topology: &Topology, config: Config) -> Result<Self, Error> {
        let plan = Arc::new(Plan::new(topology.graph.clone(), config)?);
        let watch = Arc::new(Watch {
            state: Mutex::new(RunState { report: Report::new(plan.clone()), is_over: false }),
            changed: Condvar::new(),
            stop: StopRequest::default(),
            aborting: AtomicBool::new(false),
        });
        Ok(Self {
            topology: topology.clone(),
            plan,
            watch,
            warnings: Warnings::default(),
            pending_rows: PendingRows::default(),
            started: Instant::now(),
            has_run: false,
            awaits_return: false,
        })
    }

    pub fn watch(&self) -> &Arc<Watch> {
        &self.watch
    }

    pub fn options(&self) -> &Options {
        self.plan.options()
    }

    pub fn run<P: WorkerPool>(mut self) -> Result<Report, Error> {
        let displays = Displays::new(&self.watch.state.lock().report, P::ARE_PROCESSES);
        let outcome = displays.and_then(|mut displays| {
            let outcome = self.run_in_directory::<P>(&mut displays);
            let totals = self.watch.state.lock().report.totals.clone();
            self.publish(totals, &mut displays, None);
            outcome
        });
        self.watch.state.lock().is_over = true;
        self.watch.changed.notify_all();
        outcome.map(|()| match Arc::try_unwrap(self.watch) {
            Ok(watch) => watch.state.into_inner().report,
            Err(watched) => watched.state.lock().report.clone(),
        })
    }

    fn run_in_directory<P: WorkerPool>(&mut self, displays: &mut Displays) -> Result<(), Error> {
        let options = self.plan.options();
        if options.leave_on_sigterm && options.cluster.is_some() && !options.has_checkpoints() {
            displays.warn(
                "`leave_on_sigterm` is set without `checkpoint_dir`, so all tasks start anew whenever a host leaves",
            );
        }
        let directory = options.checkpoint_dir.clone().filter(|_| options.own_workers().contains(&0)).map(Directory);
        let _lock = directory.as_ref().map(lock::for_run).transpose()?;
        self.run_with_restarts::<P>(displays)?;
        // After a drain between two attempts, no worker says what became of the last epoch that ended.
        match self.pending_rows.unsettled_epoch().filter(|&epoch| directory.is_some_and(|it| it.has_manifest(epoch))) {
            Some(epoch) => self.pending_rows.commit(epoch, &mut self.watch.state.lock().report),
            None => Ok(()),
        }
    }

    fn run_with_restarts<P: WorkerPool>(&mut self, displays: &mut Displays) -> Result<(), Error> {
        let mut restarts = Restarts::new(self.plan.options());
        loop {
            let began = Instant::now();
            let attempt = self.run_attempt::<P>(displays)?;
            restarts.note_attempt(began.elapsed());
            self.has_run |= attempt.has_started();
            if attempt.is_cancelled() {
                return self.note_drained();
            }
            self.awaits_return = attempt.awaits_return(self.awaits_return) && !self.is_aborting();
            let may_restart = !attempt.is_draining() && !self.is_aborting();
            let error = match attempt.into_outcome() {
                Ok(()) if self.awaits_return => {
                    displays.warn("another host has left, and this one waits for its return");
                    self.note_restart();
                    continue;
                }
                Ok(()) => return self.pending_rows.finish(&mut self.watch.state.lock().report),
                Err(error) => error,
            };
            let wait = match self.awaits_return {
                true => Some(PAUSE_AFTER_NEWCOMER),
                false => restarts.wait_after(&error).filter(|_| may_restart),
            };
            let Some(wait) = wait else { return Err(error) };
            displays.warn(format_args!("starting the workers again in {wait:?}, because {error}"));
            for _ in 0..wait.div_duration_f32(POLL).round() as u32 {
                std::thread::sleep(POLL);
                if self.is_aborting() {
                    return Err(error);
                }
                if self.watch.stop.get().is_some() {
                    return self.note_drained();
                }
            }
            self.note_restart();
        }
    }

    /// With checkpoints, the wait for another host loses and repeats nothing, so it does not count.
    fn note_restart(&self) {
        if !self.awaits_return || !self.options().has_checkpoints() {
            self.watch.state.lock().report.restarts += 1;
        }
    }

    /// Ends a run that was asked to stop while no task ran.
    fn note_drained(&self) -> Result<(), Error> {
        self.watch.state.lock().report.totals.stop = Some(Stop::Drain);
        Ok(())
    }

    fn is_aborting(&self) -> bool {
        self.watch.aborting.load(Ordering::Relaxed)
    }

    /// Returns the attempt when it is over and its workers are gone.
    fn run_attempt<P: WorkerPool>(&mut self, displays: &mut Displays) -> Result<Attempt, Error> {
        let (sender, notices) = sync_channel(MAX_NOTICES);
        let mut pool = P::start(&self.topology, &self.plan, &sender)?;
        let mut attempt = Attempt::new(self.plan.options(), P::ARE_PROCESSES);
        let earlier = self.watch.state.lock().report.totals.clone().ended();
        let mut advanced = Instant::now();
        let mut published = Instant::now();
        while !attempt.is_over() {
            if let Ok(notice) = notices.recv_timeout(POLL) {
                self.handle(notice, &mut attempt, &mut pool, displays);
            }
            if self.is_aborting() {
                attempt.fail(Error::aborted());
            } else if let Some(stop) = self.watch.stop.get() {
                attempt.drain(stop);
            }
            if advanced.elapsed() >= POLL {
                pool.reap();
                // The time that the launcher itself was suspended is nobody's silence.
                attempt.advance(advanced.elapsed().min(2 * POLL));
                advanced = Instant::now();
            }
            while let Some(action) = attempt.next_action() {
                self.perform(action, &mut pool).unwrap_or_else(|error| attempt.fail(error));
            }
            if published.elapsed() >= REPORT_INTERVAL || attempt.is_over() {
                published = Instant::now();
                self.publish(attempt.totals(&earlier), displays, Some(&attempt));
            }
        }
        Ok(attempt)
    }

    fn handle(
        &mut self,
        (index, message): Notice,
        attempt: &mut Attempt,
        pool: &mut impl WorkerPool,
        displays: &Displays,
    ) {
        let Some(mut message) = message else { return attempt.note_gone(index, || pool.exit_status(index)) };
        if let WorkerMessage::Warning(warning) = &message {
            displays.warn(warning);
        }
        if let WorkerMessage::Resumed(Some(epoch)) | WorkerMessage::Committed(epoch) = message
            && let Some(directory) = self.options().checkpoint_dir.clone()
            && let Some(checkpoint) = Directory(directory).time_and_size(epoch)
        {
            self.watch.state.lock().report.checkpoint = Some(checkpoint);
        }
        self.add_to_report(&mut message).unwrap_or_else(|error| attempt.fail(error));
        attempt.receive(index, message);
    }

    fn add_to_report(&mut self, message: &mut WorkerMessage) -> Result<(), Error> {
        let report = &mut self.watch.state.lock().report;
        match *message {
            WorkerMessage::Rows { from, ref mut batch } if self.plan.options().has_checkpoints() => {
                self.pending_rows.add(from, std::mem::take(batch));
            }
            WorkerMessage::Rows { from, ref batch } => report.add_rows(from, batch)?,
            WorkerMessage::RowsEnded { epoch, is_last } => self.pending_rows.end_epoch(epoch, is_last),
            WorkerMessage::Learned(ref texts) => {
                texts.iter().try_for_each(|text| self.plan.registry.learn(text)).map_err(Error::config)?;
            }
            WorkerMessage::Resumed(epoch) => {
                report.resumed_epoch = epoch;
                report.committed_epoch = epoch;
                self.pending_rows.resume(epoch.unwrap_or(0), report)?;
            }
            WorkerMessage::Committed(epoch) => {
                report.committed_epoch = Some(epoch);
                self.pending_rows.commit(epoch, report)?;
            }
            _ => return Ok(()),
        }
        self.watch.changed.notify_all();
        Ok(())
    }

    fn perform(&self, action: Action, pool: &mut impl WorkerPool) -> Result<(), Error> {
        match action {
            Action::Join { addresses } => pool.command(&LauncherCommand::Join(self.invitation(addresses)?)),
            Action::Stop(stop) => pool.command(&LauncherCommand::Stop(stop)),
            Action::Abort { not_listening } => {
                pool.command(&LauncherCommand::Abort);
                for worker in not_listening {
                    pool.kill(worker);
                }
            }
        }
        Ok(())
    }

    fn invitation(&self, addresses: Vec<String>) -> Result<Invitation, Error> {
        Ok(Invitation {
            addresses,
            secret: self.secret()?,
            has_run: self.has_run && self.plan.options().cluster.is_some(),
            awaits_return: self.awaits_return,
            key_types: self.watch.state.lock().report.totals.all_key_types(&self.plan.graph),
        })
    }

    /// Workers on one machine get a new one for each attempt.
    fn secret(&self) -> Result<Vec<u8>, Error> {
        let options = self.plan.options();
        if options.cluster.is_some() {
            return Ok(options.secret.as_ref().map(|secret| secret.0.clone()).unwrap_or_default());
        }
        let mut secret = vec![0; 32];
        getrandom::fill(&mut secret)
            .map_err(|why| Error::new(ErrorKind::Launch, format_args!("cannot make a secret: {why}")))?;
        Ok(secret)
    }

    /// There is no attempt when the run is over.
    fn publish(&mut self, totals: Snapshot, displays: &mut Displays, attempt: Option<&Attempt>) {
        let is_last = attempt.is_none();
        for warning in self.warnings.due(&totals, Instant::now(), is_last) {
            displays.warn(warning);
        }
        let report = &mut self.watch.state.lock().report;
        report.totals = totals;
        report.elapsed = self.started.elapsed();
        if is_last {
            report.earlier_tasks.clear();
        } else {
            displays.look_back(report, Instant::now());
        }
        displays.show(report, attempt.map_or(Phase::Ended, |attempt| attempt.phase(self.awaits_return)));
    }
}
