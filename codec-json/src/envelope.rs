//! A message as an object that says its type: `{"type":..,"fingerprint":..,"value":..}`.

use std::borrow::Cow;
use std::fmt::Write;
use std::sync::Arc;

use tuplewire_core::internal::by_schema::{finished, id_of};
use tuplewire_core::internal::{Header, Schema, Shape};
use tuplewire_core::{Error, ErrorKind, Result};

use crate::read::members_named;
use crate::schemas::{Schemas, is_unknown};
use crate::strings::{excerpt, print_string};
use crate::syntax::{Kind, Node};

const EXPECTED: &str = "an object with the keys \"type\" and \"value\"";

/// Appends all that comes before the value. A `}` must follow that.
pub fn open_envelope(type_name: &str, header: Header, out: &mut String) {
    out.push_str("{\"type\":");
    print_string(type_name, out);
    // Only a type that states its ID needs it here.
    if header.id != id_of(type_name) {
        let _ = write!(out, ",\"id\":\"{:08x}\"", header.id);
    }
    let _ = write!(out, ",\"fingerprint\":\"{:010x}\",\"value\":", header.fingerprint);
}

/// What an envelope holds.
pub struct Opened<'d> {
    /// That of the type and the version that it names.
    pub header: Header,
    /// The schema of the header.
    pub schema: Arc<Schema>,
    /// The value, which has not been looked at.
    pub value: Node<'d>,
}

impl<'d> Opened<'d> {
    /// Whether `node` has the keys of a printed envelope, so that it is hardly meant as anything else.
    pub fn is_like(node: Node<'_>) -> bool {
        Self::names_type(node) && has_member(node, "\"fingerprint\"")
    }

    /// Whether `node` has the keys that every envelope needs.
    pub fn names_type(node: Node<'_>) -> bool {
        has_member(node, "\"type\"") && has_member(node, "\"value\"")
    }

    /// # Errors
    /// If `node` is no envelope, or names a type or a version that `schemas` lacks.
    pub fn read(node: Node<'d>, schemas: &dyn Schemas) -> Result<Self> {
        Self::read_members(node, schemas).map_err(|error| finished(error, "", node.input()))
    }

    fn read_members(node: Node<'d>, schemas: &dyn Schemas) -> Result<Self> {
        let [name, id, fingerprint, value] = members_named(node, ["type", "id", "fingerprint", "value"], EXPECTED)?;
        let (name, value) = name.zip(value).ok_or_else(|| node.invalid(format_args!("expected {EXPECTED}")))?;
        let id = id.map(|id| hex(id, 8)).transpose()?.map(|id| id as u32);
        let fingerprint = fingerprint.map(|fingerprint| hex(fingerprint, 10)).transpose()?;
        let (header, schema) = find(schemas, &type_name(name)?, id, fingerprint).map_err(|error| name.place(error))?;
        Ok(Self { header, schema, value })
    }
}

fn has_member(node: Node<'_>, spelling: &str) -> bool {
    node.kind() == Kind::Object && node.members().any(|(key, _)| key.spelling() == spelling)
}

fn type_name(node: Node<'_>) -> Result<Cow<'_, str>> {
    let name = node.expect(Kind::String, "the name of a type")?.string()?;
    if name.contains(char::is_control) {
        return Err(node.invalid(format_args!("{} is not the name of a type", excerpt(&name))));
    }
    Ok(name)
}

fn hex(node: Node<'_>, length: usize) -> Result<u64> {
    let digits = node.string().ok().filter(|text| text.len() == length && !text.starts_with('+'));
    let value = digits.and_then(|digits| u64::from_str_radix(&digits, 16).ok());
    value.ok_or_else(|| node.unexpected(format_args!("a string of {length} hex digits")))
}

/// What an envelope leaves out is that of the type's current version.
fn find(schemas: &dyn Schemas, name: &str, id: Option<u32>, fingerprint: Option<u64>) -> Result<(Header, Arc<Schema>)> {
    let version = |header| {
        let schema = schemas.version_of(name, header)?;
        if is_named(&schema, name) {
            return Ok((header, schema));
        }
        let message = format_args!("{header} belongs to `{}`, not to {}; correct one", schema.root, excerpt(name));
        Err(Error::new(ErrorKind::TypeMismatch, message))
    };
    let exact = fingerprint.map(|fingerprint| version(Header::new(id.unwrap_or_else(|| id_of(name)), fingerprint)));
    let failure = match exact {
        Some(Err(error)) if is_unknown(&error) => Some(error),
        Some(outcome) => return outcome,
        None => None,
    };
    let (current, schema) = match schemas.by_name(name) {
        Ok(found) => found,
        Err(error) => return Err(failure.unwrap_or(error)),
    };
    let header = Header::new(id.unwrap_or(current.id), fingerprint.unwrap_or(current.fingerprint));
    if header == current { Ok((header, schema)) } else { version(header) }
}

fn is_named(schema: &Schema, name: &str) -> bool {
    matches!(&schema.root, Shape::Named(own) if own == name) || name.parse().is_ok_and(|it: Shape| it == schema.root)
}
