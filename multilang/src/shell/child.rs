//! The conversation with one child. It happens on the task's thread, and never blocks on one pipe alone.

use std::fs::File;
use std::io::{self, Write};
use std::os::fd::OwnedFd;
use std::process::ChildStdin;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use tempfile::TempDir;
use tuplewire_core::Limits;
use tuplewire_topology::{Result, Task, TaskId, internal};

use super::log::Log;
use super::process::{Process, Program};
use crate::protocol::{END, Frames, FromChild, number_of, parse, setup_message};

/// How soon a stop of the topology or the child's exit is seen.
const POLL: Timespec = Timespec { tv_sec: 0, tv_nsec: 100_000_000 };

/// How long standard error may stay open after the child has ended, as one that it has started may keep it.
const LAST_WORDS: Duration = Duration::from_millis(500);

/// What is wrong with a child.
pub(super) enum Fault {
    Ended,
    Silent,
    Flood,
    /// It completes "it has written".
    Wrote(String),
    Io(io::Error),
    /// Another error has ended the run.
    Stopped,
}

impl From<String> for Fault {
    fn from(what: String) -> Self {
        Self::Wrote(what)
    }
}

/// What a child is allowed.
#[derive(Clone, Copy)]
pub(super) struct Bounds {
    pub limits: Limits,
    pub timeout: Duration,
    max_messages: u64,
}

impl Bounds {
    pub fn of(task: &Task) -> Result<Self> {
        let seconds = task.settings().get("tuplewire.shell_timeout_secs")?.unwrap_or(30.0);
        let timeout = Duration::try_from_secs_f64(seconds).ok().filter(|timeout| !timeout.is_zero());
        Ok(Self {
            limits: task.registry().limits(),
            timeout: timeout.ok_or("`tuplewire.shell_timeout_secs` must be a number of seconds above zero")?,
            max_messages: task.settings().get("tuplewire.shell_max_messages")?.unwrap_or(1_000_000),
        })
    }
}

pub(super) struct Child {
    // It is ended before its pipes are closed, which some children take for an error.
    process: Process,
    name: String,
    task: Task,
    pub bounds: Bounds,
    stdin: ChildStdin,
    stdout: Arc<File>,
    pub unsent: String,
    /// How much of that has been written after all.
    sent: usize,
    frames: Frames,
    is_at_end: bool,
    pub log: Arc<Log>,
    log_has_ended: Receiver<()>,
    /// When it last said something, or was last asked after it had answered everything.
    heard: Instant,
    /// How many messages it has written since it last settled an input or answered a heartbeat.
    messages: u64,
    _pid_directory: TempDir,
}

impl Child {
    /// Returns when the child has told its process ID.
    pub fn start(task: &Task, program: &mut Program) -> Result<Self> {
        let (name, bounds) = (program.name(), Bounds::of(task)?);
        let pid_directory = tempfile::Builder::new().prefix("tuplewire").tempdir()?;
        let (process, stdin, stdout, stderr) = program.start().map_err(|why| {
            let is_a_line = why.kind() == io::ErrorKind::NotFound && name.contains(' ');
            let hint = if is_a_line {
                "; the command is a list of the program and its arguments, not a line for a shell"
            } else {
                ""
            };
            format!("cannot start the child {name}: {why}{hint}")
        })?;
        rustix::io::ioctl_fionbio(&stdin, true)?;
        rustix::io::ioctl_fionbio(&stdout, true)?;
        let (log, (ending, log_has_ended)) = (Arc::new(Log::new(format!("{task:?}"))), sync_channel(0));
        let follower = (log.clone(), ending);
        std::thread::Builder::new().name("tuplewire child".into()).spawn(move || {
            let (log, _ending) = follower;
            log.follow(stderr);
        })?;
        let mut child = Self {
            process,
            name,
            task: task.clone(),
            bounds,
            stdin,
            stdout: Arc::new(OwnedFd::from(stdout).into()),
            unsent: setup_message(task, pid_directory.path()) + END,
            sent: 0,
            frames: Frames::new(bounds.limits.size()),
            is_at_end: false,
            log,
            log_has_ended,
            heard: Instant::now(),
            messages: 0,
            _pid_directory: pid_directory,
        };
        child.await_pid().map_err(|fault| child.explain(fault))?;
        Ok(child)
    }

    /// storm.js lets the user's code log before it answers.
    fn await_pid(&mut self) -> Result<(), Fault> {
        loop {
            let message = self.await_message()?;
            match FromChild::of(parse(&message, self.bounds.limits)?.root())? {
                FromChild::Pid => return Ok(()),
                other => self.note_remark(&other).map_err(|_| "something else where its `pid` is due".to_owned())?,
            }
        }
    }

    /// Starts a thread that wakes the task when the child has written, or after a while. It does so once for each `()`.
    pub fn watch(&self) -> io::Result<SyncSender<()>> {
        let (stdout, waker, (requests, requested)) = (self.stdout.clone(), self.task.waker(), sync_channel(1));
        let _ = requests.send(());
        std::thread::Builder::new().name("tuplewire child".into()).spawn(move || {
            for () in requested {
                let _ = poll(&mut [PollFd::new(&*stdout, PollFlags::IN)], Some(&POLL));
                waker.wake_by_ref();
            }
        })?;
        Ok(requests)
    }

    pub fn send_task_ids(&mut self, tasks: &[TaskId]) {
        let numbers = Vec::from_iter(tasks.iter().map(|&task| number_of(task).to_string()));
        self.unsent.extend(["[", &numbers.join(","), "]", END]);
    }

    /// Its silence counts from now.
    pub fn reset_silence(&mut self) {
        self.heard = Instant::now();
    }

    pub fn silence(&self) -> Duration {
        self.heard.elapsed()
    }

    /// It has acked, failed or answered something.
    pub fn note_progress(&mut self) {
        self.messages = 0;
    }

    /// Handles what any child may say at any time.
    pub fn note_remark(&self, message: &FromChild<'_>) -> Result<(), Fault> {
        match message {
            FromChild::Log(level, text) => self.log.log(*level, text),
            FromChild::Error(text) => self.log.warn(text),
            FromChild::Metrics => {}
            _ => return Err("a command that is not for this kind of component".to_owned().into()),
        }
        Ok(())
    }

    /// A message that has been read already.
    pub fn take_message(&mut self) -> Result<Option<String>, Fault> {
        let Some(message) = self.frames.take()? else {
            return if self.is_at_end { Err(Fault::Ended) } else { Ok(None) };
        };
        self.messages += 1;
        if self.messages > self.bounds.max_messages { Err(Fault::Flood) } else { Ok(Some(message)) }
    }

    /// The time that the caller took for the last one is not the child's silence.
    pub fn await_message(&mut self) -> Result<String, Fault> {
        self.reset_silence();
        loop {
            match self.take_message()? {
                Some(message) => return Ok(message),
                None if self.silence() > self.bounds.timeout => return Err(Fault::Silent),
                None => self.wait()?,
            }
        }
    }

    /// Writes what the pipe takes now.
    pub fn write(&mut self) -> Result<(), Fault> {
        if !self.unsent.is_empty() {
            self.sent += match self.stdin.write(&self.unsent.as_bytes()[self.sent..]) {
                Ok(count) => count,
                // Its output will tell why.
                Err(why) if why.kind() == io::ErrorKind::BrokenPipe => self.unsent.len() - self.sent,
                Err(why) => return unless_passing(why),
            };
        }
        if self.sent == self.unsent.len() {
            self.unsent.clear();
            self.sent = 0;
        }
        Ok(())
    }

    /// Reads what is there now.
    pub fn read(&mut self) -> Result<(), Fault> {
        match self.frames.fill(&*self.stdout) {
            Ok(has_read) => self.is_at_end = !has_read,
            // A process that it has started may keep the pipe open.
            Err(why) if why.kind() == io::ErrorKind::WouldBlock && self.process.has_exited() => {
                self.is_at_end = !self.frames.fill(&*self.stdout).unwrap_or(false);
            }
            Err(why) => unless_passing(why)?,
        }
        Ok(())
    }

    /// Writes, and waits a while until there is something to read or room to write.
    pub fn wait(&mut self) -> Result<(), Fault> {
        self.write()?;
        let mut pipes = [PollFd::new(&*self.stdout, PollFlags::IN), PollFd::new(&self.stdin, PollFlags::OUT)];
        let watched = if self.unsent.is_empty() { &mut pipes[..1] } else { &mut pipes };
        poll(watched, Some(&POLL)).map(drop).or_else(|why| unless_passing(why.into()))?;
        if internal::is_stopped(&self.task) { Err(Fault::Stopped) } else { self.read() }
    }

    /// Whether it has ended by itself, with the status 0.
    pub fn has_ended_well(&mut self) -> bool {
        !self.frames.is_in_message() && self.process.await_exit() && self.process.end().is_some_and(|it| it.success())
    }

    /// Ends the child, and says what was wrong with it.
    pub fn explain(&mut self, fault: Fault) -> String {
        let has_exited = matches!(fault, Fault::Ended) && self.process.await_exit();
        let status = self.process.end();
        let _ = self.log_has_ended.recv_timeout(LAST_WORDS);
        let Bounds { timeout, max_messages, .. } = self.bounds;
        let what = match fault {
            Fault::Ended if let Some(status) = status.filter(|_| has_exited) => format!("has ended ({status})"),
            Fault::Ended => "has closed its standard output".to_owned(),
            Fault::Silent if self.frames.is_in_message() => {
                format!("has not ended its message with a line `end` in {timeout:?} (`shell_timeout_secs`)")
            }
            Fault::Silent => format!("has not answered for {timeout:?} (`shell_timeout_secs`)"),
            Fault::Flood => {
                format!(
                    "has written {max_messages} messages (`shell_max_messages`) without an `ack`, a `fail` or a `sync`"
                )
            }
            Fault::Wrote(what) => format!("has written {what}"),
            Fault::Io(why) => format!("cannot be reached: {why}"),
            Fault::Stopped => "was ended with the topology".to_owned(),
        };
        format!("the child {} {what}{}", self.name, self.log.last_lines())
    }
}

fn unless_passing(error: io::Error) -> Result<(), Fault> {
    match error.kind() {
        io::ErrorKind::WouldBlock | io::ErrorKind::Interrupted => Ok(()),
        _ => Err(Fault::Io(error)),
    }
}
