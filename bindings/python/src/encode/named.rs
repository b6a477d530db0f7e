//! Encodes structs, enums, opaque bodies and built-in named types.

use pyo3::exceptions::{PyArithmeticError, PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};
use tuplewire_core::internal::by_schema::{append, take, unplaced};
use tuplewire_core::internal::{Header, nearest};
use tuplewire_core::{Error, Result};

use super::collections::sequence;
use super::{Encoder, Object, bytes, exactly};
use crate::error::{Passed, invalid, unexpected};
use crate::program::{Build, Choice, Enum, Field, Form, Named, Record};
use crate::raw::Slots;

impl<'py> Encoder<'_, 'py> {
    pub(super) fn named(&mut self, named: &Named, value: &Object<'py>) -> Result<()> {
        if named.is_a_level {
            self.budget.enter()?;
        }
        let start = self.out.len();
        match &named.form {
            Form::Struct(record) => self.record(record, value)?,
            Form::Enum(variants) => self.variant(variants, value)?,
            Form::Opaque { codec, version: newest, record } => {
                self.record(record, value)?;
                if let Some(newest) = newest
                    && let version = take::<u32>(&mut &self.out[start..])?
                    && !(1..=*newest).contains(&version)
                {
                    return Err(invalid(format_args!("`{codec}` reads versions 1 to {newest}, and not {version}")));
                }
            }
            Form::Message(class) => self.message(class, value)?,
        }
        if let Some(builtin) = named.builtin.filter(|builtin| !builtin.is_valid(&self.out[start..])) {
            return Err(invalid(format_args!("not a valid `{}`; give one within its range", builtin.name())));
        }
        if named.is_a_level {
            self.budget.leave();
        }
        Ok(())
    }

    pub(super) fn record(&mut self, record: &Record, value: &Object<'py>) -> Result<()> {
        self.budget.charge(1, record.cost())?;
        match (&record.split, &record.build) {
            (Some(split), _) => self.positional(record, &call(split, value)?),
            (None, Build::Class(class)) => {
                instance_of(class, value)?;
                let mut fields = record.fields.iter().zip(&class.names);
                fields.try_for_each(|(field, name)| self.field(field, &value.getattr(name).passed()?))
            }
            (None, Build::Dict) => self.dict(record, value),
            (None, Build::Content) => self.field(&record.fields[0], value),
            (None, Build::Tuple | Build::Call(_)) => self.positional(record, value),
            (None, Build::Constant(_)) => Ok(()),
        }
    }

    fn field(&mut self, field: &Field, value: &Object<'py>) -> Result<()> {
        self.value(&field.node, value).map_err(|error| within(error, field))
    }

    fn positional(&mut self, record: &Record, value: &Object<'py>) -> Result<()> {
        let items = sequence(value).ok_or_else(|| unexpected(value, "a `tuple`"))?;
        exactly(items.len(), record.fields.len())?;
        record.fields.iter().zip(items).try_for_each(|(field, item)| self.field(field, &item))
    }

    fn dict(&mut self, record: &Record, value: &Object<'py>) -> Result<()> {
        let dict = value.cast::<PyDict>().map_err(|_| unexpected(value, "a `dict`"))?;
        let mut found = 0;
        for field in &record.fields {
            match (dict.get_item(&field.name).passed()?, &field.default) {
                (Some(value), _) => self.field(field, &value).map(|()| found += 1)?,
                (None, Some(default)) => self.raw(default)?,
                (None, None) => {
                    no_unknown_key(record, dict)?;
                    return Err(within(
                        invalid("the dict lacks this field, which has no constant default; give it"),
                        field,
                    ));
                }
            }
        }
        if found < dict.len() { no_unknown_key(record, dict) } else { Ok(()) }
    }

    fn variant(&mut self, it: &Enum, value: &Object<'py>) -> Result<()> {
        let py = value.py();
        let index_in =
            |indexes: &Py<PyDict>, key: &Object<'py>| indexes.bind(py).get_item(key).ok()??.extract::<usize>().ok();
        let (index, content) = match &it.choice {
            Choice::Call(choose) => (call(choose, value)?.extract().passed()?, Some(value.clone())),
            Choice::Class(indexes, wanted) => {
                let index = index_in(indexes, value.get_type().as_any()).or_else(|| index_in(indexes, value));
                (index.ok_or_else(|| unexpected(value, wanted))?, Some(value.clone()))
            }
            Choice::Name(indexes) => {
                let (name, content) = name_and_content(value)?;
                let names = || it.variants.iter().map(|variant| &variant.name);
                (index_in(indexes, &name).ok_or_else(|| unknown("variant", &name, names()))?, content)
            }
        };
        let variant = &it.variants[index];
        append(&mut self.out, &index)?;
        match (content, &it.choice, variant.record.fields.is_empty()) {
            (Some(content), Choice::Name(_), true) if !content.is_none() => {
                Err(unexpected(&content, "a variant without data"))
            }
            (None, _, false) => {
                Err(invalid(format_args!("the variant has data; give it as `{{\"{}\": ..}}`", variant.name)))
            }
            (content, ..) => self.record(&variant.record, content.as_ref().unwrap_or(value)),
        }
    }

    fn message(&mut self, class: &Slots, value: &Object<'py>) -> Result<()> {
        instance_of(class, value)?;
        let message = bytes(&value.getattr(&class.names[0]).passed()?)?;
        Header::split(message.as_bytes()).map_err(unplaced)?;
        self.values.push(value.clone());
        self.blob(message.as_bytes())
    }
}

fn instance_of(Slots { class, .. }: &Slots, value: &Object<'_>) -> Result<()> {
    // A subclass may have fields that would be lost.
    match value.get_type().is(class) {
        true => Ok(()),
        false => Err(unexpected(value, format_args!("a `{}`", class.bind(value.py()).name().passed()?))),
    }
}

/// The functions of `tuplewire._builtins` refuse a value with one of these exceptions.
fn call<'py>(function: &Py<PyAny>, value: &Object<'py>) -> Result<Object<'py>> {
    let py = value.py();
    match function.bind(py).call1((value,)) {
        Err(why)
            if why.is_instance_of::<PyTypeError>(py)
                || why.is_instance_of::<PyValueError>(py)
                || why.is_instance_of::<PyArithmeticError>(py) =>
        {
            Err(invalid(why.value(py)))
        }
        outcome => outcome.passed(),
    }
}

fn name_and_content<'py>(value: &Object<'py>) -> Result<(Object<'py>, Option<Object<'py>>)> {
    match value.cast::<PyDict>().ok().filter(|dict| dict.len() == 1).and_then(|dict| dict.iter().next()) {
        Some((name, content)) => Ok((name, Some(content))),
        None if value.is_instance_of::<PyString>() => Ok((value.clone(), None)),
        None => Err(unexpected(value, "a variant's name, or a `dict` with that as its one key")),
    }
}

#[cold]
fn no_unknown_key(record: &Record, dict: &Bound<'_, PyDict>) -> Result<()> {
    let names = || record.fields.iter().map(|field| &field.name);
    let unknown_keys = dict.copy().passed()?;
    for name in names() {
        _ = unknown_keys.del_item(name);
    }
    unknown_keys.keys().iter().next().map_or(Ok(()), |key| Err(unknown("field", &key, names())))
}

#[cold]
fn unknown<'a>(kind: &str, name: &Object<'_>, known: impl Iterator<Item = &'a Py<PyString>>) -> Error {
    let (name, known): (String, Vec<_>) =
        (name.to_string().chars().take(80).collect(), known.map(Py::to_string).collect());
    invalid(format_args!(
        "there is no {kind} {name:?}; the nearest: {}",
        nearest(&name, known.iter().map(String::as_str))
    ))
}

#[cold]
fn within(error: Error, field: &Field) -> Error {
    if field.step.is_empty() { error } else { error.within(field.step.clone()) }
}
