//! A child process that does not outlive its task.
#![allow(unsafe_code)]

use std::ffi::OsStr;
use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process_group, waitid};

/// How long a child gets to end by itself, and after SIGTERM.
const GRACE: Duration = Duration::from_millis(500);

/// A command that is ready to be a child's.
pub(super) struct Program(Command);

impl Program {
    pub fn of(arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Result<Command, &'static str> {
        let mut arguments = arguments.into_iter();
        let mut command = Command::new(arguments.next().ok_or("the child's command is an empty list")?);
        command.args(arguments);
        Ok(command)
    }

    pub fn new(mut command: Command) -> Self {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        // The child may be this very executable, which must not take itself for a worker.
        command.env_remove("TUPLEWIRE_WORKER");
        // In a group of its own, Ctrl-C does not reach it, so it is still there for the drain.
        command.process_group(0);
        #[cfg(target_os = "linux")]
        // SAFETY: Between `fork` and `exec`, the closure makes one system call, and neither allocates nor locks.
        unsafe {
            command.pre_exec(|| Ok(rustix::process::set_parent_process_death_signal(Some(Signal::KILL))?));
        }
        Self(command)
    }

    /// The program and its first argument. Later ones are more likely to be private.
    pub fn name(&self) -> String {
        let words = [self.0.get_program()].into_iter().chain(self.0.get_args().take(1));
        let name = Vec::from_iter(words.map(OsStr::to_string_lossy)).join(" ");
        format!("`{}`", name.replace(char::is_control, " "))
    }

    /// On Linux, the child is killed when the calling thread ends.
    pub fn start(&mut self) -> io::Result<(Process, ChildStdin, ChildStdout, ChildStderr)> {
        let mut child = self.0.spawn()?;
        let pipes = child.stdin.take().zip(child.stdout.take()).zip(child.stderr.take());
        let ((stdin, stdout), stderr) = pipes.expect("all three are piped");
        Ok((Process { child, status: None }, stdin, stdout, stderr))
    }
}

/// Dropping it ends the process, and all that it has started in its group.
pub(super) struct Process {
    child: Child,
    status: Option<ExitStatus>,
}

impl Process {
    /// It is not reaped, so that its ID still stands for its group.
    pub fn has_exited(&self) -> bool {
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        self.status.is_some() || !matches!(waitid(WaitId::Pid(Pid::from_child(&self.child)), options), Ok(None))
    }

    /// Returns whether it has exited.
    pub fn await_exit(&self) -> bool {
        let start = Instant::now();
        while !self.has_exited() && start.elapsed() < GRACE {
            std::thread::sleep(Duration::from_millis(2));
        }
        self.has_exited()
    }

    pub fn end(&mut self) -> Option<ExitStatus> {
        if self.status.is_none() {
            let group = Pid::from_child(&self.child);
            let _ = kill_process_group(group, Signal::TERM);
            self.await_exit();
            let _ = (kill_process_group(group, Signal::KILL), self.child.kill());
            self.status = self.child.wait().ok();
        }
        self.status
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.end();
    }
}
