use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use metrics::{Counter, Gauge, Histogram, Key, KeyName, Metadata, Recorder, SharedString, Unit};
use tuplewire::topology::{Config, Next, Topology};
use tuplewire_tests::{address, assert_mentions, bolt, eventually, relay, spout};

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

    fn register_histogram(&self, key: &Key, metadata: &Metadata<'_>) -> Histogram {
        Histogram::from_arc(Arc::new(Observations(self.register_counter(key, metadata))))
    }
}

struct Observations(Counter);

impl metrics::HistogramFn for Observations {
    fn record(&self, _: f64) {
        self.0.increment(1);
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

#[test]
fn two_runs_add_up_in_the_recorder_and_latency_is_a_histogram() {
    let tally = Tally::default();
    for _ in 0..2 {
        metrics::with_local_recorder(&tally, || topology().run_local(Config::default().parallelism(HOSTILE, 1)))
            .unwrap();
    }
    let recorded = |name: &str| tally.0.lock().unwrap()[name].load(Ordering::Relaxed);
    assert_eq!(recorded(&format!("tuplewire_executed_total/seen/{HOSTILE}")), 4);
    assert_eq!(recorded(&format!("tuplewire_latency_seconds/seen/{HOSTILE}/0")), 4);
}

/// Nine in ten tuples have one key. The slow bolt is between two quick ones.
pub fn skewed_topology(slow_name: &str) -> Topology {
    let mut topology = Topology::builder("clicks");
    let source = |mut numbers: std::ops::RangeFrom<u64>| {
        spout(move |out| {
            let number = numbers.next().unwrap();
            out.at(1_790_000_000_000 + number as i64).emit((if number.is_multiple_of(10) { number } else { 1 },))?;
            Ok(Next::More)
        })
    };
    let open = move |task: &tuplewire::topology::Task| {
        task.report_backlog(42);
        source(0..)
    };
    topology.spout("source", 1, open).emits(["user"]).watermark_lag(Duration::ZERO);
    topology.bolt("parse", 2, |_| relay()).shuffle("source").emits(["user"]);
    let slow = || {
        bolt(|input, out| {
            std::thread::sleep(Duration::from_millis(1));
            Ok(out.emit(input.values()?).map(drop)?)
        })
    };
    topology.bolt(slow_name, 3, move |_| slow()).fields("parse", ["user"]).emits(["user"]);
    topology.bolt("store", 1, |_| bolt(|_, _| Ok(()))).shuffle(slow_name);
    topology.build().unwrap()
}

#[test]
fn every_host_names_the_bottleneck_and_the_skewed_task() {
    let hosts = [address(), address()];
    let start = |index| skewed_topology("slow").start_local(Config::default().cluster(&hosts, index)).unwrap();
    for running in &[0, 1].map(start) {
        // What a host knows of the other's tasks may be from their first moments, so all of it is waited for.
        let (report, slowest) = eventually("a bottleneck, blocked tasks before it and an idle one after it", || {
            let report = running.report();
            let slowest = report.bottleneck().filter(|task| task.executed > 500 && !report.skewed().is_empty())?;
            let [source, parse_0, parse_1, .., store] = &report.tasks()[..] else { return None };
            let is_held_back =
                source.blocked > source.busy && parse_0.blocked + parse_1.blocked > parse_0.busy + parse_1.busy;
            (is_held_back && store.idle > store.busy && source.backlog.is_some()).then_some((report, slowest))
        });
        assert_eq!((&*slowest.component, report.skewed()), ("slow", vec![slowest.clone()]));
        assert!(slowest.latency(0.5).unwrap() > Duration::from_micros(500));
        assert_mentions(
            &report,
            [&format!("The bottleneck is {slowest}"), &format!("skewed: {slowest} gets"), "42 records"],
        );
        let backlogs = Vec::from_iter(report.tasks().iter().map(|task| task.backlog));
        assert_eq!(backlogs, [Some(42), None, None, None, None, None, None]);
    }
}

#[test]
fn an_idle_topology_has_no_bottleneck_and_tells_its_watermark_and_checkpoint() {
    let (mut topology, directory) = (Topology::builder("idle"), tempfile::tempdir().unwrap());
    let open = |task: &tuplewire::topology::Task| {
        let mut position = task.positions("position")?.claim("only")?;
        spout(move |out| {
            position.set(vec![7u8; 5000]);
            Ok(out.advance_watermark(1234).map(|()| Next::Idle)?)
        })
    };
    topology.spout("source", 1, open).emits([""; 0]).watermark_lag(Duration::ZERO);
    topology.bolt("relay", 1, |_| relay()).shuffle("source");
    let config = Config::default().checkpoints(directory.path(), Duration::from_millis(50));
    let running = topology.build().unwrap().start_local(config).unwrap();
    let report = eventually("a second, a checkpoint, watermarks and no bottleneck", || {
        let has_both = |it: &tuplewire::topology::Report| {
            it.checkpoint_bytes() >= Some(5000) && it.tasks().iter().all(|task| task.watermark.is_some())
        };
        Some(running.report())
            .filter(|it| it.elapsed() > Duration::from_secs(1) && has_both(it) && it.bottleneck().is_none())
    });
    assert_eq!((report.skewed(), report.tasks()[1].watermark), (vec![], Some(1234)));
    assert!((5000..6000).contains(&report.checkpoint_bytes().unwrap()) && report.checkpoint_age().is_some());
}

#[test]
fn skew_is_named_when_the_other_tasks_have_finished_long_before() {
    let mut topology = Topology::builder("short");
    topology.spout_of("source", (0..300u64).map(|number| (if number < 20 { number } else { 1 },))).emits(["user"]);
    let slow = || {
        bolt(|_, _| {
            std::thread::sleep(Duration::from_millis(2));
            Ok(())
        })
    };
    topology.bolt("slow", 2, move |_| slow()).fields("source", ["user"]);
    let report = topology.build().unwrap().run_local(Config::default().workers(2)).unwrap();
    assert!(matches!(&report.skewed()[..], [task] if task.executed >= 280), "{report}");
}
