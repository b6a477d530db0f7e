//! Event time: watermarks, timers and windows, with workers as threads.

mod batch;
mod disorder;
mod timers;
mod watermarks;
mod windows;

use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tuplewire::topology::*;
use tuplewire_tests::{PATIENCE, sorted, spout};

fn ms(milliseconds: u64) -> Duration {
    Duration::from_millis(milliseconds)
}

/// Emits each window's key, bounds and number of tuples.
struct Count;

impl Aggregate for Count {
    type Key = String;
    type State = u64;

    fn add(&mut self, count: &mut u64, _: &Tuple) -> Result<()> {
        *count += 1;
        Ok(())
    }

    fn merge(&mut self, count: &mut u64, other: u64) -> Result<()> {
        *count += other;
        Ok(())
    }

    fn close(&mut self, key: String, window: Window, count: u64, out: &mut Collector) -> Result<()> {
        Ok(out.emit((key, window.start(), window.end(), count)).map(drop)?)
    }
}

enum Order {
    Emit(i64),
    Watermark(i64),
    Done,
}

/// Adds a spout that does as it is told, and emits the key `a`.
fn scripted<'t>(topology: &'t mut TopologyBuilder, name: &str) -> (Sender<Order>, SpoutBuilder<'t>) {
    let (orders, script) = channel();
    let script = Arc::new(Mutex::new(script));
    let open = move |_: &Task| {
        let script = script.clone();
        spout(move |out| {
            match script.lock().unwrap().try_recv() {
                Ok(Order::Emit(time)) => _ = out.at(time).emit(("a",))?,
                Ok(Order::Watermark(time)) => out.advance_watermark(time)?,
                Ok(Order::Done) => return Ok(Next::Done),
                Err(_) => return Ok(Next::Idle),
            }
            Ok(Next::More)
        })
    };
    (orders, topology.spout(name, 1, open).emits(["key"]))
}

fn send(orders: &Sender<Order>, all: impl IntoIterator<Item = Order>) {
    all.into_iter().for_each(|order| orders.send(order).unwrap());
}

fn add_count<'t>(topology: &'t mut TopologyBuilder, windows: Windows, source: &str) -> BoltBuilder<'t> {
    topology.collect("count");
    topology.window("count", 2, windows, |_| Ok(Count)).fields(source, ["key"]).emits(["key", "start", "end", "count"])
}

fn start(topology: TopologyBuilder) -> Running {
    topology.build().unwrap().start_local(Config::default().workers(2)).unwrap()
}

fn counts(report: &Report) -> Vec<(i64, i64, u64)> {
    let rows = report.rows::<(&str, i64, i64, u64)>("count").unwrap();
    sorted(rows.into_iter().map(|(_, start, end, count)| (start, end, count)))
}

fn closed(running: &Running, rows: usize) -> Vec<(i64, i64, u64)> {
    counts(&running.wait_for_rows("count", rows, PATIENCE).unwrap())
}
