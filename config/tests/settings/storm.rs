use std::process::Command;

use tuplewire_config::Settings;

use crate::{get, refusal};

#[test]
fn storms_zero_or_null_is_no_cap() {
    for value in ["0", "null", "", "'0'"] {
        assert_eq!(get(&format!("topology.max.spout.pending: {value}"), "tuplewire.max_pending"), Some(usize::MAX));
    }
    let set = Settings::new().set("topology.max.spout.pending", 0).unwrap();
    assert_eq!(set.get("tuplewire.max_pending").unwrap(), Some(usize::MAX));
    assert_eq!(get("topology.max.spout.pending: 7", "tuplewire.max_pending"), Some(7));
    assert_eq!(get("tuplewire.max_pending: 0", "tuplewire.max_pending"), Some(0));
    assert_eq!(get("topology.max.spout.pending: null\ntuplewire.max_pending: 7", "tuplewire.max_pending"), Some(7));
}

#[test]
fn no_ackers_is_no_tracking() {
    let tracking = |yaml: &str| get::<bool>(yaml, "tuplewire.tracking");
    let ackers = ["0", "2", "null"].map(|count| tracking(&format!("topology: {{acker.executors: {count}}}")));
    assert_eq!(ackers, [Some(false), Some(true), None]);
    assert_eq!(tracking("tuplewire.tracking: false\ntopology.acker.executors: 2"), Some(false));
    assert_eq!(get("topology.acker.executors: 2", "topology.acker.executors"), Some(2));
    let set = Settings::new().set("topology.acker.executors", 0).unwrap();
    assert_eq!(set.get("tuplewire.tracking").unwrap(), Some(false));
    refusal("topology.acker.executors: none", "`topology.acker.executors` cannot be \"none\"");
}

#[test]
fn hosts_win_over_storms_workers_and_not_over_ours() {
    for (key, workers) in [("topology.workers", None), ("tuplewire.workers", Some(1))] {
        let (line, hosts) = (format!("{key}: 1"), "tuplewire.hosts: [a:1, b:1, c:1]");
        for settings in [
            Settings::from_yaml(&format!("{line}\n{hosts}")),
            Settings::from_yaml(&line).unwrap().set("tuplewire.hosts", "a:1,b:1,c:1"),
            Settings::from_yaml(hosts).unwrap().set(key, 1),
        ] {
            assert_eq!(settings.unwrap().get::<u8>("tuplewire.workers").unwrap(), workers);
        }
    }
    assert_eq!(get("topology.workers: 4\ntuplewire.hosts: []", "tuplewire.workers"), Some(4));
}

#[test]
fn the_warning_is_short_and_counts_only_storms_keys() {
    if std::env::var_os("SETTINGS_CHILD").is_some() {
        let storms = "blacklist.scheduler.reporter client.blobstore.class dev.zookeeper.path logs.users num.stat.buckets \
                      executor.metrics.frequency.secs resource.aware.scheduler.user.pools scheduler.display.resource \
                      task.refresh.poll.secs transactional.zookeeper.root topology.tasks";
        let users = "client.name task.limit logs.directory";
        let keys = storms.split(' ').chain(users.split(' ')).map(str::to_owned);
        let lines = keys.chain((0..200).map(|at| format!("nimbus.key{at}"))).map(|key| key + ": 1\n");
        assert_eq!(get(&lines.collect::<String>(), "client.name"), Some(1));
        return;
    }
    let mut child = Command::new(std::env::current_exe().unwrap());
    let output = child.arg("the_warning_is_short").env("SETTINGS_CHILD", "").output().unwrap();
    let warning = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success() && warning.len() < 400, "{warning}");
    assert!(warning.contains("211 keys") && warning.contains("`topology.tasks`"), "{warning}");
}
