//! Types of many shapes. None has an attribute.

// Speedy's derive fails on an enum that comes out of a macro, so enums state their derives.

use fastrand::Rng;
use harness::letters;
use serde::{Deserialize, Serialize};
use speedy::{Readable, Writable};
use tuplewire::Codec;

macro_rules! records {
    ($($item:item)*) => {$(
        #[derive(PartialEq, Codec, Serialize, Deserialize, Writable, Readable)]
        $item
    )*};
}

macro_rules! large_messages {
    ($($item:item)*) => {records! {$(
        #[derive(bitcode::Encode, bitcode::Decode, wincode::SchemaWrite, wincode::SchemaRead)]
        #[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize)]
        $item
    )*}};
}

pub fn list<T>(random: &mut Rng, length: std::ops::RangeInclusive<usize>, make: impl Fn(&mut Rng) -> T) -> Vec<T> {
    (0..random.usize(length)).map(|_| make(random)).collect()
}

#[derive(PartialEq, Codec, Serialize, Deserialize, Writable, Readable)]
pub enum Side {
    Buy,
    Sell,
}

#[derive(PartialEq, Codec, Serialize, Deserialize, Writable, Readable)]
pub enum Action {
    Idle,
    Move { x: f32, y: f32 },
    Press(u8, bool),
    Scroll(i16),
    Say(String),
}

records! {
    pub struct Trade { id: u64, symbol: String, side: Side, price: f64, limit: Option<u32>, fills: Vec<(u32, f64)> }

    pub struct Stroke { pen: u16, points: Vec<Point> }
    pub struct Point { x: f32, y: f32, pressure: u8, is_down: bool }

    pub struct Input { at: u64, player: Option<u32>, action: Action }

    pub struct Counters { a: u32, b: u32, c: u64, d: u16, e: i32, f: i64, g: u32, h: u64 }

    pub struct Row { port: u16, price: u32, volume: u32, delta: i32 }

    pub struct Tree { weight: u8, children: Vec<Tree> }
}

pub fn trade(random: &mut Rng) -> Trade {
    Trade {
        id: random.u64(1 << 36..1 << 40),
        symbol: letters(random, 3..=5),
        side: if random.bool() { Side::Buy } else { Side::Sell },
        price: random.f64(),
        limit: random.bool().then(|| random.u32(1..100_000)),
        fills: list(random, 0..=4, |random| (random.u32(1..5000), random.f64())),
    }
}

pub fn stroke(random: &mut Rng) -> Stroke {
    let point =
        |random: &mut Rng| Point { x: random.f32(), y: random.f32(), pressure: random.u8(..), is_down: random.bool() };
    Stroke { pen: random.u16(..300), points: list(random, 2..=20, point) }
}

pub fn input(random: &mut Rng) -> Input {
    let action = match random.u8(..8) {
        0 => Action::Idle,
        1..5 => Action::Move { x: random.f32(), y: random.f32() },
        5 => Action::Press(random.u8(..), random.bool()),
        6 => Action::Scroll(random.i16(-300..300)),
        _ => Action::Say(letters(random, 2..=30)),
    };
    Input { at: 1_750_000_000_000 + random.u64(..1 << 30), player: random.bool().then(|| random.u32(..50_000)), action }
}

/// Every varint has one byte, which is the best case for a loop over bytes.
pub fn counters(random: &mut Rng) -> Counters {
    let [a, b, c, d, e, f, g, h] = [(); 8].map(|()| random.u8(..60));
    Counters { a: a.into(), b: b.into(), c: c.into(), d: d.into(), e: e.into(), f: f.into(), g: g.into(), h: h.into() }
}

/// Each field's varint always has the same length, which a branch predicts.
pub fn row(random: &mut Rng) -> Row {
    Row {
        port: random.u16(1024..10_000),
        price: random.u32(20_000..2_000_000),
        volume: random.u32(20_000..2_000_000),
        delta: random.i32(2_000_000..100_000_000),
    }
}

pub fn tree(random: &mut Rng, levels: usize) -> Tree {
    Tree { weight: random.u8(..), children: list(random, 0..=levels, |random| tree(random, levels - 1)) }
}

large_messages! {
    pub struct Cloud { particles: Vec<Particle> }
    pub struct Particle { position: Triple, velocity: Triple, mass: f32 }
    pub struct Triple { x: f32, y: f32, z: f32 }

    pub struct Fleet { vans: Vec<Van> }
    pub struct Van { id: u32, driver: Option<u16>, heading: u16, place: (f32, f32), doors: Vec<bool>, loads: Vec<u16> }

    pub struct Catalog { articles: Vec<Article> }
    pub struct Article { code: u64, title: String, maker: String, tags: Vec<String>, note: Option<String>, size: Triple }
}

fn triple(random: &mut Rng) -> Triple {
    Triple { x: random.f32(), y: random.f32(), z: random.f32() }
}

pub fn cloud(random: &mut Rng) -> Cloud {
    let particle =
        |random: &mut Rng| Particle { position: triple(random), velocity: triple(random), mass: random.f32() };
    Cloud { particles: list(random, 100_000..=100_000, particle) }
}

pub fn fleet(random: &mut Rng) -> Fleet {
    let van = |random: &mut Rng| Van {
        id: random.u32(..20_000),
        driver: (random.u8(..4) > 0).then(|| random.u16(..900)),
        heading: random.u16(..36_000),
        place: (random.f32(), random.f32()),
        doors: list(random, 2..=12, Rng::bool),
        loads: list(random, 0..=5, |random| random.u16(..)),
    };
    Fleet { vans: list(random, 20_000..=20_000, van) }
}

pub fn catalog(random: &mut Rng) -> Catalog {
    let article = |random: &mut Rng| Article {
        code: random.u64(..),
        title: letters(random, 10..=50),
        maker: letters(random, 3..=12),
        tags: list(random, 0..=5, |random| letters(random, 3..=9)),
        note: random.bool().then(|| letters(random, 20..=200)),
        size: triple(random),
    };
    Catalog { articles: list(random, 5000..=5000, article) }
}
