//! Finding the tuple that fails, and parking it.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use tuplewire::topology::{
    Config, Error, ErrorKind, Next, Replay, Result, Spout, SpoutCollector, Topology, TopologyBuilder,
};
use tuplewire_tests::{assert_mentions, bolt, eventually, sorted, tracked};

type Outcomes = Arc<Mutex<Vec<(u64, Option<Error>)>>>;

/// Emits the numbers below three, and notes what becomes of each.
struct Curious(u64, Outcomes);

impl Spout for Curious {
    fn next(&mut self, out: &mut SpoutCollector) -> Result<Next> {
        while self.0 < 3 {
            out.emit_tracked(self.0, (self.0,))?;
            self.0 += 1;
        }
        Ok(Next::Done)
    }

    fn ack(&mut self, id: u64) -> Result<()> {
        self.1.lock().unwrap().push((id, None));
        Ok(())
    }

    fn fail_because(&mut self, id: u64, cause: &Error) -> Result<()> {
        self.1.lock().unwrap().push((id, Some(cause.clone())));
        Ok(())
    }
}

/// It fails 1, and holds 2 for ever.
fn add_picky(topology: &mut TopologyBuilder) {
    let picky = |mut held: Vec<_>| {
        bolt(move |input, out| {
            match input.get::<u64>("number")? {
                1 => return Err("not one".into()),
                2 => held.push(out.hold()),
                _ => {}
            }
            Ok(())
        })
    };
    topology.bolt("picky", 2, move |_| picky(Vec::new())).custom("source", |_, tasks| Ok(vec![tasks[1]]));
}

fn texts(outcomes: &Outcomes) -> Vec<(u64, String)> {
    let outcomes = outcomes.lock().unwrap();
    sorted(outcomes.iter().map(|(id, cause)| (*id, cause.as_ref().map_or("acked".to_owned(), Error::to_string))))
}

#[test]
fn a_spout_learns_the_task_and_the_cause_or_that_it_was_a_timeout() {
    let (mut topology, outcomes) = (Topology::builder("causes"), Outcomes::default());
    let spouts = outcomes.clone();
    topology.spout("source", 1, move |_| Ok(Box::new(Curious(0, spouts.clone())))).emits(["number"]);
    add_picky(&mut topology);
    topology.build().unwrap().run_local(Config::default().workers(3).message_timeout(Duration::from_secs(2))).unwrap();
    let expected = [
        "acked",
        "task 1 of `picky` failed: not one",
        "the tuple passed the `message_timeout` of 2s, while task 1 of `picky` held it",
    ];
    assert_eq!(texts(&outcomes), Vec::from_iter((0..).zip(expected.map(str::to_owned))));
    let outcomes = outcomes.lock().unwrap();
    let causes = outcomes.iter().filter_map(|(_, cause)| cause.as_ref());
    let causes: Vec<_> = causes.map(|cause| (cause.kind(), cause.component(), cause.task_index())).collect();
    assert_eq!(causes, [(ErrorKind::Task, Some("picky"), Some(1)), (ErrorKind::TimedOut, None, None)]);
}

fn with_replay(replay: Replay, outcomes: &Outcomes, dead_fields: &[&str]) -> TopologyBuilder {
    let (mut topology, outcomes) = (Topology::builder("replay"), outcomes.clone());
    let source = topology.spout("source", 1, move |_| Ok(replay.clone().around(Curious(0, outcomes.clone()))));
    source.emits(["number"]).emits_on("dead", dead_fields.iter().copied());
    topology.collect(("source", "dead"));
    add_picky(&mut topology);
    topology
}

#[test]
fn a_replay_gives_up_to_the_dead_letter_stream_and_only_then_acks() {
    let outcomes = Outcomes::default();
    let topology = with_replay(Replay::default().give_up_after(2, "dead"), &outcomes, &["number", "cause"]);
    let report = topology
        .build()
        .unwrap()
        .run_local(Config::default().workers(2).message_timeout(Duration::from_secs(2)))
        .unwrap();
    let [(1, failed), (2, timed_out)] = report.rows::<(u64, &str)>(("source", "dead")).unwrap()[..] else {
        panic!("{report}")
    };
    assert_mentions([failed, timed_out].concat(), ["`picky` failed: not one", "`message_timeout`"]);
    assert_eq!(texts(&outcomes), [0, 1, 2].map(|id| (id, "acked".to_owned())));
    assert_eq!((report.components()["source"].failed, report.components()["source"].timed_out), (2, 2));
}

#[test]
fn a_dead_letter_stream_that_cannot_work_is_refused_before_any_tuple() {
    for (stream, fields) in [("daed", &["number", "cause"][..]), ("dead", &["number"])] {
        let topology = with_replay(Replay::default().give_up_after(9, stream), &Outcomes::default(), fields);
        let error = topology.build().unwrap().run_local(Config::default()).unwrap_err();
        assert_mentions(error, [stream, "`emits_on`", "(`number`) and one more for the cause"]);
    }
}

#[test]
fn a_drain_does_not_wait_for_a_replay_and_tells_the_inner_spout() {
    let (outcomes, hour) = (Outcomes::default(), Duration::from_secs(3600));
    let topology = with_replay(Replay::default().back_off(hour, hour), &outcomes, &[]);
    let running =
        topology.build().unwrap().start_local(Config::default().message_timeout(Duration::from_secs(2))).unwrap();
    eventually("a failure", || (running.report().components()["source"].failed == 1).then_some(()));
    assert_eq!(running.stop().unwrap().components()["source"].emitted, 3);
    assert_mentions(
        format!("{:?}", texts(&outcomes)),
        ["(0, \"acked", "(1, \"task 1 of `picky`", "(2, \"the tuple passed"],
    );
}

#[test]
fn errors_show_the_values_only_if_the_user_asks() {
    for (way, show_values) in
        ["error", "panic", "abort", "held"].into_iter().flat_map(|way| [(way, false), (way, true)])
    {
        let mut topology = Topology::builder("values");
        topology.spout_of("source", [("fine", Some(1u8)), ("private", None)]).emits(["name", "pin"]);
        let picky = move || {
            bolt(move |input, out| match (input.get::<&str>("name")?, way) {
                ("fine", _) => Ok(()),
                (_, "error") => Ok(input.get::<u8>("pin").map(drop)?),
                (_, "panic") => panic!("no"),
                (_, "abort") => out.abort("no"),
                _ => {
                    out.hold().fail("no");
                    Ok(())
                }
            })
        };
        topology.bolt("picky", 1, move |_| picky()).shuffle("source");
        let error =
            topology.build().unwrap().run_local(Config::default().workers(2).show_values(show_values)).unwrap_err();
        let text = error.to_string();
        assert_eq!(text.matches("private").count(), usize::from(show_values), "{text}");
        assert_eq!(
            text.ends_with(r#"; the input was (name: "private", pin: None) from `source`"#),
            show_values,
            "{text}"
        );
    }
}

#[test]
fn a_tracked_tuples_values_reach_the_counters_too() {
    let mut topology = Topology::builder("values");
    topology.spout("source", 1, |_| tracked(0..2)).emits(["number"]);
    add_picky(&mut topology);
    let report = topology.build().unwrap().run_local(Config::default().show_values(true)).unwrap();
    assert_eq!(
        report.components()["picky"].first_error.as_deref(),
        Some("not one; the input was (number: 1) from `source`")
    );
}
