//! The public suite's data, with its seeds and sizes: one call for a whole set. `run` builds this file.

use std::hint::black_box;

use harness::{timed, Race, Times};
use public::datasets::{log, mesh, minecraft_savedata, mk48};
use public::{generate_vec, Generate};
use rkyv::rancor::Failure;
use rkyv::util::AlignedVec;

const PEERS: [&str; 3] = ["bitcode", "rkyv", "wincode"];

fn generate<T: Generate>(count: usize) -> Vec<T> {
    generate_vec(&mut rand_pcg::Lcg64Xsh32::new(3141592653, 5897932384), count..count + 1)
}

/// The set is read before each pass, so that no contender finds it warmer than another.
fn add_encoder<T: PartialEq>(
    race: &mut Race,
    name: &'static str,
    set: &'static T,
    mut encode: impl FnMut(&T) + 'static,
) {
    race.add(("encode", name), 1, move || {
        assert!(black_box(set) == set);
        timed(|| encode(black_box(set)))
    });
}

fn add_decoder<T: PartialEq>(
    race: &mut Race,
    name: &'static str,
    set: &T,
    bytes: &'static [u8],
    mut decode: impl FnMut(&'static [u8]) -> T + 'static,
) {
    assert!(decode(bytes) == *set, "{name} changes the set");
    race.add_reader(("decode", name), vec![bytes].leak(), decode);
}

/// A macro, since the peers' bounds are not meant to be spelled out.
macro_rules! race {
    ($type:ty, $set:expr) => {{
        let set: &'static $type = Box::leak(Box::new($set));
        let mut race = Race::default();

        let ours: &[u8] = tuplewire::to_vec(set).unwrap().leak();
        let mut buffer = Vec::new();
        add_encoder(&mut race, "tuplewire", set, move |set| {
            buffer.clear();
            tuplewire::encode_into(set, black_box(&mut buffer)).unwrap();
        });
        add_decoder(&mut race, "tuplewire", set, ours, |bytes| tuplewire::from_slice(bytes).unwrap());
        let mut value = set.clone();
        race.add_reader(("reuse", "tuplewire"), vec![ours].leak(), move |bytes| {
            tuplewire::from_slice_into(bytes, black_box(&mut value)).unwrap();
        });
        race.add(("clone", "Rust"), 1, move || timed(|| drop(black_box(set.clone()))));

        let mut room = vec![0; ours.len()];
        add_encoder(&mut race, "postcard", set, move |set| _ = black_box(postcard::to_slice(set, &mut room).unwrap()));
        add_decoder(&mut race, "postcard", set, ours, |bytes| postcard::from_bytes(bytes).unwrap());

        let [mut writing, mut reading] = [(); 2].map(|()| bitcode::Buffer::new());
        add_encoder(&mut race, "bitcode", set, move |set| _ = black_box(writing.encode(set)));
        add_decoder(&mut race, "bitcode", set, bitcode::encode(set).leak(), move |bytes| {
            reading.decode(bytes).unwrap()
        });

        let bytes = wincode::serialize(set).unwrap().leak();
        let mut room = vec![0u8; bytes.len()];
        add_encoder(&mut race, "wincode", set, move |set| {
            wincode::serialize_into(black_box(&mut &mut room[..]), set).unwrap()
        });
        add_decoder(&mut race, "wincode", set, bytes, |bytes| wincode::deserialize::<$type>(bytes).unwrap());

        let mut buffer = AlignedVec::<16>::new();
        add_encoder(&mut race, "rkyv", set, move |set| {
            buffer.clear();
            buffer = black_box(rkyv::api::high::to_bytes_in::<_, Failure>(set, std::mem::take(&mut buffer)).unwrap());
        });
        let bytes = Box::leak(Box::new(rkyv::to_bytes::<Failure>(set).unwrap()));
        add_decoder(&mut race, "rkyv", set, bytes, |bytes| rkyv::from_bytes::<$type, Failure>(bytes).unwrap());

        race.run()
    }};
}

fn print(name: &str, times: &Times) {
    let fastest = |operation| {
        let peers = PEERS.into_iter().map(|peer| (operation, peer));
        peers.min_by(|a, b| times.of(*a).total_cmp(&times.of(*b))).unwrap()
    };
    let cell = |ours, theirs: harness::Entrant| {
        format!("{:.2} ({:.0} µs; {})", times.ratio(ours, theirs), times.of(ours) / 1000.0, theirs.1)
    };
    let cells = [
        cell(("encode", "tuplewire"), fastest("encode")),
        cell(("decode", "tuplewire"), fastest("decode")),
        cell(("reuse", "tuplewire"), fastest("decode")),
        cell(("clone", "Rust"), fastest("decode")),
        format!("{:.2}", times.ratio(("encode", "tuplewire"), ("encode", "postcard"))),
        format!("{:.2}", times.ratio(("decode", "tuplewire"), ("decode", "postcard"))),
    ];
    println!("| {name} | {} |", cells.join(" | "));
}

fn main() {
    println!("| Set | Encode | Decode | Decode into | Clone and drop | Encode / postcard | Decode / postcard |");
    println!("|---|--:|--:|--:|--:|--:|--:|");
    let wanted: Vec<_> = std::env::args().skip(1).collect();
    let sets: [(&str, fn() -> Times); 4] = [
        ("log", || race!(log::Logs, log::Logs { logs: generate(10_000) })),
        ("mesh", || race!(mesh::Mesh, mesh::Mesh { triangles: generate(125_000) })),
        ("minecraft_savedata", || {
            race!(minecraft_savedata::Players, minecraft_savedata::Players { players: generate(500) })
        }),
        ("mk48", || race!(mk48::Updates, mk48::Updates { updates: generate(1000) })),
    ];
    for (name, race) in sets.into_iter().filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|it| it == name)) {
        print(name, &race());
    }
}
