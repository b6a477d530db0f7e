//! The thread beside each of the spout's tasks, for what must go on while the task is not asked for tuples: polling,
//! committing, and measuring the lag.

use std::io;
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use tuplewire_topology::Task;

use super::feed::Feed;
use super::lag::Lag;

/// How often it commits and measures. It looks at the polls more often if the group's heartbeat is quicker.
const INTERVAL: Duration = Duration::from_millis(500);

/// How long it waits between two questions whether the brokers answer.
const QUESTION_INTERVAL: Duration = Duration::from_secs(1);

/// Dropping it waits for the thread, which may be waiting for one answer of the brokers.
pub(super) struct Poller {
    running: Option<(mpsc::Sender<()>, JoinHandle<()>)>,
}

impl Poller {
    /// The lag is reported for `task`.
    pub fn start(feed: Arc<Feed>, task: Option<Task>) -> io::Result<Self> {
        let (stop, stopped) = mpsc::channel();
        let pause = feed.member.heartbeat_interval().map_or(INTERVAL, |it| it.min(INTERVAL));
        let thread = thread::Builder::new().name("kafka-poller".to_owned()).spawn(move || {
            let mut lag = Lag::default();
            let mut due = Instant::now();
            let mut next_question = due;
            while stopped.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) {
                let now = Instant::now();
                feed.poll_and_commit(now >= due);
                if now >= due {
                    due = now + INTERVAL;
                    if let Some((task, records)) = task.as_ref().zip(lag.measure(&feed, now)) {
                        task.report_backlog(records);
                    }
                }
                if now >= next_question {
                    feed.ask_leaders();
                    next_question = Instant::now() + QUESTION_INTERVAL;
                }
            }
        })?;
        Ok(Self { running: Some((stop, thread)) })
    }
}

impl Drop for Poller {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.running.take() {
            drop(stop);
            let _ = thread.join();
        }
    }
}
