//! What holds time back, and what does not.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use tuplewire::topology::*;
use tuplewire_tests::{PATIENCE, assert_mentions, bolt, eventually, relay, spout};

use crate::Order::{Done, Emit, Watermark};
use crate::{add_count, closed, counts, ms, scripted, send, start};

#[test]
fn an_idle_source_follows_the_others_and_counts_again_when_it_returns() {
    for is_other_done in [false, true] {
        let mut topology = Topology::builder("idle");
        let [busy, idle] = [("busy", None), ("idle", Some(ms(50)))].map(|(name, idle_after)| {
            let (orders, spout) = scripted(&mut topology, name);
            spout.watermark_lag(ms(0)).idle_after(idle_after);
            orders
        });
        // Its time is of another world, and no bolt takes both.
        let (unrelated, spout) = scripted(&mut topology, "unrelated");
        spout.watermark_lag(ms(0));
        add_count(&mut topology, Windows::tumbling(ms(10)), "busy").fields("idle", ["key"]);
        send(&unrelated, [Emit(1 << 40), Done]);
        send(&busy, [Emit(1), Emit(15)].into_iter().chain(is_other_done.then_some(Done)));
        let running = start(topology);
        assert_eq!(closed(&running, 1), [(0, 10, 1)]);
        send(&idle, [Emit(16), Done]);
        eventually("its tuple", || (running.report().components()["count"].executed == 3).then_some(()));
        assert_eq!(counts(&running.stop().unwrap()), [(0, 10, 1), (10, 20, 2)]);
    }
}

#[test]
fn a_source_under_backpressure_is_not_idle() {
    for is_tracked in [false, true] {
        let mut topology = Topology::builder("backpressure");
        let (fast, spout_of_fast) = scripted(&mut topology, "fast");
        spout_of_fast.watermark_lag(ms(0));
        let blocked = move |mut rest: std::ops::Range<i64>| {
            spout(move |out| {
                let Some(time) = rest.next() else { return Ok(Next::Done) };
                if is_tracked { out.tracked(0).at(time) } else { out.at(time) }.emit(("a",))?;
                Ok(Next::More)
            })
        };
        topology.spout("blocked", 1, move |_| blocked(0..5000)).emits(["key"]).watermark_lag(ms(0)).idle_after(ms(20));
        let gate = || {
            bolt(|input, out| {
                std::thread::sleep(ms(if input.time() == Some(100) { 300 } else { 0 }));
                Ok(out.emit(input.values()?).map(drop)?)
            })
        };
        topology.bolt("gate", 1, move |_| gate()).shuffle("blocked").emits(["key"]);
        add_count(&mut topology, Windows::tumbling(ms(5000)), "gate").fields("fast", ["key"]);
        send(&fast, [Emit(10_000), Done]);
        let report = topology.build().unwrap().run_local(Config::default().workers(2).max_pending(50)).unwrap();
        assert_eq!(counts(&report), [(0, 5000, 5000), (10_000, 15_000, 1)]);
    }
}

/// Holds its first input until the flag is set, and passes the others on.
struct Delay(Option<Held>, bool, Arc<AtomicBool>);

impl Bolt for Delay {
    fn execute(&mut self, _: &Tuple, out: &mut Collector) -> Result<()> {
        match std::mem::replace(&mut self.1, true) {
            false => self.0 = Some(out.hold()),
            true => _ = out.emit(("a",))?,
        }
        Ok(())
    }

    fn tick(&mut self, out: &mut Collector) -> Result<()> {
        if let Some(held) = self.0.take_if(|_| self.2.load(Ordering::Relaxed)) {
            out.anchored([&held]).emit(("a",))?;
            held.ack();
        }
        Ok(())
    }
}

#[test]
fn a_held_input_holds_time_back_and_passes_its_time_on() {
    let (mut topology, release) = (Topology::builder("held"), Arc::<AtomicBool>::default());
    let ((orders, spout), flag) = (scripted(&mut topology, "in"), release.clone());
    spout.watermark_lag(ms(5));
    let delay = topology.bolt("delay", 1, move |_| Ok(Delay(None, false, flag.clone())));
    delay.shuffle("in").tick_every(ms(1)).emits(["key"]);
    add_count(&mut topology, Windows::tumbling(ms(10)), "delay");
    send(&orders, [Emit(12), Emit(8), Emit(13), Emit(99)]);
    let running = start(topology);
    assert_eq!(closed(&running, 1), [(0, 10, 1)]);
    release.store(true, Ordering::Relaxed);
    assert_eq!(closed(&running, 2), [(0, 10, 1), (10, 20, 2)]);
}

#[test]
fn a_time_is_inherited_replayed_and_set_anew() {
    let mut topology = Topology::builder("times");
    let once =
        || spout(|out| Ok(out.tracked(0).at(-7).emit(()).map(drop).and_then(|()| out.emit(())).map(|_| Next::Done)?));
    let first = move |mut is_first: bool| {
        let mut inner = once()?;
        spout(move |out| if std::mem::take(&mut is_first) { inner.next(out) } else { Ok(Next::Done) })
    };
    topology.spout("in", 1, move |_| Ok(Replay::default().around(first(true)?))).emits([""; 0]);
    let flaky = |mut has_failed: bool| {
        bolt(move |input, out| {
            if input.time().is_some() && !std::mem::replace(&mut has_failed, true) {
                return Err("once".into());
            }
            out.at(i64::MAX).emit(())?;
            Ok(out.emit(()).map(drop)?)
        })
    };
    topology.bolt("flaky", 1, move |_| flaky(false)).shuffle("in").emits([""; 0]);
    topology.bolt("relay", 1, |_| relay()).shuffle("flaky").emits([""; 0]);
    let show = || bolt(|input, out| Ok(out.emit((input.time(),)).map(drop)?));
    topology.bolt("show", 1, move |_| show()).shuffle("relay").emits(["time"]);
    topology.collect("show");
    let report = start(topology).wait_for_rows("show", 4, PATIENCE).unwrap();
    assert_eq!(
        report.rows::<(Option<i64>,)>("show").unwrap(),
        [Some(i64::MAX), None, Some(i64::MAX), Some(-7)].map(|it| (it,))
    );
}

#[test]
fn a_tuple_that_waits_for_its_replay_holds_time_back() {
    let mut topology = Topology::builder("replay");
    let source = |mut times: std::ops::Range<i64>| {
        spout(move |out| {
            times.next().map(|time| out.tracked(0).at(time).emit(("a",))).transpose()?;
            Ok(Next::Idle)
        })
    };
    let replay = Replay::default().back_off(ms(300), ms(300));
    topology.spout("in", 1, move |_| Ok(replay.clone().around(source(0..15)?))).emits(["key"]).watermark_lag(ms(0));
    let flaky = |mut has_failed: bool| {
        bolt(move |_, out| match std::mem::replace(&mut has_failed, true) {
            false => Err("once".into()),
            true => Ok(out.emit(("a",)).map(drop)?),
        })
    };
    topology.bolt("flaky", 1, move |_| flaky(false)).shuffle("in").emits(["key"]);
    add_count(&mut topology, Windows::tumbling(ms(10)), "flaky");
    assert_eq!(closed(&start(topology), 1), [(0, 10, 10)]);
}

#[test]
fn tracked_tuples_without_a_time_keep_no_source_active() {
    let mut topology = Topology::builder("rules");
    let (orders, spout_of_data) = scripted(&mut topology, "data");
    spout_of_data.watermark_lag(ms(0));
    let rules = || spout(|out| Ok(out.emit_tracked(0, ("a",)).map(|_| Next::Idle)?));
    topology.spout("rules", 1, move |_| rules()).emits(["key"]).idle_after(ms(200));
    let filter = || bolt(|input, out| Ok(input.time().map(|_| out.emit(("a",))).transpose().map(drop)?));
    topology.bolt("filter", 1, move |_| filter()).shuffle("data").all("rules").emits(["key"]);
    add_count(&mut topology, Windows::tumbling(ms(10)), "filter");
    send(&orders, [Emit(1), Emit(15)]);
    assert_eq!(closed(&start(topology), 1), [(0, 10, 1)]);
}

#[test]
fn a_time_in_microseconds_is_refused_before_it_moves_the_watermark() {
    for order in [Emit(1_798_000_000_000_000), Watermark(i64::MAX)] {
        let mut topology = Topology::builder("future");
        let (orders, spout) = scripted(&mut topology, "in");
        spout.watermark_lag(ms(0));
        send(&orders, [order, Done]);
        assert_mentions(start(topology).wait().unwrap_err(), ["after the year 9999", "milliseconds"]);
    }
}

/// Holds its inputs until the watermark of its input is at its end, and then gives each the time 5.
struct Stamping(Vec<Held>, u32);

impl Bolt for Stamping {
    fn execute(&mut self, _: &Tuple, out: &mut Collector) -> Result<()> {
        self.0.push(out.hold());
        Ok(())
    }

    fn tick(&mut self, out: &mut Collector) -> Result<()> {
        if out.watermark() == Some(i64::MAX) {
            self.1 += 1;
        }
        // Some ticks later, when the output's watermark would have followed.
        if self.1 > 30 {
            for held in self.0.drain(..) {
                out.anchored([&held]).at(5).emit(("a",))?;
                held.ack();
            }
        }
        Ok(())
    }

    fn finish(&mut self, out: &mut Collector) -> Result<()> {
        self.1 = 31;
        std::thread::sleep(ms(50));
        self.tick(out)
    }
}

#[test]
fn a_held_input_without_a_time_holds_time_back_too() {
    let mut topology = Topology::builder("stamping");
    topology.spout_of("in", [(), ()]).emits([""; 0]);
    topology.bolt("stamp", 1, |_| Ok(Stamping(Vec::new(), 0))).shuffle("in").tick_every(ms(1)).emits(["key"]);
    add_count(&mut topology, Windows::tumbling(ms(10)), "stamp");
    assert_eq!(counts(&start(topology).wait().unwrap()), [(0, 10, 2)]);
}

#[test]
fn late_tuples_that_are_tracked_or_held_hold_no_window_open() {
    for is_tracked in [false, true] {
        // After each tuple that is in time comes one from a clock that is stuck.
        let source = move |mut count: i64| {
            spout(move |out| {
                std::thread::sleep(ms(1));
                count += 1;
                for time in [100 * count, 0] {
                    if is_tracked {
                        out.tracked((2 * count) as u64 + u64::from(time == 0)).at(time)
                    } else {
                        out.at(time)
                    }
                    .emit(("a",))?;
                }
                Ok(Next::More)
            })
        };
        let holding = |mut last: Option<Held>| {
            bolt(move |input, out| {
                if input.time() != Some(0) {
                    out.emit(("a",))?;
                } else if let Some(earlier) = last.replace(out.hold()) {
                    earlier.ack();
                }
                Ok(())
            })
        };
        let mut topology = Topology::builder("stuck");
        topology.spout("in", 1, move |_| source(0)).emits(["key"]).watermark_lag(ms(0));
        topology.bolt("holding", 1, move |_| holding(None)).shuffle("in").emits(["key"]);
        add_count(&mut topology, Windows::tumbling(ms(100)), "holding");
        assert_eq!(closed(&start(topology), 2)[..2], [(100, 200, 1), (200, 300, 1)]);
    }
}

#[test]
fn a_source_that_waited_to_move_its_watermark_is_not_idle() {
    let mut topology = Topology::builder("waited");
    let (ahead, spout_ahead) = scripted(&mut topology, "ahead");
    spout_ahead.watermark_lag(ms(0));
    // It emits until it finds that it has been held up. Then it has nothing for a moment, and then one more tuple.
    let trickle = |mut time: i64, mut last_call: Option<Instant>, mut empty_calls: u32| {
        spout(move |out| {
            let was_held_up = last_call.replace(Instant::now()).is_some_and(|last| last.elapsed() > ms(2000));
            if was_held_up || (1..10).contains(&empty_calls) {
                empty_calls += 1;
                std::thread::sleep(ms(5));
                return Ok(Next::Idle);
            }
            std::thread::sleep(ms(20));
            time += 1;
            out.at(time).emit(("a",))?;
            Ok(if empty_calls > 0 || time == 200 { Next::Done } else { Next::Idle })
        })
    };
    topology.spout("behind", 1, move |_| trickle(0, None, 0)).emits(["key"]).watermark_lag(ms(0)).idle_after(ms(2000));
    let gate = || {
        bolt(|input, out| {
            std::thread::sleep(ms(if input.time() == Some(1) { 3000 } else { 0 }));
            Ok(out.emit(input.values()?).map(drop)?)
        })
    };
    topology.bolt("gate", 1, move |_| gate()).shuffle("behind").emits(["key"]);
    add_count(&mut topology, Windows::tumbling(ms(1000)), "gate").fields("ahead", ["key"]);
    send(&ahead, [Emit(10_000), Done]);
    let report = topology.build().unwrap().run_local(Config::default().threads(8)).unwrap();
    assert_eq!(counts(&report)[0], (0, 1000, report.components()["behind"].emitted));
}
