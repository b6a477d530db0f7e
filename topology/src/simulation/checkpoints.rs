//! What a worker's thread for checkpoints does, with the ledger for its disk.

use std::collections::BTreeMap;
use std::time::Instant;

use super::ledger::Ledger;
use crate::dataflow::{Holder, Signal};
use crate::graph::Plan;
use crate::protocol::{Coordinator, Duty, END};

pub(super) struct SimulatedCheckpoints {
    worker: usize,
    pub frontiers: BTreeMap<Signal, u64>,
    /// The tasks here that have saved the current epoch.
    pub saved: usize,
    epoch: u64,
    is_drainable: bool,
    /// Only the first worker has one.
    pub coordinator: Option<Coordinator>,
}

impl SimulatedCheckpoints {
    /// Also returns its first moves.
    pub fn new(worker: usize, plan: &Plan, ledger: &Ledger) -> (Self, Vec<(Holder, u64)>) {
        let epoch = ledger.last_epoch;
        let coordinator = (worker == 0).then(|| Coordinator::new(plan.options(), epoch));
        let moves = [(Signal::Committed, ledger.committed + 1), (Signal::Epoch, epoch), (Signal::Saved, epoch)];
        let moves = moves.map(|(signal, to)| (Holder::Worker(worker, signal), to)).into();
        (Self { worker, frontiers: BTreeMap::new(), saved: 0, epoch, is_drainable: true, coordinator }, moves)
    }

    /// Returns the capabilities to move.
    pub fn step(&mut self, now: Instant, plan: &Plan, ledger: &mut Ledger) -> Vec<(Holder, u64)> {
        let frontier = |signal| self.frontiers.get(&signal).copied().unwrap_or(0);
        let tasks = plan.graph.tasks().filter(|&task| plan.worker_of(task) == self.worker).count();
        let mut moves = Vec::new();
        let is_last = frontier(Signal::Epoch) == END;
        // A worker without tasks must still see each commit before it goes on.
        if self.epoch != END && frontier(Signal::Committed) > self.epoch {
            let was_last = is_last && ledger.last_epoch == self.epoch;
            self.epoch = if was_last { END } else { self.epoch + 1 };
            moves.extend(was_last.then_some((Signal::Saved, END)));
        }
        if self.saved == tasks && frontier(Signal::Epoch) > self.epoch {
            self.saved = 0;
            moves.push((Signal::Saved, self.epoch + 1));
        }
        if frontier(Signal::SpoutInput) == END && std::mem::take(&mut self.is_drainable) {
            moves.push((Signal::Drainable, END));
        }
        let saved = frontier(Signal::Saved);
        let has_input = frontier(Signal::Drainable) != END;
        while let Some(duty) = self.coordinator.as_mut().and_then(|it| it.next(now, saved, has_input)) {
            moves.push(match duty {
                Duty::Start => (Signal::Start, END),
                Duty::EndEpoch { is_last: true, .. } => (Signal::Epoch, END),
                Duty::EndEpoch { epoch, .. } => {
                    ledger.last_epoch = epoch + 1;
                    (Signal::Epoch, epoch + 1)
                }
                Duty::Commit { epoch, .. } => {
                    ledger.commit(epoch, plan.graph.tasks().len());
                    (Signal::Committed, epoch + 1)
                }
                Duty::Fail { epoch } => panic!("the checkpoint of epoch {epoch} never ends"),
                Duty::Leave => (Signal::Committed, END),
            });
        }
        moves.into_iter().map(|(signal, to)| (Holder::Worker(self.worker, signal), to)).collect()
    }
}
