//! Settings that change what the program has declared.

use tuplewire::Settings;
use tuplewire::topology::{Config, Error, Report, Topology};
use tuplewire_tests::{assert_mentions, bolt, sorted, tracked};

fn run(yaml: &str) -> Result<Report, Error> {
    let mut topology = Topology::builder("settings");
    topology.spout_of("rows", (0..6).map(|number| (number,))).emits(["number"]);
    let counting = topology.bolt("Count", 1, |task| {
        let place = (task.index(), task.count());
        bolt(move |_, out| Ok(out.emit(place).map(drop)?))
    });
    counting.shuffle("rows").emits(["index", "tasks"]);
    topology.collect("Count");
    topology.build()?.run_local(Config::default().workers(2).settings(Settings::from_yaml(yaml).unwrap())?)
}

#[test]
fn the_settings_give_a_component_its_parallelism() {
    for yaml in ["tuplewire:\n  parallelism:\n    Count: 3", "tuplewire.parallelism: rows=1, Count = 3"] {
        let rows = run(yaml).unwrap().rows::<(usize, usize)>("Count").unwrap();
        assert_eq!(sorted(rows), [0, 0, 1, 1, 2, 2].map(|index| (index, 3)));
    }
    for (given, refusal) in [
        ("count=2", "no such component. The topology has: `rows`, `Count`"),
        ("Count=0", "at least one executor"),
        ("Count=many", "cannot be \"many\""),
        ("Count=10000", "more than 10000 tasks"),
        ("rows=2", "fixed at 1"),
        ("4", "such as `name=2`"),
    ] {
        assert_mentions(run(&format!("tuplewire.parallelism: {given}")).unwrap_err(), [refusal]);
    }
}

#[test]
fn without_tracking_a_tuple_is_acked_although_a_bolt_holds_it_for_ever() {
    let mut topology = Topology::builder("untracked");
    topology.spout("numbers", 1, |_| tracked(0..5)).emits(["number"]);
    let holding = |mut held: Vec<_>| {
        bolt(move |_, out| {
            held.push(out.hold());
            Ok(())
        })
    };
    topology.bolt("hold", 1, move |_| holding(Vec::new())).shuffle("numbers");
    let settings = Settings::new().set("tuplewire.tracking", false).unwrap();
    let report = topology.build().unwrap().run_local(Config::default().settings(settings).unwrap()).unwrap();
    assert_eq!((report.components()["numbers"].acked, report.components()["hold"].executed), (5, 5));
}
