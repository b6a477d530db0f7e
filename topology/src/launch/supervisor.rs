//! The launcher's loop: run the workers, keep the report current, and start them again if allowed.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Sender, channel};
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};

use super::News;
use super::crew::{Crew, Notice};
use super::shift::Shift;
use crate::graph::Plan;
use crate::observe::Displays;
use crate::worker::REPORT_INTERVAL;
use crate::{Error, ErrorKind, Report};

/// How often flags and deadlines are looked at.
const POLL: Duration = Duration::from_millis(50);

const BACKOFF: (Duration, Duration) = (Duration::from_millis(100), Duration::from_secs(10));

/// Workers that have run for this long owe nothing to earlier failures.
const HEALTHY: Duration = Duration::from_secs(600);

/// What other threads see of a run, and ask of it.
pub(super) struct Watch {
    /// The report, and whether the run is over.
    pub state: Mutex<(Report, bool)>,
    pub changed: Condvar,
    pub draining: Arc<AtomicBool>,
    pub aborting: AtomicBool,
}

pub(super) struct Supervisor {
    plan: Arc<Plan>,
    watch: Arc<Watch>,
    started: Instant,
}

type Start<C> = fn(&Arc<Plan>, &Sender<Notice>) -> Result<C, Error>;

impl Supervisor {
    pub fn new(plan: Arc<Plan>) -> Self {
        let (state, (changed, draining, aborting)) =
            (Mutex::new((Report::new(plan.clone()), false)), Default::default());
        Self { plan, watch: Arc::new(Watch { state, changed, draining, aborting }), started: Instant::now() }
    }

    pub fn watch(&self) -> &Arc<Watch> {
        &self.watch
    }

    pub fn run<C: Crew>(self, with_progress: bool, start: Start<C>) -> Result<Report, Error> {
        let outcome = self.run_with_restarts(&Displays::new(&self.plan.graph.name, with_progress), start);
        self.watch.state.lock().1 = true;
        self.watch.changed.notify_all();
        outcome.map(|()| match Arc::try_unwrap(self.watch) {
            Ok(watch) => watch.state.into_inner().0,
            Err(watched) => watched.state.lock().0.clone(),
        })
    }

    fn run_with_restarts<C: Crew>(&self, displays: &Displays, start: Start<C>) -> Result<(), Error> {
        let mut failures = 0;
        loop {
            let began = Instant::now();
            let Err(error) = self.run_shift(displays, start) else { return Ok(()) };
            failures = if began.elapsed() > HEALTHY { 0 } else { failures };
            let is_lasting = matches!(error.kind(), ErrorKind::Config | ErrorKind::WrongSecret | ErrorKind::Mismatch);
            if is_lasting || failures >= self.plan.config.restarts || self.is_ending() {
                return Err(error);
            }
            let pause = BACKOFF.0.saturating_mul(2u32.saturating_pow(failures)).min(BACKOFF.1);
            tuplewire_core::warn(format_args!("starting the workers again in {pause:?}, because {error}"));
            for _ in 0..pause.div_duration_f32(POLL) as u32 {
                std::thread::sleep(POLL);
                if self.is_ending() {
                    return Err(error);
                }
            }
            failures += 1;
            self.watch.state.lock().0.restarts += 1;
        }
    }

    fn is_ending(&self) -> bool {
        self.watch.draining.load(Ordering::Relaxed) || self.watch.aborting.load(Ordering::Relaxed)
    }

    fn run_shift<C: Crew>(&self, displays: &Displays, start: Start<C>) -> Result<(), Error> {
        let (sender, notices) = channel();
        let mut shift = Shift::new(&self.plan, start(&self.plan, &sender)?);
        let earlier = self.watch.state.lock().0.totals.clone().ended();
        let (mut advanced, mut shown) = (Instant::now(), Instant::now());
        while !shift.is_over() {
            match notices.recv_timeout(POLL) {
                Ok((_, Some(News::Rows { from, batch }))) => {
                    self.watch.state.lock().0.add_rows(from, &batch).unwrap_or_else(|error| shift.fail(error));
                    self.watch.changed.notify_all();
                }
                Ok(notice) => shift.note(notice),
                Err(_) => {}
            }
            if self.watch.aborting.load(Ordering::Relaxed) {
                shift.fail(Error::aborted());
            } else if self.watch.draining.load(Ordering::Relaxed) {
                shift.drain();
            }
            if advanced.elapsed() >= POLL {
                // The time that the launcher itself was suspended is nobody's silence.
                shift.advance(advanced.elapsed().min(2 * POLL));
                advanced = Instant::now();
            }
            if shown.elapsed() >= REPORT_INTERVAL || shift.is_over() {
                shown = Instant::now();
                let report = &mut self.watch.state.lock().0;
                (report.totals, report.elapsed) = (shift.totals(&earlier), self.started.elapsed());
                displays.show(report);
            }
        }
        shift.into_outcome()
    }
}
