//! The `tuplewire` command. It needs lock files, and none of the user's code.

mod diff;
mod hex;
mod inspect;
mod json;
mod merge;

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use clap::{Parser, Subcommand};

const EXAMPLES: &str = "\
Examples:
  tuplewire inspect --lock codec.lock message.bin
  tuplewire inspect --lock codec.lock --explain < message.bin
  git show main:codec.lock > old.lock && tuplewire diff old.lock codec.lock

Exit status: 0 if all is well, 1 for a damaged or unknown message or a change that breaks new code on old messages, 2 for misuse.";

/// Shows what is in a tuplewire message, and what changed between two lock files.
#[derive(Parser)]
#[command(name = "tuplewire", version, after_help = EXAMPLES)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Print JSON for a program to read
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Show a message as JSON, or as annotated bytes
    #[command(after_help = EXAMPLES)]
    Inspect(inspect::Arguments),
    /// List the changes between two lock files, with the safe order of deployment
    #[command(after_help = EXAMPLES)]
    Diff(diff::Arguments),
    /// Add to a lock file all that others have, by hand or as a git merge driver
    #[command(after_help = merge::EXAMPLES)]
    Merge(merge::Arguments),
}

/// An error is misuse.
type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

#[derive(PartialEq)]
enum Verdict {
    Fine,
    Finding,
}

/// A reader that has had enough, such as `head`, changes neither the verdict nor the exit status.
struct UntilClosed<W>(W);

impl<W: Write> Write for UntilClosed<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0
            .write(bytes)
            .or_else(|why| if why.kind() == io::ErrorKind::BrokenPipe { Ok(bytes.len()) } else { Err(why) })
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush().or_else(|why| if why.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(why) })
    }
}

fn main() -> ExitCode {
    let Arguments { command, json } = Arguments::parse();
    let mut out = BufWriter::new(UntilClosed(anstream::stdout().lock()));
    let verdict = match command {
        Command::Inspect(arguments) => inspect::run(&arguments, json, &mut out),
        Command::Diff(arguments) => diff::run(&arguments, json, &mut out),
        Command::Merge(arguments) => merge::run(&arguments, json, &mut out),
    };
    match verdict.and_then(|verdict| Ok(out.flush().map(|()| verdict)?)) {
        Ok(verdict) => ExitCode::from(u8::from(verdict == Verdict::Finding)),
        Err(misuse) => {
            eprintln!("tuplewire: {misuse}");
            ExitCode::from(2)
        }
    }
}
