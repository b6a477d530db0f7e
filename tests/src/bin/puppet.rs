//! A child that speaks Storm's protocol without tuplewire, and says what it is told to.
//!
//! As a bolt, it takes its orders from the first value of each tuple. As a spout, it takes one from its arguments for each
//! turn, and a bolt's argument is for its ticks. An order is lines of JSON, in which `$ID` stands for the input's ID, or one of the words in `obey`.

use std::io::{BufRead, Write};
use std::path::Path;

use serde_json::{Value, json};

fn receive() -> Option<Value> {
    let lines = std::io::stdin().lock().lines().map_while(Result::ok).take_while(|line| line != "end");
    serde_json::from_str(&lines.collect::<String>()).ok()
}

fn send(message: impl std::fmt::Display) {
    println!("{message}\nend");
}

/// What it has heard goes out on a stream of its own.
fn tell(what: &Value) {
    send(json!({ "command": "emit", "stream": "heard", "tuple": [what], "need_task_ids": false }));
}

fn obey(order: &str, input: &Value, setup: &Value) {
    for line in order.lines() {
        match line.split_once(' ').unwrap_or((line, "")) {
            ("ack", _) => send(json!({ "command": "ack", "id": input["id"] })),
            ("tell", _) => tell(input),
            ("setup", _) => tell(setup),
            ("pid", _) => tell(&std::process::id().into()),
            ("exit", status) => std::process::exit(status.parse().unwrap()),
            ("exit-unless", path) if Path::new(path).exists() => {}
            ("exit-unless", path) => std::process::exit(std::fs::write(path, "").map_or(2, |()| 3)),
            ("stderr", text) => eprintln!("{text}"),
            ("print", text) => println!("{text}"),
            ("hang", _) => std::thread::sleep(std::time::Duration::MAX),
            ("repeat", message) => loop {
                send(message);
            },
            ("shout", _) => (0..100_000).for_each(|number| eprintln!("\u{1b}[2Jline {number}")),
            ("huge", _) => loop {
                std::io::stdout().write_all(&[b'['; 4096]).unwrap();
            },
            // It stays for a minute, unless it is ended with its parent.
            ("fork", _) => tell(&std::process::Command::new("sleep").arg("60").spawn().unwrap().id().into()),
            _ => send(line.replace("$ID", &input["id"].to_string())),
        }
    }
}

fn main() {
    let (mut turns, setup) = (std::env::args().skip(1).peekable(), receive().unwrap());
    if let Some(order) = turns.next_if(|first| first.starts_with("at-start ")) {
        obey(&order["at-start ".len()..], &Value::Null, &setup);
    }
    std::fs::write(Path::new(setup["pidDir"].as_str().unwrap()).join(std::process::id().to_string()), "").unwrap();
    send(json!({ "pid": std::process::id() }));
    let mut batch = Vec::new();
    while let Some(input) = receive() {
        match (input["command"].is_string(), input["stream"].as_str()) {
            (true, _) => {
                obey(&turns.next().unwrap_or_default(), &input, &setup);
                send(json!({ "command": "sync" }));
            }
            (_, None) => tell(&input),
            (_, Some("__heartbeat")) => send(json!({ "command": "sync" })),
            (_, Some("__tick")) if batch.is_empty() => obey(turns.peek().map_or("ack", String::as_str), &input, &setup),
            (_, Some("__tick")) => {
                send(json!({ "command": "emit", "tuple": [batch.len()], "anchors": batch, "need_task_ids": false }));
                batch.drain(..).for_each(|id| send(json!({ "command": "ack", "id": id })));
            }
            _ if input["tuple"][0] == "keep" => batch.push(input["id"].clone()),
            _ => obey(input["tuple"][0].as_str().unwrap(), &input, &setup),
        }
    }
}
