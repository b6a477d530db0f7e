//! The thread that finishes a worker's part of each checkpoint, so that no task waits for the disk. In the first worker
//! it also ends the epochs and commits them.

use std::sync::Arc;
use std::time::Instant;

use crate::checkpoint::{Directory, Part, Resume, Store};
use crate::dataflow::{Holder, Signal};
use crate::net::LocalWorker;
use crate::protocol::{Coordinator, Duty, END, WorkerMessage};
use crate::shared::{Event, Seen, WorkerShared};
use crate::{Error, ErrorKind};

struct Checkpoints<'w> {
    worker: &'w WorkerShared,
    directory: Directory,
    seen: Seen,
    is_drainable: bool,
    /// Only the first worker has them.
    lead: Option<(Coordinator, Store)>,
}

/// Returns when the last epoch is settled, or the worker stops.
pub(super) fn run(worker: &WorkerShared, directory: Directory) -> Result<(), Error> {
    let mut this = Checkpoints { worker, directory, seen: Seen::default(), is_drainable: true, lead: None };
    if worker.index == 0 {
        this.take_the_lead()?;
    }
    let mut epoch = this.resume()?;
    this.write_part(epoch, |_| true)?;
    this.advance(Signal::Saved, epoch);
    loop {
        this.write_part(epoch, |seen| seen.frontier(Signal::Epoch) > epoch)?;
        let is_last = this.seen.frontier(Signal::Epoch) == END;
        this.advance(Signal::Saved, epoch + 1);
        this.wait_until(|seen| seen.frontier(Signal::Committed) > epoch)?;
        // An epoch that is given up is passed over.
        if this.seen.frontier(Signal::Committed) == epoch + 1 {
            this.tell_launcher(WorkerMessage::Committed(epoch));
        }
        if is_last {
            // A task may still fail in `epoch_committed`, and then no host must end as if all were well.
            let tasks = worker.mailboxes().count();
            this.wait_until(|seen| seen.closed == tasks)?;
            this.advance(Signal::Saved, END);
            return this.wait_until(|seen| seen.frontier(Signal::Committed) == END);
        }
        epoch += 1;
    }
}

impl Checkpoints<'_> {
    fn take_the_lead(&mut self) -> Result<(), Error> {
        let store = Store::open(self.directory.clone(), |warning| self.tell_launcher(WorkerMessage::Warning(warning)))?;
        self.advance(Signal::Committed, store.newest.as_ref().map_or(0, |newest| newest.epoch) + 1);
        self.advance(Signal::Epoch, store.first_epoch);
        self.lead = Some((Coordinator::new(self.worker.plan.options(), store.first_epoch), store));
        Ok(())
    }

    /// Learns from the frontiers where the first worker has chosen to start. Returns the first epoch.
    fn resume(&mut self) -> Result<u64, Error> {
        self.wait_until(|seen| seen.frontier(Signal::Committed) > 0 && seen.frontier(Signal::Epoch) > 0)?;
        let resumed = Some(self.seen.frontier(Signal::Committed) - 1).filter(|&epoch| epoch > 0);
        let first_epoch = self.seen.frontier(Signal::Epoch);
        let checkpoint = resumed.map(|epoch| self.directory.read_manifest(epoch)).transpose()?;
        self.worker
            .resume
            .get_or_init(|| Arc::new(Resume { directory: self.directory.clone(), checkpoint, first_epoch }));
        self.tell_launcher(WorkerMessage::Resumed(resumed));
        self.worker.tell_main_thread(Event::Resumed);
        Ok(first_epoch)
    }

    /// Waits for every task here, and for `is_due`, since a worker may have no task.
    fn write_part(&mut self, epoch: u64, is_due: impl Fn(&Seen) -> bool) -> Result<(), Error> {
        let tasks = self.worker.mailboxes().count();
        self.wait_until(|seen| seen.saved.len() == tasks && is_due(seen))?;
        let mut part = Part::default();
        for saved in self.seen.saved.drain(..) {
            for file in saved.unsynced {
                file.sync()?;
            }
            part.states.extend(saved.states);
            part.frontiers.extend(saved.frontier);
            part.has_emitted |= saved.has_emitted;
        }
        self.directory.write_part(epoch, self.worker.index, &part)
    }

    /// The first worker does its duties meanwhile.
    fn wait_until(&mut self, condition: impl Fn(&Seen) -> bool) -> Result<(), Error> {
        loop {
            if self.worker.is_stopped() {
                return Err(Error::aborted());
            }
            if self.seen.frontier(Signal::SpoutInput) == END && std::mem::take(&mut self.is_drainable) {
                self.worker.allow_no_drain();
                self.advance(Signal::Drainable, END);
            }
            self.do_duties()?;
            if condition(&self.seen) {
                return Ok(());
            }
            let deadline = self.lead.as_ref().and_then(|(coordinator, _)| coordinator.deadline());
            self.worker.progress.wait(&mut self.seen, deadline);
        }
    }

    fn do_duties(&mut self) -> Result<(), Error> {
        let Self { worker, seen, lead: Some((coordinator, store)), .. } = self else { return Ok(()) };
        let advance = |signal, to| worker.progress.advance(Holder::Worker(0, signal), to);
        let saved = seen.frontier(Signal::Saved);
        let has_input = seen.frontier(Signal::Drainable) != END;
        while let Some(duty) = coordinator.next(Instant::now(), saved, has_input) {
            match duty {
                Duty::Start => {
                    store
                        .check_claims(&worker.plan, |warning| worker.tell_launcher(WorkerMessage::Warning(warning)))?;
                    advance(Signal::Start, END);
                }
                Duty::EndEpoch { is_last: true, .. } => advance(Signal::Epoch, END),
                Duty::EndEpoch { epoch, .. } => {
                    store.begin(epoch + 1)?;
                    advance(Signal::Epoch, epoch + 1);
                }
                Duty::Commit { epoch, is_last } => {
                    let is_committed = store.commit(&worker.plan, epoch, is_last, worker.is_draining())?;
                    advance(Signal::Committed, if is_committed { epoch + 1 } else { epoch + 2 });
                }
                Duty::Fail { epoch } => {
                    let timeout = worker.plan.options().checkpoint_timeout;
                    let message = format_args!(
                        "the checkpoint of epoch {epoch} has not ended within its `checkpoint_timeout` of {timeout:?}. It \
                         waits for every spout to return from `next`, and for every bolt to release the inputs that it holds"
                    );
                    return Err(Error::new(ErrorKind::TimedOut, message));
                }
                Duty::Leave => advance(Signal::Committed, END),
            }
        }
        Ok(())
    }

    fn advance(&self, signal: Signal, to: u64) {
        self.worker.progress.advance(Holder::Worker(self.worker.index, signal), to);
    }

    /// Only a launcher's first worker does, so that the news keeps its order with the collected rows.
    fn tell_launcher(&self, message: WorkerMessage) {
        if self.worker.index == self.worker.plan.options().own_workers().start {
            self.worker.tell_launcher(message);
        }
    }
}
