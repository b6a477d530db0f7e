//! Wakes one thread. A ring before the wait is not lost.

use std::time::Instant;

use parking_lot::{Condvar, Mutex};

#[derive(Default)]
pub(crate) struct Bell {
    rung: Mutex<bool>,
    waiter: Condvar,
}

impl Bell {
    pub fn ring(&self) {
        *self.rung.lock() = true;
        self.waiter.notify_one();
    }

    /// Returns when the bell has been rung since the last wait, or at the deadline.
    pub fn wait(&self, deadline: Option<Instant>) {
        let mut rung = self.rung.lock();
        match deadline {
            Some(deadline) => drop(self.waiter.wait_while_until(&mut rung, |rung| !*rung, deadline)),
            None => self.waiter.wait_while(&mut rung, |rung| !*rung),
        }
        *rung = false;
    }
}
