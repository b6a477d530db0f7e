//! A program under test, with its output in files.

use std::ffi::OsStr;
use std::process::{Child, Command, ExitStatus, Stdio};

use rustix::process::{Pid, Signal, kill_process};
use tempfile::NamedTempFile;
pub use tuplewire_tests::address;
use tuplewire_tests::eventually;

pub struct Program {
    child: Child,
    output: [NamedTempFile; 2],
}

pub fn scenario(arguments: &str) -> Program {
    start(env!("CARGO_BIN_EXE_scenario"), arguments.split_whitespace())
}

pub fn mishap(arguments: &str) -> Program {
    start(env!("CARGO_BIN_EXE_mishap"), arguments.split_whitespace())
}

pub fn start(program: &str, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Program {
    start_with(program, |command| command.args(arguments))
}

pub fn start_with(program: impl AsRef<OsStr>, prepare: impl FnOnce(&mut Command) -> &mut Command) -> Program {
    let output = [(); 2].map(|()| tempfile::Builder::new().append(true).tempfile().unwrap());
    let [stdout, stderr] = output.each_ref().map(|file| file.as_file().try_clone().unwrap());
    let mut command = Command::new(program);
    command.env_remove("RUST_BACKTRACE").stdin(Stdio::null()).stdout(stdout).stderr(stderr);
    Program { child: prepare(&mut command).spawn().unwrap(), output }
}

impl Program {
    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn stdout(&self) -> String {
        std::fs::read_to_string(&self.output[0]).unwrap()
    }

    pub fn stderr(&self) -> String {
        std::fs::read_to_string(&self.output[1]).unwrap()
    }

    /// Waits for a line that is `prefix` and a number.
    #[track_caller]
    pub fn number_after(&self, prefix: &str) -> u32 {
        eventually(prefix, || self.stdout().lines().find_map(|line| line.strip_prefix(prefix)?.trim().parse().ok()))
    }

    /// Waits until standard error has this text, and returns all of it.
    #[track_caller]
    pub fn warns(&self, text: &str) -> String {
        eventually(text, || Some(self.stderr()).filter(|stderr| stderr.contains(text)))
    }

    pub fn workers(&self) -> Vec<u32> {
        let children = std::fs::read_to_string(format!("/proc/{0}/task/{0}/children", self.id())).unwrap();
        children.split_whitespace().map(|id| id.parse().unwrap()).collect()
    }

    #[track_caller]
    pub fn end(&mut self) -> ExitStatus {
        eventually("the program's end", || self.child.try_wait().unwrap())
    }

    /// Returns standard output.
    #[track_caller]
    pub fn succeeds(&mut self) -> String {
        assert!(self.end().success(), "{}", self.stderr());
        self.stdout()
    }

    /// Returns standard error.
    #[track_caller]
    pub fn fails(&mut self) -> String {
        assert_eq!(self.end().code(), Some(1), "{}", self.stderr());
        self.stderr()
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        let _ = (self.child.kill(), self.child.wait());
    }
}

pub fn signal(process: u32, signal: Signal) {
    kill_process(Pid::from_raw(process as i32).unwrap(), signal).unwrap();
}

/// A zombie that nobody reaps counts as ended.
pub fn is_alive(process: u32) -> bool {
    std::fs::read_to_string(format!("/proc/{process}/stat")).is_ok_and(|stat| !stat.contains(") Z "))
}

/// Before its `exec`, a child is still a copy of its launcher, which the kernel suspends for as long as that lasts.
pub fn has_executed(worker: u32) -> bool {
    let variables = std::fs::read(format!("/proc/{worker}/environ")).unwrap_or_default();
    variables.split(|&byte| byte == 0).any(|variable| variable.starts_with(b"TUPLEWIRE_WORKER="))
}
