//! With times in any order, far beyond the lag, each tuple is in one window or on the late stream.

use std::time::Duration;

use fastrand::Rng;
use tuplewire::topology::*;
use tuplewire_tests::{bolt, spout};

use crate::{add_count, ms};

const TUPLES: u64 = 300;

/// Its times drift forwards with jumps both ways. Now and then it is idle, or promises a watermark that it does not keep.
fn erratic(mut random: Rng, is_tracked: bool) -> Result<impl Spout> {
    let gives_watermarks = random.u8(..3) == 0;
    let mut sent = 0;
    spout(move |out| {
        if sent == TUPLES {
            return Ok(Next::Done);
        }
        // Slow, so that watermarks fall between the tuples.
        std::thread::sleep(Duration::from_micros(200));
        let time = 10 * sent as i64 + random.i64(-500..100);
        match random.u8(..20) {
            0 => return Ok(Next::Idle),
            1 if gives_watermarks => out.advance_watermark(time)?,
            _ => {}
        }
        let key = (format!("key {}", random.u8(..5)),);
        if is_tracked {
            out.tracked(sent).at(time).emit(key)?;
        } else {
            out.at(time).emit(key)?;
        }
        sent += 1;
        Ok(Next::More)
    })
}

#[test]
fn no_tuple_is_lost_or_counted_twice() {
    let seeds = std::env::var("WINDOW_SEEDS").map_or(24, |seeds| seeds.parse().unwrap());
    let mut all_late = 0;
    for seed in 0..seeds {
        let mut random = Rng::with_seed(seed);
        let is_tracked = random.u8(..4) > 0;
        let spouts = random.usize(1..=3);
        let mut topology = Topology::builder("disorder");
        let open = move |task: &Task| {
            let random = Rng::with_seed(seed << 8 | task.index() as u64);
            Ok(Replay::default().back_off(ms(1), ms(20)).around(erratic(random, is_tracked)?))
        };
        let source = topology.spout("source", spouts, open).emits(["key"]);
        source.watermark_lag(ms(random.u64(..50))).idle_after(ms(random.u64(1..20)));
        let unreliable = move |mut random: Rng| {
            bolt(move |input, out| match is_tracked && random.u8(..30) == 0 {
                true => Err("bad luck".into()),
                false => Ok(out.emit(input.values()?).map(drop)?),
            })
        };
        topology.bolt("relay", 2, move |_| unreliable(Rng::with_seed(seed))).shuffle("source").emits(["key"]);
        let windows = if random.bool() { Windows::tumbling(ms(100)) } else { Windows::session(ms(20)) };
        add_count(&mut topology, windows.late_to("late"), "relay").emits_on("late", ["key"]);
        topology.collect(("count", "late"));

        let directory = tempfile::tempdir().unwrap();
        let mut config = Config::default().workers(random.usize(1..=3));
        if random.bool() {
            config = config.checkpoints(directory.path(), ms(10));
        }
        let report = topology.build().unwrap().run_local(config).unwrap_or_else(|why| panic!("seed {seed}: {why}"));
        let counted: u64 = crate::counts(&report).iter().map(|(.., count)| count).sum();
        let late = report.tuples(("count", "late")).unwrap().len() as u64;
        assert_eq!(counted + late, spouts as u64 * TUPLES, "seed {seed}");
        all_late += late;
    }
    assert!(all_late > 0);
}
