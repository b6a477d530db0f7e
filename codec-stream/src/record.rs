//! One record of a stream, before it is decoded.

use std::fmt;
use std::sync::Arc;

use tuplewire_core::internal::{Descriptions, Header, Schema};
use tuplewire_core::{Codec, Decode, Error, Registry, Result};

/// One record of a stream, which may be of any type. It borrows from the [reader](crate::StreamReader::read_record).
#[derive(Clone, Copy)]
pub struct Record<'a> {
    pub(crate) descriptions: &'a Descriptions,
    pub(crate) header: Header,
    pub(crate) body: &'a [u8],
    pub(crate) block_offset: u64,
}

impl<'a> Record<'a> {
    /// Whether it holds some version of `T`. That may be one which [`decode`](Self::decode) refuses.
    pub fn is<T: Codec + ?Sized>(&self) -> bool {
        self.descriptions.is::<T>(self.header)
    }

    /// Decodes it as a `T`, which may borrow from it. As a [`Value`](tuplewire_core::Value), it is any registered type.
    ///
    /// # Errors
    /// As [`Registry::decode`]. The offset is that in the record's body.
    #[inline(always)]
    pub fn decode<T: Decode<'a>>(&self) -> Result<T> {
        self.descriptions.read(self.header, self.body).map_err(|error| in_block(error, self.block_offset))
    }

    /// The name of its type, as the writer had it.
    ///
    /// # Errors
    /// If the block with its schema was skipped, and the registry does not know the schema either.
    pub fn type_name(&self) -> Result<String> {
        Ok(self.schema(self.header)?.root.to_string())
    }

    /// The record as a message, with its header.
    pub fn to_message(&self) -> Vec<u8> {
        [&self.header.to_bytes(), self.body].concat()
    }

    /// The stream's text for its schema, which another registry can [`learn`](Registry::learn) to read that message.
    pub fn schema_text(&self) -> Option<&'a str> {
        self.descriptions.text(self.header).map(|text| &**text)
    }

    #[doc(hidden)]
    pub fn header(&self) -> Header {
        self.header
    }

    #[doc(hidden)]
    pub fn body(&self) -> &'a [u8] {
        self.body
    }

    #[doc(hidden)]
    pub fn block_offset(&self) -> u64 {
        self.block_offset
    }

    #[doc(hidden)]
    pub fn descriptions(&self) -> &'a Descriptions {
        self.descriptions
    }

    #[doc(hidden)]
    pub fn registry(&self) -> &'a Registry {
        self.descriptions.registry()
    }

    /// The schema of its own header, or of one in a `Value` field.
    #[doc(hidden)]
    pub fn schema(&self, header: Header) -> Result<Arc<Schema>> {
        self.descriptions.schema(header).map_err(|error| in_block(error, self.block_offset))
    }
}

#[cold]
pub fn in_block(error: Error, offset: u64) -> Error {
    error.noting(format_args!("the record is in the stream's block at byte {offset}"))
}

impl fmt::Debug for Record<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Record({}, {} bytes)", self.header, self.body.len())
    }
}
