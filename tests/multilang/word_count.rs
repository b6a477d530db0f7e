//! One word count in many mixtures. In each, a child is killed in the middle of line 100, which is then replayed.
//!
//! `interop/storm/run` gives the tests that are ignored their libraries and Storm.

use std::collections::BTreeMap;
use std::process::Command;
use std::time::Duration;

use tuplewire::multilang::{ShellBolt, ShellSpout};
use tuplewire::topology::*;
use tuplewire_tests::assert_mentions;

use crate::SERVED;
use crate::program::{start, start_with};

const COMPONENTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../interop/storm/components");

struct Text {
    path: String,
    /// The child that makes this file is killed.
    marker: String,
    counts: BTreeMap<String, u64>,
    _directory: tempfile::TempDir,
}

impl Text {
    fn new() -> Self {
        let (directory, mut random) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(0));
        let [path, marker] = ["text", "marker"].map(|name| directory.path().join(name).display().to_string());
        let words = ["end", "\"quoted\"", "back\\slash", "naïve", "茶", "😀", "7", "null", "{", "be", "to"];
        let mut line =
            || Vec::from_iter((0..random.usize(2..8)).map(|_| *random.choice(&words).unwrap())).join(" ") + "\n";
        std::fs::write(&path, (0..300).map(|_| line()).collect::<String>()).unwrap();
        let counts =
            parse(&start("sh", ["-c", r#"tr -s ' \n' '\n\n' <"$0" | LC_ALL=C sort | uniq -c"#, &path]).succeeds());
        Self { path, marker, counts, _directory: directory }
    }
}

fn parse(counts: &str) -> BTreeMap<String, u64> {
    let pairs = counts.lines().filter_map(|line| line.trim_start().split_once(' '));
    pairs.map(|(count, word)| (word.to_owned(), count.parse().unwrap())).collect()
}

fn command(words: &[String]) -> Command {
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]).current_dir(COMPONENTS);
    command
}

/// The spout gets the text's path as its last argument, and the first bolt the marker's.
fn count(spout: &[&str], split: &[&str], count: &[&str]) {
    let text = Text::new();
    let words = |words: &[&str], last: &[&str]| Vec::from_iter(words.iter().chain(last).map(|word| word.to_string()));
    let (spout, split, count) = (words(spout, &[&text.path]), words(split, &[&text.marker]), words(count, &[]));
    let mut topology = Topology::builder("words");
    let lines = topology.spout("lines", 1, move |task| ShellSpout::spawn_command(task, command(&spout)));
    lines.emits(["number", "line"]).emits_on("acked", ["lines"]);
    topology
        .bolt("split", 2, move |task| ShellBolt::spawn_command(task, command(&split)))
        .shuffle("lines")
        .emits(["word", "place"]);
    let open = move |task: &Task| {
        ShellBolt::spawn_command(task, command(&count))?.restarts(0).typed_on::<u64>("totals", "total")
    };
    let totals = topology.bolt("count", 2, open).fields("split", ["word"]).tick_every(Duration::from_millis(20));
    totals.emits_on("totals", ["word", "total"]);
    topology.collect(("count", "totals")).collect(("lines", "acked"));

    let running = topology.build().unwrap().start_local(Config::default().workers(2)).unwrap();
    let waited = running.wait_for_rows(("lines", "acked"), 1, tuplewire_tests::PATIENCE);
    let report = running.stop().and_then(|report| waited.map(|_| report)).unwrap();
    assert_eq!(BTreeMap::from_iter(report.rows(("count", "totals")).unwrap()), text.counts);
    assert_mentions(report.components()["split"].first_error.as_ref().unwrap(), ["SIGKILL"]);
    assert!(report.components()["lines"].failed > 0);
}

#[test]
fn our_own_components_as_children() {
    count(&[SERVED, "lines"], &[SERVED, "split"], &[SERVED, "count"]);
}

#[test]
#[ignore = "needs Storm's libraries"]
fn a_storm_js_spout_a_pystorm_bolt_and_a_streamparse_bolt() {
    count(&["node", "lines.js"], &["python", "split_pystorm.py"], &["streamparse_run", "count_streamparse.Count"]);
}

#[test]
#[ignore = "needs Storm's libraries"]
fn a_pystorm_spout_and_a_storm_py_bolt() {
    count(&["python", "lines_pystorm.py"], &["python", "split_storm.py"], &[SERVED, "count"]);
}

#[test]
#[ignore = "needs Storm's libraries"]
fn a_storm_py_spout_and_a_storm_js_bolt() {
    count(&["python", "lines_storm.py"], &["node", "split.js"], &[SERVED, "count"]);
}

#[test]
#[ignore = "needs Storm"]
fn our_components_in_storms_local_cluster() {
    let (text, scratch) = (Text::new(), tempfile::tempdir().unwrap());
    let result = scratch.path().join("result");
    let mut storm = start_with("java", |java| {
        java.args(["-XX:TieredStopAtLevel=1", &format!("-Djava.io.tmpdir={}", scratch.path().display()), "ShellPeer"]);
        java.args([SERVED, &text.path, &text.marker]).arg(&result).current_dir(&scratch)
    });
    assert!(storm.end().success(), "{}{}", storm.stdout(), storm.stderr());
    assert_eq!(parse(&std::fs::read_to_string(result).unwrap()), text.counts);
    assert_mentions(storm.stdout(), ["a stray line", "a child has died"]);
}
