//! How time grows with the size of a message, the number of types and the number of derives.

mod generated;

use std::hint::black_box;

use harness::{Race, letters, timed};
use tuplewire::Codec;

#[derive(Codec)]
struct Row {
    id: u64,
    name: String,
    scores: Vec<u32>,
}

fn message_sizes() {
    let random = &mut fastrand::Rng::with_seed(1);
    let sizes = [("1 KB", 1_000), ("100 KB", 100_000), ("10 MB", 10_000_000)];
    let mut race = Race::default();
    for (name, bytes) in sizes {
        // As much data for every size, so that none fits a cache or the predictor better by being repeated.
        let mut row =
            |id| Row { id, name: letters(random, 4..=20), scores: (0..8).map(|_| random.u32(..1 << 20)).collect() };
        let values: Vec<Vec<Row>> = (0..10_000_000 / bytes).map(|_| (0..bytes / 40).map(&mut row).collect()).collect();
        let messages: Vec<_> = values.iter().map(|value| tuplewire::to_vec(value).unwrap()).collect();
        let (total, mut buffer) = (messages.iter().map(Vec::len).sum(), Vec::new());
        race.add(("encode", name), total, move || {
            timed(|| {
                for value in &values {
                    buffer.clear();
                    tuplewire::encode_into(value, black_box(&mut buffer)).unwrap();
                }
            })
        });
        let decode = |message: &Vec<u8>| drop(black_box(tuplewire::from_slice::<Vec<Row>>(message).unwrap()));
        race.add(("decode", name), total, move || timed(|| messages.iter().for_each(decode)));
    }
    let times = race.run();
    println!("| Message | Encode, ns a byte | Decode, ns a byte |\n|---|--:|--:|");
    for (name, _) in sizes {
        println!("| {name} | {:.2} | {:.2} |", times.of(("encode", name)), times.of(("decode", name)));
    }
}

fn main() -> std::io::Result<()> {
    message_sizes();
    generated::measure()
}
