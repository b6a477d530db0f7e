//! The way of every emit: encode once, pick the receivers, copy into their batches.

use tuplewire_core::Registry;

use super::context::TaskContext;
use super::output::{KnownLayout, OutputStream};
use super::router::{MakeGrouping, Targets};
use crate::data::{Anchor, BatchWriter, Mark, Record, RunId};
use crate::graph::{Component, DEFAULT_STREAM, declaring_methods, quoted};
use crate::protocol::{Children, Writers, new_edge};
use crate::{Error, ErrorKind, TaskId, Values};

pub(super) struct Emitter {
    registry: Registry,
    streams: Vec<OutputStream>,
    default_stream: Option<usize>,
    pub sender: Sender,
}

/// The batches that a task is filling, and the anchor of what it emits now.
pub(super) struct Sender {
    pub context: TaskContext,
    pub writers: Writers,
    pub family: Family,
    /// How many tuples have been written to any batch.
    pub copies: u64,
    /// The event time of what is emitted now, and what that adds to the ID of a run.
    time: Option<i64>,
    time_id: u64,
    /// The same for the last tuple that had a time.
    last_time: (i64, u64),
    random: fastrand::Rng,
    /// Those whose batches are full. An emit waits only when all its receivers have the tuple.
    full: Vec<usize>,
    /// The receiver of the last tuple if that took a shortcut. Else they are in `targets`.
    receiver: Option<TaskId>,
    targets: Targets,
}

/// The tuples that are emitted with one anchor.
#[derive(Default)]
pub(super) struct Family {
    pub anchor: Anchor,
    /// It tells this anchor from others. Zero if the tuples are untracked.
    edge: u64,
    copies_before: u64,
    pub held: u64,
}

/// Where a tuple goes.
#[derive(Clone, Copy, Default)]
pub(super) struct Address<'a> {
    /// `None` is the default stream.
    pub stream: Option<&'a str>,
    pub task: Option<TaskId>,
}

impl Emitter {
    pub fn new(context: TaskContext, custom: &[MakeGrouping]) -> Result<Self, getrandom::Error> {
        let declared = &context.component().streams;
        Ok(Self {
            registry: context.plan().registry.clone(),
            streams: (0..declared.len()).map(|position| OutputStream::new(&context, position, custom)).collect(),
            default_stream: declared.iter().position(|stream| stream.id.stream == DEFAULT_STREAM),
            sender: Sender {
                writers: context.with_outbox(|outbox, _| outbox.connect(&context.plan().graph)),
                family: Family::default(),
                copies: 0,
                time: None,
                time_id: 0,
                last_time: (0, RunId::TIME_STEP),
                // From the system: two workers that drew the same numbers could cancel each other's tuples.
                random: fastrand::Rng::with_seed(getrandom::u64()?),
                full: Vec::new(),
                receiver: None,
                targets: Targets::default(),
                context,
            },
        })
    }

    #[inline]
    pub fn context(&self) -> &TaskContext {
        &self.sender.context
    }

    /// Sends one tuple, as a member of the current family. Returns its receivers.
    #[inline(always)]
    pub fn emit(&mut self, to: Address<'_>, values: &impl Values) -> Result<&[TaskId], Error> {
        let position = self.encode(to, values)?;
        self.dispatch(position, to.task)?;
        Ok(self.receivers())
    }

    /// Writes the values to their stream's record, and returns the position of the stream.
    #[inline(always)]
    pub fn encode(&mut self, to: Address<'_>, values: &impl Values) -> Result<usize, Error> {
        let position = match (to.stream, self.default_stream) {
            (None, Some(position)) => position,
            (name, _) => self.find_stream(name.unwrap_or(DEFAULT_STREAM), to.task.is_some())?,
        };
        let stream = &mut self.streams[position];
        stream.record.clear();
        match values.write(&self.registry, &mut stream.record) {
            Ok(()) => stream.record.close(),
            Err(why) => return Err(stream.unencodable(&why, &self.sender.context)),
        }
        Ok(position)
    }

    pub fn record(&self, stream: usize) -> &Record {
        &self.streams[stream].record
    }

    /// Sends the stream's record.
    #[inline(always)]
    pub fn dispatch(&mut self, stream: usize, direct: Option<TaskId>) -> Result<(), Error> {
        match direct {
            None => self.sender.send(&mut self.streams[stream]),
            Some(_) => self.sender.send_to_all(&mut self.streams[stream], direct),
        }
    }

    /// Those of the last tuple.
    #[inline(always)]
    pub fn receivers(&self) -> &[TaskId] {
        self.sender.receiver.as_ref().map_or(&self.sender.targets.tasks, std::slice::from_ref)
    }

    fn find_stream(&self, name: &str, is_direct: bool) -> Result<usize, Error> {
        let Component { name: component, streams, .. } = self.context().component();
        streams.iter().position(|stream| stream.id.stream == name).ok_or_else(|| {
            let declared = quoted(streams.iter().map(|stream| &stream.id.stream));
            let methods = declaring_methods(is_direct);
            let message =
                format!("`{component}` has no stream `{name}`; declare it with {methods}. It has: {declared}");
            Error::new(ErrorKind::Emit, message)
        })
    }

    /// Call it between emits, now and then.
    pub fn shrink_records(&mut self) {
        for stream in &mut self.streams {
            stream.record.shrink();
        }
    }

    /// Takes on the batch sizes that receivers have asked for. A task that fills its batches quickly need not call it.
    pub fn follow_pace(&mut self) {
        let Sender { context, writers, .. } = &mut self.sender;
        context.with_outbox(|outbox, _| outbox.set_limits(writers));
    }

    pub fn flush(&mut self) {
        let Sender { context, writers, .. } = &mut self.sender;
        context.with_outbox(|outbox, send| outbox.flush(writers, send));
    }

    /// Waits until every tuple so far has left.
    pub fn send_all(&mut self) -> Result<(), Error> {
        let Sender { context, writers, .. } = &mut self.sender;
        while !context.with_outbox(|outbox, send| outbox.send_all(writers, send)) {
            context.wait(None)?;
        }
        Ok(())
    }

    pub fn close(&mut self) {
        let Sender { context, writers, .. } = &mut self.sender;
        context.with_outbox(|outbox, send| outbox.close(writers, send));
    }
}

impl Sender {
    #[inline]
    pub fn new_edge(&mut self) -> u64 {
        new_edge(&mut self.random)
    }

    #[inline]
    pub fn time(&self) -> Option<i64> {
        self.time
    }

    /// Gives what is emitted from now on this event time, and returns the one before.
    #[inline]
    pub fn set_time(&mut self, time: Option<i64>) -> Option<i64> {
        if let Some(time) = time.filter(|&time| time != self.last_time.0) {
            self.last_time = (time, self.last_time.1.wrapping_add(RunId::TIME_STEP));
        }
        self.time_id = if time.is_some() { self.last_time.1 } else { 0 };
        std::mem::replace(&mut self.time, time)
    }

    /// Makes what is emitted from now on descend from the roots of these edges.
    #[inline]
    pub fn begin_family(&mut self, parent: &[(u64, u64)]) {
        let edge = self.new_edge();
        self.family.anchor.set(parent.iter().map(|&(root, _)| (root, edge)));
        self.family.edge = edge;
        self.family.copies_before = self.copies;
    }

    /// Makes what is emitted from now on untracked. Returns what was emitted and held since the family began.
    #[inline]
    pub fn end_family(&mut self) -> Children {
        let family = &mut self.family;
        family.anchor.edges.clear();
        Children {
            edge: std::mem::take(&mut family.edge),
            emitted: self.copies - family.copies_before,
            held: std::mem::take(&mut family.held),
        }
    }

    /// Sets the current family aside for one whose members have this anchor. [`resume`](Self::resume) must follow.
    pub fn interrupt(&mut self, anchor: Anchor) -> Family {
        let edge = if anchor.is_tracked() { self.new_edge() } else { 0 };
        std::mem::replace(&mut self.family, Family { anchor, edge, copies_before: self.copies, held: 0 })
    }

    /// Returns how many copies were emitted during the interruption.
    pub fn resume(&mut self, family: Family) -> u64 {
        let copies = self.copies - std::mem::replace(&mut self.family, family).copies_before;
        self.family.copies_before += copies;
        copies
    }

    /// Ends the family of so many inputs, and reports them done.
    #[inline]
    pub fn ack_run(&mut self, anchor: &Anchor, inputs: u64) {
        let children = self.end_family();
        self.writers.ack_run(anchor, inputs, children);
        self.context.worker.flush_soon(&self.context.mailbox);
    }

    /// It is not generic, so the bulk of an emit is compiled once.
    fn send(&mut self, stream: &mut OutputStream) -> Result<(), Error> {
        let Some((receiver, channel, layout, record)) = stream.take_shortcut() else {
            return self.send_to_all(stream, None);
        };
        self.receiver = Some(receiver);
        layout.meter.count(record.buffer());
        self.push(channel, layout, record);
        self.end_emit()
    }

    #[inline(never)]
    fn send_to_all(&mut self, stream: &mut OutputStream, direct: Option<TaskId>) -> Result<(), Error> {
        let (layout, record) = stream.route(direct, &self.family.anchor, &self.context, &mut self.targets)?;
        self.receiver = None;
        layout.meter.count(record.buffer());
        for position in 0..self.targets.channels.len() {
            self.push(self.targets.channels[position], layout, record);
        }
        self.end_emit()
    }

    #[inline(always)]
    fn push(&mut self, channel: usize, layout: &KnownLayout, record: &Record) {
        let writer = &mut self.writers.batches[channel];
        let is_late = self.context.worker.expiry.has_expired(&self.family.anchor);
        let run = RunId::new(layout.number, self.family.edge.wrapping_add(self.time_id), is_late);
        if !writer.continues(run) {
            let KnownLayout { number, description, .. } = layout;
            start_run(
                writer,
                Mark { layout: *number, description, anchor: &self.family.anchor, is_late, time: self.time },
                run,
            );
        }
        writer.push(record);
        self.copies += 1;
        if writer.is_full() {
            self.full.push(channel);
        }
    }

    #[inline(always)]
    fn end_emit(&mut self) -> Result<(), Error> {
        self.context.worker.flush_soon(&self.context.mailbox);
        if self.full.is_empty() { Ok(()) } else { self.make_room() }
    }

    #[cold]
    fn make_room(&mut self) -> Result<(), Error> {
        let Self { context, writers, family, full, .. } = self;
        loop {
            context.with_outbox(|outbox, send| {
                full.retain(|&channel| {
                    !outbox.make_room(channel, &mut writers.batches[channel], family.anchor.is_tracked(), &mut *send)
                });
                if !full.is_empty() {
                    outbox.flush(writers, send);
                }
            });
            if full.is_empty() {
                return Ok(());
            }
            context.wait(None)?;
        }
    }
}

#[inline(never)]
fn start_run(writer: &mut BatchWriter, mark: Mark<'_>, run: RunId) {
    writer.start_run(mark, run);
}
