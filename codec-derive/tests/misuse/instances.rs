//! These depend on a type's arguments, so a build finds them and a check does not.

use tuplewire::Codec;

#[derive(Codec)]
#[repr(C, packed)]
struct Packed<T>(u8, T);

#[derive(Codec)]
struct Setting<T>(#[codec(default)] T);

#[derive(Codec)]
struct Settings<T> {
    first: Setting<T>,
    #[codec(skip)]
    spare: T,
}

fn main() {
    let _ = tuplewire::to_vec(&Packed(1, String::new()));
    let _ = tuplewire::to_vec(&Settings { first: Setting(1u8), spare: 2 });
}
