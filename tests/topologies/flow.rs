//! Backpressure, batching and the life of a task.

use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use tuplewire::topology::{Bolt, Collector, Config, ErrorKind, Next, Result, Topology, Tuple};
use tuplewire_tests::{PATIENCE, bolt, eventually, relay, spout};

/// While a bolt is blocked, another branch moves ten times what its spout may have under way.
#[test]
fn a_blocked_bolt_holds_back_its_spout_through_every_grouping_and_nobody_else() {
    for grouping in 0..8 {
        let (gate, emitted) = (Arc::new(OnceLock::new()), Arc::new(AtomicU64::new(0)));
        let (bolts_gate, counter) = (gate.clone(), emitted.clone());
        let mut topology = Topology::builder("pressure");
        let flood = topology.spout("flood", 1, move |task| {
            let (counter, receiver) = (counter.clone(), task.tasks_of("blocked").unwrap()[0]);
            spout(move |out| {
                let tuple = (counter.fetch_add(1, SeqCst), [0u8; 1000]);
                Ok(if grouping == 0 { out.emit_direct("direct", receiver, tuple) } else { out.emit(tuple) }
                    .map(|_| Next::More)?)
            })
        });
        flood.emits(["key", "ballast"]).emits_direct("direct", ["key", "ballast"]);
        let blocked = topology.bolt("blocked", 2, move |_| {
            let gate = bolts_gate.clone();
            bolt(move |_, _| {
                let () = gate.wait();
                Ok(())
            })
        });
        match grouping {
            0 => blocked.direct(("flood", "direct")),
            1 => blocked.shuffle("flood"),
            2 => blocked.fields("flood", ["key"]),
            3 => blocked.partial_key("flood", ["key"]),
            4 => blocked.all("flood"),
            5 => blocked.global("flood"),
            6 => blocked.local_or_shuffle("flood"),
            _ => blocked.custom("flood", |_, tasks| Ok(vec![tasks[1]])),
        };
        topology.spout_of("other", (0..4000).map(|number| (number,))).emits(["number"]);
        topology.bolt("free", 2, |_| relay()).shuffle("other").emits(["number"]);
        topology.collect("free");
        let running = topology.build().unwrap().start_local(Config::default().workers(2)).unwrap();
        running.wait_for_rows("free", 4000, PATIENCE).unwrap();
        eventually("a full queue", || (running.report().components()["blocked"].queued > 60).then_some(()));
        assert!(emitted.load(SeqCst) < 400, "grouping {grouping}");
        gate.set(()).unwrap();
        let report = running.stop().unwrap();
        assert_eq!(report.components()["blocked"].executed, emitted.load(SeqCst) * if grouping == 4 { 2 } else { 1 });
    }
}

#[test]
fn tasks_packed_on_one_thread_do_not_deadlock_on_full_queues() {
    let mut topology = Topology::builder("packed");
    let burst =
        |count: u32| bolt(move |_, out| (0..count).try_for_each(|key| Ok(out.emit((key, [0u8; 500])).map(drop)?)));
    topology.spout_of("source", [(); 4]).emits([""; 0]);
    topology.bolt("last", 3, |_| bolt(|_, _| Ok(()))).fields("second", ["key"]);
    topology.bolt("first", 2, move |_| burst(1000)).shuffle("source").emits(["key", "ballast"]);
    topology.bolt("second", 2, move |_| burst(3)).all("first").emits(["key", "ballast"]);
    let topology = topology.build().unwrap();
    for workers in [1, 2] {
        assert_eq!(
            topology.run_local(Config::default().workers(workers).threads(1)).unwrap().components()["last"].executed,
            24_000
        );
    }
}

#[test]
fn a_lone_tuple_leaves_while_its_spout_is_still_inside_next() {
    let gate = Arc::new(OnceLock::new());
    let (mut topology, spouts_gate) = (Topology::builder("quiet"), gate.clone());
    let source = topology.spout("source", 1, move |_| {
        let gate = spouts_gate.clone();
        spout(move |out| Ok(out.emit((1,)).map(|_| *gate.wait())?))
    });
    source.emits(["number"]);
    topology.bolt("relay", 1, |_| relay()).shuffle("source").emits(["number"]);
    topology.collect("relay");
    let running = topology.build().unwrap().start_local(Config::default().workers(2)).unwrap();
    running.wait_for_rows("relay", 1, PATIENCE).unwrap();
    assert_eq!(running.wait_for_rows("relay", 2, Duration::ZERO).unwrap_err().kind(), ErrorKind::TimedOut);
    gate.set(Next::Done).unwrap();
    assert_eq!(running.wait().unwrap().rows::<(i32,)>("relay").unwrap(), [(1,)]);
}

struct Diary;

impl Bolt for Diary {
    fn execute(&mut self, _: &Tuple, _: &mut Collector) -> Result<()> {
        Err("nothing is sent".into())
    }

    fn tick(&mut self, out: &mut Collector) -> Result<()> {
        Ok(out.emit(("tick",)).map(drop)?)
    }

    fn finish(&mut self, out: &mut Collector) -> Result<()> {
        Ok(out.emit(("finish",)).map(drop)?)
    }
}

#[test]
fn an_idle_bolt_ticks_until_it_is_stopped_and_then_finishes() {
    for is_own_interval in [true, false] {
        let (mut topology, interval) = (Topology::builder("ticks"), Duration::from_millis(5));
        topology.spout("silent", 1, |_| spout(|_| Ok(Next::Idle))).emits(["nothing"]);
        let diary = topology.bolt("diary", 1, |_| Ok(Diary)).shuffle("silent").emits(["entry"]);
        is_own_interval.then(|| diary.tick_every(interval));
        topology.collect("diary");
        let config = if is_own_interval { Config::default() } else { Config::default().tick_every(interval) };
        let running = topology.build().unwrap().start_local(config.workers(2)).unwrap();
        running.wait_for_rows("diary", 3, PATIENCE).unwrap();
        let report = running.stop().unwrap();
        let mut entries = report.rows::<(&str,)>("diary").unwrap();
        entries.dedup();
        assert_eq!(entries, [("tick",), ("finish",)]);
    }
}

#[test]
fn a_boxed_bolt_can_stop_the_topology_over_a_tracked_tuple() {
    let mut topology = Topology::builder("abort");
    topology.spout("one", 1, |_| spout(|out| Ok(out.emit_tracked(0, (1,)).map(|_| Next::Done)?))).emits(["number"]);
    topology.bolt("last", 1, |_| Ok(Box::new(bolt(|_, out| out.abort("no way"))?) as Box<dyn Bolt>)).shuffle("one");
    let error = topology.build().unwrap().run_local(Config::default().workers(2)).unwrap_err();
    assert_eq!(error.to_string(), "task 0 of `last` failed: no way");
}
