//! Codecs for the types of the standard library.

mod atomics;
mod collections;
mod ffi;
mod fixed;
mod locks;
pub(crate) mod named;
mod numbers;
mod pointers;
mod ranges;
mod standard;
mod text;
mod tuples;
pub(crate) mod twin;

#[cfg(any(feature = "hashbrown", feature = "indexmap", feature = "serde_json"))]
pub(crate) use collections::write_pairs;
pub(crate) use collections::{Duplicates, read_unique, write_entries};
#[cfg(any(feature = "hashbrown", feature = "indexmap"))]
pub(crate) use collections::{map_codec, set_codec};
pub use fixed::FixedWidth;
pub(crate) use pointers::COUNTERS;
