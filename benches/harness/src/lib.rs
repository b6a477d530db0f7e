//! Times contenders against one another. Their passes are shuffled and interleaved, because many in
//! a row would let the branch predictor learn the data.

use std::collections::BTreeMap;
use std::hint::black_box;
use std::time::{Duration, Instant};

use fastrand::Rng;

pub const RECORDS: usize = 10_000;
pub const RUNS: usize = 5;
const PASSES: usize = 21;

/// An operation and a contender.
pub type Entrant = (&'static str, &'static str);

struct Timed {
    entrant: Entrant,
    items: usize,
    pass: Box<dyn FnMut() -> Duration>,
    /// Nanoseconds an item, in each pass so far.
    times: Vec<f64>,
}

#[derive(Default)]
pub struct Race(Vec<Timed>);

/// Nanoseconds an item in each run: the median pass of the entrant's fastest API.
pub struct Times(pub BTreeMap<Entrant, [f64; RUNS]>);

impl Race {
    /// `pass` handles `items` items, and says how long that took.
    pub fn add(&mut self, entrant: Entrant, items: usize, pass: impl FnMut() -> Duration + 'static) {
        self.0.push(Timed { entrant, items, pass: Box::new(pass), times: Vec::with_capacity(RUNS * PASSES) });
    }

    /// One call for each message. Dropping the result is part of the time.
    pub fn add_reader<T>(
        &mut self,
        entrant: Entrant,
        messages: &'static [&'static [u8]],
        mut read: impl FnMut(&'static [u8]) -> T + 'static,
    ) {
        self.add(entrant, messages.len(), move || {
            black_box(messages.iter().flat_map(|message| message.iter().step_by(32)).fold(0, |warm, byte| warm ^ byte));
            timed(|| {
                for message in messages {
                    let value = read(black_box(message));
                    black_box(&value);
                }
            })
        });
    }

    pub fn run(self) -> Times {
        self.run_with(PASSES)
    }

    /// With another number of passes in each run, for passes that are long.
    pub fn run_with(mut self, passes: usize) -> Times {
        let mut random = Rng::with_seed(0);
        for _ in 0..RUNS * passes {
            random.shuffle(&mut self.0);
            for Timed { items, pass, times, .. } in &mut self.0 {
                times.push(pass().as_nanos() as f64 / *items as f64);
            }
        }
        let mut times = BTreeMap::new();
        for timed in self.0 {
            let runs: [f64; RUNS] = std::array::from_fn(|run| median(timed.times[run * passes..][..passes].to_vec()));
            let fastest = times.entry(timed.entrant).or_insert(runs);
            if median(runs) < median(*fastest) {
                *fastest = runs;
            }
        }
        Times(times)
    }
}

impl Times {
    pub fn of(&self, entrant: Entrant) -> f64 {
        median(self.0[&entrant])
    }

    /// The median of the runs' ratios.
    pub fn ratio(&self, ours: Entrant, theirs: Entrant) -> f64 {
        median(self.0[&ours].iter().zip(self.0[&theirs]).map(|(ours, theirs)| ours / theirs))
    }
}

pub fn timed(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// Lays messages out in one block, each aligned as any peer may need.
pub fn packed(messages: impl IntoIterator<Item = Vec<u8>>, alignment: usize) -> &'static [&'static [u8]] {
    let (mut block, mut ranges) = (Vec::new(), Vec::new());
    for message in messages {
        block.resize(block.len().next_multiple_of(alignment), 0);
        ranges.push(block.len()..block.len() + message.len());
        block.extend(message);
    }
    let block = &*block.leak();
    assert!(block.as_ptr().addr().is_multiple_of(alignment));
    Vec::from_iter(ranges.into_iter().map(|range| &block[range])).leak()
}

pub fn letters(random: &mut Rng, length: std::ops::RangeInclusive<usize>) -> String {
    (0..random.usize(length)).map(|_| random.lowercase()).collect()
}
