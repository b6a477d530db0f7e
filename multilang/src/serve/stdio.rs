//! Takes the standard streams for the protocol, so that nothing else in the program can disturb it.
//!
//! Standard error is taken too. Storm reads that only now and then, so a child that writes much to it would block.

use std::fs::File;
use std::io::{self, BufRead, BufReader, IsTerminal, PipeReader, Read, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::sync::mpsc::{Receiver, sync_channel};
use std::time::Duration;

use rustix::stdio::{dup2_stderr, dup2_stdin, dup2_stdout};

/// A longer line is passed on in pieces.
const MAX_LINE_BYTES: u64 = 16 << 10;

/// A process that the component has started may keep a pipe open.
const LAST_WORDS: Duration = Duration::from_secs(1);

/// Dropping it sends both standard output and standard error to the real standard error.
pub(super) struct Redirection {
    real_error: OwnedFd,
    /// What is printed, and Storm's level of logs for it.
    pipes: Vec<(PipeReader, u8)>,
    forwarders: Vec<Receiver<()>>,
}

/// Also returns the real standard input and standard output.
pub(super) fn take_over() -> io::Result<(Redirection, File, File)> {
    if io::stdin().is_terminal() {
        return Err(io::Error::other(
            "this program is a component for Storm's `ShellBolt` or `ShellSpout`, which starts it",
        ));
    }
    let input = io::stdin().as_fd().try_clone_to_owned()?;
    let output = io::stdout().as_fd().try_clone_to_owned()?;
    let real_error = io::stderr().as_fd().try_clone_to_owned()?;
    let ((printed, stdout), (errors, stderr)) = (io::pipe()?, io::pipe()?);
    dup2_stdin(File::open("/dev/null")?)?;
    dup2_stdout(stdout)?;
    dup2_stderr(stderr)?;
    let redirection = Redirection { real_error, pipes: vec![(printed, 2), (errors, 3)], forwarders: Vec::new() };
    Ok((redirection, input.into(), output.into()))
}

impl Redirection {
    /// From now on, each line that is printed goes to `log`.
    pub fn forward(&mut self, log: impl Fn(u8, &str) + Clone + Send + 'static) -> io::Result<()> {
        for (pipe, level) in self.pipes.drain(..) {
            let (log, (ending, ended)) = (log.clone(), sync_channel(0));
            std::thread::Builder::new().name("tuplewire log".into()).spawn(move || {
                let mut input = BufReader::new(pipe);
                let mut line = Vec::new();
                let _ending = ending;
                while let Ok(1..) = input.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line) {
                    log(level, String::from_utf8_lossy(&line).trim_end());
                    line.clear();
                }
            })?;
            self.forwarders.push(ended);
        }
        Ok(())
    }
}

impl Drop for Redirection {
    fn drop(&mut self) {
        let _ = (io::stdout().flush(), dup2_stdout(&self.real_error), dup2_stderr(&self.real_error));
        for ended in &self.forwarders {
            let _ = ended.recv_timeout(LAST_WORDS);
        }
    }
}
