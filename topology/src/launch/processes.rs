//! The pool whose workers are processes.
//!
//! Each is told the path of a Unix socket in a private directory. Settings and the secret go over that, and so
//! appear in no process listing.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::{UnixListener, UnixStream};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::sync::mpsc::SyncSender;
use std::sync::{Arc, OnceLock};

use tempfile::TempDir;

use super::inheritance::Inheritance;
use super::pool::{Notice, WorkerPool};
use super::{child, control, executable};
use crate::graph::Plan;
use crate::protocol::LauncherCommand;
use crate::threads::spawn;
use crate::{Error, ErrorKind, Topology};

pub(super) struct Processes {
    workers: BTreeMap<usize, Process>,
    /// Removed once all have connected, so that a launcher that is killed leaves nothing.
    sockets: Option<TempDir>,
}

struct Process {
    child: Child,
    socket: PathBuf,
    /// Set once the worker has been sent its inheritance.
    connection: Arc<OnceLock<UnixStream>>,
}

impl WorkerPool for Processes {
    const ARE_PROCESSES: bool = true;

    fn start(topology: &Topology, plan: &Arc<Plan>, notices: &SyncSender<Notice>) -> Result<Self, Error> {
        let failed =
            |why: io::Error| Error::new(ErrorKind::Launch, format_args!("cannot start the worker processes: {why}"));
        let no_socket = |why: io::Error| {
            let advice = if why.kind() == io::ErrorKind::InvalidInput { "a shorter path" } else { "another directory" };
            let place = std::env::temp_dir();
            failed(io::Error::other(format!(
                "cannot make a socket in {}: {why}; set TMPDIR to {advice}",
                place.display()
            )))
        };
        let private = std::os::unix::fs::PermissionsExt::from_mode(0o700);
        let sockets = tempfile::Builder::new().prefix("tuplewire").permissions(private).tempdir().map_err(no_socket)?;
        let inheritance = Arc::new(Inheritance::of(topology, plan));
        let mut workers = BTreeMap::new();
        for index in plan.options().own_workers() {
            let socket = sockets.path().join(index.to_string());
            let listener = UnixListener::bind(&socket).map_err(no_socket)?;
            let child = start_child(plan, index, &socket).map_err(failed)?;
            let connection = Arc::new(OnceLock::new());
            let inheritance = inheritance.clone();
            let notices = notices.clone();
            workers.insert(index, Process { child, socket, connection: connection.clone() });
            spawn(format!("tuplewire listen {index}"), move || {
                if let Ok((socket, _)) = listener.accept()
                    && control::send(&socket, &*inheritance).is_ok()
                {
                    let mut socket = io::BufReader::new(connection.get_or_init(|| socket));
                    while control::receive(&mut socket)
                        .is_ok_and(|message| notices.send((index, Some(message))).is_ok())
                    {}
                }
                let _ = notices.send((index, None));
            })?;
        }
        Ok(Self { workers, sockets: Some(sockets) })
    }

    fn command(&mut self, command: &LauncherCommand) {
        if let LauncherCommand::Join(_) = command {
            self.sockets = None;
        }
        for socket in self.workers.values().filter_map(|process| process.connection.get()) {
            let _ = control::send(socket, command);
        }
    }

    fn kill(&mut self, worker: usize) {
        if let Some(process) = self.workers.get_mut(&worker) {
            let _ = process.child.kill();
        }
    }

    fn reap(&mut self) {
        for process in self.workers.values_mut().filter(|process| process.connection.get().is_none()) {
            if !matches!(process.child.try_wait(), Ok(None)) {
                process.release_listener();
            }
        }
    }

    fn exit_status(&mut self, worker: usize) -> String {
        let Some(Process { child, .. }) = self.workers.get_mut(&worker) else { return String::new() };
        // A process that is on its way out keeps its own status.
        let _ = child.kill();
        child.wait().map_or_else(|why| why.to_string(), |status| format!("process {}, {status}", child.id()))
    }
}

fn start_child(plan: &Plan, index: usize, socket: &Path) -> io::Result<Child> {
    let mut arguments = std::env::args_os();
    let mut command = Command::new(executable::path()?);
    command.envs(plan.config.worker_env.iter().map(|(name, value)| (name, OsStr::from_bytes(&value.0))));
    command.arg0(arguments.next().unwrap_or_default()).args(arguments).envs(child::variables(index, socket)?).spawn()
}

impl Process {
    /// Its thread then reports it gone, after whatever the process did say.
    fn release_listener(&self) {
        let _ = UnixStream::connect(&self.socket);
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = (self.child.kill(), self.child.wait());
        self.release_listener();
    }
}
