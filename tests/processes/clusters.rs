//! One launcher for each host.

use std::io::Write;
use std::net::TcpStream;

use rustix::process::Signal;
use tuplewire_tests::{assert_mentions, eventually};

use crate::hosts::{Hosts, secret_file};
use crate::program::{Program, address, scenario, signal, start};

fn host(hosts: &[String], index: usize, arguments: &str) -> Program {
    scenario(&format!("endless {arguments} --tuplewire-hosts {} --tuplewire-index {index}", hosts.join(",")))
}

#[test]
fn three_hosts_that_start_in_any_order_count_as_one_worker_does() {
    let (word_count, text) = (env!("CARGO_BIN_EXE_word_count"), concat!(env!("CARGO_MANIFEST_DIR"), "/../LICENSE"));
    let (hosts, (_file, secret)) = (Hosts::new(), secret_file("open sesame\r\n"));
    let mut programs = [2, 0, 1].map(|index| hosts.launch(index, &[word_count, text, &secret]));
    let alone = start(word_count, [text, "--workers=1"]).succeeds();
    assert_eq!(programs.each_mut().map(Program::succeeds), ["", &alone, ""]);
    assert_mentions(alone, ["1\tMIT\n"]);
}

#[test]
#[ignore = "needs `tcpdump`, and the right to make network namespaces"]
fn a_capture_has_no_word_of_the_input_unless_encryption_is_off() {
    let (word_count, text) = (env!("CARGO_BIN_EXE_word_count"), concat!(env!("CARGO_MANIFEST_DIR"), "/../LICENSE"));
    let (hosts, (_file, secret)) = (Hosts::new(), secret_file("open sesame"));
    let input = std::fs::read_to_string(text).unwrap();
    // A short one could be there by chance. The first bytes of a handshake say whose it is.
    let words: Vec<_> = input.split_whitespace().filter(|word| word.len() > 5 && *word != "tuplewire").collect();
    for flags in [&[][..], &["--tuplewire-encryption=false"]] {
        let command = ["tcpdump", "-i", "bridge0", "-Z", "root", "-n", "-l", "-A", "--immediate-mode", "tcp port 7400"];
        let capture = hosts.run(0, &command);
        capture.warns("listening on");
        let mut programs = [0, 1, 2].map(|index| hosts.launch(index, &[&[word_count, text, &secret], flags].concat()));
        assert_mentions(&programs.each_mut().map(Program::succeeds)[0], ["1\tMIT\n"]);
        let packets =
            eventually("the ends of the links", || Some(capture.stdout()).filter(|it| it.matches("[F").count() >= 6));
        let seen = words.iter().filter(|word| packets.contains(*word)).count();
        assert!(if flags.is_empty() { seen == 0 } else { seen > words.len() / 2 }, "{seen} of {}", words.len());
        assert!(!packets.contains("sesame"));
    }
}

#[test]
fn strays_do_not_disturb_and_one_hosts_signal_drains_all() {
    let (hosts, (_file, secret)) = ([address(), address()], secret_file("open-sesame"));
    let mut first = host(&hosts, 0, &secret);
    let silent: Vec<_> =
        (0..100).map(|_| eventually("the first host", || TcpStream::connect(&hosts[0]).ok())).collect();
    TcpStream::connect(&hosts[0]).unwrap().write_all(&[b'x'; 500]).unwrap();
    let (_other_file, other_secret) = secret_file("another");
    assert_mentions(host(&hosts, 1, &other_secret).fails(), ["workers 1 and 0 have different secrets"]);
    let mut second = host(&hosts, 1, &secret);
    let worker = second.number_after("flowing in");
    for listing in ["cmdline", "environ"] {
        assert!(
            !String::from_utf8_lossy(&std::fs::read(format!("/proc/{worker}/{listing}")).unwrap()).contains("sesame")
        );
    }
    signal(second.id(), Signal::TERM);
    drop((first.succeeds(), second.succeeds(), silent));
    assert_eq!(second.number_after("finishing after"), first.number_after("emitted"));
    assert_mentions(first.stderr(), ["refused a connection", "different secrets"]);
}

#[test]
fn different_schemas_are_refused_down_to_the_field_and_never_retried() {
    let hosts = [address(), address()];
    for mut program in [host(&hosts, 0, "--tuplewire-restarts 9"), host(&hosts, 1, "other-build")] {
        let report = program.fails();
        assert_mentions(&report, ["only worker 0: Reading.level: u32", "only worker 1: Reading.level: u64"]);
        assert_eq!((report.lines().count(), program.stdout()), (3, String::new()));
    }
}

#[test]
fn the_missing_are_named_after_the_deadline() {
    let hosts = [address(), address(), address()];
    let report = host(&hosts, 1, "--tuplewire-connect-timeout-secs 3").fails();
    assert_mentions(
        report,
        [
            &format!("worker 0 ({}): Connection refused", hosts[0]),
            &format!("worker 2 ({}): it did not connect", hosts[2]),
        ],
    );
}

#[test]
fn listening_beyond_loopback_needs_a_secret() {
    assert_mentions(host(&[address(), address()], 0, "--tuplewire-listen 0.0.0.0:0").fails(), ["needs a secret"]);
}

#[test]
fn the_hosts_come_back_together_after_one_loses_its_worker() {
    let hosts = [address(), address()];
    let [mut first, mut second] = [0, 1].map(|index| host(&hosts, index, "--tuplewire-restarts 5"));
    signal(second.number_after("flowing in"), Signal::KILL);
    eventually("tuples to flow again", || (second.stdout().matches("flowing in").count() == 2).then_some(()));
    signal(first.id(), Signal::TERM);
    drop((first.succeeds(), second.succeeds()));
    assert_mentions(first.stderr(), ["starting the workers again", "lost its connection to worker 1"]);
}

#[test]
fn a_signal_to_a_host_without_tasks_drains_all() {
    let hosts = [address(), address(), address()];
    let mut programs = [0, 1, 2].map(|index| host(&hosts, index, ""));
    programs[1].number_after("flowing in");
    signal(programs[2].id(), Signal::TERM);
    drop(programs.each_mut().map(Program::succeeds));
    assert_eq!(programs[1].number_after("finishing after"), programs[0].number_after("emitted"));
}

#[test]
fn a_peer_that_is_still_joining_others_is_not_taken_for_frozen() {
    let hosts = [address(), address(), address()];
    let timeouts = "--tuplewire-peer-timeout-secs 2 --tuplewire-connect-timeout-secs";
    let mut first = host(&hosts, 0, &format!("{timeouts} 60"));
    let _second = host(&hosts, 1, &format!("{timeouts} 60"));
    let astray = [hosts[0].clone(), address(), hosts[2].clone()];
    assert_mentions(host(&astray, 2, &format!("{timeouts} 5")).fails(), ["worker 1", "Connection refused"]);
    assert_mentions(first.fails(), ["lost its connection to worker 2"]);
}
