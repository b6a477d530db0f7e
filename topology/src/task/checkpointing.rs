//! What spouts and bolts both do at the end of an epoch.

use super::context::TaskContext;
use super::emitter::Emitter;
use crate::dataflow::Holder;
use crate::net::LocalWorker;
use crate::protocol::Epochs;
use crate::state::{Saved, TaskStates};
use crate::{Error, Result};

pub(super) struct Checkpointing {
    pub epochs: Epochs,
    states: TaskStates,
    context: TaskContext,
}

impl Checkpointing {
    pub fn new(states: TaskStates, context: TaskContext) -> Self {
        if context.plan().options().has_checkpoints() {
            context.worker.progress.note_saved(states.claims());
        }
        Self { epochs: Epochs::starting_at(context.worker.first_epoch()), states, context }
    }

    /// Sends the epoch's last batches, and then lets timely know.
    pub fn leave_epoch(&mut self, emitter: &mut Emitter) -> Result<()> {
        self.check_running()?;
        emitter.close();
        self.context.worker.progress.advance(Holder::Output(self.context.mailbox.task), self.epochs.leave());
        Ok(())
    }

    pub fn save(&mut self, epoch: u64, has_emitted: bool) -> Result<()> {
        self.check_running()?;
        let calls = self.context.begin("the writing of its state");
        let saved = self.states.save(epoch)?;
        self.context.end(calls);
        self.context.worker.progress.note_saved(Saved { has_emitted, ..saved });
        Ok(())
    }

    /// After a failure, such as that of a held input, the task may have lost a tuple.
    fn check_running(&self) -> Result<(), Error> {
        if self.context.worker.is_stopped() { Err(Error::aborted()) } else { Ok(()) }
    }
}
