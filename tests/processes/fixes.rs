//! Each error of flags and clusters that offers a fix is provoked, and then the fix is tried.

use std::time::Duration;

use tuplewire::Settings;
use tuplewire::topology::{Config, Error, ErrorKind, Report, Running, Topology};
use tuplewire_tests::{assert_mentions, relay};

use crate::program::{address, start};

/// One host of a cluster, as a thread.
fn host(config: Config, hosts: &[String], index: usize, tasks: usize) -> Running {
    let mut topology = Topology::builder("fixes");
    topology.spout_of("source", [(1,)]).emits(["number"]);
    topology.bolt("last", tasks, |_| relay()).global("source").emits(["number"]);
    topology.collect("last");
    topology.build().unwrap().start_local(config.cluster(hosts, index)).unwrap()
}

#[track_caller]
fn assert_delivered<const N: usize>(hosts: [Running; N]) {
    let reports: [Result<Report, Error>; N] = hosts.map(Running::wait);
    assert_eq!(reports.map(Result::unwrap)[0].rows::<(i32,)>("last").unwrap(), [(1,)]);
}

#[test]
fn a_flag_is_mended() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let path = file.path().display();
    let run = |flags: &str| {
        let text = concat!(env!("CARGO_MANIFEST_DIR"), "/../LICENSE");
        start(env!("CARGO_BIN_EXE_word_count"), [text].into_iter().chain(flags.split(' ')))
    };
    let cases = [
        ("needs a value", "--tuplewire-threads", "--tuplewire-threads 1"),
        ("the nearest: `max_pending`", "--tuplewire-max-pendng=9", "--tuplewire-max_pending=9"),
        ("the nearest: `config`", &format!("--tuplewire-confg={path}"), &format!("--tuplewire-config={path}")),
    ];
    for (advice, mistake, fix) in cases {
        assert_mentions(run(mistake).fails(), [advice]);
        assert_mentions(run(fix).succeeds(), ["1\tMIT\n"]);
    }
}

#[test]
fn either_way_to_give_a_secret_allows_listening_beyond_loopback() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "open sesame").unwrap();
    let from_file = Settings::new().set("tuplewire.secret_file", file.path().display()).unwrap();
    let alone = |config: Config| host(config.listen("0.0.0.0:0"), &[address(), address()], 0, 1).wait().unwrap_err();
    assert_mentions(alone(Config::default()), ["`tuplewire.secret_file`", "`Config::secret`"]);
    for config in [Config::default().secret("open sesame"), Config::default().settings(from_file).unwrap()] {
        let error = alone(config.connect_timeout(Duration::from_secs(2)));
        assert_eq!(error.kind(), ErrorKind::MissingWorker, "it listens, and waits for its peer");
    }
}

#[test]
fn a_host_joins_once_it_has_the_same_secret() {
    let hosts = [address(), address()];
    let with_secret = |index, secret: &str| host(Config::default().secret(secret), &hosts, index, 1);
    let first = with_secret(0, "one");
    assert_mentions(with_secret(1, "another").wait().unwrap_err(), ["give every host the same one"]);
    assert_delivered([first, with_secret(1, "one")]);
}

#[test]
fn hosts_join_once_they_run_the_same_topology() {
    let with_tasks = |tasks: [usize; 2]| {
        let hosts = [address(), address()];
        [0, 1].map(|index| host(Config::default(), &hosts, index, tasks[index]))
    };
    for running in with_tasks([1, 2]) {
        assert_mentions(running.wait().unwrap_err(), ["run one build and config everywhere"]);
    }
    assert_delivered(with_tasks([2, 2]));
}

#[test]
fn hosts_join_once_they_have_the_same_list() {
    let hosts = [address(), address(), address()];
    let first = host(Config::default(), &hosts, 0, 1);
    let swapped = [hosts[1].clone(), hosts[0].clone(), hosts[2].clone()];
    let error = host(Config::default(), &swapped, 2, 1).wait().unwrap_err();
    assert_mentions(error, ["give every host the same list and its own index"]);
    drop(first);

    let hosts = [address(), address(), address()];
    assert_delivered([0, 1, 2].map(|index| host(Config::default(), &hosts, index, 1)));
}
