//! The innermost loop of a bolt. It is compiled for each type of bolt, so that `execute` can be inlined into it.

use super::{Bolt, Collector};
use crate::data::{is_in_run, take_record};
use crate::shared::Mailbox;
use crate::state::Extent;
use crate::{BoxError, Result, Tuple};

/// The records that one turn may execute.
pub(crate) struct Inputs<'a> {
    pub(super) rest: &'a [u8],
    /// How many more may be executed.
    pub(super) left: u64,
    pub(super) mailbox: &'a Mailbox,
}

/// Why the loop has stopped within a run.
pub(crate) enum Halt {
    Failed(BoxError),
    Woken,
    Damaged,
}

/// A bolt without its `execute`, which is more likely to be inlined if nothing else can call it.
pub(crate) trait AnyBolt {
    fn tick(&mut self, out: &mut Collector) -> Result<()>;
    fn woken(&mut self, out: &mut Collector) -> Result<()>;
    fn timers_due(&mut self, out: &mut Collector) -> Result<()>;
    fn finish(&mut self, out: &mut Collector) -> Result<()>;
    fn epoch_ended(&mut self, epoch: u64, out: &mut Collector) -> Result<()>;
    fn epoch_committed(&mut self, epoch: u64) -> Result<()>;
    fn extent(&self) -> Extent;

    /// Executes records up to the end of their run. `tuple` has all but the record.
    fn execute_run<'a, 'b: 'a>(
        &mut self,
        inputs: &mut Inputs<'b>,
        tuple: &mut Tuple<'a>,
        out: &mut Collector,
    ) -> Option<Halt>;
}

impl<B: Bolt> AnyBolt for B {
    fn tick(&mut self, out: &mut Collector) -> Result<()> {
        Bolt::tick(self, out)
    }

    fn woken(&mut self, out: &mut Collector) -> Result<()> {
        Bolt::woken(self, out)
    }

    fn timers_due(&mut self, out: &mut Collector) -> Result<()> {
        Bolt::timers_due(self, out)
    }

    fn finish(&mut self, out: &mut Collector) -> Result<()> {
        Bolt::finish(self, out)
    }

    fn epoch_ended(&mut self, epoch: u64, out: &mut Collector) -> Result<()> {
        Bolt::epoch_ended(self, epoch, out)
    }

    fn epoch_committed(&mut self, epoch: u64) -> Result<()> {
        Bolt::epoch_committed(self, epoch)
    }

    fn extent(&self) -> Extent {
        self.__extent()
    }

    fn execute_run<'a, 'b: 'a>(
        &mut self,
        inputs: &mut Inputs<'b>,
        tuple: &mut Tuple<'a>,
        out: &mut Collector,
    ) -> Option<Halt> {
        let Inputs { mut rest, mut left, mailbox } = *inputs;
        let values = tuple.fields().len();
        let halt = loop {
            if left == 0 || !is_in_run(rest) {
                break None;
            }
            let Some(record) = take_record(&mut rest, values) else { break Some(Halt::Damaged) };
            tuple.record = record;
            let outcome = self.execute(tuple, out);
            left -= 1;
            mailbox.meter.executed.add(1);
            match outcome {
                Err(cause) => break Some(Halt::Failed(cause)),
                Ok(()) if mailbox.is_woken() => break Some(Halt::Woken),
                Ok(()) => {}
            }
        };
        inputs.rest = rest;
        inputs.left = left;
        halt
    }
}
