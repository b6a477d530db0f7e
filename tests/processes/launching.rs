//! What a worker takes from its launcher, and signals that come before any tuple.

use std::io::{PipeReader, Write};
use std::process::Command;

use rustix::process::Signal;
use tuplewire_tests::{assert_mentions, eventually};

use crate::program::{Program, address, is_alive, mishap, scenario, signal, start_with};

const MISHAP: &str = env!("CARGO_BIN_EXE_mishap");

fn piped(text: &str) -> PipeReader {
    let (reader, mut writer) = std::io::pipe().unwrap();
    writer.write_all(text.as_bytes()).unwrap();
    reader
}

/// Kills the worker of the first task, and drains the run once that task has come back.
fn restart_and_drain(program: &mut Program, first_task: &str, before_the_kill: impl FnOnce()) {
    let worker = program.number_after(first_task);
    before_the_kill();
    signal(worker, Signal::KILL);
    eventually("the restart", || (program.stdout().matches(first_task).count() == 2).then_some(()));
    signal(program.id(), Signal::TERM);
    assert!(program.succeeds().ends_with("drained true, failed 0\n"));
}

#[test]
fn rows_that_only_the_launcher_could_read_are_an_error() {
    let report = start_with(MISHAP, |command| command.arg("stdin").stdin(piped("one\ntwo\n"))).fails();
    assert_mentions(report, ["given 2 rows for `lines` in the launcher, but 0 in its worker", "`run_local`"]);
}

#[test]
fn a_worker_that_builds_another_topology_is_refused_with_the_difference() {
    assert_mentions(mishap("uneven").fails(), ["only the launcher: `source` has 1 tasks", "`source` has 2 tasks"]);
}

#[test]
fn settings_on_a_pipe_reach_the_workers_after_a_restart_too() {
    let settings = piped("tasks: 3\ntuplewire: {workers: 3, restarts: 1}");
    let mut program =
        start_with(MISHAP, |command| command.args(["settings", "--tuplewire-config=/dev/stdin"]).stdin(settings));
    restart_and_drain(&mut program, "task 0 of 3 in", || {});
}

#[test]
fn an_edit_of_the_settings_or_a_new_executable_changes_no_restart() {
    let directory = tempfile::tempdir().unwrap();
    let [settings, executable, newer] = ["settings", "program", "newer"].map(|name| directory.path().join(name));
    std::fs::write(&settings, "tasks: 3\ntuplewire.restarts: 1").unwrap();
    // A file that this process had open for writing could still be busy in the child of another test.
    assert!(Command::new("cp").arg(MISHAP).arg(&executable).status().unwrap().success());
    let mut program =
        start_with(&executable, |command| command.args(["settings", "--tuplewire-config"]).arg(&settings));
    restart_and_drain(&mut program, "task 0 of 3 in", || {
        std::fs::write(&settings, "tasks: [not even YAML").unwrap();
        std::fs::write(&newer, "not even a program").and_then(|()| std::fs::rename(&newer, &executable)).unwrap();
    });
}

#[test]
fn a_word_count_of_a_pipe_is_not_restarted_with_the_rest_of_its_input() {
    let (reader, mut writer) = std::io::pipe().unwrap();
    let arguments = ["/dev/stdin", "--tuplewire-restarts=3"];
    let mut program = start_with(env!("CARGO_BIN_EXE_word_count"), |command| command.args(arguments).stdin(reader));
    // More than a pipe holds, so some has been read.
    writer.write_all("some words\n".repeat(20_000).as_bytes()).unwrap();
    signal(program.workers()[1], Signal::KILL);
    drop(writer);
    assert_mentions(program.fails(), ["worker 1 died"]);
    assert_eq!(program.stdout(), "");
}

#[test]
fn a_signal_ends_a_run_whose_workers_are_still_setting_up() {
    for is_to_all in [false, true] {
        let mut program = mishap("slow-set-up --tuplewire-connect-timeout-secs 1000");
        eventually("the set-up", || (program.stdout().lines().count() == 2).then_some(()));
        let workers = program.workers();
        signal(program.id(), Signal::INT);
        workers.iter().filter(|_| is_to_all).for_each(|&worker| signal(worker, Signal::INT));
        assert!(program.succeeds().ends_with("drained true, failed 0\n"));
        assert!(!workers.into_iter().any(is_alive));
    }
}

#[test]
fn a_worker_that_is_stuck_in_its_set_up_is_named_and_killed() {
    let mut program = mishap("slow-set-up --tuplewire-connect-timeout-secs 5");
    let worker = program.number_after("setting up");
    assert!(program.fails().contains("did not reach `run` in 5s"));
    assert!(!is_alive(worker));
}

#[test]
fn a_signal_ends_the_wait_for_a_missing_host() {
    let hosts = [address(), address()];
    let flags =
        format!("--tuplewire-hosts {} --tuplewire-index 0 --tuplewire-connect-timeout-secs 1000", hosts.join(","));
    let mut program = mishap(&format!("settings {flags}"));
    eventually("the host", || std::net::TcpStream::connect(&hosts[0]).ok());
    signal(program.id(), Signal::TERM);
    assert_eq!(program.succeeds(), "drained true, failed 0\n");
}

#[test]
fn a_signal_ends_the_wait_before_a_restart() {
    let mut program = scenario("endless early --tuplewire-restarts 99");
    program.warns("again in 3.2s");
    signal(program.id(), Signal::INT);
    assert_eq!(program.succeeds(), "emitted 0\n");
}

#[test]
fn two_hosts_with_one_index_are_told_so() {
    let host = |hosts: &[String; 2], index: usize, listen: &str| {
        mishap(&format!(
            "settings --tuplewire-hosts {} --tuplewire-index {index} --tuplewire-listen {listen}",
            hosts.join(",")
        ))
    };
    for index in [0, 1] {
        let hosts = [address(), address()];
        // One may find the mistake by dialling itself, and be gone before the other has started.
        let programs = hosts.each_ref().map(|own| host(&hosts, index, own));
        let is_told = |program: &Program| program.stderr().contains(&format!("two hosts have the index {index}"));
        let told = eventually("the error", || programs.iter().position(is_told));
        programs.into_iter().nth(told).unwrap().fails();
    }
    let hosts = [address(), address()];
    let _first = host(&hosts, 0, &hosts[0]);
    eventually("the first host", || std::net::TcpStream::connect(&hosts[0]).ok());
    assert_mentions(host(&hosts, 0, &hosts[0]).fails(), ["perhaps a second host with the index 0"]);
}

#[test]
fn a_temporary_directory_that_is_too_long_for_a_socket_is_named() {
    let directory = tempfile::Builder::new().prefix(&"x".repeat(90)).tempdir().unwrap();
    let report = start_with(MISHAP, |command| command.arg("dropping").env("TMPDIR", directory.path())).fails();
    assert_mentions(report, ["xxxxxxxx", "set TMPDIR to a shorter path"]);
}

#[test]
fn the_memory_for_a_huge_tuple_is_given_back() {
    let program = mishap("huge");
    program.number_after("flowing in");
    let kilobytes = |worker: &u32| -> u64 {
        let status = std::fs::read_to_string(format!("/proc/{worker}/status")).unwrap();
        status
            .lines()
            .find_map(|line| line.strip_prefix("RssAnon:")?.trim_end_matches("kB").trim().parse().ok())
            .unwrap()
    };
    eventually("small workers", || program.workers().iter().all(|worker| kilobytes(worker) < 20_000).then_some(()));
}

#[test]
fn a_variable_that_is_not_utf8_is_named_and_not_taken_for_unset() {
    let value = <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(b"state-\xff");
    let report = start_with(MISHAP, |command| command.arg("dropping").env("TUPLEWIRE_CHECKPOINT_DIR", value)).fails();
    assert_mentions(report, ["`TUPLEWIRE_CHECKPOINT_DIR` is not UTF-8"]);
}
