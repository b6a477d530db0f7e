//! Makes the program of a schema.

use std::collections::HashMap;

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString, PyType};
use tuplewire_core::internal::{self as schema, Body, DefaultValue, Definition, Opaque, OpaqueKind, Schema, Shape};
use tuplewire_core::{Error, ErrorKind};
use tuplewire_generate::Property;
use tuplewire_generate::python::{Forms, Style, is_native};
use tuplewire_json::internal::{Builtin, Layout, is_a_level, layout, recognize};

use crate::error::raise;
use crate::program::{Build, Choice, Collection, Cost, Enum, Field, Form, Named, Node, Program, Record, Variant};
use crate::raw::Slots;

/// For each generated type: its class, and then those of its variants.
pub type Classes = HashMap<String, Vec<Py<PyType>>>;

pub fn compile(py: Python<'_>, schema: &Schema, classes: Option<&Classes>) -> PyResult<Program> {
    let mut compiler = Compiler {
        py,
        schema,
        classes,
        forms: Forms::new(schema, if classes.is_some() { Style::Classes } else { Style::Plain }),
        takes_bytes: Property::takes_bytes(schema),
        has_spellings: Property::has_spellings(schema),
        indexes: HashMap::new(),
        wanted: Vec::new(),
    };
    let root = compiler.node(&schema.root)?;
    let mut named = Vec::new();
    while let Some(definition) = compiler.wanted.get(named.len()).copied() {
        named.push(compiler.named(definition)?);
    }
    let holds_values = named.iter().any(|named| matches!(named.form, Form::Message(_)));
    Ok(Program { name: schema.root.to_string(), root, named, holds_values })
}

struct Compiler<'s, 'py> {
    py: Python<'py>,
    schema: &'s Schema,
    classes: Option<&'s Classes>,
    forms: Forms,
    takes_bytes: Property,
    has_spellings: Property,
    indexes: HashMap<&'s str, usize>,
    wanted: Vec<&'s Definition>,
}

impl<'s, 'py> Compiler<'s, 'py> {
    fn node(&mut self, shape: &Shape) -> PyResult<Node> {
        Ok(match shape {
            Shape::Bool => Node::Bool,
            Shape::Int(int) if (16..=64).contains(&int.bits) => Node::Varint(*int),
            Shape::Int(_) | Shape::Fixed(_) | Shape::NonZero(_) => Node::Int(shape.clone()),
            Shape::F32 => Node::F32,
            Shape::F64 => Node::F64,
            Shape::Char => Node::Char,
            Shape::Text => Node::Text,
            Shape::Seq(item) if **item == Shape::BYTE => Node::Bytes(None),
            Shape::Array(item, length) if **item == Shape::BYTE => Node::Bytes(Some(*length)),
            Shape::Option(item) => {
                let some = self.forms.needs_some(item).then(|| self.library_class("Some", 1)).transpose()?;
                Node::Option(Box::new(self.node(item)?), some)
            }
            Shape::Seq(item) => Node::List(self.collection(shape, item, None, Cost::Item)?),
            Shape::Array(item, length) => Node::List(self.collection(shape, item, Some(*length), Cost::Item)?),
            Shape::Set(item) => Node::Set(self.collection(shape, item, None, Cost::Entry)?),
            Shape::Map(key, value) => {
                Node::Map(self.collection(shape, key, None, Cost::Entry)?, Box::new(self.node(value)?))
            }
            Shape::Tuple(items) => {
                let fields: Vec<_> =
                    (0..).zip(items).map(|(index, it)| schema::Field::new(&format!("{index}"), it.clone())).collect();
                Node::Tuple(self.record(&fields, None, Build::Tuple)?)
            }
            Shape::Named(name) => {
                let definition = &**self.schema.definition(name);
                Node::Named(*self.indexes.entry(&definition.name).or_insert_with(|| {
                    self.wanted.push(definition);
                    self.wanted.len() - 1
                }))
            }
            Shape::Unknown => return Err(raise(Error::new(ErrorKind::UnknownType, "a `?` is no type"))),
        })
    }

    fn collection(
        &mut self,
        whole: &Shape,
        item: &Shape,
        length: Option<usize>,
        cost: Cost,
    ) -> PyResult<Box<Collection>> {
        let takes_bytes = whole.children().into_iter().any(|part| self.takes_bytes.holds(part));
        let is_hashable = self.forms.is_hashable(item);
        Ok(Box::new(Collection {
            item: self.node(item)?,
            length,
            cost: if takes_bytes { cost } else { Cost::Empty },
            is_hashable,
            has_same_equality: is_hashable && !self.has_spellings.holds(item),
        }))
    }

    fn named(&mut self, definition: &Definition) -> PyResult<Named> {
        let builtin = recognize(self.schema, definition);
        let form = match (builtin, definition.body()) {
            (Some(Builtin::Message), _) => Form::Message(self.library_class("Value", 2)?),
            _ if is_native(self.schema, definition) => self.native(definition)?,
            (_, Body::Struct(fields)) => Form::Struct(self.record(fields, None, self.build(definition, 0, fields)?)?),
            (_, Body::Enum(variants)) => Form::Enum(self.variants(definition, variants)?),
            (_, Body::Opaque(opaque)) => self.opaque(definition, opaque)?,
        };
        let text_form = if let Some(Builtin::Text(form)) = builtin { Some(form) } else { None };
        Ok(Named { is_a_level: is_a_level(definition, builtin), builtin: text_form, form })
    }

    fn record(
        &mut self,
        fields: &[schema::Field],
        variant: Option<&schema::Variant>,
        build: Build,
    ) -> PyResult<Record> {
        let compile = |field: &schema::Field| {
            let default = match &field.default {
                Some(DefaultValue::Body(body)) => Some(body.clone()),
                _ => (field.is_optional() && !field.defaulted).then(|| vec![0]),
            };
            Ok(Field {
                node: self.node(&field.shape)?,
                name: self.text(&field.name),
                step: field.step(variant),
                default,
            })
        };
        Ok(Record { fields: fields.iter().map(compile).collect::<PyResult<_>>()?, build, split: None })
    }

    /// `position` is that of the class among those of the type.
    fn build(&self, definition: &Definition, position: usize, fields: &[schema::Field]) -> PyResult<Build> {
        Ok(match (self.class(definition, position)?, layout(fields)) {
            (Some(class), _) => Build::Class(slots(&class, fields.len())?),
            (None, Layout::Newtype(_)) => Build::Content,
            (None, Layout::Array) => Build::Tuple,
            (None, Layout::Object) => Build::Dict,
        })
    }

    fn variants(&mut self, definition: &Definition, variants: &[schema::Variant]) -> PyResult<Enum> {
        let base = self.class(definition, 0)?;
        let indexes = PyDict::new(self.py);
        let mut compiled = Vec::new();
        let is_plain = variants.iter().all(|variant| variant.fields.is_empty());
        for (index, variant) in variants.iter().enumerate() {
            let name = self.text(&variant.name);
            let build = match &base {
                Some(base) if is_plain => Build::Constant(base.call1((&name,))?.unbind()),
                None if variant.fields.is_empty() => Build::Constant(name.clone_ref(self.py).into_any()),
                _ => self.build(definition, index + 1, &variant.fields)?,
            };
            match &build {
                Build::Constant(member) => indexes.set_item(member, index)?,
                Build::Class(slots) => indexes.set_item(&slots.class, index)?,
                _ => indexes.set_item(&name, index)?,
            }
            compiled.push(Variant { name, record: self.record(&variant.fields, Some(variant), build)? });
        }
        let choice = match base {
            Some(base) => Choice::Class(indexes.unbind(), format!("a variant of `{}`", base.name()?)),
            None => Choice::Name(indexes.unbind()),
        };
        Ok(Enum { variants: compiled, choice, is_json_number: false })
    }

    fn opaque(&mut self, definition: &Definition, opaque: &Opaque) -> PyResult<Form> {
        let version = if let OpaqueKind::HandWritten { version } = opaque.kind { Some(version) } else { None };
        let number = Shape::Int(schema::Int { bits: 32, signed: false });
        let mut fields = Vec::from_iter(version.map(|_| schema::Field::new("version", number)));
        fields.push(schema::Field::new("payload", Shape::Seq(Box::new(Shape::BYTE))));
        let mut record = self.record(&fields, None, self.build(definition, 0, &fields)?)?;
        for field in &mut record.fields {
            field.step.clear();
        }
        Ok(Form::Opaque { codec: opaque.codec.clone(), version, record })
    }

    /// `tuplewire._builtins` has the functions that make such a value of its fields, and take it apart.
    fn native(&mut self, definition: &Definition) -> PyResult<Form> {
        let functions = |table| self.py.import("tuplewire._builtins")?.getattr(table)?.get_item(&definition.name);
        match definition.body() {
            Body::Enum(variants) => {
                let choice = Choice::Call(functions("ENUMS")?.unbind());
                let compile = |variant: &schema::Variant| {
                    let build =
                        if variant.fields.is_empty() { Build::Constant(self.py.None()) } else { Build::Content };
                    Ok(Variant {
                        name: self.text(&variant.name),
                        record: self.record(&variant.fields, Some(variant), build)?,
                    })
                };
                let variants = variants.iter().map(compile).collect::<PyResult<_>>()?;
                Ok(Form::Enum(Enum { variants, choice, is_json_number: definition.name == "json.Number" }))
            }
            body => {
                let fields: Vec<_> = body.fields().map(|(_, field)| field.clone()).collect();
                let (join, split): (Bound<'py, PyAny>, Py<PyAny>) = functions("STRUCTS")?.extract()?;
                let build = match join.cast::<PyType>() {
                    Ok(class) if class.hasattr("__dataclass_fields__")? => Build::Class(slots(class, fields.len())?),
                    _ => Build::Call(join.unbind()),
                };
                Ok(Form::Struct(Record { split: Some(split), ..self.record(&fields, None, build)? }))
            }
        }
    }

    fn class(&self, definition: &Definition, position: usize) -> PyResult<Option<Bound<'py, PyType>>> {
        let Some(classes) = self.classes else { return Ok(None) };
        let missing = || {
            let message =
                format_args!("no class was generated for `{}`; generate the module with that type", definition.name);
            raise(Error::new(ErrorKind::UnknownType, message))
        };
        let class = classes.get(&definition.name).and_then(|classes| classes.get(position)).ok_or_else(missing)?;
        Ok(Some(class.bind(self.py).clone()))
    }

    fn library_class(&self, name: &str, fields: usize) -> PyResult<Slots> {
        slots(self.py.import("tuplewire._values")?.getattr(name)?.cast()?, fields)
    }

    fn text(&self, text: &str) -> Py<PyString> {
        PyString::new(self.py, text).unbind()
    }
}

/// The slots of a dataclass, which must have so many fields.
fn slots(class: &Bound<'_, PyType>, count: usize) -> PyResult<Slots> {
    let fields = class.getattr("__dataclass_fields__")?;
    let names: Vec<_> = fields.try_iter()?.map(|name| Ok(name?.cast_into::<PyString>()?)).collect::<PyResult<_>>()?;
    if names.len() != count {
        return Err(PyTypeError::new_err(format!(
            "{class} must have {count} fields, as in the lock file; generate it again"
        )));
    }
    Slots::new(class, names)
}
