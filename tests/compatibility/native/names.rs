//! Names that come from `std::any::type_name`. Rust does not promise to keep its output, and fingerprints rest on it.
//!
//! The derived types here are generic, which keeps them out of the linked registry that `format1` describes.

use std::collections::{BTreeMap, HashMap};
use std::marker::PhantomData;

use tuplewire::{Codec, CodecFor, DecodeOwned, Reader, Registry, Result, Value, Writer};

use super::assert_golden_in;
use crate::{Event, Point};

#[track_caller]
fn assert_named<T: DecodeOwned + Send + std::fmt::Debug + 'static>(value: T, name: &str, message: &str) {
    let registry = Registry::builder().register::<T>().build().unwrap();
    assert_golden_in(&registry, value, message);
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("codec.lock");
    let check = tuplewire::check::Check::new(&registry).samples([Point { x: 1 }]);
    let report = check.lock_mode(tuplewire::check::LockMode::Update).run(&path);
    let lock = std::fs::read_to_string(path).unwrap_or_else(|_| panic!("{report}"));
    let mut names = lock.lines().filter_map(|line| line.strip_prefix("type ").or(line.strip_prefix("part ")));
    assert!(names.any(|known| known == name), "`{name}` is not in:\n{lock}");
}

#[derive(Clone, Debug, PartialEq)]
struct Foreign<T>(T);

struct ForeignCodec;

impl CodecFor<Foreign<Option<String>>> for ForeignCodec {
    fn encode(value: &Foreign<Option<String>>, out: &mut Writer) -> Result<()> {
        out.put(&value.0)
    }

    fn decode(input: &mut Reader) -> Result<Foreign<Option<String>>> {
        input.get().map(Foreign)
    }
}

#[test]
fn a_fields_codec_is_named_after_the_rust_type() {
    macro_rules! holder {
        ($attribute:meta, $field:ty, $value:expr) => {{
            #[derive(Codec, Debug)]
            struct Holder<T>(#[codec($attribute)] $field, T);
            Holder($value, ())
        }};
    }
    assert_named(holder!(serde, Vec<Point>, vec![Point { x: 1 }]), "Serde<Vec<Point>>", "a1bd458e2080c6dc1ac5 020101");
    assert_named(
        holder!(serde, HashMap<String, u8>, HashMap::new()),
        "Serde<HashMap<String, u8>>",
        "a1bd458e20885d58efba 0100",
    );
    assert_named(
        holder!(serde, (Box<[u8]>, [i8; 2]), (Box::new([]), [1, 2])),
        "Serde<(Box<[u8]>, [i8; 2])>",
        "a1bd458e20813d20b798 03000102",
    );
    assert_named(
        holder!(serde, std::borrow::Cow<'static, str>, "a".into()),
        "Serde<Cow<str>>",
        "a1bd458e20582d0c7557 020161",
    );
    assert_named(
        holder!(serde, std::num::NonZeroU8, 1.try_into().unwrap()),
        "Serde<NonZero<u8>>",
        "a1bd458e20704156d54d 0101",
    );
    assert_named(
        holder!(serde(self_describing), BTreeMap<u8, Option<Point>>, BTreeMap::new()),
        "SelfDescribing<BTreeMap<u8, Option<Point>>>",
        "a1bd458e2030b8a36095 01a0",
    );
    assert_named(
        holder!(with = ForeignCodec, Foreign<Option<String>>, Foreign(None)),
        "ForeignCodec<Foreign<Option<String>>>",
        "a1bd458e2066371cde89 010100",
    );
}

#[test]
fn a_registered_foreign_type_has_its_rust_name() {
    let registry = Registry::builder().register_with::<Foreign<Option<String>>, ForeignCodec>().build().unwrap();
    let names: Vec<_> = registry.types().iter().map(|info| info.name().to_owned()).collect();
    assert_eq!(names, ["Foreign<Option<String>>"]);

    let value = Foreign(Some("a".to_owned()));
    let message = hex::decode("a1176f8a6629bf1da8c30103010161").unwrap();
    assert_eq!(registry.encode_any(&Value::new(value.clone())).unwrap(), message);
    assert_eq!(registry.decode_any(&message).unwrap().downcast_ref(), Some(&value));
}

#[test]
fn a_marker_argument_has_its_rust_name() {
    #[derive(Codec)]
    struct Id<T: ?Sized>(u8, PhantomData<fn(&T)>);

    impl<T: ?Sized> std::fmt::Debug for Id<T> {
        fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            self.0.fmt(f)
        }
    }

    #[track_caller]
    fn assert_marker<T: ?Sized + 'static>(name: &str, message: &str) {
        let registry = Registry::builder().register::<Id<T>>().build().unwrap();
        assert_eq!(registry.types()[0].name(), name);
        assert_golden_in(&registry, Id::<T>(7, PhantomData), message);
    }

    assert_marker::<Foreign<usize>>("Id<Foreign<usize>>", "a10e3b828fd91ab38a38 07");
    // Its codec name is `shop.Event`.
    assert_marker::<Event>("Id<Event>", "a11a6fe1ae3f76552eac 07");
    assert_marker::<&str>("Id<&str>", "a13013a0710b7074df5d 07");
    assert_marker::<dyn std::fmt::Debug + Send>("Id<dyn Debug + Send>", "a1269850ea9467dc9daa 07");
    assert_marker::<fn(u8) -> String>("Id<fn(u8) to String>", "a13a62dfd559600594b5 07");
}
