//! The files that a command reads in turn, and its progress through them.

use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

use crate::Result;

/// A shorter run shows no progress.
const QUIET: Duration = Duration::from_millis(500);

const STANDARD_INPUT: &str = "-";

pub struct Inputs {
    paths: Vec<PathBuf>,
    progress: ProgressBar,
    shows_progress: bool,
}

impl Inputs {
    /// No paths mean standard input. Progress would get in the way of what is typed or printed on a terminal.
    pub fn new(paths: &[PathBuf], prints_to_terminal: bool) -> Result<Self> {
        let paths = if paths.is_empty() { vec![STANDARD_INPUT.into()] } else { paths.to_vec() };
        let is_typed = io::stdin().is_terminal() && paths.iter().any(|path| path == STANDARD_INPUT);
        let sizes: Vec<_> = paths.iter().map(|path| size(path)).collect::<Result<_>>()?;
        let total: Option<u64> = sizes.into_iter().sum();
        let template = match total {
            Some(_) => "{wide_bar} {bytes} of {total_bytes}, {eta} left",
            None => "{bytes} read, {bytes_per_sec}",
        };
        let progress = ProgressBar::with_draw_target(total, ProgressDrawTarget::hidden())
            .with_style(ProgressStyle::with_template(template)?)
            .with_finish(ProgressFinish::AndClear);
        Ok(Self { paths, progress, shows_progress: io::stderr().is_terminal() && !is_typed && !prints_to_terminal })
    }

    /// Opens each in its turn.
    pub fn iter(&self) -> impl Iterator<Item = Result<Input<'_>>> {
        self.paths.iter().map(|path| {
            let (name, source): (_, Box<dyn Read>) = if path == STANDARD_INPUT {
                ("standard input".to_owned(), Box::new(io::stdin()))
            } else {
                (path.display().to_string(), Box::new(File::open(path).map_err(|why| unreadable(path, &why))?))
            };
            Ok(Input { name, source, inputs: self })
        })
    }

    /// Prints a line on standard error, clear of the progress.
    pub fn report(&self, finding: impl std::fmt::Display) {
        self.progress.suspend(|| eprintln!("tuplewire: {finding}"));
    }
}

/// `None` for a pipe.
fn size(path: &Path) -> Result<Option<u64>> {
    if path == STANDARD_INPUT {
        return Ok(None);
    }
    let metadata = path.metadata().map_err(|why| unreadable(path, &why))?;
    Ok(metadata.is_file().then_some(metadata.len()))
}

fn unreadable(path: &Path, why: &io::Error) -> String {
    format!("cannot read {}: {why}", path.display())
}

pub struct Input<'a> {
    pub name: String,
    source: Box<dyn Read>,
    inputs: &'a Inputs,
}

impl Read for Input<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Inputs { progress, shows_progress, .. } = self.inputs;
        let count = self.source.read(buffer)?;
        if *shows_progress && progress.is_hidden() && progress.elapsed() > QUIET {
            progress.set_draw_target(ProgressDrawTarget::stderr());
        }
        progress.inc(count as u64);
        Ok(count)
    }
}
