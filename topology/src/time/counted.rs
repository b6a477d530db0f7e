//! The bolt that keeps count windows.

use super::agenda::Agenda;
use super::key_reader::KeyReader;
use super::windowed::first_state;
use super::{Aggregate, Kind, Window};
use crate::state::Domain;
use crate::{Bolt, Collector, KeyedState, Result, Task, Tuple};

pub(crate) struct Counted<A: Aggregate> {
    aggregate: A,
    size: u64,
    keys: KeyReader<A::Key>,
    /// The number of tuples, the time of the last, and the accumulator.
    windows: KeyedState<A::Key, (u64, Option<i64>, A::State)>,
    /// Its one entry is due at the end of the input, before the windows downstream close.
    end: Agenda<()>,
}

impl<A: Aggregate> Counted<A> {
    pub fn open(task: &Task, size: u64, aggregate: A) -> Result<Self> {
        let name = Kind::Count { size }.to_string();
        let windows = task.keyed_state(&name)?;
        let mut end = Agenda::open(task, &name, Domain::Event)?;
        end.add(i64::MAX, ());
        Ok(Self { aggregate, size, keys: KeyReader::new(task), windows, end })
    }

    /// `stamp` makes the time of a window's result from that of its last tuple.
    fn close_all(&mut self, stamp: impl Fn(i64) -> i64, out: &mut Collector) -> Result<()> {
        for (key, (count, time, state)) in self.windows.drain() {
            out.set_time(time.map(&stamp));
            self.aggregate.close(key, Window { start: 0, end: count as i64 }, state, out)?;
        }
        Ok(())
    }
}

impl<A: Aggregate> Bolt for Counted<A> {
    fn execute(&mut self, input: &Tuple<'_>, out: &mut Collector) -> Result<()> {
        let key = match self.keys.read(input) {
            Ok(key) => key,
            Err(why) => return out.abort(why),
        };
        let count = match self.windows.find(key)? {
            Ok((count, time, state)) => {
                self.aggregate.add(state, input)?;
                (*count, *time) = (*count + 1, input.time());
                *count
            }
            Err(vacancy) => {
                vacancy.fill(key.clone(), (1, input.time(), first_state(&mut self.aggregate, input)?));
                1
            }
        };
        if count == self.size
            && let Some((.., state)) = self.windows.remove(key)?
        {
            // A replay would bring back only the last of its tuples.
            let window = Window { start: 0, end: count as i64 };
            out.untracked(|out| self.aggregate.close(key.clone(), window, state, out)).or_else(|why| out.abort(why))?;
        }
        Ok(())
    }

    fn timers_due(&mut self, out: &mut Collector) -> Result<()> {
        self.end.next_due();
        let earliest = self.end.clock.output.get();
        self.close_all(|time| time.max(earliest), out)
    }

    /// Tuples may follow the last watermark, as those from the `finish` of a bolt upstream do.
    fn finish(&mut self, out: &mut Collector) -> Result<()> {
        if self.end.clock.is_over.get() { self.close_all(|time| time, out) } else { Ok(()) }
    }
}
