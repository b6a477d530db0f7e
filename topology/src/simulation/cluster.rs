//! Simulated workers, the links between them and their launcher, driven by one queue of events.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use timely::communication::allocator::{Allocator, Thread};

use super::checkpoints::SimulatedCheckpoints;
use super::ledger::Ledger;
use super::scenario::{Fault, Scenario, between};
use super::task::{Pause, SimulatedTask, Surroundings};
use crate::counters::Stop;
use crate::dataflow::{Dataflow, Frontier, Holder};
use crate::graph::Plan;
use crate::protocol::{Action, Attempt, Content, Expiry, Input, Packet, REPORT_INTERVAL, Restarts, WorkerMessage};
use crate::{Error, TaskId};

const LINGER: Duration = Duration::from_micros(300);

/// A run counts as a livelock if bolts work for so many message timeouts, and finish under a tenth of what they start.
const TIMEOUTS_OF_A_LIVELOCK: u32 = 10;

#[derive(Debug, PartialEq)]
pub(super) enum Hang {
    Deadlock,
    Livelock,
}

#[derive(Debug)]
pub(super) struct Summary {
    pub elapsed: Duration,
    pub timeouts: u64,
    pub executed: u64,
    pub restarts: u32,
    pub commits: u64,
}

enum Event {
    /// The task has been woken, or its deadline has come.
    Wake(TaskId),
    WorkDone(TaskId),
    Flush(TaskId),
    Packet(Packet),
    /// Stands for timely's own message, which takes the link behind the packets.
    Advanced(Holder, u64),
    /// The thread for checkpoints has news, or its deadline has come.
    Checkpoints,
    Report,
}

struct Worker {
    /// It has the capabilities of every worker, since timely cannot connect dataflows that share a thread.
    dataflow: Dataflow,
    expiry: Expiry,
    checkpoints: Option<SimulatedCheckpoints>,
    /// The deadline for which its timer was last set.
    deadline: Option<Instant>,
    paused_until: Instant,
    is_gone: bool,
}

struct Slot<'s> {
    task: SimulatedTask<'s>,
    is_working: bool,
    is_finished: bool,
    /// Saves setting one timer twice.
    deadline: Option<Instant>,
}

/// One attempt of a run.
struct Cluster<'s> {
    scenario: &'s Scenario,
    plan: &'s Plan,
    ledger: &'s mut Ledger,
    random: &'s mut fastrand::Rng,
    now: Instant,
    /// By their time and then their order, each with its worker.
    events: BTreeMap<(Instant, u64), (usize, Event)>,
    scheduled: u64,
    /// When the last message on each link arrives.
    arrivals: BTreeMap<(usize, usize), Instant>,
    workers: Vec<Worker>,
    slots: Vec<Slot<'s>>,
    attempt: Attempt,
    is_draining: bool,
}

pub(super) fn simulate(scenario: &Scenario, random: &mut fastrand::Rng) -> Result<Summary, Hang> {
    let (plan, start) = (&scenario.plan(), Instant::now());
    let mut faults: Vec<_> = scenario.faults.iter().map(|&(after, fault)| (start + after, fault)).collect();
    faults.sort_by_key(|(time, _)| std::cmp::Reverse(*time));
    let mut ledger = Ledger::default();
    let mut rules = Restarts::new(plan.options());
    let mut now = start;
    let mut restarts = 0;
    loop {
        ledger.last_epoch += 1;
        let mut cluster = Cluster::new(scenario, plan, &mut ledger, random, now);
        cluster.run(&mut faults)?;
        let began = std::mem::replace(&mut now, cluster.now);
        let is_drained = cluster.attempt.is_draining();
        match cluster.attempt.into_outcome() {
            Ok(()) => ledger.check_end(),
            Err(_) if is_drained => {}
            Err(error) => {
                rules.note_attempt(now - began);
                now += rules.wait_after(&error).expect("each fault costs at most one restart");
                restarts += 1;
                ledger.restart();
                continue;
            }
        }
        let tracked =
            scenario.nodes.iter().filter(|node| node.is_tracked).map(|node| node.tasks * node.tuples as usize);
        assert!(is_drained || ledger.acked.len() == tracked.sum::<usize>(), "a tuple was never acked");
        if plan.options().has_checkpoints() && !is_drained {
            let tuples = scenario.nodes.iter().map(|node| node.tasks * node.tuples as usize).sum::<usize>();
            let done = plan.graph.tasks().map(|task| ledger.state_of(task).done.len()).sum::<usize>();
            assert_eq!(done, tuples, "the last checkpoint lacks input");
        }
        let Ledger { timeouts, executed, commits, .. } = ledger;
        return Ok(Summary { elapsed: now - start, timeouts, executed, restarts, commits });
    }
}

impl<'s> Cluster<'s> {
    fn new(
        scenario: &'s Scenario,
        plan: &'s Plan,
        ledger: &'s mut Ledger,
        random: &'s mut fastrand::Rng,
        now: Instant,
    ) -> Self {
        let workers = (0..plan.workers()).map(|_| Worker {
            dataflow: Dataflow::new(Allocator::Thread(Thread::default()), plan, |_| true),
            checkpoints: None,
            deadline: None,
            expiry: Expiry::new(&plan.graph),
            paused_until: now,
            is_gone: false,
        });
        let slots = plan.graph.tasks().map(|task| Slot {
            task: SimulatedTask::new(task, scenario, plan, ledger),
            is_working: false,
            is_finished: false,
            deadline: None,
        });
        Self {
            workers: workers.collect(),
            slots: slots.collect(),
            scenario,
            plan,
            ledger,
            random,
            now,
            events: BTreeMap::new(),
            scheduled: 0,
            arrivals: BTreeMap::new(),
            attempt: Attempt::new(plan.options(), false),
            is_draining: false,
        }
    }

    /// `faults` has the next one last.
    fn run(&mut self, faults: &mut Vec<(Instant, Fault)>) -> Result<(), Hang> {
        for worker in 0..self.workers.len() {
            self.attempt.receive(worker, WorkerMessage::Listening(String::new()));
            self.schedule(self.now, worker, Event::Report);
        }
        let mut next_poll = self.now;
        let mut period = (self.now, self.ledger.acked.len(), self.ledger.timeouts);
        while !self.attempt.is_over() {
            while let Some(action) = self.attempt.next_action() {
                self.perform(action);
            }
            let next_event = self.events.first_key_value().map_or(next_poll, |((time, _), _)| *time);
            self.now = next_event.min(next_poll);
            if let Some((_, fault)) = faults.pop_if(|(time, _)| *time <= self.now) {
                self.inflict(fault);
            } else if next_event < next_poll {
                let (_, (worker, event)) = self.events.pop_first().unwrap();
                self.handle(worker, event);
            } else {
                next_poll += REPORT_INTERVAL;
                self.attempt.advance(REPORT_INTERVAL);
                self.check_progress(&mut period)?;
            }
        }
        Ok(())
    }

    /// `period` is when the current one began, and the acks and timeouts until then.
    fn check_progress(&self, period: &mut (Instant, usize, u64)) -> Result<(), Hang> {
        let has_no_work = self.events.values().all(|(_, event)| matches!(event, Event::Report));
        if has_no_work && self.workers.iter().all(|worker| !worker.is_gone && worker.paused_until < self.now) {
            return Err(Hang::Deadlock);
        }
        let (start, acks, timeouts) = *period;
        if self
            .plan
            .options()
            .message_timeout
            .is_some_and(|timeout| self.now - start > TIMEOUTS_OF_A_LIVELOCK * timeout)
        {
            if self.ledger.timeouts - timeouts > 10 * (self.ledger.acked.len() - acks) as u64 {
                return Err(Hang::Livelock);
            }
            *period = (self.now, self.ledger.acked.len(), self.ledger.timeouts);
        }
        Ok(())
    }

    fn perform(&mut self, action: Action) {
        match action {
            Action::Join { .. } => {
                for worker in 0..self.workers.len() {
                    self.attempt.receive(worker, WorkerMessage::Started);
                    if self.plan.options().has_checkpoints() {
                        let (checkpoints, moves) = SimulatedCheckpoints::new(worker, self.plan, self.ledger);
                        self.workers[worker].checkpoints = Some(checkpoints);
                        self.broadcast(worker, moves);
                    }
                }
            }
            Action::Stop(_) => self.is_draining = true,
            Action::Abort { .. } => {
                for worker in 0..self.workers.len() {
                    if !self.workers[worker].is_gone && self.workers[worker].paused_until <= self.now {
                        self.attempt.receive(worker, WorkerMessage::Failed(Error::aborted()));
                        self.end_worker(worker);
                    }
                }
            }
        }
        for task in self.plan.graph.tasks() {
            self.wake(task);
        }
    }

    fn inflict(&mut self, fault: Fault) {
        match fault {
            Fault::Kill { worker } if self.workers[worker].is_gone => {}
            Fault::Kill { worker } => {
                self.workers[worker].is_gone = true;
                self.attempt.note_gone(worker, || "killed".to_owned());
            }
            Fault::Pause { worker, time } => {
                self.workers[worker].paused_until = self.workers[worker].paused_until.max(self.now + time)
            }
            Fault::Drain => self.attempt.drain(Stop::Drain),
        }
    }

    fn end_worker(&mut self, worker: usize) {
        self.workers[worker].is_gone = true;
        self.attempt.receive(worker, WorkerMessage::Ended);
        self.attempt.note_gone(worker, String::new);
    }

    fn schedule(&mut self, time: Instant, worker: usize, event: Event) {
        self.scheduled += 1;
        self.events.insert((time, self.scheduled), (worker, event));
    }

    fn wake(&mut self, task: TaskId) {
        let scheduling_delay = between(&(Duration::ZERO..=Duration::from_micros(50)), self.random);
        self.schedule(self.now + scheduling_delay, self.plan.worker_of(task), Event::Wake(task));
    }

    fn transmit(&mut self, from: usize, to: usize, event: Event) {
        let delay = if from == to { Duration::ZERO } else { between(&self.scenario.link_delay, self.random) };
        let arrival = self.arrivals.entry((from, to)).or_insert(self.now);
        // A message that comes as its worker resumes must not pass those that have waited for that.
        *arrival = (self.now + delay).max(*arrival).max(self.workers[to].paused_until + Duration::from_nanos(1));
        let arrival = *arrival;
        self.schedule(arrival, to, event);
    }

    fn handle(&mut self, worker: usize, event: Event) {
        let Worker { paused_until, is_gone, .. } = self.workers[worker];
        let mut sent = Vec::new();
        match event {
            _ if is_gone => {}
            event if paused_until > self.now => self.schedule(paused_until, worker, event),
            Event::Wake(task) if self.slots[task.position()].is_working => {}
            Event::Wake(task) | Event::WorkDone(task) => return self.give_turn(task),
            Event::Flush(task) => self.slots[task.position()].task.outbox.flush_for_task(|packet| sent.push(packet)),
            Event::Packet(packet) => self.deliver(worker, packet, &mut sent),
            Event::Advanced(holder, to) => self.follow_frontiers(worker, holder, to),
            Event::Checkpoints => self.run_checkpoints(worker),
            Event::Report => {
                self.attempt.receive(worker, WorkerMessage::Counters(Box::default()));
                self.schedule(self.now + REPORT_INTERVAL, worker, Event::Report);
            }
        }
        self.send(worker, sent);
    }

    fn send(&mut self, worker: usize, packets: Vec<Packet>) {
        for packet in packets {
            let packet = Packet::from_bytes(packet.into_bytes()).unwrap();
            self.transmit(worker, self.plan.worker_of(packet.to), Event::Packet(packet));
        }
    }

    fn deliver(&mut self, worker: usize, packet: Packet, sent: &mut Vec<Packet>) {
        let to = packet.to;
        let task = &mut self.slots[packet.to.position()].task;
        let is_to_wake = match packet.content {
            Content::Credit { batch_size } => task.outbox.credit(packet.from, batch_size, |batch| sent.push(batch)),
            Content::Expired { root } => {
                self.workers[worker].expiry.note(root);
                false
            }
            _ => {
                task.put(Input::Packet(packet));
                true
            }
        };
        if is_to_wake {
            self.wake(to);
        }
    }

    fn give_turn(&mut self, task: TaskId) {
        let worker = self.plan.worker_of(task);
        let slot = &mut self.slots[task.position()];
        if slot.is_finished {
            return;
        }
        let mut sent = Vec::new();
        let mut advances = Vec::new();
        let mut has_saved = false;
        let pause = slot.task.turn(&mut Surroundings {
            now: self.now,
            expiry: &self.workers[worker].expiry,
            is_draining: self.is_draining,
            ledger: self.ledger,
            random: self.random,
            sent: &mut sent,
            advances: &mut advances,
            has_saved: &mut has_saved,
        });
        slot.is_working = matches!(pause, Pause::Working(_));
        slot.is_finished = matches!(pause, Pause::Finished);
        self.send(worker, sent);
        self.broadcast(worker, advances);
        if let Some(checkpoints) = self.workers[worker].checkpoints.as_mut().filter(|_| has_saved) {
            checkpoints.saved += 1;
            self.wake_checkpoints(worker);
        }
        match pause {
            Pause::Working(time) => {
                if time > LINGER {
                    self.schedule(self.now + LINGER, worker, Event::Flush(task));
                }
                self.schedule(self.now + time, worker, Event::WorkDone(task));
            }
            Pause::Idle(Some(deadline)) if self.slots[task.position()].deadline.replace(deadline) != Some(deadline) => {
                self.schedule(deadline.max(self.now), worker, Event::Wake(task));
            }
            Pause::Idle(_) | Pause::Finished => {}
        }
    }

    fn broadcast(&mut self, worker: usize, advances: Vec<(Holder, u64)>) {
        for (holder, frontier) in advances {
            for to in 0..self.workers.len() {
                self.transmit(worker, to, Event::Advanced(holder, frontier));
            }
        }
    }

    /// The delay stands for the disk too.
    fn wake_checkpoints(&mut self, worker: usize) {
        let delay = between(&(Duration::ZERO..=Duration::from_millis(2)), self.random);
        self.schedule(self.now + delay, worker, Event::Checkpoints);
    }

    fn run_checkpoints(&mut self, worker: usize) {
        let Worker { checkpoints: Some(checkpoints), deadline, .. } = &mut self.workers[worker] else { return };
        let moves = checkpoints.step(self.now, self.plan, self.ledger);
        let due = checkpoints.coordinator.as_ref().and_then(|coordinator| coordinator.deadline());
        if let Some(due) = due.filter(|&due| deadline.replace(due) != Some(due)) {
            self.schedule(due, worker, Event::Checkpoints);
        }
        self.broadcast(worker, moves);
    }

    fn follow_frontiers(&mut self, worker: usize, holder: Holder, to: u64) {
        let plan = self.plan;
        let dataflow = &mut self.workers[worker].dataflow;
        dataflow.advance(holder, to);
        // One step for the operator to report, one for the frontiers to move, and two to shut down.
        let moves: Vec<_> = (0..4).flat_map(|_| dataflow.step(false)).collect();
        if dataflow.is_complete() {
            self.end_worker(worker);
        }
        for (frontier, to) in moves {
            for (task, input) in frontier.inputs(to, &plan.graph).filter(|(task, _)| plan.worker_of(*task) == worker) {
                self.slots[task.position()].task.put(input);
                self.wake(task);
            }
            if let (Frontier::Signal(signal), Some(checkpoints)) = (frontier, &mut self.workers[worker].checkpoints) {
                checkpoints.frontiers.insert(signal, to);
                self.wake_checkpoints(worker);
            }
        }
    }
}
