//! The life of a worker process.

use std::ffi::OsString;
use std::io::{self, Write};
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::channel;

use parking_lot::Mutex;
use signal_hook::consts::{SIGINT, SIGTERM};
use tuplewire_core::internal::Runtime;

use super::{News, Order, control};
use crate::graph::Plan;
use crate::worker::{self, Event, spawn};
use crate::{Error, ErrorKind};

const WORKER_MARKER: &str = "TUPLEWIRE_WORKER";

const SOCKET: &str = "TUPLEWIRE_WORKER_SOCKET";

/// A program that a bolt starts inherits the variables, and must not take them for its own.
const EXECUTABLE: &str = "TUPLEWIRE_WORKER_EXECUTABLE";

/// What the environment tells a worker.
pub(super) struct Marker {
    pub index: usize,
    pub socket: PathBuf,
}

impl Marker {
    pub fn variables(self, executable: PathBuf) -> [(&'static str, OsString); 3] {
        [(WORKER_MARKER, self.index.to_string().into()), (SOCKET, self.socket.into()), (EXECUTABLE, executable.into())]
    }

    pub fn of_this_process() -> Option<Self> {
        let marker =
            Self { index: std::env::var(WORKER_MARKER).ok()?.parse().ok()?, socket: std::env::var_os(SOCKET)?.into() };
        (std::env::var_os(EXECUTABLE)? == std::env::current_exe().ok()?).then_some(marker)
    }
}

/// Whether this process is a worker that [`Topology::run`](crate::Topology::run) started.
///
/// Use it to keep set-up that must happen once, such as opening a metrics port, to the launcher.
pub fn is_worker() -> bool {
    Marker::of_this_process().is_some()
}

tuplewire_core::generated::inventory::submit!(Runtime { crate_name: env!("CARGO_CRATE_NAME"), is_worker });

/// The first signal sets `draining`. One that finds it set ends the process.
pub(super) fn drain_on_signals(draining: &Arc<AtomicBool>) -> Result<(), Error> {
    let registered = [SIGINT, SIGTERM].into_iter().try_for_each(|signal| {
        signal_hook::flag::register_conditional_default(signal, draining.clone())?;
        signal_hook::flag::register(signal, draining.clone()).map(drop)
    });
    registered.map_err(|why: io::Error| Error::new(ErrorKind::Launch, format_args!("cannot handle signals: {why}")))
}

pub(super) fn work(marker: Marker, plan: Result<Arc<Plan>, Error>) -> ! {
    // The end of the socket tells of the launcher's death too, but not to a process that is stopped.
    #[cfg(target_os = "linux")]
    let _ = rustix::process::set_parent_process_death_signal(Some(rustix::process::Signal::KILL));
    let Ok(socket) = UnixStream::connect(&marker.socket).map(Arc::new) else { std::process::exit(1) };
    if let Err(error) = plan.and_then(|plan| serve(marker.index, plan, &socket)) {
        let _ = [News::Failed(error), News::Ended].iter().try_for_each(|news| control::send(&*socket, news));
    }
    let _ = io::stdout().flush();
    std::process::exit(0)
}

fn serve(index: usize, plan: Arc<Plan>, socket: &Arc<UnixStream>) -> Result<(), Error> {
    let (sender, events) = channel();
    let (orders, relay) = (socket.clone(), sender.clone());
    spawn("tuplewire orders".to_owned(), move || {
        while let Ok(order) = control::receive(&*orders) {
            drop(relay.send(Event::Order(order)));
        }
        std::process::exit(1);
    })?;
    // A terminal or a service manager signals the workers along with their launcher.
    let (signalled, relay) = (Arc::new(AtomicBool::new(false)), sender.clone());
    drain_on_signals(&signalled)?;
    let socket = Mutex::new(socket.clone());
    let launcher = Box::new(move |news: News| {
        if matches!(news, News::Counters(_)) && signalled.load(Ordering::Relaxed) {
            drop(relay.send(Event::Order(Order::Drain)));
        }
        drop(control::send(&**socket.lock(), &news));
    });
    worker::run(plan, index, launcher, (sender, events));
    Ok(())
}
