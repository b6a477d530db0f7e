//! Each error that offers a fix is provoked, and then the fix is tried.

use std::time::Duration;

use tuplewire::topology::{
    BoltBuilder, Config, Error, Next, Report, SpoutBuilder, SpoutCollector, TaskId, Topology, TopologyBuilder,
};
use tuplewire::{Codec, Limits, Registry, Settings};
use tuplewire_tests::{PATIENCE, assert_mentions, bolt, relay, spout};

use crate::building::with_source;

/// Runs the topology, and expects one tuple from the bolt `last`.
fn deliver(mut topology: TopologyBuilder, config: Config) -> Result<Report, Error> {
    topology.collect("last");
    let report = topology.build()?.run_local(config)?;
    assert_eq!(report.tuples("last")?.len(), 1);
    Ok(report)
}

/// `attempt` is told whether to follow the advice.
#[track_caller]
fn assert_fixed<T: std::fmt::Debug>(advice: &str, attempt: impl Fn(bool) -> Result<T, Error>) {
    assert_mentions(attempt(false).unwrap_err(), [advice]);
    attempt(true).unwrap();
}

/// A spout that calls `emit` once, with the task of the bolt `last`.
fn emitting(
    declare: impl FnOnce(SpoutBuilder<'_>),
    emit: impl Fn(&mut SpoutCollector, TaskId) -> Result<&[TaskId], Error> + Copy + Send + Sync + 'static,
) -> TopologyBuilder {
    let mut topology = Topology::builder("fixes");
    declare(topology.spout("source", 1, move |task| {
        let receiver = task.tasks_of("last").unwrap()[0];
        let mut is_sent = false;
        spout(move |out| {
            if !std::mem::replace(&mut is_sent, true) {
                emit(out, receiver)?;
            }
            Ok(Next::Done)
        })
    }));
    topology
}

macro_rules! last {
    ($topology:ident) => {
        $topology.bolt("last", 1, |_| relay()).emits(["number"])
    };
}

#[test]
fn a_subscription_is_mended() {
    type Subscribe = fn(BoltBuilder<'_>) -> BoltBuilder<'_>;
    let cases: [(&str, Subscribe, Subscribe); 6] = [
        ("such as `.shuffle(source)`", |last| last, |last| last.shuffle("source")),
        ("the nearest: `source`", |last| last.shuffle("sourec"), |last| last.shuffle("source")),
        // The bolt's own name is nearer, and would make a cycle.
        ("the nearest: `source`", |last| last.shuffle("lasts"), |last| last.shuffle("source")),
        ("it has `number`", |last| last.fields("source", ["n"]), |last| last.fields("source", ["number"])),
        ("`global` sends", |last| last.fields("source", [""; 0]), |last| last.global("source")),
        (
            "above zero and under ten years",
            |last| last.all("source").tick_every(Duration::ZERO),
            |last| last.all("source").tick_every(Duration::from_secs(9 * 365 * 86_400)),
        ),
    ];
    for (advice, mistake, fix) in cases {
        assert_fixed(advice, |is_fixed| {
            let mut topology = with_source();
            let subscribe = if is_fixed { fix } else { mistake };
            subscribe(last!(topology));
            deliver(topology, Config::default())
        });
    }
}

#[test]
fn a_stream_that_a_bolt_takes_is_declared() {
    assert_fixed("with `emits` or `emits_on`", |is_fixed| {
        let stream = if is_fixed { "side" } else { "other" };
        let mut topology =
            emitting(|source| _ = source.emits_on(stream, ["number"]), |out, _| out.emit_on("side", (1,)));
        last!(topology).shuffle(("source", "side"));
        deliver(topology, Config::default())
    });
    for stream in ["side", "other"] {
        assert_fixed("`emits_direct`", |is_fixed| {
            let mut topology = emitting(
                |source| _ = if is_fixed { source.emits_direct("side", ["n"]) } else { source.emits_on(stream, ["n"]) },
                |out, task| out.emit_direct("side", task, (1,)),
            );
            last!(topology).direct(("source", "side"));
            deliver(topology, Config::default())
        });
    }
    assert_fixed("only a `direct` grouping", |is_fixed| {
        let mut topology =
            emitting(|source| _ = source.emits_direct("side", ["n"]), |out, task| out.emit_direct("side", task, (1,)));
        let last = last!(topology);
        _ = if is_fixed { last.direct(("source", "side")) } else { last.shuffle(("source", "side")) };
        deliver(topology, Config::default())
    });
}

#[test]
fn a_stream_that_a_task_emits_on_is_declared() {
    assert_fixed("declare it with `emits` or `emits_on`", |is_fixed| {
        let stream = if is_fixed { "side" } else { "other" };
        let mut topology = emitting(|source| _ = source.emits_on(stream, ["n"]), |out, _| out.emit_on("side", (1,)));
        last!(topology).shuffle(("source", stream));
        deliver(topology, Config::default())
    });
    for (stream, advice) in [("other", "declare it with `emits_direct`"), ("side", "by a `direct` grouping")] {
        assert_fixed(advice, |is_fixed| {
            let mut topology = emitting(
                |source| _ = if is_fixed { source.emits_direct("side", ["n"]) } else { source.emits_on(stream, ["n"]) },
                |out, task| out.emit_direct("side", task, (1,)),
            );
            let last = last!(topology);
            _ = if is_fixed { last.direct(("source", "side")) } else { last.shuffle(("source", stream)) };
            deliver(topology, Config::default())
        });
    }
}

#[test]
fn an_emit_is_mended_and_stays_tracked() {
    type Emit = fn(&mut SpoutCollector, TaskId) -> Result<&[TaskId], Error>;
    let untracked: Emit = |out, task| out.emit_direct("side", task, (1,));
    let tracked: Emit = |out, task| out.tracked(7).on("side").to(task).emit((1,));
    let cases: [(&str, Emit, Emit, u64); 3] = [
        ("a value for each of its fields (`n`)", |out, task| out.emit_direct("side", task, (1, 2)), untracked, 0),
        ("with `emit_direct`", |out, _| out.emit_on("side", (1,)), untracked, 0),
        ("`to` after `tracked`", |out, _| out.tracked(7).on("side").emit((1,)), tracked, 1),
    ];
    for (advice, mistake, fix, acked) in cases {
        assert_fixed(advice, |is_fixed| {
            let emit = if is_fixed { fix } else { mistake };
            let mut topology = emitting(|source| _ = source.emits_direct("side", ["n"]), emit);
            last!(topology).direct(("source", "side"));
            assert_eq!(deliver(topology, Config::default())?.components()["source"].acked, acked);
            Ok(())
        });
    }
}

#[test]
fn values_that_are_too_large_together_cross_under_a_higher_limit() {
    assert_fixed("raise `Limits::max_size`", |is_fixed| {
        let limits = Limits::new().max_size(if is_fixed { 200_000 } else { 110_000 });
        let mut topology = Topology::builder("fixes");
        topology.spout_of("source", [(vec![0u8; 100_000], vec![0u8; 100_000])]).emits(["a", "b"]);
        topology.bolt("last", 1, |_| relay()).shuffle("source").emits(["a", "b"]);
        deliver(topology, Config::default().workers(2).registry(Registry::builder().limits(limits).build().unwrap()))
    });
}

#[test]
fn an_opaque_key_gives_way_to_a_derived_one_or_a_custom_grouping() {
    #[derive(Codec)]
    struct OpaqueKey(#[codec(serde)] u8);
    #[derive(Codec)]
    struct DerivedKey(u8);

    let attempt = |key: Option<&str>| {
        let mut topology = Topology::builder("fixes");
        topology.spout_of("source", [(OpaqueKey(1), DerivedKey(1))]).emits(["opaque", "derived"]);
        let last = topology.bolt("last", 2, |_| relay()).emits(["opaque", "derived"]);
        match key {
            Some(key) => last.fields("source", [key]),
            None => last.custom("source", |tuple, tasks| Ok(vec![tasks[tuple.get::<OpaqueKey>(0)?.0 as usize]])),
        };
        deliver(topology, Config::default())
    };
    assert_fixed("group by a derived type", |is_fixed| attempt(Some(if is_fixed { "derived" } else { "opaque" })));
    assert_fixed("use a `custom` grouping", |is_fixed| attempt((!is_fixed).then_some("opaque")));
}

#[test]
fn a_stream_is_collected() {
    assert_fixed("call `collect` for it", |is_fixed| {
        let mut topology = with_source();
        if is_fixed {
            topology.collect("source");
        }
        assert_eq!(topology.build()?.run_local(Config::default())?.rows::<(i32,)>("source")?, [(1,)]);
        Ok(())
    });
    let report = with_source().build().unwrap().run_local(Config::default()).unwrap();
    assert_mentions(report.rows::<(i32,)>("sourec").unwrap_err(), ["no such stream", "`source`"]);
}

#[test]
fn a_direct_stream_is_collected_behind_a_bolt() {
    const ADVICE: &str = "collect a bolt that takes it";
    let direct = || {
        let mut topology =
            emitting(|source| _ = source.emits_direct("side", ["n"]), |out, task| out.emit_direct("side", task, (1,)));
        last!(topology).direct(("source", "side"));
        topology
    };
    let mut collected = direct();
    collected.collect(("source", "side"));
    assert_mentions(collected.build().unwrap_err(), [ADVICE]);
    assert_mentions(deliver(direct(), Config::default()).unwrap().tuples(("source", "side")).unwrap_err(), [ADVICE]);
}

#[test]
fn wait_gives_the_reason_why_rows_never_came() {
    let mut topology = with_source();
    topology.bolt("last", 1, |_| bolt(|_, _| Err("the reason".into()))).shuffle("source").emits(["number"]);
    topology.collect("last");
    let running = topology.build().unwrap().start_local(Config::default()).unwrap();
    assert_mentions(running.wait_for_rows("last", 1, PATIENCE).unwrap_err(), ["a reason that `wait` gives"]);
    assert_mentions(running.wait().unwrap_err(), ["the reason"]);
}

#[test]
fn run_local_works_under_the_test_harness() {
    let topology = with_source().build().unwrap();
    assert_fixed("use `run_local`", |is_fixed| {
        if is_fixed { topology.run_local(Config::default()) } else { topology.run(Config::default()) }
    });
}

/// A cluster of one host opens no socket.
#[test]
fn a_setting_is_mended() {
    let cases = [
        ("1 to 256 workers", "workers: 0", "workers: 1"),
        ("at least 1", "max_pending: 0, threads: 0", "max_pending: 1, threads: 1"),
        ("above zero and under ten years", "tick_secs: 0", "tick_secs: 300000000"),
        ("a number of seconds", "message_timeout_secs: -1", "message_timeout_secs: 0.5"),
        ("both `tuplewire.hosts` and this host's `tuplewire.index`", "hosts: ['127.0.0.1:1']", "HOST"),
        ("give the hosts and this host's index too", "listen: '127.0.0.1:1'", "listen: '127.0.0.1:1', HOST"),
        ("count from 0", "hosts: ['127.0.0.1:1'], index: 1", "HOST"),
        ("`host:port`", "hosts: ['127.0.0.1'], index: 0", "HOST"),
        ("or be left out", "workers: 2, HOST", "HOST"),
        ("must equal the 1 hosts", "workers: 2, HOST", "workers: 1, HOST"),
    ];
    for (advice, mistake, fix) in cases {
        assert_fixed(advice, |is_fixed| {
            let keys = if is_fixed { fix } else { mistake }.replace("HOST", "hosts: ['127.0.0.1:1'], index: 0");
            let settings = Settings::from_yaml(&format!("tuplewire: {{{keys}}}")).unwrap();
            let mut topology = with_source();
            last!(topology).shuffle("source");
            deliver(topology, Config::default().settings(settings)?)
        });
    }
}
