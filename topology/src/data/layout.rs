//! What the records of a run of tuples hold.

use std::sync::OnceLock;

use tuplewire_core::internal::{Header, RecentType};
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
}

impl ValueType {
    pub fn new(name: &str, header: Header) -> Self {
        Self { name: name.to_owned(), id: header.id, fingerprint: header.fingerprint, read_as: OnceLock::new() }
    }

    #[inline]
    pub fn header(&self) -> Header {
        Header { id: self.id, fingerprint: self.fingerprint }
    }
}
