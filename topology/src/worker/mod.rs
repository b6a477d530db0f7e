//! One worker: it joins the others, runs its share of the tasks, and reports to its launcher.

mod bell;
mod executor;
mod outbox;
mod packet;
mod switchboard;

use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

pub(crate) use bell::Bell;
pub(crate) use executor::Seat;
pub(crate) use outbox::{Outbox, WINDOW};
pub(crate) use packet::{Kind, Packet};
pub(crate) use switchboard::{Mailbox, Switchboard};

use self::executor::Executor;
use crate::graph::Plan;
use crate::launch::{Launcher, News, Order};
use crate::net::{self, Network};
use crate::observe::Snapshot;
use crate::{Error, ErrorKind};

/// How often the launcher gets counters. They are also the worker's sign of life.
pub(crate) const REPORT_INTERVAL: Duration = Duration::from_millis(250);

/// After a failure, how long tasks get to return from user code before they are left behind.
const GRACE: Duration = Duration::from_secs(1);

/// What a worker's main thread waits for.
pub(crate) enum Event {
    Order(Order),
    Failed(Error),
    ExecutorEnded,
    /// Every worker has finished, and every packet has arrived.
    NetworkEnded,
}

pub(crate) fn run(
    plan: Arc<Plan>,
    index: usize,
    launcher: Launcher,
    (sender, events): (Sender<Event>, Receiver<Event>),
) {
    let fallback_before = plan.registry.fallback_uses();
    let board = Arc::new(Switchboard::new(plan, index, launcher, sender));
    let mut worker = Worker {
        board,
        events,
        network: None,
        executors: 0,
        peers: None,
        next_report: Instant::now(),
        fallback_before,
    };
    let outcome = worker.start().and_then(|()| worker.supervise());
    worker.board.stop();
    worker.report();
    if let Err(error) = &outcome {
        worker.board.tell_launcher(News::Failed(error.clone()));
        worker.tear_down(error);
    }
    worker.board.tell_launcher(News::Ended);
}

struct Worker {
    board: Arc<Switchboard>,
    events: Receiver<Event>,
    network: Option<Network>,
    executors: usize,
    peers: Option<(Vec<String>, Vec<u8>)>,
    next_report: Instant,
    fallback_before: std::collections::BTreeMap<String, u64>,
}

impl Worker {
    fn start(&mut self) -> Result<(), Error> {
        let board = self.board.clone();
        let listener = net::listen(&board.plan)?;
        board.tell_launcher(News::Listening(listener.as_ref().map(|(_, address)| address.clone()).unwrap_or_default()));
        let (addresses, secret) = loop {
            match self.peers.take() {
                Some(peers) => break peers,
                None => self.handle_next(REPORT_INTERVAL).map(drop)?,
            }
        };
        if let Some((listener, _)) = listener {
            let sockets = net::join(&board.plan, board.index, listener, &addresses, secret, |wait| {
                self.handle_next(wait).map(drop)
            })?;
            self.network = Some(Network::start(&board, sockets, &addresses)?);
        }
        tracing::debug!(target: "tuplewire", worker = board.index, "the worker has joined its peers");
        if board.is_draining() {
            self.drain();
        }
        let flusher = board.clone();
        spawn("tuplewire flush".to_owned(), move || flusher.flush_until_stopped())?;
        for tasks in board.plan.threads_of(board.index) {
            let component = board.plan.graph.component_of(tasks[0]);
            let (board, mailboxes) =
                (board.clone(), tasks.iter().filter_map(|&task| board.mailbox(task).cloned()).collect());
            spawn(format!("{} {}", component.name, component.index_of(tasks[0])), move || {
                Executor::run(board.clone(), mailboxes);
                board.report(Event::ExecutorEnded);
            })?;
            self.executors += 1;
        }
        Ok(())
    }

    fn supervise(&mut self) -> Result<(), Error> {
        while self.executors > 0 {
            self.handle_next(REPORT_INTERVAL)?;
        }
        if let Some(network) = &self.network {
            network.close();
            while !self.handle_next(REPORT_INTERVAL)? {}
        }
        Ok(())
    }

    /// Handles one event, if it comes in time. Returns whether the network has ended.
    fn handle_next(&mut self, wait: Duration) -> Result<bool, Error> {
        if Instant::now() >= self.next_report {
            self.report();
            if self.board.is_draining() {
                self.drain();
            }
        }
        match self.events.recv_timeout(wait) {
            Ok(Event::Order(Order::Join { addresses, secret })) => self.peers = Some((addresses, secret)),
            Ok(Event::Order(Order::Drain)) => self.drain(),
            Ok(Event::Order(Order::Abort)) | Err(RecvTimeoutError::Disconnected) => return Err(Error::aborted()),
            Ok(Event::Failed(error)) => return Err(error),
            Ok(Event::ExecutorEnded) => self.executors -= 1,
            Ok(Event::NetworkEnded) => return Ok(true),
            Err(RecvTimeoutError::Timeout) => {}
        }
        Ok(false)
    }

    /// One host's signal drains the whole cluster.
    fn drain(&self) {
        self.board.drain();
        self.network.iter().for_each(Network::drain);
    }

    fn report(&mut self) {
        self.next_report = Instant::now() + REPORT_INTERVAL;
        let sent = self.network.as_ref().map_or(0, Network::bytes_sent);
        self.board.tell_launcher(News::Counters(Snapshot::of(&self.board, sent, &self.fallback_before)));
    }

    fn tear_down(&mut self, cause: &Error) {
        self.network.iter().for_each(|network| network.abort(cause));
        let deadline = Instant::now() + GRACE;
        let mut waiting = self.executors + usize::from(self.network.is_some());
        while waiting > 0
            && let Ok(event) = self.events.recv_timeout(deadline.saturating_duration_since(Instant::now()))
        {
            waiting -= usize::from(matches!(event, Event::ExecutorEnded | Event::NetworkEnded));
        }
        self.network.iter().for_each(Network::disconnect);
    }
}

pub(crate) fn spawn<T: Send + 'static>(
    name: String,
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<std::thread::JoinHandle<T>, Error> {
    let spawned = std::thread::Builder::new().name(name).spawn(work);
    spawned.map_err(|why| Error::new(ErrorKind::Launch, format_args!("cannot start a thread: {why}")))
}
