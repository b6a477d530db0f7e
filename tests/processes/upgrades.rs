//! Three hosts that are replaced one by one, while tuples flow.

use std::path::PathBuf;

use rustix::process::Signal;
use tuplewire_tests::{assert_mentions, eventually};

use crate::hosts::{Hosts, secret_file};
use crate::program::{Program, signal};

struct Cluster {
    members: Vec<Program>,
    /// Those that have left.
    former: Vec<Program>,
    hosts: Hosts,
    directory: tempfile::TempDir,
    secret: (tempfile::NamedTempFile, String),
}

impl Cluster {
    fn start() -> Self {
        let (hosts, directory, secret) = (Hosts::new(), tempfile::tempdir().unwrap(), secret_file("open-sesame"));
        let mut cluster = Self { members: Vec::new(), former: Vec::new(), hosts, directory, secret };
        cluster.members = (0..3).map(|index| cluster.launch(index, "first")).collect();
        cluster.await_flow([0; 3]);
        cluster
    }

    fn end(&self) -> PathBuf {
        self.directory.path().join("end")
    }

    /// No host may restart, so any failure shows.
    fn launch(&self, index: usize, build_and_flags: &str) -> Program {
        let (build, flags) = build_and_flags.split_once(' ').unwrap_or((build_and_flags, ""));
        let (end, state) = (self.end(), self.directory.path().join("state"));
        let command = format!(
            "{build} {} {} --tuplewire-checkpoint-dir {} --tuplewire-checkpoint-secs 0.1 --tuplewire-leave-on-sigterm true {flags}",
            end.display(),
            self.secret.1,
            state.display()
        );
        self.hosts.launch(
            index,
            &Vec::from_iter([env!("CARGO_BIN_EXE_upgrade")].into_iter().chain(command.split_whitespace())),
        )
    }

    fn flows(&self) -> [usize; 3] {
        std::array::from_fn(|index| self.members[index].stdout().matches("flowing").count())
    }

    fn await_flow(&self, before: [usize; 3]) {
        eventually("tuples on all hosts", || {
            self.flows().iter().zip(before).all(|(now, before)| *now > before).then_some(())
        });
    }

    fn remove(&mut self, index: usize) {
        // A service manager may signal the worker too.
        let workers = if index == 1 { self.members[index].workers() } else { Vec::new() };
        workers.into_iter().chain([self.members[index].id()]).for_each(|process| signal(process, Signal::TERM));
        self.members[index].succeeds();
    }

    fn replace(&mut self, index: usize, build_and_flags: &str) {
        let mut before = self.flows();
        before[index] = 0;
        let newcomer = self.launch(index, build_and_flags);
        self.former.push(std::mem::replace(&mut self.members[index], newcomer));
        self.await_flow(before);
    }

    /// Checks that each tuple was emitted once and counted once. Returns how many fields were dropped.
    fn finish(mut self) -> u32 {
        std::fs::write(self.end(), "").unwrap();
        self.members.iter_mut().for_each(|member| drop(member.succeeds()));
        let (first, all) = (&self.members[0], || self.members.iter().chain(&self.former));
        let rounds = first.number_after("rounds");
        let totals =
            ["aardvark", "butterfly", "crocodile", "dromedary", "elephant"].map(|user| first.number_after(user));
        assert_eq!(totals, [rounds; 5]);
        assert_eq!(all().map(|program| program.number_after("emitted")).sum::<u32>(), 5 * rounds + 3);
        assert!(all().all(|program| !program.stderr().contains("sesame")));
        all().map(|program| program.number_after("dropped")).sum()
    }
}

#[test]
fn every_host_gains_a_field_and_the_counts_are_exact() {
    let mut cluster = Cluster::start();
    for index in [2, 0, 1] {
        cluster.remove(index);
        cluster.replace(index, "grown --tuplewire-allow-field-loss true");
    }
    assert_mentions(cluster.former[2].stderr(), ["another host has left", "dropping `Click.referrer`"]);
    assert!(cluster.finish() > 0);
}

#[test]
fn newcomers_that_do_not_fit_are_refused_and_the_job_survives() {
    let (mut cluster, (_file, wrong_secret)) = (Cluster::start(), secret_file("another"));
    // The first host is dialed, and the last one dials.
    for index in [0, 2] {
        cluster.remove(index);
        for (newcomer, refusal) in [
            ("broken", &format!("only worker {index}: Click.page: String")[..]),
            ("grown", "set `tuplewire.allow_field_loss`"),
            ("other-key --tuplewire-allow-field-loss true", "in the key of a grouping"),
            ("first --tuplewire-parallelism count=4", "`count` has 4 tasks"),
            ("unopenable", "it cannot open"),
            ("other-state", "the keyed state `sums`"),
            (&format!("first {wrong_secret} --tuplewire-connect-timeout-secs 3"), "different secrets"),
        ] {
            assert_mentions(cluster.launch(index, newcomer).fails(), [refusal]);
        }
        cluster.replace(index, "first");
    }
    assert_mentions(cluster.members[1].stderr(), ["refused a connection", "Click.page: String"]);
    assert_eq!(cluster.finish(), 0);
}

#[test]
fn ctrl_c_still_ends_the_run_on_all_hosts() {
    let mut cluster = Cluster::start();
    signal(cluster.members[1].id(), Signal::INT);
    cluster.members.iter_mut().for_each(|member| drop(member.succeeds()));
}

#[test]
fn a_newcomer_with_a_wrong_index_ends_no_other_host() {
    let mut cluster = Cluster::start();
    cluster.remove(0);
    // With the right list it would dial itself, and could be gone before the others have met it.
    let [own, second, third] = [0, 1, 2].map(|index| cluster.hosts.address(index));
    let flags = format!("--tuplewire-hosts {},{second},{third} --tuplewire-listen {own}", tuplewire_tests::address());
    let astray = cluster.launch(0, &format!("first --tuplewire-index 1 {flags}"));
    cluster.members[1].warns("two hosts have the index 1");
    drop(astray);
    cluster.replace(0, "first");
    cluster.finish();
}

#[test]
fn hosts_that_all_get_sigterm_all_say_that_they_were_stopped() {
    let mut cluster = Cluster::start();
    cluster.members.iter().for_each(|member| signal(member.id(), Signal::TERM));
    cluster.members.iter_mut().for_each(|member| assert_mentions(member.succeeds(), ["drained true"]));
}

#[test]
fn a_first_host_that_returns_without_its_checkpoints_ends_no_other_host() {
    let mut cluster = Cluster::start();
    let first_epoch = cluster.directory.path().join("state/epoch-0000000001");
    eventually("later checkpoints", || (!first_epoch.exists()).then_some(()));
    cluster.remove(0);
    let empty = cluster.directory.path().join("not-mounted");
    cluster.launch(0, &format!("first --tuplewire-checkpoint-dir {}", empty.display())).fails();
    cluster.replace(0, "first");
    cluster.finish();
}
