//! Slow bolts, held inputs and drains.

use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use tuplewire::topology::{Bolt, Collector, Config, ErrorKind, Next, Result, Topology, Tuple};
use tuplewire_tests::{PATIENCE, Window, assert_mentions, bolt, eventually, relay, spout, tracked};

fn sleeping(time: Duration) -> Result<impl Bolt> {
    bolt(move |_, _| {
        std::thread::sleep(time);
        Ok(())
    })
}

/// The relays alone could queue twice as much work as fits in the timeout.
#[test]
fn many_relays_before_a_slow_bolt_cause_no_timeout_even_if_one_call_emits_everything() {
    let mut topology = Topology::builder("slow");
    let all_at_once = |mut numbers: std::ops::Range<u64>| {
        spout(move |out| {
            Ok(numbers.try_for_each(|number| out.emit_tracked(number, (number,)).map(drop)).map(|()| Next::Done)?)
        })
    };
    topology.spout("source", 1, move |_| all_at_once(0..100)).emits(["number"]);
    topology.bolt("relay", 16, |_| relay()).shuffle("source").emits(["number"]);
    topology.bolt("slow", 1, |_| sleeping(Duration::from_millis(60))).shuffle("relay");
    let config = Config::default().workers(2).message_timeout(Duration::from_secs(3));
    let report = topology.build().unwrap().run_local(config).unwrap();
    assert_eq!((report.components()["source"].acked, report.components()["source"].timed_out), (100, 0));
}

#[test]
fn what_times_out_in_a_queue_is_skipped_and_what_has_begun_runs_to_its_end() {
    let (mut topology, gate) = (Topology::builder("expiry"), Arc::new(OnceLock::new()));
    let bolts_gate = gate.clone();
    topology.spout("source", 1, |_| tracked(0..4)).emits(["number"]);
    let stuck = move |gate: Arc<OnceLock<()>>| {
        bolt(move |input, out| {
            gate.wait();
            Ok(out.emit(input.values()?).map(drop)?)
        })
    };
    topology.bolt("stuck", 1, move |_| stuck(bolts_gate.clone())).shuffle("source").emits(["number"]);
    topology.bolt("after", 1, |_| relay()).shuffle("stuck").emits(["number"]);
    topology.collect("after");
    let running =
        topology.build().unwrap().start_local(Config::default().message_timeout(Duration::from_secs(2))).unwrap();
    eventually("the timeouts", || (running.report().components()["source"].timed_out == 4).then_some(()));
    gate.set(()).unwrap();
    let report = running.wait().unwrap();
    assert_eq!((report.rows::<(u64,)>("after").unwrap(), report.load()["stuck"].expired), (vec![(0,)], 3));
}

#[test]
fn waiting_for_a_slow_bolt_is_blocked_time_and_not_busy_time() {
    let mut topology = Topology::builder("blame");
    topology.spout_of("source", (0..400).map(|_| ([0u8; 2000],))).emits(["ballast"]);
    topology
        .bolt("a", 1, |_| bolt(|input, out| Ok(out.emit((input.get::<[u8; 2000]>(0)?,)).map(drop)?)))
        .shuffle("source")
        .emits(["ballast"]);
    topology.bolt("slow", 1, |_| sleeping(Duration::from_millis(10))).shuffle("a");
    let report = topology.build().unwrap().run_local(Config::default()).unwrap();
    let (load, latency) = (report.load(), |name: &str| report.components()[name].latency());
    let [a, slow] = ["a", "slow"].map(|name| &load[name]);
    assert!(slow.busy >= Duration::from_secs(4) && slow.blocked.is_zero(), "{report}");
    assert!(a.blocked > a.busy && latency("a") < latency("slow") / 2, "{report}");
}

#[test]
fn a_drain_ticks_at_once_for_held_inputs() {
    let mut topology = Topology::builder("drain");
    topology.spout("source", 1, |_| tracked(0..100)).emits(["number"]);
    topology.bolt("first", 2, |_| Ok(Window::default())).shuffle("source").tick_every(10 * PATIENCE).emits(["count"]);
    topology.bolt("second", 1, |_| Ok(Window::default())).shuffle("first").tick_every(10 * PATIENCE).emits(["count"]);
    let config = Config::default().workers(2).message_timeout(None).drain_timeout(PATIENCE);
    let running = topology.build().unwrap().start_local(config).unwrap();
    eventually("the holds", || (running.report().components()["first"].executed == 100).then_some(()));
    assert_eq!(running.stop().unwrap().components()["source"].acked, 100);
}

#[test]
fn a_drain_that_passes_its_timeout_names_the_task_that_it_waits_for() {
    let (mut topology, calls, gate) =
        (Topology::builder("stuck"), Arc::new(AtomicU64::new(0)), Arc::new(OnceLock::new()));
    let (bolts_calls, bolts_gate) = (calls.clone(), gate.clone());
    topology.spout_of("source", [(1,)]).emits(["number"]);
    let stuck = |calls: Arc<AtomicU64>, gate: Arc<OnceLock<()>>| {
        bolt(move |_, _| {
            calls.fetch_add(1, SeqCst);
            gate.wait();
            Ok(())
        })
    };
    topology.bolt("stuck", 1, move |_| stuck(bolts_calls.clone(), bolts_gate.clone())).shuffle("source");
    let running = topology
        .build()
        .unwrap()
        .start_local(Config::default().workers(2).drain_timeout(Duration::from_secs(2)))
        .unwrap();
    eventually("the call", || (calls.load(SeqCst) == 1).then_some(()));
    let error = running.stop().unwrap_err();
    gate.set(()).unwrap();
    assert_eq!(error.kind(), ErrorKind::TimedOut);
    assert_mentions(error, ["`drain_timeout` of 2s", "task 0 of `stuck` has been in `execute` for"]);
}

struct TellsWhy;

impl Bolt for TellsWhy {
    fn execute(&mut self, _: &Tuple, _: &mut Collector) -> Result<()> {
        Ok(())
    }

    fn finish(&mut self, out: &mut Collector) -> Result<()> {
        Ok(out.emit((out.is_draining(),)).map(drop)?)
    }
}

#[test]
fn finish_can_tell_a_drain_from_the_end_of_the_input_in_every_worker() {
    for last in [Next::Done, Next::Idle] {
        let mut topology = Topology::builder("why");
        topology.spout("source", 1, move |_| spout(move |out| Ok(out.emit(()).map(|_| last)?))).emits([""; 0]);
        topology.bolt("tells", 6, |_| Ok(TellsWhy)).all("source").emits(["is_draining"]);
        topology.collect("source").collect("tells");
        let running = topology.build().unwrap().start_local(Config::default().workers(6)).unwrap();
        running.wait_for_rows("source", 1, PATIENCE).unwrap();
        let report = if last == Next::Done { running.wait() } else { running.stop() }.unwrap();
        assert_eq!(report.rows::<(bool,)>("tells").unwrap(), [(last == Next::Idle,); 6]);
    }
}

#[test]
fn what_a_bolt_emits_after_a_timeout_runs_even_if_it_has_emitted_before() {
    let (mut topology, gate) = (Topology::builder("pages"), Arc::new(OnceLock::new()));
    let bolts_gate = gate.clone();
    topology.spout("source", 1, |_| tracked(0..1)).emits(["number"]);
    let pages = |gate: Arc<OnceLock<()>>| {
        bolt(move |_, out| {
            out.emit((1,))?;
            gate.wait();
            Ok(out.emit((2,)).map(drop)?)
        })
    };
    topology.bolt("pages", 1, move |_| pages(bolts_gate.clone())).shuffle("source").emits(["page"]);
    topology.bolt("after", 1, |_| relay()).shuffle("pages").emits(["page"]);
    topology.collect("after");
    let running =
        topology.build().unwrap().start_local(Config::default().message_timeout(Duration::from_secs(2))).unwrap();
    eventually("the timeout", || (running.report().components()["source"].timed_out == 1).then_some(()));
    gate.set(()).unwrap();
    assert_eq!(running.wait().unwrap().rows::<(i32,)>("after").unwrap(), [(1,), (2,)]);
}

/// The source is slow enough that no batch fills by the first limit, of 256 tuples.
#[test]
fn a_slow_source_is_held_back_as_soon_as_its_bolt_has_shown_its_pace() {
    let mut topology = Topology::builder("trickle");
    let trickle = |mut left: u32| {
        spout(move |out| {
            std::thread::sleep(Duration::from_millis(20));
            left -= 1;
            Ok(out.emit(()).map(|_| if left == 0 { Next::Done } else { Next::More })?)
        })
    };
    topology.spout("source", 1, move |_| trickle(250)).emits([""; 0]);
    topology.bolt("slow", 1, |_| sleeping(Duration::from_millis(110))).shuffle("source");
    let running = topology.build().unwrap().start_local(Config::default()).unwrap();
    eventually("a wait", || (!running.report().load()["source"].blocked.is_zero()).then_some(()));
}
