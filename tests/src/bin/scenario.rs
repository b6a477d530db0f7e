//! The program whose processes the tests start, signal and kill. It takes tuplewire's flags.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;

use tuplewire::topology::{Bolt, Collector, Config, Next, Result, Spout, SpoutCollector, Topology, Tuple, is_worker};
use tuplewire::{Codec, Registry, Settings};
use tuplewire_tests::{bolt, scenarios, spout};

#[derive(Codec)]
struct Reading {
    level: u32,
}

#[derive(Codec)]
struct OtherBuild {
    level: u64,
}

/// Says when tuples flow, and misbehaves as it is told.
struct Receiver {
    trouble: String,
    seen: u64,
}

impl Bolt for Receiver {
    fn execute(&mut self, _: &Tuple, _: &mut Collector) -> Result<()> {
        self.seen += 1;
        match (&*self.trouble, self.seen) {
            ("panic", 100) => panic!("the bolt gives up"),
            ("error", 100) => return Err("the bolt refuses".into()),
            ("exit", 100) => std::process::exit(3),
            (_, 1) => println!("flowing in {}", std::process::id()),
            _ => {}
        }
        Ok(())
    }

    fn finish(&mut self, _: &mut Collector) -> Result<()> {
        println!("finishing after {}", self.seen);
        if self.trouble == "hang" {
            std::thread::sleep(std::time::Duration::MAX);
        }
        Ok(())
    }
}

/// With two workers, the spout is in the first and the bolt in the second.
fn endless(config: Config, trouble: String) -> Result<()> {
    let registry = if trouble == "other-build" {
        Registry::builder().register_as::<OtherBuild>("Reading")
    } else {
        Registry::builder().register::<Reading>()
    };
    let mut topology = Topology::builder("endless");
    topology
        .spout("source", 1, |_| spout(|out| Ok(out.emit((Reading { level: 1 },)).map(|_| Next::Idle)?)))
        .emits(["reading"]);
    topology.bolt("receiver", 1, move |_| Ok(Receiver { trouble: trouble.clone(), seen: 0 })).shuffle("source");
    let report = topology.build()?.run(config.registry(registry.build()?))?;
    assert!(report.was_drained());
    println!("emitted {}", report.components()["source"].emitted);
    Ok(())
}

/// Emits the numbers below 2,000 from its last checkpoint on. It ends once the file `end` is there.
struct Resuming {
    directory: PathBuf,
    next: u64,
    open: BTreeSet<u64>,
}

impl Spout for Resuming {
    fn next(&mut self, out: &mut SpoutCollector) -> Result<Next> {
        if self.next == 2000 {
            return Ok(if self.directory.join("end").exists() { Next::Done } else { Next::Idle });
        }
        out.emit_tracked(self.next, (self.next,))?;
        self.open.insert(self.next);
        self.next += 1;
        Ok(Next::More)
    }

    fn ack(&mut self, number: u64) -> Result<()> {
        self.open.remove(&number);
        if number.is_multiple_of(20) {
            fs::write(self.directory.join("draft"), self.open.first().unwrap_or(&self.next).to_string())?;
            fs::rename(self.directory.join("draft"), self.directory.join("checkpoint"))?;
        }
        Ok(())
    }

    fn fail(&mut self, number: u64) -> Result<()> {
        Err(format!("{number} failed").into())
    }
}

fn resumable(config: Config, directory: PathBuf) -> Result<()> {
    let log = directory.join("processed");
    let mut topology = Topology::builder("resumable");
    let numbers = topology.spout("numbers", 1, move |_| {
        let next = fs::read_to_string(directory.join("checkpoint")).map_or(Ok(0), |text| text.parse())?;
        Ok(Resuming { directory: directory.clone(), next, open: BTreeSet::new() })
    });
    numbers.emits(["number"]);
    let record = move || {
        let mut log = File::options().append(true).create(true).open(&log)?;
        bolt(move |input, _| Ok(log.write_all(&input.get::<u64>(0)?.to_le_bytes())?))
    };
    topology.bolt("relay", 2, |_| tuplewire_tests::relay()).shuffle("numbers").emits(["number"]);
    topology.bolt("record", 2, move |_| record()).fields("relay", ["number"]);
    println!("restarts {}", topology.build()?.run(config.max_pending(50))?.restarts());
    Ok(())
}

fn twice(config: Config) -> Result<()> {
    let mut topology = Topology::builder("twice");
    topology.spout_of("one", [(1,)]).emits(["number"]);
    let topology = topology.build()?;
    assert_eq!(std::env::var("FROM_LAUNCHER").ok(), is_worker().then(|| "中 $x".to_owned()));
    topology.run(config.clone().worker_env("FROM_LAUNCHER", "中 $x"))?;
    Ok(topology.run(config).map(drop)?)
}

fn main() -> Result<()> {
    let (settings, arguments) = Settings::from_process()?;
    let (config, argument) = (Config::default().settings(settings)?, arguments.get(1).cloned().unwrap_or_default());
    match &*arguments[0] {
        "endless" if argument == "early" && is_worker() => Err("a worker's set-up fails".into()),
        "endless" => endless(config, argument),
        "resumable" => resumable(config, argument.into()),
        "twice" => twice(config),
        name => {
            scenarios::run(name, Topology::run);
            Ok(())
        }
    }
}
