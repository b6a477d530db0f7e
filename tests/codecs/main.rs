//! Codecs and the registry, through the public API.

mod buffers;
mod damage;
mod derive;
mod fallback;
mod fast_paths;
mod hand_written;
mod layers;
mod names;
mod native;
mod postcard_oracle;
mod registration;
mod reuse;
mod settings;
mod stack;
mod value_fields;
mod via;

use std::fmt::Debug;

#[track_caller]
fn assert_round_trip<T: tuplewire::DecodeOwned + PartialEq + Debug>(value: &T) {
    assert_eq!(&tuplewire::from_slice::<T>(&tuplewire::to_vec(value).unwrap()).unwrap(), value);
}
