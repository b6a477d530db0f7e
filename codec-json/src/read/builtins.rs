//! Reads the built-in named types that have a form of their own.

use tuplewire_core::Result;
use tuplewire_core::internal::by_schema::{append, unplaced};
use tuplewire_core::internal::{Definition, Header, Schema, Variant};

use super::{Mode, Reader};
use crate::builtins::TextForm;
use crate::envelope::Opened;
use crate::numbers::is_plain;
use crate::schemas::if_known;
use crate::strings::read_bytes;
use crate::syntax::{Kind, Node};

impl Reader<'_> {
    /// Takes the usual text, or the fields.
    pub(super) fn text_form(&mut self, form: &dyn TextForm, definition: &Definition, node: Node<'_>) -> Result<()> {
        let (start, name) = (self.body.len(), &definition.name);
        let refusal = |why: &str| {
            let (found, example) = (node.summary(), form.example());
            node.invalid(format_args!("{found} is no `{name}`: {why}; write it like {example:?}"))
        };
        match node.kind() {
            Kind::String => form.parse(&node.string()?, self.body).map_err(refusal)?,
            Kind::Number if form.takes_numbers() => form.parse(node.spelling(), self.body).map_err(refusal)?,
            Kind::Object => self.by_members(definition, node)?,
            _ => return Err(node.unexpected(format_args!("a `{name}`, like {:?}", form.example()))),
        }
        if !form.is_valid(&self.body[start..]) {
            return Err(refusal("it is out of range"));
        }
        self.has_spellings |= form.has_spellings();
        if self.mode == Mode::Canonical {
            form.canonicalize(self.body, start)?;
        }
        Ok(())
    }

    pub(super) fn json_value(&mut self, variants: &[Variant], node: Node<'_>) -> Result<()> {
        let name = match node.kind() {
            Kind::Null => "Null",
            Kind::Bool => "Bool",
            Kind::Number => "Number",
            Kind::String => "String",
            Kind::Array => "Array",
            Kind::Object => "Object",
        };
        self.unnamed_variant(variants, name, node)
    }

    /// Chooses as serde_json does, which takes `-0` for a float.
    pub(super) fn json_number(&mut self, variants: &[Variant], node: Node<'_>) -> Result<()> {
        let name = match node.expect(Kind::Number, "a number")?.spelling() {
            number if !is_plain(number) => "Float",
            number if number.parse::<u64>().is_ok() => "Unsigned",
            number if number.parse::<i64>().is_ok_and(|value| value < 0) => "Negative",
            _ => "Float",
        };
        self.unnamed_variant(variants, name, node)
    }

    /// The variant is not in the JSON, so it is not in an error's path either.
    fn unnamed_variant(&mut self, variants: &[Variant], name: &str, node: Node<'_>) -> Result<()> {
        let index = variants.iter().position(|variant| variant.name == name);
        let index = index.ok_or_else(|| node.invalid("the schema has no variant for this value"))?;
        self.put(&index)?;
        variants[index].fields.iter().try_for_each(|field| self.value(&field.shape, node))
    }

    /// A `Value` field.
    pub(super) fn message(&mut self, node: Node<'_>) -> Result<()> {
        if let Some((key, message)) = node.only_member()
            && key.string()? == "message"
        {
            return self.unread(&read_bytes(message)?);
        }
        let Opened { header, schema, value } = Opened::read(node, self.schemas)?;
        self.meter.spend(schema.definitions().len())?;
        self.opened(header, &schema, value).map_err(|error| error.within(format!("({})", schema.root)))
    }

    fn unread(&mut self, message: &[u8]) -> Result<()> {
        let (header, body) = Header::split(message).map_err(unplaced)?;
        if let Some(schema) = if_known(self.schemas, header)? {
            let verified = self.verify(&schema, &schema.root, body);
            verified.map_err(|error| unplaced(error).within(format!("({})", schema.root)))?;
        }
        self.put(message)
    }

    fn opened(&mut self, header: Header, schema: &Schema, value: Node<'_>) -> Result<()> {
        let start = self.body.len();
        self.body.extend_from_slice(&header.to_bytes());
        Reader { schema, meter: self.meter, body: self.body, ..*self }.value(&schema.root, value)?;
        // The length is known only now, and belongs in front.
        let end = self.body.len();
        append(self.body, &(end - start))?;
        let width = self.body.len() - end;
        self.body[start..].rotate_right(width);
        Ok(())
    }
}
