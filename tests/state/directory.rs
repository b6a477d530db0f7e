//! What happens to the files, and what happens without them.

use std::fs;
use std::path::Path;

use tuplewire::stream::StreamWriter;
use tuplewire::topology::{Config, Next, Topology};
use tuplewire::{Registry, Settings};
use tuplewire_tests::{assert_mentions, eventually, spout};

use crate::{NEVER, OFTEN, config, entries, files, store};

fn set(directory: &Path, keys: std::ops::Range<u32>, value: u8) {
    store(config(directory, NEVER), 1, keys.map(|key| (key, Some(value))).collect()).unwrap();
}

#[test]
fn damage_to_any_file_gives_a_whole_checkpoint_or_an_error_that_names_the_file() {
    type Harm = fn(&Path, Vec<u8>) -> std::io::Result<()>;
    let harms: [Harm; 4] = [
        |path, _| fs::remove_file(path),
        |path, _| fs::write(path, ""),
        |path, bytes| fs::write(path, &bytes[..bytes.len() - 1]),
        |path, mut bytes| {
            let middle = bytes.len() / 2;
            bytes[middle] ^= 1;
            fs::write(path, bytes)
        },
    ];
    let outcomes = [
        ("commit.lock", Some(2)),
        ("epoch-0000000001/checkpoint.tw", Some(2)),
        ("epoch-0000000001/task-1-state-0.tw", None),
        ("epoch-0000000002/checkpoint.tw", Some(1)),
        ("epoch-0000000002/task-1-state-0.tw", Some(1)),
        ("latest.tw", Some(2)),
        ("run.lock", Some(2)),
    ];
    for ((name, epoch), harm) in outcomes.into_iter().flat_map(|outcome| harms.map(|harm| (outcome, harm))) {
        let directory = tempfile::tempdir().unwrap();
        set(directory.path(), 0..100, 1);
        set(directory.path(), 0..1, 2);
        assert_eq!(files(directory.path()), outcomes.map(|(name, _)| directory.path().join(name)));
        let path = directory.path().join(name);
        harm(&path, [fs::read(&path).unwrap(), vec![0; usize::from(name.ends_with("lock"))]].concat()).unwrap();
        let outcome = store::<u32, u8>(config(&directory, NEVER), 1, Vec::new());
        let Some(epoch) = epoch else {
            assert_mentions(outcome.unwrap_err(), ["no checkpoint is complete", name]);
            continue;
        };
        assert_eq!(outcome.as_ref().unwrap().resumed_epoch(), Some(epoch), "{name}");
        assert_eq!(entries::<u32, u8>(outcome)[..2], [(0, epoch as u8), (1, 1)]);
    }
}

#[test]
fn a_checkpoint_that_has_gone_whole_is_missed() {
    let directory = tempfile::tempdir().unwrap();
    set(directory.path(), 0..1, 1);
    fs::remove_dir_all(directory.path().join("epoch-0000000001")).unwrap();
    let error = store::<u32, u8>(config(&directory, NEVER), 1, Vec::new()).unwrap_err();
    assert_mentions(error, ["epoch-0000000001/checkpoint.tw is missing", "to start from nothing"]);
}

#[test]
fn a_later_format_is_refused_and_not_passed_over() {
    let directory = tempfile::tempdir().unwrap();
    set(directory.path(), 0..1, 1);
    set(directory.path(), 0..1, 2);
    let file = fs::File::create(directory.path().join("epoch-0000000002/checkpoint.tw")).unwrap();
    StreamWriter::new(file, &Registry::builder().build().unwrap()).write(&2u32).unwrap();
    let error = store::<u32, u8>(config(&directory, NEVER), 1, Vec::new()).unwrap_err();
    assert_mentions(error, ["checkpoint format 2", "upgrade tuplewire"]);
}

#[test]
fn the_files_follow_the_state_and_not_its_age() {
    let directory = tempfile::tempdir().unwrap();
    let bytes = || files(directory.path()).iter().map(|file| file.metadata().unwrap().len()).sum::<u64>();
    fs::write(directory.path().join("notes.tw"), "mine").unwrap();
    set(directory.path(), 0..20_000, 0);
    let whole = bytes();
    for run in 1..60 {
        set(directory.path(), 0..2000, run);
        assert!(if run == 1 { bytes() < whole * 5 / 4 } else { bytes() < whole * 7 / 2 }, "run {run}");
    }
    for run in 0..140 {
        set(directory.path(), 0..1, run);
        assert!(files(directory.path()).len() <= 128 + 7);
    }
    for _ in 0..2 {
        store(config(&directory, NEVER), 1, (1..20_000u32).map(|key| (key, None::<u8>)).collect()).unwrap();
    }
    assert!(bytes() < whole / 10 && directory.path().join("notes.tw").exists());
}

#[test]
fn two_runs_cannot_share_a_directory() {
    let (directory, mut topology) = (tempfile::tempdir().unwrap(), Topology::builder("idle"));
    topology.spout("idle", 1, |_| spout(|_| Ok(Next::Idle)));
    let topology = topology.build().unwrap();
    let first = topology.start_local(config(&directory, OFTEN)).unwrap();
    eventually("a checkpoint", || first.report().committed_epoch());
    let refusal = topology.run_local(config(&directory, OFTEN).restarts(9)).unwrap_err();
    assert_mentions(refusal, ["another run is using", &directory.path().display().to_string()]);
    let last = first.stop().unwrap().committed_epoch();
    let second = topology.start_local(config(&directory, OFTEN)).unwrap();
    assert_eq!(eventually("the start", || second.report().resumed_epoch()), last.unwrap());
}

#[test]
fn settings_that_cannot_work_are_refused() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let run = |config| store::<u8, u8>(config, 1, Vec::new()).unwrap_err();
    assert_mentions(run(config(file.path(), NEVER)), ["cannot use", "for checkpoints"]);
    assert_mentions(run(config("", NEVER)), ["empty path"]);
    assert_mentions(run(config(file.path(), std::time::Duration::ZERO)), ["above zero", "checkpoint interval"]);
    let settings = Settings::from_yaml("tuplewire.checkpoint_secs: 0.5").unwrap();
    assert_mentions(run(Config::default().settings(settings).unwrap()), ["set `tuplewire.checkpoint_dir` too"]);
}

#[test]
fn a_run_keeps_its_directory_between_two_attempts() {
    let (directory, mut topology) = (tempfile::tempdir().unwrap(), Topology::builder("failing"));
    topology.spout("failing", 1, |_| spout(|_| Err("always".into())));
    let first = topology.build().unwrap().start_local(config(&directory, NEVER).restarts(99)).unwrap();
    eventually("a restart", || (first.report().restarts() > 0).then_some(()));
    assert_mentions(store::<u8, u8>(config(&directory, NEVER), 1, Vec::new()).unwrap_err(), ["another run is using"]);
}
