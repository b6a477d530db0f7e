//! A simulated spout or bolt. What a real one does on its stack, this one keeps as a list of steps.

use std::collections::{BTreeMap, VecDeque};
use std::time::{Duration, Instant};

use tuplewire_core::internal::Header;

use super::ledger::{Ledger, TaskState};
use super::scenario::{Hold, Node, Route, Scenario, Work, between};
use crate::TaskId;
use crate::data::{Anchor, BatchReader, Layout, Mark, Record, RunId, ValueType, is_in_run, take_record};
use crate::dataflow::Holder;
use crate::graph::{Plan, Role};
use crate::protocol::{
    Children, Content, END, Epochs, Expiry, Input, NextInput, Outbox, Outcome, Pace, Packet, Roots, Window, Writers,
    joint_anchor, new_edge,
};

/// Its credits, and the batch that a sender sends as it ends an epoch, after those of the epoch before.
const MAX_BATCHES_FROM_ONE_SENDER: usize = 5;

/// What a task can reach in its turn.
pub(super) struct Surroundings<'a> {
    pub now: Instant,
    pub expiry: &'a Expiry,
    pub is_draining: bool,
    pub ledger: &'a mut Ledger,
    pub random: &'a mut fastrand::Rng,
    pub sent: &'a mut Vec<Packet>,
    /// They follow the packets.
    pub advances: &'a mut Vec<(Holder, u64)>,
    pub has_saved: &'a mut bool,
}

pub(super) enum Pause {
    /// It is in the user's code, and cannot be woken.
    Working(Duration),
    /// Until it is woken, or until this time.
    Idle(Option<Instant>),
    Finished,
}

enum Step {
    Work(Duration),
    Write {
        channel: usize,
        anchor: Anchor,
        emit: u64,
    },
    Open {
        emit: u64,
        copies: Children,
    },
    /// Starts on the next tuple of a batch.
    Execute {
        anchor: Anchor,
        emit: u64,
        is_late: bool,
    },
    Ack {
        anchor: Anchor,
        emit: u64,
        children: Children,
    },
    Hold {
        anchor: Anchor,
        emit: u64,
    },
    AckHeld {
        anchor: Anchor,
        emit: u64,
        children: Children,
    },
    Fail {
        anchor: Anchor,
        emit: u64,
    },
    Credit {
        sender: TaskId,
        inputs: u32,
        since: Instant,
    },
    LeaveEpoch,
    Save(u64),
    Finish,
}

pub(super) struct SimulatedTask<'s> {
    id: TaskId,
    node: &'s Node,
    scenario: &'s Scenario,
    plan: &'s Plan,
    pub outbox: Outbox,
    writers: Writers,
    receivers: Vec<TaskId>,
    inbox: VecDeque<Input>,
    steps: VecDeque<Step>,
    /// The channel whose batch is full, and whether its last tuple was tracked.
    full: Option<(usize, bool)>,
    emitted: usize,
    roots: Roots,
    unsent: VecDeque<u64>,
    readers: BTreeMap<TaskId, BatchReader>,
    held: VecDeque<(Anchor, u64)>,
    next_release: Option<Instant>,
    epochs: Epochs,
    state: TaskState,
    frontiers: VecDeque<Input>,
    has_started: bool,
    is_exhausted: bool,
    /// The epoch that a spout saves when its open tuples are settled.
    settling: Option<u64>,
    /// Whether a bolt ends its epoch when it holds nothing.
    is_releasing: bool,
}

impl<'s> SimulatedTask<'s> {
    pub fn new(id: TaskId, scenario: &'s Scenario, plan: &'s Plan, ledger: &Ledger) -> Self {
        let node = &scenario.nodes[plan.graph.owner_of(id)];
        let timeout = plan.options().message_timeout;
        let window =
            timeout.filter(|_| scenario.has_window_and_expiry).map(|timeout| Window::new(&plan.graph, id, timeout));
        let mut outbox = Outbox::new(id);
        let state = ledger.state_of(id);
        let has_checkpoints = plan.options().has_checkpoints();
        let is_done =
            |number| if has_checkpoints { state.done.contains(&number) } else { ledger.acked.contains(&(id, number)) };
        Self {
            id,
            node,
            scenario,
            plan,
            writers: outbox.connect(&plan.graph),
            outbox,
            receivers: plan.graph.receivers_of(plan.graph.component_of(id)).collect(),
            inbox: VecDeque::new(),
            steps: VecDeque::new(),
            full: None,
            emitted: 0,
            roots: Roots::new(id, timeout, window),
            unsent: (0..node.tuples).filter(|&number| !is_done(number)).collect(),
            readers: BTreeMap::new(),
            held: VecDeque::new(),
            next_release: None,
            epochs: Epochs::starting_at(ledger.last_epoch),
            state,
            frontiers: VecDeque::new(),
            has_started: !has_checkpoints,
            is_exhausted: false,
            settling: None,
            is_releasing: false,
        }
    }

    pub fn put(&mut self, input: Input) {
        let batch_sender = |input: &Input| match input {
            Input::Packet(Packet { from, content: Content::Tuples { .. }, .. }) => Some(*from),
            _ => None,
        };
        if let Some(sender) = batch_sender(&input) {
            let queued = self.inbox.iter().filter(|input| batch_sender(input) == Some(sender)).count();
            assert!(queued < MAX_BATCHES_FROM_ONE_SENDER, "a queue is past its bound");
        }
        self.inbox.push_back(input);
    }

    pub fn turn(&mut self, around: &mut Surroundings<'_>) -> Pause {
        loop {
            if let Some((channel, is_tracked)) = self.full {
                if !self
                    .outbox
                    .make_room(channel, &mut self.writers.batches[channel], is_tracked, |it| around.sent.push(it))
                {
                    return self.idle(None, around);
                }
                self.full = None;
            }
            let pause = match self.steps.pop_front() {
                Some(step) => self.perform(step, around),
                None if self.plan.graph.component_of(self.id).role == Role::Spout => self.plan_for_spout(around),
                None => self.plan_for_bolt(around),
            };
            if let Some(pause) = pause {
                return pause;
            }
        }
    }

    fn idle(&mut self, until: Option<Instant>, around: &mut Surroundings<'_>) -> Pause {
        self.outbox.flush(&mut self.writers, |packet| around.sent.push(packet));
        Pause::Idle(until)
    }

    fn plan_for_spout(&mut self, around: &mut Surroundings<'_>) -> Option<Pause> {
        while let Some(input) = self.inbox.pop_front() {
            match input {
                Input::Packet(packet) => self.roots.receive(packet, around.now),
                frontier => self.frontiers.push_back(frontier),
            }
        }
        self.roots.advance(around.now, &self.plan.graph, |packet| around.sent.push(packet));
        for (emit, outcome) in self.roots.settled.drain(..) {
            around.ledger.check_outcome(emit, &outcome);
            match outcome {
                Outcome::Acked { .. } => _ = self.state.done.insert(around.ledger.number_of(emit)),
                _ => self.unsent.push_back(around.ledger.number_of(emit)),
            }
        }
        let is_over = self.unsent.is_empty() || around.is_draining;
        if is_over && self.roots.len() == 0 && !std::mem::replace(&mut self.is_exhausted, true) {
            around.advances.push((Holder::SpoutInput(self.id), END));
            self.steps.extend((!self.plan.options().has_checkpoints()).then_some(Step::Finish));
            return None;
        }
        if self.follow_epochs_as_spout(around) {
            return None;
        }
        let is_paused = !self.has_started || self.settling.is_some();
        if is_over || is_paused || self.roots.len() >= self.plan.options().max_pending || !self.roots.has_room() {
            return Some(self.idle(self.roots.deadline(), around));
        }
        let number = self.unsent.pop_front()?;
        let emit = around.ledger.emit(self.id, number, self.node.is_tracked);
        self.state.done.extend((!self.node.is_tracked).then_some(number));
        let root = self.node.is_tracked.then(|| self.roots.next_root());
        self.steps.push_back(Step::Work(self.work_for(number, around)));
        let (writes, copies) =
            self.plan_emits(&Anchor { edges: Vec::from_iter(root.map(|root| (root, 0))) }, emit, around);
        self.steps.extend(writes);
        self.steps.extend(root.map(|_| Step::Open { emit, copies }));
        None
    }

    /// Returns whether there was anything to do.
    fn follow_epochs_as_spout(&mut self, around: &mut Surroundings<'_>) -> bool {
        if self.settling.is_some() {
            self.steps.extend(self.settling.take_if(|_| self.roots.len() == 0).map(Step::Save));
            return self.settling.is_none();
        }
        match self.epochs.next(|| self.frontiers.pop_front()) {
            None | Some(NextInput::Take(_) | NextInput::Time(_)) => return false,
            Some(NextInput::Start) => self.has_started = true,
            Some(NextInput::Commit(epoch)) => assert!(around.ledger.committed >= epoch, "a commit is told too early"),
            Some(NextInput::EndEpoch | NextInput::Finish) => {
                self.settling = Some(self.epochs.current());
                self.steps.push_back(Step::LeaveEpoch);
            }
            Some(NextInput::Close) => self.steps.push_back(Step::Finish),
        }
        true
    }

    fn plan_for_bolt(&mut self, around: &mut Surroundings<'_>) -> Option<Pause> {
        let epoch = self.epochs.current();
        if self.is_releasing && self.held.is_empty() {
            self.is_releasing = false;
            self.steps.extend([Step::LeaveEpoch, Step::Save(epoch)]);
            return None;
        }
        let next = if self.is_releasing { None } else { self.epochs.next(|| self.inbox.pop_front()) };
        match next {
            Some(NextInput::Take(Packet { from, content: Content::Tuples { batch, .. }, .. })) => {
                let reader = self.readers.entry(from).or_default();
                let mut rest = &batch.bytes[..];
                while !rest.is_empty() {
                    let run = reader.next_run(&mut rest, self.plan.graph.component_of(from)).unwrap();
                    while is_in_run(rest) {
                        let body = take_record(&mut rest, 1).unwrap().body(0).unwrap();
                        let emit = tuplewire_core::from_slice(body).unwrap();
                        self.steps.push_back(Step::Execute { anchor: run.anchor.clone(), emit, is_late: run.is_late });
                    }
                }
                assert_eq!(self.steps.len(), batch.tuples as usize);
                self.steps.push_back(Step::Credit { sender: from, inputs: batch.tuples, since: around.now });
            }
            Some(NextInput::Take(_) | NextInput::Start | NextInput::Time(_)) => {
                panic!("a bolt has got what is for a spout")
            }
            Some(NextInput::Commit(epoch)) => assert!(around.ledger.committed >= epoch, "a commit is told too early"),
            Some(NextInput::EndEpoch) => {
                around.ledger.check_end_of_epoch(self.id, epoch);
                self.is_releasing = true;
                if !matches!(self.node.hold, Some(Hold::OneByOne(_))) {
                    self.release(self.held.len(), around);
                }
            }
            Some(NextInput::Finish) => {
                around.ledger.check_end_of_epoch(self.id, epoch);
                match self.plan.options().has_checkpoints() {
                    true => self.is_releasing = true,
                    false => self.steps.push_back(Step::Finish),
                }
                self.next_release = None;
                self.release(self.held.len(), around);
            }
            Some(NextInput::Close) => self.steps.push_back(Step::Finish),
            None if self.release_if_due(around) => {}
            None => return Some(self.idle(self.next_release, around)),
        }
        None
    }

    fn release_if_due(&mut self, around: &mut Surroundings<'_>) -> bool {
        let is_due = self.next_release.is_some_and(|due| due <= around.now);
        match self.node.hold {
            Some(Hold::EveryTick(_)) if is_due => self.next_release = None,
            Some(Hold::OneByOne(time)) if is_due => {
                self.next_release = self.next_release.filter(|_| self.held.len() > 1).map(|due| due + time);
                self.release(1, around);
                return true;
            }
            Some(Hold::InBatches(size)) if self.held.len() >= size => {}
            _ => return false,
        }
        self.release(self.held.len(), around);
        true
    }

    fn release(&mut self, count: usize, around: &mut Surroundings<'_>) {
        for _ in 0..count {
            let (anchor, emit) = self.held.pop_front().unwrap();
            let (writes, children) = self.plan_emits(&anchor, emit, around);
            self.do_next(writes.into_iter().chain([Step::AckHeld { anchor, emit, children }]));
        }
    }

    fn do_next(&mut self, steps: impl DoubleEndedIterator<Item = Step>) {
        for step in steps.rev() {
            self.steps.push_front(step);
        }
    }

    fn work_for(&self, number: u64, around: &mut Surroundings<'_>) -> Duration {
        match self.node.work {
            Work::Exactly(time) => time,
            Work::UpTo(time) => between(&(Duration::ZERO..=time), around.random),
            Work::By(time_of) => time_of(number),
        }
    }

    /// The steps that emit the children of a tuple with this anchor.
    fn plan_emits(&mut self, parent: &Anchor, emit: u64, around: &mut Surroundings<'_>) -> (Vec<Step>, Children) {
        let graph = &self.plan.graph;
        let mut targets = Vec::new();
        for _ in 0..self.node.fan_out {
            self.emitted += 1;
            for (node, component) in self.scenario.nodes.iter().zip(&graph.components) {
                let tasks = &component.tasks;
                targets.extend(match node.inputs.iter().find(|(source, _)| *source == graph.owner_of(self.id)) {
                    Some((_, Route::Shuffle)) => &tasks[self.emitted % tasks.len()..][..1],
                    Some((_, Route::Key)) => &tasks[around.ledger.number_of(emit).pow(2) as usize % tasks.len()..][..1],
                    Some((_, Route::All)) => tasks,
                    None => &[],
                });
            }
        }
        let children = Children { edge: new_edge(around.random), emitted: targets.len() as u64, held: 0 };
        let anchor = joint_anchor([(parent, children)]);
        let write =
            |to| Step::Write { channel: self.receivers.binary_search(to).unwrap(), anchor: anchor.clone(), emit };
        (targets.into_iter().map(write).collect(), children)
    }

    fn perform(&mut self, step: Step, around: &mut Surroundings<'_>) -> Option<Pause> {
        let mut send = |packet| around.sent.push(packet);
        match step {
            Step::Work(time) => return Some(Pause::Working(time)),
            Step::Write { channel, anchor, emit } => self.write(channel, &anchor, emit, around),
            Step::Open { emit, copies } => {
                self.roots.open(emit, copies);
                self.roots.stamp(around.now);
            }
            Step::Execute { anchor, emit, is_late } => self.execute(anchor, emit, is_late, around),
            Step::Ack { anchor, emit, children } => {
                around.ledger.finish(emit);
                self.writers.ack_run(&anchor, 1, children);
            }
            Step::Hold { anchor, emit } => {
                let children = Children { edge: new_edge(around.random), emitted: 0, held: 1 };
                self.writers.ack_run(&anchor, 1, children);
                self.held.push_back((joint_anchor([(&anchor, children)]), emit));
                if let Some(Hold::EveryTick(time) | Hold::OneByOne(time)) = self.node.hold {
                    self.next_release.get_or_insert(around.now + time);
                }
                self.release_if_due(around);
            }
            Step::AckHeld { anchor, emit, children } => {
                around.ledger.finish(emit);
                self.outbox.ack_held(&anchor, children, send);
            }
            Step::Fail { anchor, emit } => {
                around.ledger.fail(emit);
                self.outbox.fail(&anchor, "bad luck", send);
            }
            Step::Credit { sender, inputs, since } => {
                let pace = Pace::new(self.plan.graph.component_of(self.id), self.plan.options().message_timeout);
                self.outbox.send_acks(&mut self.writers, &mut send);
                send(self.outbox.credit_for(sender, inputs, around.now - since, &pace, &mut self.writers));
            }
            Step::LeaveEpoch => {
                self.outbox.close(&mut self.writers, send);
                around.advances.push((Holder::Output(self.id), self.epochs.leave()));
            }
            Step::Save(epoch) => {
                around.ledger.save(self.id, epoch, self.state.clone());
                *around.has_saved = true;
            }
            Step::Finish => {
                self.outbox.close(&mut self.writers, send);
                around.advances.push((Holder::Output(self.id), END));
                return Some(Pause::Finished);
            }
        }
        None
    }

    fn execute(&mut self, anchor: Anchor, emit: u64, is_late: bool, around: &mut Surroundings<'_>) {
        around.ledger.take(self.id, self.epochs.current());
        self.state.taken += 1;
        if self.scenario.has_window_and_expiry && !is_late && around.expiry.has_expired(&anchor) {
            return;
        }
        around.ledger.executed += 1;
        let mut steps = vec![Step::Work(self.work_for(around.ledger.number_of(emit), around))];
        if anchor.is_tracked() && around.random.u16(0..1000) < u16::from(self.node.failures_per_mille) {
            steps.push(Step::Fail { anchor, emit });
        } else if self.node.hold.is_some() {
            steps.push(Step::Hold { anchor, emit });
        } else {
            let (writes, children) = self.plan_emits(&anchor, emit, around);
            steps.extend(writes);
            steps.push(Step::Ack { anchor, emit, children });
        }
        self.do_next(steps.into_iter());
    }

    fn write(&mut self, channel: usize, anchor: &Anchor, emit: u64, around: &mut Surroundings<'_>) {
        around.ledger.write(emit, self.receivers[channel], self.epochs.current());
        self.state.written += 1;
        let writer = &mut self.writers.batches[channel];
        let edge = anchor.edges.first().map_or(0, |(_, edge)| *edge);
        let is_late = around.expiry.has_expired(anchor);
        if !writer.continues(RunId::new(0, edge, is_late)) {
            let layout = Layout { stream: 0, types: vec![ValueType::new("u64", Header { id: 0, fingerprint: 0 })] };
            let description = &tuplewire_core::to_vec(&layout).unwrap();
            writer
                .start_run(Mark { layout: 0, description, anchor, is_late, time: None }, RunId::new(0, edge, is_late));
        }
        let mut record = Record::default();
        record.push(&self.plan.registry, &emit).unwrap();
        writer.push(&record);
        self.full = writer.is_full().then_some((channel, anchor.is_tracked()));
    }
}
