//! Counts words in several worker processes. Every word travels as a tuple of its own.

mod lines;

use std::io::{BufWriter, ErrorKind, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use compact_str::CompactString;
use tuplewire::topology::{Bolt, Collector, Config, Report, Result, Topology, Tuple};
use tuplewire::{Codec, Settings};

use crate::lines::Lines;

/// Prints `count<TAB>word` for each word, most frequent first.
///
/// It also takes tuplewire's settings, such as `--tuplewire-config cluster.yaml`.
#[derive(Parser)]
struct Arguments {
    /// The number of worker processes [default: 2]
    #[arg(long)]
    workers: Option<usize>,
    /// UTF-8 text files [default: an embedded sample]
    files: Vec<PathBuf>,
}

#[derive(Codec)]
struct WordCount {
    word: String,
    count: u64,
}

struct Split;

impl Bolt for Split {
    fn execute(&mut self, input: &Tuple, out: &mut Collector) -> Result<()> {
        // The white space of `tr` in the C locale: Rust's ASCII set lacks the vertical tab.
        for part in input.get::<&str>("line")?.split('\x0b') {
            for word in part.split_ascii_whitespace() {
                out.emit((word,))?;
            }
        }
        Ok(())
    }
}

/// A short key lies in the table itself, which spares a cache miss for each word.
#[derive(Default)]
struct Count(foldhash::HashMap<CompactString, u64>);

impl Bolt for Count {
    fn execute(&mut self, input: &Tuple, _: &mut Collector) -> Result<()> {
        let word: &str = input.get("word")?;
        match self.0.get_mut(word) {
            Some(count) => *count += 1,
            None => drop(self.0.insert(word.into(), 1)),
        }
        Ok(())
    }

    fn finish(&mut self, out: &mut Collector) -> Result<()> {
        self.0
            .drain()
            .try_for_each(|(word, count)| Ok(out.emit((WordCount { word: word.into(), count },)).map(drop)?))
    }
}

fn count() -> Result<()> {
    let (settings, arguments) = Settings::from_process()?;
    let Arguments { workers, files } = Arguments::parse_from(["word_count".to_owned()].into_iter().chain(arguments));
    let is_cluster = !settings.list("tuplewire.hosts")?.is_empty();
    let mut config = if is_cluster { Config::default() } else { Config::default().workers(2) }.settings(settings)?;
    if let Some(workers) = workers {
        config = config.workers(workers);
    }

    let mut topology = Topology::builder("word-count");
    topology.spout("lines", 2, move |task| Lines::open(&files, task.index(), task.count())).emits(["line"]);
    topology.bolt("split", 4, |_| Ok(Split)).shuffle("lines").emits(["word"]);
    topology.bolt("count", 2, |_| Ok(Count::default())).fields("split", ["word"]).emits(["total"]);
    topology.collect("count");
    print(&topology.build()?.run(config)?)
}

fn print(report: &Report) -> Result<()> {
    if report.was_drained() {
        return Err("a signal stopped it before the end of the input".into());
    }
    let mut totals = report.rows::<(WordCount,)>("count")?;
    totals.sort_unstable_by(|(a,), (b,)| b.count.cmp(&a.count).then_with(|| a.word.cmp(&b.word)));
    // A restart repeats the totals that had been collected before it.
    totals.dedup_by(|(a,), (b,)| a.word == b.word);
    let mut out = BufWriter::new(std::io::stdout().lock());
    let written = totals.iter().try_for_each(|(total,)| writeln!(out, "{}\t{}", total.count, total.word));
    written
        .and_then(|()| out.flush())
        .or_else(|why| if why.kind() == ErrorKind::BrokenPipe { Ok(()) } else { Err(why) })?;

    let [lines, words] = ["lines", "split"].map(|component| report.components()[component].emitted);
    let (bytes, seconds) = (report.bytes_between_workers(), report.elapsed().as_secs_f64());
    let rate = words as f64 / seconds / 1e6;
    eprintln!(
        "{lines} line tuples, {words} word tuples, {bytes} bytes between workers, {seconds:.2} s, {rate:.2} million words/s"
    );
    Ok(())
}

fn main() -> ExitCode {
    count().inspect_err(|error| eprintln!("word_count: {error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
