//! Codecs for the types of the standard library.

mod collections;
mod fixed;
pub(crate) mod named;
mod numbers;
mod pointers;
mod standard;
mod text;
mod tuples;

#[cfg(any(feature = "indexmap", feature = "serde_json"))]
pub(crate) use collections::{Duplicates, read_unique, write_pairs};
#[cfg(feature = "indexmap")]
pub(crate) use collections::{map_codec, set_codec};
pub use fixed::FixedWidth;
