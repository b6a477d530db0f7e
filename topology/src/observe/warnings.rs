//! Turns the workers' counters into warnings: one for all the tasks of a component, with a count, and not too often.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Instant;

use crate::counters::{Snapshot, Trouble};
use crate::protocol::Throttle;

#[derive(Default)]
pub(crate) struct Warnings {
    /// With the count that the last warning had.
    troubles: BTreeMap<(String, Trouble), (Throttle, u64)>,
    /// By component, and whether in a drain. That has warnings of its own, since earlier ones may have made them rare.
    stalls: BTreeMap<(String, bool), Throttle>,
    mixed_keys: BTreeSet<String>,
}

impl Warnings {
    /// Those that are due. At the end of the run, no count is left untold.
    pub fn due(&mut self, totals: &Snapshot, now: Instant, is_last: bool) -> Vec<String> {
        let mut due = Vec::new();
        for (key @ (component, trouble), (count, details)) in &totals.troubles {
            let (throttle, told) = self.troubles.entry(key.clone()).or_default();
            let is_told_once = matches!(trouble, Trouble::TickTooSlow | Trouble::NoPosition | Trouble::HeldForTimer);
            let is_news = if is_told_once { *told == 0 } else { count > told };
            if is_news && (is_last || throttle.allows(now)) {
                *told = *count;
                due.push(describe(component, *trouble, *count, details));
            }
        }
        for (component, types) in &totals.key_types {
            if let Some(warning) = mixed_keys(component, types).filter(|_| self.mixed_keys.insert(component.clone())) {
                due.push(warning);
            }
        }
        let mut stalls = BTreeMap::<_, Vec<_>>::new();
        for stall in totals.stalls.iter().filter(|stall| stall.is_long && !is_last) {
            stalls.entry(&stall.component).or_default().push(&stall.description);
        }
        for (component, stalls) in stalls {
            let what = match totals.stop.is_some() {
                true => "the drain is waiting (`drain_timeout` can limit that)",
                false => "a task is stalled",
            };
            if self.stalls.entry((component.clone(), totals.stop.is_some())).or_default().allows(now) {
                let others = if stalls.len() > 1 {
                    format!(" ({} tasks of it are stalled)", stalls.len())
                } else {
                    String::new()
                };
                due.push(format!("{what}: {}{others}", stalls[0]));
            }
        }
        due
    }
}

fn describe(component: &str, trouble: Trouble, count: u64, details: &str) -> String {
    let tuples = if count == 1 { "a tuple".to_owned() } else { format!("{count} tuples so far") };
    match trouble {
        Trouble::Failed if count == 1 => format!("`{component}` failed a tuple, for its spout to replay: {details}"),
        Trouble::Failed => format!("`{component}` failed {tuples}, for their spouts to replay; the latest: {details}"),
        Trouble::TimedOut => format!("`{component}` had {tuples} time out; {details}"),
        Trouble::Expired => format!("`{component}` skipped {tuples} that timed out in its queue"),
        Trouble::DroppedUntracked => format!("`{component}` lost {tuples} that no spout tracks: {details}"),
        Trouble::GivenUp => format!("`{component}` gave up {tuples}, to its stream {details}"),
        Trouble::TickTooSlow => format!(
            "`{component}` holds tracked inputs, and {details}. Inputs that wait for a tick will time out, and count twice \
             if they are replayed; tick more often, or raise the timeout"
        ),
        Trouble::Late => format!(
            "`{component}` left out {tuples} that came too late for any window; {details}. Raise the spout's \
             `watermark_lag`, or keep them with `Windows::late_to`"
        ),
        Trouble::HeldForTimer => format!(
            "`{component}` holds inputs and has event timers. The watermark waits for held inputs, so no such timer can \
             release them; keep their values in keyed state instead"
        ),
        Trouble::NoPosition => format!(
            "the spout `{component}` keeps no position, so it cannot go back to a checkpoint, and after a restart its \
             tuples may be lost or count twice; see `Task::positions`"
        ),
        Trouble::MaxPendingHeld => format!(
            "`{component}` had to stop emitting ({count}× so far), because {details}. That cuts the bolt's windows short; \
             raise `max_pending`, or tick more often"
        ),
    }
}

/// Keys of two streams that look meant to meet, and have different bytes for equal values.
fn mixed_keys(component: &str, types: &BTreeSet<(String, Vec<String>)>) -> Option<String> {
    let mut by_stream = BTreeMap::<_, Vec<_>>::new();
    for (stream, types) in types {
        by_stream.entry(stream).or_default().push(types);
    }
    let may_meet = |one: &[String], other: &[String]| {
        one.len() != other.len() || one.iter().zip(other).all(|(one, other)| encoding(one) == encoding(other))
    };
    let mut pairs = by_stream.iter().flat_map(|one| by_stream.iter().map(move |other| (one, other)));
    let ((one, ours), (other, theirs)) = pairs
        .find(|((_, ours), (_, theirs))| !ours.iter().any(|ours| theirs.iter().any(|theirs| may_meet(ours, theirs))))?;
    Some(format!(
        "`{component}` takes `{one}` by a key of ({}) and `{other}` by a key of ({}). Keys of different types go to \
         different tasks even if they look equal; if they are to meet, emit them as one type",
        ours[0].join(", "),
        theirs[0].join(", "),
    ))
}

/// Integers of one sign have the same varint at any width.
fn encoding(name: &str) -> &str {
    match name {
        "u16" | "u32" | "u64" | "u128" => "u128",
        "i16" | "i32" | "i64" | "i128" => "i128",
        other => other,
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn ten_minutes_of_failures_give_few_warnings_and_the_last_has_the_whole_count() {
        let mut warnings = Warnings::default();
        let mut totals = Snapshot::default();
        let start = Instant::now();
        let mut told = Vec::new();
        for second in 0..=600 {
            totals.troubles.insert(("parse".to_owned(), Trouble::Failed), (1 + 1000 * second, "no".to_owned()));
            told.extend(warnings.due(&totals, start + Duration::from_secs(second), second == 600));
        }
        assert_eq!(told.len(), 15);
        assert_eq!(told[0], "`parse` failed a tuple, for its spout to replay: no");
        assert_eq!(told[14], "`parse` failed 600001 tuples so far, for their spouts to replay; the latest: no");
        assert_eq!(warnings.due(&totals, start + Duration::from_secs(9000), true), [""; 0]);
    }
}
