//! A bolt with millions of keys, of which a hundredth changes in each second.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use tuplewire::topology::{Bolt, Collector, Config, KeyedState, Next, Result, Spout, SpoutCollector, Topology, Tuple};

#[derive(clap::Args)]
pub struct Arguments {
    /// Keep the state in a `HashMap`
    #[arg(long)]
    plain: bool,
    #[arg(long)]
    checkpoints: Option<PathBuf>,
    #[arg(long, default_value_t = 1.0)]
    epoch_secs: f64,
    #[arg(long, default_value_t = 10_000_000)]
    keys: u64,
    /// How long to change the keys, after each has been emitted once. With none, the run only restores.
    #[arg(long, default_value_t = 0)]
    seconds: u64,
}

/// Emits every key, and then random ones of a hundredth that moves on in each epoch.
struct Keys {
    keys: u64,
    emitted: u64,
    first_hot: u64,
    epoch: Duration,
    time: Duration,
    changing_since: Option<Instant>,
    random: fastrand::Rng,
}

impl Spout for Keys {
    fn next(&mut self, out: &mut SpoutCollector) -> Result<Next> {
        if self.time.is_zero() {
            return Ok(Next::Done);
        }
        if self.emitted >= self.keys && self.emitted.is_multiple_of(1000) {
            let elapsed = self.changing_since.get_or_insert_with(Instant::now).elapsed();
            if elapsed > self.time {
                println!("{}", (self.emitted - self.keys) as f64 / elapsed.as_secs_f64());
                return Ok(Next::Done);
            }
            self.first_hot = elapsed.div_duration_f64(self.epoch) as u64 % 100 * (self.keys / 100);
        }
        let is_filling = self.emitted < self.keys;
        out.emit((if is_filling { self.emitted } else { self.first_hot + self.random.u64(..self.keys / 100) },))?;
        self.emitted += 1;
        Ok(Next::More)
    }
}

enum Count {
    Plain(foldhash::HashMap<u64, u64>),
    Keyed(KeyedState<u64, u64>),
}

impl Bolt for Count {
    fn execute(&mut self, input: &Tuple, _: &mut Collector) -> Result<()> {
        match self {
            Self::Plain(totals) => *totals.entry(input.get(0)?).or_default() += 1,
            Self::Keyed(totals) => *totals.entry(input.get(0)?)?.or_default() += 1,
        }
        Ok(())
    }
}

/// Prints the changes in a second.
pub fn run(Arguments { plain, checkpoints, epoch_secs, keys, seconds }: Arguments) -> Result<()> {
    let (mut topology, epoch) = (Topology::builder("large state"), Duration::from_secs_f64(epoch_secs));
    let (time, random) = (Duration::from_secs(seconds), fastrand::Rng::with_seed(0));
    let open =
        move || Keys { keys, emitted: 0, first_hot: 0, epoch, time, changing_since: None, random: random.clone() };
    topology.spout("keys", 1, move |_| Ok(open())).emits(["key"]);
    let count = topology.bolt("count", 2, move |task| {
        Ok(if plain { Count::Plain(Default::default()) } else { Count::Keyed(task.keyed_state("totals")?) })
    });
    count.fields("keys", ["key"]);
    let config = checkpoints.into_iter().fold(Config::default().workers(2), |config, it| config.checkpoints(it, epoch));
    Ok(topology.build()?.run(config).map(drop)?)
}
