//! A spout that replays the failed tuples of another.

use std::time::Instant;

use tuplewire_core::Registry;

use super::spout_collector::Emitted;
use super::{Next, Spout, SpoutCollector};
use crate::data::Record;
use crate::graph::quoted;
use crate::{Error, Replay, Result, Retries, Values};

impl Replay {
    /// A spout that runs `spout`, keeps its tracked tuples, and emits those that fail again.
    ///
    /// The inner spout's `ack` is called when a tuple has got through, or its dead letter has. Its `fail` is called
    /// only for tuples that still wait for a replay when a drain ends the run. It is not asked for more while
    /// [`max_pending`](crate::Config::max_pending) tuples are kept.
    ///
    /// ```
    /// # use tuplewire_topology::*;
    /// # use std::time::Duration;
    /// struct Numbers(std::ops::Range<u64>);
    ///
    /// impl Spout for Numbers {
    ///     fn next(&mut self, out: &mut SpoutCollector) -> Result<Next> {
    ///         let Some(number) = self.0.next() else { return Ok(Next::Done) };
    ///         out.emit_tracked(number, (number,))?;
    ///         Ok(Next::More)
    ///     }
    /// }
    ///
    /// struct Picky;
    ///
    /// impl Bolt for Picky {
    ///     fn execute(&mut self, input: &Tuple, _: &mut Collector) -> Result<()> {
    ///         if input.get::<u64>("number")? == 13 { Err("unlucky".into()) } else { Ok(()) }
    ///     }
    /// }
    ///
    /// let mut topology = Topology::builder("numbers");
    /// topology
    ///     .spout("numbers", 1, |_| Ok(Replay::default().give_up_after(3, "dead").around(Numbers(0..20))))
    ///     .emits(["number"])
    ///     .emits_on("dead", ["number", "cause"]);
    /// topology.bolt("picky", 1, |_| Ok(Picky)).shuffle("numbers");
    /// topology.collect(("numbers", "dead"));
    /// let report = topology.build()?.run_local(Config::default())?;
    /// assert_eq!(report.rows::<(u64, &str)>(("numbers", "dead"))?, [(13, "task 0 of `picky` failed: unlucky")]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn around<S: Spout>(self, spout: S) -> impl Spout + use<S> {
        Replaying { spout, retries: Some(Box::new(Retries::new(self))), is_checked: false, is_done: false }
    }
}

struct Replaying<S> {
    spout: S,
    /// The collector has it while the inner spout runs.
    retries: Option<Box<Retries<Emitted>>>,
    is_checked: bool,
    is_done: bool,
}

impl<S> Replaying<S> {
    fn retries(&mut self) -> &mut Retries<Emitted> {
        self.retries.as_mut().expect("the collector has given it back")
    }
}

impl<S: Spout> Spout for Replaying<S> {
    fn next(&mut self, out: &mut SpoutCollector) -> Result<Next> {
        if out.retries.is_some() {
            return Err("a spout can have only one `Replay` around it".into());
        }
        if !std::mem::replace(&mut self.is_checked, true)
            && let Some(stream) = self.retries().dead_letter_stream()
        {
            check_dead_letter_stream(stream, out)?;
        }
        let retries = self.retries();
        if retries.has_waiting()
            && let Some(id) = retries.next_due(Instant::now())
        {
            emit_again(retries, id, out)?;
            return Ok(Next::More);
        }
        if retries.kept() >= out.emitter.context().plan().options().max_pending {
            out.stay_active();
            return Ok(Next::Idle);
        }
        if !self.is_done {
            out.retries = self.retries.take();
            let next = self.spout.next(out);
            self.retries = out.retries.take();
            match next? {
                Next::Done => self.is_done = true,
                next => return Ok(next),
            }
        }
        Ok(if self.retries().has_waiting() { Next::Idle } else { Next::Done })
    }

    fn ack(&mut self, id: u64) -> Result<()> {
        self.is_done = false;
        self.retries().remove(id).map_or(Ok(()), |emitted| self.spout.ack(emitted.id))
    }

    fn fail(&mut self, id: u64) -> Result<()> {
        self.retries().fail(id, None, Instant::now());
        Ok(())
    }

    fn fail_because(&mut self, id: u64, cause: &Error) -> Result<()> {
        self.retries().fail(id, Some(cause), Instant::now());
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        for (emitted, cause) in self.retries().take_all() {
            match cause {
                Some(cause) => self.spout.fail_because(emitted.id, &cause)?,
                None => self.spout.fail(emitted.id)?,
            }
        }
        self.spout.finish()
    }

    fn epoch_ended(&mut self, epoch: u64) -> Result<()> {
        self.spout.epoch_ended(epoch)
    }

    fn epoch_committed(&mut self, epoch: u64) -> Result<()> {
        self.spout.epoch_committed(epoch)
    }
}

/// A mistake here must not wait for the first tuple that is given up.
fn check_dead_letter_stream(name: &str, out: &SpoutCollector) -> Result<()> {
    let streams = &out.emitter.context().component().streams;
    let dead = streams.iter().find(|stream| stream.id.stream == name && !stream.direct);
    if dead.is_some_and(|dead| streams.iter().any(|stream| stream.fields.len() + 1 == dead.fields.len())) {
        return Ok(());
    }
    let fields = streams.iter().find(|stream| stream.id.stream != name).map_or(&[][..], |stream| &stream.fields);
    let message = format!(
        "declare the dead-letter stream `{name}` with `emits_on`, the fields of the tuples ({}) and one more for the cause",
        quoted(fields)
    );
    Err(message.into())
}

fn emit_again(retries: &Retries<Emitted>, id: u64, out: &mut SpoutCollector) -> Result<(), Error> {
    let Some(Emitted { stream, task, time, record, .. }) = retries.get(id) else { return Ok(()) };
    if let Some(letter) = retries.dead_letter(id) {
        return out.emit_dead_letter(id, &letter, Again { record, cause: Some(&letter.cause) });
    }
    let name = out.emitter.context().component().streams[*stream].id.stream.clone();
    let emit = out.tracked(id).on(&name);
    let emit = if let Some(task) = *task { emit.to(task) } else { emit };
    let emit = if let Some(time) = *time { emit.at(time) } else { emit };
    emit.emit(Again { record, cause: None }).map(drop)
}

struct Again<'a> {
    record: &'a Record,
    cause: Option<&'a str>,
}

impl Values for Again<'_> {
    fn write(&self, registry: &Registry, record: &mut Record) -> tuplewire_core::Result<()> {
        record.push_all(self.record);
        self.cause.map_or(Ok(()), |cause| record.push(registry, &cause))
    }
}
