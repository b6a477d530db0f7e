//! The turns of a bolt. In one turn it executes a batch, or a part of one if something else may fall due.

use std::rc::Rc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use super::checkpointing::Checkpointing;
use super::collector::SavedInput;
use super::context::TaskContext;
use super::emitter::Emitter;
use super::event_time::OutputTime;
use super::held::{fail_tracked, with_values};
use super::inputs::{AnyBolt, Halt, Inputs};
use super::turn::{Runner, Stride, Turn};
use super::{Bolt, Collector};
use crate::counters::{Activity, Phase, Trouble};
use crate::data::{Anchor, Batch, BatchReader, Layout, RecordRef, Run, is_in_run, take_record};
use crate::error::with_causes;
use crate::graph::Grouping;
use crate::net::LocalWorker;
use crate::protocol::{Content, NextInput, Pace, Packet, TimeNews, WorkerMessage};
use crate::state::{Clock, TaskStates};
use crate::{BoxError, Error, Result, TaskId, Tuple};

/// A tick that is due waits for no more inputs than this.
const MAX_INPUTS_BEFORE_TICK: u64 = 32;

/// Inputs that take this long are timed one by one. For quicker ones, reading the clock would cost too much.
const SLOW_INPUT: Duration = Duration::from_micros(50);

const DAMAGED: &str = "a batch is damaged";

/// The bolt of the sink, whose runner hands whole batches to the launcher.
pub(super) struct Discard;

impl Bolt for Discard {
    fn execute(&mut self, _: &Tuple<'_>, _: &mut Collector) -> Result<()> {
        Ok(())
    }
}

pub(super) struct BoltRunner {
    bolt: Box<dyn AnyBolt>,
    out: Collector,
    context: TaskContext,
    readers: foldhash::HashMap<TaskId, BatchReader>,
    batch: Option<OpenBatch>,
    pace: Pace,
    ticks: Option<Ticks>,
    checkpointing: Checkpointing,
    stage: Stage,
    clock: Rc<Clock>,
    has_timers: bool,
    output_time: OutputTime,
    is_slow: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Running,
    /// The epoch's input is complete. Held inputs would be lost in a crash, so the epoch ends when they are released.
    Releasing,
    /// Only the last commit is still to come.
    Finished,
}

struct OpenBatch {
    from: TaskId,
    batch: Batch,
    /// The bytes that have been executed.
    offset: usize,
    opened: Instant,
}

struct Ticks {
    interval: Duration,
    next: Instant,
    stride: Stride,
}

impl Runner for BoltRunner {
    fn turn(&mut self) -> Result<Turn> {
        if self.stage == Stage::Finished {
            return Ok(self.take_input()?.unwrap_or(Turn::Idle(None)));
        }
        let mut is_busy = false;
        if self.context.mailbox.take_is_woken() && !self.context.worker.is_stopped() {
            self.call("`woken`", |bolt, out| bolt.woken(out))?;
            is_busy = true;
        }
        if self.ticks.as_ref().is_some_and(|ticks| ticks.next <= Instant::now()) {
            self.tick()?;
            is_busy = true;
        }
        if self.context.worker.is_stopped() {
            return Err(Error::aborted().into());
        }
        self.fire_timers()?;
        let pause = self.advance_time(false)?;
        if self.stage == Stage::Running
            && self.batch.is_none()
            && let Some(turn) = self.take_input()?
        {
            return Ok(turn);
        }
        let held = self.context.mailbox.held.load(Ordering::Acquire);
        if self.stage == Stage::Releasing && held == 0 {
            return self.save().map(|()| Turn::Busy);
        }
        let room = self.context.component().max_held.saturating_sub(held) as u64;
        if let Some(batch) = self.batch.take_if(|_| room > 0) {
            self.batch = self.execute(batch, room)?;
            return Ok(Turn::Busy);
        }
        // Neither the spouts nor the epoch can end while tuples are held, and no more input is to be waited for.
        let is_awaited = self.context.worker.is_draining() || self.stage == Stage::Releasing;
        if is_awaited && self.ticks.is_some() && self.out.has_new_holds && held > 0 {
            self.tick()?;
            is_busy = true;
        }
        self.context.set_activity(match (self.stage, &self.batch) {
            (Stage::Releasing, _) => Activity::HoldingUpEpoch,
            (_, Some(_)) => Activity::AtMaxHeld,
            (_, None) => Activity::Waiting,
        });
        // At `max_held`, work that the bolt has handed on is what holds the topology back.
        self.context.enter(if self.batch.is_some() { Phase::Busy } else { Phase::Idle }, Instant::now());
        let deadlines = [self.ticks.as_ref().map(|ticks| ticks.next), pause, self.clock.deadline()];
        Ok(if is_busy { Turn::Busy } else { Turn::Idle(deadlines.into_iter().flatten().min()) })
    }

    fn emitter(&mut self) -> &mut Emitter {
        &mut self.out.emitter
    }

    fn epoch(&self) -> u64 {
        self.checkpointing.epochs.current()
    }

    fn explain(&self, cause: String) -> String {
        with_values(cause, self.out.input_values().as_deref())
    }
}

impl BoltRunner {
    pub fn new((bolt, states): (Box<dyn AnyBolt>, TaskStates), emitter: Emitter) -> Self {
        states.set_bolt(bolt.extent());
        let context = emitter.context().clone();
        let ticks = context.plan().tick_of(context.component()).map(|interval| Ticks {
            interval,
            next: Instant::now() + interval,
            stride: Stride::up_to(MAX_INPUTS_BEFORE_TICK),
        });
        let pace = Pace::new(context.component(), context.plan().options().message_timeout);
        Self {
            bolt,
            out: Collector::new(emitter, states.clock.clone()),
            clock: states.clock.clone(),
            has_timers: states.clock.has_alarms(),
            output_time: OutputTime::default(),
            checkpointing: Checkpointing::new(states, context.clone()),
            context,
            readers: Default::default(),
            batch: None,
            pace,
            ticks,
            is_slow: false,
            stage: Stage::Running,
        }
    }

    /// Opens the next batch, or acts on a frontier. The latter ends the turn.
    fn take_input(&mut self) -> Result<Option<Turn>> {
        let epoch = self.epoch();
        match self.checkpointing.epochs.next(|| self.context.mailbox.take()) {
            None | Some(NextInput::Start) => return Ok(None),
            Some(NextInput::Take(packet)) => return self.open(packet).map(|()| None),
            Some(NextInput::Time(TimeNews::Frontier(frontier))) if self.stage == Stage::Running => {
                self.clock.frontier.update(|known| known.max(frontier));
            }
            Some(NextInput::Time(_)) => {}
            Some(NextInput::Commit(epoch)) => self.call("`epoch_committed`", |bolt, _| bolt.epoch_committed(epoch))?,
            Some(NextInput::EndEpoch) => {
                self.call("`epoch_ended`", |bolt, out| bolt.epoch_ended(epoch, out))?;
                self.await_releases()?;
            }
            Some(NextInput::Finish) => {
                // After a stop with checkpoints, the next run goes on with the timers and windows.
                if !(self.context.plan().options().has_checkpoints() && self.context.worker.is_draining()) {
                    self.clock.frontier.set(i64::MAX);
                    self.clock.is_over.set(true);
                    self.fire_timers()?;
                }
                self.call("`finish`", |bolt, out| bolt.finish(out))?;
                self.call("`epoch_ended`", |bolt, out| bolt.epoch_ended(epoch, out))?;
                if !self.context.plan().options().has_checkpoints() {
                    self.call("`epoch_committed`", |bolt, _| bolt.epoch_committed(epoch))?;
                    return Ok(Some(Turn::Finished));
                }
                self.await_releases()?;
            }
            Some(NextInput::Close) => return Ok(Some(Turn::Finished)),
        }
        Ok(Some(Turn::Busy))
    }

    fn fire_timers(&mut self) -> Result<()> {
        if !self.has_timers || !self.clock.is_any_due() {
            return Ok(());
        }
        self.clock.set_firing(true);
        while self.clock.is_any_due() {
            let taken = self.clock.taken();
            self.call("`timers_due`", |bolt, out| bolt.timers_due(out))?;
            if self.clock.taken() == taken && self.clock.is_any_due() {
                return Err(
                    "a timer is due, and `timers_due` has taken none; call `next_due` there until it gives `None`"
                        .into(),
                );
            }
        }
        self.clock.set_firing(false);
        Ok(())
    }

    /// The output's time follows the input's, once the timers have fired, but passes no input that is held.
    fn advance_time(&mut self, is_urgent: bool) -> Result<Option<Instant>, Error> {
        if !self.context.plan().graph.has_event_time {
            return Ok(None);
        }
        let mut frontier = self.clock.frontier.get();
        if frontier < i64::MAX {
            frontier = frontier.saturating_sub(self.context.component().timing.delay);
        }
        let earliest_held = self.context.mailbox.held_times.lock().keys().next().copied();
        frontier = frontier.min(earliest_held.unwrap_or(i64::MAX));
        self.clock.output.update(|known| known.max(frontier));
        self.output_time.advance(frontier, &mut self.out.emitter, is_urgent)
    }

    fn await_releases(&mut self) -> Result<()> {
        if self.context.mailbox.held.load(Ordering::Acquire) == 0 {
            return self.save();
        }
        self.out.has_new_holds = true;
        self.stage = Stage::Releasing;
        Ok(())
    }

    /// The tasks downstream can end the epoch while this one writes its state.
    fn save(&mut self) -> Result<()> {
        let epoch = self.epoch();
        let is_last = self.checkpointing.epochs.is_last();
        self.stage = if is_last { Stage::Finished } else { Stage::Running };
        if self.context.component().is_sink() {
            self.context.worker.tell_launcher(WorkerMessage::RowsEnded { epoch, is_last });
        }
        self.advance_time(true)?;
        self.checkpointing.leave_epoch(&mut self.out.emitter)?;
        self.checkpointing.save(epoch, false)
    }

    fn call(
        &mut self,
        name: &'static str,
        method: impl FnOnce(&mut dyn AnyBolt, &mut Collector) -> Result<()>,
    ) -> Result<()> {
        let calls = self.context.begin(name);
        let outcome = method(&mut *self.bolt, &mut self.out);
        self.context.end(calls);
        self.out.set_time(None);
        self.out.emitter.shrink_records();
        outcome
    }

    /// Ticks that were missed are dropped, not bunched.
    fn tick(&mut self) -> Result<()> {
        self.out.has_new_holds = false;
        self.call("`tick`", |bolt, out| bolt.tick(out))?;
        let now = Instant::now();
        if let Some(Ticks { interval, next, .. }) = self.ticks.as_mut().filter(|ticks| ticks.next <= now) {
            *next = if *next + *interval > now { *next + *interval } else { now + *interval };
        }
        Ok(())
    }

    fn open(&mut self, Packet { from, content, .. }: Packet) -> Result<()> {
        let Content::Tuples { batch, .. } = content else { return Err(DAMAGED.into()) };
        if self.context.component().is_sink() {
            self.context.worker.tell_launcher(WorkerMessage::Rows { from, batch: batch.bytes.to_vec() });
        }
        self.batch = Some(OpenBatch { from, batch, offset: 0, opened: Instant::now() });
        Ok(())
    }

    /// Executes up to `most` inputs. Returns the batch if any are left in it.
    fn execute(&mut self, mut open: OpenBatch, most: u64) -> Result<Option<OpenBatch>> {
        let Self { bolt, out, context, readers, ticks, is_slow, .. } = self;
        let plan = context.plan();
        let reader = readers.entry(open.from).or_default();
        let sender = plan.graph.component_of(open.from);
        let show_values = plan.options().show_values;
        let most = ticks.as_ref().map_or(most, |ticks| most.min(ticks.stride.calls()));
        let mut inputs = Inputs {
            rest: &open.batch.bytes[open.offset..],
            left: if show_values || *is_slow { 1 } else { most },
            mailbox: &context.mailbox,
        };
        let calls = context.begin("`execute`");
        let executed_before = context.meter().executed.get();
        while !inputs.rest.is_empty() && inputs.left > 0 {
            let run = reader.next_run(&mut inputs.rest, sender).ok_or(DAMAGED)?;
            if run.is_new_layout {
                note_key_types(context, open.from, run.layout);
            }
            if context.worker.expiry.has_expired(run.anchor) && !run.is_late && !context.component().is_sink() {
                skip_run(&mut inputs, &run)?;
                continue;
            }
            if show_values {
                let record = take_record(&mut &*inputs.rest, run.layout.types.len()).ok_or(DAMAGED)?.bytes.to_vec();
                out.input = Some(SavedInput { source: open.from, layout: run.layout.clone(), record });
            }
            let mut tuple = Tuple::from_sender(plan, sender, open.from, run.layout, RecordRef::default());
            if run.time != out.emitter.sender.time() {
                out.set_time(run.time);
            }
            tuple.time = run.time;
            execute_run(&mut **bolt, &mut inputs, &mut tuple, run.anchor, out)?;
        }
        out.input = None;
        out.set_time(None);
        open.offset = open.batch.bytes.len() - inputs.rest.len();
        let elapsed = context.end(calls);
        let executed = context.meter().executed.get() - executed_before;
        context.meter().latency.lock().add(elapsed.busy, executed);
        *is_slow = elapsed.busy > SLOW_INPUT * executed as u32;
        if let Some(ticks) = ticks {
            ticks.stride.adapt(elapsed.total);
        }
        if open.offset < open.batch.bytes.len() {
            return Ok(Some(open));
        }
        out.emitter.shrink_records();
        let writers = &mut out.emitter.sender.writers;
        let OpenBatch { from, batch: Batch { tuples, .. }, opened, .. } = open;
        context.with_outbox(|outbox, send| {
            outbox.send_acks(writers, &mut *send);
            send(outbox.credit_for(from, tuples, opened.elapsed(), &self.pace, writers));
        });
        Ok(None)
    }
}

/// Executes inputs of one run, and acks them together.
#[inline]
fn execute_run<'a, 'b: 'a>(
    bolt: &mut dyn AnyBolt,
    inputs: &mut Inputs<'b>,
    tuple: &mut Tuple<'a>,
    anchor: &Anchor,
    out: &mut Collector,
) -> Result<()> {
    if anchor.is_tracked() {
        out.emitter.sender.begin_family(&anchor.edges);
    }
    let before = inputs.left;
    let halt = bolt.execute_run(inputs, tuple, out);
    let mut done = before - inputs.left;
    if let Some(halt) = halt {
        // The turn ends, so that a stop or a wake is seen.
        inputs.left = 0;
        match halt {
            Halt::Failed(cause) => {
                fail(cause, anchor, out)?;
                done -= 1;
            }
            Halt::Woken if out.emitter.context().worker.is_stopped() => return Err(Error::aborted().into()),
            Halt::Woken => {}
            Halt::Damaged => return Err(DAMAGED.into()),
        }
    }
    if anchor.is_tracked() {
        out.emitter.sender.ack_run(anchor, done);
        inputs.mailbox.meter.acked.add(done);
    }
    Ok(())
}

#[cold]
fn skip_run(inputs: &mut Inputs<'_>, run: &Run<'_>) -> Result<()> {
    let mut skipped = 0;
    while is_in_run(inputs.rest) {
        take_record(&mut inputs.rest, run.layout.types.len()).ok_or(DAMAGED)?;
        skipped += 1;
    }
    inputs.mailbox.meter.expired.add(skipped);
    inputs.mailbox.meter.note(Trouble::Expired, skipped, String::new());
    Ok(())
}

/// Fails a tracked input. Any other failure is returned, and stops the topology.
#[cold]
fn fail(cause: BoxError, anchor: &Anchor, out: &Collector) -> Result<()> {
    let context = out.emitter.context();
    if !anchor.is_tracked() || context.worker.is_stopped() {
        return Err(cause);
    }
    let cause = with_values(with_causes(&*cause), out.input_values().as_deref());
    fail_tracked(&context.worker, &context.mailbox, anchor, cause);
    Ok(())
}

#[cold]
fn note_key_types(context: &TaskContext, from: TaskId, layout: &Layout) {
    let graph = &context.plan().graph;
    let stream = &graph.component_of(from).streams[layout.stream];
    let own = stream.subscribers.iter().find(|(subscriber, _)| *subscriber == graph.owner_of(context.mailbox.task));
    if let Some((_, Grouping::Fields(key))) = own {
        let positions = key.iter().filter_map(|name| stream.fields.iter().position(|field| field == name));
        let types = positions.map(|position| layout.types[position].name.clone()).collect();
        context.meter().key_types.lock().insert((stream.id.to_string(), types));
    }
}
