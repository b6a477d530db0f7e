//! Format version 1, as it was released. Never change what is in `format1/`, or an expected value here.

mod checkpoints;
mod counters;
mod keys;
mod native;

use std::collections::{BTreeMap, BTreeSet};

use tuplewire::check::Check;
use tuplewire::topology::{Config, Topology};
use tuplewire::{Codec, CodecFor, Reader, Registry, Result, Value, Writer};
use tuplewire_tests::{bolt, sorted};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

#[derive(Codec, Debug, PartialEq)]
struct Student {
    name: String,
}

#[derive(Codec, Debug, PartialEq)]
struct Person {
    age: u32,
    student: Student,
    nicknames: Vec<String>,
}

#[derive(Codec, Debug, PartialEq)]
#[codec(name = "shop.Event", id = 7, alias = "Happening")]
enum Event {
    #[codec(other)]
    Unknown,
    Moved(i16, #[codec(fixed)] u32),
    Sold {
        #[codec(default, alias = "cost")]
        prices: BTreeMap<char, f32>,
        tags: BTreeSet<Option<bool>>,
        next: Result<Wrap<[u8; 2]>, std::num::NonZeroU8>,
    },
}

#[derive(Codec, Debug, PartialEq)]
struct Wrap<T>(T);

#[derive(Codec, Debug, PartialEq)]
#[codec(with = VisitCodec)]
struct Visit {
    user: u64,
    cache: u8,
}

struct VisitCodec;

#[tuplewire::codec(carries(user), omits(cache), version = 2)]
impl CodecFor<Visit> for VisitCodec {
    fn encode(visit: &Visit, out: &mut Writer) -> Result<()> {
        out.put(&visit.user)
    }

    fn decode(input: &mut Reader) -> Result<Visit> {
        Ok(Visit { user: input.get()?, cache: 0 })
    }
}

#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
struct Point {
    x: i8,
}

#[derive(Codec, Debug, PartialEq)]
struct BySerde(#[codec(serde)] Point, #[codec(serde(self_describing))] Point);

/// Its lock entry fixes the name and layout of every named type that is built in.
#[derive(Codec)]
struct BuiltIn {
    standard: (std::time::Duration, std::time::SystemTime, std::net::IpAddr, std::net::SocketAddr, std::path::PathBuf),
    ranges: (std::ops::Range<u8>, std::ops::RangeInclusive<u8>),
    chrono: (
        chrono::NaiveDateTime,
        chrono::DateTime<chrono::Utc>,
        chrono::DateTime<chrono::FixedOffset>,
        chrono::TimeDelta,
    ),
    jiff: (jiff::Timestamp, jiff::SignedDuration, jiff::civil::DateTime, jiff::ZonedDateTime),
    time: (time::OffsetDateTime, time::PrimitiveDateTime, time::UtcDateTime, time::Duration),
    others: (uuid::Uuid, rust_decimal::Decimal, serde_json::Value),
}

fn registry() -> Registry {
    Registry::builder().linked_from(["compatibility"]).register::<Vec<Person>>().build().unwrap()
}

fn person() -> Person {
    Person { age: 300, student: Student { name: "xi".into() }, nicknames: vec!["é".into()] }
}

#[test]
fn every_stored_message_decodes_to_its_value_and_is_written_the_same() {
    let sold = Event::Sold { prices: [('中', -0.5)].into(), tags: [None, Some(true)].into(), next: Ok(Wrap([1, 2])) };
    let values = [
        Value::new(person()),
        Value::new(vec![person()]),
        Value::new(Event::Moved(-65, 1)),
        Value::new(sold),
        Value::new(Visit { user: 128, cache: 0 }),
        Value::new(BySerde(Point { x: -1 }, Point { x: 2 })),
        Value::new("text".to_owned()),
        Value::new(u128::MAX),
        Value::new(std::time::Duration::new(1, 2)),
    ];
    let (registry, stored) = (registry(), include_str!("format1/messages.hex"));
    let written = values.map(|value| hex::encode(registry.encode_any(&value).unwrap()));
    assert_eq!(written.join("\n"), stored.trim_end());
    for message in stored.lines().map(|line| hex::decode(line).unwrap()) {
        assert_eq!(registry.encode_any(&registry.decode_any(&message).unwrap()).unwrap(), message);
    }
}

#[test]
fn the_stored_lock_file_still_describes_these_types() {
    let lock = concat!(env!("CARGO_MANIFEST_DIR"), "/compatibility/format1/codec.lock");
    Check::new(&registry()).samples([Point { x: 3 }]).lock_mode(tuplewire::check::LockMode::Compare).assert(lock);
}

/// Follows `docs/wire-format.md` step by step, with nothing of tuplewire's.
#[test]
fn the_documents_worked_example_is_right() {
    let definitions =
        ["struct Person { age: u32, student: Student, nicknames: Vec<String> }", "struct Student { name: String }"];
    let [person_digest, student_digest] = definitions.map(|text| xxh3_64(text.as_bytes()).to_be_bytes());
    let fingerprint = xxh3_64(&[&b"Person\n"[..], &person_digest, &student_digest].concat()).to_be_bytes();
    let message =
        [&[0xa1][..], &xxh3_64(b"Person").to_be_bytes()[4..], &fingerprint[3..], b"\xac\x02\x02xi\x01\x02\xc3\xa9"]
            .concat();
    assert_eq!(registry().decode::<Person>(&message).unwrap(), person());
    let document = include_str!("../../docs/wire-format.md").replace(' ', "");
    for bytes in [&message[..], &person_digest, &student_digest] {
        assert!(document.contains(&hex::encode(bytes)), "{}", hex::encode(bytes));
    }
}

/// Users keep state by the task that a key goes to.
#[test]
fn a_key_goes_to_the_task_that_the_hashes_of_its_bodies_pick() {
    const TASKS: usize = 13;
    let mut topology = Topology::builder("keys");
    topology.spout_of("keys", (0..100u8).map(|number| ("key", number))).emits(["text", "number"]);
    let tell = |index: usize| bolt(move |input, out| Ok(out.emit((input.get::<u8>("number")?, index)).map(drop)?));
    topology
        .bolt("tell", TASKS, move |task| tell(task.index()))
        .fields("keys", ["text", "number"])
        .emits(["number", "task"]);
    topology.collect("tell");
    let report = topology.build().unwrap().run_local(Config::default()).unwrap();
    let expected = (0..100u8).map(|number| {
        let hash = xxh3_64_with_seed(&[number], xxh3_64(b"\x03key"));
        (number, ((u128::from(hash) * TASKS as u128) >> 64) as usize)
    });
    assert_eq!(sorted(report.rows::<(u8, usize)>("tell").unwrap()), Vec::from_iter(expected));
}
