//! The generator's events, cut down to the fields that the queries use, in a file that both engines load first.

use std::io::{BufWriter, Write};
use std::path::Path;

use nexmark::config::NexmarkConfig;
use nexmark::{EventGenerator, event};

/// So many are 100 s of the generator's time.
pub const EVENTS: usize = 1_000_000;

/// Each pass over the events adds these to the times and the IDs, so that it goes on where the last has ended.
pub const PASS_MILLISECONDS: i64 = 100_000;
pub const PASS_IDS: u64 = 100_000;

pub enum Event {
    Person { id: u64, name: String },
    Auction { seller: u64 },
    Bid { auction: u64, bidder: u64 },
}

/// A line has the kind, the time, an ID, and a second ID or a name.
pub fn write(path: &Path) -> std::io::Result<()> {
    let mut out = BufWriter::new(std::fs::File::create(path)?);
    for event in EventGenerator::new(NexmarkConfig { base_time: 0, ..Default::default() }).take(EVENTS) {
        match event {
            event::Event::Person(it) => writeln!(out, "P,{},{},{}", it.date_time, it.id, it.name)?,
            event::Event::Auction(it) => writeln!(out, "A,{},{},{}", it.date_time, it.seller, it.id)?,
            event::Event::Bid(it) => writeln!(out, "B,{},{},{}", it.date_time, it.auction, it.bidder)?,
        }
    }
    out.flush()
}

/// Every `count`th event from `index` on, with its time.
pub fn read(path: &Path, index: usize, count: usize) -> tuplewire::topology::Result<Vec<(i64, Event)>> {
    let parse = |line: &str| {
        let [kind, time, id, last] = Vec::from_iter(line.split(','))[..] else { return Err("not an event".into()) };
        let event = match kind {
            "P" => Event::Person { id: id.parse()?, name: last.to_owned() },
            "A" => Event::Auction { seller: id.parse()? },
            _ => Event::Bid { auction: id.parse()?, bidder: last.parse()? },
        };
        Ok((time.parse()?, event))
    };
    std::fs::read_to_string(path)?.lines().skip(index).step_by(count).map(parse).collect()
}
