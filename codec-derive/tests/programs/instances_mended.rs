//! `misuse/instances.rs`, after doing what its errors say.

use tuplewire::{Codec, DecodeOwned, to_vec};

#[derive(Codec)]
#[repr(C, packed)]
struct Packed<T: Copy>(u8, T);

#[derive(Codec)]
struct Setting<T>(#[codec(default)] T);

#[derive(Codec)]
#[codec(bound = "T: DecodeOwned + Default")]
struct Settings<T> {
    first: Setting<T>,
    #[codec(skip)]
    _spare: T,
}

fn main() {
    assert_eq!(to_vec(&Packed(1, 2u32)).unwrap(), [1, 2]);
    assert_eq!(to_vec(&Settings { first: Setting(1u8), _spare: 2 }).unwrap(), [1]);
}
