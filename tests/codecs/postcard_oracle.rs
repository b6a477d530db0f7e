//! For every shape that serde has too, our body is postcard's, and each decodes the other's.

use std::collections::*;
use std::fmt::Debug;
use std::net::*;
use std::num::*;
use std::time::{Duration, SystemTime};

use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};
use serde::{Deserialize, Serialize};
use tuplewire::{Codec, DecodeOwned};

fn agree<T: DecodeOwned + Serialize + for<'a> Deserialize<'a> + Debug>(strategy: impl Strategy<Value = T>) {
    let config =
        ProptestConfig { cases: 128, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() };
    let outcome = TestRunner::new(config).run(&(strategy, any::<(usize, u8)>()), |(value, (place, byte))| {
        let mut body = tuplewire::to_vec(&value).unwrap();
        prop_assert_eq!(&body, &postcard::to_stdvec(&value).unwrap());
        prop_assert_eq!(format!("{:?}", tuplewire::from_slice::<T>(&body).unwrap()), format!("{value:?}"));
        prop_assert_eq!(format!("{:?}", postcard::from_bytes::<T>(&body).unwrap()), format!("{value:?}"));
        if let Some(place) = place.checked_rem(body.len()) {
            body[place] = byte;
        }
        if let Ok(ours) = tuplewire::from_slice::<T>(&body) {
            prop_assert_eq!(format!("{:?}", postcard::from_bytes::<T>(&body).unwrap()), format!("{ours:?}"));
        }
        Ok(())
    });
    outcome.unwrap_or_else(|failure| panic!("{}: {failure}", std::any::type_name::<T>()));
}

macro_rules! agree_on {
    ($($shape:ty),*) => { $(agree(any::<$shape>());)* };
}

/// Uniform numbers nearly all have the longest varint.
macro_rules! agree_on_every_width {
    ($($int:ty),*) => {$(
        let number = || (any::<$int>(), 0..<$int>::BITS).prop_map(|(number, shift)| number >> shift);
        agree(number());
        agree(prop::collection::vec(number(), 0..200));
        agree((number(), prop::array::uniform5(number())));
    )*};
}

#[test]
fn integers_alone_and_in_bulk() {
    agree_on_every_width!(u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize);
}

#[test]
fn the_standard_librarys_types() {
    agree_on!((), bool, char, String, f32, f64, Vec<f32>, [f64; 3], [u8; 32], [String; 0], Vec<()>, Vec<Vec<bool>>);
    agree_on!(Option<Option<u8>>, Result<u16, String>, (u8,), (i8, String, char, Option<()>), Box<u32>, Box<str>, Box<[u16]>);
    agree_on!(std::rc::Rc<u8>, std::sync::Arc<String>, std::cell::Cell<u32>, std::cell::RefCell<i16>, Wrapping<u32>);
    agree_on!(VecDeque<i32>, LinkedList<String>, BTreeSet<u16>, BTreeMap<String, Vec<u8>>, std::ops::Range<u32>, std::ops::RangeInclusive<i8>);
    agree_on!(NonZeroU8, NonZeroI32, NonZeroU64, NonZeroUsize, Duration, IpAddr, Ipv4Addr, Ipv6Addr, SocketAddrV4);
    agree(any::<(IpAddr, u16)>().prop_map(SocketAddr::from));
    agree(any::<u64>().prop_map(|nanos| SystemTime::UNIX_EPOCH + Duration::from_nanos(nanos)));
    agree("[a-z]{0,300}");
}

#[test]
fn hash_containers() {
    let map: HashMap<u32, HashSet<String>> =
        (0..50).map(|key| (key, (0..key).map(|item| item.to_string()).collect())).collect();
    assert_eq!(tuplewire::to_vec(&map).unwrap(), postcard::to_stdvec(&map).unwrap());
    crate::assert_round_trip(&map);
}

#[derive(Codec, Serialize, Deserialize, Clone, Debug)]
struct Unit;

#[derive(Codec, Serialize, Deserialize, Clone, Debug)]
struct Pair<A, B>(A, B);

#[derive(Codec, Serialize, Deserialize, Clone, Debug)]
enum Tree {
    Empty,
    Leaf(Unit, i64),
    Node { label: String, kids: Vec<Tree>, next: Option<Box<Pair<u8, Tree>>> },
}

#[test]
fn derived_shapes() {
    let leaf = prop_oneof![Just(Tree::Empty), any::<i64>().prop_map(|number| Tree::Leaf(Unit, number))];
    agree(leaf.prop_recursive(4, 30, 4, |tree| {
        let next = prop::option::of((any::<u8>(), tree.clone()).prop_map(|(tag, tree)| Box::new(Pair(tag, tree))));
        (any::<String>(), prop::collection::vec(tree, 0..4), next).prop_map(|(label, kids, next)| Tree::Node {
            label,
            kids,
            next,
        })
    }));
}
