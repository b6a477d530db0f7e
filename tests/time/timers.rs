//! Keyed timers in event time and processing time.

use std::time::SystemTime;

use tuplewire::topology::*;
use tuplewire_tests::{PATIENCE, assert_mentions, bolt, eventually};

use crate::Order::{Done, Emit, Watermark};
use crate::{ms, scripted, send, start};

/// A tuple sets a timer for its time, or cancels that of its negative. One at a multiple of 100 sets the next.
struct Remind(Timers<String>);

impl Bolt for Remind {
    fn execute(&mut self, input: &Tuple, _: &mut Collector) -> Result<()> {
        match (input.get("key")?, input.time().unwrap()) {
            (key, time @ 0..) => self.0.set(key, time)?,
            (key, time) => assert!(self.0.cancel(&key, -time)?),
        }
        Ok(())
    }

    fn timers_due(&mut self, out: &mut Collector) -> Result<()> {
        while let Some((key, time)) = self.0.next_due(out)? {
            out.emit((time, out.watermark()))?;
            if time % 100 == 0 {
                self.0.set(key, time + 100)?;
            }
        }
        Ok(())
    }
}

type Open = fn(&Task, &str) -> Result<Timers<String>, Error>;

fn reminding(open: Open, tasks: usize, config: Config) -> (std::sync::mpsc::Sender<crate::Order>, Running) {
    let mut topology = Topology::builder("timers");
    let (orders, spout) = scripted(&mut topology, "in");
    spout.watermark_lag(ms(0));
    send(&orders, [Watermark(i64::MIN)]);
    let remind = topology.bolt("remind", tasks, move |task| Ok(Remind(open(task, "timers")?)));
    remind.fields("in", ["key"]).emits(["time", "watermark"]);
    topology.collect("remind");
    (orders, topology.build().unwrap().start_local(config).unwrap())
}

fn fired(report: Result<Report, Error>) -> Vec<(i64, Option<i64>)> {
    report.unwrap().rows("remind").unwrap()
}

#[test]
fn event_timers_fire_once_and_in_order_across_a_stop() {
    let directory = tempfile::tempdir().unwrap();
    let config = Config::default().workers(2).checkpoints(directory.path(), ms(5));
    let (orders, running) = reminding(Task::event_timers, 2, config.clone());
    send(&orders, [7, 5, 5, 6, -6, 100, 8].map(Emit));
    // So many that the agenda is made anew.
    send(&orders, (1000..3000).flat_map(|time| [Emit(time), Emit(-time)]).chain([Watermark(7)]));
    running.wait_for_rows("remind", 2, PATIENCE).unwrap();
    assert_eq!(fired(running.stop()), [(5, Some(7)), (7, Some(7))]);

    let (orders, running) = reminding(Task::event_timers, 3, config);
    send(&orders, [Watermark(250)]);
    running.wait_for_rows("remind", 3, PATIENCE).unwrap();
    send(&orders, [Done]);
    assert_eq!(fired(running.wait()), [(8, Some(250)), (100, Some(250)), (200, Some(250)), (300, Some(i64::MAX))]);
}

#[test]
fn processing_timers_fire_by_the_clock_or_at_the_end_of_the_input() {
    let now = || SystemTime::UNIX_EPOCH.elapsed().unwrap().as_millis() as i64;
    let (directory, soon, never) = (tempfile::tempdir().unwrap(), (now() + 300) | 1, (now() + 3_600_000) | 1);
    let config = Config::default().checkpoints(directory.path(), ms(5));
    let (orders, running) = reminding(Task::processing_timers, 1, Config::default());
    send(&orders, [Emit(soon)]);
    running.wait_for_rows("remind", 1, PATIENCE).unwrap();
    assert!(now() >= soon);

    let (orders, running) = reminding(Task::processing_timers, 1, config.clone());
    send(&orders, [Emit(never)]);
    eventually("the tuple", || (running.report().components()["remind"].executed == 1).then_some(()));
    assert_eq!(fired(running.stop()), []);
    let (orders, running) = reminding(Task::processing_timers, 2, config);
    send(&orders, [Done]);
    assert_eq!(fired(running.wait()), [(never, Some(i64::MAX))]);
}

#[test]
fn timers_that_could_never_fire_are_errors() {
    let failure = |has_lag: bool, order| {
        let mut topology = Topology::builder("wrong");
        let (orders, spout) = scripted(&mut topology, "in");
        _ = has_lag.then(|| spout.watermark_lag(ms(0)));
        let is_watermark = matches!(order, Watermark(_));
        send(&orders, [order]);
        let open = move |task: &Task| {
            let mut timers = (!is_watermark).then(|| task.event_timers::<u8>("forgotten")).transpose()?;
            bolt(move |_, _| Ok(timers.iter_mut().try_for_each(|timers| timers.set(0, 0))?))
        };
        topology.bolt("bolt", 1, open).global("in");
        start(topology).wait().unwrap_err()
    };
    assert_mentions(failure(false, Emit(9)), ["the timers `forgotten` need watermarks"]);
    assert_mentions(failure(false, Watermark(9)), ["nothing would follow the watermark"]);
    assert_mentions(failure(true, Emit(9)), ["`timers_due` has taken none"]);
}

/// Its timer is always due again.
struct Restless(Timers<u8>);

impl Bolt for Restless {
    fn execute(&mut self, _: &Tuple, out: &mut Collector) -> Result<()> {
        self.0.set(0, 0)?;
        Ok(out.emit(()).map(drop)?)
    }

    fn timers_due(&mut self, out: &mut Collector) -> Result<()> {
        while self.0.next_due(out)?.is_some() {
            self.0.set(0, SystemTime::UNIX_EPOCH.elapsed()?.as_millis() as i64 + 1)?;
            std::thread::sleep(ms(2));
        }
        Ok(())
    }
}

#[test]
fn processing_timers_that_are_always_due_leave_room_for_input() {
    let mut topology = Topology::builder("restless");
    let (orders, _) = scripted(&mut topology, "in");
    topology.bolt("bolt", 1, |task| Ok(Restless(task.processing_timers("timers")?))).global("in").emits([""; 0]);
    topology.collect("bolt");
    let running = start(topology);
    for rows in [1, 2] {
        send(&orders, [Emit(0)]);
        running.wait_for_rows("bolt", rows, PATIENCE).unwrap();
    }
}

/// Holds time when its timer is due, and emits some ticks later.
struct Deferring {
    timers: Timers<String>,
    held: Option<Held>,
    ticks: u32,
}

impl Bolt for Deferring {
    fn execute(&mut self, _: &Tuple, _: &mut Collector) -> Result<()> {
        Ok(self.timers.set("a".to_owned(), 500)?)
    }

    fn timers_due(&mut self, out: &mut Collector) -> Result<()> {
        self.timers.next_due(out)?;
        self.held = Some(out.hold());
        Ok(())
    }

    fn tick(&mut self, out: &mut Collector) -> Result<()> {
        if self.held.is_some() {
            self.ticks += 1;
        }
        if let Some(held) = self.held.take_if(|_| self.ticks > 50) {
            out.anchored([&held]).emit(("a",))?;
            held.ack();
        }
        Ok(())
    }
}

#[test]
fn a_hold_that_a_timer_takes_keeps_its_result_in_time() {
    let mut topology = Topology::builder("deferring");
    let (orders, spout) = crate::scripted(&mut topology, "in");
    spout.watermark_lag(crate::ms(0));
    let open = |task: &Task| Ok(Deferring { timers: task.event_timers("timers")?, held: None, ticks: 0 });
    topology.bolt("deferring", 1, open).fields("in", ["key"]).tick_every(crate::ms(1)).emits(["key"]);
    crate::add_count(&mut topology, Windows::tumbling(crate::ms(1000)), "deferring");
    crate::send(&orders, [crate::Order::Emit(0), crate::Order::Watermark(5000)]);
    let running = crate::start(topology);
    tuplewire_tests::eventually("the result", || (running.report().components()["count"].executed == 1).then_some(()));
    assert_eq!(crate::counts(&running.stop().unwrap()), [(0, 1000, 1)]);
}
