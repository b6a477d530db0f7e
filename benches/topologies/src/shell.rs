//! The word count with a Python bolt, here and in Storm's local cluster.

use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use harness::median;
use tuplewire::multilang::ShellBolt;
use tuplewire::topology::{Config, Next, Result, SpoutCollector, Topology};

use crate::ours::{Count, Source};
use crate::{STORM_RUNS, storms_rate};

const SPLIT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/split.py");

const WARM_UP: Duration = Duration::from_secs(3);
const MEASURED: Duration = Duration::from_secs(15);

/// As in Storm, every line is tracked, and there are two children and one worker.
fn our_rate(files: &[PathBuf], python: &str) -> Result<f64> {
    let (mut topology, files, python) = (Topology::builder("shell"), files.to_vec(), python.to_owned());
    let open = move |index: usize| {
        let lines = Vec::from_iter(std::fs::read_to_string(&files[index])?.lines().map(str::to_owned));
        let mut numbers = (0..lines.len()).cycle();
        Ok(Source(move |out: &mut SpoutCollector| {
            out.emit_tracked(0, (&lines[numbers.next().ok_or("the text is empty")?],))?;
            Ok(Next::More)
        }))
    };
    topology.spout("lines", 2, move |task| open(task.index())).emits(["line"]);
    topology.bolt("split", 2, move |task| ShellBolt::spawn(task, [&python, SPLIT])).shuffle("lines").emits(["word"]);
    topology.bolt("count", 2, |_| Ok(Count::default())).fields("split", ["word"]);
    let running = topology.build()?.start_local(Config::default())?;
    let [before, after] = [WARM_UP, MEASURED].map(|time| {
        std::thread::sleep(time);
        running.report()
    });
    let words = after.components()["count"].executed - before.components()["count"].executed;
    Ok(words as f64 / (after.elapsed() - before.elapsed()).as_secs_f64())
}

pub fn compare(files: &[PathBuf], class_path: &str, python: &str) -> Result<()> {
    let mut runs = Vec::new();
    for _ in 0..STORM_RUNS {
        let mut java = Command::new("java");
        java.args([format!("-Dpython={python}"), format!("-Dsplit={SPLIT}")]);
        runs.push([our_rate(files, python)?, storms_rate(java, class_path, "tracked", files)?]);
    }
    let [ours, theirs] = [0, 1].map(|column| median(runs.iter().map(|run| run[column] / 1e3)));
    println!("| A pystorm bolt in tuplewire, thousand words a second | In Storm | Ratio |\n|--:|--:|--:|");
    println!("| {ours:.0} | {theirs:.0} | {:.2} |", ours / theirs);
    Ok(())
}
