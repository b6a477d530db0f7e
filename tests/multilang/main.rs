//! Storm's protocol, both ways.
#![cfg(target_os = "linux")]

mod bolts;
mod faults;
#[allow(dead_code, unused_imports)]
#[path = "../processes/program.rs"]
mod program;
mod serving;
mod spouts;
mod word_count;

use serde_json::Value;
use tuplewire::Settings;
use tuplewire::multilang::ShellBolt;
use tuplewire::topology::*;

const PUPPET: &str = env!("CARGO_BIN_EXE_puppet");
const SERVED: &str = env!("CARGO_BIN_EXE_served");

/// Emits each order tracked, once, and tells of each failure on the stream `failed`.
struct Orders(Vec<String>, Vec<String>);

impl Spout for Orders {
    fn next(&mut self, out: &mut SpoutCollector) -> Result<Next> {
        self.0.drain(..).try_for_each(|order| out.emit_tracked(0, (order,)).map(drop))?;
        self.1.drain(..).try_for_each(|cause| out.emit_on("failed", (cause,)).map(drop))?;
        Ok(Next::Done)
    }

    fn fail_because(&mut self, _: u64, cause: &Error) -> Result<()> {
        self.1.push(cause.to_string());
        Ok(())
    }
}

/// The child's default stream has the field `value`. All streams are collected.
fn with_puppet(orders: &[&str], prepare: fn(ShellBolt) -> Result<ShellBolt>) -> TopologyBuilder {
    let (mut topology, orders) = (Topology::builder("puppet"), Vec::from_iter(orders.iter().map(|it| it.to_string())));
    topology
        .spout("orders", 1, move |_| Ok(Orders(orders.clone(), Vec::new())))
        .emits(["order"])
        .emits_on("failed", ["cause"]);
    let child = topology.bolt("child", 1, move |task| prepare(ShellBolt::spawn(task, [PUPPET])?));
    child.fields("orders", ["order"]).emits(["value"]).emits_on("heard", ["what"]).emits_direct("aimed", ["value"]);
    topology.collect("child").collect(("child", "heard")).collect(("orders", "failed"));
    topology
}

fn run(topology: TopologyBuilder, yaml: &str) -> Result<Report, Error> {
    topology.build().unwrap().run_local(Config::default().settings(Settings::from_yaml(yaml).unwrap()).unwrap())
}

/// The order to emit one value, anchored to the input.
fn emit(value: &str) -> String {
    format!(r#"{{"command": "emit", "tuple": [{value}], "anchors": [$ID], "need_task_ids": false}}"#)
}

fn heard(report: &Report) -> Vec<Value> {
    let tuples = report.tuples(("child", "heard")).unwrap();
    tuples
        .iter()
        .map(|tuple| serde_json::from_str::<Value>(&tuple.to_json().unwrap()).unwrap()["what"].take())
        .collect()
}

fn failures(report: &Report) -> Vec<&str> {
    report.rows(("orders", "failed")).unwrap().into_iter().map(|(cause,)| cause).collect()
}
