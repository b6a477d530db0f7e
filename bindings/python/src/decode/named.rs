//! Decodes structs, enums, opaque bodies and built-in named types.

use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyFloat, PyTuple};
use tuplewire_core::internal::by_schema::{placed, take, take_variant, unplaced};
use tuplewire_core::internal::{Header, ensure_stack};
use tuplewire_core::{Error, ErrorKind, Result};
use tuplewire_json::internal::TextForm;

use super::{Decoder, Object};
use crate::error::{Passed, invalid};
use crate::program::{Build, Choice, Enum, Field, Form, Named, Record};
use crate::raw::Slots;

impl<'py> Decoder<'_, 'py> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn named(&mut self, named: &Named) -> Result<Object<'py>> {
        ensure_stack(0)?;
        if named.is_a_level {
            self.budget.enter()?;
        }
        let value = match (&named.form, named.builtin) {
            (Form::Struct(record), None) => self.record(record),
            (Form::Struct(record), Some(builtin)) => self.builtin(record, builtin),
            (Form::Enum(variants), _) => self.variant(variants),
            (Form::Opaque { codec, version, record }, _) => self.opaque(codec, *version, record),
            (Form::Message(class), _) => self.message(class),
        }?;
        if named.is_a_level {
            self.budget.leave();
        }
        Ok(value)
    }

    pub(super) fn record(&mut self, record: &Record) -> Result<Object<'py>> {
        self.budget.charge(1, record.cost())?;
        match &record.build {
            Build::Class(class) => class.make(self.py, &record.fields, |field| self.field(field)),
            Build::Constant(value) => Ok(value.bind(self.py).clone()),
            Build::Content => self.field(&record.fields[0]),
            Build::Dict => self.dict(record),
            Build::Tuple => self.tuple(record).map(Bound::into_any),
            Build::Call(join) => join.bind(self.py).call1(self.tuple(record)?).passed(),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn field(&mut self, field: &Field) -> Result<Object<'py>> {
        self.value(&field.node).map_err(|error| within(error, field))
    }

    #[inline(never)]
    fn dict(&mut self, record: &Record) -> Result<Object<'py>> {
        let dict = PyDict::new(self.py);
        for field in &record.fields {
            dict.set_item(&field.name, self.field(field)?).passed()?;
        }
        Ok(dict.into_any())
    }

    #[inline(never)]
    fn tuple(&mut self, record: &Record) -> Result<Bound<'py, PyTuple>> {
        PyTuple::new(self.py, record.fields.iter().map(|field| self.field(field)).collect::<Result<Vec<_>>>()?).passed()
    }

    /// Only valid fields may reach the function that joins them. If they are not, to read them says best what is wrong.
    #[inline(never)]
    fn builtin(&mut self, record: &Record, builtin: &dyn TextForm) -> Result<Object<'py>> {
        let at = self.rest;
        if builtin.is_valid(at) {
            return self.record(record);
        }
        self.tuple(record)?;
        Err(placed(invalid(format_args!("not a valid `{}`", builtin.name())), at))
    }

    fn variant(&mut self, Enum { variants, choice, is_json_number }: &Enum) -> Result<Object<'py>> {
        let at = self.rest;
        let variant = &variants[take_variant(&mut self.rest, variants.len())?];
        let value = self.record(&variant.record)?;
        match choice {
            Choice::Name(_) if !variant.record.fields.is_empty() => {
                let dict = PyDict::new(self.py);
                dict.set_item(&variant.name, value).passed().map(|()| dict.into_any())
            }
            _ if *is_json_number && value.cast::<PyFloat>().is_ok_and(|float| !float.value().is_finite()) => {
                Err(placed(invalid("a JSON number must be finite"), at))
            }
            _ => Ok(value),
        }
    }

    #[inline(never)]
    fn opaque(&mut self, codec: &str, newest: Option<u32>, record: &Record) -> Result<Object<'py>> {
        if let Some(newest) = newest
            && let version = take::<u32>(&mut { self.rest })?
            && !(1..=newest).contains(&version)
        {
            let message = format_args!(
                "`{codec}` reads versions 1 to {newest}, and these bytes have version {version}; upgrade the reader"
            );
            return Err(Error::new(ErrorKind::Incompatible, message));
        }
        self.record(record)
    }

    #[inline(never)]
    fn message(&mut self, class: &Slots) -> Result<Object<'py>> {
        let message = self.blob()?;
        Header::split(message).map_err(|error| placed(unplaced(error), message))?;
        class.make(self.py, [PyBytes::new(self.py, message).into_any(), self.texts()], Ok)
    }
}

#[cold]
fn within(error: Error, field: &Field) -> Error {
    if field.step.is_empty() { error } else { error.within(field.step.clone()) }
}
