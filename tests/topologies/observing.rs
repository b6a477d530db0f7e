use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use metrics::{Counter, Gauge, Histogram, Key, KeyName, Metadata, Recorder, SharedString, Unit};
use tuplewire::topology::{Config, Topology};
use tuplewire_tests::{assert_mentions, relay};

const HOSTILE: &str = "a\"]-->x<b>`{msg}#;%%";

fn topology() -> Topology {
    let mut topology = Topology::builder("seen");
    topology.spout_of("source", [("ab", 1u8), ("cde", 2)]).emits(["text", "number"]);
    topology.bolt(HOSTILE, 2, |_| relay()).fields("source", ["text"]).emits(["text", "number"]);
    topology.build().unwrap()
}

#[derive(Default)]
struct Tally(Mutex<BTreeMap<String, Arc<AtomicU64>>>);

impl Recorder for Tally {
    fn describe_counter(&self, _: KeyName, _: Option<Unit>, _: SharedString) {}
    fn describe_gauge(&self, _: KeyName, _: Option<Unit>, _: SharedString) {}
    fn describe_histogram(&self, _: KeyName, _: Option<Unit>, _: SharedString) {}

    fn register_counter(&self, key: &Key, _: &Metadata<'_>) -> Counter {
        let name = key.labels().fold(key.name().to_owned(), |name, label| format!("{name}/{}", label.value()));
        Counter::from_arc(self.0.lock().unwrap().entry(name).or_default().clone())
    }

    fn register_gauge(&self, _: &Key, _: &Metadata<'_>) -> Gauge {
        Gauge::noop()
    }

    fn register_histogram(&self, _: &Key, _: &Metadata<'_>) -> Histogram {
        Histogram::noop()
    }
}

#[test]
fn the_report_and_the_recorder_get_the_same_counts() {
    let tally = Tally::default();
    let report = metrics::with_local_recorder(&tally, || topology().run_local(Config::default().workers(2))).unwrap();
    let traffic = report.traffic().into_iter().find(|traffic| traffic.stream.component() == "source").unwrap();
    assert_eq!((traffic.types.join(" "), traffic.tuples, traffic.bytes), ("String u8".to_owned(), 2, 13));
    let recorded = |name: &str| tally.0.lock().unwrap()[name].load(Ordering::Relaxed);
    assert_eq!(recorded("tuplewire_emitted_bytes_total/seen/source/default/String, u8"), 13);
    assert_eq!(recorded(&format!("tuplewire_executed_total/seen/{HOSTILE}")), 2);
    assert!(
        recorded("tuplewire_sent_bytes_total/seen") == report.bytes_between_workers()
            && report.bytes_between_workers() > 0
    );
    assert_mentions(report, [HOSTILE]);
}

#[test]
fn the_picture_has_groupings_and_placement_and_names_stay_text() {
    let expected = r#"flowchart LR
    c0(["source<br>tasks: 1<br>workers: 0"])
    c1["a#34;#93;#45;#45;#62;x#60;b#62;#96;#123;msg#125;#35;#59;#37;#37;<br>tasks: 2<br>workers: 1, 2"]
    c0 -->|"fields #40;text#41;"| c1
"#;
    assert_eq!(topology().mermaid(&Config::default().workers(3)).unwrap(), expected);
}
