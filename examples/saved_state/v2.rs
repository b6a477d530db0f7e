//! Goes on from the directory of `saved_state_v1`. The state's type has gained a field and changed a unit, the log has
//! grown, and there are more tasks and workers.

use std::time::Duration;

use tuplewire::topology::{Bolt, Collector, Config, KeyedState, Result, Topology, Tuple};
use tuplewire::{Codec, Registry};

#[derive(Codec, Debug, Default)]
struct Visits {
    count: u32,
    millis: u64,
    longest_millis: Option<u32>,
}

/// `Visits` as it was. A new `Option` field alone would need no migration, but the change of unit does.
#[derive(Codec)]
struct VisitsV1 {
    count: u32,
    seconds: u32,
}

struct Sum(KeyedState<String, Visits>);

impl Bolt for Sum {
    fn execute(&mut self, input: &Tuple, _: &mut Collector) -> Result<()> {
        let visits = self.0.entry(input.get("page")?)?.or_default();
        let millis = input.get::<u32>("millis")?;
        visits.count += 1;
        visits.millis += u64::from(millis);
        visits.longest_millis = visits.longest_millis.max(Some(millis));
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
    let registry = Registry::builder()
        .migration(|old: VisitsV1| {
            Ok(Visits { count: old.count, millis: u64::from(old.seconds) * 1000, longest_millis: None })
        })
        .build()?;
    let mut topology = Topology::builder("visits");
    topology.spout_of("log", [("/", 2000u32), ("/shop", 9000), ("/", 3000), ("/", 250)]).emits(["page", "millis"]);
    topology
        .bolt("sum", 3, |task| Ok(Sum(task.keyed_state("visits")?)))
        .fields("log", ["page"])
        .emits(["page", "visits"]);
    topology.collect("sum");

    let config = Config::default().workers(2).registry(registry).checkpoints(directory, Duration::from_secs(10));
    let report = topology.build()?.run(config)?;
    let mut rows = report.rows::<(&str, Visits)>("sum")?;
    rows.sort_by_key(|(page, _)| *page);
    for (page, visits) in &rows {
        println!("{page}: {visits:?}");
    }
    Ok(())
}
