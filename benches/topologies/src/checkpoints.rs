//! What checkpoints cost, beside the same jobs without them.

use std::path::{Path, PathBuf};
use std::process::Command;

use harness::median;
use tuplewire::topology::Result;

use crate::measure::{Measured, measure};

const RUNS: usize = 5;

/// On the disk that the build is on, since the system's temporary directory may be in memory.
fn directory() -> tempfile::TempDir {
    tempfile::tempdir_in(std::env::current_exe().unwrap().parent().unwrap()).unwrap()
}

pub fn word_count(example: impl Fn(&[PathBuf]) -> Command, files: &[PathBuf], words: u64) -> Result<()> {
    println!(
        "| Copies of the text | Million words a second | With a checkpoint each second | Cost |\n|--:|--:|--:|--:|"
    );
    for copies in [1, 5] {
        let run = |has_checkpoints| {
            let (mut command, state) = (example(&vec![files; copies].concat()), directory());
            if has_checkpoints {
                command.args(["--tuplewire-checkpoint-secs", "1", "--tuplewire-checkpoint-dir"]).arg(state.path());
            }
            let measured = measure(vec![command]);
            assert_eq!(measured.first_column_sum(), copies as u64 * words, "words are lost");
            (copies as u64 * words) as f64 / measured.seconds / 1e6
        };
        let runs: Vec<_> = (0..RUNS + 2).map(|_| [false, true].map(run)).collect();
        let [without, with] = [0, 1].map(|index| median(runs.iter().map(|run| run[index])));
        println!("| {copies} | {without:.1} | {with:.1} | {:.1}% |", 100.0 * (1.0 - with / without));
    }
    Ok(())
}

fn large_state(flags: &str, state: Option<&Path>) -> Measured {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.arg("large-state").args(flags.split_whitespace());
    command.args(state.iter().flat_map(|state| ["--checkpoints".as_ref(), state.as_os_str()]));
    measure(vec![command])
}

pub fn ten_million_keys() {
    let cases = [
        ("A plain `HashMap`", "--plain", false),
        ("`KeyedState`", "", false),
        ("With a checkpoint each second", "", true),
    ];
    let run = |(_, flag, has_checkpoints): (&str, &str, bool)| {
        let state = has_checkpoints.then(directory);
        let measured = large_state(&format!("{flag} --seconds 6"), state.as_ref().map(|state| state.path()));
        [measured.output.trim().parse::<f64>().unwrap() / 1e6, measured.peaks.iter().sum()]
    };
    let runs: Vec<_> = (0..RUNS).map(|_| cases.map(run)).collect();
    println!("\n| Ten million keys | Million changes a second | Peak of all processes, MB |\n|---|--:|--:|");
    for (index, (name, ..)) in cases.iter().enumerate() {
        let [rate, peak] = [0, 1].map(|column| median(runs.iter().map(|run| run[index][column])));
        println!("| {name} | {rate:.1} | {peak:.0} |");
    }
}

/// Short epochs age the state quickly.
pub fn restores() {
    println!("\n| Keys | Epochs | A run that only restores, s | Peak of all processes, MB |\n|--:|--:|--:|--:|");
    for (keys, seconds) in [(1_000_000, 1), (1_000_000, 30), (10_000_000, 1), (10_000_000, 4), (10_000_000, 30)] {
        let state = directory();
        large_state(&format!("--keys {keys} --seconds {seconds} --epoch-secs 0.05"), Some(state.path()));
        let names = state.path().read_dir().unwrap().map(|entry| entry.unwrap().file_name());
        let epochs = names.filter_map(|name| name.to_str()?.strip_prefix("epoch-")?.parse::<u64>().ok()).max().unwrap();
        let runs: Vec<_> = (0..RUNS).map(|_| large_state("", Some(state.path()))).collect();
        let (time, peak) =
            (median(runs.iter().map(|run| run.seconds)), median(runs.iter().map(|run| run.peaks.iter().sum())));
        println!("| {keys} | {epochs} | {time:.2} | {peak:.0} |");
    }
}
