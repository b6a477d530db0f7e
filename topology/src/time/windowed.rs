//! The bolt that keeps windows in event time.
//!
//! Each key has its open windows in order, and one entry in the agenda, for no later than the first of them is due. A
//! window is due when the watermark reaches its last millisecond. A session waits one more, since a tuple at its very
//! end would still join it.

use std::collections::VecDeque;

use super::agenda::Agenda;
use super::key_reader::KeyReader;
use super::{Aggregate, Kind, TimeKind, Window};
use crate::state::Domain;
use crate::{Bolt, Collector, KeyedState, Result, Task, Tuple};

/// Times beyond this are refused, so that no bound of a window overflows.
const MAX_TIME: i64 = 1 << 62;

/// A key's open windows: the start, the end and the accumulator of each.
type Open<S> = VecDeque<(i64, i64, S)>;

pub(crate) struct Windowed<A: Aggregate> {
    aggregate: A,
    kind: TimeKind,
    late_stream: Option<String>,
    keys: KeyReader<A::Key>,
    /// With the time of the key's entry in the agenda.
    windows: KeyedState<A::Key, (i64, Open<A::State>)>,
    agenda: Agenda<A::Key>,
}

impl<A: Aggregate> Windowed<A> {
    pub fn open(task: &Task, kind: TimeKind, late_stream: Option<String>, aggregate: A) -> Result<Self> {
        let name = Kind::Time(kind).to_string();
        let windows: KeyedState<A::Key, (i64, _)> = task.keyed_state(&name)?;
        let mut agenda = Agenda::open(task, &name, Domain::Event)?;
        agenda.replace(windows.iter().map(|(key, (time, _))| (*time, key.clone())));
        Ok(Self { aggregate, kind, late_stream, keys: KeyReader::new(task), windows, agenda })
    }

    #[cold]
    fn report_late(&self, input: &Tuple<'_>, time: i64, out: &mut Collector) -> Result<()> {
        match &self.late_stream {
            Some(stream) => _ = out.emit_on(stream, input.values()?)?,
            None => out.note_late(time),
        }
        Ok(())
    }
}

/// The time that the frontier must pass for a window with this end to close.
#[inline]
fn due_time(kind: TimeKind, end: i64) -> i64 {
    if matches!(kind, TimeKind::Session { .. }) { end } else { end - 1 }
}

impl<A: Aggregate> Bolt for Windowed<A> {
    #[inline]
    fn execute(&mut self, input: &Tuple<'_>, out: &mut Collector) -> Result<()> {
        let Some(time) = input.time().filter(|time| (-MAX_TIME..MAX_TIME).contains(time)) else {
            return out.abort(without_time(input));
        };
        if self.late_stream.is_some() && self.keys.is_new_layout(input) {
            // A type that could not be passed on must not wait for the first late tuple to show.
            input.values()?;
        }
        let kind = self.kind;
        let frontier = self.agenda.clock.frontier.get();
        let key = match self.keys.read(input) {
            Ok(key) => key,
            Err(why) => return out.abort(why),
        };
        let mut add = |open: &mut Open<A::State>| match kind {
            TimeKind::Sliding { size, slide, offset } => {
                let last_start = time - (time - offset).rem_euclid(slide);
                add_to_sliding(&mut self.aggregate, open, input, (last_start, size, slide), time.max(frontier))
            }
            TimeKind::Session { gap } => {
                add_to_session(&mut self.aggregate, open, input, (time, time + gap), frontier, out)
            }
        };
        let is_taken;
        match self.windows.find(key)? {
            Ok((listed, open)) => {
                is_taken = add(open);
                if let Some(due) = open.front().map(|(_, end, _)| due_time(kind, *end)).filter(|due| due < listed) {
                    *listed = due;
                    self.agenda.add(due, key.clone());
                }
            }
            Err(vacancy) => {
                let mut open = Open::with_capacity(1);
                is_taken = add(&mut open);
                if let Some(due) = open.front().map(|(_, end, _)| due_time(kind, *end)) {
                    vacancy.fill(key.clone(), (due, open));
                    self.agenda.add(due, key.clone());
                }
            }
        }
        if is_taken? { Ok(()) } else { self.report_late(input, time, out) }
    }

    fn timers_due(&mut self, out: &mut Collector) -> Result<()> {
        while let Some((time, key)) = self.agenda.next_due() {
            let mut closed = None;
            self.windows.update_existing(&key, |(listed, open)| {
                if *listed != time {
                    return true;
                }
                closed = open.pop_front_if(|(_, end, _)| due_time(self.kind, *end) <= time);
                if let Some((_, end, _)) = open.front() {
                    *listed = due_time(self.kind, *end);
                    self.agenda.add(*listed, key.clone());
                }
                !open.is_empty()
            });
            if let Some((start, end, state)) = closed {
                out.set_time(Some(end - 1));
                self.aggregate.close(key, Window { start, end }, state, out)?;
            }
        }
        Ok(())
    }
}

#[cold]
fn without_time(input: &Tuple<'_>) -> String {
    match input.time() {
        Some(time) => {
            format!("the tuple {input:?} has the time {time}, which is not a number of milliseconds since 1970")
        }
        None => {
            format!("the tuple {input:?} has no time for its windows; emit it, or what it came of, with `out.at(..)`")
        }
    }
}

/// Adds the tuple to the windows that start at `last_start` or before, and end after `reach`. It is false if none does.
#[inline]
fn add_to_sliding<A: Aggregate>(
    aggregate: &mut A,
    open: &mut Open<A::State>,
    input: &Tuple<'_>,
    (last_start, size, slide): (i64, i64, i64),
    reach: i64,
) -> Result<bool> {
    let mut position = match open.back() {
        Some((start, ..)) if *start > last_start => open.partition_point(|(start, ..)| *start <= last_start),
        _ => open.len(),
    };
    let mut start = last_start;
    while start + size > reach {
        if position > 0 && open[position - 1].0 == start {
            position -= 1;
            aggregate.add(&mut open[position].2, input)?;
        } else {
            open.insert(position, (start, start + size, first_state(aggregate, input)?));
        }
        start -= slide;
    }
    Ok(start < last_start)
}

/// It is false if the tuple's own session has closed already, and it meets no open one.
#[inline]
fn add_to_session<A: Aggregate>(
    aggregate: &mut A,
    open: &mut Open<A::State>,
    input: &Tuple<'_>,
    (start, end): (i64, i64),
    frontier: i64,
    out: &Collector,
) -> Result<bool> {
    let position = open.partition_point(|(_, other_end, _)| *other_end < start);
    let Some(session) = open.get_mut(position).filter(|(other_start, ..)| *other_start <= end) else {
        if end >= frontier {
            open.insert(position, (start, end, first_state(aggregate, input)?));
        }
        return Ok(end >= frontier);
    };
    aggregate.add(&mut session.2, input)?;
    session.0 = session.0.min(start);
    session.1 = session.1.max(end);
    // Every session is at least a gap long, so a tuple meets two at most.
    if open.get(position + 1).is_some_and(|(next_start, ..)| *next_start <= end)
        && let Some((_, next_end, next)) = open.remove(position + 1)
    {
        open[position].1 = next_end;
        // A replay could not bring back the session that is lost.
        aggregate.merge(&mut open[position].2, next).or_else(|why| out.abort(why))?;
    }
    Ok(true)
}

/// A tuple that fails opens no window.
pub(super) fn first_state<A: Aggregate>(aggregate: &mut A, input: &Tuple<'_>) -> Result<A::State> {
    let mut state = A::State::default();
    aggregate.add(&mut state, input).map(|()| state)
}
