//! With checkpoints, collected rows enter the report only when their epoch is committed, so a restart repeats none.

use std::collections::BTreeMap;

use super::Report;
use super::rows::RowCounts;
use crate::{Error, TaskId};

type Batches = Vec<(TaskId, Vec<u8>)>;

#[derive(Default)]
pub(crate) struct PendingRows {
    /// Those of the epoch that the sink is in.
    open: Batches,
    /// The epochs that it has ended, and whether each is a last one.
    ended: BTreeMap<u64, (Batches, bool)>,
    /// How far the report went at the checkpoints that a restart could go back to.
    counts: BTreeMap<u64, RowCounts>,
    /// The last epoch whose rows are in the report, with all that `finish` has emitted.
    finished: Option<u64>,
}

impl PendingRows {
    pub fn add(&mut self, from: TaskId, batch: Vec<u8>) {
        self.open.push((from, batch));
    }

    pub fn end_epoch(&mut self, epoch: u64, is_last: bool) {
        self.ended.insert(epoch, (std::mem::take(&mut self.open), is_last));
    }

    pub fn commit(&mut self, epoch: u64, report: &mut Report) -> Result<(), Error> {
        if let Some((batches, is_last)) = self.ended.remove(&epoch) {
            for (from, batch) in &batches {
                report.add_rows(*from, batch)?;
            }
            if is_last {
                self.finished = Some(epoch);
            }
        }
        self.counts.insert(epoch, report.rows.counts());
        // The directory keeps two checkpoints.
        if self.counts.len() > 2 {
            self.counts.pop_first();
        }
        Ok(())
    }

    /// Leaves the report with the rows up to `epoch`, from which the workers start again.
    pub fn resume(&mut self, epoch: u64, report: &mut Report) -> Result<(), Error> {
        // The workers may have died before they told of that epoch's commit.
        if self.counts.last_key_value().is_none_or(|(last, _)| *last < epoch) {
            if !self.counts.is_empty() && !self.ended.contains_key(&epoch) && report.rows.are_collected_here() {
                let message = format_args!("the collected rows of epoch {epoch} were lost with their worker");
                return Err(Error::config(message));
            }
            self.commit(epoch, report)?;
        }
        // A later checkpoint may have been lost to damage, and its rows will come again.
        self.counts.retain(|counted, _| *counted <= epoch);
        report.rows.truncate(self.counts.get(&epoch));
        self.counts.insert(epoch, report.rows.counts());
        self.finished = self.finished.filter(|finished| *finished <= epoch);
        self.open.clear();
        self.ended.clear();
        Ok(())
    }

    /// Call it when all tasks have finished. A last epoch that only repeats a committed `finish` is given up, but its
    /// rows are still this run's result.
    pub fn finish(&mut self, report: &mut Report) -> Result<(), Error> {
        match self.unsettled_epoch() {
            Some(epoch) if self.finished.is_none() => self.commit(epoch, report),
            _ => Ok(()),
        }
    }

    /// The epoch that has ended, if its commit has not been heard of.
    pub fn unsettled_epoch(&self) -> Option<u64> {
        self.ended.keys().next().copied()
    }
}
