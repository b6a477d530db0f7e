//! The thread that flushes for tasks which stay in the user's code.
//!
//! A task flushes its own outbox when it has nothing to do. But it may emit and then block, so each emit asks for a
//! flush, unless a request stands already. The flush comes after a short linger, in which other tuples can join.
//!
//! A task that has sent a full batch since the last look needs little help. Its request stays, and it is looked at
//! rarely, so that a busy worker is not woken thousands of times a second.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};

use super::Mailbox;

const LINGER: Duration = Duration::from_micros(300);
const BUSY_LINGER: Duration = Duration::from_millis(5);

#[derive(Default)]
pub(super) struct Flusher {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    /// At most one for each task, since a request replaces a last look.
    looks: Vec<Look>,
    is_stopped: bool,
}

struct Look {
    mailbox: Arc<Mailbox>,
    due: Instant,
}

impl Flusher {
    #[inline(never)]
    pub fn request(&self, mailbox: &Arc<Mailbox>) {
        if !mailbox.is_flush_requested.swap(true, Ordering::SeqCst) {
            self.schedule(mailbox, Instant::now() + LINGER);
            self.changed.notify_one();
        }
    }

    fn schedule(&self, mailbox: &Arc<Mailbox>, due: Instant) {
        let looks = &mut self.state.lock().looks;
        match looks.iter_mut().find(|look| look.mailbox.task == mailbox.task) {
            Some(look) => look.due = look.due.min(due),
            None => looks.push(Look { mailbox: mailbox.clone(), due }),
        }
    }

    pub fn stop(&self) {
        self.state.lock().is_stopped = true;
        self.changed.notify_one();
    }

    /// `flush` returns whether the task has sent a full batch since the last call.
    pub fn run(&self, flush: impl Fn(&Mailbox) -> bool) {
        while let Some(mailbox) = self.next_due() {
            if flush(&mailbox) {
                self.schedule(&mailbox, Instant::now() + BUSY_LINGER);
            } else if mailbox.is_flush_requested.swap(false, Ordering::SeqCst) {
                // An emit reads the flag with no fence, so it may still find the request standing as that is withdrawn.
                // One last look is for that tuple.
                self.schedule(&mailbox, Instant::now() + LINGER);
            }
        }
    }

    fn next_due(&self) -> Option<Arc<Mailbox>> {
        let mut state = self.state.lock();
        while !state.is_stopped {
            match state.looks.iter().map(|look| look.due).enumerate().min_by_key(|(_, due)| *due) {
                Some((first, due)) if due <= Instant::now() => return Some(state.looks.swap_remove(first).mailbox),
                Some((_, due)) => _ = self.changed.wait_until(&mut state, due),
                None => self.changed.wait(&mut state),
            }
        }
        None
    }
}
