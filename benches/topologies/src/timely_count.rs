//! The word count directly on timely, in two processes that each read a file and count half of the words.

use std::hash::BuildHasher;
use std::io::{self, BufRead, BufReader};
use std::net::TcpStream;
use std::os::fd::AsFd;
use std::path::{Path, PathBuf};

use serde_bytes::ByteBuf;
use timely::ExchangeData;
use timely::communication::allocator::ProcessBuilder;
use timely::communication::allocator::zero_copy::initialize::initialize_networking_from_sockets;
use timely::communication::{AllocatorBuilder, Hooks};
use timely::dataflow::channels::pact::Exchange;
use timely::dataflow::operators::Operator;
use timely::dataflow::operators::vec::Input;
use timely::dataflow::operators::vec::input::Handle;
use timely::worker::Worker;
use tuplewire::topology::Result;

/// Lines between two steps of the worker.
const STEP: usize = 1024;

type Counts = foldhash::HashMap<String, u64>;

/// What goes from one process to the other.
#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Records {
    /// A `String` for each word, as a program on timely is usually written.
    Strings,
    /// Many words in one block of bytes, with no types and no checks. This is as fast as timely can go.
    Batches,
}

/// Standard input is a socket to the other process. Left to connect by itself, timely would sleep for a second.
pub fn run(records: Records, process: usize, files: Vec<PathBuf>) -> Result<()> {
    let socket = TcpStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    socket.set_nodelay(true)?;
    let mut sockets = vec![None, None];
    sockets[1 - process] = Some(socket);
    let hooks = Hooks::default();
    let local = ProcessBuilder::new_typed_vector(1, hooks.refill.clone(), hooks.spill.clone());
    let (builders, network) = initialize_networking_from_sockets(local, sockets, process, 1, hooks)?;
    let builders = builders.into_iter().map(AllocatorBuilder::Tcp).collect();
    let work = move |worker: &mut Worker| match records {
        Records::Strings => count_strings(worker, &files[process]),
        Records::Batches => count_batches(worker, &files[process]),
    };
    let guards = timely::execute::execute_from(builders, Box::new(network), timely::WorkerConfig::default(), work)?;
    guards.join().into_iter().try_for_each(|outcome| Ok(outcome??))
}

fn hash(word: &str) -> u64 {
    foldhash::fast::FixedState::default().hash_one(word)
}

fn count_strings(worker: &mut Worker, file: &Path) -> io::Result<()> {
    let mut input = counter(worker, |word: &String| hash(word), |word, counts| *counts.entry(word).or_default() += 1);
    for_each_line(file, |number, line| {
        for word in line.split_ascii_whitespace() {
            input.send(word.to_owned());
        }
        if number % STEP == 0 {
            worker.step();
        }
    })
}

fn count_batches(worker: &mut Worker, file: &Path) -> io::Result<()> {
    let count = |(_, batch): (u64, ByteBuf), counts: &mut Counts| {
        let text = String::from_utf8(batch.into_vec()).expect("a batch is whole words");
        let mut rest = &text[..];
        while let Some(&length) = rest.as_bytes().first() {
            let word;
            (word, rest) = match length {
                0 => rest[1..].split_once(' ').expect("a long word ends with a space"),
                _ => rest[1..].split_at(length.into()),
            };
            match counts.get_mut(word) {
                Some(count) => *count += 1,
                None => drop(counts.insert(word.to_owned(), 1)),
            }
        }
    };
    let mut input = counter(worker, |(process, _): &(u64, ByteBuf)| *process, count);
    let mut batches = [Vec::new(), Vec::new()];
    let mut send = |batches: &mut [Vec<u8>; 2]| {
        for (process, batch) in (0..).zip(batches) {
            input.send((process, ByteBuf::from(&batch[..])));
            batch.clear();
        }
        input.flush();
        worker.step();
    };
    for_each_line(file, |number, line| {
        for word in line.split_ascii_whitespace() {
            let batch = &mut batches[hash(word) as usize % 2];
            // A length that is ASCII keeps the batch UTF-8.
            let is_short = word.len() < 0x80;
            batch.push(if is_short { word.len() as u8 } else { 0 });
            batch.extend_from_slice(word.as_bytes());
            if !is_short {
                batch.push(b' ');
            }
        }
        if number % STEP == 0 {
            send(&mut batches);
        }
    })?;
    send(&mut batches);
    Ok(())
}

/// A dataflow that routes records, counts their words, and prints the totals at the end.
fn counter<R: ExchangeData + Clone>(
    worker: &mut Worker,
    route: impl Fn(&R) -> u64 + 'static,
    count: impl Fn(R, &mut Counts) + 'static,
) -> Handle<u64, R> {
    worker.dataflow(|scope| {
        let (input, records) = scope.new_input::<R>();
        let mut counts = Counts::default();
        records.sink(Exchange::new(route), "count", move |(records, frontier)| {
            records.for_each(|_, records: &mut Vec<R>| records.drain(..).for_each(|record| count(record, &mut counts)));
            if frontier.is_empty() {
                print!("{}", counts.drain().map(|(word, count)| format!("{count}\t{word}\n")).collect::<String>());
            }
        });
        input
    })
}

fn for_each_line(file: &Path, mut handle: impl FnMut(usize, &str)) -> io::Result<()> {
    let mut file = BufReader::new(std::fs::File::open(file)?);
    let mut line = String::new();
    for number in 0.. {
        line.clear();
        if file.read_line(&mut line)? == 0 {
            break;
        }
        handle(number, &line);
    }
    Ok(())
}
