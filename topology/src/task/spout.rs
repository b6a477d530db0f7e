//! The turns of a spout. In one turn it is told the outcomes that have come, and then asked for more.

use std::time::{Duration, Instant};

use super::checkpointing::Checkpointing;
use super::context::TaskContext;
use super::emitter::Emitter;
use super::event_time::OutputTime;
use super::turn::{Runner, Stride, Turn};
use super::{Next, Spout, SpoutCollector, debug};
use crate::counters::{Activity, Histogram, NEXT, Phase, Trouble};
use crate::dataflow::Holder;
use crate::net::LocalWorker;
use crate::protocol::{END, NextInput, Outcome};
use crate::state::TaskStates;
use crate::{Error, ErrorKind, Result, TaskId};

/// Acks wait for the end of a turn.
const MAX_CALLS: u64 = 256;

/// An idle spout is asked again after an eighth of the time that it has been idle, within these bounds.
const SHORTEST_PAUSE: Duration = Duration::from_micros(100);
const LONGEST_PAUSE: Duration = Duration::from_millis(10);

/// A spout that was held back with so many tuples open is asked again when half of them are settled, or after this
/// long. Asked after each ack, it would send small batches, whose acks would again come few at a time.
const MANY_OPEN: usize = 1024;
const LONGEST_REFILL_WAIT: Duration = Duration::from_millis(10);

pub(super) struct SpoutRunner {
    spout: Box<dyn Spout>,
    out: SpoutCollector,
    context: TaskContext,
    state: State,
    stride: Stride,
    /// Whether it has not been asked, for want of room.
    is_held_back: bool,
    /// Its whole blocked time when it was last asked.
    blocked_when_asked: Duration,
    refill: Option<Refill>,
    is_stopped_by_holder: bool,
    checkpointing: Checkpointing,
    stage: Stage,
    output_time: OutputTime,
}

/// Without checkpoints, a spout is always running.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    /// Not all tasks have claimed their state.
    Starting,
    Running,
    /// It has left this epoch. It emits nothing until that one's tracked tuples are settled, so that its positions can
    /// say which of them the bolts' saved state has.
    Settling(u64),
    /// Its input has ended, and it goes on through the epochs until that of all spouts has.
    Exhausted,
}

#[derive(Clone, Copy)]
struct Refill {
    at_open: usize,
    at_latest: Instant,
}

#[derive(Clone, Copy)]
enum State {
    Ready,
    Idle { since: Instant, until: Instant },
    Done,
}

impl Runner for SpoutRunner {
    fn turn(&mut self) -> Result<Turn> {
        let now = Instant::now();
        if std::mem::take(&mut self.is_held_back) {
            self.context.enter(Phase::Idle, now);
        }
        self.out.gather_outcomes(now);
        if !self.out.roots.settled.is_empty() {
            self.deliver_outcomes()?;
        }
        self.context.meter().pending.set(self.out.roots.len() as u64);
        let is_woken = self.context.mailbox.take_is_woken();
        let is_over = matches!(self.state, State::Done) || self.context.worker.is_draining();
        if is_over && self.out.roots.len() == 0 && self.stage == Stage::Running {
            if !self.context.plan().options().has_checkpoints() {
                self.advance_time()?;
                return self.call("`finish`", |spout| spout.finish()).map(|()| Turn::Finished);
            }
            self.stage = Stage::Exhausted;
            self.context.worker.progress.advance(Holder::SpoutInput(self.context.mailbox.task), END);
        }
        if let Some(turn) = self.follow_epochs()? {
            return Ok(turn);
        }
        let deadline = self.advance_time()?.into_iter().chain(self.out.roots.deadline()).min();
        self.note_holder(is_over);
        let until = match self.state {
            _ if is_over || self.stage != Stage::Running => None,
            _ if !self.may_emit() => {
                self.hold_back();
                None
            }
            _ if let Some(refill) =
                self.refill.filter(|it| self.out.roots.len() > it.at_open && now < it.at_latest) =>
            {
                self.hold_back();
                Some(refill.at_latest)
            }
            State::Idle { until, .. } if now < until && !is_woken => Some(until),
            _ => return self.ask().map(|()| Turn::Busy),
        };
        Ok(Turn::Idle(deadline.into_iter().chain(until).min()))
    }

    fn emitter(&mut self) -> &mut Emitter {
        &mut self.out.emitter
    }

    fn epoch(&self) -> u64 {
        self.checkpointing.epochs.current()
    }
}

impl SpoutRunner {
    pub fn new((spout, states): (Box<dyn Spout>, TaskStates), emitter: Emitter) -> Self {
        let context = emitter.context().clone();
        let has_checkpoints = context.plan().options().has_checkpoints();
        if has_checkpoints && states.is_empty() {
            context.meter().note(Trouble::NoPosition, 1, String::new());
        }
        Self {
            spout,
            out: SpoutCollector::new(emitter),
            output_time: OutputTime::default(),
            checkpointing: Checkpointing::new(states, context.clone()),
            stage: if has_checkpoints { Stage::Starting } else { Stage::Running },
            context,
            state: State::Ready,
            stride: Stride::up_to(MAX_CALLS),
            is_held_back: false,
            blocked_when_asked: Duration::ZERO,
            refill: None,
            is_stopped_by_holder: false,
        }
    }

    fn hold_back(&mut self) {
        self.is_held_back = true;
        self.context.enter(Phase::Blocked, Instant::now());
    }

    /// Time stands still during a checkpoint, so that all of a bolt's tasks save their state at the same watermark.
    fn advance_time(&mut self) -> Result<Option<Instant>, Error> {
        let SpoutCollector { time: Some(time), emitter, roots, .. } = &mut self.out else { return Ok(None) };
        let is_done = matches!(self.state, State::Done) && roots.len() == 0;
        if self.stage == Stage::Starting || !self.checkpointing.epochs.is_all_committed() {
            return Ok(None);
        }
        self.output_time.advance_spout(time, is_done, emitter)
    }

    /// Takes one step of a checkpoint if one is due, which ends the turn.
    fn follow_epochs(&mut self) -> Result<Option<Turn>> {
        if let Stage::Settling(epoch) = self.stage {
            if self.out.roots.len() > 0 {
                return Ok(None);
            }
            self.stage = Stage::Running;
            return self.save(epoch).map(|()| Some(Turn::Busy));
        }
        let epoch = self.epoch();
        match self.checkpointing.epochs.next(|| self.out.frontiers.pop_front()) {
            None | Some(NextInput::Take(_)) => return Ok(None),
            Some(NextInput::Start) if self.stage == Stage::Starting => self.stage = Stage::Running,
            Some(NextInput::Start) => {}
            Some(NextInput::Time(news)) => {
                if let Some(time) = &mut self.out.time {
                    time.receive(news);
                }
            }
            Some(NextInput::Commit(epoch)) => self.call("`epoch_committed`", |spout| spout.epoch_committed(epoch))?,
            Some(NextInput::EndEpoch) => {
                self.checkpointing.leave_epoch(&mut self.out.emitter)?;
                self.stage = Stage::Settling(epoch);
            }
            Some(NextInput::Finish) => {
                self.advance_last_time()?;
                self.call("`finish`", |spout| spout.finish())?;
                self.checkpointing.leave_epoch(&mut self.out.emitter)?;
                self.save(epoch)?;
            }
            Some(NextInput::Close) => return Ok(Some(Turn::Finished)),
        }
        Ok(Some(Turn::Busy))
    }

    /// What a drain has let through closes its windows before the last checkpoint.
    fn advance_last_time(&mut self) -> Result<(), Error> {
        let SpoutCollector { time: Some(time), emitter, .. } = &mut self.out else { return Ok(()) };
        self.output_time.advance(time.frontier(), emitter, true).map(drop)
    }

    fn save(&mut self, epoch: u64) -> Result<()> {
        self.call("`epoch_ended`", |spout| spout.epoch_ended(epoch))?;
        self.checkpointing.save(epoch, self.out.emitter.sender.copies > 0)
    }

    fn call(&mut self, name: &'static str, method: impl FnOnce(&mut dyn Spout) -> Result<()>) -> Result<()> {
        let calls = self.context.begin(name);
        let outcome = method(&mut *self.spout);
        self.context.end(calls);
        outcome
    }

    #[inline]
    fn is_at_max_pending(&self) -> bool {
        self.out.roots.len() >= self.context.plan().options().max_pending
    }

    #[inline]
    fn may_emit(&self) -> bool {
        let worker = &self.context.worker;
        !self.is_at_max_pending() && self.out.roots.has_room() && !worker.is_draining() && !worker.is_stopped()
    }

    fn ask(&mut self) -> Result<()> {
        self.refill = None;
        self.out.emits_per_stamp = self.stride.calls();
        let calls = self.context.begin(NEXT);
        let copies = self.out.emitter.sender.copies;
        for _ in 0..self.stride.calls() {
            self.state = match (self.spout.next(&mut self.out)?, self.state) {
                (Next::More, _) => State::Ready,
                (Next::Done, _) => State::Done,
                (Next::Idle, State::Idle { since, .. }) if self.out.emitter.sender.copies == copies => idle(since),
                (Next::Idle, _) => idle(calls.start),
            };
            if !matches!(self.state, State::Ready) || !self.may_emit() {
                break;
            }
        }
        let open = self.out.roots.len();
        if open >= MANY_OPEN && !self.may_emit() {
            self.refill = Some(Refill { at_open: open / 2, at_latest: calls.start + LONGEST_REFILL_WAIT });
        }
        let start = calls.start;
        let elapsed = self.context.end(calls);
        self.stride.adapt(elapsed.total);
        self.note_asked(start + elapsed.total);
        if self.stride.calls() == 1 {
            self.out.emitter.follow_pace();
        }
        self.out.emitter.shrink_records();
        Ok(())
    }

    /// Any wait for credit since the last call counts as being held back, also one to move the watermark or end an epoch.
    fn note_asked(&mut self, now: Instant) {
        let may_emit = self.may_emit();
        let Some(time) = &mut self.out.time else { return };
        let blocked = self.context.meter().stopwatch.lock().at(now).blocked;
        time.note_asked(now, blocked > self.blocked_when_asked || !may_emit);
        self.blocked_when_asked = blocked;
    }

    fn deliver_outcomes(&mut self) -> Result<()> {
        let context = &self.context;
        let meter = self.context.meter();
        let calls = context.begin("`ack` or `fail`");
        let mut latencies = Histogram::default();
        if let Some(time) = &mut self.out.time {
            for (id, outcome) in &self.out.roots.settled {
                time.note_outcome(*id, outcome, calls.start);
            }
        }
        for (id, outcome) in self.out.roots.settled.drain(..) {
            let cause = match outcome {
                Outcome::Acked { latency } => {
                    meter.acked.add(1);
                    latencies.add(latency, 1);
                    None
                }
                Outcome::Failed { task, cause } => {
                    meter.failed.add_shared(1);
                    Some(context.plan().graph.task_error(task, cause))
                }
                Outcome::TimedOut { holder } => {
                    meter.timed_out.add(1);
                    Some(note_timeout(context, holder))
                }
            };
            match (&cause, context.plan().options().debug) {
                (None, true) => debug::log(context, format_args!("ack {id}")),
                (Some(cause), true) => debug::log(context, format_args!("fail {id}: {cause}")),
                (_, false) => {}
            }
            match cause {
                None => self.spout.ack(id)?,
                Some(cause) => self.spout.fail_because(id, &cause)?,
            }
        }
        context.end(calls);
        let mut all = meter.latency.lock();
        *all = all.plus(&latencies);
        // The spout may have a replay now, or room in a window of its own.
        self.state = State::Ready;
        Ok(())
    }

    /// Says so if only a bolt that holds its tuples keeps the spout from going on.
    fn note_holder(&mut self, is_over: bool) {
        let holder = self.out.roots.holder_of_all().filter(|_| is_over || self.is_at_max_pending());
        let was_stopped = std::mem::replace(&mut self.is_stopped_by_holder, holder.is_some());
        let Some(holder) = holder else { return self.context.set_activity(Activity::Waiting) };
        self.context.set_activity(Activity::AwaitingHolder(holder));
        let plan = self.context.plan();
        let bolt = plan.graph.component_of(holder);
        if let Some(tick) = plan.releasing_tick_of(bolt).filter(|_| !is_over && !was_stopped) {
            let details = format!(
                "`{}` holds all its {} open tuples (`max_pending`) until a tick, which comes every {tick:?} (`tick_every`)",
                bolt.name,
                plan.options().max_pending,
            );
            self.context.meter().note(Trouble::MaxPendingHeld, 1, details);
        }
    }
}

fn idle(since: Instant) -> State {
    let now = Instant::now();
    State::Idle { since, until: now + ((now - since) / 8).clamp(SHORTEST_PAUSE, LONGEST_PAUSE) }
}

#[cold]
fn note_timeout(context: &TaskContext, holder: Option<TaskId>) -> Error {
    let plan = context.plan();
    let limit = format!("the `message_timeout` of {:?}", plan.options().message_timeout.unwrap_or_default());
    let held = holder.map_or(String::new(), |holder| format!(", while {} held it", plan.graph.describe(holder)));
    let advice = match holder.map(|holder| plan.tick_of(plan.graph.component_of(holder))) {
        None => "The spout now emits fewer at a time; if a single one can take so long, raise the timeout".to_owned(),
        Some(None) => {
            "That bolt has no ticks; if it releases its inputs in `tick`, give it `tick_every`, and if another \
                       thread does, give it `max_held`"
                .to_owned()
        }
        Some(Some(tick)) => {
            format!("That bolt's `tick_every` is {tick:?}; release inputs sooner, or raise the timeout")
        }
    };
    context.meter().note(Trouble::TimedOut, 1, format!("the latest passed {limit}{held}. {advice}"));
    Error::new(ErrorKind::TimedOut, format_args!("the tuple passed {limit}{held}"))
}
