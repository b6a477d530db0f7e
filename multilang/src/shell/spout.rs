//! A spout whose tuples come from a child. The two take turns, and the child ends each of its own with `sync`.

use std::collections::VecDeque;
use std::ffi::OsStr;
use std::fmt;
use std::process::Command;
use std::time::Duration;

use tuplewire_core::DecodeOwned;
use tuplewire_topology::{DEFAULT_STREAM, Next, Result, Spout, SpoutCollector, Task};

use super::child::{Child, Fault};
use super::outputs::{Outputs, receiver_of};
use super::process::Program;
use crate::protocol::{END, Emit, FromChild, parse};

/// The JSON of the ID that goes with a command that needs none.
const NO_ID: &str = r#""""#;

/// Many spouts of storm.js never answer `deactivate`, and Storm rarely sends it.
const DEACTIVATION_TIMEOUT: Duration = Duration::from_secs(3);

/// A spout that runs a child process, such as one that is written with pystorm, streamparse, storm.py or storm.js.
///
/// Its input has ended when the child exits with the status 0, once all its tuples are acked or failed. Any other end of
/// the child stops the topology.
///
/// ```no_run
/// # use tuplewire_multilang::ShellSpout;
/// # let mut topology = tuplewire_topology::Topology::builder("words");
/// topology.spout("lines", 1, |task| ShellSpout::spawn(task, ["node", "lines.js"])).emits(["line"]);
/// ```
pub struct ShellSpout {
    task: Task,
    outputs: Outputs,
    child: Child,
    stage: Stage,
    /// The child's own ID of each tracked tuple, as JSON.
    ids: foldhash::HashMap<u64, String>,
    last_id: u64,
    /// The child may emit when it hears of an outcome, so those wait for a collector.
    outcomes: VecDeque<(&'static str, u64)>,
    /// storm.py reports an exception, and then exits with the status 0.
    has_just_erred: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Inactive,
    Active,
    Ended,
}

impl ShellSpout {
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
        Ok(Self {
            task: task.clone(),
            outputs: Outputs::of(task),
            child: Child::start(task, &mut Program::new(command))?,
            stage: Stage::Inactive,
            ids: Default::default(),
            last_id: 0,
            outcomes: VecDeque::new(),
            has_just_erred: false,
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

    /// Returns whether the child has emitted. There is no collector when the spouts have been stopped.
    ///
    /// The inner error is a child that has ended or is silent, which the caller may accept. The outer one is final.
    fn turn(&mut self, command: &str, id: &str, mut out: Option<&mut SpoutCollector>) -> Result<Result<bool, Fault>> {
        self.child.unsent.extend([r#"{"command":""#, command, r#"","id":"#, id, "}", END]);
        let mut has_emitted = false;
        loop {
            let message = match self.child.await_message() {
                Ok(message) => message,
                Err(fault) => return Ok(Err(fault)),
            };
            let document = parse(&message, self.child.bounds.limits).map_err(|what| self.child.explain(what.into()))?;
            match FromChild::of(document.root()).map_err(|what| self.child.explain(what.into()))? {
                FromChild::Sync => {
                    self.child.note_progress();
                    self.has_just_erred = false;
                    return Ok(Ok(has_emitted));
                }
                FromChild::Emit(emit) => {
                    self.emit(&emit, out.as_deref_mut())?;
                    has_emitted = true;
                }
                remark => {
                    self.has_just_erred |= matches!(remark, FromChild::Error(_));
                    self.child.note_remark(&remark).map_err(|fault| self.child.explain(fault))?;
                }
            }
        }
    }

    fn emit(&mut self, emit: &Emit<'_>, out: Option<&mut SpoutCollector>) -> Result<()> {
        let values = self.outputs.values_of(emit);
        let task = receiver_of(emit).map_err(|what| self.child.explain(what.into()))?;
        let receivers = match (out, emit.id, task) {
            (None, ..) => {
                self.child.log.warn("(a tuple that it has emitted after the stop goes nowhere, and is not acked)");
                &[]
            }
            (Some(out), None, None) => out.emit_on(&emit.stream, values)?,
            (Some(out), None, Some(task)) => out.emit_direct(&emit.stream, task, values)?,
            (Some(out), Some(id), _) => {
                self.last_id += 1;
                self.ids.insert(self.last_id, id.text().to_owned());
                let start = out.tracked(self.last_id).on(&emit.stream);
                if let Some(task) = task { start.to(task) } else { start }.emit(values)?
            }
        };
        if emit.needs_task_ids {
            self.child.send_task_ids(receivers);
        }
        Ok(())
    }

    /// As [`turn`](Self::turn), where the child's end may be that of its input.
    fn ask(&mut self, command: &str, id: &str, out: Option<&mut SpoutCollector>) -> Result<bool> {
        match self.turn(command, id, out)? {
            Ok(has_emitted) => Ok(has_emitted),
            Err(Fault::Ended) if self.ids.is_empty() && !self.has_just_erred && self.child.has_ended_well() => {
                self.stage = Stage::Ended;
                Ok(false)
            }
            Err(Fault::Silent) if command != "next" => {
                let hint = format!(
                    "`{command}` needs a `sync`, for which a spout of storm.js must have that method and call back"
                );
                Err(format!("{hint}: {}", self.child.explain(Fault::Silent)).into())
            }
            Err(fault) => Err(self.child.explain(fault).into()),
        }
    }

    fn tell_outcomes(&mut self, mut out: Option<&mut SpoutCollector>) -> Result<bool> {
        let mut has_emitted = false;
        while let Some((command, number)) = self.outcomes.pop_front() {
            let id = self.ids.remove(&number).unwrap_or_default();
            has_emitted |= self.ask(command, &id, out.as_deref_mut())?;
        }
        Ok(has_emitted)
    }
}

impl Spout for ShellSpout {
    fn next(&mut self, out: &mut SpoutCollector) -> Result<Next> {
        let has_replayed = self.tell_outcomes(Some(out))?;
        let has_more = match self.stage {
            Stage::Ended => return Ok(Next::Done),
            Stage::Active => self.ask("next", NO_ID, Some(out))?,
            Stage::Inactive => {
                self.stage = Stage::Active;
                self.ask("activate", NO_ID, Some(out)).map(|_| true)?
            }
        };
        Ok(if has_more || has_replayed { Next::More } else { Next::Idle })
    }

    fn ack(&mut self, id: u64) -> Result<()> {
        self.outcomes.push_back(("ack", id));
        Ok(())
    }

    fn fail(&mut self, id: u64) -> Result<()> {
        self.outcomes.push_back(("fail", id));
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        self.tell_outcomes(None)?;
        if self.stage == Stage::Active {
            self.child.bounds.timeout = self.child.bounds.timeout.min(DEACTIVATION_TIMEOUT);
            match self.turn("deactivate", NO_ID, None)? {
                Ok(_) => {}
                Err(Fault::Ended) if !self.has_just_erred && self.child.has_ended_well() => {}
                Err(Fault::Silent) => {
                    tuplewire_core::warn(format_args!("at `deactivate`, {}", self.child.explain(Fault::Silent)))
                }
                Err(fault) => return Err(self.child.explain(fault).into()),
            }
        }
        Ok(())
    }
}

impl fmt::Debug for ShellSpout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("ShellSpout").field(&self.task).finish()
    }
}
