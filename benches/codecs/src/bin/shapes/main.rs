//! Many shapes of data, each beside postcard, which writes the same bytes, and beside peers that write full widths.

mod types;

use std::collections::{BTreeMap, HashMap};

use codecs::field::Field;
use codecs::peers;
use fastrand::Rng;
use harness::{RECORDS, Times, letters, median};

use crate::types::list;

/// Each library encodes and decodes `$count` records, one call for each.
macro_rules! shape {
    ($name:literal, $count:expr, $make:expr $(; $($peer:ident),*)?) => {
        ($name, || {
            let (mut field, random) = (Field::default(), &mut Rng::with_seed(1));
            let records = &*Vec::from_iter((0..$count).map(|_| $make(&mut *random))).leak();
            peers::tuplewire(&mut field, "tuplewire", records);
            peers::postcard(&mut field, records);
            $($(peers::$peer(&mut field, records);)*)?
            field.race.run()
        })
    };
}

fn numbers<T>(make: fn(&mut Rng) -> T) -> impl Fn(&mut Rng) -> Vec<T> {
    move |random| list(random, 10_000..=10_000, make)
}

type Shape = (&'static str, fn() -> Times);

const SHAPES: &[Shape] = &[
    shape!("trade", RECORDS, types::trade; speedy),
    shape!("stroke", RECORDS, types::stroke; speedy),
    shape!("input", RECORDS, types::input; speedy),
    shape!("cloud", 1, types::cloud; bitcode, rkyv, wincode),
    shape!("fleet", 1, types::fleet; bitcode, rkyv, wincode),
    shape!("catalog", 1, types::catalog; bitcode, rkyv, wincode),
    shape!("u32, small", 20, numbers(|random| random.u32(..128))),
    shape!("u32, any width", 20, numbers(|random| random.u32(..) >> random.u32(..32))),
    shape!("u32, random", 20, numbers(|random| random.u32(..))),
    shape!("i16, samples", 20, numbers(|random| random.i16(-12_000..12_000))),
    shape!("i64, times", 20, numbers(|random| 1_750_000_000_000 + random.i64(0..1 << 30))),
    shape!("u64, random", 20, numbers(|random| random.u64(..))),
    shape!("usize", 20, numbers(|random| random.usize(..1_000_000))),
    shape!("u128", 20, numbers(|random| random.u128(..))),
    shape!("char", 20, numbers(|random| random.alphanumeric())),
    shape!("options", 20, numbers(|random| random.bool().then(|| random.u8(..)))),
    shape!("rows", 20, numbers(types::row)),
    shape!("counters", RECORDS, types::counters),
    shape!("one byte", RECORDS, |random: &mut Rng| random.u8(..)),
    shape!("one number", RECORDS, |random: &mut Rng| random.u32(20_000..2_000_000)),
    shape!("array", RECORDS, |random: &mut Rng| [(); 6].map(|()| random.u32(..100))),
    shape!("few numbers", RECORDS, |random: &mut Rng| list(random, 10..=10, |random| random.u32(..100))),
    shape!("long text", 100, |random: &mut Rng| letters(random, 1000..=20_000)),
    shape!("short UTF-8", RECORDS, |random: &mut Rng| format!("é{}", letters(random, 2..=6))),
    shape!("tree", 1000, |random| types::tree(random, 5)),
    shape!("B-tree map", 1000, |random| BTreeMap::from_iter(list(random, 0..=40, |it| (
        it.u32(..),
        it.f32().to_bits()
    )))),
    shape!("hash map", 1000, |random| HashMap::<_, _>::from_iter(list(random, 0..=40, |it| (
        letters(it, 3..=9),
        it.u8(..)
    )))),
];

/// Our time over that of the fastest peer other than postcard, for these operations together.
fn over_fastest(times: &Times, ours: &[&'static str], theirs: &[&'static str]) -> String {
    let sum = |operations: &[&'static str], name, run: usize| -> f64 {
        operations.iter().map(|operation| times.0[&(*operation, name)][run]).sum()
    };
    let peers = times.0.keys().map(|(_, name)| *name).filter(|name| !matches!(*name, "tuplewire" | "postcard"));
    let ratios =
        peers.map(|peer| median((0..harness::RUNS).map(|run| sum(ours, "tuplewire", run) / sum(theirs, peer, run))));
    ratios.max_by(f64::total_cmp).map_or_else(String::new, |ratio| format!("{ratio:.2}"))
}

fn main() {
    let wanted: Vec<_> = std::env::args().skip(1).collect();
    println!(
        "| Shape | Encode, ns | Decode, ns | Over postcard | Encode / peer | Decode / peer | Round trip / peer | Into / peer |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|--:|");
    for (name, race) in SHAPES.iter().filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|it| name.contains(it)))
    {
        let times = race();
        let [encode, decode] = ["encode", "decode"].map(|operation| times.of((operation, "tuplewire")));
        let postcard =
            ["encode", "decode"].map(|operation| times.ratio((operation, "tuplewire"), (operation, "postcard")));
        let peers = [
            over_fastest(&times, &["encode"], &["encode"]),
            over_fastest(&times, &["decode"], &["decode"]),
            over_fastest(&times, &["encode", "decode"], &["encode", "decode"]),
            over_fastest(&times, &["decode into"], &["decode"]),
        ];
        println!(
            "| {name} | {encode:.1} | {decode:.1} | {:.2}, {:.2} | {} |",
            postcard[0],
            postcard[1],
            peers.join(" | ")
        );
    }
}
