//! The thread beside each of the spout's tasks, for what must go on while the task is not asked for tuples: polling,
//! committing, and measuring the lag.

use std::io;
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use super::feed::Feed;
use super::lag::Lag;

/// How often it commits and measures. It looks at the polls more often if the group's heartbeat is quicker.
const INTERVAL: Duration = Duration::from_millis(500);

/// Dropping it waits for the thread, which may be waiting for one answer of the brokers.
pub(super) struct Keeper {
    running: Option<(mpsc::Sender<()>, JoinHandle<()>)>,
    lag: Arc<parking_lot::Mutex<Option<u64>>>,
}

impl Keeper {
    pub fn start(feed: Arc<Feed>) -> io::Result<Self> {
        let ((stop, stopped), lag) = (mpsc::channel(), Arc::<parking_lot::Mutex<_>>::default());
        let (pause, latest) = (feed.member.heartbeat_interval().map_or(INTERVAL, |it| it.min(INTERVAL)), lag.clone());
        let thread = thread::Builder::new().name("kafka-keeper".to_owned()).spawn(move || {
            let (mut lag, mut due) = (Lag::default(), Instant::now());
            while stopped.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) {
                let now = Instant::now();
                feed.keep(now >= due);
                if now >= due {
                    due = now + INTERVAL;
                    let measured = lag.measure(&feed, now);
                    *latest.lock() = measured;
                }
            }
        })?;
        Ok(Self { running: Some((stop, thread)), lag })
    }

    /// The lag, if it has been measured since the last call.
    pub fn take_lag(&self) -> Option<u64> {
        self.lag.lock().take()
    }
}

impl Drop for Keeper {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.running.take() {
            drop(stop);
            let _ = thread.join();
        }
    }
}
