//! Our components as children. The test plays Storm.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};
use tuplewire_tests::assert_mentions;

use crate::SERVED;

struct Storm {
    child: Child,
    output: BufReader<ChildStdout>,
    logs: Vec<String>,
    _pids: tempfile::TempDir,
}

impl Storm {
    fn start(component: &str, conf: Value) -> Self {
        let mut command = Command::new(SERVED);
        let mut child =
            command.arg(component).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let (output, pids) = (BufReader::new(child.stdout.take().unwrap()), tempfile::tempdir().unwrap());
        let (pid, path) = (child.id(), pids.path().to_owned());
        let context = json!({
            "taskid": 5,
            "componentid": "me",
            "task->component": { "1": "__acker", "2": "after", "3": "after", "4": "me", "5": "me", "6": "source" },
            "stream->outputfields": { "default": ["value"], "aimed": ["value"] },
            "stream->target->grouping": { "aimed": { "after": { "type": "DIRECT" } } },
            "source->stream->fields": { "source": { "default": ["order", "value"] } },
        });
        let mut storm = Self { child, output, logs: Vec::new(), _pids: pids };
        storm.send(json!({ "pidDir": path, "conf": conf, "context": context }));
        assert_eq!(storm.receive(), json!({ "pid": pid }));
        assert!(path.join(pid.to_string()).exists());
        storm
    }

    fn send(&mut self, message: Value) {
        write!(self.child.stdin.as_mut().unwrap(), "{message}\nend\n").unwrap();
    }

    /// The next message that is no log, or null at the end.
    fn receive(&mut self) -> Value {
        loop {
            let lines =
                (&mut self.output).lines().map(Result::unwrap).take_while(|line| line != "end").collect::<String>();
            let message = if lines.is_empty() { Value::Null } else { serde_json::from_str(&lines).unwrap() };
            if message["command"] != "log" {
                return message;
            }
            self.logs.push(message["msg"].as_str().unwrap().to_owned());
        }
    }

    /// All that the child says up to its ack, fail or end, each message as its command and its values.
    fn ask(&mut self, order: &str, value: Value) -> String {
        self.send(json!({ "id": "-7", "comp": "source", "stream": "default", "task": 6, "tuple": [order, value] }));
        self.answers()
    }

    fn answers(&mut self) -> String {
        let mut said = Vec::new();
        while let Some(message) = self.receive().as_object() {
            let parts = ["command", "id", "msg", "tuple", "anchors"].into_iter().filter_map(|key| message.get(key));
            said.push(Vec::from_iter(parts.map(|part| part.to_string().replace('"', ""))).join(" "));
            if message.contains_key("id") {
                break;
            }
        }
        said.join("; ")
    }

    fn tick(&mut self) -> String {
        self.send(json!({ "id": "t", "comp": "__system", "stream": "__tick", "task": -1, "tuple": [1] }));
        self.answers()
    }
}

impl Drop for Storm {
    fn drop(&mut self) {
        let _ = (self.child.kill(), self.child.wait());
    }
}

#[test]
fn a_value_is_read_as_any_type_that_it_fits_and_one_that_does_not_fails_its_tuple() {
    let mut storm =
        Storm::start("obedient", json!({ "my": { "limit": 9 }, "topology.kryo.register": { "a.B": null } }));
    assert_eq!(
        storm.ask("typed", json!({ "item": "tea", "count": 2 })),
        "emit [[tea,2,source,json.Value]] [-7]; ack -7"
    );
    assert_mentions(
        storm.ask("typed", json!({ "item": "tea", "count": 300 })),
        ["Order.count", "300 does not fit", "; fail -7"],
    );
    assert_eq!(storm.ask("task", json!(null)), "emit [[me,1,2,9]] [-7]; ack -7");
    storm.send(json!({ "id": "1", "comp": null, "stream": "__heartbeat", "task": -1, "tuple": [] }));
    assert_eq!(storm.receive(), json!({ "command": "sync" }));
}

#[test]
fn a_held_input_is_acked_when_it_is_released_and_never_named_after_it_has_failed() {
    let mut storm = Storm::start("obedient", json!({}));
    assert_eq!(storm.ask("later", json!(0)), "emit [reply] [-7]; ack -7");
    assert_eq!(storm.ask("drop", json!(0)), "error a held input was dropped without `ack`; fail -7");
    assert_eq!(storm.ask("hold and fail", json!(0)), "error it fails; fail -7");
    assert_eq!(storm.tick(), "emit [reply] []; ack t");
}

#[test]
fn direct_emits_and_task_ids_use_storms_numbers() {
    let mut storm = Storm::start("obedient", json!({ "tuplewire.need_task_ids": true }));
    for order in ["direct", "receivers"] {
        storm.send(json!({ "id": "1", "comp": "source", "stream": "default", "task": 6, "tuple": [order, 0] }));
    }
    let direct = storm.receive();
    assert_eq!(json!([direct["task"], direct["stream"]]), json!([3, "aimed"]));
    assert_eq!((storm.answers(), &storm.receive()["need_task_ids"]), ("ack 1".to_owned(), &json!(true)));
    storm.send(json!([2]));
    assert_eq!(storm.receive()["tuple"], json!([true]));
}

#[test]
fn what_is_printed_becomes_logs_and_the_end_of_the_input_calls_finish() {
    let mut storm = Storm::start("obedient", json!({}));
    assert_eq!(storm.ask("print", json!(0)), "ack -7");
    drop(storm.child.stdin.take());
    assert_eq!(storm.receive(), Value::Null);
    assert!(storm.logs.contains(&"finished, draining: true".to_owned()) && storm.logs.len() > 2000);
    assert!(storm.child.wait().unwrap().success());
}

#[test]
fn what_would_stop_a_topology_ends_the_child_and_storm_is_told() {
    for (component, conf, order, cause) in [
        ("stateful", json!({}), None, "asks for the state `totals`, and Storm cannot take its checkpoints"),
        ("obedient", json!({ "tuplewire.checkpoint_dir": "state" }), None, "Storm cannot take tuplewire's checkpoints"),
        ("obedient", json!({}), Some("abort"), "task 1 of `me` failed: it gives up"),
        ("obedient", json!({}), Some("dance"), "panicked: it does not know dance"),
    ] {
        let mut storm = Storm::start(component, conf);
        let said = match order {
            Some(order) => storm.ask(order, json!(0)),
            None => storm.answers(),
        };
        assert!(said.starts_with("error") && said.contains(cause), "{said}");
        assert_eq!(storm.child.wait().unwrap().code(), Some(1));
    }
}
