//! Prints structs, enums, opaque bodies and built-in named types.

use tuplewire_core::Result;
use tuplewire_core::internal::by_schema::{placed, take_variant, unplaced};
use tuplewire_core::internal::{Body, Definition, Field, Header, Opaque, OpaqueKind, Variant};

use super::{Printer, invalid};
use crate::builtins::{Builtin, recognize};
use crate::envelope::open_envelope;
use crate::forms::{Layout, is_a_level, layout};
use crate::schemas::if_known;
use crate::strings::{print_bytes, print_string};

impl Printer<'_> {
    pub(super) fn named(&mut self, definition: &Definition) -> Result<()> {
        self.meter.look_up(definition)?;
        let builtin = recognize(self.schema, definition);
        let is_a_level = is_a_level(definition, builtin);
        if is_a_level {
            self.meter.budget.enter()?;
        }
        match (builtin, definition.body()) {
            (Some(Builtin::Text(form)), _) if form.print(&mut self.rest, self.out)? => Ok(()),
            (Some(Builtin::Message), _) => self.message(),
            (Some(Builtin::JsonValue | Builtin::JsonNumber), Body::Enum(variants)) => self.json(variants),
            (_, Body::Struct(fields)) => self.fields(None, fields),
            (_, Body::Enum(variants)) => self.variant(variants),
            (_, Body::Opaque(opaque)) => self.opaque(opaque),
        }?;
        if is_a_level {
            self.meter.budget.leave();
        }
        Ok(())
    }

    fn variant(&mut self, variants: &[Variant]) -> Result<()> {
        let variant = &variants[take_variant(&mut self.rest, variants.len())?];
        if variant.fields.is_empty() {
            print_string(&variant.name, self.out);
            return Ok(());
        }
        self.out.push('{');
        self.key(&variant.name);
        self.fields(Some(variant), &variant.fields)?;
        self.out.push('}');
        Ok(())
    }

    fn fields(&mut self, variant: Option<&Variant>, fields: &[Field]) -> Result<()> {
        let is_object = match layout(fields) {
            Layout::Newtype(field) => return self.field(variant, field),
            Layout::Array => false,
            Layout::Object => true,
        };
        self.out.push(if is_object { '{' } else { '[' });
        for (index, field) in fields.iter().enumerate() {
            self.separate(index);
            if is_object {
                self.key(&field.name);
            }
            self.field(variant, field)?;
        }
        self.out.push(if is_object { '}' } else { ']' });
        Ok(())
    }

    fn field(&mut self, variant: Option<&Variant>, field: &Field) -> Result<()> {
        self.value(&field.shape).map_err(|error| error.within(field.step(variant)))
    }

    /// A `json.Value` or a `json.Number`, whose variants need no names.
    fn json(&mut self, variants: &[Variant]) -> Result<()> {
        let (at, start) = (self.rest, self.out.len());
        let variant = &variants[take_variant(&mut self.rest, variants.len())?];
        match variant.fields.first() {
            Some(field) => self.field(Some(variant), field)?,
            None => self.out.push_str("null"),
        }
        if variant.name == "Float" && self.out[start..].starts_with('"') {
            return Err(invalid(at, "a JSON number must be finite"));
        }
        Ok(())
    }

    fn opaque(&mut self, opaque: &Opaque) -> Result<()> {
        self.out.push_str("{\"codec\":");
        print_string(&opaque.codec, self.out);
        if opaque.kind != OpaqueKind::Fallback {
            let version = self.take::<u32>()?;
            self.out.push_str(",\"version\":");
            self.out.push_str(itoa::Buffer::new().format(version));
        }
        self.out.push_str(",\"bytes\":");
        print_bytes(self.take()?, self.out);
        self.out.push('}');
        Ok(())
    }

    /// A `Value` field.
    fn message(&mut self) -> Result<()> {
        let at = self.rest;
        let message: &[u8] = self.take()?;
        let (header, body) = Header::split(message).map_err(|error| invalid(at, unplaced(error)))?;
        match if_known(self.schemas, header).map_err(|error| placed(error, at))? {
            Some(schema) => {
                self.meter.spend(schema.definitions().len())?;
                let name = schema.root.to_string();
                open_envelope(&name, header, self.out);
                let mut inner = Printer {
                    schema: &schema,
                    schemas: self.schemas,
                    meter: self.meter,
                    rest: body,
                    out: self.out,
                    paid: self.paid,
                    end: self.end,
                };
                inner.whole(&schema.root).map_err(|error| error.within(format!("({name})")))?;
                self.paid = inner.paid;
            }
            None => {
                self.out.push_str("{\"message\":");
                print_bytes(message, self.out);
            }
        }
        self.out.push('}');
        Ok(())
    }
}
