use tuplewire::topology::{Config, ErrorKind, Report, Topology, Values};
use tuplewire::{Codec, Limits, Registry, Value};
use tuplewire_tests::{assert_mentions, bolt, relay};

use crate::building::with_source;

#[derive(Codec, Debug, PartialEq)]
struct Visit {
    page: String,
    #[codec(skip)]
    cache: u8,
}

fn relayed<const N: usize>(
    fields: [&str; N],
    rows: Vec<impl Values + Send + Sync + 'static>,
    config: Config,
) -> Result<Report, tuplewire::topology::Error> {
    let mut topology = Topology::builder("relay");
    topology.spout_of("source", rows).emits(fields);
    topology.bolt("relay", 1, |_| relay()).shuffle("source").emits(fields);
    topology.collect("relay");
    topology.build()?.run_local(config)
}

#[test]
fn a_tuple_tells_its_fields_and_source_and_says_what_it_holds() {
    let report =
        relayed(["visit", "count"], vec![(Visit { page: "/".into(), cache: 9 }, 7u64)], Config::default()).unwrap();
    let tuple = report.tuples("relay").unwrap()[0];
    assert_eq!((tuple.source_component(), tuple.source_stream(), tuple.fields().len()), ("relay", "default", 2));
    assert_eq!(tuple.get::<Visit>(0).unwrap(), Visit { page: "/".into(), cache: 0 }, "one worker must encode too");
    assert_eq!(tuple.value("count").unwrap().downcast_ref(), Some(&7u64));
    let holds = "(visit: Visit, count: u64) from `relay`";
    assert_mentions(tuple.get::<u32>("count").unwrap_err(), ["holds `u64`, not `u32`", holds]);
    assert_mentions(tuple.get::<u64>("cuont").unwrap_err(), ["no field `cuont`", holds]);
    assert_mentions(tuple.row::<(Visit,)>().unwrap_err(), ["1 values", holds]);
    assert_mentions(report.tuples("source").unwrap_err(), ["not collected", "`relay`"]);
}

#[test]
fn the_types_of_a_field_may_change_from_tuple_to_tuple() {
    let mut topology = Topology::builder("mixed");
    let mixed = || {
        tuplewire_tests::spout(|out| {
            for number in 0..600u32 {
                out.emit(
                    [Value::new(number), Value::new(number.to_string()), Value::new(())]
                        .into_iter()
                        .skip(number as usize % 3)
                        .take(1)
                        .collect::<Vec<_>>(),
                )?;
            }
            Ok(tuplewire::topology::Next::Done)
        })
    };
    topology.spout("source", 1, move |_| mixed()).emits(["any"]);
    topology.bolt("relay", 1, |_| relay()).shuffle("source").emits(["any"]);
    topology.collect("relay");
    let report = topology.build().unwrap().run_local(Config::default().workers(2)).unwrap();
    let names: Vec<_> =
        report.tuples("relay").unwrap().iter().map(|tuple| tuple.value(0).unwrap().type_name()).collect();
    assert_eq!(names, ["u32", "String", "()"].repeat(200));
}

#[test]
fn a_large_tuple_crosses_and_one_over_the_limit_is_refused() {
    let large: Vec<u8> = (0..5_000_000u32).map(|index| (index % 251) as u8).collect();
    let report =
        relayed(["bytes"], vec![(large.clone(),), (vec![],), (large.clone(),)], Config::default().workers(2)).unwrap();
    assert!(report.rows::<(&[u8],)>("relay").unwrap() == [(&large[..],), (&[],), (&large,)]);
    let small = Registry::builder().limits(Limits::new().max_size(1000)).strict().build().unwrap();
    assert_mentions(
        relayed(["bytes"], vec![(large,)], Config::default().registry(small)).unwrap_err(),
        ["field `bytes`", "max_size"],
    );
}

#[test]
fn an_error_on_an_untracked_tuple_stops_the_topology_and_names_the_task() {
    for is_held in [false, true] {
        let mut topology = with_source();
        let refuse = move || bolt(move |_, out| is_held.then(|| out.hold().fail("no")).ok_or("no".into()));
        topology.bolt("picky", 1, move |_| refuse()).shuffle("source");
        let error = topology.build().unwrap().run_local(Config::default().workers(2)).unwrap_err();
        assert_eq!((error.kind(), error.component(), error.task_index()), (ErrorKind::Task, Some("picky"), Some(0)));
    }
}
