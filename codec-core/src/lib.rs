//! Codecs, schemas and the type registry of tuplewire.
//!
//! Depend on the `tuplewire` crate instead, which re-exports what is meant for users.

mod btree;
#[cfg(feature = "bytes")]
mod bytes_mut;
mod codec;
mod error;
mod evolve;
mod io_error;
mod limits;
mod lock;
mod names;
mod namespace;
mod native;
mod registry;
mod runtime;
mod schema;
mod stack;
mod table;
mod types;
mod value;
pub mod via;
mod warning;
mod wire;

#[doc(hidden)]
pub mod generated;
#[doc(hidden)]
pub mod internal;

#[cfg(feature = "bytes")]
pub use bytes_mut::{encode_into_bytes, encode_into_bytes_with_limits};
pub use codec::body::{
    encode_into, encode_into_with_limits, from_slice, from_slice_into, from_slice_into_with_limits,
    from_slice_with_limits, to_vec,
};
pub use codec::{Codec, CodecFor, Decode, DecodeOwned, Reader};
pub use error::{Error, ErrorKind, Result};
pub use limits::Limits;
pub use registry::{Encoding, Registry, RegistryBuilder, SchemaStore, TypeInfo};
pub use value::{Unread, Value};
#[doc(hidden)]
pub use warning::{warn, warn_at_start};
#[doc(hidden)]
pub use wire::Verbatim as __Verbatim;
pub use wire::Writer;
