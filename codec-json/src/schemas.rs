//! Where schemas come from.

use std::sync::Arc;

use tuplewire_core::internal::{DefaultValue, Field, Header, RawRegistry, Schema};
use tuplewire_core::{Error, ErrorKind, Registry, Result, TypeInfo};

use crate::strings::{excerpt, nearest_to};

/// Finds the schemas of messages, and of the `Value` fields in them.
///
/// An error of the kind `UnknownType` or `UnknownSchema` leaves such a field unread. Any other ends the conversion.
pub trait Schemas {
    /// The schema that has this header.
    ///
    /// # Errors
    /// If it is not known.
    fn by_header(&self, header: Header) -> Result<Arc<Schema>>;

    /// The current version of a type, and its header.
    ///
    /// # Errors
    /// If it is not known.
    fn by_name(&self, name: &str) -> Result<(Header, Arc<Schema>)>;

    /// As [`by_header`](Self::by_header), for a source that can make use of the type's name.
    ///
    /// # Errors
    /// If it is not known.
    fn version_of(&self, _name: &str, header: Header) -> Result<Arc<Schema>> {
        self.by_header(header)
    }

    /// The body of a field's default, if that is known.
    ///
    /// # Errors
    /// If it has no encoding.
    fn default_of(&self, field: &Field) -> Result<Option<Vec<u8>>> {
        Ok(recorded_default(field))
    }
}

fn recorded_default(field: &Field) -> Option<Vec<u8>> {
    match &field.default {
        Some(DefaultValue::Body(body)) => Some(body.clone()),
        _ => None,
    }
}

pub(crate) fn is_unknown(error: &Error) -> bool {
    matches!(error.kind(), ErrorKind::UnknownType | ErrorKind::UnknownSchema)
}

/// The schema that has this header, or `None` if nothing is wrong but that it is not known.
pub(crate) fn if_known(schemas: &dyn Schemas, header: Header) -> Result<Option<Arc<Schema>>> {
    schemas.by_header(header).map(Some).or_else(|error| if is_unknown(&error) { Ok(None) } else { Err(error) })
}

impl Schemas for Registry {
    fn by_header(&self, header: Header) -> Result<Arc<Schema>> {
        RawRegistry(self).schema(header)
    }

    fn by_name(&self, name: &str) -> Result<(Header, Arc<Schema>)> {
        let unknown = || {
            let types = self.types();
            let message = format_args!(
                "no type is named {} (the nearest: {}); register it, or give the registry its schema",
                excerpt(name),
                nearest_to(name, types.iter().map(TypeInfo::name)),
            );
            Error::new(ErrorKind::UnknownType, message)
        };
        RawRegistry(self).schema_named(name).map(|schema| (schema.header(), schema)).ok_or_else(unknown)
    }

    /// A lock file lists a composition only if it is registered, so its name may be needed to find it.
    fn version_of(&self, name: &str, header: Header) -> Result<Arc<Schema>> {
        let as_composition = || RawRegistry(self).schema_as(&name.parse().ok()?, header);
        self.by_header(header).or_else(|error| as_composition().ok_or(error))
    }

    fn default_of(&self, field: &Field) -> Result<Option<Vec<u8>>> {
        match field.fill {
            Some(fill) => RawRegistry(self).writing(fill).map(Some),
            None => Ok(recorded_default(field)),
        }
    }
}
