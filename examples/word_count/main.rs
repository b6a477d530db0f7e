//! Counts words in several worker processes. Every word travels as a tuple of its own.

use std::cmp::Reverse;
use std::io::{BufWriter, ErrorKind, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use compact_str::CompactString;
use tuplewire::topology::{Bolt, Collector, Config, FileSpout, KeyedState, Report, Result, Topology, Tuple};
use tuplewire::{Codec, Settings};

const SAMPLE: &str = include_str!("sample.txt");

/// Prints `count<TAB>word` for each word, most frequent first.
///
/// It also takes tuplewire's settings, such as `--tuplewire-config cluster.yaml`. With `--tuplewire-checkpoint-dir DIR`, a
/// run that was killed or stopped goes on from its last checkpoint.
#[derive(Parser)]
struct Arguments {
    /// The number of worker processes [default: 2]
    #[arg(long)]
    workers: Option<usize>,
    /// UTF-8 text files; with a pipe among them, workers are never restarted [default: an embedded sample]
    files: Vec<PathBuf>,
}

#[derive(Codec)]
struct WordCount<'a> {
    word: &'a str,
    count: u64,
}

/// The white space of `tr` in the C locale. Rust's ASCII set lacks the vertical tab.
fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

struct Split;

impl Bolt for Split {
    fn execute(&mut self, input: &Tuple, out: &mut Collector) -> Result<()> {
        let (line, mut start): (&str, _) = (input.get("line")?, 0);
        for word in line.as_bytes().split(|&byte| is_space(byte)) {
            if !word.is_empty() {
                out.emit((&line[start..start + word.len()],))?;
            }
            start += word.len() + 1;
        }
        Ok(())
    }
}

/// A short key lies in the table itself, which spares a cache miss for each word. Its codec is in the feature
/// `compact_str`.
struct Count(KeyedState<CompactString, u64>);

impl Bolt for Count {
    fn execute(&mut self, input: &Tuple, _: &mut Collector) -> Result<()> {
        let word: &str = input.get("word")?;
        match self.0.get_mut(word)? {
            Some(count) => *count += 1,
            None => _ = self.0.insert(word.into(), 1)?,
        }
        Ok(())
    }

    fn finish(&mut self, out: &mut Collector) -> Result<()> {
        if out.is_draining() {
            return Ok(());
        }
        // Each task sorts its share, which leaves the launcher only to merge them.
        let mut totals =
            Vec::from_iter(self.0.iter().map(|(word, &count)| (Reverse(count), prefix(word), word.as_str())));
        totals.sort_unstable();
        for (Reverse(count), _, word) in totals {
            out.emit((WordCount { word, count },))?;
        }
        Ok(())
    }
}

/// The first bytes of a word, in which most words differ, as a number that sorts as they do.
fn prefix(word: &str) -> u128 {
    u128::from_be_bytes(std::array::from_fn(|index| word.as_bytes().get(index).copied().unwrap_or(0)))
}

fn count() -> Result<()> {
    let (settings, arguments) = Settings::from_process()?;
    let Arguments { workers, files } = Arguments::parse_from(["word_count".to_owned()].into_iter().chain(arguments));
    let is_cluster = !settings.list("tuplewire.hosts")?.is_empty();
    let mut config = if is_cluster { Config::default() } else { Config::default().workers(2) }.settings(settings)?;
    if let Some(workers) = workers {
        config = config.workers(workers);
    }
    // A restart reads input again, and what was read from a pipe is gone.
    if files.iter().any(|file| file.metadata().is_ok_and(|metadata| !metadata.is_file())) {
        config = config.restarts(0);
    }

    let mut topology = Topology::builder("word-count");
    let lines = match files.is_empty() {
        true => topology.spout_of("lines", SAMPLE.lines().map(|line| (line,))),
        false => topology.spout("lines", 2, move |task| Ok(FileSpout::open(task, &files)?.cut_long_lines())),
    };
    lines.emits(["line"]);
    topology.bolt("split", 4, |_| Ok(Split)).shuffle("lines").emits(["word"]);
    topology.bolt("count", 2, |task| Ok(Count(task.keyed_state("totals")?))).fields("split", ["word"]).emits(["total"]);
    topology.collect("count");
    print(&topology.build()?.run(config)?)
}

fn print(report: &Report) -> Result<()> {
    if report.was_drained() {
        let advice = if report.committed_epoch().is_some() { "; run it again to go on from there" } else { "" };
        return Err(format!("a signal stopped it before the end of the input{advice}").into());
    }
    let mut totals = report.rows::<(WordCount,)>("count")?;
    totals.sort_by(|(a,), (b,)| b.count.cmp(&a.count).then_with(|| a.word.cmp(b.word)));
    // Without checkpoints, a restart repeats the totals that had been collected before it.
    totals.dedup_by(|(a,), (b,)| a.word == b.word);
    write(&totals).or_else(|why| if why.kind() == ErrorKind::BrokenPipe { Ok(()) } else { Err(why) })?;

    let [lines, words] = ["lines", "split"].map(|component| report.components()[component].emitted);
    let bytes = report.bytes_between_workers();
    let seconds = report.elapsed().as_secs_f64();
    let rate = words as f64 / seconds / 1e6;
    let resumed = report.resumed_epoch().map(|epoch| format!(", resumed from epoch {epoch}")).unwrap_or_default();
    // The counts are out, so a standard error that is closed or full is no failure.
    let _ = writeln!(
        std::io::stderr(),
        "{lines} line tuples, {words} word tuples, {bytes} bytes between workers, {seconds:.2} s, {rate:.2} million words/s{resumed}"
    );
    Ok(())
}

fn write(totals: &[(WordCount,)]) -> std::io::Result<()> {
    let mut out = BufWriter::with_capacity(64 << 10, std::io::stdout().lock());
    for equals in totals.chunk_by(|(a,), (b,)| a.count == b.count) {
        let count = format!("{}\t", equals[0].0.count);
        for (total,) in equals {
            for part in [&count, total.word, "\n"] {
                out.write_all(part.as_bytes())?;
            }
        }
    }
    out.flush()
}

fn main() -> ExitCode {
    count().inspect_err(|error| eprintln!("word_count: {error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
