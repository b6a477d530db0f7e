use std::time::Duration;

use tuplewire::Settings;
use tuplewire::topology::{Config, ErrorKind, Next, Topology, TopologyBuilder};
use tuplewire_tests::{assert_mentions, relay, sorted, spout};

pub fn with_source() -> TopologyBuilder {
    let mut topology = Topology::builder("test");
    topology.spout_of("source", [(1,)]).emits(["number"]);
    topology
}

#[test]
fn a_cycle_is_named() {
    let mut topology = with_source();
    topology.bolt("a", 1, |_| relay()).shuffle("source").shuffle("b").emits(["number"]);
    topology.bolt("b", 1, |_| relay()).shuffle("a").emits(["number"]);
    topology.bolt("after", 1, |_| relay()).shuffle("b");
    let error = topology.build().unwrap_err().to_string();
    assert!(error.ends_with(": `a` -> `b` -> `a`") || error.ends_with(": `b` -> `a` -> `b`"), "{error}");
}

#[test]
fn every_mistake_is_reported_at_once() {
    let mut topology = with_source();
    topology.bolt("direct", 1, |_| relay()).direct("source");
    topology.bolt("typo", 0, |_| relay()).shuffle("sourec").fields("source", ["numbr"]).shuffle(("source", "errors"));
    topology.bolt("deaf", 1, |_| relay()).emits(["a", "a"]);
    topology.bolt("deaf", 1, |_| relay()).all("source").tick_every(Duration::ZERO);
    topology.collect("typo");
    let parts = [
        "needs a stream declared with `emits_direct`",
        "the nearest: `source`",
        "no field `numbr`; it has `number`",
        "does not declare the stream `errors`",
        "`typo` needs at least one executor",
        "`deaf` subscribes to nothing",
        "field `a` of `deaf` is declared twice",
        "component `deaf` is declared twice",
        "tick interval of `deaf`",
        "cannot take `typo`",
    ];
    assert_mentions(topology.build().unwrap_err(), parts);
}

#[test]
fn a_config_that_cannot_work_is_refused() {
    let topology = with_source().build().unwrap();
    let configs = [
        (Config::default().workers(0), "1 to 256 workers"),
        (Config::default().max_pending(0), "at least 1"),
        (Config::default().message_timeout(Duration::MAX), "ten years"),
        (Config::default().cluster(["a:1", "b"], 0), "`host:port`"),
        (Config::default().cluster(["a:1", "a:1"], 0), "twice"),
        (Config::default().cluster(["a:1"], 1), "count from 0"),
    ];
    for (config, part) in configs {
        let error = topology.run_local(config).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Config);
        assert_mentions(error, [part]);
    }
}

#[test]
fn run_under_the_test_harness_points_to_run_local() {
    assert_mentions(with_source().build().unwrap().run(Config::default()).unwrap_err(), ["tests", "run_local"]);
}

#[test]
fn storms_keys_spread_the_tasks_evenly_and_users_keys_reach_them() {
    let mut topology = Topology::builder("spread");
    let where_am_i = topology.spout("tasks", 4, |task| {
        let row = (
            task.index(),
            task.worker(),
            task.settings().get::<u32>("shop.limit")?,
            format!("{:?}", std::thread::current().id()),
        );
        spout(move |out| Ok(out.emit(&row).map(|_| Next::Done)?))
    });
    where_am_i.tasks(8).emits(["index", "worker", "limit", "thread"]);
    topology.collect("tasks");
    let config =
        Config::default().settings(Settings::from_yaml("topology.workers: 2\nshop: {limit: 7}").unwrap()).unwrap();
    let report = topology.build().unwrap().run_local(config).unwrap();
    let rows = sorted(report.rows::<(usize, usize, Option<u32>, &str)>("tasks").unwrap());
    assert!(
        rows.iter().enumerate().all(|(index, row)| *row == (index, index % 2, Some(7), rows[index % 4].3)),
        "{rows:?}"
    );
    assert_eq!(rows.iter().map(|row| row.3).collect::<std::collections::HashSet<_>>().len(), 4);
}
