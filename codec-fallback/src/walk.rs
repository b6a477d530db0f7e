//! A serializer that writes nothing, and shows an [`Observer`] what a value tells serde.

use std::any::type_name;
use std::fmt;

use serde::Serialize;
use serde::ser::{self, Serializer};
use tuplewire_core::internal::{Budget, ensure_stack};

use crate::failure::Failure;
use crate::hidden_state::HiddenState;

/// Looks at one value.
pub trait Observer: Sized {
    type Outcome;
    type Parts: Parts<Outcome = Self::Outcome>;

    fn leaf(self, leaf: Leaf<'_>) -> Self::Outcome;

    fn open(self, head: Head) -> Result<Self::Parts, Failure>;

    /// Looks at a value that holds more than it tells serde. If it gives itself back, the value is walked as usual.
    fn hidden_state(self, _: HiddenState) -> Result<Self::Outcome, Self> {
        Err(self)
    }
}

/// Looks at the parts of one value, in the order in which it tells them.
pub trait Parts {
    type Outcome;

    /// A field, an item, the content of a wrapper, or the value of a map's entry. Only fields have a `name`.
    fn part<T: Serialize + ?Sized>(&mut self, name: &'static str, part: Node<'_, T>) -> Result<(), Failure>;

    /// The key of the entry whose value is the next part.
    fn key<T: Serialize + ?Sized>(&mut self, _key: Node<'_, T>) -> Result<(), Failure> {
        Ok(())
    }

    /// A field that `skip_serializing_if` leaves out.
    fn omitted(&mut self, _name: &'static str) -> Result<(), Failure> {
        Ok(())
    }

    fn close(self) -> Self::Outcome;
}

/// A value that can be walked, and what is left of the limits at its place.
pub struct Node<'v, T: ?Sized> {
    value: &'v T,
    budget: Budget,
}

impl<'v, T: Serialize + ?Sized> Node<'v, T> {
    pub fn new(value: &'v T, budget: Budget) -> Self {
        Self { value, budget }
    }

    #[inline]
    pub fn walk<O: Observer>(&self, mut observer: O) -> Result<O::Outcome, Failure> {
        if let Some(hidden_state) = HiddenState::of(self.value) {
            match observer.hidden_state(hidden_state) {
                Ok(outcome) => return Ok(outcome),
                Err(same) => observer = same,
            }
        }
        self.value.serialize(Walker { observer, budget: self.budget, rust_name: type_name::<T>() })
    }
}

/// A value without parts.
#[derive(Clone, Copy)]
pub enum Leaf<'v> {
    /// A type's name and the value's bits.
    Scalar(&'static str, u128),
    Text(&'v str),
    Bytes(&'v [u8]),
    /// `None`, a unit or a unit variant.
    Empty(Label),
}

/// What serde calls a value that is no scalar.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Label {
    /// A sequence, map, option or the like.
    Plain(&'static str),
    Struct(&'static str),
    Variant(&'static str, u32, &'static str),
}

/// How a value holds its parts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// `Some`, a newtype or a newtype variant. Its one part has no position.
    Wrapper,
    /// A struct, a tuple or a variant.
    Fields,
    Sequence,
    Map,
}

/// The start of a value with parts.
#[derive(Clone, Copy)]
pub struct Head {
    pub label: Label,
    pub kind: Kind,
    /// False for a collection that does not say how long it is.
    pub has_length: bool,
    /// The Rust type of the value.
    pub rust_name: &'static str,
    /// The Rust type that gives the items, where a wrapper's `Serialize` has forwarded to a collection.
    pub items_rust_name: &'static str,
}

impl Head {
    /// Whether it is a map, a hash set or a heap. Serde calls a set a sequence, so only its name tells them apart.
    pub fn is_unordered(&self) -> bool {
        match self.kind {
            Kind::Map => true,
            Kind::Sequence => names_a_set(self.rust_name) || names_a_set(self.items_rust_name),
            Kind::Wrapper | Kind::Fields => false,
        }
    }
}

fn names_a_set(rust_name: &str) -> bool {
    let mut heads = rust_name.split('<').map(|path| path.rsplit([':', '&', ' ']).next().unwrap_or(path));
    let content = heads.find(|head| !["Box", "Rc", "Arc", "Cow", "RefCell", "Mutex", "RwLock"].contains(head));
    content.is_some_and(|head| ["HashSet", "DashSet", "BinaryHeap"].iter().any(|kind| head.ends_with(kind)))
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Plain(name) | Self::Struct(name) => f.write_str(name),
            Self::Variant(name, _, variant) => write!(f, "{name}::{variant}"),
        }
    }
}

impl fmt::Display for Leaf<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Scalar("f32", bits) => write!(f, "`{:?}`", f32::from_bits(bits as u32)),
            Self::Scalar("f64", bits) => write!(f, "`{:?}`", f64::from_bits(bits as u64)),
            Self::Scalar(kind, bits) if kind.starts_with('i') => write!(f, "`{}` ({kind})", bits as i128),
            Self::Scalar(kind, bits) => write!(f, "`{bits}` ({kind})"),
            Self::Text(text) => write!(f, "{:?}", text.chars().take(60).collect::<String>()),
            Self::Bytes(bytes) => write!(f, "{} bytes", bytes.len()),
            Self::Empty(Label::Plain("option")) => f.write_str("`None`"),
            Self::Empty(label) => write!(f, "`{label}`"),
        }
    }
}

struct Walker<O> {
    observer: O,
    budget: Budget,
    rust_name: &'static str,
}

impl<O: Observer> Walker<O> {
    #[inline]
    fn head(&self, label: Label, kind: Kind) -> Head {
        Head { label, kind, has_length: true, rust_name: self.rust_name, items_rust_name: "" }
    }

    #[inline]
    fn open(mut self, head: Head) -> Result<Open<O::Parts>, Failure> {
        self.budget.enter()?;
        ensure_stack(0)?;
        Ok(Open { parts: self.observer.open(head)?, budget: self.budget, position: 0 })
    }

    #[inline]
    fn fields(self, label: Label) -> Result<Open<O::Parts>, Failure> {
        let head = self.head(label, Kind::Fields);
        self.open(head)
    }

    #[inline]
    fn sequence(mut self, length: Option<usize>, items_rust_name: &'static str) -> Result<Open<O::Parts>, Failure> {
        // Items that take no memory can be too many to walk.
        self.budget.charge(length.unwrap_or(0), 1)?;
        let head = self.head(Label::Plain("sequence"), Kind::Sequence);
        self.open(Head { has_length: length.is_some(), items_rust_name, ..head })
    }

    #[inline]
    fn wrapper<T: Serialize + ?Sized>(self, label: Label, content: &T) -> Result<O::Outcome, Failure> {
        let head = self.head(label, Kind::Wrapper);
        let mut open = self.open(head)?;
        open.parts.part("", Node::new(content, open.budget))?;
        Ok(open.parts.close())
    }
}

struct Open<P> {
    parts: P,
    budget: Budget,
    position: usize,
}

impl<P: Parts> Open<P> {
    #[inline]
    fn add<T: Serialize + ?Sized>(&mut self, name: &'static str, part: &T) -> Result<(), Failure> {
        if let Err(failure) = self.parts.part(name, Node::new(part, self.budget)) {
            return Err(failure.within(self.position));
        }
        self.position += 1;
        Ok(())
    }
}

macro_rules! scalars {
    ($($method:ident($type:ty) $($bits:ident)?,)*) => {$(
        #[inline]
        fn $method(self, value: $type) -> Result<O::Outcome, Failure> {
            Ok(self.observer.leaf(Leaf::Scalar(stringify!($type), value$(.$bits())? as u128)))
        }
    )*};
}

impl<O: Observer> Serializer for Walker<O> {
    type Ok = O::Outcome;
    type Error = Failure;
    type SerializeSeq = Open<O::Parts>;
    type SerializeTuple = Open<O::Parts>;
    type SerializeTupleStruct = Open<O::Parts>;
    type SerializeTupleVariant = Open<O::Parts>;
    type SerializeMap = Open<O::Parts>;
    type SerializeStruct = Open<O::Parts>;
    type SerializeStructVariant = Open<O::Parts>;

    scalars! {
        serialize_bool(bool), serialize_char(char), serialize_f32(f32) to_bits, serialize_f64(f64) to_bits,
        serialize_i8(i8), serialize_i16(i16), serialize_i32(i32), serialize_i64(i64), serialize_i128(i128),
        serialize_u8(u8), serialize_u16(u16), serialize_u32(u32), serialize_u64(u64), serialize_u128(u128),
    }

    fn is_human_readable(&self) -> bool {
        false
    }

    #[inline]
    fn serialize_str(self, text: &str) -> Result<O::Outcome, Failure> {
        Ok(self.observer.leaf(Leaf::Text(text)))
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Result<O::Outcome, Failure> {
        Ok(self.observer.leaf(Leaf::Bytes(bytes)))
    }

    fn serialize_none(self) -> Result<O::Outcome, Failure> {
        Ok(self.observer.leaf(Leaf::Empty(Label::Plain("option"))))
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<O::Outcome, Failure> {
        self.wrapper(Label::Plain("option"), value)
    }

    fn serialize_unit(self) -> Result<O::Outcome, Failure> {
        Ok(self.observer.leaf(Leaf::Empty(Label::Plain("unit"))))
    }

    fn serialize_unit_struct(self, name: &'static str) -> Result<O::Outcome, Failure> {
        Ok(self.observer.leaf(Leaf::Empty(Label::Struct(name))))
    }

    fn serialize_unit_variant(
        self,
        name: &'static str,
        index: u32,
        variant: &'static str,
    ) -> Result<O::Outcome, Failure> {
        Ok(self.observer.leaf(Leaf::Empty(Label::Variant(name, index, variant))))
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        name: &'static str,
        value: &T,
    ) -> Result<O::Outcome, Failure> {
        self.wrapper(Label::Struct(name), value)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        name: &'static str,
        index: u32,
        variant: &'static str,
        value: &T,
    ) -> Result<O::Outcome, Failure> {
        self.wrapper(Label::Variant(name, index, variant), value)
    }

    fn serialize_seq(self, length: Option<usize>) -> Result<Open<O::Parts>, Failure> {
        self.sequence(length, "")
    }

    fn collect_seq<I: IntoIterator<Item: Serialize>>(self, items: I) -> Result<O::Outcome, Failure> {
        let items = items.into_iter();
        let (least, most) = items.size_hint();
        let mut open = self.sequence(most.filter(|&most| most == least), type_name::<I>())?;
        for item in items {
            open.add("", &item)?;
        }
        Ok(open.parts.close())
    }

    fn serialize_tuple(self, _: usize) -> Result<Open<O::Parts>, Failure> {
        self.fields(Label::Plain("tuple"))
    }

    fn serialize_tuple_struct(self, name: &'static str, _: usize) -> Result<Open<O::Parts>, Failure> {
        self.fields(Label::Struct(name))
    }

    fn serialize_tuple_variant(
        self,
        name: &'static str,
        index: u32,
        variant: &'static str,
        _: usize,
    ) -> Result<Open<O::Parts>, Failure> {
        self.fields(Label::Variant(name, index, variant))
    }

    fn serialize_map(self, length: Option<usize>) -> Result<Open<O::Parts>, Failure> {
        let head = self.head(Label::Plain("map"), Kind::Map);
        self.open(Head { has_length: length.is_some(), ..head })
    }

    #[inline]
    fn serialize_struct(self, name: &'static str, _: usize) -> Result<Open<O::Parts>, Failure> {
        self.fields(Label::Struct(name))
    }

    fn serialize_struct_variant(
        self,
        name: &'static str,
        index: u32,
        variant: &'static str,
        _: usize,
    ) -> Result<Open<O::Parts>, Failure> {
        self.fields(Label::Variant(name, index, variant))
    }
}

macro_rules! unnamed_parts {
    ($($role:ident::$method:ident)*) => {$(
        impl<P: Parts> ser::$role for Open<P> {
            type Ok = P::Outcome;
            type Error = Failure;

            fn $method<T: Serialize + ?Sized>(&mut self, part: &T) -> Result<(), Failure> {
                self.add("", part)
            }

            fn end(self) -> Result<P::Outcome, Failure> {
                Ok(self.parts.close())
            }
        }
    )*};
}

unnamed_parts! {
    SerializeSeq::serialize_element
    SerializeTuple::serialize_element
    SerializeTupleStruct::serialize_field
    SerializeTupleVariant::serialize_field
}

macro_rules! named_parts {
    ($($role:ident)*) => {$(
        impl<P: Parts> ser::$role for Open<P> {
            type Ok = P::Outcome;
            type Error = Failure;

            #[inline]
            fn serialize_field<T: Serialize + ?Sized>(&mut self, name: &'static str, part: &T) -> Result<(), Failure> {
                self.add(name, part)
            }

            fn skip_field(&mut self, name: &'static str) -> Result<(), Failure> {
                self.parts.omitted(name)
            }

            fn end(self) -> Result<P::Outcome, Failure> {
                Ok(self.parts.close())
            }
        }
    )*};
}

named_parts!(SerializeStruct SerializeStructVariant);

impl<P: Parts> ser::SerializeMap for Open<P> {
    type Ok = P::Outcome;
    type Error = Failure;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), Failure> {
        // Positions lead into a map's values and never its keys, so the path of a failure in a key ends at the entry.
        self.parts
            .key(Node::new(key, self.budget))
            .map_err(|failure| Failure::from(failure.into_error()).within(self.position))
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Failure> {
        self.add("", value)
    }

    fn end(self) -> Result<P::Outcome, Failure> {
        Ok(self.parts.close())
    }
}
