//! `tuplewire cat`.

use std::cell::RefCell;
use std::io::{self, BufWriter, IsTerminal, Read, StdoutLock, Write};
use std::path::PathBuf;

use tuplewire_core::{ErrorKind, Registry};
use tuplewire_json::internal::{open_envelope, print_body};
use tuplewire_stream::{Record, StreamReader};

use crate::input::{Input, Inputs};
use crate::limits::naming_flags;
use crate::{Result, Verdict};

#[derive(clap::Args)]
pub struct Arguments {
    /// The stream files [default: standard input]
    files: Vec<PathBuf>,
    /// Print each value alone, without its type and version
    #[arg(long)]
    values: bool,
    /// Go on after a damaged block, or a record that cannot be printed
    #[arg(long)]
    skip_damaged: bool,
    #[command(flatten)]
    limits: crate::limits::Arguments,
}

pub fn run(arguments: &Arguments) -> Result<Verdict> {
    let inputs = Inputs::new(&arguments.files, io::stdout().is_terminal())?;
    let out = RefCell::new(Out { lines: BufWriter::with_capacity(64 << 10, io::stdout().lock()), failure: None });
    let mut cat = Cat { arguments, registry: arguments.limits.registry()?, inputs: &inputs, out: &out, is_fine: true };
    for input in inputs.iter() {
        if !cat.print_stream(input?)? {
            break;
        }
    }
    out.borrow_mut().flush();
    match out.borrow_mut().failure.take() {
        // A reader that has had enough, such as `head`, is no failure.
        Some(why) if why.kind() != io::ErrorKind::BrokenPipe => Err(format!("cannot print: {why}").into()),
        _ => Ok(if cat.is_fine { Verdict::Fine } else { Verdict::Finding }),
    }
}

struct Cat<'a> {
    arguments: &'a Arguments,
    registry: Registry,
    inputs: &'a Inputs,
    out: &'a RefCell<Out>,
    is_fine: bool,
}

impl Cat<'_> {
    /// It is false if the run must stop.
    fn print_stream(&mut self, input: Input<'_>) -> Result<bool> {
        let name = input.name.clone();
        let mut line = String::new();
        let mut reader = StreamReader::new(AfterFlush { source: input, out: self.out }, &self.registry);
        loop {
            let outcome = reader.read_record().map_err(naming_flags);
            if self.out.borrow().failure.is_some() {
                return Ok(false);
            }
            match outcome {
                Ok(None) => return Ok(true),
                Ok(Some(record)) => match self.spell(&record, &mut line).map_err(naming_flags) {
                    Ok(()) => self.out.borrow_mut().write(&line),
                    Err(why) => {
                        self.report(format_args!("{name}, in the block at byte {}: {why}", record.block_offset()));
                        if !self.arguments.skip_damaged {
                            return Ok(self.stop());
                        }
                    }
                },
                Err(why) if why.kind() == ErrorKind::Io => return Err(format!("{name}: {why}").into()),
                Err(why) => {
                    self.report(format_args!("{name}: {why}"));
                    let is_block_lost = reader.skip_damaged() || why.kind() == ErrorKind::Incompatible;
                    if is_block_lost && !self.arguments.skip_damaged {
                        return Ok(self.stop());
                    }
                }
            }
        }
    }

    fn spell(&self, record: &Record<'_>, line: &mut String) -> tuplewire_core::Result<()> {
        let schema = record.schema(record.header())?;
        let has_envelope = !self.arguments.values;
        line.clear();
        if has_envelope {
            open_envelope(&schema.root.to_string(), record.header(), line);
        }
        print_body(&schema, record.body(), 0, record, self.registry.limits(), line)?;
        line.push_str(if has_envelope { "}\n" } else { "\n" });
        Ok(())
    }

    fn report(&mut self, finding: std::fmt::Arguments<'_>) {
        self.is_fine = false;
        self.out.borrow_mut().flush();
        self.inputs.report(finding);
    }

    fn stop(&self) -> bool {
        self.inputs.report("the rest was not read; `--skip-damaged` goes on after such a fault");
        false
    }
}

/// Standard output, and its first failure.
struct Out {
    lines: BufWriter<StdoutLock<'static>>,
    failure: Option<io::Error>,
}

impl Out {
    fn write(&mut self, line: &str) {
        self.failure = self.failure.take().or_else(|| self.lines.write_all(line.as_bytes()).err());
    }

    fn flush(&mut self) {
        self.failure = self.failure.take().or_else(|| self.lines.flush().err());
    }
}

/// Flushes before each read, which may wait for a writer that is still at work.
struct AfterFlush<'a> {
    source: Input<'a>,
    out: &'a RefCell<Out>,
}

impl Read for AfterFlush<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut out = self.out.borrow_mut();
        out.flush();
        if out.failure.is_some() { Ok(0) } else { self.source.read(buffer) }
    }
}
