//! A word count in which three lines in ten fail, and are replayed until they get through.

use std::collections::{BTreeMap, HashSet};
use std::time::Duration;

use tuplewire::topology::{Bolt, Collector, Config, Next, Replay, Result, Spout, SpoutCollector, Topology, Tuple};

const TEXT: &str = include_str!("word_count/sample.txt");
const REPEATS: usize = 20;

struct Reader {
    lines: Vec<&'static str>,
    sent: u64,
}

impl Spout for Reader {
    fn next(&mut self, out: &mut SpoutCollector) -> Result<Next> {
        let Some(line) = self.lines.get(self.sent as usize) else { return Ok(Next::Done) };
        out.emit_tracked(self.sent, (self.sent, line))?;
        self.sent += 1;
        Ok(Next::More)
    }
}

struct Normalizer;

impl Bolt for Normalizer {
    fn execute(&mut self, input: &Tuple, out: &mut Collector) -> Result<()> {
        let (number, line): (u64, &str) = input.row()?;
        for (position, word) in line.split_whitespace().enumerate() {
            out.emit((word.to_lowercase(), (number, position)))?;
        }
        if fastrand::u8(0..10) < 3 { Err("an injected failure, after the words have left".into()) } else { Ok(()) }
    }
}

/// A replay brings some words twice, so each is counted by its place in the text.
#[derive(Default)]
struct Counter(BTreeMap<String, HashSet<(u64, usize)>>);

impl Bolt for Counter {
    fn execute(&mut self, input: &Tuple, _: &mut Collector) -> Result<()> {
        self.0.entry(input.get("word")?).or_default().insert(input.get("place")?);
        Ok(())
    }

    fn finish(&mut self, out: &mut Collector) -> Result<()> {
        for (word, places) in &self.0 {
            out.emit((places.len(), word))?;
        }
        Ok(())
    }
}

fn main() -> Result<()> {
    let open = || {
        let replay = Replay::default().back_off(Duration::from_millis(1), Duration::from_millis(100));
        replay.around(Reader { lines: Vec::from_iter(TEXT.lines()).repeat(REPEATS), sent: 0 })
    };
    let mut topology = Topology::builder("reliable-word-count");
    topology.spout("reader", 1, move |_| Ok(open())).emits(["number", "line"]);
    topology.bolt("normalizer", 2, |_| Ok(Normalizer)).shuffle("reader").emits(["word", "place"]);
    topology.bolt("counter", 2, |_| Ok(Counter::default())).fields("normalizer", ["word"]).emits(["count", "word"]);
    topology.collect("counter");
    let report = topology.build()?.run(Config::default().workers(2))?;

    let mut counts = report.rows::<(usize, &str)>("counter")?;
    counts.sort_by_key(|&(count, word)| (std::cmp::Reverse(count), word));
    for (count, word) in &counts {
        println!("{count}\t{word}");
    }
    eprintln!("{report}");
    Ok(())
}
