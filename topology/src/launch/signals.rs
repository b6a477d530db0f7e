//! The request to stop a run, from a signal or from the program.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

use crate::config::Options;
use crate::counters::Stop;
use crate::{Error, ErrorKind};

#[derive(Clone, Default)]
pub(super) struct StopRequest {
    is_made: Arc<AtomicBool>,
    is_only_for_this_host: Arc<AtomicBool>,
}

impl StopRequest {
    /// The first signal makes the request. One that finds it made ends the process.
    pub fn follow_signals(&self, options: &Options) -> Result<(), Error> {
        let registered = [SIGINT, SIGTERM].into_iter().try_for_each(|signal| {
            flag::register_conditional_default(signal, self.is_made.clone())?;
            if signal == SIGTERM && options.leave_on_sigterm {
                flag::register(signal, self.is_only_for_this_host.clone())?;
            }
            flag::register(signal, self.is_made.clone()).map(drop)
        });
        registered.map_err(|why: io::Error| Error::new(ErrorKind::Launch, format_args!("cannot handle signals: {why}")))
    }

    pub fn make(&self) {
        self.is_made.store(true, Ordering::SeqCst);
    }

    pub fn get(&self) -> Option<Stop> {
        let kind = || if self.is_only_for_this_host.load(Ordering::SeqCst) { Stop::Leave } else { Stop::Drain };
        self.is_made.load(Ordering::SeqCst).then(kind)
    }
}
