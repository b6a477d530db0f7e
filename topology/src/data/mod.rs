//! Tuples as bytes: how they are written, batched and read.

mod batch;
mod buffer;
#[cfg(feature = "json")]
mod json;
mod record;
mod tuple;
mod values;

pub(crate) use batch::{Anchor, BatchReader, BatchWriter, Item, Layout, MAX_ROOTS, ValueType, pair_to_bytes, pairs_of};
pub(crate) use buffer::Buffer;
pub(crate) use record::{Record, field_body};
pub use tuple::{FieldRef, Tuple};
pub use values::{Row, Values};
