//! The unnamed part of a schema.

use std::fmt;

use crate::names::arguments;

/// The most unnamed levels, as in `Vec<Option<..>>`, in one shape.
pub(crate) const MAX_NESTING: usize = 32;

/// An integer type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Int {
    /// 8, 16, 32, 64 or 128.
    pub bits: u32,
    /// Whether it holds negative numbers.
    pub signed: bool,
}

impl Int {
    /// Whether every value of `other` is a value of this type.
    pub fn holds(self, other: Self) -> bool {
        match (self.signed, other.signed) {
            (false, true) => false,
            (true, false) => self.bits > other.bits,
            _ => self.bits >= other.bits,
        }
    }
}

/// How a value is laid out. Rust types with the same bytes and meaning share one shape.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Shape {
    /// One byte, 0 or 1.
    Bool,
    /// A varint, or a plain byte for 8 bits.
    Int(Int),
    /// An integer at its full width, little-endian.
    Fixed(Int),
    /// As `Int`, never zero.
    NonZero(Int),
    /// Four bytes, little-endian.
    F32,
    /// Eight bytes, little-endian.
    F64,
    /// Text of one character.
    Char,
    /// A length and UTF-8.
    Text,
    /// A flag and perhaps a value.
    Option(Box<Shape>),
    /// A count and the items.
    Seq(Box<Shape>),
    /// As `Seq`, with no order and no item twice.
    Set(Box<Shape>),
    /// A count and the pairs, with no order and no key twice.
    Map(Box<Shape>, Box<Shape>),
    /// The items in order. The unit type has none.
    Tuple(Vec<Shape>),
    /// This many items, with no count.
    Array(Box<Shape>, usize),
    /// A type that the schema defines.
    Named(String),
    /// A field without a codec of its own, which a hand-written codec carries somehow.
    Unknown,
}

impl Shape {
    /// `u8`.
    pub const BYTE: Self = Self::Int(Int { bits: 8, signed: false });

    /// The shapes directly inside this one.
    pub fn children(&self) -> Vec<&Shape> {
        match self {
            Self::Option(item) | Self::Seq(item) | Self::Set(item) | Self::Array(item, _) => vec![item],
            Self::Map(key, value) => vec![key, value],
            Self::Tuple(items) => items.iter().collect(),
            _ => Vec::new(),
        }
    }

    /// As [`children`](Self::children), or the type arguments of a name.
    pub(crate) fn parts(&self) -> Vec<Shape> {
        match self {
            Self::Named(name) => arguments(name).map(|argument| argument.parse().unwrap_or(Self::Unknown)).collect(),
            _ => self.children().into_iter().cloned().collect(),
        }
    }

    /// The named types that this shape mentions.
    pub fn names(&self) -> Vec<&str> {
        match self {
            Self::Named(name) => vec![name],
            _ => self.children().into_iter().flat_map(Self::names).collect(),
        }
    }

    pub(crate) fn nesting(&self) -> usize {
        self.children().into_iter().map(|child| 1 + child.nesting()).max().unwrap_or(0)
    }

    /// This shape with each name replaced by what `rename` makes of it.
    pub(crate) fn renamed(&self, rename: &dyn Fn(&str) -> String) -> Self {
        let inner = |shape: &Self| Box::new(shape.renamed(rename));
        match self {
            Self::Named(name) => Self::Named(rename(name)),
            Self::Option(item) => Self::Option(inner(item)),
            Self::Seq(item) => Self::Seq(inner(item)),
            Self::Set(item) => Self::Set(inner(item)),
            Self::Array(item, length) => Self::Array(inner(item), *length),
            Self::Map(key, value) => Self::Map(inner(key), inner(value)),
            Self::Tuple(items) => Self::Tuple(items.iter().map(|item| *inner(item)).collect()),
            other => other.clone(),
        }
    }
}

impl fmt::Display for Int {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", if self.signed { 'i' } else { 'u' }, self.bits)
    }
}

/// This text is part of the wire format: IDs and fingerprints are hashed from it.
impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool => f.write_str("bool"),
            Self::Int(int) => write!(f, "{int}"),
            Self::Fixed(int) => write!(f, "Fixed<{int}>"),
            Self::NonZero(int) => write!(f, "NonZero<{int}>"),
            Self::F32 => f.write_str("f32"),
            Self::F64 => f.write_str("f64"),
            Self::Char => f.write_str("char"),
            Self::Text => f.write_str("String"),
            Self::Option(item) => write!(f, "Option<{item}>"),
            Self::Seq(item) => write!(f, "Vec<{item}>"),
            Self::Set(item) => write!(f, "Set<{item}>"),
            Self::Map(key, value) => write!(f, "Map<{key}, {value}>"),
            Self::Tuple(items) => {
                let texts: Vec<_> = items.iter().map(Self::to_string).collect();
                write!(f, "({}{})", texts.join(", "), if items.len() == 1 { "," } else { "" })
            }
            Self::Array(item, length) => write!(f, "[{item}; {length}]"),
            Self::Named(name) => f.write_str(name),
            Self::Unknown => f.write_str("?"),
        }
    }
}
