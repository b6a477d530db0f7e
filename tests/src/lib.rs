//! What the test suites share.

#[cfg(doctest)]
mod manual;
pub mod scenarios;

use std::fmt::Display;
use std::sync::atomic::{AtomicU8, Ordering};
use std::time::{Duration, Instant};

use tuplewire::topology::{Bolt, Collector, Held, Next, Result, Spout, SpoutCollector, Tuple};

/// How long a condition may take on a busy machine. No test that passes waits this long.
pub const PATIENCE: Duration = Duration::from_secs(90);

#[track_caller]
pub fn assert_mentions<const N: usize>(text: impl Display, parts: [&str; N]) {
    let text = text.to_string();
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}

#[track_caller]
pub fn eventually<T>(what: &str, mut condition: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(value) = condition() {
            return value;
        }
        assert!(start.elapsed() < PATIENCE, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(2));
    }
}

pub fn sorted<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items = Vec::from_iter(items);
    items.sort();
    items
}

pub struct Closure<F>(F);

pub fn spout<F: FnMut(&mut SpoutCollector) -> Result<Next>>(next: F) -> Result<Closure<F>> {
    Ok(Closure(next))
}

pub fn bolt<F: FnMut(&Tuple, &mut Collector) -> Result<()>>(execute: F) -> Result<Closure<F>> {
    Ok(Closure(execute))
}

/// A bolt that emits what it gets.
pub fn relay() -> Result<impl Bolt> {
    bolt(|input, out| Ok(out.emit(input.values()?).map(drop)?))
}

impl<F: FnMut(&mut SpoutCollector) -> Result<Next>> Spout for Closure<F> {
    fn next(&mut self, out: &mut SpoutCollector) -> Result<Next> {
        self.0(out)
    }
}

impl<F: FnMut(&Tuple, &mut Collector) -> Result<()>> Bolt for Closure<F> {
    fn execute(&mut self, input: &Tuple, out: &mut Collector) -> Result<()> {
        self.0(input, out)
    }
}

/// A spout that emits each number tracked, under itself as its ID, and replays none.
pub fn tracked(mut numbers: std::ops::Range<u64>) -> Result<impl Spout> {
    spout(move |out| {
        let Some(number) = numbers.next() else { return Ok(Next::Done) };
        out.emit_tracked(number, (number,))?;
        Ok(Next::More)
    })
}

/// The manual's bolt that holds its inputs until a tick, and then emits how many they were.
#[derive(Default)]
pub struct Window(Vec<Held>);

impl Bolt for Window {
    fn execute(&mut self, _: &Tuple, out: &mut Collector) -> Result<()> {
        self.0.push(out.hold());
        Ok(())
    }

    fn tick(&mut self, out: &mut Collector) -> Result<()> {
        out.anchored(&self.0).emit((self.0.len(),))?;
        self.0.drain(..).for_each(Held::ack);
        Ok(())
    }

    fn finish(&mut self, out: &mut Collector) -> Result<()> {
        self.tick(out)
    }
}

/// A loopback address that no other test has, so that its port is free.
pub fn address() -> String {
    static COUNT: AtomicU8 = AtomicU8::new(2);
    let [.., high, low] = std::process::id().to_be_bytes();
    format!("127.{high}.{low}.{}:7400", COUNT.fetch_add(1, Ordering::Relaxed))
}
