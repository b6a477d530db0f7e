//! The word count with checkpoints, through kills of any of its processes.

use std::path::{Path, PathBuf};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};
use tuplewire_tests::{assert_mentions, eventually, sorted};

use crate::program::{Program, address, has_executed, is_alive, signal, start};

const WORD_COUNT: &str = env!("CARGO_BIN_EXE_word_count");
const LINES: u64 = 60_000;

/// Two files of random words, and what the system's tools count in them.
struct Text {
    directory: tempfile::TempDir,
    counts: Vec<String>,
}

impl Text {
    fn new() -> Self {
        let (directory, mut random) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(0));
        let mut word = || format!("w{} ", random.u32(..1 << 16) >> random.u32(0..12));
        for name in ["one", "other"] {
            let text: String = (0..LINES / 2).map(|_| (0..6).map(|_| word()).collect::<String>() + "\n").collect();
            std::fs::write(directory.path().join(name), text).unwrap();
        }
        let script = r#"cat "$0/one" "$0/other" | tr -s ' \n' '\n\n' | LC_ALL=C sort | uniq -c"#;
        let counts = normalized(&start("sh", ["-c", script, directory.path().to_str().unwrap()]).succeeds());
        Self { directory, counts }
    }

    fn arguments(&self, state: &Path, more: &str) -> Vec<PathBuf> {
        let flags = format!("--tuplewire-checkpoint-secs 0.01 {more} --tuplewire-checkpoint-dir");
        let files = ["one", "other"].map(|name| self.directory.path().join(name));
        files.into_iter().chain(flags.split_whitespace().map(PathBuf::from)).chain([state.to_owned()]).collect()
    }

    fn count(&self, state: &Path, more: &str) -> Program {
        start(WORD_COUNT, self.arguments(state, more))
    }

    /// Runs to the end, from a checkpoint that has some of the lines.
    #[track_caller]
    fn resume(&self, state: &Path, more: &str) -> String {
        let mut program = self.count(state, more);
        assert!(normalized(&program.succeeds()) == self.counts, "the counts differ: {}", program.stderr());
        let summary = program.stderr().lines().last().unwrap().to_owned();
        assert_mentions(&summary, ["resumed from epoch"]);
        assert!(summary.split(' ').next().unwrap().parse::<u64>().unwrap() < LINES, "it has started again: {summary}");
        program.stderr()
    }
}

fn normalized(counts: &str) -> Vec<String> {
    sorted(counts.lines().map(|line| Vec::from_iter(line.split_whitespace()).join(" ")))
}

/// The directories of the committed epochs, the newest last.
fn committed(state: &Path) -> Vec<PathBuf> {
    let epochs = state.read_dir().into_iter().flatten().map(|entry| entry.unwrap().path());
    sorted(epochs.filter(|epoch| epoch.join("checkpoint.tw").exists()))
}

/// Waits for a checkpoint that has the position of a spout.
fn await_progress(state: &Path) {
    eventually("a checkpoint", || committed(state).pop().filter(|epoch| epoch.join("task-0-state-0.tw").exists()));
}

#[test]
fn counts_are_exact_through_random_kills_and_other_numbers_of_workers() {
    let (text, mut random, mut hits) = (Text::new(), fastrand::Rng::with_seed(3), 0);
    let rounds = std::env::var("FAULT_ROUNDS").map_or(6, |rounds| rounds.parse().unwrap());
    for _ in 0..rounds {
        let state = tempfile::tempdir().unwrap();
        for _ in 0..3 {
            let flags = format!("--workers={} --tuplewire-restarts {}", random.usize(1..=4), random.u8(0..=1));
            let program = text.count(state.path(), &flags);
            await_progress(state.path());
            // In all runs but the first, the early moments fall into the start and the restore.
            for _ in 0..2 {
                std::thread::sleep(Duration::from_millis(random.u64(0..150)));
                let workers = program.workers().into_iter().filter(|&worker| has_executed(worker));
                let victims = Vec::from_iter(workers.chain([program.id()]).filter(|&process| is_alive(process)));
                if let Some(&victim) = random.choice(&victims) {
                    hits += u32::from(kill_process(Pid::from_raw(victim as i32).unwrap(), Signal::KILL).is_ok());
                }
            }
        }
        text.resume(state.path(), &format!("--workers={}", random.usize(1..=4)));
    }
    println!("{hits} processes were killed in {rounds} rounds");
    assert!(hits >= rounds, "the kills have missed");
}

#[test]
fn hosts_share_a_directory_and_one_machine_can_go_on_from_it() {
    let (text, state, elsewhere) = (Text::new(), tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let cluster = |directories: [&Path; 2]| {
        let hosts = [address(), address()].join(",");
        [0, 1].map(|index| {
            text.count(directories[index], &format!("--tuplewire-hosts {hosts} --tuplewire-index {index}"))
        })
    };
    let [mut first, second] = cluster([state.path(); 2]);
    await_progress(state.path());
    signal(second.id(), Signal::KILL);
    first.end();
    for mut host in cluster([state.path(), elsewhere.path()]) {
        assert_mentions(host.fails(), ["is missing", "all hosts must see the same checkpoint directory"]);
    }
    text.resume(state.path(), "--workers=3");
}

#[test]
fn a_signal_takes_a_last_checkpoint_and_damage_to_that_is_warned_of() {
    let (text, state) = (Text::new(), tempfile::tempdir().unwrap());
    let mut program = text.count(state.path(), "");
    await_progress(state.path());
    signal(program.id(), Signal::TERM);
    program.end();
    assert!(program.stdout().is_empty() == program.stderr().contains("run it again to go on"), "{}", program.stderr());
    let newest = committed(state.path()).pop().unwrap().join("task-0-state-0.tw");
    std::fs::write(&newest, "rot").unwrap();
    let damaged = format!("warning: {} is damaged", newest.display());
    assert_mentions(text.resume(state.path(), ""), [&damaged, "Resuming from the earlier checkpoint"]);
}

#[test]
fn a_write_that_fails_ends_the_run_and_harms_no_checkpoint() {
    let (text, state) = (Text::new(), tempfile::tempdir().unwrap());
    // Files may have 20 KiB, which the state soon passes. The signal is ignored, so that the write gets an error.
    let limited = ["-c", "trap '' XFSZ; ulimit -f 40; exec \"$@\"", "sh", WORD_COUNT].map(PathBuf::from);
    let first = text.count(state.path(), "");
    await_progress(state.path());
    drop(first);
    let error = start("sh", limited.into_iter().chain(text.arguments(state.path(), ""))).fails();
    assert_mentions(error, ["the checkpoint has failed: cannot write", "-state-0.tw", "File too large"]);
    assert!(!text.resume(state.path(), "").contains("warning"));
}

#[test]
fn the_examples_state_gains_a_field_and_is_migrated() {
    let state = tempfile::tempdir().unwrap();
    assert_eq!(
        start(env!("CARGO_BIN_EXE_saved_state_v1"), [state.path()]).succeeds(),
        "/: Visits { count: 2, seconds: 5 }\n/shop: Visits { count: 1, seconds: 9 }\n"
    );
    assert_eq!(
        start(env!("CARGO_BIN_EXE_saved_state_v2"), [state.path()]).succeeds(),
        "/: Visits { count: 3, millis: 5250, longest_millis: Some(250) }\n\
         /shop: Visits { count: 1, millis: 9000, longest_millis: None }\n"
    );
}

#[test]
fn a_spout_without_a_position_is_warned_of() {
    let state = tempfile::tempdir().unwrap();
    let program = crate::program::scenario(&format!("endless --tuplewire-checkpoint-dir {}", state.path().display()));
    assert_mentions(program.warns("keeps no position"), ["Task::positions"]);
}
