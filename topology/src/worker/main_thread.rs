//! A worker's main thread, which starts the others and watches them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use super::stalls::StallFinder;
use super::{checkpoints, progress};
use crate::Error;
use crate::checkpoint::Directory;
use crate::counters::{AllTasks, Snapshot};
use crate::dataflow::Signal;
use crate::graph::Plan;
use crate::net::{self, Link, LocalWorker, Peer};
use crate::protocol::{END, Invitation, LauncherCommand, REPORT_INTERVAL, WorkerMessage};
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
    let dropped_before = plan.registry.dropped_fields();
    let (shared, executors) = WorkerShared::new(plan, index, launcher, sender);
    let mut worker = Worker {
        shared,
        events,
        threads: 0,
        invitation: None,
        next_report: Instant::now(),
        stalls: StallFinder::default(),
        fallback_before,
        dropped_before,
    };
    let outcome = worker.join().and_then(|()| worker.start(code, executors)).and_then(|()| worker.supervise());
    worker.shared.stop();
    worker.report();
    if let Err(error) = &outcome {
        worker.shared.tell_launcher(WorkerMessage::Failed(error.clone()));
        worker.tear_down(error);
    }
    for link in worker.shared.links() {
        link.disconnect();
    }
    worker.shared.tell_launcher(WorkerMessage::Ended);
}

struct Worker {
    shared: Arc<WorkerShared>,
    events: mpsc::Receiver<Event>,
    /// Those from `spawn` that have not ended.
    threads: usize,
    invitation: Option<Invitation>,
    next_report: Instant,
    stalls: StallFinder,
    /// The registry's counts at the start.
    fallback_before: BTreeMap<String, u64>,
    dropped_before: BTreeMap<String, u64>,
}

impl Worker {
    fn join(&mut self) -> Result<(), Error> {
        let shared = self.shared.clone();
        let listener = net::listen(&shared.plan)?;
        let own_address = listener.as_ref().map(|(_, address)| address.clone()).unwrap_or_default();
        shared.tell_launcher(WorkerMessage::Listening(own_address));
        let invitation = loop {
            match self.invitation.take() {
                Some(invitation) => break invitation,
                None => self.handle_next(REPORT_INTERVAL)?,
            }
        };
        let Some((listener, _)) = listener else { return Ok(()) };
        let warn = |warning| shared.tell_launcher(WorkerMessage::Warning(warning));
        let peers = net::join(&shared.plan, shared.index, listener, &invitation, &warn, |wait| self.handle_next(wait))?;
        self.learn_versions(peers.iter().flatten().map(|(peer, _)| peer))?;
        let start_link = |(Peer { index, session, peer_timeout, .. }, socket)| {
            Link::start(format!("worker {index} ({})", invitation.addresses[index]), socket, session, peer_timeout)
        };
        shared.connect(peers.into_iter().map(|peer| peer.map(start_link).transpose()).collect::<Result<_, _>>()?);
        tracing::debug!(target: "tuplewire", worker = shared.index, "the worker has joined its peers");
        Ok(())
    }

    fn learn_versions<'p>(&self, peers: impl Iterator<Item = &'p Peer>) -> Result<(), Error> {
        let mut texts = BTreeSet::new();
        let mut names = BTreeSet::new();
        for Peer { versions, .. } in peers {
            texts.extend(versions.schema_texts.iter().cloned());
            names.extend(versions.names.iter().cloned());
        }
        texts.iter().try_for_each(|text| self.shared.plan.registry.learn(text)).map_err(Error::config)?;
        self.shared.tell_launcher(WorkerMessage::Learned(texts.into_iter().collect()));
        self.shared.mixed_types.get_or_init(|| names);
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
            let name = format!("{} {}", component.name, component.index_of(first));
            let code = code.clone();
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
            Ok(Event::Command(LauncherCommand::Join(invitation))) => self.invitation = Some(invitation),
            Ok(Event::Command(LauncherCommand::Stop(stop))) => self.shared.drain_if_allowed(stop),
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
            fallback_uses: since(&self.fallback_before, shared.plan.registry.fallback_uses()),
            dropped_fields: since(&self.dropped_before, shared.plan.registry.dropped_fields()),
            stop: shared.why_draining(),
            has_peer_failed: shared.has_peer_failed.load(Ordering::Relaxed),
            ..Snapshot::default()
        };
        for mailbox in shared.mailboxes() {
            let component = shared.plan.graph.component_of(mailbox.task);
            if !component.is_sink() {
                snapshot.add_task(component, mailbox.task, &mailbox.meter, mailbox.queued(), now);
            }
        }
        if shared.plan.options().cluster.is_some() {
            if !shared.is_stopped() {
                for link in shared.links() {
                    link.send_tasks(&snapshot.tasks);
                }
            }
            snapshot.tasks.extend(shared.other_tasks.lock().clone());
        }
        snapshot.has_opened = self.have_all_opened(&snapshot.tasks);
        shared.tell_launcher(WorkerMessage::Counters(Box::new(snapshot)));
    }

    fn have_all_opened(&self, tasks: &AllTasks) -> bool {
        let plan = &self.shared.plan;
        let options = self.shared.plan.options();
        let all = plan.graph.declared().flat_map(|component| &component.tasks);
        let mut known = all.filter(|&&task| options.cluster.is_some() || plan.worker_of(task) == self.shared.index);
        known.all(|task| tasks.get(task).is_some_and(|counts| !counts.times.whole().is_zero()))
            && (!options.has_checkpoints() || self.shared.progress.frontier(Signal::Start) == END)
    }

    fn tear_down(&mut self, cause: &Error) {
        for link in self.shared.links() {
            link.abort(cause);
        }
        let deadline = Instant::now() + GRACE;
        while self.threads > 0
            && let Ok(event) = self.events.recv_timeout(deadline.saturating_duration_since(Instant::now()))
        {
            self.threads -= usize::from(matches!(event, Event::ThreadEnded));
        }
    }
}

fn since(before: &BTreeMap<String, u64>, mut counts: BTreeMap<String, u64>) -> BTreeMap<String, u64> {
    counts.retain(|name, count| {
        *count -= before.get(name).unwrap_or(&0);
        *count > 0
    });
    counts
}
