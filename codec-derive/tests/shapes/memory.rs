use std::thread;

use tuplewire::{Codec, Limits, encode_into_with_limits, from_slice_with_limits};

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
