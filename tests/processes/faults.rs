//! One machine: what ends a run, and what is left afterwards.

use std::collections::BTreeSet;
use std::os::unix::process::ExitStatusExt;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};
use tuplewire_tests::{assert_mentions, eventually};

use crate::program::{Program, has_executed, is_alive, scenario, signal};

/// The launcher, all its workers, and the one with the bolt.
fn flowing(arguments: &str) -> (Program, Vec<u32>, u32) {
    let program = scenario(&format!("endless {arguments} --tuplewire-workers 2"));
    let receiver = program.number_after("flowing in");
    let workers = program.workers();
    (program, workers, receiver)
}

#[test]
fn trouble_in_user_code_ends_in_one_report() {
    let troubles = [
        ("panic", ["task 0 of `receiver` failed", "panicked: the bolt gives up"]),
        ("error", ["task 0 of `receiver` failed", "the bolt refuses"]),
        ("exit", ["worker 1 died", "exit status: 3"]),
        ("early", ["ended before it reached `run`", "a worker's set-up fails"]),
    ];
    for (trouble, parts) in troubles {
        let report = scenario(&format!("endless {trouble} --tuplewire-workers 3")).fails();
        assert_mentions(&report, parts);
        assert_eq!(report.matches("panicked at").count(), usize::from(trouble == "panic"), "{report}");
    }
}

#[test]
fn a_killed_or_frozen_worker_is_named_and_no_process_is_left() {
    for (blow, parts) in [(Signal::KILL, ["worker 1 died", "SIGKILL"]), (Signal::STOP, ["worker 1 ", "frozen"])] {
        let (mut program, workers, receiver) = flowing("--tuplewire-peer-timeout-secs 3");
        signal(receiver, blow);
        let report = program.fails();
        assert_mentions(&report, parts);
        assert!(report.lines().count() == 1 && !program.stdout().contains("finishing"), "{report}");
        assert!(workers.len() == 2 && !workers.into_iter().any(is_alive));
    }
}

#[test]
fn workers_die_with_their_launcher_even_when_stopped() {
    let (program, workers, receiver) = flowing("");
    signal(receiver, Signal::STOP);
    signal(program.id(), Signal::KILL);
    eventually("the workers' end", || (!workers.iter().copied().any(is_alive)).then_some(()));
}

#[test]
fn a_signal_drains_every_tuple_and_runs_finish() {
    for (request, to_all) in [(Signal::TERM, false), (Signal::INT, true)] {
        let (mut program, workers, _) = flowing("");
        workers.into_iter().filter(|_| to_all).chain([program.id()]).for_each(|process| signal(process, request));
        program.succeeds();
        assert_eq!(program.number_after("finishing after"), program.number_after("emitted"));
    }
}

#[test]
fn a_second_signal_exits_at_once() {
    let (mut program, workers, _) = flowing("hang");
    signal(program.id(), Signal::INT);
    program.number_after("finishing after");
    signal(program.id(), Signal::INT);
    assert_eq!(program.end().signal(), Some(2));
    eventually("the workers' end", || (!workers.iter().copied().any(is_alive)).then_some(()));
}

#[test]
fn restarts_back_off_and_run_out() {
    let report = scenario("endless error --tuplewire-workers 2 --tuplewire-restarts 2").fails();
    assert_mentions(&report, ["again in 100ms", "again in 200ms"]);
    assert_eq!(report.matches("the bolt refuses").count(), 3, "{report}");
}

#[test]
fn a_second_run_points_to_run_local() {
    assert_mentions(scenario("twice").fails(), ["works once", "run_local"]);
}

#[test]
fn every_input_is_processed_after_a_kill_at_a_random_moment() {
    let mut random = fastrand::Rng::with_seed(1);
    for round in 0..50 {
        let directory = tempfile::tempdir().unwrap();
        let processed = || std::fs::read(directory.path().join("processed")).unwrap_or_default();
        let mut program =
            scenario(&format!("resumable {} --tuplewire-workers 3 --tuplewire-restarts 1", directory.path().display()));
        let moment = random.usize(0..2200).saturating_sub(200);
        let workers = eventually("the moment", || {
            Some(program.workers()).filter(|workers| workers.len() == 3 && processed().len() / 8 >= moment)
        });
        signal(workers[random.usize(..3)], Signal::KILL);
        std::fs::write(directory.path().join("end"), "").unwrap();
        assert_eq!(program.succeeds(), "restarts 1\n", "round {round}");
        let numbers: BTreeSet<_> = processed().as_chunks().0.iter().copied().map(u64::from_le_bytes).collect();
        assert!(numbers.into_iter().eq(0..2000), "round {round}");
    }
}

/// A pause within the peer timeout only delays the run. After a longer one the workers are started again.
#[test]
fn no_acked_tuple_is_lost_through_random_kills_and_pauses() {
    let mut random = fastrand::Rng::with_seed(2);
    for round in 0..std::env::var("FAULT_ROUNDS").map_or(8, |rounds| rounds.parse().unwrap()) {
        let directory = tempfile::tempdir().unwrap();
        let processed = || std::fs::read(directory.path().join("processed")).unwrap_or_default();
        // A worker that is frozen in its set-up is given the connect timeout.
        let timeouts = "--tuplewire-peer-timeout-secs 1 --tuplewire-connect-timeout-secs 5";
        let flags = format!("--tuplewire-workers 3 --tuplewire-restarts 20 {timeouts}");
        let mut program = scenario(&format!("resumable {} {flags}", directory.path().display()));
        for moment in tuplewire_tests::sorted([(); 3].map(|()| random.usize(1..2000))) {
            let workers = eventually("the moment", || {
                let workers = Vec::from_iter(program.workers().into_iter().filter(|&worker| has_executed(worker)));
                (workers.len() == 3 && processed().len() / 8 >= moment).then_some(workers)
            });
            let worker = workers[random.usize(..3)];
            // It may have ended for the last fault.
            let strike = |blow| _ = kill_process(Pid::from_raw(worker as i32).unwrap(), blow);
            match random.u8(0..6) {
                0..3 => strike(Signal::KILL),
                3..5 => {
                    strike(Signal::STOP);
                    std::thread::sleep(Duration::from_millis(random.u64(0..600)));
                    strike(Signal::CONT);
                }
                _ => {
                    strike(Signal::STOP);
                    eventually("the frozen worker's end", || (!is_alive(worker)).then_some(()));
                }
            }
        }
        std::fs::write(directory.path().join("end"), "").unwrap();
        println!("round {round}: {}{}", program.succeeds(), program.stderr());
        let numbers: BTreeSet<_> = processed().as_chunks().0.iter().copied().map(u64::from_le_bytes).collect();
        assert!(numbers.into_iter().eq(0..2000), "round {round}");
    }
}
