//! NEXMark's queries 5, 8 and 11, beside Flink. Both engines take a checkpoint each second.

mod events;
mod queries;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use clap::Parser;
use harness::median;
use tuplewire::topology::{Config, Result};

use crate::queries::Query;

const RUNS: usize = 3;

#[derive(Parser)]
enum Job {
    /// Runs both engines, given the class path that `nexmark/run` makes
    Compare { class_path: String },
    #[command(hide = true)]
    Ours { query: Query, events: PathBuf, passes: u64, checkpoints: PathBuf, parallelism: usize },
}

/// The seconds of each run, and its results' number and digest.
fn outcomes(command: &mut Command) -> Result<Vec<(f64, String)>> {
    let output = command.stderr(Stdio::inherit()).output()?;
    assert!(output.status.success(), "{command:?} has failed");
    let lines = String::from_utf8(output.stdout)?;
    lines
        .lines()
        .filter_map(|line| line.split_once(' '))
        .map(|(time, rest)| Ok((time.parse()?, rest.to_owned())))
        .collect()
}

fn compare(class_path: &str, directory: &Path) -> Result<()> {
    let events = directory.join("events");
    events::write(&events)?;
    println!(
        "| Query | Million events | Results | tuplewire, parallelism 1 | 2 | Flink, 1 | 2 | Ratio of the better |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|--:|");
    for (query, passes) in [("q5", 20), ("q8", 200), ("q11", 30)] {
        let arguments = [query.into(), events.clone(), passes.to_string().into()];
        let ours = |parallelism: usize| -> Result<_> {
            let mut all = Vec::new();
            for _ in 0..RUNS {
                let (state, mut command) = (tempfile::tempdir_in(directory)?, Command::new(std::env::current_exe()?));
                all.extend(outcomes(
                    command.arg("ours").args(&arguments).arg(state.path()).arg(parallelism.to_string()),
                )?);
            }
            Ok(all)
        };
        let flink = |parallelism: usize| {
            let mut java = Command::new("java");
            java.args(["-XX:+UseParallelGC", "-Xms4g", "-Xmx4g", "-cp", class_path, "bench.Nexmark"]).args(&arguments);
            outcomes(java.arg(directory.join("flink")).args([parallelism, RUNS].map(|it| it.to_string())))
        };
        let all = [ours(1)?, ours(2)?, flink(1)?, flink(2)?];
        let results = &all[0][0].1;
        assert!(
            all.iter().all(|runs| runs.len() == RUNS && runs.iter().all(|run| run.1 == *results)),
            "they differ: {all:?}"
        );
        let millions = (passes * events::EVENTS) as f64 / 1e6;
        let [a, b, c, d] = all.each_ref().map(|runs| median(runs.iter().map(|(seconds, _)| millions / seconds)));
        let count = results.split(' ').next().unwrap_or_default();
        println!("| {query} | {millions} | {count} | {a:.1} | {b:.1} | {c:.2} | {d:.2} | {:.1} |", a.max(b) / c.max(d));
    }
    Ok(())
}

fn main() -> Result<()> {
    match Job::parse() {
        Job::Compare { class_path } => {
            // On the disk that the build is on, since the system's temporary directory may be in memory.
            let beside = std::env::current_exe()?.parent().ok_or("no directory")?.to_owned();
            compare(&class_path, tempfile::tempdir_in(beside)?.path())
        }
        Job::Ours { query, events, passes, checkpoints, parallelism } => queries::run(
            query,
            events,
            passes,
            parallelism,
            Config::default().workers(parallelism).checkpoints(checkpoints, Duration::from_secs(1)),
        ),
    }
}
