//! Reads structs, enums and opaque bodies.

use tuplewire_core::internal::by_schema::unplaced;
use tuplewire_core::internal::{Body, Definition, Field, Int, Opaque, OpaqueKind, Shape, Variant};
use tuplewire_core::{Error, ErrorKind, Result};

use super::Reader;
use super::members::{by_field, is_in_order, members_named};
use crate::builtins::{Builtin, recognize};
use crate::forms::{Layout, is_a_level, layout};
use crate::numbers::read_int;
use crate::strings::{nearest_to, read_bytes};
use crate::syntax::{Kind, Node};

impl Reader<'_> {
    pub(super) fn named(&mut self, definition: &Definition, node: Node<'_>) -> Result<()> {
        self.meter.look_up(definition)?;
        let builtin = recognize(self.schema, definition);
        let is_a_level = is_a_level(definition, builtin);
        if is_a_level {
            self.meter.budget.enter()?;
        }
        match (builtin, definition.body()) {
            (Some(Builtin::Text(form)), _) => self.text_form(form, definition, node),
            (Some(Builtin::Message), _) => self.message(node),
            (Some(Builtin::JsonValue), Body::Enum(variants)) => self.json_value(variants, node),
            (Some(Builtin::JsonNumber), Body::Enum(variants)) => self.json_number(variants, node),
            _ => self.by_members(definition, node),
        }?;
        if is_a_level {
            self.meter.budget.leave();
        }
        Ok(())
    }

    pub(super) fn by_members(&mut self, definition: &Definition, node: Node<'_>) -> Result<()> {
        match definition.body() {
            Body::Struct(fields) => self.fields(None, fields, node),
            Body::Enum(variants) => self.variant(variants, node),
            Body::Opaque(opaque) => self.opaque(opaque, node),
        }
    }

    fn variant(&mut self, variants: &[Variant], node: Node<'_>) -> Result<()> {
        let (key, content) = node.only_member().map_or((node, None), |(key, content)| (key, Some(content)));
        let name = key.expect(Kind::String, "a variant's name, or an object with that as its one key")?.string()?;
        let Some(index) = variants.iter().position(|variant| variant.name == name) else {
            let nearest = nearest_to(&name, variants.iter().map(|variant| &*variant.name));
            return Err(key.invalid(format_args!("there is no variant {}; the nearest: {nearest}", key.summary())));
        };
        self.meter.spend(index * (1 + name.len() / 64) / 16)?;
        self.put(&index)?;
        let variant = &variants[index];
        match content {
            Some(content) => self.fields(Some(variant), &variant.fields, content),
            None if variant.fields.is_empty() => Ok(()),
            None => Err(key.invalid(format_args!("the variant has fields; write it as {{{}: ..}}", key.summary()))),
        }
    }

    fn fields(&mut self, variant: Option<&Variant>, fields: &[Field], node: Node<'_>) -> Result<()> {
        let mut read = |field, value| self.field(variant, field, value, node);
        match (layout(fields), node.kind()) {
            (Layout::Newtype(field), _) => read(field, Some(node)),
            // serde has three spellings of no fields, and a schema does not say which the type has.
            (_, Kind::Null | Kind::Array) if fields.is_empty() && node.items().next().is_none() => Ok(()),
            (Layout::Array, Kind::Array) if node.items().count() <= fields.len() => {
                let mut items = node.items();
                fields.iter().try_for_each(|field| read(field, items.next()))
            }
            (Layout::Array, _) => Err(node.unexpected(format_args!("an array of length {}", fields.len()))),
            (Layout::Object, Kind::Object) if is_in_order(node, fields) => {
                fields.iter().zip(node.members()).try_for_each(|(field, (_, value))| read(field, Some(value)))
            }
            (Layout::Object, Kind::Object) => {
                fields.iter().zip(by_field(node, fields)?).try_for_each(|(field, value)| read(field, value))
            }
            (Layout::Object, _) => Err(node.unexpected("an object")),
        }
    }

    fn field(
        &mut self,
        variant: Option<&Variant>,
        field: &Field,
        value: Option<Node<'_>>,
        owner: Node<'_>,
    ) -> Result<()> {
        let outcome = match value {
            Some(value) => self.value(&field.shape, value),
            None => self.fill(field, owner),
        };
        outcome.map_err(|error| error.within(field.step(variant)))
    }

    /// Gives a missing field what it would get in a message of a version without it.
    fn fill(&mut self, field: &Field, owner: Node<'_>) -> Result<()> {
        self.meter.spend(8 + field.name.len())?;
        if !field.defaulted {
            return match field.is_optional() {
                true => self.put(&false),
                false => Err(owner.invalid(format_args!("the field is missing; give it a `{}`", field.shape))),
            };
        }
        let Some(default) = self.schemas.default_of(field)? else {
            return Err(owner.invalid(format_args!(
                "the field is missing, and the schema does not record the value of its default; give it a `{}`",
                field.shape
            )));
        };
        // No fingerprint covers a default, so a wrong one could shift all that follows it.
        self.verify(self.schema, &field.shape, &default).map_err(|error| bad_default(error, &field.shape, owner))?;
        self.body.extend_from_slice(&default);
        Ok(())
    }

    fn opaque(&mut self, opaque: &Opaque, node: Node<'_>) -> Result<()> {
        let has_version = opaque.kind != OpaqueKind::Fallback;
        let expected = match has_version {
            true => "an object with a codec's \"version\" and its \"bytes\" in base64",
            false => "an object with the fallback's \"bytes\" in base64",
        };
        let [codec, version, bytes] = members_named(node, ["codec", "version", "bytes"], expected)?;
        if let Some(codec) = codec
            && codec.string()? != opaque.codec
        {
            return Err(codec.unexpected(format_args!("bytes of the codec {:?}", opaque.codec)));
        }
        let Some(bytes) = bytes.filter(|_| version.is_some() == has_version) else {
            return Err(node.invalid(format_args!("expected {expected}")));
        };
        if let Some(version) = version {
            self.put(&(read_int(version, Int { bits: 32, signed: false })? as u32))?;
        }
        self.put(&read_bytes(bytes)?)
    }
}

#[cold]
fn bad_default(error: Error, shape: &Shape, owner: Node<'_>) -> Error {
    match error.kind() {
        ErrorKind::Limit => unplaced(error),
        _ => owner.invalid(format_args!("the field is missing, and its recorded default is no `{shape}`; give it one")),
    }
}
