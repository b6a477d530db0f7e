//! The records of a stream as JSON.

use std::sync::Arc;

use tuplewire_core::Result;
use tuplewire_core::internal::{Header, Schema};
use tuplewire_stream::Record;

use crate::Json;
use crate::schemas::Schemas;

/// A record as JSON, by the schema that its stream carries. The program need not have its type.
///
/// # Errors
/// If the record is no value of its schema, or passes the limits of the reader's registry.
pub fn from_record(record: &Record<'_>) -> Result<Json> {
    Json::of(record.header(), record.body(), 0, record, record.registry().limits())
}

impl Schemas for Record<'_> {
    fn by_header(&self, header: Header) -> Result<Arc<Schema>> {
        self.schema(header)
    }

    fn by_name(&self, name: &str) -> Result<(Header, Arc<Schema>)> {
        self.registry().by_name(name)
    }
}
