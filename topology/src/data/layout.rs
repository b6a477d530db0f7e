//! What the records of a run of tuples hold.

use std::sync::{Arc, OnceLock};

use tuplewire_core::internal::{Entry, Header, RecentType, Schema};
use tuplewire_core::{Registry, Result};
use tuplewire_derive::Codec;

/// A stream, and the types that some of its tuples have.
#[derive(Codec)]
pub(crate) struct Layout {
    /// The stream's position in its component.
    pub stream: usize,
    pub types: Vec<ValueType>,
}

#[derive(Codec)]
pub(crate) struct ValueType {
    pub name: String,
    pub id: u32,
    pub fingerprint: u64,
    /// The first Rust type that such a value was read as, which needs no further check.
    #[codec(skip)]
    pub(super) read_as: OnceLock<RecentType>,
    #[codec(skip)]
    pub(super) schema: OnceLock<Arc<Schema>>,
    /// Another engine's tuple has a layout of its own, with this for each value.
    #[codec(skip)]
    pub untyped: Option<Box<dyn UntypedValue>>,
}

/// A value that has come without a schema, and can be read as any type that it fits. Not public API.
pub trait UntypedValue: Send + Sync + std::panic::RefUnwindSafe + std::panic::UnwindSafe {
    /// Its body as that type.
    ///
    /// # Errors
    /// If it does not fit.
    fn body_as(&self, entry: &Entry, registry: &Registry) -> Result<&[u8]>;
}

impl ValueType {
    pub fn new(name: &str, header: Header) -> Self {
        Self {
            name: name.to_owned(),
            id: header.id,
            fingerprint: header.fingerprint,
            read_as: OnceLock::new(),
            schema: OnceLock::new(),
            untyped: None,
        }
    }

    #[inline]
    pub fn header(&self) -> Header {
        Header { id: self.id, fingerprint: self.fingerprint }
    }
}
