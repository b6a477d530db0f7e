//! The crew whose workers are processes.
//!
//! Each is told the path of a Unix socket in a private directory. Orders, the secret among them, go
//! over that, and so appear in no process listing.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::{UnixListener, UnixStream};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command};
use std::sync::mpsc::Sender;
use std::sync::{Arc, OnceLock};

use tempfile::TempDir;

use super::child::Marker;
use super::crew::{Crew, Notice, own_workers};
use super::{Order, control};
use crate::graph::Plan;
use crate::worker::spawn;
use crate::{Error, ErrorKind};

pub(super) struct Processes {
    workers: BTreeMap<usize, Process>,
    /// Removed once all have connected, so that a launcher that is killed leaves nothing.
    sockets: Option<TempDir>,
}

struct Process {
    child: Child,
    socket: PathBuf,
    connection: Arc<OnceLock<UnixStream>>,
}

impl Processes {
    pub fn start(plan: &Arc<Plan>, notices: &Sender<Notice>) -> Result<Self, Error> {
        let failed =
            |why: io::Error| Error::new(ErrorKind::Launch, format_args!("cannot start the worker processes: {why}"));
        let private = std::os::unix::fs::PermissionsExt::from_mode(0o700);
        let sockets = tempfile::Builder::new().prefix("tuplewire").permissions(private).tempdir().map_err(failed)?;
        let mut workers = BTreeMap::new();
        for index in own_workers(plan) {
            let socket = sockets.path().join(index.to_string());
            let listener = UnixListener::bind(&socket).map_err(failed)?;
            let child = start_child(plan, Marker { index, socket: socket.clone() }).map_err(failed)?;
            let (connection, notices) = (Arc::new(OnceLock::new()), notices.clone());
            workers.insert(index, Process { child, socket, connection: connection.clone() });
            spawn(format!("tuplewire listen {index}"), move || {
                if let Ok((socket, _)) = listener.accept() {
                    let mut socket = io::BufReader::new(connection.get_or_init(|| socket));
                    while control::receive(&mut socket).is_ok_and(|news| notices.send((index, Some(news))).is_ok()) {}
                }
                drop(notices.send((index, None)));
            })?;
        }
        Ok(Self { workers, sockets: Some(sockets) })
    }
}

fn start_child(plan: &Plan, marker: Marker) -> io::Result<Child> {
    let executable = std::env::current_exe()?;
    let mut arguments = std::env::args_os();
    let mut command = Command::new(&executable);
    command.envs(plan.config.worker_env.iter().map(|(name, value)| (name, OsStr::from_bytes(&value.0))));
    command.arg0(arguments.next().unwrap_or_default()).args(arguments).envs(marker.variables(executable)).spawn()
}

impl Crew for Processes {
    fn order(&mut self, order: &Order) {
        if let Order::Join { .. } = order {
            self.sockets = None;
        }
        for process in self.workers.values_mut() {
            match (process.connection.get(), order) {
                (Some(socket), _) => drop(control::send(socket, order)),
                (None, Order::Abort) => drop(process.child.kill()),
                (None, _) => {}
            }
        }
    }

    fn patrol(&mut self) {
        for process in self.workers.values_mut().filter(|process| process.connection.get().is_none()) {
            if !matches!(process.child.try_wait(), Ok(None)) {
                process.release_listener();
            }
        }
    }

    fn fate(&mut self, worker: usize) -> String {
        let Some(Process { child, .. }) = self.workers.get_mut(&worker) else { return String::new() };
        // A process that is on its way out keeps its own status.
        let _ = child.kill();
        child.wait().map_or_else(|why| why.to_string(), |status| format!("process {}, {status}", child.id()))
    }
}

impl Process {
    /// Its thread then reports it gone, after whatever the process did say.
    fn release_listener(&self) {
        drop(UnixStream::connect(&self.socket));
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = (self.child.kill(), self.child.wait());
        self.release_listener();
    }
}
