//! The stack and the time that a payload can demand.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tuplewire::{Error, ErrorKind, Limits, Registry, from_slice, from_slice_with_limits, to_vec};
use tuplewire_tests::assert_mentions;

use super::{Compact, Described};

fn on_stack<T: Send>(mebibytes: usize, work: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| {
        std::thread::Builder::new().stack_size(mebibytes << 20).spawn_scoped(scope, work).unwrap().join().unwrap()
    })
}

fn framed(payload: &[u8]) -> Vec<u8> {
    to_vec(payload).unwrap()
}

/// The error for `payload`, on a stack of 2 MiB.
#[track_caller]
fn limit_in<T: tuplewire::DecodeOwned>(payload: &[u8]) -> Error {
    let error = on_stack(2, || from_slice::<T>(&framed(payload)).err()).expect("it was decoded");
    assert_eq!(error.kind(), ErrorKind::Limit, "{error}");
    error
}

type Block = [[u64; 32]; 32];

serde_types! {
    struct Chain(Option<Box<Chain>>);
    struct Heavy { next: Option<Box<Heavy>>, block: Block }
    struct Spread { next: Option<Box<Spread>>, block: Vec<u64> }
    #[serde(untagged)] enum Twice { Left(Vec<Twice>), Right(Vec<Twice>) }
    enum Told { Left(Vec<Told>), Right(Vec<Told>) }
    #[serde(untagged)] enum Nest { Number(u8), List(Vec<Nest>) }
    #[expect(clippy::large_enum_variant)]
    #[serde(untagged)] enum HeavyNest { Number(u8), List(Vec<HeavyNest>), Block(Box<HeavyNest>, Block) }
}

#[test]
fn a_value_within_the_depth_limit_arrives_on_a_small_stack() {
    on_stack(2, || {
        let chain = (0..60).fold(None, |next, _| Some(Box::new(Spread { next, block: vec![1] })));
        crate::assert_round_trip(&(Compact(chain.clone()), Described(chain)));
        let nest = (0..120).fold(Nest::Number(1), |inner, _| Nest::List(vec![inner]));
        assert_eq!(by_cbor!(Nest, nest.clone()).unwrap(), nest);
        let heavy = Heavy { next: None, block: [[7; 32]; 32] };
        crate::assert_round_trip(&(Compact(heavy.clone()), Described(heavy)));
    });
}

#[test]
fn large_levels_end_in_an_error_before_the_stack_does() {
    #[derive(Serialize, Deserialize)]
    struct Trie([[[Option<Box<Trie>>; 16]; 16]; 32]);

    #[derive(Serialize, Deserialize)]
    struct Huge([Block; 32]);

    limit_in::<Compact<Trie>>(&[1; 80]);
    limit_in::<Compact<Box<Huge>>>(&[1; 80]);
    limit_in::<Compact<Vec<Huge>>>(&[1; 80]);
    limit_in::<Described<HeavyNest>>(&[&[0x81; 120][..], &[1]].concat());
}

#[test]
fn a_raised_depth_limit_does_not_overflow_the_stack() {
    let limits = Limits::new().max_depth(usize::MAX);
    let outcomes = on_stack(2, || {
        [
            from_slice_with_limits::<Compact<Chain>>(&framed(&[1; 100_000]), limits).err(),
            from_slice_with_limits::<Described<Nest>>(&framed(&[0x81; 100_000]), limits).err(),
        ]
    });
    assert_eq!(outcomes.map(|error| error.unwrap().kind()), [ErrorKind::Limit; 2]);
}

#[test]
fn a_value_that_needs_more_stack_arrives_with_it_or_with_its_arrays_in_a_vec() {
    let heavy = || {
        let level = |next| Some(Box::new(Heavy { next, block: [[0; 32]; 32] }));
        Compact((0..60).fold(None, |next, _| level(next)))
    };
    assert_mentions(on_stack(1, || to_vec(&heavy())).unwrap_err(), ["`stack_size`", "in a `Vec`"]);
    on_stack(64, || crate::assert_round_trip(&heavy()));
    let spread = (0..60).fold(None, |next, _| Some(Box::new(Spread { next, block: vec![0; 1024] })));
    on_stack(1, || crate::assert_round_trip(&Compact(spread)));
}

/// Lists of one item, `depth` deep, around `core`.
fn nested_cbor(depth: usize, core: &[u8]) -> Vec<u8> {
    [&vec![0x81; depth], core].concat()
}

#[test]
fn a_recursive_untagged_enum_cannot_double_its_work_at_each_level() {
    for depth in [21, 100] {
        assert_mentions(limit_in::<Described<Twice>>(&nested_cbor(depth, &[1])), ["remove `untagged`"]);
    }
    let wide = [&[0x99, 0x10, 0x00][..], &[0x80; 4095], &[1]].concat();
    limit_in::<Described<Twice>>(&nested_cbor(30, &wide));
}

#[test]
fn the_sender_refuses_such_a_value_until_it_is_shallow_or_has_tags() {
    serde_types! {
        #[serde(untagged)] enum Bare { One(u8), Add { to: Box<Bare>, add: u8 }, Scale { to: Box<Bare>, by: u8 } }
        enum Marked { One(u8), Add { to: Box<Marked>, add: u8 }, Scale { to: Box<Marked>, by: u8 } }
    }
    let bare = |depth| Described((0..depth).fold(Bare::One(1), |to, _| Bare::Scale { to: Box::new(to), by: 2 }));
    assert_mentions(to_vec(&bare(30)).unwrap_err(), ["nest it less deeply", "remove `untagged`"]);
    crate::assert_round_trip(&bare(10));
    let marked = (0..30).fold(Marked::One(1), |to, _| Marked::Scale { to: Box::new(to), by: 2 });
    crate::assert_round_trip(&Described(marked));
}

#[test]
fn a_large_and_deep_untagged_value_arrives_if_each_part_is_read_once() {
    fn tree(depth: usize) -> Nest {
        if depth == 0 { Nest::Number(1) } else { Nest::List(vec![tree(depth - 1); 3]) }
    }
    crate::assert_round_trip(&Described(tree(10)));
}

#[test]
fn a_value_past_the_depth_limit_arrives_once_that_is_raised() {
    let chain = Compact((0..80).fold(Chain(None), |inner, _| Chain(Some(Box::new(inner)))));
    let send = |limits| {
        let registry = Registry::builder().register::<Compact<Chain>>().limits(limits).build().unwrap();
        registry.encode(&chain).map(|message| registry.decode::<Compact<Chain>>(&message).unwrap())
    };
    assert_mentions(send(Limits::new()).unwrap_err(), ["raise `Limits::max_depth`"]);
    assert_eq!(send(Limits::new().max_depth(200)).unwrap(), chain);
}

#[test]
fn such_bytes_are_merely_invalid_if_they_are_shallow_or_the_enum_has_tags() {
    fn kind<T: Serialize + DeserializeOwned + 'static>(payload: &[u8]) -> Option<ErrorKind> {
        from_slice::<Described<T>>(&framed(payload)).err().map(|error| error.kind())
    }
    assert_eq!(kind::<Twice>(&nested_cbor(8, &[1])), Some(ErrorKind::Invalid));
    assert_eq!(kind::<Told>(&nested_cbor(21, &[1])), Some(ErrorKind::Invalid));
    crate::assert_round_trip(&Described((0..21).fold(Told::Left(Vec::new()), |inner, _| Told::Right(vec![inner]))));
}

#[test]
fn the_copies_of_serdes_buffer_count_against_the_allocation_limit() {
    let wide = [&[0x99, 0x10, 0x00][..], &[1; 4096]].concat();
    let read = |depth, limit| {
        let body = framed(&nested_cbor(depth, &wide));
        from_slice_with_limits::<Described<Nest>>(&body, Limits::new().max_allocation(limit))
    };
    assert_mentions(read(60, 1 << 20).unwrap_err(), ["flatten the value", "raise `Limits::max_allocation`"]);
    assert!(read(1, 1 << 20).is_ok());
    assert!(read(60, 64 << 20).is_ok());
}

#[test]
fn a_panic_in_a_deserialize_passes_through_and_harms_no_later_read() {
    #[derive(Serialize)]
    struct Panics;

    impl<'de> Deserialize<'de> for Panics {
        fn deserialize<D: serde::Deserializer<'de>>(_: D) -> Result<Self, D::Error> {
            panic!("its own")
        }
    }

    let panic = std::panic::catch_unwind(|| from_slice::<Compact<Panics>>(&[0]).is_ok()).unwrap_err();
    assert_eq!(panic.downcast_ref(), Some(&"its own"));
    crate::assert_round_trip(&Described(Nest::Number(1)));
}
