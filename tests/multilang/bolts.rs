//! A child as a bolt.

use std::time::Duration;

use serde_json::json;
use tuplewire::multilang::ShellBolt;
use tuplewire::topology::*;
use tuplewire_tests::{assert_mentions, bolt, eventually, relay, spout};

use crate::{PUPPET, emit, failures, heard, run, with_puppet};

#[derive(tuplewire::Codec, Debug, PartialEq)]
struct Item {
    sizes: Vec<u8>,
    note: Option<String>,
}

#[test]
fn the_child_is_told_its_context_and_the_users_settings() {
    let mut topology = with_puppet(&["setup\ntell\nack"], Ok);
    topology.bolt("after", 2, |_| bolt(|_, _| Ok(()))).direct(("child", "aimed"));
    let yaml = "my: {limit: 7, zip: 007, on: true, list: [1, a]}\ntuplewire.show_values: true";
    let [setup, input] = &heard(&run(topology, yaml).unwrap())[..] else { panic!() };
    let context = json!({
        "taskid": 2,
        "componentid": "child",
        "task->component": { "1": "orders", "2": "child", "3": "after", "4": "after" },
        "streams": ["default", "heard", "aimed"],
        "stream->outputfields": { "default": ["value"], "heard": ["what"], "aimed": ["value"] },
        "stream->target->grouping": { "default": {}, "heard": {}, "aimed": { "after": { "type": "DIRECT" } } },
        "source->stream->grouping": { "orders": { "default": { "type": "FIELDS", "fields": ["order"] } } },
        "source->stream->fields": { "orders": { "default": ["order"] } },
    });
    let conf = json!({
        "my": { "limit": 7, "zip": "007", "on": true, "list": [1, "a"] },
        "my.limit": 7, "my.zip": "007", "my.on": true, "my.list": [1, "a"], "topology.name": "puppet",
        "topology.debug": false, "topology.tick.tuple.freq.secs": null, "topology.message.timeout.secs": 30,
    });
    assert_eq!([&setup["context"], &setup["conf"]], [&context, &conf]);
    assert_eq!(
        *input,
        json!({ "id": "1", "comp": "orders", "stream": "default", "task": 1, "tuple": ["setup\ntell\nack"] })
    );
}

#[test]
fn values_without_a_type_arrive_as_what_they_look_like() {
    let values = [r#""a\nend\n😀""#, "true", "-7", "18446744073709551615", "1.0", "null", r#"[1, {"a": 2}]"#];
    let order = values.map(emit).join("\n") + "\nack";
    let report = run(with_puppet(&[&order], Ok), "").unwrap();
    let [text, flag, integer, large, float, null, list] = report.tuples("child").unwrap()[..] else { panic!() };
    assert_eq!((text.get(0).unwrap(), flag.get(0).unwrap(), integer.get(0).unwrap()), ("a\nend\n😀", true, -7i64));
    assert_eq!((large.get(0).unwrap(), float.get(0).unwrap()), (u64::MAX, 1.0f64));
    assert_eq!([null, list].map(|it| it.get::<serde_json::Value>(0).unwrap()), [json!(null), json!([1, { "a": 2 }])]);
}

#[test]
fn a_value_that_does_not_fit_its_type_fails_its_input_with_the_path() {
    let orders = [r#"{"sizes": [1, 300]}"#, r#"{"sizes": [1, 3]}"#].map(|item| emit(item) + "\nack");
    let report = run(with_puppet(&[&orders[0], &orders[1]], |child| child.typed::<Item>("value")), "").unwrap();
    assert_eq!(report.rows::<(Item,)>("child").unwrap(), [(Item { sizes: vec![1, 3], note: None },)]);
    assert_mentions(failures(&report).concat(), ["in the field `value`", "Item.sizes[1]", "300 does not fit `u8`"]);
    let misnamed = run(with_puppet(&[], |child| child.typed::<u8>("valeu")), "").unwrap_err();
    assert_mentions(misnamed, ["no field `valeu`"]);
}

#[test]
fn a_value_crosses_to_the_child_by_its_schema() {
    let mut topology = Topology::builder("out");
    topology
        .spout_of("source", [("tell\nack", Item { sizes: vec![0, 255], note: Some("\"\nend\n".into()) })])
        .emits(["order", "item"]);
    topology.bolt("child", 1, |task| ShellBolt::spawn(task, [PUPPET])).shuffle("source").emits_on("heard", ["what"]);
    topology.collect(("child", "heard"));
    assert_eq!(heard(&run(topology, "").unwrap())[0]["tuple"][1], json!({ "sizes": "AP8=", "note": "\"\nend\n" }));
}

#[test]
fn task_ids_answer_only_ordinary_emits_and_a_direct_one_finds_its_task() {
    let order = r#"{"command": "emit", "stream": "aimed", "task": 4, "tuple": [1], "anchors": $ID}
{"command": "emit", "tuple": [2], "stream": null, "task": null}
ack"#;
    let mut topology = with_puppet(&[order], Ok);
    let open = |task: &Task| {
        let index = task.index();
        bolt(move |input, out| Ok(out.emit((input.get::<i64>(0)?, index)).map(drop)?))
    };
    topology.bolt("after", 2, open).direct(("child", "aimed")).global("child").emits(["value", "index"]);
    topology.collect("after");
    let report = run(topology, "").unwrap();
    assert_eq!(tuplewire_tests::sorted(report.rows::<(i64, usize)>("after").unwrap()), [(1, 1), (2, 0)]);
    assert_eq!(heard(&report), [json!([3])]);
}

#[test]
fn a_fail_carries_the_childs_error_and_a_failure_downstream_fails_every_anchor() {
    let order = r#"{"command": "log", "msg": "hello"}
{"command": "metrics", "name": "x", "params": 1}
{"command": "error", "msg": "Traceback\nValueError: no good\n"}
{"command": "fail", "id": $ID}"#;
    assert_mentions(
        failures(&run(with_puppet(&[order], Ok), "").unwrap()).concat(),
        ["has failed it: ValueError: no good"],
    );

    // They are more than the child is sent before it has answered a heartbeat.
    let mut topology = with_puppet(&["keep"; 250], Ok);
    topology.bolt("after", 1, |_| bolt(|_, _| Err("it is down".into()))).shuffle("child");
    let report = run(topology, "tuplewire.tick_secs: 0.1").unwrap();
    assert_eq!(report.rows::<(i64,)>("child").unwrap().iter().map(|(count,)| count).sum::<i64>(), 250);
    assert!(failures(&report).len() == 250 && failures(&report).iter().all(|cause| cause.contains("it is down")));
}

#[test]
fn at_the_end_a_child_gets_a_tick_for_what_it_keeps() {
    let mut topology = Topology::builder("end");
    topology.spout_of("source", [("keep",); 3]).emits(["order"]);
    let child = topology.bolt("child", 1, |task| ShellBolt::spawn(task, [PUPPET]));
    child.shuffle("source").emits(["count"]).tick_every(Duration::from_secs(3600));
    topology.collect("child");
    assert_eq!(run(topology, "").unwrap().rows::<(i64,)>("child").unwrap(), [(3,)]);
}

#[test]
fn a_child_that_takes_nothing_holds_the_spout_back_and_ends_with_the_run() {
    let mut topology = Topology::builder("slow");
    topology.spout("source", 1, |_| spout(|out| Ok(out.emit(("hang",)).map(|_| Next::More)?))).emits(["order"]);
    topology.bolt("relay", 1, |_| relay()).shuffle("source").emits(["order"]);
    topology.bolt("child", 1, |task| ShellBolt::spawn(task, [PUPPET])).shuffle("relay");
    let running = topology.build().unwrap().start_local(Config::default()).unwrap();
    let report = eventually("a wait for the child", || {
        let report = running.report();
        let is_full = report.components()["child"].executed >= 99 && report.load()["source"].blocked.as_secs() > 0;
        (is_full && report.bottleneck().is_some_and(|task| task.component == "child")).then_some(report)
    });
    assert_eq!(report.components()["child"].executed, 99);
}
