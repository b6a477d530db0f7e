//! The `tuplewire` command. It needs stream files or lock files, and none of the user's code.

mod cat;
mod diff;
mod encode;
mod generate;
mod hex;
mod input;
mod inspect;
mod json;
mod limits;
mod merge;
mod replacement;

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

const EXAMPLES: &str = "\
Examples:
  tuplewire cat people.tw
  tuplewire encode --type Person people.jsonl -o people.tw
  tuplewire inspect --lock codec.lock message.bin
  tuplewire inspect --lock codec.lock --explain < message.bin
  git show main:codec.lock > old.lock && tuplewire diff old.lock codec.lock
  tuplewire generate --lock codec.lock --python shop.py

Exit status: 0 if all is well, 2 for misuse, and 1 for a finding: a tear, damage, an unknown message, a line that cannot
be encoded, a change that breaks new code on old messages, a version that has gone, or stale generated source.";

/// Reads and writes tuplewire's messages and streams, compares and unites lock files, and generates Java and Python.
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
    /// Print stream files as JSON lines
    #[command(after_help = EXAMPLES)]
    Cat(cat::Arguments),
    /// Make a stream file or messages from JSON lines
    #[command(after_help = EXAMPLES)]
    Encode(encode::Arguments),
    /// Show a message as JSON, or as annotated bytes
    #[command(after_help = EXAMPLES)]
    Inspect(inspect::Arguments),
    /// List the changes between two lock files, with the safe order of deployment
    #[command(after_help = EXAMPLES)]
    Diff(diff::Arguments),
    /// Add to a lock file all that others have, by hand or as a git merge driver
    #[command(after_help = merge::EXAMPLES)]
    Merge(merge::Arguments),
    /// Write the types of a lock file as Java or Python source
    #[command(after_help = generate::EXAMPLES)]
    Generate(generate::Arguments),
    /// Print a script that completes this command in a shell
    Completions { shell: clap_complete::Shell },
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

/// Runs a command that prints a report, in colour if that goes to a terminal.
fn reporting(run: impl FnOnce(&mut dyn Write) -> Result<Verdict>) -> Result<Verdict> {
    let mut out = BufWriter::new(UntilClosed(anstream::stdout().lock()));
    let verdict = run(&mut out)?;
    Ok(out.flush().map(|()| verdict)?)
}

fn main() -> ExitCode {
    let Arguments { command, json } = Arguments::parse();
    let verdict = match command {
        Command::Cat(arguments) => cat::run(&arguments),
        Command::Encode(arguments) => encode::run(&arguments),
        Command::Inspect(arguments) => reporting(|mut out| inspect::run(&arguments, json, &mut out)),
        Command::Diff(arguments) => reporting(|mut out| diff::run(&arguments, json, &mut out)),
        Command::Merge(arguments) => reporting(|mut out| merge::run(&arguments, json, &mut out)),
        Command::Generate(arguments) => reporting(|mut out| generate::run(&arguments, json, &mut out)),
        Command::Completions { shell } => reporting(|out| {
            clap_complete::generate(shell, &mut Arguments::command(), "tuplewire", out);
            Ok(Verdict::Fine)
        }),
    };
    match verdict {
        Ok(verdict) => ExitCode::from(u8::from(verdict == Verdict::Finding)),
        Err(misuse) => {
            eprintln!("tuplewire: {misuse}");
            ExitCode::from(2)
        }
    }
}
