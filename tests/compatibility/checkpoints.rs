//! A stored checkpoint directory of format 1, and the output of its sink. Never change what is in `checkpoints/`.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use tuplewire::Registry;
use tuplewire::topology::{Config, FileSink, FileSpout, KeyedState, Report, Task, Topology};
use tuplewire_tests::{bolt, sorted};

const STORED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/compatibility/checkpoints");

/// A partition is named by its path, so that is relative to the package, where tests run.
const WORDS: &str = "compatibility/checkpoints/words.txt";

/// Counts the file's words and then `more`, of which one with a minus is removed. It emits each new count.
fn count(directory: &Path, tasks: usize, more: &[&'static str]) -> Report {
    let (mut topology, output) = (Topology::builder("pinned"), directory.join("output"));
    let rows = more.iter().map(|word| (word.trim_start_matches('-'), word.starts_with('-')));
    topology.spout("file", 1, |task| FileSpout::open(task, [WORDS])).emits(["word"]);
    topology.spout_of("more", rows).emits(["word", "is_removed"]);
    let open = |task: &Task| {
        let mut totals: KeyedState<String, u64> = task.keyed_state("totals")?;
        bolt(move |input, out| {
            let word: String = input.get("word")?;
            let total = totals.remove(&word)?.unwrap_or(0) + 1;
            if input.get("is_removed").unwrap_or(false) {
                return Ok(());
            }
            out.emit((&word, total))?;
            Ok(totals.insert(word, total).map(drop)?)
        })
    };
    topology.bolt("count", tasks, open).fields("file", ["word"]).fields("more", ["word"]).emits(["word", "total"]);
    let sink = move |task: &Task| FileSink::open(task, &output, |_, out| Ok(writeln!(out, "counted")?));
    topology.bolt("sink", 1, sink).shuffle("count");
    topology.collect("count");
    let config = Config::default().registry(Registry::builder().build().unwrap());
    topology.build().unwrap().run_local(config.checkpoints(directory.join("state"), Duration::from_secs(3600))).unwrap()
}

/// Each file's bytes, by its path below `root`.
fn tree(root: &Path, below: PathBuf) -> BTreeMap<PathBuf, Vec<u8>> {
    match root.join(&below).read_dir() {
        Ok(entries) => entries.flat_map(|entry| tree(root, below.join(entry.unwrap().file_name()))).collect(),
        Err(_) => [(below.clone(), std::fs::read(root.join(below)).unwrap())].into(),
    }
}

const EARLIER: [&str; 2] = ["a", "-b"];

#[test]
fn a_stored_checkpoint_resumes_with_any_number_of_tasks() {
    for tasks in [1, 2, 3] {
        let directory = tempfile::tempdir().unwrap();
        for (path, bytes) in tree(STORED.as_ref(), PathBuf::new()) {
            std::fs::create_dir_all(directory.path().join(&path).parent().unwrap()).unwrap();
            std::fs::write(directory.path().join(path), bytes).unwrap();
        }
        let report = count(directory.path(), tasks, &[&EARLIER[..], &["a", "b", "c", "z"]].concat());
        assert_eq!(report.resumed_epoch(), Some(2));
        assert_eq!(sorted(report.rows::<(&str, u64)>("count").unwrap()), [("a", 4), ("b", 1), ("c", 2), ("z", 2)]);
    }
}

#[test]
fn a_new_checkpoint_has_the_stored_layout() {
    let directory = tempfile::tempdir().unwrap();
    count(directory.path(), 2, &[]);
    count(directory.path(), 2, &EARLIER);
    // The order of a table's entries is random, and the checksums in a manifest follow it.
    let sizes = |root: &Path| {
        let files = ["state", "output"].into_iter().flat_map(|below| tree(root, below.into()));
        Vec::from_iter(files.map(|(path, bytes)| (bytes.len() * usize::from(!path.ends_with("checkpoint.tw")), path)))
    };
    assert_eq!(sizes(directory.path()), sizes(STORED.as_ref()));
}
