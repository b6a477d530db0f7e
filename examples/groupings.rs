//! Sends the same words through every grouping, and shows which of three tasks got each.

use tuplewire::topology::{
    Bolt, Collector, Config, Next, Result, Spout, SpoutCollector, Task, TaskId, Topology, Tuple,
};

const WORDS: [&str; 6] = ["ant", "bee", "ant", "crab", "ant", "bee"];
const GROUPINGS: [&str; 9] =
    ["shuffle", "none", "local_or_shuffle", "fields", "partial_key", "all", "global", "direct", "custom"];

struct Words(Task);

impl Spout for Words {
    fn next(&mut self, out: &mut SpoutCollector) -> Result<Next> {
        let last = self.0.tasks_of("direct").and_then(<[_]>::last).ok_or("there is no such bolt")?;
        for word in WORDS {
            out.emit((word,))?;
            out.emit_direct("addressed", *last, (word,))?;
        }
        Ok(Next::Done)
    }
}

struct Tell(usize);

impl Bolt for Tell {
    fn execute(&mut self, input: &Tuple, out: &mut Collector) -> Result<()> {
        out.emit((self.0, input.get::<&str>("word")?))?;
        Ok(())
    }
}

fn by_length(tuple: &Tuple, tasks: &[TaskId]) -> Result<Vec<TaskId>> {
    Ok(vec![tasks[tuple.get::<&str>("word")?.len() % tasks.len()]])
}

fn main() -> Result<()> {
    let mut topology = Topology::builder("groupings");
    topology.spout("words", 1, |task| Ok(Words(task.clone()))).emits(["word"]).emits_direct("addressed", ["word"]);
    for name in GROUPINGS {
        let bolt = topology.bolt(name, 3, |task| Ok(Tell(task.index()))).emits(["task", "word"]);
        match name {
            "shuffle" => bolt.shuffle("words"),
            "none" => bolt.none("words"),
            "local_or_shuffle" => bolt.local_or_shuffle("words"),
            "fields" => bolt.fields("words", ["word"]),
            "partial_key" => bolt.partial_key("words", ["word"]),
            "all" => bolt.all("words"),
            "global" => bolt.global("words"),
            "direct" => bolt.direct(("words", "addressed")),
            _ => bolt.custom("words", by_length),
        };
        topology.collect(name);
    }
    let report = topology.build()?.run(Config::default().workers(2))?;

    println!("{:<17} {:<25} {:<25} task 2", "grouping", "task 0", "task 1");
    for name in GROUPINGS {
        let rows = report.rows::<(usize, &str)>(name)?;
        let [a, b, c] =
            [0, 1, 2].map(|task| Vec::from_iter(rows.iter().filter(|row| row.0 == task).map(|row| row.1)).join(" "));
        println!("{name:<17} {a:<25} {b:<25} {c}");
    }
    Ok(())
}
