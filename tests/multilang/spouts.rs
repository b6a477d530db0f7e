//! A child as a spout.

use serde_json::json;
use tuplewire::multilang::ShellSpout;
use tuplewire::topology::*;
use tuplewire_tests::{assert_mentions, bolt};

use crate::{PUPPET, heard, run};

/// The bolt fails the value 13.
fn with_turns(turns: &[&str]) -> TopologyBuilder {
    let command = Vec::from_iter([PUPPET].iter().chain(turns).map(|it| it.to_string()));
    let mut topology = Topology::builder("turns");
    let child = topology.spout("child", 1, move |task| ShellSpout::spawn(task, &command)?.typed::<u8>("value"));
    child.emits(["value"]).emits_on("heard", ["what"]);
    let picky = || bolt(|input, _| if input.get::<u8>(0)? == 13 { Err("unlucky".into()) } else { Ok(()) });
    topology.bolt("picky", 1, move |_| picky()).shuffle("child");
    topology.collect(("child", "heard"));
    topology
}

#[test]
fn ids_come_back_as_they_were_sent_and_a_child_may_replay_in_its_fail() {
    let emit = |value: u8, id: &str| {
        format!("tell\n{}", json!({ "command": "emit", "tuple": [value], "need_task_ids": false, "id": id }))
    };
    let first = emit(13, "ID").replace(r#""ID""#, r#"{"at": [1, "]"], "in": {}}"#);
    // With one tuple at a time, the turns come in a known order.
    let topology = with_turns(&["tell", &first, &emit(1, "7"), "tell", "tell", "exit 0"]);
    let report = run(topology, "tuplewire.max_pending: 1").unwrap();
    let turns = Vec::from_iter(heard(&report).into_iter().map(|it| json!([it["command"], it["id"]])));
    assert_eq!(
        turns[..3],
        [json!(["activate", ""]), json!(["next", ""]), json!(["fail", { "at": [1, "]"], "in": {} }])]
    );
    assert!(turns.contains(&json!(["ack", "7"])), "{turns:?}");
}

#[test]
fn any_other_end_of_the_child_stops_the_topology() {
    let error = r#"{"command": "error", "msg": "ValueError: no good"}"#;
    let tracked = r#"{"command": "emit", "tuple": [1], "id": 1, "need_task_ids": false}"#;
    for (turn, parts) in [
        ("stderr out of luck\nexit 3", ["has ended (exit status: 3)", "out of luck"]),
        (&format!("{error}\nexit 0"), ["has ended (exit status: 0)", "ValueError: no good"]),
        (&format!("{tracked}\nexit 0"), ["has ended", "exit status: 0"]),
        (r#"{"command": "emit", "tuple": [256]}"#, ["in the field `value`", "256 does not fit `u8`"]),
        (r#"{"command": "ack", "id": 1}"#, ["has written", "not for this kind of component"]),
    ] {
        assert_mentions(run(with_turns(&["", turn]), "").unwrap_err(), parts);
    }
    let hanging = run(with_turns(&["", "hang"]), "topology.subprocess.timeout.secs: 4").unwrap_err();
    assert_mentions(hanging, ["has not answered for 4s", "shell_timeout_secs"]);
    let silent = run(with_turns(&["hang"]), "tuplewire.shell_timeout_secs: 4").unwrap_err();
    assert_mentions(silent, ["`activate` needs a `sync`", "storm.js"]);
}
