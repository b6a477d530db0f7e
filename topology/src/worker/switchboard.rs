//! What the threads of one worker share: a mailbox for each task, and the way to other workers.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::Sender;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use parking_lot::Mutex;

use super::{Bell, Event, Kind, Outbox, Packet};
use crate::graph::Plan;
use crate::launch::{Launcher, News};
use crate::net::Uplink;
use crate::observe::TaskMeter;
use crate::{Error, ErrorKind, TaskId};

/// How long a part-filled batch waits for company while its task is busy or blocked.
const LINGER: Duration = Duration::from_micros(400);

pub(crate) struct Switchboard {
    pub plan: Arc<Plan>,
    pub index: usize,
    pub uplink: OnceLock<Uplink>,
    mailboxes: Vec<Option<Arc<Mailbox>>>,
    launcher: Launcher,
    events: Sender<Event>,
    to_flush: Mutex<Vec<TaskId>>,
    flusher: Bell,
    draining: AtomicBool,
    stopped: AtomicBool,
}

pub(crate) struct Mailbox {
    pub task: TaskId,
    /// `None` once the task has finished.
    inbox: Mutex<Option<VecDeque<Packet>>>,
    pub outbox: Mutex<Outbox>,
    /// Shared by the tasks of one thread.
    pub bell: Arc<Bell>,
    pub meter: TaskMeter,
}

impl Mailbox {
    pub fn take(&self) -> Option<Packet> {
        self.inbox.lock().as_mut()?.pop_front()
    }

    pub fn close(&self) {
        *self.inbox.lock() = None;
    }

    /// The tuples that wait for the task.
    pub fn depth(&self) -> u64 {
        self.inbox
            .lock()
            .iter()
            .flatten()
            .filter(|packet| packet.kind == Kind::Tuples)
            .map(|packet| u64::from(packet.count))
            .sum()
    }
}

impl Switchboard {
    pub fn new(plan: Arc<Plan>, index: usize, launcher: Launcher, events: Sender<Event>) -> Self {
        let graph = &plan.graph;
        let mut mailboxes = vec![None; graph.task_count()];
        for tasks in plan.threads_of(index) {
            let bell = Arc::new(Bell::default());
            for task in tasks {
                let fed = graph.component_of(task).fed().into_iter().map(|position| &graph.components[position]);
                let outbox = Outbox::new(task, fed.flat_map(|fed| fed.tasks.iter().map(|&to| (to, fed.senders))));
                let (inbox, meter) = (Mutex::new(Some(VecDeque::new())), TaskMeter::default());
                mailboxes[task.position()] =
                    Some(Arc::new(Mailbox { task, inbox, outbox: Mutex::new(outbox), bell: bell.clone(), meter }));
            }
        }
        let (uplink, to_flush, flusher, draining, stopped) = Default::default();
        Self { plan, index, uplink, mailboxes, launcher, events, to_flush, flusher, draining, stopped }
    }

    pub fn mailbox(&self, task: TaskId) -> Option<&Arc<Mailbox>> {
        self.mailboxes.get(task.position())?.as_ref()
    }

    pub fn mailboxes(&self) -> impl Iterator<Item = &Arc<Mailbox>> {
        self.mailboxes.iter().flatten()
    }

    /// Sends a packet to its task, here or in another worker. It never blocks.
    pub fn send(&self, packet: Packet) {
        match (self.mailbox(packet.to), self.uplink.get()) {
            (None, Some(uplink)) if packet.to.position() < self.mailboxes.len() => {
                uplink.send(self.plan.worker_of(packet.to), packet)
            }
            _ => self.deliver(packet),
        }
    }

    /// Hands a packet to a task of this worker.
    pub fn deliver(&self, packet: Packet) {
        let mailbox = self.mailbox(packet.to).filter(|_| packet.from.position() < self.mailboxes.len());
        match (packet.kind, mailbox) {
            (Kind::Credit, Some(mailbox)) => {
                if mailbox.outbox.lock().credit(packet.from, packet.count, |batch| self.send(batch)) {
                    mailbox.bell.ring();
                }
            }
            (_, Some(mailbox)) => {
                if let Some(inbox) = &mut *mailbox.inbox.lock() {
                    inbox.push_back(packet);
                }
                mailbox.bell.ring();
            }
            (_, None) => self.fail(Error::new(ErrorKind::Damaged, "a packet names a task that is not here")),
        }
    }

    /// Has the task's outbox flushed soon, even if the task is then busy or blocked in user code.
    #[inline(never)]
    pub fn flush_soon(&self, task: TaskId) {
        let mut to_flush = self.to_flush.lock();
        to_flush.push(task);
        if to_flush.len() == 1 {
            self.flusher.ring();
        }
    }

    /// The flusher's thread. It sleeps while no outbox has anything.
    pub fn flush_until_stopped(&self) {
        let mut due = Vec::new();
        while !self.is_stopped() {
            self.flusher.wait(None);
            std::thread::sleep(LINGER);
            std::mem::swap(&mut due, &mut self.to_flush.lock());
            for mailbox in due.drain(..).filter_map(|task| self.mailbox(task)) {
                mailbox.outbox.lock().flush_as_requested(|packet| self.send(packet));
            }
        }
    }

    pub fn tell_launcher(&self, news: News) {
        (self.launcher)(news);
    }

    pub fn report(&self, event: Event) {
        // The worker's main thread is gone only when nothing matters any more.
        let _ = self.events.send(event);
    }

    /// Ends the run with `error`, unless it has ended already.
    pub fn fail(&self, error: Error) {
        if !self.is_stopped() {
            self.report(Event::Failed(error));
            self.stop();
        }
    }

    pub fn stop(&self) {
        self.stopped.store(true, Ordering::Release);
        self.flusher.ring();
        self.ring_all();
    }

    #[inline]
    pub fn is_stopped(&self) -> bool {
        self.stopped.load(Ordering::Acquire)
    }

    /// Stops this worker's spouts.
    pub fn drain(&self) {
        self.draining.store(true, Ordering::Relaxed);
        self.ring_all();
    }

    #[inline]
    pub fn is_draining(&self) -> bool {
        self.draining.load(Ordering::Relaxed)
    }

    fn ring_all(&self) {
        self.mailboxes().for_each(|mailbox| mailbox.bell.ring());
    }
}
