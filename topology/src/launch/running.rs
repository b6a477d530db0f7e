//! A topology in the background.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::thread::JoinHandle;
use std::time::Duration;

use super::pool::Threads;
use super::supervisor::{RunState, Supervisor, Watch};
use crate::threads::spawn;
use crate::{Error, ErrorKind, Report, StreamRef};

/// A topology that runs in the background. Dropping it ends the run without `finish`.
#[must_use = "dropping it ends the run"]
pub struct Running {
    watch: Arc<Watch>,
    launcher: Option<JoinHandle<Result<Report, Error>>>,
}

impl Running {
    pub(super) fn start(supervisor: Supervisor) -> Result<Self, Error> {
        let watch = supervisor.watch().clone();
        Ok(Self { watch, launcher: Some(spawn("tuplewire launcher", || supervisor.run::<Threads>())?) })
    }

    /// The tuples collected so far, and counters that are at most half a second old.
    pub fn report(&self) -> Report {
        self.watch.state.lock().report.clone()
    }

    /// Waits until `count` tuples of a collected stream have arrived.
    ///
    /// # Errors
    /// If the stream is not collected, or the time or the run ends first.
    pub fn wait_for_rows(
        &self,
        stream: impl Into<StreamRef>,
        count: usize,
        timeout: Duration,
    ) -> Result<Report, Error> {
        let stream = stream.into();
        let mut state = self.watch.state.lock();
        let is_waiting = |RunState { report, is_over }: &mut RunState| {
            !*is_over && report.row_count(&stream).is_ok_and(|rows| rows < count)
        };
        self.watch.changed.wait_while_for(&mut state, is_waiting, timeout);
        let RunState { report, is_over } = &*state;
        let when = if *is_over {
            "when the run ended, for a reason that `wait` gives".to_owned()
        } else {
            format!("after {timeout:?}")
        };
        match report.row_count(&stream)? {
            rows if rows < count => {
                Err(Error::new(ErrorKind::TimedOut, format_args!("`{stream}` has {rows} of {count} tuples {when}")))
            }
            _ => Ok(report.clone()),
        }
    }

    /// Stops the spouts, lets the tuples under way arrive, runs every `finish`, and waits for the end.
    ///
    /// # Errors
    /// As [`Topology::run_local`](crate::Topology::run_local).
    pub fn stop(self) -> Result<Report, Error> {
        self.watch.stop.make();
        self.wait()
    }

    /// Waits until the topology ends by itself.
    ///
    /// # Errors
    /// As [`Topology::run_local`](crate::Topology::run_local).
    pub fn wait(mut self) -> Result<Report, Error> {
        let launcher = self.launcher.take().ok_or_else(Error::aborted)?;
        launcher.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.watch.aborting.store(true, Ordering::Relaxed);
        if let Some(launcher) = self.launcher.take() {
            _ = launcher.join();
        }
    }
}

impl fmt::Debug for Running {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Running").finish_non_exhaustive()
    }
}
