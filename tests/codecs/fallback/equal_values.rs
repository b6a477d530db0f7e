//! Values that arrive equal, and that the proof must therefore send.

use std::borrow::Cow;
use std::collections::{BTreeMap, BinaryHeap, HashMap, HashSet};
use std::fmt;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::net::{IpAddr, Ipv6Addr, SocketAddr};
use std::sync::{Arc, Mutex};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::{Compact, Described};
use crate::assert_round_trip;

type FixedHasher = BuildHasherDefault<DefaultHasher>;

fn write_pairs<S: Serializer, H>(map: &HashMap<u8, u8, H>, serializer: S) -> Result<S::Ok, S::Error> {
    Vec::from_iter(map).serialize(serializer)
}

fn write_copied_pairs<S: Serializer, H>(map: &HashMap<u8, u8, H>, serializer: S) -> Result<S::Ok, S::Error> {
    Vec::from_iter(map.iter().map(|(&key, &value)| (key, value))).serialize(serializer)
}

fn read_pairs<'de, D: Deserializer<'de>, H: BuildHasher + Default>(input: D) -> Result<HashMap<u8, u8, H>, D::Error> {
    Vec::<(u8, u8)>::deserialize(input).map(HashMap::from_iter)
}

fn write_words<S: Serializer>(words: &HashSet<String>, serializer: S) -> Result<S::Ok, S::Error> {
    Vec::from_iter(words.iter().cloned()).join(",").serialize(serializer)
}

fn read_words<'de, D: Deserializer<'de>>(input: D) -> Result<HashSet<String>, D::Error> {
    Ok(String::deserialize(input)?.split(',').map(str::to_owned).collect())
}

serde_types! {
    struct Pairs(#[serde(serialize_with = "write_pairs", deserialize_with = "read_pairs")] HashMap<u8, u8>);
    struct Copied(#[serde(serialize_with = "write_copied_pairs", deserialize_with = "read_pairs")] HashMap<u8, u8>);
    struct FixedPairs(
        #[serde(serialize_with = "write_copied_pairs", deserialize_with = "read_pairs")] HashMap<u8, u8, FixedHasher>,
    );
    struct Words(#[serde(serialize_with = "write_words", deserialize_with = "read_words")] HashSet<String>);
}

#[test]
fn a_hash_table_that_is_written_as_a_list_or_a_text_is_always_sent() {
    for size in [2, 3, 50].repeat(70) {
        let map = || (0..size).map(|key| (key, key + 1)).collect::<HashMap<_, _>>();
        let words = Words((0..size).map(|word| word.to_string()).collect());
        assert_eq!(by_postcard!(Pairs, Pairs(map())).unwrap(), Pairs(map()));
        assert_eq!(by_cbor!(Copied, Copied(map())).unwrap(), Copied(map()));
        assert_eq!(by_postcard!(Words, words.clone()).unwrap(), words);
        assert_round_trip(&(Compact(Pairs(map())), Compact(Copied(map())), Compact(words)));
        assert_round_trip(&(Described(Pairs(map())), Described(Copied(map()))));
    }
}

#[test]
fn so_is_one_whose_order_comes_from_its_capacity() {
    let mut map = HashMap::with_capacity_and_hasher(1000, FixedHasher::default());
    map.extend((0..20).map(|key| (key, key)));
    assert_eq!(by_postcard!(FixedPairs, FixedPairs(map.clone())).unwrap().0, map);
}

#[test]
fn what_partial_eq_or_debug_shows_of_equal_values_raises_no_alarm() {
    #[derive(Serialize, Deserialize, Debug)]
    struct OnlyDebug {
        pairs: Copied,
        sets: HashMap<String, HashSet<(u8, String)>>,
        heap: BinaryHeap<u8>,
        locked: Mutex<Vec<f32>>,
        text: Cow<'static, str>,
    }

    #[derive(Serialize, Deserialize)]
    struct ByAddress(Arc<u8>);

    impl PartialEq for ByAddress {
        fn eq(&self, other: &Self) -> bool {
            Arc::ptr_eq(&self.0, &other.0)
        }
    }

    impl fmt::Debug for ByAddress {
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            write!(f, "ByAddress({:p})", self.0)
        }
    }

    for size in [2, 9].repeat(50) {
        let set = || (0..size).map(|item| (item, format!("{{[\"({item}, '"))).collect();
        let value = OnlyDebug {
            pairs: Copied((0..size).map(|key| (key, key)).collect()),
            sets: (0..size).map(|key| (format!("k: {key}"), set())).collect(),
            heap: (0..size).collect(),
            locked: vec![f32::NAN, -0.0].into(),
            text: "borrowed".into(),
        };
        assert_eq!(by_postcard!(OnlyDebug, value).unwrap().sets["k: 1"], set());
    }
    assert_eq!(*by_postcard!(ByAddress, ByAddress(Arc::new(7))).unwrap().0, 7);
    assert!(by_cbor!(Vec<(u8, f64)>, vec![(1, f64::NAN)]).unwrap()[0].1.is_nan());
}

/// Asks to borrow its text and its bytes, as `Url` and `Uuid` do.
#[derive(Clone, Debug, PartialEq)]
struct Lent<const IS_TEXT: bool>(String);

impl<const IS_TEXT: bool> Serialize for Lent<IS_TEXT> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if IS_TEXT { serializer.serialize_str(&self.0) } else { serializer.serialize_bytes(self.0.as_bytes()) }
    }
}

impl<'de, const IS_TEXT: bool> Deserialize<'de> for Lent<IS_TEXT> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        if IS_TEXT { input.deserialize_str(Copier) } else { input.deserialize_bytes(Copier) }.map(Self)
    }
}

struct Copier;

impl de::Visitor<'_> for Copier {
    type Value = String;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("text")
    }

    fn visit_str<E>(self, text: &str) -> Result<String, E> {
        Ok(text.to_owned())
    }

    fn visit_bytes<E: de::Error>(self, bytes: &[u8]) -> Result<String, E> {
        String::from_utf8(bytes.to_vec()).map_err(E::custom)
    }
}

serde_types! {
    struct Extensible { #[serde(flatten)] rest: BTreeMap<String, u8> }
    struct Peer { address: IpAddr }
    struct Flattened { id: u8, #[serde(flatten)] peer: Peer }
    #[serde(tag = "kind")] enum Route { Direct { to: IpAddr }, Socket { to: SocketAddr } }
    #[serde(untagged)] enum Host { Port(u16), Address(IpAddr) }
    struct Mixed { plain: IpAddr, route: Route }
}

#[test]
fn long_text_bytes_and_keys_arrive_as_cbor() {
    for length in [4096, 4097, 100_000] {
        let text = "x".repeat(length);
        assert_round_trip(&Described(Lent::<true>(text.clone())));
        assert_round_trip(&Described(Lent::<false>(text.clone())));
        assert_round_trip(&Described(Extensible { rest: [(text, 1)].into() }));
    }
}

#[test]
fn an_address_arrives_through_serdes_buffer() {
    for address in [IpAddr::from([10, 0, 0, 1]), Ipv6Addr::LOCALHOST.into()] {
        assert_round_trip(&Described(Flattened { id: 1, peer: Peer { address } }));
        assert_round_trip(&Described(vec![Route::Direct { to: address }, Route::Socket { to: (address, 80).into() }]));
        assert_round_trip(&Described(Host::Address(address)));
        let mixed = Mixed { plain: address, route: Route::Direct { to: address } };
        assert_eq!(by_cbor!(Mixed, mixed.clone()).unwrap(), mixed);
    }
}

#[test]
fn a_unit_arrives_through_serdes_buffer() {
    serde_types! {
        struct Ping;
        #[serde(tag = "kind")] enum Signal { Beat { ping: Ping, nothing: (), note: Option<u8> } }
    }
    assert_round_trip(&Described(Signal::Beat { ping: Ping, nothing: (), note: None }));
}

serde_types! {
    #[serde(untagged)]
    enum Json { Null(()), Flag(bool), Number(i64), Text(String), List(Vec<Json>), Object(HashMap<String, Json>) }
}

fn random_json(random: &mut fastrand::Rng, depth: usize) -> Json {
    let text = |random: &mut fastrand::Rng| {
        (0..random.usize(..6))
            .map(|_| random.choice("a0 :,'\"\\(){}[]é".chars().collect::<Vec<_>>()).unwrap())
            .collect()
    };
    match random.u8(..if depth == 0 { 4 } else { 9 }) {
        0 => Json::Null(()),
        1 => Json::Flag(random.bool()),
        2 => Json::Number(random.i64(..)),
        3 => Json::Text(text(random)),
        4 | 5 => Json::List((0..random.usize(..4)).map(|_| random_json(random, depth - 1)).collect()),
        _ => Json::Object((0..random.usize(..4)).map(|_| (text(random), random_json(random, depth - 1))).collect()),
    }
}

#[test]
fn random_untagged_trees_arrive_whichever_traits_the_sender_sees() {
    #[derive(Serialize, Deserialize, Debug)]
    struct OnlyDebug(Json);

    let mut random = fastrand::Rng::with_seed(13);
    for _ in 0..300 {
        let json = random_json(&mut random, 8);
        assert_eq!(by_cbor!(Json, json.clone()).unwrap(), json);
        assert_eq!(by_cbor!(OnlyDebug, OnlyDebug(json.clone())).unwrap().0, json);
        assert_round_trip(&Described(json));
    }
}
