//! The turns of a spout.

use std::time::{Duration, Instant};

use super::emitter::Emitter;
use super::roots::{Outcome, Roots};
use super::{Runner, SpoutCollector, Turn};
use crate::data::pairs_of;
use crate::worker::Seat;
use crate::{Next, Result, Spout};

/// A turn aims to last about this long, since acks wait for its end. The clock is read once a turn.
const TURN: Duration = Duration::from_micros(200);
const MAX_CALLS: u32 = 256;

/// An idle spout is asked again after an eighth of the time that it has been idle, within these bounds.
const IDLE_PAUSE: (Duration, Duration) = (Duration::from_micros(100), Duration::from_millis(10));

pub(super) struct SpoutRunner {
    spout: Box<dyn Spout>,
    out: SpoutCollector,
    state: State,
    calls: u32,
    last_turn: Instant,
}

#[derive(Clone, Copy)]
enum State {
    Ready,
    Idle { since: Instant, until: Instant },
    Done,
}

impl SpoutRunner {
    pub fn new(spout: Box<dyn Spout>, seat: Seat) -> Result<Self> {
        let roots = Roots::new(seat.mailbox.task, seat.board.plan.config.message_timeout);
        let out = SpoutCollector { emitter: Emitter::new(seat)?, roots };
        Ok(Self { spout, out, state: State::Ready, calls: 1, last_turn: Instant::now() })
    }

    fn deliver_outcomes(&mut self, now: Instant) -> Result<()> {
        let SpoutCollector { emitter: Emitter { seat, .. }, roots } = &mut self.out;
        while let Some(packet) = seat.mailbox.take() {
            pairs_of(&packet.bytes).for_each(|(root, sum)| roots.apply(root, sum, now));
        }
        roots.sweep(now);
        let (meter, mut time) = (&seat.mailbox.meter, Duration::ZERO);
        for (id, outcome) in roots.settled.drain(..) {
            if seat.board.plan.config.debug {
                tracing::info!(target: "tuplewire", task = %seat.mailbox.task, id, ?outcome);
            }
            match outcome {
                Outcome::Acked(latency) => {
                    meter.acked.add(1);
                    time += latency;
                }
                Outcome::Failed => meter.failed.add_shared(1),
                Outcome::TimedOut => meter.timed_out.add(1),
            }
            if let Outcome::Acked(_) = outcome { self.spout.ack(id) } else { self.spout.fail(id) }?;
            // The spout may have a replay now, or room in a window of its own.
            self.state = State::Ready;
        }
        meter.pending.set(roots.len() as u64);
        *meter.time.lock() += time;
        Ok(())
    }

    fn may_emit(&self) -> bool {
        let board = &self.out.emitter.seat.board;
        self.out.roots.len() < board.plan.config.max_pending && !board.is_draining() && !board.is_stopped()
    }

    fn ask(&mut self, now: Instant) -> Result<()> {
        self.calls = if now - self.last_turn < TURN { MAX_CALLS.min(self.calls * 2) } else { 1 };
        self.last_turn = now;
        let emitted = self.out.emitter.emitted;
        for _ in 0..self.calls {
            self.state = match (self.spout.next(&mut self.out)?, self.state) {
                (Next::More, _) => State::Ready,
                (Next::Done, _) => State::Done,
                (Next::Idle, State::Idle { since, .. }) if self.out.emitter.emitted == emitted => idle(since),
                (Next::Idle, _) => idle(now),
            };
            if !matches!(self.state, State::Ready) || !self.may_emit() {
                break;
            }
        }
        Ok(())
    }
}

fn idle(since: Instant) -> State {
    let now = Instant::now();
    State::Idle { since, until: now + ((now - since) / 8).clamp(IDLE_PAUSE.0, IDLE_PAUSE.1) }
}

impl Runner for SpoutRunner {
    fn turn(&mut self) -> Result<Turn> {
        let now = Instant::now();
        self.deliver_outcomes(now)?;
        let is_over = matches!(self.state, State::Done) || self.out.emitter.seat.board.is_draining();
        let sweep = self.out.roots.next_sweep();
        match self.state {
            _ if is_over && self.out.roots.len() == 0 => self.spout.finish().map(|()| Turn::Finished),
            _ if is_over || !self.may_emit() => Ok(Turn::Idle(sweep)),
            State::Idle { until, .. } if now < until => {
                Ok(Turn::Idle(Some(sweep.map_or(until, |sweep| sweep.min(until)))))
            }
            _ => self.ask(now).map(|()| Turn::Busy),
        }
    }
}
