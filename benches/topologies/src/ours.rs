//! The topologies that are measured, each on two worker processes.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::PathBuf;
use std::time::{Duration, Instant, SystemTime};

use tuplewire::topology::{Bolt, Collector, Config, Next, Result, Spout, SpoutCollector, Topology, Tuple};

use crate::look_up::LookUp;

pub struct Source<F>(pub F);

impl<F: FnMut(&mut SpoutCollector) -> Result<Next>> Spout for Source<F> {
    fn next(&mut self, out: &mut SpoutCollector) -> Result<Next> {
        self.0(out)
    }
}

struct Step<F>(F);

impl<F: FnMut(&Tuple, &mut Collector) -> Result<()>> Bolt for Step<F> {
    fn execute(&mut self, input: &Tuple, out: &mut Collector) -> Result<()> {
        self.0(input, out)
    }
}

#[derive(Default)]
pub struct Count(foldhash::HashMap<String, u64>);

impl Bolt for Count {
    fn execute(&mut self, input: &Tuple, _: &mut Collector) -> Result<()> {
        let word: &str = input.get("word")?;
        if let Some(count) = self.0.get_mut(word) {
            *count += 1;
        } else {
            self.0.insert(word.to_owned(), 1);
        }
        Ok(())
    }

    /// It prints as timely's operator does.
    fn finish(&mut self, _: &mut Collector) -> Result<()> {
        print!("{}", self.0.drain().map(|(word, count)| format!("{count}\t{word}\n")).collect::<String>());
        Ok(())
    }
}

/// Each of the two spout tasks reads every other file.
pub fn count(files: Vec<PathBuf>, is_tracked: bool) -> Result<()> {
    let mut topology = Topology::builder("count");
    let open = move |index: usize| {
        let mut text: Box<dyn Read> = Box::new(io::empty());
        for file in files.iter().skip(index).step_by(2) {
            text = Box::new(text.chain(File::open(file)?));
        }
        let (mut text, mut line) = (BufReader::new(text), String::new());
        Ok(Source(move |out: &mut SpoutCollector| {
            line.clear();
            match text.read_line(&mut line)? {
                0 => return Ok(Next::Done),
                _ if is_tracked => out.emit_tracked(0, (&line,))?,
                _ => out.emit((&line,))?,
            };
            Ok(Next::More)
        }))
    };
    let split = |input: &Tuple, out: &mut Collector| {
        for word in input.get::<&str>("line")?.split_ascii_whitespace() {
            out.emit((word,))?;
        }
        Ok(())
    };
    topology.spout("lines", 2, move |task| open(task.index())).emits(["line"]);
    topology.bolt("split", 4, move |_| Ok(Step(split))).local_or_shuffle("lines").emits(["word"]);
    topology.bolt("count", 2, |_| Ok(Count::default())).fields("split", ["word"]);
    Ok(topology.build()?.run(Config::default().workers(2)).map(drop)?)
}

/// The spout is in one process and the bolt in the other. The spout sleeps inside `next`, the worst case for a batch.
pub fn latency() -> Result<()> {
    let mut topology = Topology::builder("latency");
    let open = || {
        let (start, mut sent) = (Instant::now(), 0);
        Source(move |out: &mut SpoutCollector| {
            sent += 1;
            std::thread::sleep((start + Duration::from_millis(sent)).saturating_duration_since(Instant::now()));
            out.emit((SystemTime::now(),))?;
            Ok(if sent == 10_000 { Next::Done } else { Next::More })
        })
    };
    let age = |input: &Tuple, out: &mut Collector| Ok(out.emit((input.get::<SystemTime>(0)?.elapsed()?,)).map(drop)?);
    topology.spout("clock", 1, move |_| Ok(open())).emits(["sent"]);
    topology.bolt("age", 1, move |_| Ok(Step(age))).shuffle("clock").emits(["age"]);
    topology.collect("age");
    let mut ages = topology.build()?.run(Config::default().workers(2))?.rows::<(Duration,)>("age")?;
    ages.sort();
    let [median, high] = [50, 99].map(|percent| ages[ages.len() * percent / 100].0);
    println!("Latency at 1,000 tuples a second: median {median:.2?}, 99th percentile {high:.2?}");
    Ok(())
}

/// One tuple at a time goes to the example's async bolt in the other process. The service answers at once, so all the
/// time from the emit to the ack is added to a call.
pub fn lone_call() -> Result<()> {
    let mut topology = Topology::builder("call");
    let open = || {
        let mut users = 0..2000u64;
        Source(move |out: &mut SpoutCollector| {
            let Some(user) = users.next() else { return Ok(Next::Done) };
            // Long enough for every thread to fall asleep.
            std::thread::sleep(Duration::from_millis(2));
            out.emit_tracked(user, (user,))?;
            Ok(Next::More)
        })
    };
    topology.spout("users", 1, move |_| Ok(open())).emits(["user"]);
    let look_up = topology.bolt("look up", 1, |task| LookUp::open(task, |_| async { String::new() }));
    look_up.shuffle("users").max_held(100).emits(["user", "name"]);
    topology.collect("look up");
    let report = topology.build()?.run(Config::default().workers(2).max_pending(1))?;
    println!("A lone async call, from the emit to the ack: mean {:.2?}", report.components()["users"].latency());
    Ok(())
}

/// The bolt takes 20 µs for a tuple, well over a hundred times what the spout takes.
pub fn slow(seconds: u64) -> Result<()> {
    let (mut topology, start) = (Topology::builder("slow"), Instant::now());
    let flood = move |out: &mut SpoutCollector| {
        out.emit(([7u8; 100],))?;
        Ok(if start.elapsed().as_secs() < seconds { Next::More } else { Next::Done })
    };
    let dawdle = |_: &Tuple, _: &mut Collector| {
        let start = Instant::now();
        while start.elapsed() < Duration::from_micros(20) {}
        Ok(())
    };
    topology.spout("flood", 1, move |_| Ok(Source(flood))).emits(["bytes"]);
    topology.bolt("dawdle", 1, move |_| Ok(Step(dawdle))).shuffle("flood");
    Ok(topology.build()?.run(Config::default().workers(2)).map(drop)?)
}

/// Each worker has a spout that is asked again and again, and a bolt that waits.
pub fn idle() -> Result<()> {
    let (mut topology, start) = (Topology::builder("idle"), Instant::now());
    let nothing =
        move |_: &mut SpoutCollector| Ok(if start.elapsed().as_secs() < 20 { Next::Idle } else { Next::Done });
    topology.spout("nothing", 2, move |_| Ok(Source(nothing))).emits(["never"]);
    topology.bolt("wait", 2, |_| Ok(Count::default())).shuffle("nothing");
    Ok(topology.build()?.run(Config::default().workers(2)).map(drop)?)
}
