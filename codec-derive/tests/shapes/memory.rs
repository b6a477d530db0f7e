#![allow(dead_code, reason = "the skipped fields matter only by their size")]

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::{Arc, Mutex};
use std::thread;

use tuplewire::{Codec, DecodeOwned, ErrorKind, Limits, encode_into_with_limits, from_slice_with_limits, to_vec};

use crate::assert_travels;

macro_rules! wide_enum {
    ($($variant:ident $unit:ident)*) => {
        #[derive(Codec, Debug, PartialEq)]
        enum Wide {
            Next(Box<Wide>),
            Large([u64; 32]),
            $($variant(u8, String, u32, Option<u8>, u8, String, u32, Option<u8>), $unit,)*
        }
    };
}

wide_enum! {
    A0 B0 A1 B1 A2 B2 A3 B3 A4 B4 A5 B5 A6 B6 A7 B7 A8 B8 A9 B9
    C0 D0 C1 D1 C2 D2 C3 D3 C4 D4 C5 D5 C6 D6 C7 D7 C8 D8 C9 D9
    E0 F0 E1 F1 E2 F2 E3 F3 E4 F4 E5 F5 E6 F6 E7 F7 E8 F8 E9 F9
    G0 H0 G1 H1 G2 H2 G3 H3 G4 H4 G5 H5 G6 H6 G7 H7 G8 H8 G9 H9
}

#[test]
fn a_level_of_an_enum_takes_the_stack_of_one_variant() {
    let deep = (0..120).fold(Wide::H9, |inner, _| Wide::Next(Box::new(inner)));
    thread::Builder::new().stack_size(1 << 20).spawn(move || assert_travels(&deep)).unwrap().join().unwrap();
}

#[test]
fn every_kind_of_variant_gives_its_level_back() {
    #[derive(Codec, Debug, PartialEq)]
    enum Mixed {
        Unit,
        Full(u8),
    }
    let values = vec![Mixed::Unit, Mixed::Full(1), Mixed::Unit];
    let (limits, mut body) = (Limits::new().max_depth(1), Vec::new());
    encode_into_with_limits(&values, &mut body, limits).unwrap();
    assert_eq!(from_slice_with_limits::<Vec<Mixed>>(&body, limits).unwrap(), values);
}

struct Page([u8; 1000]);

impl Default for Page {
    fn default() -> Self {
        Self([0; 1000])
    }
}

/// Both sides pass with exactly `bytes` of allocation, and refuse with less.
#[track_caller]
fn assert_costs<T: DecodeOwned>(value: &T, bytes: usize) {
    let body = to_vec(value).unwrap();
    let outcomes = |allowed| {
        let limits = Limits::new().max_allocation(allowed);
        let sent = encode_into_with_limits(value, &mut Vec::new(), limits);
        [sent.err(), from_slice_with_limits::<T>(&body, limits).err()].map(|error| error.map(|error| error.kind()))
    };
    assert_eq!(outcomes(bytes), [None; 2]);
    assert_eq!(outcomes(bytes - 1), [Some(ErrorKind::Limit); 2]);
}

#[test]
fn a_skipped_pointer_is_charged_on_both_sides() {
    type Shared = Arc<Page>;
    #[derive(Codec, Default)]
    struct Pointers(#[codec(skip)] Box<Page>, #[codec(skip)] Rc<Page>, #[codec(skip)] Shared, #[codec(skip)] Box<str>);
    #[derive(Codec)]
    enum Generic<T> {
        Boxed(#[codec(skip)] Box<T>),
    }
    assert_costs(&Pointers::default(), 3000);
    assert_costs(&Generic::<Page>::Boxed(Box::default()), 1000);
}

#[test]
fn a_default_that_is_shared_is_not_charged() {
    fn shared() -> Rc<Page> {
        thread_local!(static PAGE: Rc<Page> = Rc::default());
        PAGE.with(Rc::clone)
    }
    #[derive(Codec)]
    enum Cached {
        Pages(#[codec(skip, default = shared)] Rc<Page>, #[codec(skip, default = Box::default)] Box<Page>),
    }
    assert_costs(&Cached::Pages(Rc::default(), Box::default()), 1000);
}

#[test]
fn the_reader_charges_what_a_default_did_allocate() {
    fn some() -> Option<Box<Page>> {
        Some(Box::default())
    }
    fn slice() -> Arc<[u32]> {
        [0; 250].into()
    }
    fn buffer() -> Mutex<Vec<u16>> {
        Mutex::new(vec![0; 500])
    }
    #[derive(Codec)]
    struct Scratch(
        #[codec(skip, default = some)] Option<Box<Page>>,
        #[codec(skip, default = slice)] Arc<[u32]>,
        #[codec(skip, default = buffer)] Mutex<Vec<u16>>,
        #[codec(skip, default = Rc::default)] Rc<Page>,
        #[codec(skip)] RefCell<[Box<Page>; 2]>,
        #[codec(skip)] Option<Box<Page>>,
    );
    let read = |allowed| from_slice_with_limits::<Scratch>(&[], Limits::new().max_allocation(allowed));
    assert!(read(6000).is_ok());
    assert_eq!(read(5999).err().map(|error| error.kind()), Some(ErrorKind::Limit));
}
