use std::collections::BTreeMap;

use tuplewire::{Codec, CodecFor, Reader, Registry, Result, Value, Writer, from_slice, to_vec};
use tuplewire_tests::assert_mentions;

#[derive(Codec, Clone, Debug, Default, PartialEq)]
pub struct Visit {
    pub user: u64,
    pub cache: String,
}

pub struct VisitCodec;

#[tuplewire::codec(carries(user), omits(cache))]
impl CodecFor<Visit> for VisitCodec {
    fn encode(visit: &Visit, out: &mut Writer) -> Result<()> {
        out.put(&visit.user)
    }

    fn decode(input: &mut Reader) -> Result<Visit> {
        Ok(Visit { user: input.get()?, ..Visit::default() })
    }
}

#[derive(Codec, Debug, PartialEq)]
struct Day<T> {
    visits: BTreeMap<u8, Vec<Option<T>>>,
}

#[test]
fn an_override_holds_wherever_the_type_is_nested_and_only_in_its_registry() {
    let day = |cache: &str| Day { visits: [(1, vec![Some(Visit { user: 7, cache: cache.into() })])].into() };
    let plain = Registry::builder().register::<Day<Visit>>().build().unwrap();
    let overridden = Registry::builder().register::<Day<Visit>>().register_with::<Visit, VisitCodec>().build().unwrap();
    let message = overridden.encode(&day("x")).unwrap();
    assert_eq!(overridden.decode::<Day<Visit>>(&message).unwrap(), day(""));
    assert_eq!(overridden.decode_any(&message).unwrap().downcast_ref(), Some(&day("")));
    assert_eq!(plain.decode::<Day<Visit>>(&plain.encode(&day("x")).unwrap()).unwrap(), day("x"));
    assert_mentions(plain.decode::<Day<Visit>>(&message).unwrap_err(), ["fingerprint"]);
}

struct Reversed;

#[tuplewire::codec(carries(0))]
impl<T: tuplewire::DecodeOwned> CodecFor<std::cmp::Reverse<T>> for Reversed {
    fn encode(value: &std::cmp::Reverse<T>, out: &mut Writer) -> Result<()> {
        out.put(&value.0)
    }

    fn decode(input: &mut Reader) -> Result<std::cmp::Reverse<T>> {
        input.get().map(std::cmp::Reverse)
    }
}

struct ByOrder;

#[tuplewire::codec]
impl CodecFor<std::cmp::Ordering> for ByOrder {
    fn encode(order: &std::cmp::Ordering, out: &mut Writer) -> Result<()> {
        out.put(&(*order as i8))
    }

    fn decode(input: &mut Reader) -> Result<std::cmp::Ordering> {
        Ok(input.get::<i8>()?.cmp(&0))
    }
}

#[test]
fn foreign_enums_and_generics_have_codecs_as_fields_and_as_values() {
    #[derive(Codec, Debug, PartialEq)]
    struct Holder(#[codec(with = ByOrder)] std::cmp::Ordering, #[codec(with = Reversed)] std::cmp::Reverse<String>);
    crate::assert_round_trip(&Holder(std::cmp::Ordering::Less, std::cmp::Reverse("x".repeat(200))));
    let registry = Registry::builder().register_with::<std::cmp::Ordering, ByOrder>().build().unwrap();
    let value = registry.decode_any(&registry.encode_any(&Value::new(std::cmp::Ordering::Greater)).unwrap()).unwrap();
    assert_eq!((value.type_name(), value.downcast_ref()), ("Ordering", Some(&std::cmp::Ordering::Greater)));
}

#[test]
fn reading_too_little_or_too_much_is_that_codecs_error_and_not_its_neighbours() {
    #[derive(Codec, Debug)]
    #[codec(with = Sloppy)]
    struct Bytes<const READ: usize>;
    struct Sloppy;
    impl<const READ: usize> CodecFor<Bytes<READ>> for Sloppy {
        fn encode(_: &Bytes<READ>, out: &mut Writer) -> Result<()> {
            out.put(&[1u8, 2])
        }
        fn decode(input: &mut Reader) -> Result<Bytes<READ>> {
            input.get::<[u8; READ]>().map(|_| Bytes)
        }
    }
    let body = to_vec(&(Bytes::<2>, 9u8)).unwrap();
    assert_eq!(from_slice::<(Bytes<2>, u8)>(&body).unwrap().1, 9);
    assert_mentions(from_slice::<(Bytes<1>, u8)>(&body).unwrap_err(), [").0, at byte 3", "`Sloppy` left 1"]);
    assert_mentions(
        from_slice::<(Bytes<3>, u8)>(&body).unwrap_err(),
        [").0, at byte 2", "`Sloppy` reads more than it wrote"],
    );
}

#[test]
fn an_error_that_a_codec_ignores_costs_no_depth() {
    #[derive(Codec)]
    struct Extra(String);
    #[derive(Codec)]
    struct Busy(std::cell::RefCell<u8>);
    #[derive(Codec, Clone)]
    #[codec(with = Lenient)]
    struct Optional;
    struct Lenient;
    impl CodecFor<Optional> for Lenient {
        fn encode(_: &Optional, out: &mut Writer) -> Result<()> {
            let busy = Busy(0.into());
            let _borrow = busy.0.borrow_mut();
            assert_eq!(out.put(&busy).unwrap_err().kind(), tuplewire::ErrorKind::Invalid);
            Ok(())
        }

        fn decode(input: &mut Reader) -> Result<Optional> {
            assert_eq!(input.get::<Extra>().err().unwrap().kind(), tuplewire::ErrorKind::Truncated);
            Ok(Optional)
        }
    }
    let body = tuplewire::to_vec(&vec![Optional; 500]).unwrap();
    assert_eq!(tuplewire::from_slice::<Vec<Optional>>(&body).unwrap().len(), 500);
}
