//! The ways to run a topology.

use std::sync::atomic::{AtomicBool, Ordering};

use super::pool::Threads;
use super::processes::Processes;
use super::supervisor::Supervisor;
use super::{Running, child, is_worker};
use crate::{Config, Error, ErrorKind, Report, Topology};

impl Topology {
    /// Runs the topology in worker processes until its spouts are done, or until Ctrl-C or SIGTERM
    /// has drained it.
    ///
    /// A worker is this executable again, with the same arguments. So the code before this call
    /// runs in every process, and in a worker the call never returns. The workers use the launcher's
    /// config and settings, apart from a registry that the config was given.
    ///
    /// # Errors
    /// With the first cause, if a task fails, a worker dies or the config cannot be used; no worker
    /// is left then. Also on a second call, and under the test harness: use [`run_local`](Self::run_local).
    pub fn run(&self, config: Config) -> Result<Report, Error> {
        static HAS_RUN: AtomicBool = AtomicBool::new(false);
        let misuse = |why: &str| {
            Err(Error::new(ErrorKind::Launch, format_args!("{why}; use `run_local`, whose workers are threads")))
        };
        if is_under_test_harness() {
            return misuse("`run` starts this executable again, which would run all the tests again");
        }
        if HAS_RUN.swap(true, Ordering::Relaxed) {
            return misuse("`run` works once in a program, because its workers never get past the first call");
        }
        if is_worker() {
            child::work(self, config);
        }
        let supervisor = Supervisor::new(self, config)?;
        let request = supervisor.watch().stop.clone();
        request.follow_signals(supervisor.options())?;
        let outcome = supervisor.run::<Processes>();
        // From here on, a signal ends the program as it usually does.
        request.make();
        outcome
    }

    /// As [`run`](Self::run), with the workers as threads that are joined by loopback TCP. For tests.
    ///
    /// # Errors
    /// With the first cause, if a task fails or the config cannot be used.
    pub fn run_local(&self, config: Config) -> Result<Report, Error> {
        Supervisor::new(self, config)?.run::<Threads>()
    }

    /// As [`run_local`](Self::run_local), in the background.
    ///
    /// # Errors
    /// If the config cannot be used.
    pub fn start_local(&self, config: Config) -> Result<Running, Error> {
        Running::start(Supervisor::new(self, config)?)
    }
}

/// Cargo names a test executable with a hash, and the harness runs each test on a thread of its own.
fn is_under_test_harness() -> bool {
    let is_hashed = |path: std::path::PathBuf| {
        let hash = path.file_stem()?.to_str()?.rsplit_once('-')?.1;
        Some(hash.len() == 16 && hash.bytes().all(|byte| byte.is_ascii_hexdigit()))
    };
    std::thread::current().name() != Some("main") && std::env::current_exe().ok().and_then(is_hashed) == Some(true)
}
