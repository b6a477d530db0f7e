//! A type that travels as a plainer one has its header, its bytes and its limits.

use std::collections::{HashMap, HashSet};
use std::ffi::{CStr, CString, OsStr, OsString};
use std::fmt::Debug;
use std::path::{Path, PathBuf};
use std::sync::atomic::*;
use std::sync::{Arc, Mutex, RwLock};

use arrayvec::{ArrayString, ArrayVec};
use compact_str::CompactString;
use ordered_float::{NotNan, OrderedFloat};
use smol_str::SmolStr;
use tuplewire::{Codec, DecodeOwned, ErrorKind, Limits, Registry, Value, from_slice, to_vec};
use tuplewire_core::internal::{KeyHasher, RawRegistry};
use tuplewire_tests::assert_mentions;
use url::Url;

use super::{assert_all_arrive, text};

#[derive(Codec, Debug)]
struct Holder<T> {
    first: u8,
    field: T,
}

fn registry_of<T: DecodeOwned + Send + 'static>() -> Registry {
    Registry::builder().register::<T>().strict().build().unwrap()
}

/// `T` reads the message of `plain` with no history, and writes it again.
#[track_caller]
fn assert_twin<T: DecodeOwned + Send + 'static>(plain: impl DecodeOwned + Send + 'static) {
    fn message_of<T: DecodeOwned + Send + 'static>(field: T) -> Vec<u8> {
        registry_of::<Holder<T>>().encode(&Holder { first: 1, field }).unwrap()
    }
    let message = message_of(plain);
    let twin: Holder<T> = registry_of::<Holder<T>>().decode(&message).unwrap();
    assert_eq!(message_of(twin.field), message);
}

#[test]
fn text_types_are_a_string() {
    let text = || "https://example.com/".to_owned();
    assert_twin::<CompactString>(text());
    assert_twin::<SmolStr>(text());
    assert_twin::<ArrayString<20>>(text());
    assert_twin::<Url>(text());
    assert_twin::<OsString>(text());
    assert_twin::<Arc<OsStr>>(text());
}

#[test]
fn collections_are_the_standard_ones() {
    assert_twin::<ArrayVec<u16, 2>>(vec![1u16, 300]);
    assert_twin::<ArrayVec<u8, 9>>(vec![1u8, 200]);
    assert_twin::<CString>(vec![1u8, 200]);
    assert_twin::<Box<CStr>>(vec![1u8, 200]);
    assert_twin::<hashbrown::HashMap<SmolStr, u16>>(HashMap::from([("a".to_owned(), 300u16)]));
    assert_twin::<hashbrown::HashSet<u16>>(HashSet::from([300u16]));
    assert_mentions(from_slice::<hashbrown::HashSet<u8>>(&[2, 7, 7]).unwrap_err(), ["occurs twice"]);
}

#[test]
fn wrappers_are_what_they_hold() {
    assert_twin::<(OrderedFloat<f64>, OrderedFloat<f32>)>((-f64::NAN, -0.0f32));
    assert_twin::<Vec<OrderedFloat<f64>>>(vec![0.1, f64::NAN, -0.0]);
    assert_twin::<(NotNan<f64>, NotNan<f32>)>((f64::INFINITY, -0.0f32));
    assert_twin::<(AtomicU8, AtomicU16, AtomicU32, AtomicU64)>((u8::MAX, u16::MAX, u32::MAX, u64::MAX));
    assert_twin::<(AtomicI8, AtomicI16, AtomicI32, AtomicI64)>((i8::MIN, i16::MIN, i32::MIN, i64::MIN));
    assert_twin::<(AtomicBool, AtomicUsize, AtomicIsize)>((true, usize::MAX, isize::MIN));
    assert_twin::<(Mutex<Vec<u16>>, Arc<RwLock<char>>)>((vec![300u16], 'é'));
    assert_twin::<Vec<Mutex<()>>>(vec![(); 3]);
    assert_twin::<Arc<Path>>(PathBuf::from("a//b"));
    assert_twin::<chrono::DateTime<chrono::Local>>(
        chrono::DateTime::parse_from_rfc3339("2017-01-01T05:29:60.5+05:31").unwrap(),
    );
}

#[test]
fn their_values_arrive() {
    assert_all_arrive(|random| Some(CompactString::from(text(random).repeat(random.usize(..9)))));
    assert_all_arrive(|random| Some(SmolStr::from(text(random).repeat(random.usize(..9)))));
    assert_all_arrive(|random| ArrayString::<8>::from(&text(random)).ok());
    assert_all_arrive(|random| Some((0..random.u8(..=3)).map(|_| text(random)).collect::<ArrayVec<_, 3>>()));
    assert_all_arrive(|random| Some(vec![OrderedFloat(f64::from_bits(random.u64(..))); 3]));
    assert_all_arrive(|random| NotNan::new(f32::from_bits(random.u32(..))).ok());
    assert_all_arrive(|random| Url::parse(&format!("https://example.com/{}", text(random))).ok());
    let map: hashbrown::HashMap<_, _> = (0..500u32).map(|key| (key, key.to_string())).collect();
    assert_eq!(super::sent(&map).unwrap(), map);
}

/// `Refusing` names the field and the fix, and `Wider`, which the fix asks for, reads the same bytes.
#[track_caller]
fn assert_refuses<Refusing: DecodeOwned + Debug, Wider: DecodeOwned>(plain: impl Codec, fix: &str) {
    let body = to_vec(&Holder { first: 1, field: [plain] }).unwrap();
    let error = from_slice::<Holder<[Refusing; 1]>>(&body).unwrap_err();
    assert_eq!((error.kind(), error.offset()), (ErrorKind::Invalid, Some(1)), "{error}");
    assert_mentions(error, [">.field[0], at", fix]);
    assert_eq!(to_vec(&from_slice::<Holder<[Wider; 1]>>(&body).unwrap()).unwrap(), body);
}

#[test]
fn a_value_that_only_the_twin_has_is_refused() {
    assert_refuses::<ArrayVec<u8, 2>, ArrayVec<u8, 3>>(vec![1u8, 2, 3], "3 items do not fit in an `ArrayVec` of 2");
    assert_refuses::<ArrayString<2>, ArrayString<3>>("中", "raise its capacity");
    assert_refuses::<NotNan<f64>, OrderedFloat<f64>>(f64::NAN, "read it as an `OrderedFloat`");
    assert_refuses::<Url, String>("example.com", "read it as a `String`");
    assert_refuses::<CString, Vec<u8>>(vec![1u8, 0], "NUL at index 1; read it as a `Vec<u8>`");
    assert_refuses::<Arc<CStr>, Vec<u8>>(vec![0u8], "NUL at index 0");
}

#[test]
fn a_url_reads_any_spelling_that_a_string_had() {
    assert_eq!(from_slice::<Url>(&to_vec("HTTPS://Example.com").unwrap()).unwrap().as_str(), "https://example.com/");
}

#[test]
fn the_sender_and_the_reader_pass_the_allocation_limit_together() {
    #[track_caller]
    fn assert_agree<T: DecodeOwned>(value: T) {
        let body = to_vec(&value).unwrap();
        let least = |fits: &dyn Fn(Limits) -> bool| (0..999).find(|bytes| fits(Limits::new().max_allocation(*bytes)));
        let sending = least(&|limits| tuplewire::encode_into_with_limits(&value, &mut Vec::new(), limits).is_ok());
        assert_eq!(sending, least(&|limits| tuplewire::from_slice_with_limits::<T>(&body, limits).is_ok()));
        assert!(sending > Some(0));
    }
    assert_agree(c"four".to_owned());
    assert_agree(Arc::<CStr>::from(c"four"));
    assert_agree((Arc::<Path>::from(Path::new("a")), Box::<OsStr>::from(OsStr::new("a"))));
    assert_agree(ArrayVec::from([1u32, 2]));
    assert_agree(Arc::new(Mutex::new(vec![1u32])));
    assert_agree(hashbrown::HashSet::<u32>::from([1, 2]));
}

#[test]
fn equal_keys_hash_alike_and_as_their_twins_do() {
    fn hash<T: Codec>(key: T) -> u64 {
        let registry = Registry::builder().build().unwrap();
        let hasher = KeyHasher::new(&RawRegistry(&registry).entry::<T>().unwrap().schema, Limits::new()).unwrap();
        hasher.hash(&to_vec(&key).unwrap(), 0).unwrap()
    }
    assert_eq!(hash(SmolStr::new("word")), hash("word"));
    assert_eq!(hash(OrderedFloat(-f64::NAN)), hash(OrderedFloat(f64::NAN)));
    assert_eq!(hash(NotNan::new(-0.0f64).unwrap()), hash(0.0f64));
    assert_eq!(hash(Arc::<Path>::from(Path::new("a//b/."))), hash(PathBuf::from("a/b")));
    assert_eq!(hash(hashbrown::HashSet::<u32>::from_iter(0..99)), hash(HashSet::<u32>::from_iter(0..99)));
    let instant = chrono::DateTime::parse_from_rfc3339("2017-01-01T05:00:00+05:31").unwrap();
    assert_eq!(hash(instant.with_timezone(&chrono::Local)), hash(instant));
}

#[test]
fn a_value_arrives_as_the_plain_twin_if_that_is_registered_too() {
    fn arrived<T: Send + 'static>(registry: &Registry, value: T) -> Value {
        registry.decode_any(&registry.encode_any(&Value::new(value)).unwrap()).unwrap()
    }
    let url = Url::parse("https://example.com/").unwrap();
    assert_eq!(arrived(&registry_of::<Url>(), url.clone()).downcast_ref(), Some(&url.to_string()));
    assert_eq!(arrived(&registry_of::<Vec<Url>>(), vec![url.clone()]).downcast_ref(), Some(&vec![url]));

    let both = Registry::builder().register::<Vec<Url>>().register::<Vec<String>>().build().unwrap();
    let words = vec!["no URL".to_owned()];
    assert_eq!(arrived(&both, words.clone()).downcast_ref(), Some(&words));
    let net: ipnet::IpNet = "10.1.2.3/8".parse().unwrap();
    assert_eq!(arrived(&registry_of::<ipnet::IpNet>(), net).downcast_ref(), Some(&net));
}
