use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use tuplewire::topology::{Config, Next, Topology};
use tuplewire::{Codec, Value};

use super::Run;
use crate::{assert_mentions, bolt, relay, sorted, spout};

#[derive(Codec)]
struct Place {
    city: Arc<str>,
    tags: HashMap<u8, f64>,
}

#[derive(Codec)]
#[codec(serde)]
#[derive(serde::Serialize, serde::Deserialize)]
struct Blurry(u8);

/// Two spouts in two workers spell the same keys differently.
pub fn equal_keys(run: Run) {
    let mut topology = Topology::builder("keys");
    let open = |is_first: bool| {
        spout(move |out| {
            for number in 0..20u8 {
                let order: Vec<u8> = if is_first { (0..=number).collect() } else { (0..=number).rev().collect() };
                let (text, zero) = (number.to_string(), if is_first { 0.0 } else { -0.0 });
                out.emit((format!("bytes {number}"), vec![number; 3], 1))?;
                out.emit((format!("set {number}"), HashSet::<u8>::from_iter(order.clone()), 1))?;
                out.emit((
                    format!("struct {number}"),
                    Place { city: "é".into(), tags: order.iter().map(|&tag| (tag, zero)).collect() },
                    1,
                ))?;
                match is_first {
                    true => out.emit((format!("text {number}"), text.as_str(), 1))?,
                    false => out.emit((format!("text {number}"), Value::new(text), 1))?,
                };
            }
            Ok(Next::Done)
        })
    };
    let tell = |index: usize| bolt(move |input, out| Ok(out.emit((input.get::<&str>("label")?, index)).map(drop)?));
    topology.spout("keys", 2, move |task| open(task.index() == 0)).emits(["label", "key", "second"]);
    topology.bolt("tell", 5, move |task| tell(task.index())).fields("keys", ["key", "second"]).emits(["label", "task"]);
    topology.collect("tell");
    let report = run(&topology.build().unwrap(), Config::default().workers(2)).unwrap();
    let mut tasks = BTreeMap::<_, Vec<_>>::new();
    report
        .rows::<(&str, usize)>("tell")
        .unwrap()
        .into_iter()
        .for_each(|(label, task)| tasks.entry(label).or_default().push(task));
    assert!(tasks.len() == 80 && tasks.values().all(|tasks| matches!(tasks[..], [a, b] if a == b)), "{tasks:?}");
    assert_eq!(tasks.values().flatten().collect::<BTreeSet<_>>().len(), 5);
}

pub fn refused_emits(run: Run) {
    let mut topology = Topology::builder("refusals");
    let source = topology.spout("source", 1, |task| {
        let (own, receiver) = (task.id(), task.tasks_of("sink").unwrap()[0]);
        spout(move |out| {
            let refusals = [
                out.emit_on("nowhere", (1,)).map(drop),
                out.emit((1, 2)).map(drop),
                out.emit_direct("direct", own, (1,)).map(drop),
                out.emit_on("direct", (1,)).map(drop),
                out.emit_direct("default", receiver, (1,)).map(drop),
                out.emit((Value::new(std::io::empty()),)).map(drop),
                out.emit((Blurry(1),)).map(drop),
                out.emit_tracked(1, ()).map(drop),
            ];
            for refusal in refusals {
                out.emit_on("refusals", (refusal.unwrap_err().to_string(),))?;
            }
            out.emit((7,))?;
            Ok(Next::Done)
        })
    });
    source.emits(["key"]).emits_direct("direct", ["key"]).emits_on("refusals", ["text"]);
    topology.bolt("sink", 1, |_| relay()).fields("source", ["key"]).direct(("source", "direct")).emits(["key"]);
    topology.collect(("source", "refusals")).collect("sink");
    let report = run(&topology.build().unwrap(), Config::default().workers(2)).unwrap();
    let refusals = report.rows::<(&str,)>(("source", "refusals")).unwrap();
    let expected = [
        ["no stream `nowhere`", "`direct`"],
        ["its fields (`key`)", "got 2"],
        ["source/direct", "does not subscribe"],
        ["direct stream", "emit_direct"],
        ["not a direct stream", "emits_direct"],
        ["`Empty` is not registered", "field `key`"],
        ["`Blurry`", "`custom` grouping"],
        ["its fields", "got 0"],
    ];
    assert_eq!(refusals.len(), expected.len());
    refusals.into_iter().zip(expected).for_each(|((refusal,), parts)| assert_mentions(refusal, parts));
    assert_eq!(report.rows::<(i32,)>("sink").unwrap(), [(7,)]);
    assert_eq!(report.fallback_uses()["Blurry"], 1);
}

pub fn sixteen_workers(run: Run) {
    let mut topology = Topology::builder("wide");
    let numbers = |first: usize| {
        spout(move |out| {
            Ok((first..5000).step_by(10).try_for_each(|number| out.emit((number,)).map(drop)).map(|()| Next::Done)?)
        })
    };
    topology.spout("numbers", 10, move |task| numbers(task.index())).emits(["number"]);
    topology.bolt("first", 45, |_| relay()).shuffle("numbers").emits(["number"]);
    topology.bolt("second", 45, |_| relay()).fields("first", ["number"]).emits(["number"]);
    topology.collect("second");
    let report = run(&topology.build().unwrap(), Config::default().workers(16)).unwrap();
    assert_eq!(sorted(report.rows::<(usize,)>("second").unwrap()), Vec::from_iter((0..5000).map(|number| (number,))));
}
