//! What passes between tasks, the thread that runs timely, and the one that finishes checkpoints.

use std::collections::BTreeMap;
use std::sync::OnceLock;
use std::thread::Thread;
use std::time::Instant;

use parking_lot::{Condvar, Mutex};

use crate::dataflow::{Holder, Signal};
use crate::state::Saved;

#[derive(Default)]
pub(crate) struct Progress {
    advances: Mutex<Vec<(Holder, u64)>>,
    timely_thread: OnceLock<Thread>,
    news: Mutex<News>,
    has_news: Condvar,
}

#[derive(Default)]
struct News {
    seen: Seen,
    is_new: bool,
}

/// What the thread for checkpoints knows.
#[derive(Default)]
pub(crate) struct Seen {
    frontiers: BTreeMap<Signal, u64>,
    /// From the tasks that have opened, or have saved the current epoch.
    pub saved: Vec<Saved>,
    /// How many tasks have ended well.
    pub closed: usize,
}

impl Seen {
    pub fn frontier(&self, signal: Signal) -> u64 {
        self.frontiers.get(&signal).copied().unwrap_or(0)
    }
}

impl Progress {
    /// Has the capability moved. A task calls it after its last batch before that point has been sent.
    pub fn advance(&self, holder: Holder, to: u64) {
        self.advances.lock().push((holder, to));
        self.unpark_timely();
    }

    /// The thread that calls it is the one that is unparked for more.
    pub fn take_advances(&self) -> Vec<(Holder, u64)> {
        self.timely_thread.get_or_init(std::thread::current);
        std::mem::take(&mut self.advances.lock())
    }

    fn unpark_timely(&self) {
        if let Some(thread) = self.timely_thread.get() {
            thread.unpark();
        }
    }

    pub fn note_frontier(&self, signal: Signal, frontier: u64) {
        self.tell(|seen| _ = seen.frontiers.insert(signal, frontier));
    }

    pub fn frontier(&self, signal: Signal) -> u64 {
        self.news.lock().seen.frontier(signal)
    }

    pub fn note_saved(&self, saved: Saved) {
        self.tell(|seen| seen.saved.push(saved));
    }

    pub fn note_closed(&self) {
        self.tell(|seen| seen.closed += 1);
    }

    /// Makes both threads look again, as when the worker stops.
    pub fn wake(&self) {
        self.tell(|_| ());
        self.unpark_timely();
    }

    fn tell(&self, change: impl FnOnce(&mut Seen)) {
        let mut news = self.news.lock();
        change(&mut news.seen);
        news.is_new = true;
        self.has_news.notify_one();
    }

    /// Waits for news or for the deadline, and adds the news to `seen`.
    pub fn wait(&self, seen: &mut Seen, deadline: Option<Instant>) {
        let mut news = self.news.lock();
        match deadline {
            _ if news.is_new => {}
            Some(deadline) => _ = self.has_news.wait_until(&mut news, deadline),
            None => self.has_news.wait(&mut news),
        }
        news.is_new = false;
        seen.frontiers.clone_from(&news.seen.frontiers);
        seen.closed = news.seen.closed;
        seen.saved.append(&mut news.seen.saved);
    }
}
