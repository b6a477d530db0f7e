//! Sums the visits of each page, and keeps the sums in a directory. `saved_state_v2` goes on from them with another type.
//!
//! ```sh
//! cargo run --example saved_state_v1 -- state/
//! cargo run --example saved_state_v2 -- state/
//! ```

use std::time::Duration;

use tuplewire::Codec;
use tuplewire::topology::{Bolt, Collector, Config, KeyedState, Result, Topology, Tuple};

#[derive(Codec, Debug, Default)]
struct Visits {
    count: u32,
    seconds: u32,
}

struct Sum(KeyedState<String, Visits>);

impl Bolt for Sum {
    fn execute(&mut self, input: &Tuple, _: &mut Collector) -> Result<()> {
        let visits = self.0.entry(input.get("page")?)?.or_default();
        visits.count += 1;
        visits.seconds += input.get::<u32>("millis")? / 1000;
        Ok(())
    }

    fn finish(&mut self, out: &mut Collector) -> Result<()> {
        for (page, visits) in &self.0 {
            out.emit((page, visits))?;
        }
        Ok(())
    }
}

fn main() -> Result<()> {
    let directory = std::env::args_os().nth(1).ok_or("give the directory for the checkpoints")?;
    let mut topology = Topology::builder("visits");
    topology.spout_of("log", [("/", 2000u32), ("/shop", 9000), ("/", 3000)]).emits(["page", "millis"]);
    topology
        .bolt("sum", 2, |task| Ok(Sum(task.keyed_state("visits")?)))
        .fields("log", ["page"])
        .emits(["page", "visits"]);
    topology.collect("sum");

    let report = topology.build()?.run(Config::default().checkpoints(directory, Duration::from_secs(10)))?;
    let mut rows = report.rows::<(&str, Visits)>("sum")?;
    rows.sort_by_key(|(page, _)| *page);
    for (page, visits) in &rows {
        println!("{page}: {visits:?}");
    }
    Ok(())
}
