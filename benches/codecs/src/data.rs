//! The five data sets.

use std::collections::BTreeMap;

use fastrand::Rng;
use harness::letters;

macro_rules! for_common_peers {
    ($($item:item)*) => {$(
        #[derive(Clone, PartialEq, tuplewire::Codec, serde::Serialize, serde::Deserialize, bincode::Encode, bincode::Decode)]
        #[derive(bitcode::Encode, bitcode::Decode, speedy::Writable, speedy::Readable)]
        $item
    )*};
}

macro_rules! for_all_peers {
    ($($item:item)*) => {$(
        for_common_peers! {
            #[derive(wincode::SchemaWrite, wincode::SchemaRead, rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, fory::ForyStruct)]
            $item
        }
    )*};
}

for_all_peers! {
    #[derive(prost::Message)]
    pub struct Word {
        #[prost(string)] pub word: String,
        #[prost(uint64)] pub count: u64,
    }

    #[derive(prost::Message)]
    pub struct Student {
        #[prost(string)] pub name: String,
    }

    #[derive(prost::Message)]
    pub struct Person {
        #[prost(int32)] pub age: i32,
        #[prost(message, required)] pub student: Student,
        #[prost(string, repeated)] pub list: Vec<String>,
        #[prost(string, repeated)] pub linked: Vec<String>,
    }

    pub struct Log {
        pub ip: [u8; 4],
        pub identity: String,
        pub user: String,
        pub date: String,
        pub request: String,
        pub code: u16,
        pub size: u64,
    }

    #[derive(prost::Message)]
    pub struct Reading {
        #[prost(uint32)] pub sensor: u32,
        #[prost(uint64)] pub at: u64,
        #[prost(float, repeated)] pub values: Vec<f32>,
        #[prost(uint32, repeated)] pub ids: Vec<u32>,
    }
}

for_common_peers! {
    pub struct Order {
        pub id: u64,
        pub customer: String,
        pub status: Status,
        pub note: Option<String>,
        pub discount: Option<u16>,
        pub items: BTreeMap<String, u32>,
    }
}

// Speedy's derive fails on an enum that comes out of a macro.
#[derive(
    Clone,
    PartialEq,
    tuplewire::Codec,
    serde::Serialize,
    serde::Deserialize,
    bincode::Encode,
    bincode::Decode,
    bitcode::Encode,
    bitcode::Decode,
    speedy::Writable,
    speedy::Readable,
)]
pub enum Status {
    Open,
    Shipped { city: String, day: u32 },
    Cancelled(String),
}

/// Protobuf has no arrays and no 16-bit numbers.
#[derive(Clone, PartialEq, prost::Message)]
pub struct ProstLog {
    #[prost(fixed32)]
    ip: u32,
    #[prost(string)]
    identity: String,
    #[prost(string)]
    user: String,
    #[prost(string)]
    date: String,
    #[prost(string)]
    request: String,
    #[prost(uint32)]
    code: u32,
    #[prost(uint64)]
    size: u64,
}

impl From<Log> for ProstLog {
    fn from(Log { ip, identity, user, date, request, code, size }: Log) -> Self {
        Self { ip: u32::from_be_bytes(ip), identity, user, date, request, code: code.into(), size }
    }
}

#[derive(PartialEq, tuplewire::Codec)]
pub struct FixedReading {
    sensor: u32,
    at: u64,
    values: Vec<f32>,
    #[codec(fixed)]
    ids: Vec<u32>,
}

impl From<Reading> for FixedReading {
    fn from(Reading { sensor, at, values, ids }: Reading) -> Self {
        Self { sensor, at, values, ids }
    }
}

#[derive(tuplewire::Codec, serde::Deserialize)]
pub struct WordView<'a>(&'a str, u64);

#[derive(tuplewire::Codec, serde::Deserialize)]
pub struct PersonView<'a>(i32, &'a str, #[serde(borrow)] Vec<&'a str>, #[serde(borrow)] Vec<&'a str>);

#[derive(tuplewire::Codec, serde::Deserialize)]
pub struct LogView<'a>([u8; 4], &'a str, &'a str, &'a str, &'a str, u16, u64);

pub fn word(random: &mut Rng) -> Word {
    let counts = match random.u8(0..100) {
        0 => 16_384..10_000_000,
        1..10 => 128..16_384,
        _ => 1..128,
    };
    Word { word: letters(random, 2..=10), count: random.u64(counts) }
}

pub fn person(random: &mut Rng) -> Person {
    let [list, linked] = [(); 2].map(|()| (0..random.u8(0..=4)).map(|_| letters(random, 2..=10)).collect());
    Person { age: random.i32(1..=90), student: Student { name: letters(random, 3..=12) }, list, linked }
}

fn one_of<T: Copy>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())]
}

pub fn log(random: &mut Rng) -> Log {
    let [day, year, hour, minute, second] = [1..29, 2015..2026, 0..24, 0..60, 0..60].map(|range| random.u16(range));
    let month = one_of(random, &["Jan", "Apr", "Jul", "Oct"]);
    let (method, extension) =
        (one_of(random, &["GET", "GET", "GET", "POST", "PUT"]), one_of(random, &["html", "png", "js", "css"]));
    let largest = 1 << random.u32(6..=24);
    Log {
        ip: random.u32(..).to_be_bytes(),
        identity: "-".to_owned(),
        user: if random.bool() { letters(random, 3..=8) } else { "-".to_owned() },
        date: format!("{day:02}/{month}/{year}:{hour:02}:{minute:02}:{second:02} +0000"),
        request: format!("{method} /{}/{}.{extension} HTTP/1.1", letters(random, 3..=12), letters(random, 3..=30)),
        code: if random.u8(0..10) < 6 { 200 } else { one_of(random, &[301, 304, 404, 500]) },
        size: random.u64(0..=largest),
    }
}

/// Every bit width of an ID is as likely as another, so the length of its varint cannot be predicted.
pub fn reading(random: &mut Rng) -> Reading {
    Reading {
        sensor: random.u32(0..10_000),
        at: 1_750_000_000_000_000 + random.u64(0..25_000_000),
        values: (0..random.u8(16..64)).map(|_| random.f32() * 2000.0 - 1000.0).collect(),
        ids: (0..random.u8(8..32)).map(|_| random.u32(..) >> random.u32(0..32)).collect(),
    }
}

fn chinese(random: &mut Rng, length: std::ops::RangeInclusive<usize>) -> String {
    (0..random.usize(length))
        .map(|_| if random.u8(0..10) == 0 { random.digit(10) } else { random.char('一'..='龥') })
        .collect()
}

pub fn order(random: &mut Rng) -> Order {
    Order {
        id: random.u64(..1 << 40),
        customer: chinese(random, 2..=4),
        status: match random.u8(0..3) {
            0 => Status::Open,
            1 => Status::Shipped { city: chinese(random, 2..=5), day: random.u32(19_000..21_000) },
            _ => Status::Cancelled(chinese(random, 4..=20)),
        },
        note: random.bool().then(|| chinese(random, 10..=80)),
        discount: random.bool().then(|| random.u16(1..500)),
        items: (0..random.u8(1..=4)).map(|_| (chinese(random, 2..=8), random.u32(1..20))).collect(),
    }
}
