//! Finds the tasks that get nowhere.

use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use crate::counters::{Activity, NEXT, Stall};
use crate::graph::{Plan, Role};
use crate::shared::{Mailbox, WorkerShared};

/// A stall is warned of after this long, or after the message timeout if that is shorter.
const LONG: Duration = Duration::from_secs(10);

/// Somebody is waiting for a drain to end.
const LONG_IN_A_DRAIN: Duration = Duration::from_secs(2);

/// For each task of the worker, what it was last seen doing.
#[derive(Default)]
pub(super) struct StallFinder(Vec<Option<Seen>>);

struct Seen {
    activity: Activity,
    steps: u64,
    since: Instant,
}

impl StallFinder {
    pub fn look(&mut self, worker: &WorkerShared, now: Instant) -> Vec<Stall> {
        self.0.resize_with(worker.mailboxes().count(), || None);
        let stalls = worker.mailboxes().zip(&mut self.0).filter_map(|(mailbox, seen)| {
            let meter = &mailbox.meter;
            let activity = *meter.activity.lock();
            let steps = meter.calls.get() + meter.executed.get() + meter.emitted();
            match seen {
                Some(seen) if (seen.activity, seen.steps) == (activity, steps) => {
                    describe(&worker.plan, mailbox, activity, now - seen.since, worker.is_draining())
                }
                _ => {
                    *seen = Some(Seen { activity, steps, since: now });
                    None
                }
            }
        });
        stalls.collect()
    }
}

fn describe(plan: &Plan, mailbox: &Mailbox, activity: Activity, time: Duration, is_draining: bool) -> Option<Stall> {
    let component = plan.graph.component_of(mailbox.task);
    let mut long = plan.options().message_timeout.map_or(LONG, |timeout| timeout.min(LONG));
    let what = match activity {
        Activity::Waiting | Activity::Finished => return None,
        Activity::Calling(NEXT) if plan.options().has_checkpoints() => {
            "has held up the checkpoints by not returning from `next`".to_owned()
        }
        // A spout may wait there for its input.
        Activity::Calling(NEXT) if !is_draining && mailbox.meter.pending.get() == 0 => return None,
        Activity::Opening => {
            long = LONG;
            "has been opening".to_owned()
        }
        Activity::Calling(method) => format!("has been in {method}"),
        Activity::AtMaxHeld => {
            long += plan.tick_of(component).unwrap_or_default();
            format!("has held {} inputs (`max_held`) and released none", component.max_held)
        }
        Activity::HoldingUpEpoch => {
            let held = mailbox.held.load(Ordering::Relaxed);
            format!("has held up a checkpoint by not releasing {held} inputs, as it could in `epoch_ended`,")
        }
        Activity::AwaitingHolder(holder) => {
            let tick = plan.tick_of(plan.graph.component_of(holder));
            long += plan.graph.bolts_after(component).filter_map(|bolt| plan.tick_of(bolt)).max().unwrap_or_default();
            let ticks = if tick.is_some() { "" } else { ", which has no `tick_every`," };
            let pending = mailbox.meter.pending.get();
            let limit = if pending >= plan.options().max_pending as u64 { " (`max_pending`)" } else { "" };
            format!("has waited for {}{ticks} to release its {pending} open tuples{limit}", plan.graph.describe(holder))
        }
    };
    let queue = match mailbox.queued() {
        queued @ 1.. if component.role == Role::Bolt => format!(", and {queued} tuples wait for it"),
        _ => String::new(),
    };
    Some(Stall {
        component: component.name.clone(),
        description: format!("{} {what} for {:.1} s{queue}", plan.graph.describe(mailbox.task), time.as_secs_f64()),
        is_long: time >= if is_draining { LONG_IN_A_DRAIN } else { long },
    })
}
