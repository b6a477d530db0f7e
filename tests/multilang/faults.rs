//! Children that misbehave, and hosts that end.

use rustix::process::{Pid, Signal, kill_process_group};
use tuplewire::multilang::ShellBolt;
use tuplewire::topology::*;
use tuplewire::{Limits, Registry, Settings};
use tuplewire_tests::{assert_mentions, eventually};

use crate::program::{Program, is_alive, signal, start_with};
use crate::{PUPPET, SERVED, emit, failures, heard, run, with_puppet};

const MISHAPS: &[(&str, &str)] = &[
    ("exit 3", "has ended (exit status: 3)"),
    ("hang", "has not answered for 5s"),
    ("print hello", "\"hello\", which is no message"),
    ("print {\nhang", "has not ended its message"),
    ("{nonsense}", "a message that is not JSON"),
    ("[1]", "an array where an object is due"),
    (r#"{"command": "dance"}"#, "the unknown command \"dance\""),
    (r#"{"command": "emit", "tuple": 7}"#, "whose `tuple` is 7"),
    (r#"{"command": "ack", "id": "9"}"#, "an `ack` for the ID \"9\", which is unknown"),
    (r#"{"command": "emit", "tuple": [1], "anchors": ["9"]}"#, "anchored to the ID \"9\""),
    ("huge", "more than 100000 bytes"),
    (r#"repeat {"command": "log", "msg": "again"}"#, "has written 1000 messages"),
    (r#"repeat {"command": "sync"}"#, "has written 1000 messages"),
    (r#"repeat {"command": "emit", "tuple": [1]}"#, "has written 1000 messages"),
];

/// The timeout also covers the child's start, so it is short only where `order` makes the test wait for it.
fn strict(order: &str) -> Config {
    let timeout = if order.ends_with("hang") { 5 } else { 60 };
    let yaml = format!("tuplewire: {{shell_timeout_secs: {timeout}, shell_max_messages: 1000}}");
    let settings = Settings::from_yaml(&yaml).unwrap();
    let registry = Registry::builder().limits(Limits::new().max_size(100_000)).build().unwrap();
    Config::default().settings(settings).unwrap().registry(registry)
}

#[test]
fn every_mishap_fails_the_tuples_with_the_last_lines_and_stops_an_untracked_topology() {
    std::thread::scope(|scope| {
        for (order, what) in MISHAPS {
            scope.spawn(move || {
                let topology = with_puppet(&[&format!("stderr last words\n{order}")], Ok).build().unwrap();
                let report = topology.run_local(strict(order)).unwrap();
                assert_mentions(failures(&report).concat(), [what, "last words"]);
                assert_mentions(topology.run_local(strict(order).tracking(false)).unwrap_err(), [what, "last words"]);
            });
        }
    });
}

#[test]
fn a_child_is_replaced_only_as_often_as_allowed() {
    let directory = tempfile::tempdir().unwrap();
    let once = format!("exit-unless {}\n{}\nack", directory.path().join("marker").display(), emit("7"));
    let replayed = |order: String, restarts: u32| {
        let mut topology = Topology::builder("replay");
        let open = move |_: &Task| Ok(Replay::default().around(crate::Orders(vec![order.clone()], Vec::new())));
        topology.spout("orders", 1, open).emits(["order"]);
        topology
            .bolt("child", 1, move |task| Ok(ShellBolt::spawn(task, [PUPPET])?.restarts(restarts)))
            .shuffle("orders")
            .emits(["value"]);
        topology.collect("child");
        run(topology, "")
    };
    assert_eq!(replayed(once, 1).unwrap().rows::<(i64,)>("child").unwrap(), [(7,)]);
    for restarts in [0, 2] {
        assert_mentions(replayed("exit 3".to_owned(), restarts).unwrap_err(), ["exit status: 3"]);
    }
}

#[test]
fn a_child_that_cannot_start_is_named() {
    for (command, parts) in [
        (&[][..], ["an empty list", ""]),
        (&["python3 split.py"], ["cannot start the child `python3 split.py`", "not a line for a shell"]),
        (&[PUPPET, "at-start stderr ImportError\nexit 1"], ["has ended (exit status: 1)", "ImportError"]),
        (&[PUPPET, "at-start hang"], ["has not answered", "5s"]),
        (&[PUPPET, "at-start ack"], ["has written", "`id`"]),
    ] {
        let mut topology = Topology::builder("start");
        topology.spout_of("source", [()]).emits([""; 0]);
        topology.bolt("child", 1, move |task| ShellBolt::spawn(task, command)).shuffle("source");
        assert_mentions(topology.build().unwrap().run_local(strict(&command.concat())).unwrap_err(), parts);
    }
}

#[test]
fn a_flood_of_standard_error_blocks_nothing_and_an_error_has_only_its_end() {
    let report = run(with_puppet(&["shout\nexit 1"], Ok), "").unwrap();
    let cause = failures(&report).concat();
    assert!(cause.ends_with("line 99999") && cause.lines().count() == 21 && !cause.contains('\u{1b}'), "{cause}");
}

#[test]
fn neither_the_child_nor_its_own_outlives_the_run() {
    let report = run(with_puppet(&["pid\nfork\nack"], Ok), "").unwrap();
    assert_eq!(heard(&report).len(), 2);
    for process in heard(&report) {
        eventually("its end", || (!is_alive(process.as_u64().unwrap() as u32)).then_some(()));
    }
}

fn host() -> Program {
    start_with(SERVED, |command| std::os::unix::process::CommandExt::process_group(command.args(["host", PUPPET]), 0))
}

#[test]
fn ctrl_c_drains_through_the_child() {
    let mut host = host();
    let child = host.number_after("child");
    kill_process_group(Pid::from_raw(host.id() as i32).unwrap(), Signal::INT).unwrap();
    assert_mentions(host.succeeds(), ["lost 0"]);
    assert!(!is_alive(child));
}

#[test]
fn a_child_that_hangs_dies_with_a_worker_that_is_killed() {
    // It reads no more, so the end of its input cannot be what ends it.
    let mut host = start_with(SERVED, |command| command.args(["hanging-host", PUPPET]));
    let child = host.number_after("child");
    signal(host.workers()[0], Signal::KILL);
    assert_mentions(host.fails(), ["worker 0 died"]);
    eventually("the child's end", || (!is_alive(child)).then_some(()));
}

/// It has one input, and then stays open.
fn idle_with_ticks(order: &'static str, on_tick: &'static str, config: Config) -> Running {
    let mut topology = Topology::builder("idle");
    let source = move |mut order: Option<&'static str>| {
        tuplewire_tests::spout(move |out| {
            Ok(order.take().map(|order| out.emit((order,))).transpose().map(|_| Next::Idle)?)
        })
    };
    topology.spout("source", 1, move |_| source(Some(order))).emits(["order"]);
    let child = topology.bolt("child", 1, move |task| ShellBolt::spawn(task, [PUPPET, on_tick]));
    child.shuffle("source").tick_every(std::time::Duration::from_millis(1)).emits_on("heard", ["what"]);
    topology.collect(("child", "heard"));
    topology.build().unwrap().start_local(config).unwrap()
}

#[test]
fn ticks_alone_are_no_flood() {
    let running = idle_with_ticks("ack", "pid\nack", strict("hang"));
    running.wait_for_rows(("child", "heard"), 1200, tuplewire_tests::PATIENCE).unwrap();
}

#[test]
fn an_input_that_is_never_acked_holds_up_no_checkpoint_for_good() {
    let directory = tempfile::tempdir().unwrap();
    let config =
        strict("hang").message_timeout(None).checkpoints(directory.path(), std::time::Duration::from_millis(10));
    let running = idle_with_ticks("", "ack", config);
    let report = eventually("a checkpoint", || Some(running.report()).filter(|it| it.committed_epoch() > Some(5)));
    eventually("the count", || (running.report().components()["child"].failed == 1).then_some(report.restarts()));
}

#[test]
fn a_crash_in_the_last_tick_is_an_error_although_it_sends_a_sync() {
    let mut topology = Topology::builder("end");
    topology.spout_of("source", [("ack",)]).emits(["order"]);
    let child = topology.bolt("child", 1, |task| ShellBolt::spawn(task, [PUPPET, "{\"command\": \"sync\"}\nexit 1"]));
    child.shuffle("source").tick_every(std::time::Duration::from_secs(3600));
    assert_mentions(run(topology, "").unwrap_err(), ["exit status: 1"]);
}

/// Sends an order that the child never answers. When that has failed, it has the child emit for it after all.
#[derive(Default)]
struct Belated {
    sent: u64,
    has_failed: bool,
}

impl Spout for Belated {
    fn next(&mut self, out: &mut SpoutCollector) -> Result<Next> {
        let order = match self.sent {
            0 => String::new(),
            1 if self.has_failed => format!("{}\n{}\nack", emit("1").replace("$ID", r#""1""#), emit("2")),
            _ => return Ok(Next::Done),
        };
        out.emit_tracked(self.sent, (order,))?;
        self.sent += 1;
        Ok(Next::More)
    }

    fn fail(&mut self, _: u64) -> Result<()> {
        self.has_failed = true;
        Ok(())
    }
}

#[test]
fn an_emit_for_an_input_that_was_given_up_is_left_to_its_replay() {
    let mut topology = Topology::builder("belated");
    topology.spout("orders", 1, |_| Ok(Belated::default())).emits(["order"]);
    topology.bolt("child", 1, |task| ShellBolt::spawn(task, [PUPPET])).shuffle("orders").emits(["value"]);
    topology.collect("child");
    let report = run(topology, "tuplewire: {shell_timeout_secs: 4, message_timeouts: false}").unwrap();
    assert_eq!(report.rows::<(i64,)>("child").unwrap(), [(2,)]);
}
