//! The outcome of one send, to wait for or to await.

use std::fmt;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};

use parking_lot::{Condvar, Mutex};

use super::RecordMetadata;
use crate::{Error, Result};

/// The first failure that nobody waited for.
pub(super) type Unseen = Arc<Mutex<Option<Error>>>;

/// A record on its way. [`wait`](Self::wait) for it, or `.await` it on any executor.
///
/// If it is dropped and the record fails, there is a warning, and [`flush`](crate::Producer::flush) returns the error.
pub struct Delivery(Arc<Slot>);

struct Slot {
    state: Mutex<State>,
    filled: Condvar,
    unseen: Unseen,
}

#[derive(Default)]
struct State {
    outcome: Option<Result<RecordMetadata>>,
    waker: Option<Waker>,
}

impl Delivery {
    /// The delivery, and what completes it.
    pub(super) fn new(unseen: Unseen) -> (Self, impl FnOnce(Result<RecordMetadata>) + Send + 'static) {
        let slot = Arc::new(Slot { state: Mutex::default(), filled: Condvar::new(), unseen });
        (Self(slot.clone()), move |outcome| {
            let filled = State { outcome: Some(outcome), waker: None };
            let State { waker, .. } = std::mem::replace(&mut *slot.state.lock(), filled);
            slot.filled.notify_one();
            if let Some(waker) = waker {
                waker.wake();
            }
        })
    }

    /// Blocks until the broker has acknowledged the record.
    ///
    /// # Errors
    /// If the broker refuses it, or has not taken it within `delivery.timeout.ms`.
    pub fn wait(self) -> Result<RecordMetadata> {
        let mut state = self.0.state.lock();
        loop {
            match state.outcome.take() {
                Some(outcome) => return outcome,
                None => self.0.filled.wait(&mut state),
            }
        }
    }
}

impl Future for Delivery {
    type Output = Result<RecordMetadata>;

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        let State { outcome, waker } = &mut *self.0.state.lock();
        *waker = Some(context.waker().clone());
        outcome.take().map_or(Poll::Pending, Poll::Ready)
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        if let Some(Err(error)) = self.state.get_mut().outcome.take() {
            self.unseen.lock().get_or_insert_with(|| {
                tuplewire_core::warn(&error);
                error
            });
        }
    }
}

impl fmt::Debug for Delivery {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Delivery").finish_non_exhaustive()
    }
}
