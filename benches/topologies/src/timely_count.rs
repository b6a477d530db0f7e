//! The word count directly on timely: a `String` for each word, exchanged by its hash.

use std::hash::BuildHasher;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use timely::dataflow::channels::pact::Exchange;
use timely::dataflow::operators::vec::{Input, Map};
use timely::dataflow::operators::{Operator, Probe};

/// Lines between two steps of the worker, which bounds its queues.
const STEP: usize = 1024;

pub fn run(process: usize, hosts: &Path, files: Vec<PathBuf>) -> tuplewire::topology::Result<()> {
    let arguments = ["-n", "2", "-p", &process.to_string(), "-h", &hosts.to_string_lossy()].map(str::to_owned);
    let guards = timely::execute_from_args(arguments.into_iter(), move |worker| {
        let mut counts = foldhash::HashMap::<String, u64>::default();
        let (mut input, _) = worker.dataflow::<u64, _, _>(|scope| {
            let (input, lines) = scope.new_input::<String>();
            let (probe, words) =
                lines.flat_map(|line| line.split_ascii_whitespace().map(str::to_owned).collect::<Vec<_>>()).probe();
            let by_word = Exchange::new(|word: &String| foldhash::fast::FixedState::default().hash_one(word));
            words.sink(by_word, "count", move |(words, frontier)| {
                words.for_each(|_, words: &mut Vec<String>| {
                    words.drain(..).for_each(|word| *counts.entry(word).or_default() += 1)
                });
                if frontier.is_empty() {
                    print!("{}", counts.drain().map(|(word, count)| format!("{count}\t{word}\n")).collect::<String>());
                }
            });
            (input, probe)
        });
        for (number, line) in BufReader::new(std::fs::File::open(&files[process]).unwrap()).lines().enumerate() {
            input.send(line.unwrap());
            if number % STEP == 0 {
                worker.step();
            }
        }
    })?;
    guards.join().into_iter().try_for_each(|outcome| Ok(outcome?))
}
