//! The script that both drivers follow, and what Rust says that each line of their answers must be.
//!
//! | Line | What a driver does |
//! |---|---|
//! | `start RELEASE DEPTH SIZE` | Takes that release's types afresh, with these limits |
//! | `store KEY TEXT` | Gives them a store, and adds a text to it |
//! | `learn TEXT` | Learns a lock file |
//! | `decode TYPE MESSAGE` | Answers with the value and its bytes, or with the refusal. The type may be `-` |
//! | `read STREAM` | Answers with that for each record and fault |
//! | `write COMPRESSION MESSAGE..` | Answers with a stream of those values that it can decode |
//!
//! Texts, types and bytes are in hex.

use std::fmt::Write;
use std::sync::Arc;

use fastrand::Rng;
use tuplewire::Limits;
use tuplewire::stream::{Compression, StreamWriter};
use tuplewire_core::internal::{Format, Header, Lock};

use crate::history::{Message, Release};
use crate::oracle::{Oracle, Outcome, Store, key};
use crate::samples::one_of;

#[derive(Default)]
pub struct Script {
    pub text: String,
    pub cases: Vec<Case>,
}

pub struct Case {
    /// Its line in the script.
    pub line: usize,
    pub history: usize,
    /// The release that does the work.
    pub release: usize,
    pub topic: Topic,
    /// One for a message, and any number for a stream.
    pub outcomes: Vec<Outcome>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Topic {
    SameVersion,
    OtherVersion,
    Damage,
    Limits,
    Stream,
    /// The outcomes are those of reading Rust's own stream of these messages.
    WrittenStream,
}

/// How a reader gets to know a writer.
#[derive(Clone, Copy, PartialEq)]
enum Knowledge {
    OwnLock,
    Store,
    StoreWithoutHistory,
    WholeLock,
    WholeLockInFormat1,
}

struct Session<'a> {
    script: &'a mut Script,
    lines: usize,
    history: usize,
    release: usize,
    random: Rng,
}

impl Script {
    pub fn add(&mut self, history: usize, releases: &[Release]) {
        let lines = self.cases.last().map_or(0, |case| case.line);
        let mut session = Session { script: self, lines, history, release: 0, random: Rng::with_seed(history as u64) };
        for (index, reader) in releases.iter().enumerate() {
            session.release = index;
            for (_, writer) in releases.iter().enumerate().filter(|(other, _)| *other != index) {
                session.other_version(reader, writer);
            }
            session.limits(reader);
            session.own_version(reader, &releases[(index + 1) % releases.len()]);
        }
    }
}

impl Session<'_> {
    fn line(&mut self, line: std::fmt::Arguments<'_>) {
        writeln!(self.script.text, "{line}").unwrap();
        self.lines += 1;
    }

    fn case(&mut self, topic: Topic, outcomes: Vec<Outcome>, line: std::fmt::Arguments<'_>) {
        if outcomes.iter().any(is_not_comparable) {
            return;
        }
        self.line(line);
        self.script.cases.push(Case {
            line: self.lines,
            history: self.history,
            release: self.release,
            topic,
            outcomes,
        });
    }

    fn start(&mut self, reader: &Release, limits: Limits, store: Option<Arc<Store>>) -> Oracle {
        self.line(format_args!("start {} {} {}", reader.name, limits.depth(), limits.size()));
        Oracle::new(reader, limits, store)
    }

    fn decode(&mut self, oracle: &Oracle, topic: Topic, root: Option<usize>, message: &[u8]) {
        let name = root.map_or("-".to_owned(), |root| hex::encode(oracle.name(root)));
        self.case(topic, vec![oracle.decode(root, message)], format_args!("decode {name} {}", hex::encode(message)));
    }

    fn own_version(&mut self, reader: &Release, other: &Release) {
        let stream = self.stream(other);
        let oracle = self.start(reader, Limits::new(), None);
        for Message { root, bytes, .. } in &reader.messages {
            self.decode(&oracle, Topic::SameVersion, Some(*root), bytes);
            for _ in 0..3 {
                let damaged = self.damaged(bytes);
                self.decode(&oracle, Topic::Damage, Some(*root), &damaged);
            }
        }
        for stream in [self.damaged_stream(&stream), self.damaged_stream(&stream), stream] {
            self.case(Topic::Stream, oracle.read(&stream), format_args!("read {}", hex::encode(&stream)));
        }
        let messages: Vec<_> = reader.messages.iter().map(|message| hex::encode(&message.bytes)).collect();
        let outcomes = reader.messages.iter().map(|message| oracle.decode(None, &message.bytes)).collect();
        let compression = one_of(&mut self.random, &["none", "lz4", "zstd"]);
        self.case(Topic::WrittenStream, outcomes, format_args!("write {compression} {}", messages.join(" ")));
    }

    fn other_version(&mut self, reader: &Release, writer: &Release) {
        use Knowledge::*;
        let knowledge = one_of(
            &mut self.random,
            &[OwnLock, OwnLock, Store, Store, StoreWithoutHistory, WholeLock, WholeLockInFormat1],
        );
        let store = matches!(knowledge, Store | StoreWithoutHistory).then(Arc::<crate::oracle::Store>::default);
        let oracle = self.start(reader, Limits::new(), store.clone());
        if let Some(store) = store {
            for message in writer.messages.iter().step_by(2) {
                let key = key(&message.bytes);
                let text = &message.texts[usize::from(knowledge == StoreWithoutHistory)];
                self.line(format_args!("store {key} {}", hex::encode(&**text)));
                store.0.lock().unwrap().insert(key, text.to_string());
            }
        } else if knowledge != OwnLock {
            let format = if knowledge == WholeLock { Format::Two } else { Format::One };
            let text = Lock { format, ..writer.lock.clone() }.to_string();
            self.line(format_args!("learn {}", hex::encode(&text)));
            oracle.registry.learn(&text).unwrap();
        }
        for (index, Message { root, bytes, .. }) in writer.messages.iter().enumerate() {
            self.decode(&oracle, Topic::OtherVersion, (index % 2 == 0).then_some(*root), bytes);
            // A damaged header would make the store pause, for a time that differs from run to run.
            let damaged = self.damaged(bytes);
            if self.random.bool() && damaged.get(..Header::LENGTH) == bytes.get(..Header::LENGTH) {
                self.decode(&oracle, Topic::Damage, Some(*root), &damaged);
            }
        }
    }

    fn limits(&mut self, reader: &Release) {
        let limits = Limits::new().max_depth(self.random.usize(..4)).max_size(self.random.usize(..200));
        let oracle = self.start(reader, limits, None);
        for Message { root, bytes, .. } in reader.messages.iter().step_by(2) {
            self.decode(&oracle, Topic::Limits, Some(*root), bytes);
        }
    }

    fn damaged(&mut self, message: &[u8]) -> Vec<u8> {
        let random = &mut self.random;
        let mut bytes = message.to_vec();
        let first = if random.u8(..20) == 0 { 0 } else { Header::LENGTH.min(bytes.len() - 1) };
        let at = random.usize(first..bytes.len());
        let from = random.usize(first..bytes.len());
        match random.u8(..8) {
            0 => bytes.truncate(at),
            1 => bytes.insert(at + 1, random.u8(..)),
            2 => {
                bytes.remove(at);
            }
            3 => bytes[at] ^= 1 << random.u8(..8),
            4 => bytes[at] = one_of(random, &[0, 1, 2, 0x7f, 0x80, 0xff]),
            // A varint with padding, or with too much of it.
            5 => {
                let padding = vec![0x80; one_of(random, &[0, 0, 1, 3, 8, 17])];
                bytes.splice(at..=at, [vec![message[at] | 0x80], padding, vec![0]].concat());
            }
            // This makes two keys equal now and then.
            6 => bytes[at] = bytes[from],
            _ => bytes[at] = bytes[at].wrapping_add(1),
        }
        bytes
    }

    /// It has several blocks.
    fn stream(&mut self, writer: &Release) -> Vec<u8> {
        let registry = tuplewire::Registry::builder().build().unwrap();
        let compression = one_of(&mut self.random, &[Compression::None, Compression::Lz4, Compression::Zstd]);
        let mut out = StreamWriter::new(Vec::new(), &registry).compression(compression);
        for message in self.random.choose_multiple(&writer.messages, 6) {
            let (header, body) = Header::split(&message.bytes).unwrap();
            out.describe(header, &message.texts[0]).and_then(|()| out.write_body(header, body)).unwrap();
            if self.random.u8(..3) == 0 {
                out.flush().unwrap();
            }
        }
        out.finish().unwrap()
    }

    fn damaged_stream(&mut self, stream: &[u8]) -> Vec<u8> {
        let blocks: Vec<_> = (0..stream.len()).filter(|at| stream[*at..].starts_with(b"\xb1TWS")).collect();
        let random = &mut self.random;
        let mut place = || {
            if random.bool() {
                random.usize(..stream.len())
            } else {
                (one_of(random, &blocks) + one_of(random, &[0, 0, 1, 3, 26, 27])).min(stream.len() - 1)
            }
        };
        let (at, other) = (place(), place());
        match random.u8(..5) {
            0 => stream[..at].to_vec(),
            1 => [&stream[..at], stream].concat(),
            2 => [&stream[..at.min(other)], &stream[at.max(other)..]].concat(),
            3 => [&stream[..at], &[0; 40]].concat(),
            _ => [&stream[..at], &[!stream[at]], &stream[at + 1..]].concat(),
        }
    }
}

/// Which zones and years there are depends on the Rust reader's machine and features, so other languages take any.
fn is_not_comparable(outcome: &Outcome) -> bool {
    matches!(outcome, Outcome::Refusal { text, .. } if text.contains("the time zone") || text.contains("`time.Date`"))
}
