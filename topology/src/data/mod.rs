//! Tuples as bytes: how they are written, batched and read.

mod append;
mod batch;
mod buffer;
mod emitted;
#[cfg(feature = "json")]
mod json;
mod layout;
mod record;
mod tuple;
mod values;

pub(crate) use append::{Appender, Batch, Unsent};
pub(crate) use batch::{
    Anchor, BatchReader, BatchWriter, MAX_ROOTS, Mark, Run, RunId, is_in_run, pair_of, pair_to_bytes, pairs_of,
};
pub(crate) use buffer::Buffer;
pub(crate) use emitted::emitted_types;
pub use layout::UntypedValue;
pub(crate) use layout::{Layout, ValueType};
pub use record::Record;
pub(crate) use record::{RecordRef, field_body, take_record};
pub use tuple::{FieldRef, Tuple};
pub use values::{Row, Values};
