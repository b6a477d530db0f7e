//! Any bytes as a message of any type or version.
#![no_main]

use std::collections::{BTreeMap, HashMap};
use std::net::IpAddr;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};
use tuplewire::{Codec, CodecFor, Limits, Reader, Registry, Result, Value, Writer};
use tuplewire_fuzz::Any;

/// A later version of the examples' person, whose lock file is the history.
#[derive(Codec)]
struct Person {
    #[codec(default)]
    tags: Vec<String>,
    age: Option<i64>,
    #[codec(alias = "name")]
    full_name: String,
}

#[derive(Codec)]
enum Others {
    Compact(#[codec(serde)] HashMap<String, Any>),
    Described(#[codec(serde(self_describing))] Vec<Option<String>>),
    ByHand(#[codec(with = Halves)] u32),
    Fixed(#[codec(fixed)] Vec<u64>, #[codec(fixed)] [i16; 2]),
    Empty(Vec<()>, indexmap::IndexSet<u8>),
}

/// It can hold any type here, in any version, and itself.
#[derive(Codec)]
struct Envelope {
    payload: Value,
    more: Vec<Value>,
}

/// What serde reads through its buffer. Two variants take a list, so the work can double at each level.
#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Buffered {
    Number(i64),
    Address(IpAddr),
    Pair(Box<Buffered>, bool),
    List(Vec<Buffered>),
    Tagged(Box<Tagged>),
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "t")]
enum Tagged {
    A,
    B {
        #[serde(flatten)]
        rest: BTreeMap<String, Buffered>,
    },
}

/// The parameter keeps it out of the registry, whose check sends what it reads. The sender rightly refuses some of these.
#[derive(Codec)]
struct Described<T>(#[codec(serde(self_describing))] T);

struct Halves;

impl CodecFor<u32> for Halves {
    fn encode(number: &u32, out: &mut Writer) -> Result<()> {
        out.put(&((number >> 16) as u16, *number as u16))
    }

    fn decode(input: &mut Reader) -> Result<u32> {
        input.get().map(|(high, low): (u16, u16)| u32::from(high) << 16 | u32::from(low))
    }
}

const LIMITS: Limits = Limits::new().max_allocation(16 << 20);

static REGISTRY: LazyLock<Registry> = LazyLock::new(|| {
    let builder = Registry::builder().linked().register::<Any>().limits(LIMITS);
    builder.history(include_str!("../../examples/evolution/codec.lock")).build().unwrap()
});

#[derive(Codec, Debug, PartialEq)]
enum Reused {
    Lists(Vec<u16>, Vec<i64>, Vec<bool>, Vec<(u8, bool)>),
    Text(Option<String>, [u32; 3]),
    Nested(Vec<Reused>, Option<Box<Reused>>),
}

/// Decoding over whatever the second half of the input has left gives what a fresh decode gives.
fn reuse_agrees(bytes: &[u8]) {
    let (first, second) = bytes.split_at(bytes.len() / 2);
    let mut value = Reused::Nested(Vec::new(), None);
    let _ = tuplewire::from_slice_into_with_limits(second, &mut value, LIMITS);
    let reused = tuplewire::from_slice_into_with_limits(first, &mut value, LIMITS).map(|()| value);
    let fresh = tuplewire::from_slice_with_limits::<Reused>(first, LIMITS);
    assert_eq!(reused.map_err(|error| error.to_string()), fresh.map_err(|error| error.to_string()));
}

/// A field reads the messages that `decode_any` reads, and keeps those of unknown types.
fn field_agrees(message: &[u8]) {
    let Ok(unread) = tuplewire::from_slice::<Value>(&tuplewire::to_vec(message).unwrap()) else { return };
    let outer = REGISTRY.encode(&Envelope { payload: unread, more: Vec::new() }).unwrap();
    match (REGISTRY.decode::<Envelope>(&outer), REGISTRY.decode_any(message)) {
        (Ok(envelope), Ok(alone)) => assert_eq!(envelope.payload.type_name(), alone.type_name()),
        (Ok(envelope), Err(_)) => assert_eq!(envelope.payload.unread().unwrap().message(), message),
        (Err(error), alone) => assert!(alone.is_err() || error.kind() == tuplewire::ErrorKind::Limit, "{error}"),
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    tuplewire::check::fuzz(&REGISTRY, bytes);
    field_agrees(bytes);
    let _ = tuplewire::from_slice::<(&str, Vec<&[u8]>, u64)>(bytes);
    reuse_agrees(bytes);
    let framed = tuplewire::to_vec(bytes).unwrap();
    if let Ok(value) = tuplewire::from_slice_with_limits::<Described<Buffered>>(&framed, LIMITS) {
        let _ = tuplewire::to_vec(&value);
    }
});
