//! The file spout and the file sink.

use std::fs;
use std::io::Write;
use std::path::Path;

use tuplewire::topology::{Config, FileSink, FileSpout, Result, Task, Topology};
use tuplewire_tests::{assert_mentions, sorted};

use crate::{NEVER, config, files, numbers, plain};

pub fn sink(task: &Task, directory: &Path) -> Result<FileSink> {
    FileSink::open(task, directory, |input, out| Ok(writeln!(out, "{}", input.get::<u64>(0)?)?))
}

/// No hidden file may be left.
pub fn written(directory: &Path) -> Vec<u64> {
    assert!(files(directory).iter().all(|file| file.file_name().unwrap().to_str().unwrap().starts_with("part-")));
    let text: String = files(directory).iter().map(|file| fs::read_to_string(file).unwrap()).collect();
    sorted(text.lines().map(|line| line.parse().unwrap()))
}

fn lines(paths: &[&Path], tasks: usize, config: Config) -> Result<Vec<String>> {
    let (mut topology, paths) = (Topology::builder("lines"), Vec::from_iter(paths.iter().map(|it| it.to_path_buf())));
    topology.spout("lines", tasks, move |task| FileSpout::open(task, &paths)).emits(["line"]);
    topology.collect("lines");
    Ok(sorted(topology.build()?.run_local(config)?.rows::<(String,)>("lines")?.into_iter().map(|(line,)| line)))
}

#[test]
fn lines_are_the_same_however_the_file_was_saved() {
    let file = tempfile::NamedTempFile::new().unwrap();
    for text in ["a\n\né b\n", "a\n\né b", "a\r\n\r\né b\r\n", "\u{feff}a\r\n\né b"] {
        fs::write(&file, text).unwrap();
        assert_eq!(lines(&[file.path()], 2, plain()).unwrap(), ["", "a", "é b"]);
    }
    fs::write(&file, b"\xff\xfea\0").unwrap();
    assert_mentions(lines(&[file.path()], 1, plain()).unwrap_err(), ["is not UTF-8 at byte 0"]);
    fs::write(&file, vec![b' '; (32 << 20) + 1]).unwrap();
    assert_mentions(lines(&[file.path()], 1, plain()).unwrap_err(), ["a line of more than 32 MiB"]);
}

#[test]
fn the_spout_goes_on_in_files_that_grow_and_refuses_those_that_change() {
    let directory = tempfile::tempdir().unwrap();
    let [one, other, state] = ["one", "other", "state"].map(|name| directory.path().join(name));
    let run = |paths: &[&Path], tasks| lines(paths, tasks, config(&state, NEVER));
    fs::write(&one, "a\n").and(fs::write(&other, "x\n".repeat(3000))).unwrap();
    assert_eq!(run(&[&one, &other, &one], 2).unwrap().len(), 3002);
    fs::write(&one, "a\nb\n").and(fs::write(&other, "x\n".repeat(3001))).unwrap();
    assert_eq!(run(&[&other, &one, &directory.path().join("./one")], 3).unwrap(), ["b", "b", "x"]);

    assert_mentions(run(&[&one, &one], 1).unwrap_err(), ["no task claims: the position of", "other"]);
    for text in ["a\n", "A\nb\nc\n"] {
        fs::write(&one, text).unwrap();
        assert_mentions(run(&[&one, &other, &one], 1).unwrap_err(), ["one: it is not the file of which", "4 bytes"]);
    }
    assert_mentions(run(&[Path::new("/dev/null")], 1).unwrap_err(), ["/dev/null: it is not a regular file"]);
}

fn write(output: &Path, end: u64, tasks: usize, config: Config) -> Result<()> {
    let (mut topology, output) = (Topology::builder("files"), output.to_owned());
    topology.spout("numbers", 1, move |task| numbers(task, end)).emits(["number"]);
    topology.bolt("files", tasks, move |task| sink(task, &output)).shuffle("numbers");
    Ok(topology.build()?.run_local(config).map(drop)?)
}

#[test]
fn the_sink_publishes_what_a_crash_has_left_committed_and_drops_the_rest() {
    let (state, output) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let (output, path) = (output.path(), |name| output.path().join(name));
    write(output, 10, 3, config(&state, NEVER)).unwrap();
    fs::rename(path("part-0000000001-2"), path(".part-0000000001-2")).unwrap();
    fs::create_dir(state.path().join("epoch-0000000002")).unwrap();
    fs::write(path(".part-0000000002-2"), "10\n").and(fs::write(path(".part-open2-0"), "11\n")).unwrap();
    write(output, 20, 2, config(&state, NEVER)).unwrap();
    assert!(written(output).into_iter().eq(0..20));
}

#[test]
fn the_sink_refuses_to_repeat_its_output() {
    let (state, output) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    for end in [10, 20] {
        write(output.path(), end, 1, config(&state, NEVER)).unwrap();
    }
    fs::remove_file(state.path().join("epoch-0000000002/checkpoint.tw")).unwrap();
    let error = write(output.path(), 20, 1, config(&state, NEVER)).unwrap_err();
    assert_mentions(error, ["resumes from epoch 1", "would repeat part-0000000002-0"]);
    assert_mentions(write(output.path(), 20, 1, plain()).unwrap_err(), ["from the beginning", "would repeat"]);
    assert!(written(output.path()).into_iter().eq(0..20));
}

#[test]
fn a_start_with_the_wrong_directory_removes_no_committed_output() {
    let [state, wrong, output] = [(); 3].map(|()| tempfile::tempdir().unwrap());
    write(output.path(), 10, 1, config(&state, NEVER)).unwrap();
    fs::rename(output.path().join("part-0000000001-0"), output.path().join(".part-0000000001-0")).unwrap();
    for config in [plain(), config(&wrong, NEVER)] {
        assert_mentions(write(output.path(), 10, 2, config).unwrap_err(), ["would repeat .part-0000000001-0"]);
    }
    write(output.path(), 10, 2, config(&state, NEVER)).unwrap();
    assert!(written(output.path()).into_iter().eq(0..10));
}

#[test]
fn a_line_gives_its_tuple_a_time() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let times = |text: &str| -> Result<Vec<(Option<i64>,)>> {
        fs::write(&file, text)?;
        let (mut topology, paths) = (Topology::builder("times"), [file.path().to_owned()]);
        let open = move |task: &Task| FileSpout::open(task, &paths).map(|it| it.event_time(|line| Ok(line.parse()?)));
        topology.spout("lines", 1, open).emits(["line"]).watermark_lag(std::time::Duration::ZERO);
        let time = || tuplewire_tests::bolt(|input, out| Ok(out.emit((input.time(),)).map(drop)?));
        topology.bolt("times", 1, move |_| time()).global("lines").emits(["time"]);
        topology.collect("times");
        Ok(topology.build()?.run_local(plain())?.rows("times")?)
    };
    assert_eq!(times("\u{feff}-5\r\n7").unwrap(), [(Some(-5),), (Some(7),)]);
    assert_mentions(times("1\nnoon\n").unwrap_err(), ["the line at byte 2 of", "has no time"]);
}

#[test]
fn the_sink_acks_nothing_that_a_crash_could_take_and_so_needs_checkpoints_for_tracked_tuples() {
    let run = |config: fn(&Path) -> Config| {
        let directory = tempfile::tempdir().unwrap();
        let (mut topology, output) = (Topology::builder("tracked"), directory.path().join("output"));
        topology.spout("source", 1, |_| tuplewire_tests::tracked(0..3)).emits(["number"]);
        topology.bolt("files", 1, move |task| sink(task, &output)).shuffle("source");
        let outcome = topology.build().unwrap().run_local(config(&directory.path().join("state")));
        outcome.map(|_| written(&directory.path().join("output")))
    };
    assert_mentions(
        run(|_| plain()).unwrap_err(),
        ["task 0 of `files`", "`tuplewire.checkpoint_dir`", "`tuplewire.tracking`"],
    );
    assert_eq!(run(|state| config(state, NEVER)).unwrap(), [0, 1, 2]);
    assert_eq!(run(|_| plain().tracking(false)).unwrap(), [0, 1, 2]);
}

#[test]
fn the_pieces_of_a_long_line_all_have_its_time() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, format!("1000 {}\n2000 end", "7 ".repeat(10_000))).unwrap();
    let (mut topology, path) = (Topology::builder("pieces"), file.path().to_owned());
    let open = move |task: &Task| {
        let spout = FileSpout::open(task, [&path])?.cut_long_lines();
        Ok(spout.event_time(|line| Ok(line.split(' ').next().unwrap().parse()?)))
    };
    topology.spout("lines", 1, open).emits(["line"]);
    let show = || tuplewire_tests::bolt(|input, out| Ok(out.emit((input.time().unwrap(),)).map(drop)?));
    topology.bolt("times", 1, move |_| show()).shuffle("lines").emits(["time"]);
    topology.collect("times");
    let report = topology.build().unwrap().run_local(plain()).unwrap();
    assert_eq!(report.rows::<(i64,)>("times").unwrap(), [(1000,), (1000,), (2000,)]);
}

#[test]
fn the_rest_of_a_line_that_grows_during_the_run_is_not_taken_for_a_line() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, "12").unwrap();
    let (mut topology, path) = (Topology::builder("growing"), file.path().to_owned());
    let open = move |task: &Task| {
        let mut writer = fs::File::options().append(true).open(&path)?;
        Ok(FileSpout::open(task, [&path])?.event_time(move |line| {
            if line == "12" {
                writer.write_all(b"34\n")?;
            }
            Ok(0)
        }))
    };
    topology.spout("lines", 1, open).emits(["line"]);
    topology.collect("lines");
    let report = topology.build().unwrap().run_local(plain()).unwrap();
    assert_eq!(report.rows::<(&str,)>("lines").unwrap(), [("12",)]);
}
