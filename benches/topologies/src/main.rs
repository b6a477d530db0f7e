//! Whole topologies beside their peers. Every measurement is a process of its own, started by this one.

mod checkpoints;
mod large_state;
#[path = "../../../examples/async_calls/src/look_up.rs"]
mod look_up;
mod measure;
mod ours;
mod shell;
mod text;
mod timely_count;

use std::net::{TcpListener, TcpStream};
use std::os::fd::OwnedFd;
use std::path::PathBuf;
use std::process::Command;

use clap::{Parser, Subcommand};
use harness::median;
use tuplewire::topology::Result;

use crate::measure::measure;
use crate::timely_count::Records;

/// Every figure is the median of so many runs, in which the contenders take turns.
const RUNS: usize = 7;

/// One of them takes most of a minute.
const STORM_RUNS: usize = 3;

/// The passes over the text that are timed beside Storm.
const STEADY_PASSES: usize = 5;

#[derive(Parser)]
struct Arguments {
    /// The text whose words are counted
    #[arg(long, global = true, default_value = "target/dictionaries.txt")]
    text: PathBuf,
    #[command(subcommand)]
    job: Option<Job>,
}

#[derive(Subcommand)]
enum Job {
    /// The word count beside timely, with and without tracking and encryption
    Throughput,
    /// 1 to 16 workers, and five times the input
    Growth,
    /// Latency at 1,000 tuples a second and of a lone async call, the cost of idling, and memory behind a slow bolt
    Pace,
    /// What checkpoints cost the word count and a large state, and the time of a restore
    Checkpoints,
    /// Beside Storm's local cluster, given the class path that `jvm/run` makes
    Storm { class_path: String },
    /// A pystorm bolt here and in Storm, given that class path and a Python that has pystorm
    Shell { class_path: String, python: String },
    #[command(hide = true)]
    Count { tracking: String, files: Vec<PathBuf> },
    #[command(hide = true)]
    Timely { records: Records, process: usize, files: Vec<PathBuf> },
    #[command(hide = true)]
    Latency,
    #[command(hide = true)]
    Call,
    #[command(hide = true)]
    Idle,
    #[command(hide = true)]
    Slow { seconds: u64 },
    #[command(hide = true)]
    LargeState(large_state::Arguments),
}

fn this(arguments: &[&str], files: &[PathBuf]) -> Command {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(arguments).args(files);
    command
}

fn example(workers: usize, files: &[PathBuf]) -> Command {
    let mut command = Command::new(std::env::current_exe().unwrap().with_file_name("word_count"));
    command.args(["--workers", &workers.to_string()]).args(files);
    command
}

fn throughput(files: &[PathBuf], words: u64) -> Result<()> {
    let timely = |records: &str| {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let sockets = [TcpStream::connect(listener.local_addr().unwrap()).unwrap(), listener.accept().unwrap().0];
        let commands = ["0", "1"].into_iter().zip(sockets).map(|(process, socket)| {
            let mut command = this(&["timely", records, process], files);
            command.stdin(OwnedFd::from(socket));
            command
        });
        commands.collect()
    };
    let encrypted = || {
        let mut command = example(2, files);
        command.arg("--tuplewire-encryption=true");
        vec![command]
    };
    let contenders: [(&str, &dyn Fn() -> Vec<Command>); 6] = [
        ("The ceiling: timely with batches of bytes", &|| timely("batches")),
        ("The same job in tuplewire", &|| vec![this(&["count", "untracked"], files)]),
        ("The same job, every line tracked", &|| vec![this(&["count", "tracked"], files)]),
        ("The `word_count` example", &|| vec![example(2, files)]),
        ("timely with `String` records", &|| timely("strings")),
        ("The `word_count` example, encrypted", &encrypted),
    ];
    let runs: Vec<_> = (0..RUNS).map(|_| contenders.map(|(_, commands)| measure(commands()))).collect();
    assert!(runs.iter().flatten().all(|run| run.first_column_sum() == words), "a contender has lost words");
    let rate = |index: usize| median(runs.iter().map(|run| words as f64 / run[index].seconds / 1e6));
    println!("| Two processes, {words} words | Million words a second | Share of the ceiling |\n|---|--:|--:|");
    for (index, (name, _)) in contenders.iter().enumerate() {
        println!("| {name} | {:.1} | {:.2} |", rate(index), rate(index) / rate(0));
    }
    println!("\nTracked keeps {:.2} of untracked.", rate(2) / rate(1));
    println!("Encryption costs the example {:.1}%.", 100.0 * (1.0 - rate(5) / rate(3)));
    Ok(())
}

fn growth(files: &[PathBuf], words: u64) -> Result<()> {
    println!(
        "\n| Copies of the text | Workers | Million words a second | Share of two workers' | Peak of the largest process, MB |"
    );
    println!("|--:|--:|--:|--:|--:|");
    let cases = [(1, 2), (1, 1), (1, 4), (1, 8), (1, 16), (5, 2)];
    let run = |(copies, workers)| measure(vec![example(workers, &vec![files; copies].concat())]);
    let runs: Vec<_> = (0..RUNS).map(|_| cases.map(run)).collect();
    let rate =
        |index: usize| median(runs.iter().map(|run| (words * cases[index].0 as u64) as f64 / run[index].seconds / 1e6));
    for (index, (copies, workers)) in cases.into_iter().enumerate() {
        let peak = median(runs.iter().map(|run| run[index].peaks.iter().copied().fold(0.0, f64::max)));
        println!("| {copies} | {workers} | {:.1} | {:.2} | {peak:.1} |", rate(index), rate(index) / rate(0));
    }
    Ok(())
}

fn pace() -> Result<()> {
    print!("\n{}", measure(vec![this(&["latency"], &[])]).output);
    print!("{}", measure(vec![this(&["call"], &[])]).output);
    let idle = measure(vec![this(&["idle"], &[])]);
    println!("While idle, the busiest process takes {:.2}% of a core", 100.0 * idle.busiest_seconds / idle.seconds);
    for seconds in ["3", "30"] {
        let peak: f64 = measure(vec![this(&["slow", seconds], &[])]).peaks.iter().sum();
        println!("Behind a slow bolt for {seconds} s, all processes together peak at {peak:.1} MB");
    }
    Ok(())
}

fn storms_rate(mut java: Command, class_path: &str, tracking: &str, files: &[PathBuf]) -> Result<f64> {
    let directory = tempfile::tempdir()?;
    java.args(["-XX:+UseParallelGC", "-Xmx1g", "-cp", class_path, "bench.StormWordCount", tracking]);
    java.args(files).current_dir(&directory);
    let output = measure(vec![java]).output;
    Ok(output.lines().find_map(|line| line.strip_prefix("words a second: ")).ok_or("Storm gave no rate")?.parse()?)
}

fn storm(files: &[PathBuf], words: u64, class_path: &str) -> Result<()> {
    println!("| Tuples | tuplewire, million words a second | Storm | Ratio | tuplewire, MB |\n|---|--:|--:|--:|--:|");
    for tracking in ["untracked", "tracked"] {
        let mut runs = Vec::new();
        for _ in 0..STORM_RUNS {
            // Storm's rate leaves out its start and its first pass over the text, so this one does too.
            let [once, often] = [1, 1 + STEADY_PASSES]
                .map(|passes| measure(vec![this(&["count", tracking], &vec![files; passes].concat())]));
            assert_eq!(often.first_column_sum(), (1 + STEADY_PASSES as u64) * words, "words are lost");
            let ours = (STEADY_PASSES as u64 * words) as f64 / (often.seconds - once.seconds);
            let theirs = storms_rate(Command::new("java"), class_path, tracking, files)?;
            runs.push([ours / 1e6, theirs / 1e6, often.peaks.iter().sum()]);
        }
        let [ours, theirs, peak] = [0, 1, 2].map(|column| median(runs.iter().map(|run| run[column])));
        let ratio = ours / theirs;
        println!("| {tracking} | {ours:.1} | {theirs:.2} | {ratio:.1} | {peak:.0} |");
    }
    Ok(())
}

fn main() -> Result<()> {
    let Arguments { text, job } = Arguments::parse();
    let with_text = |job: &dyn Fn(&[PathBuf], u64) -> Result<()>| {
        let directory = tempfile::tempdir()?;
        let (files, words) = text::halves(&text, directory.path())?;
        job(&files, words)
    };
    match job {
        None => with_text(&throughput).and_then(|()| with_text(&growth)).and_then(|()| pace()),
        Some(Job::Throughput) => with_text(&throughput),
        Some(Job::Growth) => with_text(&growth),
        Some(Job::Pace) => pace(),
        Some(Job::Checkpoints) => {
            with_text(&|files, words| checkpoints::word_count(|files| example(2, files), files, words))?;
            checkpoints::ten_million_keys();
            checkpoints::restores();
            Ok(())
        }
        Some(Job::LargeState(arguments)) => large_state::run(arguments),
        Some(Job::Storm { class_path }) => with_text(&|files, words| storm(files, words, &class_path)),
        Some(Job::Shell { class_path, python }) => with_text(&|files, _| shell::compare(files, &class_path, &python)),
        Some(Job::Count { tracking, files }) => ours::count(files, tracking == "tracked"),
        Some(Job::Timely { records, process, files }) => timely_count::run(records, process, files),
        Some(Job::Latency) => ours::latency(),
        Some(Job::Call) => ours::lone_call(),
        Some(Job::Idle) => ours::idle(),
        Some(Job::Slow { seconds }) => ours::slow(seconds),
    }
}
