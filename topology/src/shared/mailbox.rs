//! What other threads can reach of one task.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::task::Wake;

use crossbeam_utils::sync::Unparker;
use parking_lot::Mutex;

use crate::TaskId;
use crate::counters::TaskMeter;
use crate::protocol::{Content, Input, Outbox, Packet};

pub(crate) struct Mailbox {
    pub task: TaskId,
    /// `None` once the task has finished.
    inbox: Mutex<Option<VecDeque<Input>>>,
    pub(super) outbox: Mutex<Outbox>,
    /// The task's thread, which it may share with others.
    thread: Unparker,
    is_woken: AtomicBool,
    /// Whether the flusher will look at the outbox.
    pub(super) is_flush_requested: AtomicBool,
    /// The number of inputs that a bolt holds.
    pub held: AtomicUsize,
    /// With event time, how many of them hold the frontier of its output at each time.
    pub held_times: Mutex<BTreeMap<i64, usize>>,
    pub meter: TaskMeter,
}

impl Mailbox {
    pub(super) fn new(task: TaskId, thread: Unparker) -> Self {
        Self {
            task,
            inbox: Mutex::new(Some(VecDeque::new())),
            outbox: Mutex::new(Outbox::new(task)),
            thread,
            is_woken: AtomicBool::new(false),
            is_flush_requested: AtomicBool::new(false),
            held: AtomicUsize::new(0),
            held_times: Mutex::default(),
            meter: TaskMeter::default(),
        }
    }

    /// [`unpark`](Self::unpark) must follow.
    pub fn put(&self, input: Input) {
        if let Some(inbox) = &mut *self.inbox.lock() {
            inbox.push_back(input);
        }
    }

    pub fn take(&self) -> Option<Input> {
        self.inbox.lock().as_mut()?.pop_front()
    }

    pub fn close(&self) {
        *self.inbox.lock() = None;
    }

    /// The tuples that wait for the task.
    pub fn queued(&self) -> u64 {
        let tuples = |input: &Input| match input {
            Input::Packet(Packet { content: Content::Tuples { batch, .. }, .. }) => u64::from(batch.tuples),
            _ => 0,
        };
        self.inbox.lock().iter().flatten().map(tuples).sum()
    }

    /// Gives the task another turn.
    pub fn unpark(&self) {
        self.thread.unpark();
    }

    /// Whether the task should end its turn, because it has been woken or its worker stops.
    #[inline]
    pub fn is_woken(&self) -> bool {
        self.is_woken.load(Ordering::Relaxed)
    }

    pub fn take_is_woken(&self) -> bool {
        self.is_woken() && self.is_woken.swap(false, Ordering::Acquire)
    }
}

impl Wake for Mailbox {
    fn wake(self: Arc<Self>) {
        self.wake_by_ref();
    }

    fn wake_by_ref(self: &Arc<Self>) {
        self.is_woken.swap(true, Ordering::Release);
        self.unpark();
    }
}
