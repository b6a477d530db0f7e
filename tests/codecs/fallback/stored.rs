//! What messages and lock files hold of a fallback value. The release `ee04615` wrote these figures.

use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet};
use std::fmt::{Debug, Write as _};
use std::net::{IpAddr, SocketAddrV6};
use std::ops::RangeInclusive;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;
use tuplewire::{CodecFor, Serde, from_slice, to_vec};
use xxhash_rust::xxh3::xxh3_64;

use super::{Compact, Described};

serde_types! {
    struct Unit;
    struct Wrapper(u16);
    struct Pair(i8, char);
    enum Shape { Dot, Circle(f32), Line(i64, u128), Box { width: f64 } }
    #[serde(rename_all = "camelCase")] struct Record { first_name: String, #[serde(skip)] cache: u8, shapes: Vec<Shape> }
    struct Flat { id: u8, #[serde(flatten)] rest: BTreeMap<String, u8> }
    #[serde(untagged)] enum Either { Number(u8), Text(String) }
    #[serde(untagged)] enum Blank { Nothing(()), Maybe(Option<u8>) }
    #[serde(tag = "kind")] enum Tagged { One { x: u8 } }
    #[serde(tag = "t", content = "c")] enum Adjacent { One(IpAddr) }
}

/// The layout lines of a lock file, and the hash of the content.
fn told<T: Serialize + DeserializeOwned>(value: &T) -> String {
    let trace = <Serde as CodecFor<T>>::serde_trace(value).unwrap();
    format!("{:016x} {:?}", xxh3_64(&trace.content), trace.layout)
}

fn body<T: tuplewire::DecodeOwned + PartialEq + Debug>(value: T) -> String {
    let Ok(body) = to_vec(&value) else { return "refused".to_owned() };
    assert_eq!(from_slice::<T>(&body).unwrap(), value);
    hex::encode(body)
}

fn record<T: Serialize + DeserializeOwned + Clone + PartialEq + Debug + 'static>(text: &mut String, value: T) {
    let (postcard, cbor) = (body(Compact(value.clone())), body(Described(value.clone())));
    writeln!(text, "{value:?}\n  postcard {postcard}\n  cbor {cbor}\n  told {}", told(&value)).unwrap();
}

#[test]
fn bytes_and_lock_hashes_are_those_of_the_release() {
    let text = &mut String::new();
    record(text, (true, -3i8, 300u16, -70_000i32, u64::MAX, i128::MIN, 1.5f32, -0.1f64, 'é', ()));
    record(text, (Unit, Wrapper(1), Pair(-1, 'x'), Some(1u8), None::<u8>, [1u8, 2], vec![3u8, 4]));
    let shapes = vec![Shape::Dot, Shape::Circle(1.0), Shape::Line(-1, u128::MAX), Shape::Box { width: 2.0 }];
    record(text, Record { first_name: "Ada".into(), cache: 0, shapes });
    record(text, (BTreeMap::from([(2u8, "b".to_owned()), (1, "a".to_owned())]), BTreeSet::from([2u8, 1])));
    record(text, (c"bytes".to_owned(), Duration::from_millis(1500), RangeInclusive::new(1u8, 2), Ok::<u8, ()>(1)));
    record(text, (IpAddr::from([10, 0, 0, 1]), "[::1]:80".parse::<SocketAddrV6>().unwrap()));
    record(text, Flat { id: 1, rest: [("k".to_owned(), 2)].into() });
    record(text, (Either::Number(1), Either::Text("x".into()), Tagged::One { x: 1 }));
    record(text, Adjacent::One([10, 0, 0, 1].into()));
    record(text, (Blank::Maybe(None), Blank::Maybe(Some(1))));
    let tables: HashMap<u8, Box<HashSet<u8>>> = (0..9).map(|key| (key, Box::new((0..key).collect()))).collect();
    writeln!(text, "hash tables\n  told {}", told(&(tables, BinaryHeap::from([1u8, 3, 2])))).unwrap();
    assert_eq!(text, include_str!("stored.txt"));
}
