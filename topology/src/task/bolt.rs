//! The turns of a bolt.

use std::time::{Duration, Instant};

use super::emitter::Emitter;
use super::held::Parent;
use super::{Collector, Runner, Turn};
use crate::data::{BatchReader, Item};
use crate::error::with_causes;
use crate::launch::News;
use crate::worker::{Kind, Packet, Seat, WINDOW};
use crate::{Bolt, Error, Result, TaskId, Tuple};

/// The longest that a full queue should take to work off, or an eighth of the message timeout.
const QUEUE_TIME: Duration = Duration::from_secs(1);

pub(super) struct BoltRunner {
    /// `None` for the sink, which passes whole batches to the launcher.
    bolt: Option<Box<dyn Bolt>>,
    out: Collector,
    readers: foldhash::HashMap<TaskId, BatchReader>,
    open_senders: usize,
    /// The time that one batch should take.
    batch_time: Duration,
    ticks: Option<Ticks>,
}

struct Ticks {
    interval: Duration,
    next: Instant,
}

impl Ticks {
    /// Ticks that were missed are dropped, not bunched.
    fn tick_if_due(&mut self, bolt: &mut dyn Bolt, out: &mut Collector) -> Result<bool> {
        if Instant::now() < self.next {
            return Ok(false);
        }
        out.input.anchor.edges.clear();
        bolt.tick(out)?;
        let now = Instant::now();
        self.next = Some(self.next + self.interval).filter(|next| *next > now).unwrap_or(now + self.interval);
        Ok(true)
    }
}

impl BoltRunner {
    pub fn new(bolt: Option<Box<dyn Bolt>>, seat: Seat) -> Result<Self> {
        let plan = &seat.board.plan;
        let component = plan.graph.component_of(seat.mailbox.task);
        let queue_time = plan.config.message_timeout.map_or(QUEUE_TIME, |timeout| QUEUE_TIME.min(timeout / 8));
        let ticks = component.tick.or(plan.config.tick).filter(|_| bolt.is_some());
        Ok(Self {
            bolt,
            readers: Default::default(),
            open_senders: component.senders,
            batch_time: queue_time / (component.senders as u32 * (WINDOW + 1)),
            ticks: ticks.map(|interval| Ticks { interval, next: Instant::now() + interval }),
            out: Collector { emitter: Emitter::new(seat)?, input: Parent::default() },
        })
    }

    fn execute(&mut self, packet: &Packet) -> Result<()> {
        let Self { bolt, out, ticks, .. } = self;
        let (board, mailbox) = (out.emitter.seat.board.clone(), out.emitter.seat.mailbox.clone());
        let (registry, sender) = (&board.plan.registry, board.plan.graph.component_of(packet.from));
        let reader = self.readers.entry(packet.from).or_default();
        let (start, mut acked, mut rest) = (Instant::now(), 0, &packet.bytes[..]);
        if bolt.is_none() {
            board.tell_launcher(News::Rows { from: packet.from, batch: packet.bytes.to_vec() });
        }
        while !rest.is_empty() {
            let Item { layout, record } =
                reader.next(&mut rest, sender, &mut out.input.anchor).ok_or("a batch is damaged")?;
            let tuple = Tuple { registry, sender, source: packet.from, layout, record };
            let outcome = bolt.as_mut().map_or(Ok(()), |bolt| bolt.execute(&tuple, out));
            if board.is_stopped() {
                return Err(Error::aborted().into());
            }
            if out.input.is_tracked() {
                out.input.settle(outcome.is_ok(), &board, &mailbox);
                match outcome {
                    Ok(()) => acked += 1,
                    Err(cause) => {
                        mailbox.meter.note_failure(board.plan.graph.component_of(mailbox.task), with_causes(&*cause))
                    }
                }
            } else {
                outcome?;
            }
            if let (Some(ticks), Some(bolt)) = (ticks.as_mut(), bolt.as_mut()) {
                ticks.tick_if_due(&mut **bolt, out)?;
            }
        }
        let elapsed = start.elapsed();
        mailbox.meter.executed.add(packet.count.into());
        mailbox.meter.acked.add(acked);
        *mailbox.meter.time.lock() += elapsed;
        // Small batches for a slow bolt keep its queue short in time, so that tuples do not expire in it.
        // A bolt before a slow one is fast only until that one's queue is full.
        let own = (self.batch_time.div_duration_f64(elapsed) * f64::from(packet.count)) as u32;
        let senders = board.plan.graph.component_of(mailbox.task).senders as u64;
        let downstream = mailbox.outbox.lock().downstream_pace(packet.count) / senders;
        board.send(Packet {
            count: downstream.min(own.into()) as u32,
            ..Packet::bare(Kind::Credit, packet.to, packet.from)
        });
        Ok(())
    }
}

impl Runner for BoltRunner {
    fn turn(&mut self) -> Result<Turn> {
        match self.out.emitter.seat.mailbox.take() {
            Some(packet) if packet.kind == Kind::Tuples => self.execute(&packet)?,
            Some(packet) => self.open_senders -= usize::from(packet.kind == Kind::End),
            None => {
                let Some((ticks, bolt)) = self.ticks.as_mut().zip(self.bolt.as_mut()) else {
                    return Ok(Turn::Idle(None));
                };
                if !ticks.tick_if_due(&mut **bolt, &mut self.out)? {
                    return Ok(Turn::Idle(Some(ticks.next)));
                }
            }
        }
        if self.open_senders > 0 {
            return Ok(Turn::Busy);
        }
        self.out.input.anchor.edges.clear();
        self.bolt.as_mut().map_or(Ok(()), |bolt| bolt.finish(&mut self.out)).map(|()| Turn::Finished)
    }
}
