//! The workers of one launcher, and the crew that runs them as threads.

use std::ops::Range;
use std::sync::Arc;
use std::sync::mpsc::{Sender, channel};

use super::{News, Order};
use crate::Error;
use crate::graph::Plan;
use crate::worker::{self, Event, spawn};

/// A worker's index and its news, or `None` when it is gone.
pub(super) type Notice = (usize, Option<News>);

/// Dropping a crew ends its workers.
pub(super) trait Crew {
    fn order(&mut self, order: &Order);

    /// Looks for workers that ended before they could say anything.
    fn patrol(&mut self) {}

    /// How a worker that is gone came to its end.
    fn fate(&mut self, worker: usize) -> String;
}

/// The indexes of the workers on this host.
pub(super) fn own_workers(plan: &Plan) -> Range<usize> {
    plan.config.cluster.as_ref().map_or(0..plan.workers(), |cluster| cluster.index..cluster.index + 1)
}

pub(super) struct Threads(Vec<Sender<Event>>);

impl Threads {
    pub fn start(plan: &Arc<Plan>, notices: &Sender<Notice>) -> Result<Self, Error> {
        let mut crew = Self(Vec::new());
        for index in own_workers(plan) {
            let (sender, events) = channel();
            // The threads share one registry, whose uses must be counted once.
            let counts_fallback = crew.0.is_empty();
            crew.0.push(sender.clone());
            let (plan, notices, last_notice) = (plan.clone(), notices.clone(), notices.clone());
            let launcher = Box::new(move |mut news| {
                if let (News::Counters(snapshot), false) = (&mut news, counts_fallback) {
                    snapshot.fallback_uses.clear();
                }
                drop(notices.send((index, Some(news))));
            });
            spawn(format!("tuplewire worker {index}"), move || {
                worker::run(plan, index, launcher, (sender, events));
                drop(last_notice.send((index, None)));
            })?;
        }
        Ok(crew)
    }
}

impl Crew for Threads {
    fn order(&mut self, order: &Order) {
        self.0.iter().for_each(|worker| drop(worker.send(Event::Order(order.clone()))));
    }

    fn fate(&mut self, _: usize) -> String {
        "its thread ended".to_owned()
    }
}

impl Drop for Threads {
    fn drop(&mut self) {
        self.order(&Order::Abort);
    }
}
