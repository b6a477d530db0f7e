//! The spout with its offsets in checkpoints.

use std::path::Path;
use std::time::Duration;

use tuplewire::kafka::*;
use tuplewire::topology::{Config, Replay, Running, Topology};
use tuplewire_tests::{PATIENCE, assert_mentions, bolt, eventually, sorted};

use crate::streams::{fill, number};
use crate::{cluster, committed, member};

/// The bolt passes the numbers on, and fails those that it `refuses`.
fn start(properties: Properties, topic: &'static str, state: &Path, tasks: usize, refuses: fn(i32) -> bool) -> Running {
    let mut topology = Topology::builder("kafka");
    let spout = topology.spout("in", tasks, move |_| {
        let consumer = Consumer::new(&properties, BytesSerde, IntegerSerde)?;
        consumer.subscribe([topic])?;
        let spout = KafkaSpout::new(consumer, |record| Ok(record.value.map(|number| (number,))));
        Ok(spout.replay(Replay::default().back_off(PATIENCE, PATIENCE)))
    });
    spout.emits(["number"]);
    let pass = move || {
        bolt(move |input, out| match input.get(0)? {
            number if refuses(number) => Err("not now".into()),
            number => Ok(out.emit((number,)).map(drop)?),
        })
    };
    topology.bolt("pass", 2, move |_| pass()).shuffle("in").emits(["number"]);
    topology.collect("pass");
    let config = Config::default().workers(2).checkpoints(state, Duration::from_millis(20));
    topology.build().unwrap().start_local(config).unwrap()
}

fn passed(report: tuplewire::topology::Report) -> Vec<i32> {
    sorted(report.rows::<(i32,)>("pass").unwrap().into_iter().map(|(number,)| number))
}

#[test]
fn after_a_crash_and_with_other_tasks_only_the_records_that_were_not_acked_come_again() {
    let (cluster, state) = (cluster(4), tempfile::tempdir().unwrap());
    fill(&cluster, (0..200).map(number));
    let first = start(member(&cluster), "in", state.path(), 3, |number| number % 10 == 0);
    let rows = passed(first.wait_for_rows("pass", 180, PATIENCE).unwrap());
    assert!(rows.into_iter().eq((0..200).filter(|number| number % 10 != 0)));
    drop(first);

    fill(&cluster, (200..250).map(number));
    let second = start(member(&cluster).set("group.id", "another"), "in", state.path(), 2, |_| false);
    second.wait_for_rows("pass", 70, PATIENCE).unwrap();
    assert!(passed(second.stop().unwrap()).into_iter().eq((0..200).step_by(10).chain(200..250)));

    let other_topic = start(member(&cluster), "out", state.path(), 2, |_| false).wait().unwrap_err();
    assert_mentions(other_topic, ["no task claims: the position of \"in-0\" in `offsets` of `in`"]);
}

#[test]
fn it_starts_where_its_group_would_and_the_group_follows_the_checkpoints() {
    let (cluster, state) = (cluster(1), tempfile::tempdir().unwrap());
    fill(&cluster, (0..5).map(number));
    let running = start(member(&cluster).set("auto.offset.reset", "latest"), "in", state.path(), 2, |it| it == 8);
    eventually("the group's first offset", || (committed::offset(&cluster) == 5).then_some(()));
    fill(&cluster, (5..10).map(number));
    assert_eq!(passed(running.wait_for_rows("pass", 4, PATIENCE).unwrap()), [5, 6, 7, 9]);
    eventually("the checkpoint's offset", || (committed::offset(&cluster) == 8).then_some(()));
    drop(running);

    let fresh = tempfile::tempdir().unwrap();
    let running = start(member(&cluster), "in", fresh.path(), 1, |_| false);
    assert_eq!(passed(running.wait_for_rows("pass", 2, PATIENCE).unwrap()), [8, 9]);
}

#[test]
fn a_pattern_and_an_offset_that_the_brokers_lack_are_errors() {
    let (full, empty, state) = (cluster(1), cluster(1), tempfile::tempdir().unwrap());
    let failure = |cluster, topic| start(member(cluster), topic, state.path(), 1, |_| false).wait().unwrap_err();
    assert_mentions(failure(&full, "^i.*"), ["by their names, with no pattern"]);
    fill(&full, (0..5).map(number));
    start(member(&full), "in", state.path(), 1, |_| false).wait_for_rows("pass", 5, PATIENCE).unwrap();
    assert_mentions(failure(&empty, "in"), ["the brokers no longer have", "checkpoint"]);
}
