//! The bounds of windows, late tuples, and mistakes.

use tuplewire::topology::*;
use tuplewire_tests::{PATIENCE, assert_mentions, eventually, sorted};

use crate::Order::{Done, Emit, Watermark};
use crate::{Count, add_count, closed, counts, ms, scripted, send, start};

#[test]
fn a_window_closes_when_the_watermark_reaches_its_last_millisecond_and_later_tuples_are_counted() {
    let mut topology = Topology::builder("late");
    let (orders, _) = scripted(&mut topology, "in");
    add_count(&mut topology, Windows::sliding(ms(20), ms(10)), "in");
    let running = start(topology);
    send(&orders, [Emit(-1), Emit(0), Watermark(8)]);
    assert_eq!(closed(&running, 1), [(-20, 0, 1)]);
    // The first is late for only one of its windows.
    send(&orders, [Emit(-5), Emit(9), Watermark(9)]);
    assert_eq!(closed(&running, 2)[1], (-10, 10, 4));
    send(&orders, [Emit(-1), Emit(-99), Emit(0), Done]);
    let report = running.wait().unwrap();
    assert_eq!((counts(&report)[2], counts(&report).len(), report.load()["count"].late), ((0, 20, 3), 3, 2));
}

#[test]
fn sessions_that_touch_merge_and_a_late_tuple_has_its_stream() {
    let mut topology = Topology::builder("sessions");
    let (orders, _) = scripted(&mut topology, "in");
    add_count(&mut topology, Windows::session(ms(10)).late_to("late"), "in").emits_on("late", ["key"]);
    topology.collect(("count", "late"));
    let running = start(topology);
    send(&orders, [Emit(-11), Emit(0), Emit(20), Watermark(9)]);
    assert_eq!(closed(&running, 1), [(-11, -1, 1)]);
    send(&orders, [Emit(10), Emit(-20), Emit(-10), Emit(31), Done]);
    let report = running.wait().unwrap();
    assert_eq!(counts(&report), [(-11, -1, 1), (-10, 30, 4), (31, 41, 1)]);
    assert_eq!((report.rows::<(&str,)>(("count", "late")).unwrap(), report.load()["count"].late), (vec![("a",)], 0));
}

#[test]
fn a_stop_closes_the_windows_unless_a_checkpoint_keeps_them_with_their_watermark() {
    let directory = tempfile::tempdir().unwrap();
    let run = |config: Config, script: Vec<_>, rows| {
        let mut topology = Topology::builder("stop");
        let (orders, spout) = scripted(&mut topology, "in");
        spout.watermark_lag(ms(0));
        add_count(&mut topology, Windows::tumbling(ms(10)), "in");
        send(&orders, script);
        let running = topology.build().unwrap().start_local(config).unwrap();
        running.wait_for_rows("count", rows, PATIENCE).unwrap();
        let report = running.stop().unwrap();
        (counts(&report), report.load()["count"].late)
    };
    assert_eq!(run(Config::default(), vec![Emit(1), Emit(11)], 1), (vec![(0, 10, 1), (10, 20, 1)], 0));
    let config = Config::default().checkpoints(directory.path(), ms(5));
    assert_eq!(run(config.clone(), vec![Emit(1), Emit(11)], 1), (vec![(0, 10, 1)], 0));
    assert_eq!(run(config, vec![Emit(2), Emit(12), Done], 1), (vec![(10, 20, 2)], 1));
}

/// Emits the sum of each window of a key with two fields.
struct Pairs;

impl Aggregate for Pairs {
    type Key = (String, u8);
    type State = u64;

    fn add(&mut self, sum: &mut u64, input: &Tuple) -> Result<()> {
        *sum += input.get::<u64>("amount")?;
        Ok(())
    }

    fn close(&mut self, (text, number): Self::Key, window: Window, sum: u64, out: &mut Collector) -> Result<()> {
        Ok(out.emit((format!("{text}{number}"), window.end(), sum)).map(drop)?)
    }
}

#[test]
fn count_windows_need_no_time_and_go_on_after_a_stop() {
    let directory = tempfile::tempdir().unwrap();
    let topology = |amounts: std::ops::Range<u64>, is_endless: bool, tasks| {
        let mut topology = Topology::builder("counted");
        topology.spout_of("in", amounts.map(|it| (it, (it % 2) as u8, "k"))).emits(["amount", "number", "text"]);
        topology.spout("other", 1, move |_| {
            tuplewire_tests::spout(move |_| Ok(if is_endless { Next::Idle } else { Next::Done }))
        });
        let bolt = topology.window("count", tasks, Windows::count(3), |_| Ok(Pairs));
        bolt.fields("in", ["text", "number"]).emits(["key", "size", "sum"]);
        topology.collect("count");
        topology.build().unwrap().start_local(Config::default().checkpoints(directory.path(), ms(5))).unwrap()
    };
    let rows = |report: Report| sorted(report.rows::<(String, i64, u64)>("count").unwrap());
    let running = topology(0..9, true, 2);
    eventually("all tuples", || (running.report().components()["count"].executed == 9).then_some(()));
    assert_eq!(rows(running.stop().unwrap()), [("k0".into(), 3, 6), ("k1".into(), 3, 9)]);
    assert_eq!(rows(topology(0..11, false, 3).wait().unwrap()), [("k0".into(), 3, 24), ("k1".into(), 2, 16)]);
}

#[test]
fn mistakes_are_named() {
    let problem = |windows| {
        let mut topology = Topology::builder("wrong");
        topology.spout_of("in", [("a",)]).emits(["key"]);
        add_count(&mut topology, windows, "in");
        topology.build().and_then(|topology| topology.run_local(Config::default())).unwrap_err()
    };
    assert_mentions(problem(Windows::tumbling(ms(0))), ["`count` needs durations of whole milliseconds"]);
    assert_mentions(problem(Windows::session(ms(1) / 2)), ["whole milliseconds"]);
    assert_mentions(problem(Windows::sliding(ms(1), ms(2))), ["would leave tuples out"]);
    assert_mentions(problem(Windows::sliding(ms(1_000_000), ms(1))), ["in 1000000 windows"]);
    assert_mentions(problem(Windows::count(0).offset(ms(1))), ["at least one tuple", "has an offset"]);
    assert_mentions(problem(Windows::tumbling(ms(1)).late_to("late")), ["declare that with `emits_on`"]);
    assert_mentions(problem(Windows::tumbling(ms(1))), ["has no time for its windows", "`out.at(..)`"]);

    let failure = |time, subscribe: fn(BoltBuilder<'_>) -> BoltBuilder<'_>| {
        let mut topology = Topology::builder("wrong");
        send(&scripted(&mut topology, "in").0, [Emit(time)]);
        subscribe(topology.window("count", 1, Windows::tumbling(ms(1)), |_| Ok(Count)));
        start(topology).wait().unwrap_err()
    };
    assert_mentions(failure(i64::MIN, |it| it.fields("in", ["key"])), ["not a number of milliseconds"]);
    assert_mentions(failure(0, |it| it.global("in")), ["a `Key` of `String`, and `in` is grouped by ()"]);
}

#[test]
fn the_last_count_windows_are_in_time_for_the_next_windows() {
    let mut topology = Topology::builder("chain");
    let (orders, spout) = scripted(&mut topology, "in");
    spout.watermark_lag(ms(0));
    let fields = ["key", "start", "end", "count"];
    topology.window("pairs", 1, Windows::count(2), |_| Ok(Count)).fields("in", ["key"]).emits(fields);
    add_count(&mut topology, Windows::tumbling(ms(10)), "pairs");
    send(&orders, [1, 2, 11].map(Emit).into_iter().chain([Watermark(25)]));
    let running = start(topology);
    assert_eq!(closed(&running, 1), [(0, 10, 1)]);
    send(&orders, [Done]);
    let report = running.wait().unwrap();
    assert_eq!((counts(&report).len(), report.load()["count"].late), (2, 0));
}

#[test]
fn a_count_window_that_fails_downstream_is_not_left_to_a_replay_of_its_last_tuple() {
    let mut topology = Topology::builder("lost");
    let source = |mut left: std::ops::Range<u64>| {
        tuplewire_tests::spout(move |out| {
            let Some(id) = left.next() else { return Ok(Next::Done) };
            Ok(out.emit_tracked(id, ("a",)).map(|_| Next::More)?)
        })
    };
    topology.spout("in", 1, move |_| source(0..2)).emits(["key"]);
    add_count(&mut topology, Windows::count(2), "in");
    topology.bolt("sink", 1, |_| tuplewire_tests::bolt(|_, _| Err("it is down".into()))).shuffle("count");
    assert_mentions(start(topology).wait().unwrap_err(), ["`sink` failed: it is down"]);
}

struct EmitsAtTheEnd;

impl Bolt for EmitsAtTheEnd {
    fn execute(&mut self, _: &Tuple, _: &mut Collector) -> Result<()> {
        Ok(())
    }

    fn finish(&mut self, out: &mut Collector) -> Result<()> {
        // Slow, so that the last watermark has gone ahead.
        std::thread::sleep(ms(100));
        for _ in 0..3 {
            out.emit(("a",))?;
        }
        Ok(())
    }
}

#[test]
fn a_count_window_closes_over_what_comes_after_the_last_watermark() {
    let mut topology = Topology::builder("last");
    let (orders, spout) = scripted(&mut topology, "in");
    spout.watermark_lag(ms(0));
    topology.bolt("totals", 1, |_| Ok(EmitsAtTheEnd)).shuffle("in").emits(["key"]);
    add_count(&mut topology, Windows::count(10), "totals");
    send(&orders, [Done]);
    assert_eq!(counts(&start(topology).wait().unwrap()), [(0, 3, 3)]);
}
