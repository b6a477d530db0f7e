//! The way of a packet to its task, and the flags that end a worker's run.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::Sender;
use std::sync::{Arc, OnceLock};
use std::task::Wake;

use crossbeam_utils::sync::Parker;
use parking_lot::Mutex;
use smallvec::SmallVec;

use super::flusher::Flusher;
use super::progress::Progress;
use super::{Engine, Mailbox};
use crate::checkpoint::Resume;
use crate::counters::{AllTasks, Stop};
use crate::graph::Plan;
use crate::net::{Link, LocalWorker};
use crate::protocol::{Content, Expiry, Input, LauncherCommand, Outbox, Packet, WorkerMessage};
use crate::{Error, ErrorKind, TaskId};

/// Takes a worker's message to its launcher. It waits while the launcher is behind.
pub(crate) type TellLauncher = Box<dyn Fn(WorkerMessage) + Send + Sync>;

/// What a worker's main thread waits for.
pub(crate) enum Event {
    Command(LauncherCommand),
    Failed(Error),
    /// [`WorkerShared::resume`] is set, so the tasks can open.
    Resumed,
    /// An executor's thread, that of the dataflow, or that for checkpoints.
    ThreadEnded,
}

pub(crate) struct WorkerShared {
    pub plan: Arc<Plan>,
    pub index: usize,
    pub expiry: Expiry,
    pub progress: Progress,
    /// With checkpoints, it is set before any task opens.
    pub resume: OnceLock<Arc<Resume>>,
    /// The types of which another worker sends another version.
    pub mixed_types: OnceLock<BTreeSet<String>>,
    /// The latest counters of the other hosts' tasks.
    pub other_tasks: Mutex<AllTasks>,
    /// Set if another engine runs the task.
    pub engine: OnceLock<Arc<dyn Engine>>,
    /// For each task of the topology, if it is here.
    mailboxes: Vec<Option<Arc<Mailbox>>>,
    /// For each worker but this one.
    links: OnceLock<Vec<Option<Arc<Link>>>>,
    flusher: Flusher,
    launcher: TellLauncher,
    events: Sender<Event>,
    is_draining: AtomicBool,
    /// It is held while the other workers are told.
    stop: Mutex<Option<Stop>>,
    pub has_peer_failed: AtomicBool,
    /// Whether the launcher can still start a drain. It is held while it does.
    may_drain: Mutex<bool>,
    is_stopped: AtomicBool,
}

/// The tasks of one thread, and what that sleeps on.
pub(crate) struct TaskGroup {
    pub parker: Parker,
    pub mailboxes: Vec<Arc<Mailbox>>,
}

/// Who has been given a packet, and does not know yet.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Addressee {
    Task(TaskId),
    Worker(usize),
}

impl WorkerShared {
    /// Also returns the tasks of each thread that is to run any.
    pub fn new(
        plan: Arc<Plan>,
        index: usize,
        launcher: TellLauncher,
        events: Sender<Event>,
    ) -> (Arc<Self>, Vec<TaskGroup>) {
        let mut mailboxes = vec![None; plan.graph.tasks().len()];
        let mut threads = Vec::new();
        for tasks in plan.threads_of(index) {
            let parker = Parker::new();
            let own: Vec<_> =
                tasks.iter().map(|&task| Arc::new(Mailbox::new(task, parker.unparker().clone()))).collect();
            for mailbox in &own {
                mailboxes[mailbox.task.position()] = Some(mailbox.clone());
            }
            threads.push(TaskGroup { parker, mailboxes: own });
        }
        let shared = Self {
            expiry: Expiry::new(&plan.graph),
            progress: Progress::default(),
            resume: OnceLock::new(),
            engine: OnceLock::new(),
            other_tasks: Mutex::default(),
            mixed_types: OnceLock::new(),
            plan,
            index,
            mailboxes,
            links: OnceLock::new(),
            flusher: Flusher::default(),
            launcher,
            events,
            is_draining: AtomicBool::new(false),
            stop: Mutex::new(None),
            has_peer_failed: AtomicBool::new(false),
            may_drain: Mutex::new(true),
            is_stopped: AtomicBool::new(false),
        };
        (Arc::new(shared), threads)
    }

    /// It is 0 without checkpoints.
    pub fn first_epoch(&self) -> u64 {
        self.resume.get().map_or(0, |resume| resume.first_epoch)
    }

    pub fn mailbox(&self, task: TaskId) -> Option<&Arc<Mailbox>> {
        self.mailboxes.get(task.position())?.as_ref()
    }

    pub fn mailboxes(&self) -> impl Iterator<Item = &Arc<Mailbox>> {
        self.mailboxes.iter().flatten()
    }

    /// Call it once, before any task runs or any link is read.
    pub fn connect(&self, links: Vec<Option<Arc<Link>>>) {
        self.links.get_or_init(|| links);
        if let Some(stop) = self.why_draining() {
            for link in self.links() {
                link.stop(stop);
            }
        }
    }

    pub fn links_by_worker(&self) -> &[Option<Arc<Link>>] {
        self.links.get().map_or(&[], Vec::as_slice)
    }

    pub fn links(&self) -> impl Iterator<Item = &Arc<Link>> {
        self.links_by_worker().iter().flatten()
    }

    /// Runs `act` on a task's outbox, and sends its packets. They are queued under the lock, which keeps them in order.
    /// Threads are woken and sockets written after it, so that nobody waits for the lock meanwhile.
    /// The exception is a local credit, which is handled at once under the lock of a task upstream too. Nothing takes
    /// the lock of one downstream.
    #[inline]
    pub fn with_outbox<T>(&self, mailbox: &Mailbox, act: impl FnOnce(&mut Outbox, &mut dyn FnMut(Packet)) -> T) -> T {
        let mut addressees = SmallVec::<[Addressee; 8]>::new();
        let value = act(&mut mailbox.outbox.lock(), &mut |packet| addressees.extend(self.enqueue(packet)));
        for &addressee in &addressees {
            self.notify(addressee);
        }
        value
    }

    /// Sends a packet to its task, here or in another worker. It never blocks.
    pub fn send(&self, packet: Packet) {
        if let Some(addressee) = self.enqueue(packet) {
            self.notify(addressee);
        }
    }

    fn enqueue(&self, packet: Packet) -> Option<Addressee> {
        let Some(mailbox) = self.mailbox(packet.to) else {
            // An anchor that came over a link can name any task.
            let worker = self.plan.graph.has(packet.to).then(|| self.plan.worker_of(packet.to))?;
            self.links_by_worker().get(worker)?.as_ref()?.enqueue(packet);
            return Some(Addressee::Worker(worker));
        };
        let is_to_wake = match packet.content {
            Content::Credit { batch_size } => {
                self.with_outbox(mailbox, |outbox, send| outbox.credit(packet.from, batch_size, send))
            }
            Content::Expired { root } => {
                self.expiry.note(root);
                false
            }
            Content::Tuples { .. } | Content::Acks(_) | Content::Failure { .. } => {
                mailbox.put(Input::Packet(packet));
                true
            }
        };
        is_to_wake.then_some(Addressee::Task(mailbox.task))
    }

    fn notify(&self, addressee: Addressee) {
        match addressee {
            Addressee::Task(task) if let Some(mailbox) = self.mailbox(task) => mailbox.unpark(),
            Addressee::Worker(worker) if let Some(link) = &self.links_by_worker()[worker] => link.flush(),
            _ => {}
        }
    }

    /// Has the task's outbox flushed soon, even if the task is then busy or blocked in the user's code.
    #[inline(always)]
    pub fn flush_soon(&self, mailbox: &Arc<Mailbox>) {
        if !mailbox.is_flush_requested.load(Ordering::Relaxed) {
            self.flusher.request(mailbox);
        }
    }

    /// The flusher's thread. It sleeps while no outbox has anything.
    pub fn flush_until_stopped(&self) {
        self.flusher.run(|mailbox| {
            self.with_outbox(mailbox, |outbox, send| {
                outbox.flush_for_task(send);
                outbox.take_has_sent_full_batch()
            })
        });
    }

    pub fn tell_launcher(&self, message: WorkerMessage) {
        (self.launcher)(message);
    }

    pub fn tell_main_thread(&self, event: Event) {
        // The worker's main thread is gone only when nothing matters any more.
        let _ = self.events.send(event);
    }

    pub fn fail_task(&self, task: TaskId, cause: String) {
        self.fail(self.plan.graph.task_error(task, cause));
    }

    /// Ends every task's turns, without `finish`.
    pub fn stop(&self) {
        self.is_stopped.store(true, Ordering::Release);
        self.flusher.stop();
        self.progress.wake();
        self.mailboxes().for_each(Wake::wake_by_ref);
    }

    pub fn drain_if_allowed(&self, stop: Stop) {
        let may_drain = self.may_drain.lock();
        if *may_drain || self.is_draining() {
            self.drain(stop);
        }
    }

    /// From now on, only a drain that another worker has begun counts.
    pub fn allow_no_drain(&self) {
        *self.may_drain.lock() = false;
    }

    pub fn why_draining(&self) -> Option<Stop> {
        *self.stop.lock()
    }

    #[inline]
    pub fn is_draining(&self) -> bool {
        self.is_draining.load(Ordering::Acquire)
    }
}

impl LocalWorker for WorkerShared {
    fn plan(&self) -> &Plan {
        &self.plan
    }

    fn index(&self) -> usize {
        self.index
    }

    fn deliver(&self, packet: Packet) {
        if self.mailbox(packet.to).is_some() && self.plan.graph.has(packet.from) {
            self.send(packet);
        } else {
            self.fail(Error::new(ErrorKind::Damaged, "a packet names a task that is not here"));
        }
    }

    /// Stops the spouts of all workers. The others are told before any spout here can end, so a bolt that finishes
    /// because of the drain knows of it, wherever it is.
    fn drain(&self, stop: Stop) {
        let mut known = self.stop.lock();
        if *known < Some(stop) {
            *known = Some(stop);
            for link in self.links() {
                link.stop(stop);
            }
            self.is_draining.store(true, Ordering::Release);
            for mailbox in self.mailboxes() {
                mailbox.unpark();
            }
        }
    }

    fn note_tasks(&self, of_another_host: AllTasks) {
        let is_elsewhere = |(task, _): &(TaskId, _)| self.plan.graph.has(*task) && self.mailbox(*task).is_none();
        self.other_tasks.lock().extend(of_another_host.into_iter().filter(is_elsewhere));
    }

    fn fail(&self, error: Error) {
        if !self.is_stopped() {
            self.tell_main_thread(Event::Failed(error));
            self.stop();
        }
    }

    fn fail_for_peer(&self, error: Error) {
        self.has_peer_failed.fetch_or(!self.is_stopped(), Ordering::Relaxed);
        self.fail(error);
    }

    #[inline]
    fn is_stopped(&self) -> bool {
        self.is_stopped.load(Ordering::Acquire)
    }
}
