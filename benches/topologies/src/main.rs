//! Whole topologies beside their peers. Every measurement is a process of its own, started by this one.

mod measure;
mod ours;
mod text;
mod timely_count;

use std::net::{TcpListener, TcpStream};
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};
use std::process::Command;

use clap::{Parser, Subcommand};
use harness::median;
use tuplewire::topology::Result;

use crate::measure::measure;
use crate::timely_count::Records;

/// Every figure is the median of so many runs, in which the contenders take turns.
const RUNS: usize = 3;

#[derive(Parser)]
struct Arguments {
    #[command(subcommand)]
    job: Option<Job>,
}

#[derive(Subcommand)]
enum Job {
    /// The word count beside timely and the shell, with and without tracking
    Throughput,
    /// 1 to 16 workers, and ten times the input
    Growth,
    /// Latency at 1,000 tuples a second, the cost of idling, and memory behind a slow bolt
    Pace,
    /// Beside Storm's local cluster, given the class path that `jvm/run` makes
    Storm { class_path: String },
    #[command(hide = true)]
    Count { tracking: String, files: Vec<PathBuf> },
    #[command(hide = true)]
    Timely { records: Records, process: usize, files: Vec<PathBuf> },
    #[command(hide = true)]
    Latency,
    #[command(hide = true)]
    Idle,
    #[command(hide = true)]
    Slow { seconds: u64 },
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

fn throughput(directory: &Path) -> Result<()> {
    let (files, words) = text::write(directory, 200)?;
    let shell = || {
        let mut command = Command::new("sh");
        command
            .args(["-c", r#"cat "$@" | tr -s '[:space:]' '\n' | sort | uniq -c"#, "sh"])
            .args(&files)
            .env("LC_ALL", "C");
        vec![command]
    };
    let timely = |records: &str| {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let sockets = [TcpStream::connect(listener.local_addr().unwrap()).unwrap(), listener.accept().unwrap().0];
        let commands = ["0", "1"].into_iter().zip(sockets).map(|(process, socket)| {
            let mut command = this(&["timely", records, process], &files);
            command.stdin(OwnedFd::from(socket));
            command
        });
        commands.collect()
    };
    let contenders: [(&str, &dyn Fn() -> Vec<Command>); 6] = [
        ("The `word_count` example", &|| vec![example(2, &files)]),
        ("The same job, untracked", &|| vec![this(&["count", "untracked"], &files)]),
        ("The same job, every line tracked", &|| vec![this(&["count", "tracked"], &files)]),
        ("timely with `String` records", &|| timely("strings")),
        ("timely with batches of bytes", &|| timely("batches")),
        ("`tr`, `sort` and `uniq -c`", &shell),
    ];
    let runs: Vec<_> = (0..RUNS).map(|_| contenders.map(|(_, commands)| measure(commands()))).collect();
    assert!(runs.iter().flatten().all(|run| run.first_column_sum() == words), "a contender has lost words");
    println!("| 200 MB, two processes | Million words a second | Time over the example's |\n|---|--:|--:|");
    for (index, (name, _)) in contenders.iter().enumerate() {
        let rate = median(runs.iter().map(|run| words as f64 / run[index].seconds / 1e6));
        println!("| {name} | {rate:.1} | {:.2} |", median(runs.iter().map(|run| run[index].seconds / run[0].seconds)));
    }
    Ok(())
}

fn growth(directory: &Path) -> Result<()> {
    println!("\n| Text, MB | Workers | Million words a second | Peak of the largest process, MB |\n|--:|--:|--:|--:|");
    let (files, words) = text::write(directory, 20)?;
    let cases = [(1, 2), (10, 2), (10, 1), (10, 4), (10, 8), (10, 16)];
    let run = |(copies, workers)| measure(vec![example(workers, &vec![files.clone(); copies].concat())]);
    let runs: Vec<_> = (0..RUNS).map(|_| cases.map(run)).collect();
    for (index, (copies, workers)) in cases.into_iter().enumerate() {
        let rate = median(runs.iter().map(|run| (words * copies as u64) as f64 / run[index].seconds / 1e6));
        let peak = median(runs.iter().map(|run| run[index].peaks.iter().copied().fold(0.0, f64::max)));
        println!("| {} | {workers} | {rate:.1} | {peak:.1} |", 20 * copies);
    }
    Ok(())
}

fn pace() -> Result<()> {
    print!("\n{}", measure(vec![this(&["latency"], &[])]).output);
    let idle = measure(vec![this(&["idle"], &[])]);
    println!("While idle, the busiest process takes {:.2}% of a core", 100.0 * idle.busiest_seconds / idle.seconds);
    for seconds in ["6", "60"] {
        let peak: f64 = measure(vec![this(&["slow", seconds], &[])]).peaks.iter().sum();
        println!("Behind a slow bolt for {seconds} s, all processes together peak at {peak:.1} MB");
    }
    Ok(())
}

fn storm(directory: &Path, class_path: &str) -> Result<()> {
    let (files, words) = text::write(directory, 200)?;
    println!("| Tuples | tuplewire, million words a second | Storm | Ratio | tuplewire, MB |\n|---|--:|--:|--:|--:|");
    for tracking in ["untracked", "tracked"] {
        let mut runs = Vec::new();
        for _ in 0..RUNS {
            let ours = measure(vec![this(&["count", tracking], &files)]);
            let mut java = Command::new("java");
            java.args(["-XX:+UseParallelGC", "-Xmx1g", "-cp", class_path, "bench.StormWordCount", tracking]);
            java.args(&files).current_dir(directory);
            let output = measure(vec![java]).output;
            let rate =
                output.lines().find_map(|line| line.strip_prefix("words a second: ")).ok_or("Storm gave no rate")?;
            runs.push([words as f64 / ours.seconds / 1e6, rate.parse::<f64>()? / 1e6, ours.peaks.iter().sum()]);
        }
        let [ours, theirs, peak] = [0, 1, 2].map(|column| median(runs.iter().map(|run| run[column])));
        let ratio = median(runs.iter().map(|[ours, theirs, _]| ours / theirs));
        println!("| {tracking} | {ours:.1} | {theirs:.2} | {ratio:.1} | {peak:.0} |");
    }
    Ok(())
}

fn main() -> Result<()> {
    let in_scratch = |job: &dyn Fn(&Path) -> Result<()>| job(tempfile::tempdir()?.path());
    match Arguments::parse().job {
        None => in_scratch(&throughput).and_then(|()| in_scratch(&growth)).and_then(|()| pace()),
        Some(Job::Throughput) => in_scratch(&throughput),
        Some(Job::Growth) => in_scratch(&growth),
        Some(Job::Pace) => pace(),
        Some(Job::Storm { class_path }) => in_scratch(&|directory| storm(directory, &class_path)),
        Some(Job::Count { tracking, files }) => ours::count(files, tracking == "tracked"),
        Some(Job::Timely { records, process, files }) => timely_count::run(records, process, files),
        Some(Job::Latency) => ours::latency(),
        Some(Job::Idle) => ours::idle(),
        Some(Job::Slow { seconds }) => ours::slow(seconds),
    }
}
