//! A bolt whose work is done by a child.

use std::ffi::OsStr;
use std::fmt;
use std::process::Command;
use std::time::Instant;

use tuplewire_core::DecodeOwned;
use tuplewire_topology::{Bolt, Collector, DEFAULT_STREAM, Result, Task, Tuple, internal};

use super::child::Fault;
use super::log::printable;
use super::outputs::{Outputs, receiver_of};
use super::process::Program;
use super::session::Session;
use crate::protocol::{Emit, FromChild, parse};

/// A bolt that runs a child process, such as one that is written with pystorm, streamparse, storm.py or storm.js.
///
/// ```no_run
/// # use tuplewire_multilang::ShellBolt;
/// # let mut topology = tuplewire_topology::Topology::builder("words");
/// topology
///     .bolt("split", 2, |task| ShellBolt::spawn(task, ["python3", "split.py"])?.typed::<u32>("length"))
///     .shuffle("lines")
///     .emits(["word", "length"]);
/// ```
pub struct ShellBolt {
    task: Task,
    program: Program,
    outputs: Outputs,
    session: Session,
    allowed_restarts: u32,
    /// How many children have failed since one last acked an input.
    failures: u32,
    is_input_tracked: bool,
    emits: u64,
}

impl ShellBolt {
    /// Starts the task's child. `command` is the program and its arguments, and no shell reads it.
    ///
    /// # Errors
    /// If the child cannot be started, or does not answer its set-up.
    pub fn spawn(task: &Task, command: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Result<Self> {
        Self::spawn_command(task, Program::of(command)?)
    }

    /// As [`spawn`](Self::spawn), for a child that needs its own working directory or environment.
    ///
    /// # Errors
    /// As [`spawn`](Self::spawn).
    pub fn spawn_command(task: &Task, command: Command) -> Result<Self> {
        let mut program = Program::new(command);
        let session = Session::start(task, &mut program)?;
        let outputs = Outputs::of(task);
        Ok(Self {
            task: task.clone(),
            program,
            outputs,
            session,
            allowed_restarts: 5,
            failures: 0,
            is_input_tracked: false,
            emits: 0,
        })
    }

    /// Reads the child's values in this field of the default stream as a `T`. One that does not fit is an error with its
    /// path.
    ///
    /// Without a type, text, booleans, integers and floats arrive as `String`, `bool`, `i64` and `f64`, and lists, objects
    /// and `null` as `serde_json::Value`.
    ///
    /// # Errors
    /// If the component declares no such field, or the registry lacks `T`.
    pub fn typed<T: DecodeOwned>(self, field: &str) -> Result<Self> {
        self.typed_on::<T>(DEFAULT_STREAM, field)
    }

    /// As [`typed`](Self::typed), on a named stream.
    ///
    /// # Errors
    /// As [`typed`](Self::typed).
    pub fn typed_on<T: DecodeOwned>(mut self, stream: &str, field: &str) -> Result<Self> {
        self.outputs.set_type::<T>(&self.task, stream, field).map(|()| self)
    }

    /// How often in a row a child that has failed is replaced, with no ack between. Default: 5.
    ///
    /// Its tracked inputs fail and can be replayed, but what it kept in memory is lost. So give a child that counts or
    /// joins 0, which stops the topology. With untracked inputs, a child is never replaced.
    #[must_use]
    pub fn restarts(self, restarts: u32) -> Self {
        Self { allowed_restarts: restarts, ..self }
    }

    /// Talks with the child until `is_done`, and until all is written.
    fn converse(&mut self, out: &mut Collector, is_done: impl Fn(&Session) -> bool) -> Result<(), Fault> {
        self.session.child.write()?;
        let mut is_first_wait = true;
        loop {
            while let Some(message) = self.session.child.take_message()? {
                self.handle(&message, out)?;
                self.session.child.reset_silence();
            }
            self.session.child.write()?;
            if self.session.child.unsent.is_empty() && is_done(&self.session) {
                return Ok(());
            }
            // What it has written while the task was busy elsewhere is read before it is blamed.
            if !std::mem::take(&mut is_first_wait) && self.session.child.silence() > self.session.child.bounds.timeout {
                return Err(Fault::Silent);
            }
            self.session.ask_for_sync();
            self.session.child.wait()?;
        }
    }

    fn handle(&mut self, message: &str, out: &mut Collector) -> Result<(), Fault> {
        let session = &mut self.session;
        match FromChild::of(parse(message, session.child.bounds.limits)?.root())? {
            FromChild::Emit(emit) => internal::without_time(out, |out| self.emit(&emit, out))?,
            FromChild::Ack(id) => {
                if let Some(held) = session.settle(&id, "an `ack` for")? {
                    held.ack();
                    (self.failures, session.last_error) = (0, None);
                }
            }
            FromChild::Fail(id) => {
                let error = session.last_error.take().map(|error| format!(": {error}")).unwrap_or_default();
                if let Some(held) = session.settle(&id, "a `fail` for")? {
                    held.fail(format_args!("the child {} has failed it{error}", self.program.name()));
                }
            }
            FromChild::Sync => session.note_sync(),
            remark => {
                if let FromChild::Error(text) = &remark {
                    session.last_error = text.lines().rfind(|line| !line.trim().is_empty()).map(printable);
                }
                session.child.note_remark(&remark)?;
            }
        }
        Ok(())
    }

    /// An emit that is refused fails its anchors, as an `Err` from `execute` would.
    fn emit(&mut self, emit: &Emit<'_>, out: &mut Collector) -> Result<(), Fault> {
        self.emits += 1;
        let session = &mut self.session;
        let anchors =
            emit.anchors.iter().filter_map(|id| session.number_of(id, "an emit that is anchored to").transpose());
        let anchors = anchors.collect::<Result<Vec<_>, _>>()?;
        let held = Vec::from_iter(anchors.iter().filter_map(|&number| session.held(number)));
        let has_inputs = !anchors.is_empty() || emit.anchors.iter().any(|id| session.is_left_to_replay(id));
        let outcome = if has_inputs && held.is_empty() {
            // Its inputs will be replayed.
            Ok(Vec::new())
        } else {
            let start = out.anchored(held).on(&emit.stream);
            let start = if let Some(task) = receiver_of(emit)? { start.to(task) } else { start };
            start
                .emit(self.outputs.values_of(emit))
                .map(|tasks| if emit.needs_task_ids { tasks.to_vec() } else { Vec::new() })
        };
        if emit.needs_task_ids {
            session.child.send_task_ids(outcome.as_deref().unwrap_or_default());
        }
        let Err(refusal) = outcome else { return Ok(()) };
        let cause = format!("the child {} {refusal}", self.program.name());
        if anchors.is_empty() {
            return out.abort(cause).map_err(|_| Fault::Stopped);
        }
        for number in anchors {
            session.fail(number, &cause);
        }
        Ok(())
    }

    /// Replaces a child that has failed, or else stops the topology.
    fn recover(&mut self, outcome: Result<(), Fault>, out: &mut Collector) -> Result<()> {
        let Err(fault) = outcome else { return Ok(()) };
        let cause = self.session.child.explain(fault);
        self.failures += 1;
        if !self.is_input_tracked || self.failures > self.allowed_restarts {
            return out.abort(cause);
        }
        for held in self.session.take_open() {
            held.fail(&cause);
        }
        if internal::is_stopped(&self.task) {
            return out.abort(cause);
        }
        tuplewire_core::warn(format_args!(
            "{:?} starts a new child, without what the last one kept, because {cause}",
            self.task
        ));
        match Session::start(&self.task, &mut self.program) {
            Ok(session) => self.session = session,
            Err(why) => return out.abort(why),
        }
        Ok(())
    }

    /// Reads what has come, and looks whether the child is alive.
    fn poll_child(&mut self, out: &mut Collector) -> Result<(), Fault> {
        // Its emits may have to wait for long, and the answers that come meanwhile are not overdue.
        let read_at = Instant::now();
        self.session.child.read()?;
        self.converse(out, |_| true)?;
        self.session.check_life()?;
        self.session.give_up_overdue(read_at);
        self.converse(out, |_| true)
    }

    /// Returns when a heartbeat has been answered with no emit before it. One alone would not do: pystorm also sends a
    /// `sync` as it crashes, and storm.js answers while its callbacks still emit.
    fn await_quiet(&mut self, out: &mut Collector) -> Result<(), Fault> {
        self.converse(out, Session::is_synced)?;
        let start = Instant::now();
        loop {
            let emits = self.emits;
            self.session.child.wait()?;
            self.session.ask_for_sync();
            self.converse(out, Session::is_synced)?;
            if self.emits == emits || self.session.has_open() || start.elapsed() > self.session.child.bounds.timeout {
                return Ok(());
            }
        }
    }

    /// The protocol has no end of the input. So the child gets a last tick, and more while it keeps any inputs.
    fn drain_child(&mut self, out: &mut Collector) -> Result<(), Fault> {
        let mut settled = self.session.settled;
        let mut since = Instant::now();
        self.converse(out, Session::is_synced)?;
        loop {
            self.session.send_tick();
            self.session.ask_for_sync();
            self.await_quiet(out)?;
            if self.session.settled > settled {
                (settled, since) = (self.session.settled, Instant::now());
            }
            if !self.session.has_open() || since.elapsed() > self.session.child.bounds.timeout {
                self.session.take_open().for_each(drop);
                return Ok(());
            }
        }
    }
}

impl Bolt for ShellBolt {
    fn execute(&mut self, input: &Tuple<'_>, out: &mut Collector) -> Result<()> {
        self.is_input_tracked = self.session.send_input(input, out)?;
        let outcome = self.converse(out, Session::has_room);
        self.recover(outcome, out)
    }

    fn tick(&mut self, out: &mut Collector) -> Result<()> {
        self.session.send_tick();
        let outcome = self.converse(out, |_| true);
        self.recover(outcome, out)
    }

    fn woken(&mut self, out: &mut Collector) -> Result<()> {
        let outcome = self.poll_child(out);
        let _ = self.session.watcher.try_send(());
        self.recover(outcome, out)
    }

    fn finish(&mut self, out: &mut Collector) -> Result<()> {
        self.drain_child(out).map_err(|fault| self.session.child.explain(fault).into())
    }
}

impl fmt::Debug for ShellBolt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("ShellBolt").field(&self.program.name()).finish()
    }
}
