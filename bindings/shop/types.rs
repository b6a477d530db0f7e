//! The types that the tests and the manual of the Java and the Python package use. `cli/tests/generate.rs` keeps
//! `codec.lock`, `later.lock`, `messages.hex` and the generated source in step with them.

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroU32;
use std::time::SystemTime;

use tuplewire::{Codec, CodecFor, Reader, Registry, RegistryBuilder, Result, Value, Writer};
use uuid::Uuid;

#[derive(Codec, Debug, PartialEq)]
pub struct Order {
    pub id: u64,
    pub item: String,
    #[codec(default)]
    pub status: Status,
}

#[derive(Codec, Debug, Default, PartialEq)]
pub enum Status {
    #[default]
    Open,
    Shipped {
        city: String,
        day: u16,
    },
    Cancelled(String),
}

/// `Order` in the next release.
#[derive(Codec, Debug)]
pub struct LaterOrder {
    pub note: Option<String>,
    pub id: u64,
    pub item: String,
    pub status: Status,
}

/// Its fields are those that Java or Python has no exact form for.
#[derive(Codec, Debug, PartialEq)]
pub struct Basket {
    pub key: Uuid,
    pub at: SystemTime,
    pub lines: Vec<Line>,
    pub tags: BTreeSet<String>,
    pub stock: BTreeMap<Place, i8>,
    pub letter: char,
    pub code: [u8; 2],
    pub change: Option<Option<u8>>,
    pub class: NonZeroU32,
    pub total: u64,
    #[codec(with = Digits)]
    pub pin: u16,
}

#[derive(Codec, Debug, PartialEq)]
pub struct Line {
    pub quantity: u8,
    pub weight: f32,
}

#[derive(Codec, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub row: u8,
}

pub struct Digits;

#[tuplewire::codec]
impl CodecFor<u16> for Digits {
    fn encode(pin: &u16, out: &mut Writer) -> Result<()> {
        out.put(&pin.to_string())
    }

    fn decode(input: &mut Reader) -> Result<u16> {
        input.get::<&str>()?.parse().map_err(tuplewire::Error::custom)
    }
}

#[derive(Codec, Debug)]
pub struct Envelope {
    pub content: Value,
}

#[derive(Codec, Debug)]
pub struct Tree {
    pub children: Vec<Tree>,
}

#[derive(Codec, Debug)]
#[codec(transparent)]
pub struct Id(pub u32);

#[derive(Codec, Debug)]
pub struct Price {
    pub cents: u64,
}

/// `Price` in the release before, which only a migration can read.
#[derive(Codec, Debug)]
pub struct FormerPrice {
    pub euros: u32,
}

pub fn builder() -> RegistryBuilder {
    Registry::builder()
        .register::<Order>()
        .register::<Basket>()
        .register::<Envelope>()
        .register::<Tree>()
        .register::<Id>()
        .register::<Vec<Order>>()
        .register::<Vec<u8>>()
        .register::<(String, u8)>()
        .migration(|old: FormerPrice| Ok(Price { cents: u64::from(old.euros) * 100 }))
}
