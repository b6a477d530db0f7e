//! A random acyclic topology, whose every component passes each key on and logs what it sends and gets.

use std::collections::{BTreeMap, BTreeSet};

use tuplewire::topology::{Config, Next, Report, Task, TaskId, Topology};

use super::Run;
use crate::{bolt, sorted, spout};

const KEYS: u64 = 7;
const PER_SPOUT: u64 = 30;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Grouping {
    Shuffle,
    None,
    Local,
    Fields,
    PartialKey,
    All,
    Global,
    Direct,
    Custom,
}

#[derive(Clone, Debug)]
struct Node {
    tasks: usize,
    inputs: Vec<(usize, Grouping)>,
}

fn name(node: usize) -> String {
    format!("node {node}")
}

fn nodes(random: &mut fastrand::Rng) -> Vec<Node> {
    use Grouping::*;
    let spouts = random.usize(1..=2);
    let each = (0..spouts + random.usize(1..=4)).map(|node| {
        let sources: BTreeSet<_> = (0..if node < spouts { 0 } else { 2 }).map(|_| random.usize(..node)).collect();
        let groupings = [Shuffle, None, Local, Fields, PartialKey, All, Global, Direct, Custom];
        Node {
            inputs: sources.into_iter().map(|source| (source, groupings[random.usize(..9)])).collect(),
            tasks: random.usize(1..=4),
        }
    });
    each.collect()
}

/// Spouts and bolts have collectors of different types.
macro_rules! pass_on {
    ($out:expr, $task:expr, $direct:expr, $number:expr, $key:expr) => {{
        $number += 1;
        let tuple = ($key, $number, $task.worker());
        let mut receivers = $out.emit(tuple)?.to_vec();
        for tasks in $direct.iter().filter_map(|name| $task.tasks_of(name)) {
            receivers.extend($out.emit_direct("direct", tasks[$key as usize % tasks.len()], tuple)?);
        }
        for receiver in receivers {
            $out.emit_on("sent", ($task.id(), receiver, $number))?;
        }
    }};
}

fn topology(nodes: &[Node], random: &mut fastrand::Rng) -> Topology {
    let mut topology = Topology::builder("random");
    let fields = ["key", "number", "worker"];
    for (position, node) in nodes.iter().enumerate() {
        let direct: Vec<_> = (0..nodes.len())
            .filter(|&other| nodes[other].inputs.contains(&(position, Grouping::Direct)))
            .map(name)
            .collect();
        let executors = random.usize(1..=node.tasks);
        if node.inputs.is_empty() {
            let open = move |task: &Task| {
                let (task, direct, mut number) = (task.clone(), direct.clone(), 0u64);
                spout(move |out| {
                    pass_on!(out, task, direct, number, number % KEYS);
                    Ok(if number == PER_SPOUT { Next::Done } else { Next::More })
                })
            };
            let spout = topology.spout(name(position), executors, open).tasks(node.tasks);
            spout.emits(fields).emits_direct("direct", fields).emits_on("sent", ["from", "to", "number"]);
        } else {
            let open = move |task: &Task| {
                let (task, direct, mut number) = (task.clone(), direct.clone(), 0u64);
                bolt(move |input, out| {
                    let (key, their_number, worker): (u64, u64, usize) = input.row()?;
                    let ends = (input.source_task(), task.id(), their_number);
                    out.emit_on("got", (ends, input.source_component(), task.index(), key, worker, task.worker()))?;
                    pass_on!(out, task, direct, number, key);
                    Ok(())
                })
            };
            let bolt = topology
                .bolt(name(position), executors, open)
                .tasks(node.tasks)
                .emits(fields)
                .emits_direct("direct", fields);
            let bolt = bolt
                .emits_on("sent", ["from", "to", "number"])
                .emits_on("got", ["ends", "source", "task", "key", "from", "to"]);
            node.inputs.iter().fold(bolt, |bolt, &(source, grouping)| match grouping {
                Grouping::Shuffle => bolt.shuffle(name(source)),
                Grouping::None => bolt.none(name(source)),
                Grouping::Local => bolt.local_or_shuffle(name(source)),
                Grouping::Fields => bolt.fields(name(source), ["key"]),
                Grouping::PartialKey => bolt.partial_key(name(source), ["key"]),
                Grouping::All => bolt.all(name(source)),
                Grouping::Global => bolt.global(name(source)),
                Grouping::Direct => bolt.direct((name(source), "direct")),
                Grouping::Custom => {
                    bolt.custom(name(source), |tuple, tasks| Ok(vec![tasks[tuple.get::<usize>("key")? % tasks.len()]]))
                }
            });
            topology.collect((name(position), "got"));
        }
        topology.collect((name(position), "sent"));
    }
    topology.build().unwrap()
}

struct Got {
    sender: TaskId,
    number: u64,
    task: usize,
    key: u64,
    workers: (usize, usize),
}

pub fn matches_the_model(run: Run, seed: u64) {
    let random = &mut fastrand::Rng::with_seed(seed);
    let (nodes, config) = (nodes(random), Config::default().workers(random.usize(1..=4)));
    let config = if random.bool() { config.threads(random.usize(1..=2)) } else { config };
    let report = run(&topology(&nodes, random), config).unwrap();
    let (mut model, mut sent, mut got) = (Vec::<Vec<u64>>::new(), Vec::new(), Vec::new());
    for (position, node) in nodes.iter().enumerate() {
        let mut keys = if node.inputs.is_empty() {
            Vec::from_iter((1..=PER_SPOUT).map(|number| number % KEYS)).repeat(node.tasks)
        } else {
            Vec::new()
        };
        for &(source, grouping) in &node.inputs {
            let expected = model[source].repeat(if grouping == Grouping::All { node.tasks } else { 1 });
            let arrivals = arrivals(&report, position, source, &mut got);
            assert_eq!(sorted(arrivals.iter().map(|got| got.key)), sorted(expected.clone()), "seed {seed}: {nodes:?}");
            assert!(
                obeys(grouping, node.tasks, &arrivals),
                "seed {seed}: {grouping:?} into node {position} of {nodes:?}"
            );
            keys.extend(expected);
        }
        model.push(keys);
        sent.extend(report.rows::<(TaskId, TaskId, u64)>((name(position), "sent")).unwrap());
    }
    assert_eq!(sorted(sent), sorted(got), "seed {seed}: `emit` named other tasks than got the tuple");
}

fn arrivals(report: &Report, node: usize, source: usize, all_ends: &mut Vec<(TaskId, TaskId, u64)>) -> Vec<Got> {
    let rows = report.rows::<((TaskId, TaskId, u64), &str, usize, u64, usize, usize)>((name(node), "got")).unwrap();
    let rows = rows.into_iter().filter(|row| row.1 == name(source)).inspect(|row| all_ends.push(row.0));
    rows.map(|((sender, _, number), _, task, key, from, to)| Got { sender, number, task, key, workers: (from, to) })
        .collect()
}

fn obeys(grouping: Grouping, tasks: usize, arrivals: &[Got]) -> bool {
    let (mut numbers, mut tasks_by_key) = (BTreeMap::<_, Vec<Vec<u64>>>::new(), BTreeMap::<_, BTreeSet<_>>::new());
    for got in arrivals {
        numbers.entry(got.sender).or_insert_with(|| vec![Vec::new(); tasks])[got.task].push(got.number);
        tasks_by_key.entry(got.key).or_default().insert(got.task);
    }
    let is_even = |by_task: &Vec<Vec<u64>>| by_task.iter().all(|a| by_task.iter().all(|b| a.len() <= b.len() + 1));
    let homes: BTreeSet<_> = arrivals.iter().map(|got| got.workers.1).collect();
    let is_ordered = numbers.values().flatten().all(|numbers| numbers.is_sorted_by(|a, b| a < b));
    is_ordered
        && match grouping {
            Grouping::Shuffle | Grouping::None => numbers.values().all(is_even),
            Grouping::Local => {
                arrivals.iter().all(|Got { workers: (from, to), .. }| from == to || !homes.contains(from))
            }
            Grouping::Fields => tasks_by_key.values().all(|tasks| tasks.len() == 1),
            Grouping::PartialKey => tasks_by_key.values().all(|tasks| tasks.len() <= 2),
            Grouping::All => numbers.values().all(|by_task| by_task.iter().all(|numbers| *numbers == by_task[0])),
            Grouping::Global => arrivals.iter().all(|got| got.task == 0),
            Grouping::Direct | Grouping::Custom => arrivals.iter().all(|got| got.task == got.key as usize % tasks),
        }
}
