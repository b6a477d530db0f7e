//! Holds keyed state to a plain map, through failures, stops and other numbers of tasks.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};

use tuplewire::topology::{Bolt, Collector, KeyedState, Result, Task, Topology, Tuple};
use tuplewire_tests::{bolt, sorted};

use crate::{NEVER, OFTEN, config, entries, numbers, store};

#[test]
fn changes_over_many_runs_add_up_to_those_of_a_plain_map() {
    for seed in 0..6 {
        let (mut random, directory) = (fastrand::Rng::with_seed(seed), tempfile::tempdir().unwrap());
        let (mut model, mut tasks) = (BTreeMap::new(), 2);
        for run in 0..25 {
            let (count, removals) = (random.usize(1..1500) >> random.u32(0..8), [0, 3, 9][random.usize(..3)]);
            let change = |_| (random.u32(..800).to_string(), (random.u8(..10) >= removals).then(|| random.u64(..)));
            let changes = Vec::from_iter((0..count.max(1)).map(change));
            for (key, value) in changes.clone() {
                match value {
                    Some(value) => model.insert(key, value),
                    None => model.remove(&key),
                };
            }
            tasks = if random.u8(..4) == 0 { random.usize(1..=7) } else { tasks };
            let config = config(&directory, if random.bool() { OFTEN } else { NEVER }).workers(random.usize(1..=2));
            let found = entries::<String, u64>(store(config, tasks, changes));
            assert_eq!(found, Vec::from_iter(model.clone()), "seed {seed}, run {run}");
        }
    }
}

/// Counts the numbers by their remainders, passes each on, and fails when the fuse has run down.
struct Count {
    totals: KeyedState<u64, u64>,
    fuse: Arc<Fuse>,
}

/// Every step of every kind counts, so that failures hit checkpoints and restores too.
struct Fuse(AtomicI64, i64);

impl Fuse {
    fn burn(&self, steps: i64) -> Result<()> {
        if self.0.fetch_sub(steps, Ordering::Relaxed) > steps {
            return Ok(());
        }
        self.0.store(self.1, Ordering::Relaxed);
        Err("the fuse has blown".into())
    }
}

impl Bolt for Count {
    fn execute(&mut self, input: &Tuple, out: &mut Collector) -> Result<()> {
        *self.totals.entry(input.get("key")?)?.or_default() += 1;
        out.emit((input.get::<u64>("number")?,))?;
        self.fuse.burn(1)
    }

    fn epoch_ended(&mut self, _: u64, _: &mut Collector) -> Result<()> {
        self.fuse.burn(300)
    }

    fn epoch_committed(&mut self, _: u64) -> Result<()> {
        self.fuse.burn(300)
    }

    fn finish(&mut self, out: &mut Collector) -> Result<()> {
        self.totals.iter().try_for_each(|total| Ok(out.emit_on("totals", total).map(drop)?))
    }
}

#[test]
fn state_collected_rows_and_files_have_each_input_once_through_failures() {
    let mut restarts = 0;
    for seed in 0..8 {
        let (mut random, directory) = (fastrand::Rng::with_seed(seed), tempfile::tempdir().unwrap());
        let output = directory.path().join("output");
        for (start, end) in [(0, 20_000), (20_000, 40_000)] {
            let fuse = Arc::new(Fuse(AtomicI64::new(random.i64(0..25_000)), 30_000));
            let (mut topology, sink) = (Topology::builder("exact"), output.clone());
            let key =
                || bolt(|input, out| Ok(input.get::<u64>(0).and_then(|it| out.emit((it % 100, it)).map(drop))?));
            let count = move |task: &Task| {
                fuse.burn(300)?;
                Ok(Count { totals: task.keyed_state("totals")?, fuse: fuse.clone() })
            };
            topology.spout("numbers", random.usize(1..=3), move |task| numbers(task, end)).emits(["number"]);
            topology.bolt("key", 2, move |_| key()).shuffle("numbers").emits(["key", "number"]);
            let counting = topology.bolt("count", random.usize(1..=4), count).fields("key", ["key"]);
            counting.emits(["number"]).emits_on("totals", ["key", "total"]);
            topology.bolt("files", random.usize(1..=3), move |task| crate::files::sink(task, &sink)).shuffle("count");
            topology.collect("count").collect(("count", "totals"));
            let config = config(directory.path().join("state"), OFTEN).workers(random.usize(1..=3)).restarts(100);
            let config = if random.bool() { config.threads(1) } else { config };
            let report = topology.build().unwrap().run_local(config).unwrap();

            let totals = sorted(report.rows::<(u64, u64)>(("count", "totals")).unwrap());
            assert_eq!(totals, Vec::from_iter((0..100).map(|key| (key, end / 100))), "seed {seed}");
            let collected = sorted(report.rows::<(u64,)>("count").unwrap());
            assert!(collected.into_iter().map(|(number,)| number).eq(start..end), "seed {seed}");
            assert!(crate::files::written(&output).into_iter().eq(0..end), "seed {seed}");
            restarts += report.restarts();
        }
    }
    assert!(restarts >= 8, "the failures have missed");
}
