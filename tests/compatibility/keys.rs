//! The task that a key goes to never changes. The canonical bodies here are written out from `docs/wire-format.md`.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use tuplewire::Codec;
use tuplewire::topology::{Config, Topology};
use tuplewire_tests::bolt;
use xxhash_rust::xxh3::xxh3_64;

const TASKS: usize = 997;

#[track_caller]
fn assert_hashed_as<K: Codec + Send + Sync + 'static>(key: K, canonical_body: &str) {
    let mut topology = Topology::builder("keys");
    topology.spout_of("keys", [(key,)]).emits(["key"]);
    let tell = |index: usize| bolt(move |_, out| Ok(out.emit((index,)).map(drop)?));
    topology.bolt("tell", 1, move |task| tell(task.index())).tasks(TASKS).fields("keys", ["key"]).emits(["task"]);
    topology.collect("tell");
    let report = topology.build().unwrap().run_local(Config::default()).unwrap();
    let hash = xxh3_64(&hex::decode(canonical_body.replace(' ', "")).unwrap());
    assert_eq!(report.rows::<(usize,)>("tell").unwrap(), [(((u128::from(hash) * TASKS as u128) >> 64) as usize,)]);
}

#[test]
fn zeros_nans_and_paths_are_hashed_in_one_spelling() {
    assert_hashed_as(-0.0f64, "0000000000000000");
    assert_hashed_as((f32::from_bits(0xffc0_0001), 1.0f32), "0000c07f 0000803f");
    assert_hashed_as(f64::from_bits(u64::MAX), "000000000000f87f");
    assert_hashed_as(PathBuf::from("a//b/"), "03 612f62");
}

#[test]
fn sets_and_maps_are_hashed_in_the_order_of_their_values() {
    assert_hashed_as(HashSet::from([256u16, 129, 2]), "03 02 8101 8002");
    assert_hashed_as(HashSet::from([1i32, -2, -1]), "03 03 01 02");
    assert_hashed_as(HashSet::from(["b", "aa", "a"]), "03 0161 026161 0162");
    assert_hashed_as(HashSet::from([vec![2u16], vec![1, 1], vec![]]), "03 00 020101 0102");
    assert_hashed_as(HashSet::from([Some(true), None, Some(false)]), "03 00 0100 0101");
    assert_hashed_as(HashSet::from([Err(0u8), Ok(1i8), Ok(-1)]), "03 00ff 0001 0100");
    assert_hashed_as(HashMap::from([(2u8, -0.0f32), (1, 1.0)]), "02 01 0000803f 02 00000000");
}
