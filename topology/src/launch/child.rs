//! The life of a worker process.

use std::ffi::OsString;
use std::io::{self, Write};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::channel;
use std::sync::{Arc, LazyLock};

use parking_lot::Mutex;
use tuplewire_core::internal::Runtime;

use super::inheritance::Inheritance;
use super::signals::StopRequest;
use super::{control, executable};
use crate::protocol::{LauncherCommand, WorkerMessage};
use crate::shared::Event;
use crate::threads::spawn;
use crate::{Config, Error, Topology, worker};

const INDEX: &str = "TUPLEWIRE_WORKER";
const SOCKET: &str = "TUPLEWIRE_WORKER_SOCKET";

/// A program that a bolt starts inherits the variables, and must not take them for its own.
const EXECUTABLE: &str = "TUPLEWIRE_WORKER_EXECUTABLE";

/// The environment that makes a process a worker.
pub(super) fn variables(index: usize, socket: &Path) -> io::Result<[(&'static str, OsString); 3]> {
    Ok([(INDEX, index.to_string().into()), (SOCKET, socket.into()), (EXECUTABLE, executable::identity()?.into())])
}

fn own_index() -> Option<usize> {
    let index = std::env::var(INDEX).ok()?.parse().ok()?;
    (std::env::var(EXECUTABLE).ok()? == executable::identity().ok()?).then_some(index)
}

/// Whether this process is a worker that [`Topology::run`](crate::Topology::run) started.
///
/// Use it to keep set-up that must happen once, such as opening a metrics port, to the launcher.
pub fn is_worker() -> bool {
    own_index().is_some()
}

tuplewire_core::generated::inventory::submit!(Runtime {
    crate_name: env!("CARGO_CRATE_NAME"),
    is_worker,
    launchers_copy
});

struct Launcher {
    index: usize,
    socket: UnixStream,
    inheritance: Inheritance,
}

static LAUNCHER: LazyLock<Option<Launcher>> = LazyLock::new(|| {
    let index = own_index()?;
    // The end of the socket tells of the launcher's death too, but not to a process that is stopped.
    #[cfg(target_os = "linux")]
    let _ = rustix::process::set_parent_process_death_signal(Some(rustix::process::Signal::KILL));
    let socket = UnixStream::connect(std::env::var_os(SOCKET)?).ok()?;
    Some(Launcher { index, inheritance: control::receive(&socket).ok()?, socket })
});

/// A task that reads a file wants what is there now.
static HAS_REACHED_RUN: AtomicBool = AtomicBool::new(false);

fn launchers_copy(path: &Path) -> Option<String> {
    let launcher = LAUNCHER.as_ref().filter(|_| !HAS_REACHED_RUN.load(Ordering::Relaxed))?;
    launcher.inheritance.files.get(path.as_os_str().as_encoded_bytes()).cloned()
}

pub(super) fn work(topology: &Topology, config: Config) -> ! {
    HAS_REACHED_RUN.store(true, Ordering::Relaxed);
    let Some(launcher) = &*LAUNCHER else { std::process::exit(1) };
    if let Err(error) = serve(launcher, topology, config) {
        for message in [WorkerMessage::Failed(error), WorkerMessage::Ended] {
            let _ = control::send(&launcher.socket, &message);
        }
    }
    let _ = io::stdout().flush();
    std::process::exit(0)
}

fn serve(launcher: &'static Launcher, topology: &Topology, config: Config) -> Result<(), Error> {
    let plan = Arc::new(launcher.inheritance.plan(launcher.index, topology, config)?);
    let (sender, events) = channel();
    let commands = sender.clone();
    spawn("tuplewire commands", move || {
        while let Ok(command) = control::receive(&launcher.socket) {
            let _ = commands.send(Event::Command(command));
        }
        std::process::exit(1);
    })?;
    // A terminal or a service manager signals the workers along with their launcher.
    let request = StopRequest::default();
    request.follow_signals(plan.options())?;
    let socket = Mutex::new(&launcher.socket);
    let commands = sender.clone();
    let tell_launcher = Box::new(move |message: WorkerMessage| {
        if let (WorkerMessage::Counters(_), Some(stop)) = (&message, request.get()) {
            let _ = commands.send(Event::Command(LauncherCommand::Stop(stop)));
        }
        let _ = control::send(*socket.lock(), &message);
    });
    worker::run(plan, &topology.code, launcher.index, tell_launcher, (sender, events));
    Ok(())
}
