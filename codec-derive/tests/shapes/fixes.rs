//! Each test does what a compile error or a warning in `tests/misuse` says to do.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::hash::{BuildHasher, RandomState};
use std::marker::PhantomData;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use tuplewire::{Codec, CodecFor, DecodeOwned, Error, Reader, Registry, Result, Value, Writer, from_slice, to_vec};

use crate::assert_travels;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Student(u8);

struct StudentCodec;

#[tuplewire::codec(carries(0))]
impl CodecFor<Student> for StudentCodec {
    fn encode(student: &Student, out: &mut Writer) -> Result<()> {
        out.put(&student.0)
    }

    fn decode(input: &mut Reader) -> Result<Student> {
        input.get().map(Student)
    }
}

/// Any subject but a struct goes without `carries` and `omits`.
#[tuplewire::codec]
impl CodecFor<[Student; 1]> for StudentCodec {
    fn encode([student]: &[Student; 1], out: &mut Writer) -> Result<()> {
        out.put(&student.0)
    }

    fn decode(input: &mut Reader) -> Result<[Student; 1]> {
        Ok([Student(input.get()?)])
    }
}

#[test]
fn a_field_without_a_codec_has_three_ways_out() {
    #[derive(Codec, Debug, PartialEq)]
    struct Derived;
    #[derive(Codec, Debug, PartialEq)]
    struct Person(
        Vec<Derived>,
        #[codec(with = StudentCodec)] Student,
        #[codec(with = StudentCodec)] [Student; 1],
        #[codec(serde)] Vec<Student>,
    );
    assert_travels(&Person(vec![Derived], Student(1), [Student(2)], vec![Student(3)]));
}

#[test]
fn a_codec_on_the_type_asks_nothing_of_its_fields() {
    #[derive(Codec, Debug, PartialEq, Serialize, Deserialize)]
    #[codec(serde)]
    struct Class<T>(Student, T);
    #[derive(Codec, Debug, PartialEq, Serialize, Deserialize)]
    #[codec(serde)]
    enum Member {
        Student(Student),
    }
    #[derive(Codec)]
    #[codec(with = LevelCodec)]
    #[repr(C, packed)]
    struct Level(&'static str, String);
    struct LevelCodec;
    impl CodecFor<Level> for LevelCodec {
        fn encode(level: &Level, out: &mut Writer) -> Result<()> {
            out.put(&({ level.0 } == "high"))
        }

        fn decode(input: &mut Reader) -> Result<Level> {
            Ok(Level(if input.get()? { "high" } else { "low" }, String::new()))
        }
    }
    assert_travels(&(Class(Student(1), Student(2)), Member::Student(Student(3))));
    assert_eq!({ from_slice::<Level>(&to_vec(&Level("high", String::new())).unwrap()).unwrap().0 }, "high");
}

#[test]
fn a_value_without_a_codec_is_registered_with_one() {
    let registry = Registry::builder().register_with::<Student, StudentCodec>().build().unwrap();
    let message = registry.encode_any(&Value::new(Student(1))).unwrap();
    assert_eq!(registry.decode_any(&message).unwrap().downcast_ref(), Some(&Student(1)));
}

#[test]
fn what_cannot_be_received_becomes_owned_or_a_cow_or_borrows() {
    #[derive(Codec, Debug, PartialEq)]
    struct View<'a>(&'a str);
    #[derive(Codec, Debug, PartialEq)]
    struct Owning<'a, T: Clone>(Cow<'static, str>, String, Cow<'a, [u32]>, Cow<'a, T>, Box<[u8]>, HashSet<u32>);
    #[derive(Codec, Debug, PartialEq)]
    struct Borrowing<'a>(&'a str, Vec<View<'a>>);
    assert_travels(&Owning("a".into(), "b".into(), vec![1].into(), Cow::Borrowed(&2u8), [3].into(), [4].into()));
    let borrowing = Borrowing("a", vec![View("b")]);
    assert_eq!(from_slice::<Borrowing>(&to_vec(&borrowing).unwrap()).unwrap(), borrowing);
}

#[test]
fn a_field_with_a_chosen_codec_has_a_static_type() {
    #[derive(Codec, Debug, PartialEq)]
    struct Fallback(#[codec(serde)] Cow<'static, str>);
    assert_travels(&Fallback("a".into()));
}

#[test]
fn fixed_applies_to_all_that_its_error_lists() {
    #[derive(Codec, Debug, PartialEq)]
    struct Fixed(
        #[codec(fixed)] u16,
        #[codec(fixed)] Vec<i128>,
        #[codec(fixed)] Box<[u32]>,
        #[codec(fixed)] [u64; 1],
        #[codec(fixed)] Option<Vec<i16>>,
        Vec<Option<u32>>,
    );
    assert_travels(&Fixed(1, vec![2], [3].into(), [4], Some(vec![5]), vec![None]));
}

#[test]
fn bounds_are_declared_or_stated() {
    macro_rules! list {
        ($item:ty) => { Vec<$item> };
    }
    type Map<T, S> = HashMap<u8, T, S>;
    #[derive(Codec, Debug, PartialEq)]
    struct Index<K: Ord>(BTreeSet<K>);
    #[derive(Codec)]
    #[codec(bound = "T: DecodeOwned")]
    struct Stated<T, S: BuildHasher + Default>(Map<T, S>, list!(T));
    assert_travels(&Index([1u8].into()));
    let stated = from_slice::<Stated<u8, RandomState>>(&[1, 2, 3, 1, 4]).unwrap();
    assert_eq!((stated.0[&2], stated.1[0]), (3, 4));
}

#[test]
fn an_unaligned_field_becomes_copy_or_its_struct_loses_packed() {
    #[derive(Codec, Clone, Copy, Debug, PartialEq)]
    struct Length(u32);
    #[derive(Codec, Debug, PartialEq)]
    #[repr(C, packed)]
    struct Packed(u8, Length);
    #[derive(Codec, Debug, PartialEq)]
    #[repr(C)]
    struct Unpacked(u8, String);
    assert_travels(&(Packed(1, Length(2)), Unpacked(3, "a".into())));
}

#[test]
fn a_field_gets_its_default_from_the_trait_or_from_a_function() {
    #[derive(Debug, Default, PartialEq)]
    struct Cache;
    fn student() -> Student {
        Student(9)
    }
    #[derive(Codec, Debug, PartialEq)]
    struct Filled(
        #[codec(skip)] Cache,
        #[codec(skip, default = student)] Student,
        #[codec(serde, default = student)] Student,
    );
    assert_travels(&Filled(Cache, Student(9), Student(1)));
}

#[test]
fn the_habits_of_serde_have_their_equivalents() {
    #[derive(Codec, Debug, PartialEq)]
    #[codec(bound = "T: DecodeOwned")]
    struct Habits<'a, T>(&'a str, T);
    #[derive(Codec, Debug, PartialEq)]
    enum OnFields {
        Cached(#[codec(skip)] u8, #[codec(default, fixed)] u16),
    }
    assert_eq!(from_slice::<Habits<u8>>(&[1, b'a', 2]).unwrap(), Habits("a", 2));
    assert_travels(&OnFields::Cached(0, 1));
}

#[test]
fn a_forgotten_field_is_carried_or_omitted() {
    #[derive(Codec, Debug, Default, PartialEq)]
    #[codec(with = PersonCodec)]
    struct Person {
        age: u32,
        email: String,
    }
    struct PersonCodec;
    #[tuplewire::codec(carries(age), omits(email))]
    impl CodecFor<Person> for PersonCodec {
        fn encode(person: &Person, out: &mut Writer) -> Result<()> {
            out.put(&person.age)
        }

        fn decode(input: &mut Reader) -> Result<Person> {
            Ok(Person { age: input.get()?, ..Person::default() })
        }
    }
    assert_travels(&Person { age: 1, email: String::new() });
}

#[test]
fn a_union_takes_a_codec() {
    #[derive(Codec)]
    #[codec(with = BitsCodec)]
    union Bits {
        _byte: u8,
    }
    struct BitsCodec;
    impl CodecFor<Bits> for BitsCodec {
        fn encode(_: &Bits, out: &mut Writer) -> Result<()> {
            out.put(&7u8)
        }

        fn decode(input: &mut Reader) -> Result<Bits> {
            Ok(Bits { _byte: input.get()? })
        }
    }
    assert_eq!(to_vec(&from_slice::<Bits>(&[1, 1, 7]).unwrap()).unwrap(), [1, 1, 7]);
}

#[test]
fn a_default_is_a_function_and_a_former_name_is_an_alias() {
    fn five() -> u8 {
        5
    }
    #[derive(Codec, Debug, PartialEq)]
    struct Habits {
        #[codec(skip, default = five)]
        a: u8,
        #[codec(alias = "b")]
        c: u8,
    }
    assert_travels(&Habits { a: 5, c: 1 });
}

fn at_most_100<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u8, D::Error> {
    Some(u8::deserialize(deserializer)?).filter(|number| *number <= 100).ok_or_else(|| D::Error::custom("over 100"))
}

#[test]
fn skip_leaves_out_what_serde_skips_and_as_is_sends_it() {
    #[derive(Codec, Serialize)]
    struct Account {
        #[serde(skip)]
        #[codec(skip)]
        _password: String,
        #[serde(skip_serializing)]
        #[codec(as_is)]
        token: u8,
        #[serde(skip)]
        #[codec(fixed, as_is)]
        port: u16,
    }
    #[derive(Codec, Serialize)]
    enum State {
        #[serde(skip)]
        #[codec(as_is)]
        Internal,
    }
    assert_eq!(
        to_vec(&(Account { _password: "secret".into(), token: 7, port: 8 }, State::Internal)).unwrap(),
        [7, 8, 0, 0]
    );
}

#[test]
fn serde_on_the_type_runs_all_of_its_attributes() {
    #[derive(Codec, Debug, PartialEq, Serialize, Deserialize)]
    #[codec(serde(self_describing))]
    enum State {
        #[serde(skip)]
        Internal,
        Done(#[serde(deserialize_with = "at_most_100")] u8),
        #[serde(deserialize_with = "at_most_100")]
        Running(u8),
    }
    #[derive(Codec, Debug, PartialEq, Serialize, Deserialize)]
    #[codec(serde)]
    #[serde(try_from = "u8")]
    struct Even(u8);
    impl TryFrom<u8> for Even {
        type Error = &'static str;

        fn try_from(number: u8) -> Result<Self, Self::Error> {
            if number.is_multiple_of(2) { Ok(Self(number)) } else { Err("odd") }
        }
    }
    assert_travels(&(State::Done(100), Even(2)));
    assert!(to_vec(&State::Internal).is_err() && to_vec(&State::Done(101)).is_err());
    assert!(to_vec(&State::Running(100)).is_ok() && to_vec(&State::Running(101)).is_err());
    assert!(from_slice::<Even>(&[1, 3]).is_err());
}

#[test]
fn with_does_the_work_of_a_serde_function_and_as_is_does_without() {
    struct AtMost100;
    impl CodecFor<u8> for AtMost100 {
        fn encode(number: &u8, out: &mut Writer) -> Result<()> {
            out.put(number)
        }

        fn decode(input: &mut Reader) -> Result<u8> {
            Some(input.get()?).filter(|number| *number <= 100).ok_or_else(|| Error::custom("over 100"))
        }
    }
    #[derive(Codec, Debug, PartialEq, Deserialize)]
    #[serde(from = "()")]
    #[codec(as_is)]
    struct Shares(
        #[serde(deserialize_with = "at_most_100")]
        #[codec(with = AtMost100)]
        u8,
        #[serde(deserialize_with = "at_most_100")]
        #[codec(as_is)]
        u8,
    );
    impl From<()> for Shares {
        fn from((): ()) -> Self {
            Self(0, 0)
        }
    }
    assert_travels(&Shares(100, 101));
    assert!(from_slice::<Shares>(&to_vec(&Shares(101, 0)).unwrap()).is_err());
}

#[test]
fn a_codec_on_the_type_or_on_a_field_does_the_work_of_a_conversion() {
    struct Checked;
    impl CodecFor<Share> for Checked {
        fn encode(share: &Share, out: &mut Writer) -> Result<()> {
            out.put(&share.0)
        }

        fn decode(input: &mut Reader) -> Result<Share> {
            input.get::<u8>().map(Share::from)
        }
    }
    #[derive(Codec, Debug, PartialEq, Deserialize)]
    #[codec(with = Checked)]
    #[serde(from = "u8")]
    struct Share(u8);
    impl From<u8> for Share {
        fn from(number: u8) -> Self {
            Self(number.min(100))
        }
    }
    #[derive(Codec, Debug, PartialEq, Deserialize)]
    #[codec(as_is)]
    #[serde(from = "u8")]
    struct Named<'a>(&'a str, #[codec(with = Checked)] Share);
    impl From<u8> for Named<'_> {
        fn from(number: u8) -> Self {
            Self("", number.into())
        }
    }
    let body = to_vec(&(Share(101), Named("a", Share(102)))).unwrap();
    assert_eq!(from_slice::<(Share, Named)>(&body).unwrap(), (Share(100), Named("a", Share(100))));
}

#[test]
fn harmless_serde_attributes_give_no_warning() {
    mod serde_bytes {
        pub fn serialize<S: super::Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
            serializer.serialize_bytes(bytes)
        }
    }
    #[derive(Codec, Debug, PartialEq, Serialize)]
    #[serde(rename_all = "camelCase", deny_unknown_fields, bound(serialize = ""), tag = "skip")]
    struct Harmless {
        #[serde(rename = "with", alias = "from", default, skip_serializing_if = "Option::is_none")]
        note: Option<u8>,
        #[serde(skip)]
        marker: PhantomData<u8>,
        #[serde(with = "serde_bytes")]
        bytes: Vec<u8>,
    }
    assert_travels(&Harmless { note: None, marker: PhantomData, bytes: vec![1] });
}
