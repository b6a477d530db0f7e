//! The text of a definition. Fingerprints are hashed from it, so it must never change.

use std::fmt;

use super::{Body, Definition, Field, Opaque, OpaqueKind, Variant};

fn write_braced<T: fmt::Display>(f: &mut fmt::Formatter<'_>, items: &[T]) -> fmt::Result {
    f.write_str(" {")?;
    for (index, item) in items.iter().enumerate() {
        write!(f, "{} {item}", if index == 0 { "" } else { "," })?;
    }
    f.write_str(" }")
}

impl fmt::Display for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.name, self.shape)
    }
}

impl fmt::Display for Variant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)?;
        if self.fields.is_empty() { Ok(()) } else { write_braced(f, &self.fields) }
    }
}

impl fmt::Display for Definition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = &self.name;
        match self.body() {
            Body::Struct(fields) => write!(f, "struct {name}").and_then(|()| write_braced(f, fields)),
            Body::Enum(variants) => write!(f, "enum {name}").and_then(|()| write_braced(f, variants)),
            Body::Opaque(Opaque { codec, kind: OpaqueKind::Fallback, .. }) => write!(f, "fallback {name} by {codec}"),
            Body::Opaque(Opaque { codec, kind: OpaqueKind::HandWritten { version }, carries, .. }) => {
                write!(f, "hand-written {name} by {codec} version {version}")?;
                carries.as_ref().map_or(Ok(()), |fields| write_braced(f, fields))
            }
        }
    }
}
