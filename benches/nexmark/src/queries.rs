//! The queries in tuplewire. `flink/` has the same ones.

use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use tuplewire::topology::*;

use crate::events::{self, Event, PASS_IDS, PASS_MILLISECONDS};

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub enum Query {
    /// The auctions with the most bids in the last ten seconds, every two seconds
    Q5,
    /// The people who joined and opened an auction in the same ten seconds
    Q8,
    /// The bids in each session of each bidder, with a gap of ten seconds
    Q11,
}

struct Source {
    query: Query,
    events: Vec<(i64, Event)>,
    passes: u64,
    /// The pass, and the next event in it.
    position: Position<(u64, usize)>,
}

impl Spout for Source {
    fn next(&mut self, out: &mut SpoutCollector) -> Result<Next> {
        let (pass, start) = self.position.get().unwrap_or_default();
        if pass == self.passes {
            return Ok(Next::Done);
        }
        if (pass, start) == (0, 0) {
            out.emit_on("start", (SystemTime::now(),))?;
        }
        let (end, ids) = (self.events.len().min(start + 1000), pass * PASS_IDS);
        for (time, event) in &self.events[start..end] {
            let time = time + pass as i64 * PASS_MILLISECONDS;
            match (self.query, event) {
                (Query::Q5, Event::Bid { auction, .. }) => out.at(time).emit((auction + ids,))?,
                (Query::Q8, Event::Person { id, name }) => out.at(time).emit((id + ids, name))?,
                (Query::Q8, Event::Auction { seller }) => out.at(time).emit((seller + ids, ""))?,
                (Query::Q11, Event::Bid { bidder, .. }) => out.at(time).emit((bidder + ids,))?,
                _ => continue,
            };
        }
        self.position.set(if end == self.events.len() { (pass + 1, 0) } else { (pass, end) });
        Ok(Next::More)
    }
}

struct Count;

impl Aggregate for Count {
    type Key = u64;
    type State = u64;

    fn add(&mut self, count: &mut u64, _: &Tuple) -> Result<()> {
        *count += 1;
        Ok(())
    }

    fn merge(&mut self, count: &mut u64, other: u64) -> Result<()> {
        *count += other;
        Ok(())
    }

    fn close(&mut self, id: u64, window: Window, count: u64, out: &mut Collector) -> Result<()> {
        Ok(out.emit((id, window.start(), count)).map(drop)?)
    }
}

/// For each window of the counts, the highest and the auctions that have it.
struct Hottest;

impl Aggregate for Hottest {
    type Key = i64;
    type State = (u64, Vec<u64>);

    fn add(&mut self, (most, auctions): &mut Self::State, input: &Tuple) -> Result<()> {
        let count = input.get("value")?;
        if count > *most {
            *most = count;
            auctions.clear();
        }
        if count == *most {
            auctions.push(input.get("id")?);
        }
        Ok(())
    }

    fn close(&mut self, start: i64, _: Window, (most, auctions): Self::State, out: &mut Collector) -> Result<()> {
        auctions.into_iter().try_for_each(|auction| Ok(out.emit((auction, start, most)).map(drop)?))
    }
}

/// A person's name, and whether they have opened an auction.
struct NewSeller;

impl Aggregate for NewSeller {
    type Key = u64;
    type State = (String, bool);

    fn add(&mut self, (name, has_auction): &mut Self::State, input: &Tuple) -> Result<()> {
        match input.get("name")? {
            "" => *has_auction = true,
            given => name.push_str(given),
        }
        Ok(())
    }

    fn close(&mut self, id: u64, window: Window, (name, has_auction): Self::State, out: &mut Collector) -> Result<()> {
        if has_auction && !name.is_empty() {
            out.emit((id, window.start(), name.bytes().map(u64::from).sum::<u64>()))?;
        }
        Ok(())
    }
}

/// The number of results, and the sum of their hashes.
#[derive(Default)]
struct Digest(u64, u64);

impl Bolt for Digest {
    fn execute(&mut self, input: &Tuple, _: &mut Collector) -> Result<()> {
        let (id, start, value) = input.row::<(u64, i64, u64)>()?;
        let mix = |hash: u64, part: u64| (hash ^ part).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(31);
        *self = Self(self.0 + 1, self.1.wrapping_add([id, start as u64, value].into_iter().fold(0, mix)));
        Ok(())
    }

    fn finish(&mut self, out: &mut Collector) -> Result<()> {
        Ok(out.emit((self.0, self.1, SystemTime::now())).map(drop)?)
    }
}

/// Prints the seconds from the first event to the last result, and the results' digest.
pub fn run(query: Query, events: PathBuf, passes: u64, parallelism: usize, config: Config) -> Result<()> {
    const RESULT: [&str; 3] = ["id", "start", "value"];
    let (mut topology, [two, ten]) = (Topology::builder("nexmark"), [2, 10].map(Duration::from_secs));
    let source = topology.spout("events", parallelism, move |task| {
        let position = task.positions("next")?.claim(task.index().to_string())?;
        Ok(Source { query, events: events::read(&events, task.index(), task.count())?, passes, position })
    });
    let fields = if matches!(query, Query::Q8) { &["id", "name"][..] } else { &["id"] };
    source.emits(fields.iter().copied()).emits_on("start", ["time"]).watermark_lag(Duration::ZERO);
    match query {
        Query::Q5 => {
            topology
                .window("counts", parallelism, Windows::sliding(ten, two), |_| Ok(Count))
                .fields("events", ["id"])
                .emits(RESULT);
            topology.window("results", parallelism, Windows::tumbling(two), |_| Ok(Hottest)).fields("counts", ["start"])
        }
        Query::Q8 => {
            topology.window("results", parallelism, Windows::tumbling(ten), |_| Ok(NewSeller)).fields("events", ["id"])
        }
        Query::Q11 => {
            topology.window("results", parallelism, Windows::session(ten), |_| Ok(Count)).fields("events", ["id"])
        }
    }
    .emits(RESULT);
    topology
        .bolt("digest", parallelism, |_| Ok(Digest::default()))
        .local_or_shuffle("results")
        .emits(["count", "sum", "end"]);
    topology.collect("digest").collect(("events", "start"));

    let report = topology.build()?.run(config)?;
    let (start,) = report.rows::<(SystemTime,)>(("events", "start"))?.into_iter().min().ok_or("no start")?;
    let parts = report.rows::<(u64, u64, SystemTime)>("digest")?.into_iter();
    let (count, sum, end) =
        parts.fold((0, 0u64, start), |all, it| (all.0 + it.0, all.1.wrapping_add(it.1), all.2.max(it.2)));
    println!("{} {count} {sum:x}", end.duration_since(start)?.as_secs_f64());
    Ok(())
}
