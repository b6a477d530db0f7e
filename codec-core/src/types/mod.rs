//! Codecs for the types of the standard library.

mod collections;
mod fixed;
pub(crate) mod named;
mod numbers;
mod pointers;
mod standard;
mod text;
mod tuples;

#[cfg(feature = "indexmap")]
pub(crate) use collections::{map_codec, set_codec};
#[cfg(any(feature = "indexmap", feature = "serde_json"))]
pub(crate) use collections::{read_unique, write_pairs};
pub use fixed::FixedWidth;
