//! A serializer that only records what it is told.

use std::any::type_name;
use std::fmt;

use serde::Serialize;
use serde::ser::{self, Serializer};
use tuplewire_core::internal::Budget;
use tuplewire_core::{Error, ErrorKind};

use crate::told::{Label, Told};

pub fn trace<T: Serialize + ?Sized>(value: &T, budget: Budget) -> Result<Told, Error> {
    Tracer::visit(value, budget).map_err(|failure| failure.0)
}

#[derive(Debug)]
struct Failure(Error);

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl std::error::Error for Failure {}

impl ser::Error for Failure {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self(Error::new(ErrorKind::Fallback, format_args!("serde refused the value: {message}")))
    }
}

struct Tracer {
    budget: Budget,
    /// The Rust type being traced. Serde calls a set a sequence, so only its name tells them apart.
    rust_name: &'static str,
}

/// Whether the type is, or points to, a collection whose order means nothing.
fn is_unordered(rust_name: &str) -> bool {
    let mut heads = rust_name.split('<').map(|path| path.rsplit([':', '&', ' ']).next().unwrap_or(path));
    let content = heads.find(|head| !["Box", "Rc", "Arc", "Cow", "RefCell", "Mutex", "RwLock"].contains(head));
    content.is_some_and(|head| ["HashSet", "DashSet", "BinaryHeap"].iter().any(|kind| head.ends_with(kind)))
}

impl Tracer {
    fn visit<T: Serialize + ?Sized>(value: &T, budget: Budget) -> Result<Told, Failure> {
        value.serialize(Self { budget, rust_name: type_name::<T>() })
    }

    fn open(mut self, label: Label, sorted: bool) -> Result<Open, Failure> {
        self.budget.enter().map_err(Failure)?;
        Ok(Open { budget: self.budget, label, sorted, parts: Vec::new(), key: None })
    }

    fn wrap<T: Serialize + ?Sized>(self, label: Label, content: &T) -> Result<Told, Failure> {
        let mut open = self.open(label, false)?;
        open.add("", content)?;
        open.close()
    }
}

struct Open {
    budget: Budget,
    label: Label,
    sorted: bool,
    parts: Vec<(&'static str, Told)>,
    key: Option<Told>,
}

impl Open {
    fn add<T: Serialize + ?Sized>(&mut self, name: &'static str, part: &T) -> Result<(), Failure> {
        self.budget.charge(1, size_of::<Told>()).map_err(Failure)?;
        self.parts.push((name, Tracer::visit(part, self.budget)?));
        Ok(())
    }

    fn close(mut self) -> Result<Told, Failure> {
        if self.sorted {
            self.parts.sort_unstable();
        }
        Ok(Told::Compound(self.label, self.parts))
    }
}

macro_rules! scalars {
    ($($method:ident($type:ty) $($bits:ident)?,)*) => {$(
        fn $method(self, value: $type) -> Result<Told, Failure> {
            Ok(Told::Scalar(stringify!($type), value$(.$bits())? as u128))
        }
    )*};
}

impl Serializer for Tracer {
    type Ok = Told;
    type Error = Failure;
    type SerializeSeq = Open;
    type SerializeTuple = Open;
    type SerializeTupleStruct = Open;
    type SerializeTupleVariant = Open;
    type SerializeMap = Open;
    type SerializeStruct = Open;
    type SerializeStructVariant = Open;

    scalars! {
        serialize_bool(bool), serialize_char(char), serialize_f32(f32) to_bits, serialize_f64(f64) to_bits,
        serialize_i8(i8), serialize_i16(i16), serialize_i32(i32), serialize_i64(i64), serialize_i128(i128),
        serialize_u8(u8), serialize_u16(u16), serialize_u32(u32), serialize_u64(u64), serialize_u128(u128),
    }

    fn is_human_readable(&self) -> bool {
        false
    }

    fn serialize_str(self, text: &str) -> Result<Told, Failure> {
        Ok(Told::Text(text.to_owned()))
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Result<Told, Failure> {
        Ok(Told::Bytes(bytes.to_vec()))
    }

    fn serialize_none(self) -> Result<Told, Failure> {
        Ok(Told::Compound(Label::Plain("option"), Vec::new()))
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<Told, Failure> {
        self.wrap(Label::Plain("option"), value)
    }

    fn serialize_unit(self) -> Result<Told, Failure> {
        Ok(Told::Compound(Label::Plain("unit"), Vec::new()))
    }

    fn serialize_unit_struct(self, name: &'static str) -> Result<Told, Failure> {
        Ok(Told::Compound(Label::Struct(name), Vec::new()))
    }

    fn serialize_unit_variant(self, name: &'static str, index: u32, variant: &'static str) -> Result<Told, Failure> {
        Ok(Told::Compound(Label::Variant(name, index, variant), Vec::new()))
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, name: &'static str, value: &T) -> Result<Told, Failure> {
        self.wrap(Label::Struct(name), value)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        name: &'static str,
        index: u32,
        variant: &'static str,
        value: &T,
    ) -> Result<Told, Failure> {
        self.wrap(Label::Variant(name, index, variant), value)
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Open, Failure> {
        let sorted = is_unordered(self.rust_name);
        self.open(Label::Plain("sequence"), sorted)
    }

    /// Names the collection even where a wrapper's `Serialize` has forwarded to it.
    fn collect_seq<I: IntoIterator<Item: Serialize>>(self, items: I) -> Result<Told, Failure> {
        let sorted = is_unordered(type_name::<I>()) || is_unordered(self.rust_name);
        let mut open = self.open(Label::Plain("sequence"), sorted)?;
        items.into_iter().try_for_each(|item| open.add("", &item))?;
        open.close()
    }

    fn serialize_tuple(self, _: usize) -> Result<Open, Failure> {
        self.open(Label::Plain("tuple"), false)
    }

    fn serialize_tuple_struct(self, name: &'static str, _: usize) -> Result<Open, Failure> {
        self.open(Label::Struct(name), false)
    }

    fn serialize_tuple_variant(
        self,
        name: &'static str,
        index: u32,
        variant: &'static str,
        _: usize,
    ) -> Result<Open, Failure> {
        self.open(Label::Variant(name, index, variant), false)
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Open, Failure> {
        self.open(Label::Plain("map"), true)
    }

    fn serialize_struct(self, name: &'static str, _: usize) -> Result<Open, Failure> {
        self.open(Label::Struct(name), false)
    }

    fn serialize_struct_variant(
        self,
        name: &'static str,
        index: u32,
        variant: &'static str,
        _: usize,
    ) -> Result<Open, Failure> {
        self.open(Label::Variant(name, index, variant), false)
    }
}

macro_rules! open_as {
    ($($role:ident::$method:ident($($key:ident)?))*) => {$(
        impl ser::$role for Open {
            type Ok = Told;
            type Error = Failure;

            fn $method<T: Serialize + ?Sized>(&mut self, $($key: &'static str,)? part: &T) -> Result<(), Failure> {
                self.add([$($key,)? ""][0], part)
            }

            fn end(self) -> Result<Told, Failure> {
                self.close()
            }
        }
    )*};
}

open_as! {
    SerializeSeq::serialize_element()
    SerializeTuple::serialize_element()
    SerializeTupleStruct::serialize_field()
    SerializeTupleVariant::serialize_field()
    SerializeStruct::serialize_field(name)
    SerializeStructVariant::serialize_field(name)
}

impl ser::SerializeMap for Open {
    type Ok = Told;
    type Error = Failure;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), Failure> {
        self.key = Some(Tracer::visit(key, self.budget)?);
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Failure> {
        let key = self.key.take().map(|key| ("key", key));
        let entry = key.into_iter().chain([("value", Tracer::visit(value, self.budget)?)]);
        self.parts.push(("", Told::Compound(Label::Plain("entry"), entry.collect())));
        Ok(())
    }

    fn end(self) -> Result<Told, Failure> {
        self.close()
    }
}
