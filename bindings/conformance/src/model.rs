//! The types of one release, and their values.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use fastrand::Rng;
use indexmap::{IndexMap, IndexSet};

use crate::leaves::{Leaf, Real};

pub const TYPES: usize = 6;
pub const COMPOSITIONS: usize = 3;

/// A recursive value ends within about so many named levels.
const DEEPEST: usize = 4;

#[derive(Clone)]
pub enum Kind {
    Leaf(&'static Leaf),
    Option(Box<Kind>),
    List(Box<Kind>),
    Set(Box<Kind>),
    Map(Box<Kind>, Box<Kind>),
    Tuple(Vec<Kind>),
    Array(Box<Kind>, usize),
    Named(usize),
    /// `Result<T, u8>` of the last type.
    Outcome,
}

#[derive(Clone, Default)]
pub struct Label {
    pub name: &'static str,
    pub aliases: Vec<&'static str>,
}

#[derive(Clone)]
pub struct Field {
    pub label: Label,
    pub kind: Kind,
    /// The seed of its default.
    pub default: Option<u64>,
}

/// A variant, or the whole of a struct.
#[derive(Clone, Default)]
pub struct Record {
    pub label: Label,
    pub fields: Vec<Field>,
    pub is_positional: bool,
    pub is_other: bool,
}

#[derive(Clone)]
pub struct Type {
    pub label: Label,
    pub is_enum: bool,
    pub records: Vec<Record>,
}

/// A type holds those after it, and in an option or a list also the others.
#[derive(Clone, Default)]
pub struct Model {
    pub types: Vec<Type>,
    pub compositions: Vec<Kind>,
}

/// Two are equal if Rust's own types would be.
#[derive(Clone)]
pub enum Value {
    Leaf(Arc<dyn Real>),
    Option(Option<Box<Value>>),
    /// A list, an array or a tuple.
    Items(Vec<Value>),
    Set(IndexSet<Value>),
    Map(IndexMap<Value, Value>),
    /// With the index of its variant, which is 0 for a struct.
    Record(usize, Vec<Value>),
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Leaf(a), Self::Leaf(b)) => a.equals(&**b),
            (Self::Option(a), Self::Option(b)) => a == b,
            (Self::Items(a), Self::Items(b)) => a == b,
            (Self::Set(a), Self::Set(b)) => a == b,
            (Self::Map(a), Self::Map(b)) => a == b,
            (Self::Record(index, a), Self::Record(other, b)) => (index, a) == (other, b),
            _ => false,
        }
    }
}

impl Eq for Value {}

/// Collections are small, so equality alone will do.
impl Hash for Value {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

impl Kind {
    pub fn parts_mut(&mut self) -> Vec<&mut Self> {
        match self {
            Self::Option(item) | Self::List(item) | Self::Set(item) | Self::Array(item, _) => vec![item],
            Self::Map(key, value) => vec![key, value],
            Self::Tuple(items) => items.iter_mut().collect(),
            Self::Leaf(_) | Self::Named(_) | Self::Outcome => Vec::new(),
        }
    }
}

impl Model {
    pub fn fields(&self) -> impl Iterator<Item = &Field> {
        self.types.iter().flat_map(|it| &it.records).flat_map(|record| &record.fields)
    }

    /// The named types, and then the compositions.
    pub fn root(&self, index: usize) -> Kind {
        if index < TYPES { Kind::Named(index) } else { self.compositions[index - TYPES].clone() }
    }

    /// Whether a value takes no bytes.
    pub fn is_empty(&self, kind: &Kind) -> bool {
        match kind {
            Kind::Tuple(items) => items.iter().all(|item| self.is_empty(item)),
            Kind::Array(item, length) => *length == 0 || self.is_empty(item),
            Kind::Named(index) => {
                let own = &self.types[*index];
                !own.is_enum && own.records[0].fields.iter().all(|field| self.is_empty(&field.kind))
            }
            _ => false,
        }
    }

    pub fn generate(&self, kind: &Kind, depth: usize, random: &mut Rng) -> Value {
        let count = if depth < DEEPEST { random.usize(..4 - depth.min(2)) } else { 0 };
        let mut part = |kind| self.generate(kind, depth, random);
        match kind {
            Kind::Option(item) => Value::Option((count > 0).then(|| Box::new(part(item)))),
            Kind::List(item) => Value::Items((0..count).map(|_| part(item)).collect()),
            Kind::Set(item) => Value::Set((0..count).map(|_| part(item)).collect()),
            Kind::Map(key, value) => Value::Map((0..count).map(|_| (part(key), part(value))).collect()),
            Kind::Tuple(items) => Value::Items(items.iter().map(part).collect()),
            Kind::Array(item, length) => Value::Items((0..*length).map(|_| part(item)).collect()),
            Kind::Outcome if count > 0 => Value::Record(0, vec![self.generate(&Kind::Named(TYPES - 1), depth, random)]),
            Kind::Outcome => Value::Record(1, vec![Value::Leaf(Arc::new(random.u8(..)))]),
            Kind::Leaf(leaf) => Value::Leaf((leaf.sample)(random)),
            Kind::Named(index) => {
                let records = &self.types[*index].records;
                let variant = random.usize(..records.len());
                Value::Record(
                    variant,
                    records[variant].fields.iter().map(|it| self.generate(&it.kind, depth + 1, random)).collect(),
                )
            }
        }
    }
}
