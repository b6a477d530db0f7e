//! What has really happened to each tuple, which the protocol's outcomes are held to.

use std::collections::{BTreeMap, BTreeSet};

use crate::TaskId;
use crate::protocol::Outcome;

#[derive(Default)]
pub(super) struct Ledger {
    /// For each emit of a spout, replays too.
    emits: Vec<Emit>,
    /// What spouts keep on disk, and do not emit again after a restart.
    pub acked: BTreeSet<(TaskId, u64)>,
    /// For each task and epoch, the tuples that were written for it and that it has not taken, since the last restart.
    under_way: BTreeMap<(TaskId, u64), u64>,
    /// The last epoch that has begun, in any attempt.
    pub last_epoch: u64,
    /// By epoch and task.
    saved: BTreeMap<u64, BTreeMap<TaskId, TaskState>>,
    pub committed: u64,
    pub commits: u64,
    pub timeouts: u64,
    pub executed: u64,
}

/// What a task keeps in checkpoints.
#[derive(Clone, Default)]
pub(super) struct TaskState {
    /// The numbers that a spout need not emit again.
    pub done: BTreeSet<u64>,
    /// Counts of tuples, over all attempts that have led to this one.
    pub written: u64,
    pub taken: u64,
}

struct Emit {
    spout: TaskId,
    number: u64,
    is_open: bool,
    /// The tuples of its tree that are not done.
    unfinished: u64,
    has_failed: bool,
}

impl Ledger {
    pub fn emit(&mut self, spout: TaskId, number: u64, is_tracked: bool) -> u64 {
        self.emits.push(Emit { spout, number, is_open: is_tracked, unfinished: 0, has_failed: false });
        self.emits.len() as u64 - 1
    }

    pub fn number_of(&self, emit: u64) -> u64 {
        self.emits[emit as usize].number
    }

    pub fn write(&mut self, emit: u64, to: TaskId, epoch: u64) {
        self.emits[emit as usize].unfinished += 1;
        *self.under_way.entry((to, epoch)).or_default() += 1;
    }

    pub fn take(&mut self, task: TaskId, epoch: u64) {
        let under_way = self.under_way.entry((task, epoch)).or_default();
        *under_way = under_way.checked_sub(1).expect("a tuple is taken in another epoch than its own");
    }

    pub fn finish(&mut self, emit: u64) {
        self.emits[emit as usize].unfinished -= 1;
    }

    pub fn fail(&mut self, emit: u64) {
        self.emits[emit as usize].has_failed = true;
    }

    pub fn check_outcome(&mut self, emit: u64, outcome: &Outcome) {
        let emit = &mut self.emits[emit as usize];
        assert!(std::mem::take(&mut emit.is_open), "a tuple has a second outcome");
        match outcome {
            Outcome::Acked { .. } => {
                assert!(emit.unfinished == 0 && !emit.has_failed, "a tuple is acked before its tree is done");
                self.acked.insert((emit.spout, emit.number));
            }
            Outcome::Failed { .. } => assert!(emit.has_failed, "a tuple fails that no bolt has failed"),
            Outcome::TimedOut { .. } => self.timeouts += 1,
        }
    }

    pub fn check_end_of_epoch(&self, task: TaskId, epoch: u64) {
        assert_eq!(self.under_way.get(&(task, epoch)).unwrap_or(&0), &0, "the end of an epoch has overtaken tuples");
    }

    pub fn save(&mut self, task: TaskId, epoch: u64, state: TaskState) {
        assert!(self.saved.entry(epoch).or_default().insert(task, state).is_none(), "an epoch is saved twice");
    }

    pub fn commit(&mut self, epoch: u64, tasks: usize) {
        let states = &self.saved[&epoch];
        assert_eq!(states.len(), tasks, "an epoch is committed before all tasks have saved it");
        let sum = |count: fn(&TaskState) -> u64| states.values().map(count).sum::<u64>();
        assert_eq!(sum(|it| it.written), sum(|it| it.taken), "a checkpoint has lost tuples, or counts them twice");
        self.committed = epoch;
        self.commits += 1;
    }

    /// As the last checkpoint has it.
    pub fn state_of(&self, task: TaskId) -> TaskState {
        self.saved.get(&self.committed).map(|states| states[&task].clone()).unwrap_or_default()
    }

    pub fn check_end(&self) {
        assert!(self.emits.iter().all(|emit| !emit.is_open), "a tracked tuple has no outcome");
    }

    /// The spouts of workers that were ended learn no more outcomes.
    pub fn restart(&mut self) {
        self.under_way.clear();
        for emit in &mut self.emits {
            emit.is_open = false;
        }
    }
}
