//! What spouts and bolts see of epochs: their ends, their commits, and inputs that are held or tracked.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tuplewire::topology::*;
use tuplewire_tests::{Window, assert_mentions, bolt, eventually, relay, spout, tracked};

use crate::{NEVER, OFTEN, config, numbers, plain};

type Log = Arc<Mutex<Vec<(&'static str, u64)>>>;

/// Sums all that it gets, and notes its calls.
struct Sum(KeyedState<(), u64>, Log);

impl Sum {
    fn note(&self, call: &'static str, number: u64) -> Result<()> {
        self.1.lock().unwrap().push((call, number));
        Ok(())
    }
}

impl Bolt for Sum {
    fn execute(&mut self, input: &Tuple, _: &mut Collector) -> Result<()> {
        *self.0.entry(())?.or_default() += input.get::<u64>(0)?;
        Ok(())
    }

    fn finish(&mut self, out: &mut Collector) -> Result<()> {
        let sum = self.0.values().sum::<u64>();
        out.emit((sum,))?;
        self.note("finish", sum)
    }

    fn epoch_ended(&mut self, epoch: u64, _: &mut Collector) -> Result<()> {
        self.note("ended", epoch)
    }

    fn epoch_committed(&mut self, epoch: u64) -> Result<()> {
        self.note("committed", epoch)
    }
}

fn add_sum(topology: &mut TopologyBuilder, name: &str, source: &str) -> Log {
    let log = Log::default();
    let own = log.clone();
    let open = move |task: &Task| Ok(Box::new(Sum(task.keyed_state("sum")?, own.clone())) as Box<dyn Bolt>);
    topology.bolt(name, 1, open).global(source).emits(["sum"]);
    topology.collect(name);
    log
}

fn sum(topology: TopologyBuilder, config: Config) -> (u64, Report) {
    let report = topology.build().unwrap().run_local(config).unwrap();
    let [(sum,)] = report.rows::<(u64,)>("sum").unwrap()[..] else { panic!("there is not one sum") };
    (sum, report)
}

#[test]
fn each_epoch_is_committed_before_the_next_ends_and_a_stop_takes_a_last_one() {
    let (directory, mut topology) = (tempfile::tempdir().unwrap(), Topology::builder("calls"));
    topology.spout("endless", 2, |task| numbers(task, u64::MAX)).emits(["number"]);
    topology.spout_of("short", [(1u64,)]).emits(["number"]);
    let log = add_sum(&mut topology, "sum", "short");
    let running = topology.build().unwrap().start_local(config(&directory, OFTEN).workers(4)).unwrap();
    eventually("some epochs", || running.report().committed_epoch().filter(|&epoch| epoch > 20));
    let last = running.stop().unwrap().committed_epoch().unwrap();
    let mut expected = Vec::from_iter((1..=last).flat_map(|epoch| [("ended", epoch), ("committed", epoch)]));
    expected.insert(expected.len() - 2, ("finish", 1));
    assert_eq!(*log.lock().unwrap(), expected);
}

#[test]
fn without_checkpoints_there_is_one_epoch() {
    let mut topology = Topology::builder("calls");
    topology.spout_of("given", [(7u64,)]).emits(["number"]);
    let log = add_sum(&mut topology, "sum", "given");
    assert_eq!(sum(topology, plain()).1.committed_epoch(), None);
    assert_eq!(*log.lock().unwrap(), [("finish", 7), ("ended", 0), ("committed", 0)]);
}

#[test]
fn a_finished_run_that_is_started_again_gives_its_rows_and_changes_nothing() {
    let directory = tempfile::tempdir().unwrap();
    let run = |rows: &[u64]| {
        let mut topology = Topology::builder("twice");
        topology.spout_of("given", rows.iter().map(|&row| (row,))).emits(["number"]);
        add_sum(&mut topology, "first", "given");
        let log = add_sum(&mut topology, "sum", "first");
        let (sum, report) = sum(topology, config(&directory, NEVER).workers(2));
        let is_committed = log.lock().unwrap().iter().any(|(call, _)| *call == "committed");
        (report.rows::<(u64,)>("first").unwrap()[0].0, sum, is_committed)
    };
    assert_eq!(run(&[1, 2]), (3, 3, true));
    assert_eq!([run(&[1, 2]), run(&[1, 2])], [(3, 6, false); 2]);
    assert_eq!(run(&[1, 2, 10]), (13, 3 + 13, true));
    assert_eq!(run(&[100]), (113, 3 + 13 + 113, true));
}

/// Passes its inputs on, and fails in its first attempt once a checkpoint has some of them.
struct FailOnce(Arc<AtomicBool>, u64);

impl Bolt for FailOnce {
    fn execute(&mut self, input: &Tuple, out: &mut Collector) -> Result<()> {
        self.1 += 1;
        Ok(out.emit(input.values()?).map(drop)?)
    }

    fn epoch_committed(&mut self, _: u64) -> Result<()> {
        if self.1 > 200 && !self.0.swap(true, Ordering::Relaxed) { Err("once".into()) } else { Ok(()) }
    }
}

fn sum_through_a_failure(mut topology: TopologyBuilder, source: &str) -> u64 {
    let (directory, has_failed) = (tempfile::tempdir().unwrap(), Arc::<AtomicBool>::default());
    topology.bolt("fail", 1, move |_| Ok(FailOnce(has_failed.clone(), 0))).shuffle(source).emits(["number"]);
    add_sum(&mut topology, "sum", "fail");
    let (sum, report) = sum(topology, config(&directory, OFTEN).workers(2).restarts(1));
    assert!(report.restarts() == 1 && report.resumed_epoch().is_some());
    sum
}

/// Its inputs come back from another thread.
struct Detour(Sender<(u64, Held)>, std::sync::mpsc::Receiver<(u64, Held)>);

impl Bolt for Detour {
    fn execute(&mut self, input: &Tuple, out: &mut Collector) -> Result<()> {
        Ok(self.0.send((input.get(0)?, out.hold())).map_err(|_| "the thread has gone")?)
    }

    fn woken(&mut self, out: &mut Collector) -> Result<()> {
        self.1.try_iter().try_for_each(|(number, held)| Ok(out.emit((number,)).map(|_| held.ack())?))
    }
}

#[test]
fn an_epoch_waits_for_inputs_that_another_thread_has() {
    let mut topology = Topology::builder("held");
    topology.spout("numbers", 1, |task| numbers(task, 60_000)).emits(["number"]);
    let open = |task: &Task| {
        let ((away, arrivals), (back, replies), waker) = (channel(), channel(), task.waker());
        std::thread::spawn(move || arrivals.iter().try_for_each(|it| back.send(it).map(|()| waker.wake_by_ref())));
        Ok(Detour(away, replies))
    };
    topology.bolt("detour", 2, open).shuffle("numbers").max_held(500).emits(["number"]);
    assert_eq!(sum_through_a_failure(topology, "detour"), (0..60_000).sum::<u64>());
}

/// Tracks the numbers, and its position is after the highest that is acked.
struct Acked(std::ops::Range<u64>, Position<u64>);

impl Spout for Acked {
    fn next(&mut self, out: &mut SpoutCollector) -> Result<Next> {
        let Some(number) = self.0.next() else { return Ok(Next::Done) };
        out.emit_tracked(number, (1u64,))?;
        Ok(Next::More)
    }

    fn ack(&mut self, id: u64) -> Result<()> {
        self.1.update(|next| *next = (*next).max(id + 1));
        Ok(())
    }
}

#[test]
fn tracked_tuples_that_wait_for_a_tick_count_once() {
    let mut topology = Topology::builder("tracked");
    let open = |task: &Task| {
        let position = task.positions("next")?.claim("all")?;
        Ok(Replay::default().around(Acked(position.get().unwrap_or(0)..30_000, position)))
    };
    topology.spout("ones", 1, open).emits(["one"]);
    topology.bolt("relay", 2, |_| relay()).shuffle("ones").emits(["one"]);
    let has_failed = Arc::<AtomicBool>::default();
    topology.bolt("fail", 1, move |_| Ok(FailOnce(has_failed.clone(), 0))).shuffle("relay").emits(["one"]);
    topology.bolt("window", 1, |_| Ok(Window::default())).shuffle("fail").tick_every(NEVER).emits(["count"]);
    add_sum(&mut topology, "sum", "window");
    let directory = tempfile::tempdir().unwrap();
    let (sum, report) = sum(topology, config(&directory, OFTEN).workers(2).restarts(1).message_timeout(None));
    assert_eq!((sum, report.restarts()), (30_000, 1));
}

/// Holds its inputs for some ticks, and so ends each epoch late.
#[derive(Default)]
struct Late(Vec<Held>, u64);

impl Bolt for Late {
    fn execute(&mut self, _: &Tuple, out: &mut Collector) -> Result<()> {
        self.0.push(out.hold());
        Ok(())
    }

    fn tick(&mut self, _: &mut Collector) -> Result<()> {
        self.1 += 1;
        if self.1.is_multiple_of(20) {
            self.0.drain(..).for_each(Held::ack);
        }
        Ok(())
    }
}

#[test]
fn a_task_that_is_ahead_does_not_block_the_thread_of_one_that_is_behind() {
    let (directory, mut topology) = (tempfile::tempdir().unwrap(), Topology::builder("one thread"));
    let slow = |mut rest: std::ops::Range<u64>| {
        spout(move |out| Ok(rest.next().map_or(Ok(Next::Done), |it| out.emit((it,)).map(|_| Next::Idle))?))
    };
    // One input uses up all the credit, which does not come back while `join` waits for `late`.
    let burst = || bolt(|_, out| Ok((0..10_000).try_for_each(|_| out.emit((1u64, "x".repeat(99))).map(drop))?));
    topology.spout("slow", 1, move |_| slow(0..20)).emits(["number"]);
    topology.bolt("burst", 1, move |_| burst()).shuffle("slow").emits(["one", "padding"]);
    topology.bolt("late", 1, |_| Ok(Late::default())).shuffle("slow").tick_every(OFTEN).emits(["never"]);
    topology.bolt("join", 1, |_| relay()).shuffle("burst").shuffle("late").emits(["one", "padding"]);
    add_sum(&mut topology, "sum", "join");
    let config = config(&directory, OFTEN).threads(1).checkpoint_timeout(Duration::from_secs(30));
    assert_eq!(sum(topology, config).0, 200_000);
}

#[test]
fn an_input_that_is_never_released_fails_the_checkpoint() {
    let (directory, mut topology) = (tempfile::tempdir().unwrap(), Topology::builder("hoard"));
    topology.spout("numbers", 1, |_| tracked(0..1)).emits(["number"]);
    let hoard = |mut held: Vec<Held>| bolt(move |_, out| Ok(_ = held.push_mut(out.hold())));
    topology.bolt("hoard", 1, move |_| hoard(Vec::new())).shuffle("numbers");
    let config = config(&directory, OFTEN).checkpoint_timeout(Duration::from_millis(500));
    let error = topology.build().unwrap().run_local(config).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::TimedOut);
    assert_mentions(error, ["`checkpoint_timeout` of 500ms", "release the inputs"]);
}

/// Says when it is in `finish`, and then emits 1 unless it sees a drain.
struct Interrupted(Sender<()>);

impl Bolt for Interrupted {
    fn execute(&mut self, _: &Tuple, _: &mut Collector) -> Result<()> {
        Ok(())
    }

    fn finish(&mut self, out: &mut Collector) -> Result<()> {
        self.0.send(())?;
        // Nothing shows that a drain has been ignored, so this gives it time to arrive.
        std::thread::sleep(Duration::from_millis(300));
        Ok(out.emit((u64::from(!out.is_draining()),)).map(drop)?)
    }
}

#[test]
fn a_stop_that_comes_after_the_end_of_the_input_changes_nothing() {
    let directory = tempfile::tempdir().unwrap();
    for is_first in [true, false] {
        let (mut topology, (finishing, has_begun)) = (Topology::builder("late"), channel());
        topology.spout_of("given", [(1u64,)]).emits(["number"]);
        topology.bolt("late", 1, move |_| Ok(Interrupted(finishing.clone()))).shuffle("given").emits(["one"]);
        let log = add_sum(&mut topology, "sum", "late");
        let running = topology.build().unwrap().start_local(config(&directory, NEVER).workers(2)).unwrap();
        has_begun.recv().unwrap();
        assert!(!running.stop().unwrap().was_drained());
        assert_eq!(log.lock().unwrap().last() == Some(&("committed", 1)), is_first);
    }
}

/// Fails slowly as its epoch ends, so that the other tasks have saved it by then.
struct FailLast(Task);

impl Spout for FailLast {
    fn next(&mut self, _: &mut SpoutCollector) -> Result<Next> {
        Ok(Next::Idle)
    }

    fn epoch_ended(&mut self, _: u64) -> Result<()> {
        std::thread::sleep(Duration::from_millis(50));
        Err(format!("{:?} gives up", self.0).into())
    }
}

#[test]
fn a_stop_between_two_attempts_reports_no_row_that_the_next_run_gives() {
    let (directory, mut topology) = (tempfile::tempdir().unwrap(), Topology::builder("stopped"));
    topology.spout_of("given", [(1u64,)]).emits(["number"]);
    topology.spout("failing", 1, |task| Ok(FailLast(task.clone())));
    topology.collect("given");
    let running = topology.build().unwrap().start_local(config(&directory, 10 * OFTEN).restarts(99)).unwrap();
    // The wait after the fourth attempt is most of a second.
    eventually("the fourth attempt's end", || (running.report().components()["given"].emitted >= 4).then_some(()));
    assert_eq!(running.stop().map(|report| report.tuples("given").unwrap().len()).unwrap_or(0), 0);
}

#[test]
fn given_rows_that_differ_only_in_a_fallback_value_are_new() {
    #[derive(tuplewire::Codec)]
    struct Wrapped(#[codec(serde)] u64);

    let directory = tempfile::tempdir().unwrap();
    let emitted = |number| {
        let mut topology = Topology::builder("given");
        topology.spout_of("given", [(Wrapped(number),)]).emits(["number"]);
        let config = crate::with(tuplewire::Registry::builder().register::<Wrapped>(), &directory);
        topology.build().unwrap().run_local(config).unwrap().components()["given"].emitted
    };
    assert_eq!([1, 1, 2].map(emitted), [1, 0, 1]);
}

/// The two tasks stand for two builds in a rolling upgrade.
#[test]
fn a_task_need_not_be_able_to_read_the_positions_of_the_others() {
    let (directory, mut topology) = (tempfile::tempdir().unwrap(), Topology::builder("mixed"));
    let open = |task: &Task| {
        let was_saved = if task.index() == 0 {
            let mut position = task.positions::<u64>("next")?.claim("old")?;
            let was_saved = position.get().is_some();
            position.set(1);
            was_saved
        } else {
            let mut position = task.positions::<String>("next")?.claim("new")?;
            let was_saved = position.get().is_some();
            position.set("one".to_owned());
            was_saved
        };
        tuplewire_tests::spout(move |out| Ok(out.emit((was_saved,)).map(|_| Next::Done)?))
    };
    topology.spout("source", 2, open).emits(["was_saved"]);
    topology.collect("source");
    let topology = topology.build().unwrap();
    for was_saved in [false, true] {
        let report = topology.run_local(config(&directory, OFTEN)).unwrap();
        assert_eq!(report.rows::<(bool,)>("source").unwrap(), [(was_saved,); 2]);
    }
}

struct FailsAtItsLastCommit {
    has_finished: bool,
    index: usize,
}

impl Bolt for FailsAtItsLastCommit {
    fn execute(&mut self, _: &Tuple, _: &mut Collector) -> Result<()> {
        Ok(())
    }

    fn finish(&mut self, _: &mut Collector) -> Result<()> {
        self.has_finished = true;
        Ok(())
    }

    fn epoch_committed(&mut self, _: u64) -> Result<()> {
        if !self.has_finished || self.index != 0 {
            return Ok(());
        }
        // Slow, so that all else has ended.
        std::thread::sleep(Duration::from_millis(500));
        Err("it cannot publish".into())
    }
}

#[test]
fn a_failure_at_the_last_commit_fails_every_host() {
    let (directory, mut topology) = (tempfile::tempdir().unwrap(), Topology::builder("last"));
    topology.spout_of("source", [(1u64,)]).emits(["number"]);
    let open = |task: &Task| Ok(FailsAtItsLastCommit { has_finished: false, index: task.index() });
    topology.bolt("sink", 2, open).shuffle("source");
    let topology = topology.build().unwrap();
    let hosts = [tuplewire_tests::address(), tuplewire_tests::address()];
    let start = |index| topology.start_local(config(&directory, OFTEN).cluster(&hosts, index)).unwrap();
    for running in [0, 1].map(start) {
        tuplewire_tests::assert_mentions(running.wait().unwrap_err(), ["it cannot publish"]);
    }
}
