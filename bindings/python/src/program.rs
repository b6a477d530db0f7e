//! A schema with all that is needed to move its values to and from Python's objects.

use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};
use tuplewire_core::internal::{EMPTY_ITEM_COST, Int, Shape};
use tuplewire_json::internal::TextForm;

use crate::raw::Slots;

pub struct Program {
    /// The root's name, which starts a path.
    pub name: String,
    pub root: Node,
    /// Indexed by [`Node::Named`].
    pub named: Vec<Named>,
    /// Whether it has a `Value` field.
    pub holds_values: bool,
}

pub enum Node {
    Bool,
    /// A plain varint of 16 to 64 bits.
    Varint(Int),
    /// Any other integer.
    Int(Shape),
    F32,
    F64,
    Char,
    Text,
    /// With its length, if it is an array.
    Bytes(Option<usize>),
    /// With the class `Some`, if the value can be `None` itself.
    Option(Box<Node>, Option<Slots>),
    List(Box<Collection>),
    Set(Box<Collection>),
    Map(Box<Collection>, Box<Node>),
    Tuple(Record),
    Named(usize),
}

pub struct Collection {
    /// An item, or a key.
    pub item: Node,
    /// That of an array.
    pub length: Option<usize>,
    pub cost: Cost,
    /// Whether Python can keep its keys in a `set` or a `dict`.
    pub is_hashable: bool,
    /// Whether that also finds every pair of keys that Rust calls equal.
    pub has_same_equality: bool,
}

/// What one item counts as against the allocation limit. Java has the same figures.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cost {
    Item = 32,
    Entry = 96,
    /// The item takes no bytes.
    Empty = EMPTY_ITEM_COST as isize,
}

pub struct Named {
    /// Whether the depth limit counts it.
    pub is_a_level: bool,
    /// Knows which values a built-in type has, and which are equal.
    pub builtin: Option<&'static dyn TextForm>,
    pub form: Form,
}

pub enum Form {
    Struct(Record),
    Enum(Enum),
    /// The record has the version, if the codec has one, and the payload.
    Opaque {
        codec: String,
        version: Option<u32>,
        record: Record,
    },
    /// A `Value` field, with its class.
    Message(Slots),
}

pub struct Enum {
    pub variants: Vec<Variant>,
    pub choice: Choice,
    /// Whether it is `json.Number`, whose floats are finite.
    pub is_json_number: bool,
}

pub struct Variant {
    /// In plain values, it is the variant itself or the one key of its dict.
    pub name: Py<PyString>,
    pub record: Record,
}

/// How the sender finds a value's variant.
pub enum Choice {
    /// The dict has the index for each name.
    Name(Py<PyDict>),
    /// It has the index for each class or each member of an `Enum`. The text is what to expect.
    Class(Py<PyDict>, String),
    /// The function gives the index.
    Call(Py<PyAny>),
}

/// The fields of a struct, a variant or a tuple.
pub struct Record {
    pub fields: Vec<Field>,
    pub build: Build,
    /// For a built-in type: the function that gives the fields of a value.
    pub split: Option<Py<PyAny>>,
}

pub struct Field {
    pub node: Node,
    pub name: Py<PyString>,
    /// Its part in a path.
    pub step: String,
    /// The body that a dict without it has.
    pub default: Option<Vec<u8>>,
}

/// What the fields become.
pub enum Build {
    Dict,
    Tuple,
    /// The only field stands for itself.
    Content,
    Class(Slots),
    /// There are no fields.
    Constant(Py<PyAny>),
    /// The function takes the fields.
    Call(Py<PyAny>),
}

impl Record {
    /// What it counts as against the allocation limit.
    #[inline]
    pub fn cost(&self) -> usize {
        32 + 16 * self.fields.len()
    }
}
