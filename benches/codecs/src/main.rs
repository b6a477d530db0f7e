//! Our time and size beside the peers', on five data sets.

mod data;
mod dynamic;
mod results;

use std::path::PathBuf;

use clap::Parser;
use codecs::field::Field;
use codecs::{add_fory, peers};
use fastrand::Rng;

use crate::data::{FixedReading, Log, LogView, Person, PersonView, ProstLog, Reading, Student, Word, WordView};
use crate::results::Outcome;

#[derive(Parser)]
struct Arguments {
    /// Seeds the data
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Writes the chart, as SVG
    #[arg(long)]
    chart: Option<PathBuf>,
    /// Only these sets
    #[arg(value_parser = SETS.map(|(name, _)| name))]
    sets: Vec<String>,
}

type Enter = fn(&mut Field, &mut Rng);

const SETS: [(&str, Enter); 5] =
    [("word", word), ("person", person), ("log", log), ("reading", reading), ("order", order)];

fn records<T>(random: &mut Rng, make: fn(&mut Rng) -> T) -> &'static [T] {
    Vec::from_iter((0..harness::RECORDS).map(|_| make(random))).leak()
}

fn converted<T: Clone, U: From<T>>(records: &[T]) -> &'static [U] {
    Vec::from_iter(records.iter().cloned().map(U::from)).leak()
}

macro_rules! enter {
    ($field:ident, $records:ident; $($peer:ident),*) => {{
        let messages = peers::tuplewire($field, "tuplewire", $records);
        assert!(messages == peers::postcard($field, $records), "our bytes are not postcard's");
        $(peers::$peer($field, $records);)*
        messages
    }};
}

fn word(field: &mut Field, random: &mut Rng) {
    let records = records(random, data::word);
    let messages = enter!(field, records; bincode, bitcode, speedy, wincode, rkyv, prost);
    add_fory!(field, records, Word);
    peers::borrowed::<WordView>(field, messages);
    dynamic::add(field, records);
}

fn person(field: &mut Field, random: &mut Rng) {
    let records = records(random, data::person);
    let messages = enter!(field, records; bincode, bitcode, speedy, wincode, rkyv, prost);
    add_fory!(field, records, Student, Person);
    peers::borrowed::<PersonView>(field, messages);
    dynamic::add(field, records);
}

fn log(field: &mut Field, random: &mut Rng) {
    let records = records(random, data::log);
    let messages = enter!(field, records; bincode, bitcode, speedy, wincode, rkyv);
    peers::prost(field, converted::<_, ProstLog>(records));
    add_fory!(field, records, Log);
    peers::borrowed::<LogView>(field, messages);
}

fn reading(field: &mut Field, random: &mut Rng) {
    let records = records(random, data::reading);
    enter!(field, records; bincode, bitcode, speedy, wincode, rkyv, prost);
    add_fory!(field, records, Reading);
    peers::tuplewire(field, results::FIXED, converted::<_, FixedReading>(records));
}

fn order(field: &mut Field, random: &mut Rng) {
    let records = records(random, data::order);
    enter!(field, records; bincode, bitcode, speedy);
}

fn main() -> std::io::Result<()> {
    let Arguments { seed, chart, sets } = Arguments::parse();
    let chosen = SETS.into_iter().filter(|(name, _)| sets.is_empty() || sets.iter().any(|set| set == name));
    let outcomes = chosen.map(|(name, enter)| {
        let mut field = Field::default();
        enter(&mut field, &mut Rng::with_seed(seed));
        Outcome { name, times: field.race.run(), sizes: field.sizes }
    });
    let outcomes: Vec<_> = outcomes.inspect(Outcome::print).collect();
    results::print_ratios(&outcomes);
    chart.map_or(Ok(()), |path| std::fs::write(path, results::chart(&outcomes)))
}
