//! Holds windows to a plain computation over all events, through disorder, failures, stops and rescaling.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};

use tuplewire::topology::*;
use tuplewire_tests::{eventually, relay, sorted, spout};

use crate::ms;

const PARTITIONS: usize = 3;

/// A key, a time and an amount.
type Event = (u8, i64, u64);

/// A key, a window's bounds and its sum.
type Sum = (u8, i64, i64, u64);

#[derive(Clone, Copy, Debug)]
enum Shape {
    Sliding { size: i64, slide: i64, offset: i64 },
    Session { gap: i64 },
}

fn expected(shape: Shape, events: impl Iterator<Item = Event>) -> Vec<Sum> {
    let mut sums: Vec<Sum> = Vec::new();
    let mut by_start = BTreeMap::new();
    for (key, time, amount) in sorted(events) {
        match (shape, sums.last_mut()) {
            (Shape::Sliding { size, slide, offset }, _) => {
                for start in (time - size + 1..=time).filter(|start| (start - offset) % slide == 0) {
                    *by_start.entry((key, start, start + size)).or_default() += amount;
                }
            }
            (Shape::Session { gap }, Some((last_key, _, end, sum))) if *last_key == key && time <= *end => {
                (*end, *sum) = (time + gap, *sum + amount)
            }
            (Shape::Session { gap }, _) => sums.push((key, time, time + gap, amount)),
        }
    }
    sums.extend(by_start.into_iter().map(|((key, start, end), sum)| (key, start, end, sum)));
    sums
}

/// Fails whenever its fuse has run down.
struct Add(Arc<AtomicI64>);

impl Add {
    fn burn(&self) -> Result<()> {
        if self.0.fetch_sub(1, Ordering::Relaxed) == 0 { Err("the fuse has blown".into()) } else { Ok(()) }
    }
}

impl Aggregate for Add {
    type Key = u8;
    type State = u64;

    fn add(&mut self, sum: &mut u64, input: &Tuple) -> Result<()> {
        *sum += input.get::<u64>("amount")?;
        self.burn()
    }

    fn merge(&mut self, sum: &mut u64, other: u64) -> Result<()> {
        *sum += other;
        Ok(())
    }

    fn close(&mut self, key: u8, window: Window, sum: u64, out: &mut Collector) -> Result<()> {
        out.emit((key, window.start(), window.end(), sum))?;
        self.burn()
    }
}

/// Each task reads its partitions in the order in which the events arose, as far as `end`.
fn read(task: &Task, events: Arc<Vec<Event>>, end: usize) -> Result<impl Spout + use<>> {
    let mut positions = task.positions::<usize>("next")?;
    let own = (0..PARTITIONS).skip(task.index()).step_by(task.count());
    let mut own = own.map(|first| Ok((first, positions.claim(first.to_string())?))).collect::<Result<Vec<_>>>()?;
    spout(move |out| {
        let each = own.iter_mut().map(|(first, position)| (position.get().unwrap_or(*first), position));
        let Some((next, position)) = each.min_by_key(|(next, _)| *next).filter(|(next, _)| *next < end) else {
            return Ok(if end == events.len() { Next::Done } else { Next::Idle });
        };
        let (key, time, amount) = events[next];
        out.at(time).emit((key, amount))?;
        position.set(next + PARTITIONS);
        // The pauses let watermarks and checkpoints fall between the events.
        Ok(if next % 7 == 0 { Next::Idle } else { Next::More })
    })
}

fn has_run_for(report: &Report, epochs: u64) -> bool {
    report.committed_epoch() >= Some(report.resumed_epoch().unwrap_or(0) + epochs)
}

#[test]
fn windows_equal_a_batch_computation() {
    let (mut restarts, mut closed_early) = (0, 0);
    let seeds = std::env::var("WINDOW_SEEDS").map_or(24, |seeds| seeds.parse().unwrap());
    for seed in 0..seeds {
        let (mut random, directory) = (fastrand::Rng::with_seed(seed), tempfile::tempdir().unwrap());
        let (lag, size) = (random.i64(0..20), random.i64(1..30));
        let slide = if random.bool() { size } else { random.i64(1..=size) };
        let offset = random.i64(0..40);
        let (shape, windows) = match random.u8(..3) {
            0 => (Shape::Session { gap: size }, Windows::session(ms(size as u64))),
            _ => (
                Shape::Sliding { size, slide, offset },
                Windows::sliding(ms(size as u64), ms(slide as u64)).offset(ms(offset as u64)),
            ),
        };
        let mut clock = -1500;
        let event = |_| {
            clock += random.i64(0..3);
            (random.u8(..12), clock - [0, lag, random.i64(0..=lag)][random.usize(..3)], random.u64(1..1000))
        };
        let events = Arc::new(Vec::from_iter((0..3000).map(event)));

        let (mut first, mut second) = (Vec::new(), Vec::new());
        let ends = [random.usize(1..1500), random.usize(1500..3000), events.len()];
        let has_checkpoints = seed % 4 != 0;
        for end in ends.into_iter().filter(|&end| has_checkpoints || end == events.len()) {
            let (mut topology, source) = (Topology::builder("windows"), events.clone());
            let fuse = Arc::new(AtomicI64::new(if has_checkpoints { random.i64(0..2000) } else { -1 }));
            let spout = topology.spout("events", random.usize(1..=4), move |task| read(task, source.clone(), end));
            spout.emits(["key", "amount"]).watermark_lag(ms(lag as u64)).idle_after(None);
            topology.bolt("relay", random.usize(1..=3), |_| relay()).shuffle("events").emits(["key", "amount"]);
            let stages = [("first", "relay", windows.clone()), ("second", "first", Windows::tumbling(ms(7)))];
            for (name, source, windows) in stages {
                let fuse = fuse.clone();
                let bolt = topology.window(name, random.usize(1..=4), windows, move |_| Ok(Add(fuse.clone())));
                bolt.fields(source, ["key"]).emits(["key", "start", "end", "amount"]);
                topology.collect(name);
            }
            let mut config = Config::default().workers(random.usize(1..=3)).threads(random.usize(1..=8));
            if has_checkpoints {
                config = config.checkpoints(directory.path(), ms(random.u64(2..40))).restarts(1);
            }
            let running = topology.build().unwrap().start_local(config).unwrap();
            let report = match end == events.len() {
                true => running.wait().unwrap(),
                false => {
                    eventually("some checkpoints", || has_run_for(&running.report(), 6).then_some(()));
                    // A failure in a drain is not restarted, so the fuse is put out, and one that has blown is waited for.
                    let restarts = u32::from(fuse.swap(-1, Ordering::Relaxed) < 0);
                    eventually("the restart", || (running.report().restarts() == restarts).then_some(()));
                    running.stop().unwrap()
                }
            };
            assert!(report.load().values().all(|load| load.late == 0), "seed {seed}");
            first.extend(report.rows::<Sum>("first").unwrap());
            second.extend(report.rows::<Sum>("second").unwrap());
            restarts += report.restarts();
            closed_early += if end < events.len() { first.len() } else { 0 };
        }
        let sums = expected(shape, events.iter().copied());
        assert!(sorted(first) == sums, "seed {seed}, {shape:?}");
        let results = sums.iter().map(|&(key, _, end, sum)| (key, end - 1, sum));
        assert!(sorted(second) == expected(Shape::Sliding { size: 7, slide: 7, offset: 0 }, results), "seed {seed}");
    }
    println!("{seeds} seeds had {restarts} restarts, and {closed_early} windows closed before a stop");
    assert!(u64::from(restarts) > seeds / 2 && closed_early > 0, "the failures or the watermarks have missed");
}
