//! A worker's main thread, which starts the others and watches them.

use std::collections::BTreeMap;
use std::net::TcpStream;
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use super::stalls::StallFinder;
use super::{checkpoints, progress};
use crate::Error;
use crate::checkpoint::Directory;
use crate::counters::Snapshot;
use crate::graph::Plan;
use crate::net::{self, Link, LocalWorker};
use crate::protocol::{LauncherCommand, REPORT_INTERVAL, WorkerMessage};
use crate::shared::{Event, TaskGroup, TellLauncher, WorkerShared};
use crate::task::{Code, run_executor};
use crate::threads::spawn;

/// After a failure, how long tasks get to return from the user's code before they are left behind.
const GRACE: Duration = Duration::from_secs(1);

/// `events` is the channel on which the launcher's commands arrive.
pub(crate) fn run(
    plan: Arc<Plan>,
    code: &Arc<Code>,
    index: usize,
    launcher: TellLauncher,
    (sender, events): (Sender<Event>, mpsc::Receiver<Event>),
) {
    let fallback_before = plan.registry.fallback_uses();
    let (shared, executors) = WorkerShared::new(plan, index, launcher, sender);
    let mut worker = Worker {
        shared,
        events,
        threads: 0,
        peers: None,
        next_report: Instant::now(),
        stalls: StallFinder::default(),
        fallback_before,
    };
    let outcome = worker.join().and_then(|()| worker.start(code, executors)).and_then(|()| worker.supervise());
    worker.shared.stop();
    worker.report();
    if let Err(error) = &outcome {
        worker.shared.tell_launcher(WorkerMessage::Failed(error.clone()));
        worker.tear_down(error);
    }
    worker.shared.links().for_each(|link| link.disconnect());
    worker.shared.tell_launcher(WorkerMessage::Ended);
}

struct Worker {
    shared: Arc<WorkerShared>,
    events: mpsc::Receiver<Event>,
    /// Those from `spawn` that have not ended.
    threads: usize,
    /// The addresses and the secret, once the launcher has sent them.
    peers: Option<(Vec<String>, Vec<u8>)>,
    next_report: Instant,
    stalls: StallFinder,
    fallback_before: BTreeMap<String, u64>,
}

impl Worker {
    fn join(&mut self) -> Result<(), Error> {
        let shared = self.shared.clone();
        let listener = net::listen(&shared.plan)?;
        let own_address = listener.as_ref().map(|(_, address)| address.clone()).unwrap_or_default();
        shared.tell_launcher(WorkerMessage::Listening(own_address));
        let (addresses, secret) = loop {
            match self.peers.take() {
                Some(peers) => break peers,
                None => self.handle_next(REPORT_INTERVAL)?,
            }
        };
        let Some((listener, _)) = listener else { return Ok(()) };
        let sockets =
            net::join(&shared.plan, shared.index, listener, &addresses, secret, |wait| self.handle_next(wait))?;
        let start_link = |index: usize, socket: TcpStream| {
            Link::start(format!("worker {index} ({})", addresses[index]), socket, shared.plan.options().peer_timeout)
        };
        let links =
            sockets.into_iter().enumerate().map(|(index, socket)| socket.map(|it| start_link(index, it)).transpose());
        shared.connect(links.collect::<Result<_, _>>()?);
        tracing::debug!(target: "tuplewire", worker = shared.index, "the worker has joined its peers");
        Ok(())
    }

    fn start(&mut self, code: &Arc<Code>, executors: Vec<TaskGroup>) -> Result<(), Error> {
        self.shared.tell_launcher(WorkerMessage::Started);
        self.spawn("tuplewire timely", progress::run)?;
        if let Some(directory) = self.shared.plan.options().checkpoint_dir.clone() {
            self.spawn("tuplewire checkpoints", |shared| checkpoints::run(shared, Directory(directory)))?;
            while self.shared.resume.get().is_none() {
                self.handle_next(REPORT_INTERVAL)?;
            }
        }
        let shared = self.shared.clone();
        spawn("tuplewire flush", move || shared.flush_until_stopped())?;
        for tasks in executors {
            let first = tasks.mailboxes[0].task;
            let component = self.shared.plan.graph.component_of(first);
            let (name, code) = (format!("{} {}", component.name, component.index_of(first)), code.clone());
            self.spawn(name, move |shared| {
                run_executor(shared, &code, tasks);
                Ok(())
            })?;
        }
        Ok(())
    }

    /// Starts a thread that the worker waits for, and whose error ends the run.
    fn spawn(
        &mut self,
        name: impl Into<String>,
        work: impl FnOnce(&Arc<WorkerShared>) -> Result<(), Error> + Send + 'static,
    ) -> Result<(), Error> {
        let shared = self.shared.clone();
        spawn(name, move || {
            if let Err(error) = work(&shared) {
                shared.fail(error);
            }
            shared.tell_main_thread(Event::ThreadEnded);
        })?;
        self.threads += 1;
        Ok(())
    }

    fn supervise(&mut self) -> Result<(), Error> {
        while self.threads > 0 {
            self.handle_next(self.next_report.saturating_duration_since(Instant::now()))?;
        }
        Ok(())
    }

    /// Handles one event, if it comes in time.
    fn handle_next(&mut self, wait: Duration) -> Result<(), Error> {
        match self.events.recv_timeout(wait) {
            Ok(Event::Command(LauncherCommand::Join { addresses, secret })) => self.peers = Some((addresses, secret)),
            Ok(Event::Command(LauncherCommand::Drain)) => self.shared.drain_if_allowed(),
            Ok(Event::Command(LauncherCommand::Abort)) | Err(RecvTimeoutError::Disconnected) => {
                return Err(Error::aborted());
            }
            Ok(Event::Failed(error)) => return Err(error),
            Ok(Event::ThreadEnded) => self.threads -= 1,
            Ok(Event::Resumed) | Err(RecvTimeoutError::Timeout) => {}
        }
        if Instant::now() >= self.next_report {
            self.report();
        }
        Ok(())
    }

    fn report(&mut self) {
        let (shared, now) = (&self.shared, Instant::now());
        self.next_report = now + REPORT_INTERVAL;
        let mut snapshot = Snapshot {
            stalls: self.stalls.look(shared, now),
            bytes_sent: shared.links().map(|link| link.bytes_sent()).sum(),
            fallback_uses: shared.plan.registry.fallback_uses(),
            is_drained: shared.is_draining(),
            ..Snapshot::default()
        };
        snapshot.fallback_uses.retain(|name, uses| {
            *uses -= self.fallback_before.get(name).unwrap_or(&0);
            *uses > 0
        });
        for mailbox in shared.mailboxes() {
            let component = shared.plan.graph.component_of(mailbox.task);
            if !component.is_sink() {
                snapshot.add_task(component, &mailbox.meter, mailbox.queued());
            }
        }
        shared.tell_launcher(WorkerMessage::Counters(snapshot));
    }

    fn tear_down(&mut self, cause: &Error) {
        self.shared.links().for_each(|link| link.abort(cause));
        let deadline = Instant::now() + GRACE;
        while self.threads > 0
            && let Ok(event) = self.events.recv_timeout(deadline.saturating_duration_since(Instant::now()))
        {
            self.threads -= usize::from(matches!(event, Event::ThreadEnded));
        }
    }
}
