//! A received tuple. Its values stay encoded until they are asked for.

use std::fmt;

use tuplewire_core::internal::{Datum, Entry, RawRegistry, RecentType, Schema, short_type_name};
use tuplewire_core::{Decode, Registry, Value};

use super::{Layout, RecordRef};
use crate::graph::{Component, Plan, Stream};
use crate::{Error, ErrorKind, TaskId};

/// How much of one value an error shows.
const MAX_SHOWN_BYTES: usize = 1000;

/// A tuple: named values, and where they came from.
///
/// ```
/// # use tuplewire_topology::{Result, Tuple};
/// fn total(order: &Tuple) -> Result<u64> {
///     // A field is found by its name or by its position.
///     Ok(order.get::<u64>("price")? * order.get::<u64>(1)?)
/// }
/// ```
#[derive(Clone, Copy)]
pub struct Tuple<'a> {
    pub(super) registry: &'a Registry,
    sender: &'a Component,
    source: TaskId,
    layout: &'a Layout,
    /// Those of the layout's stream, which are several pointers away.
    fields: &'a [String],
    /// What `get` must know of the first field, if that has been read before.
    first: Option<(&'a str, &'a RecentType)>,
    pub(crate) record: RecordRef<'a>,
    pub(crate) time: Option<i64>,
}

/// A field's name (`&str`) or position (`usize`).
pub trait FieldRef: fmt::Display + sealed::Sealed {}

mod sealed {
    pub trait Sealed {
        fn position_in(&self, fields: &[String]) -> Option<usize>;
        fn is_first(&self, first_name: &str) -> bool;
    }
}

impl FieldRef for usize {}

impl sealed::Sealed for usize {
    #[inline]
    fn position_in(&self, fields: &[String]) -> Option<usize> {
        (*self < fields.len()).then_some(*self)
    }

    #[inline]
    fn is_first(&self, _: &str) -> bool {
        *self == 0
    }
}

macro_rules! by_name {
    ($($name:ty),*) => {$(
        impl FieldRef for $name {}

        impl sealed::Sealed for $name {
            #[inline(always)]
            fn position_in(&self, fields: &[String]) -> Option<usize> {
                // Spelled out so that it is inlined, and a literal name is compared without a call.
                for (position, field) in fields.iter().enumerate() {
                    if self[..] == field[..] {
                        return Some(position);
                    }
                }
                None
            }

            #[inline(always)]
            fn is_first(&self, first_name: &str) -> bool {
                self[..] == *first_name
            }
        }
    )*};
}
by_name!(&str, &String);

impl<'a> Tuple<'a> {
    #[inline]
    pub(crate) fn new(plan: &'a Plan, source: TaskId, layout: &'a Layout, record: RecordRef<'a>) -> Self {
        Self::from_sender(plan, plan.graph.component_of(source), source, layout, record)
    }

    #[inline]
    pub(crate) fn from_sender(
        plan: &'a Plan,
        sender: &'a Component,
        source: TaskId,
        layout: &'a Layout,
        record: RecordRef<'a>,
    ) -> Self {
        let fields = &sender.streams[layout.stream].fields;
        let first = fields.first().zip(layout.types.first().and_then(|held| held.read_as.get()));
        let first = first.map(|(name, read_as)| (name.as_str(), read_as));
        Self { registry: &plan.registry, sender, source, layout, fields, first, record, time: None }
    }

    fn stream(&self) -> &'a Stream {
        &self.sender.streams[self.layout.stream]
    }

    /// Decodes one value. `&str` and `&[u8]` borrow from the tuple.
    ///
    /// # Errors
    /// If there is no such field, or it holds neither a `T` nor another worker's version of `T`. The error lists what the
    /// tuple holds.
    #[inline(always)]
    pub fn get<T: Decode<'a>>(&self, field: impl FieldRef) -> Result<T, Error> {
        if let Some(convert) = T::FROM_DYNAMIC_VALUE {
            return self.value(field).map(convert);
        }
        let (position, entry, body) = self.typed_body::<T>(field)?;
        match entry {
            Some(entry) if self.differs(position, entry) => self.get_other_version(position, entry, body),
            _ => RawRegistry(self.registry).read(entry, body).map_err(|why| self.unreadable(position, &why)),
        }
    }

    /// Decodes one value into an existing one, and reuses the memory of its strings, lists and boxes.
    ///
    /// # Errors
    /// As [`get`](Self::get). `value` is then still a valid `T`, with any mix of its old parts and new ones.
    #[inline(always)]
    pub fn get_into<T: Decode<'a>>(&self, field: impl FieldRef, value: &mut T) -> Result<(), Error> {
        if let Some(convert) = T::FROM_DYNAMIC_VALUE {
            return self.value(field).map(|any| *value = convert(any));
        }
        let (position, entry, body) = self.typed_body::<T>(field)?;
        match entry {
            Some(entry) if self.differs(position, entry) => {
                self.get_other_version(position, entry, body).map(|new| *value = new)
            }
            _ => {
                RawRegistry(self.registry).read_into(entry, body, value).map_err(|why| self.unreadable(position, &why))
            }
        }
    }

    #[inline(always)]
    fn typed_body<T: Decode<'a>>(&self, field: impl FieldRef) -> Result<(usize, Option<&'a Entry>, &'a [u8]), Error> {
        if let Some((name, read_as)) = self.first
            && field.is_first(name)
            && read_as.is::<T>()
            && let Some(body) = self.record.body(0)
        {
            return Ok((0, None, body));
        }
        let (position, body) = self.body(field)?;
        if self.layout.types[position].read_as.get().is_some_and(RecentType::is::<T>) {
            return Ok((position, None, body));
        }
        Ok((position, Some(self.entry_of::<T>(position)?), body))
    }

    #[inline(never)]
    fn entry_of<T: Decode<'a>>(&self, position: usize) -> Result<&'a Entry, Error> {
        let wanted = RawRegistry(self.registry).entry::<T>().map_err(|why| self.unreadable(position, &why))?;
        if !self.differs(position, wanted) {
            self.layout.types[position].read_as.get_or_init(|| RecentType::of::<T>(self.registry));
        }
        Ok(wanted)
    }

    #[inline]
    fn differs(&self, position: usize, wanted: &Entry) -> bool {
        wanted.header != self.layout.types[position].header()
    }

    /// The registry has learned the versions of the other workers, if any differ.
    #[cold]
    fn get_other_version<T: Decode<'a>>(&self, position: usize, wanted: &Entry, body: &'a [u8]) -> Result<T, Error> {
        use tuplewire_core::ErrorKind::TypeMismatch;
        let raw = RawRegistry(self.registry);
        let held = self.layout.types[position].header();
        if let Some(value) = &self.layout.types[position].untyped {
            let read = value.body_as(wanted, self.registry).and_then(|body| raw.read(Some(wanted), body));
            return read.map_err(|why| self.unreadable(position, &why));
        }
        match raw.has_learned().then(|| raw.read_other(wanted, held, body)) {
            Some(Ok(value)) => Ok(value),
            Some(Err(why)) if why.kind() != TypeMismatch => Err(self.unreadable(position, &why)),
            _ => Err(self.wrong_type(position, std::any::type_name::<T>())),
        }
    }

    /// Decodes one value as whichever registered type it has.
    ///
    /// # Errors
    /// If there is no such field, or its type is a composition that is not registered.
    pub fn value(&self, field: impl FieldRef) -> Result<Value, Error> {
        let (position, body) = self.body(field)?;
        let held = &self.layout.types[position];
        RawRegistry(self.registry)
            .read_any(held.header(), &held.name, body)
            .map_err(|why| self.unreadable(position, &why))
    }

    /// Decodes all the values, as [`value`](Self::value) does. They can be emitted as they are.
    ///
    /// # Errors
    /// As [`value`](Self::value).
    pub fn values(&self) -> Result<Vec<Value>, Error> {
        (0..self.fields().len()).map(|position| self.value(position)).collect()
    }

    /// The names of its fields.
    #[inline]
    pub fn fields(&self) -> &'a [String] {
        self.fields
    }

    /// Its event time in milliseconds since 1970, if it or the tuple that it came of was given one by `at`. Collected
    /// tuples have none.
    #[inline]
    pub fn time(&self) -> Option<i64> {
        self.time
    }

    /// The types of its values.
    pub(crate) fn layout(&self) -> &'a Layout {
        self.layout
    }

    /// The component that emitted it.
    pub fn source_component(&self) -> &'a str {
        &self.sender.name
    }

    /// The task that emitted it.
    pub fn source_task(&self) -> TaskId {
        self.source
    }

    /// The stream that it was emitted on.
    pub fn source_stream(&self) -> &'a str {
        &self.stream().id.stream
    }

    #[inline(always)]
    pub(super) fn body(&self, field: impl FieldRef) -> Result<(usize, &'a [u8]), Error> {
        if let Some(position) = field.position_in(self.fields())
            && let Some(body) = self.record.body(position)
        {
            return Ok((position, body));
        }
        Err(self.no_field(field))
    }

    #[cold]
    #[inline(never)]
    fn no_field(&self, field: impl FieldRef) -> Error {
        self.refuse(format_args!("there is no field `{field}`"))
    }

    pub(super) fn schema(&self, position: usize) -> tuplewire_core::Result<&'a Schema> {
        let raw = RawRegistry(self.registry);
        let held = &self.layout.types[position];
        if let Some(schema) = held.schema.get() {
            return Ok(schema);
        }
        // This worker may never have met a composition that another one sends.
        let schema = match raw.schema_named(&held.name) {
            Some(schema) if schema.header() == held.header() => schema,
            Some(own) if let Some(other) = raw.schema_as(&own.root, held.header()) => other,
            _ => raw.schema(held.header())?,
        };
        Ok(held.schema.get_or_init(|| schema))
    }

    /// The values for a person to read, as in ``(word: "to", count: 2) from `count` ``.
    #[cold]
    pub(crate) fn summary(&self) -> String {
        let values = self.fields().iter().enumerate().map(|(position, field)| {
            let body = self.record.body(position).unwrap_or_default();
            if body.len() > MAX_SHOWN_BYTES {
                return format!("{field}: {} bytes of {}", body.len(), self.layout.types[position].name);
            }
            let datum = self.schema(position).and_then(|it| Datum::decode(it, body, 0, self.registry.limits(), None));
            format!("{field}: {}", datum.map_or_else(|why| why.to_string(), |datum| datum.summary()))
        });
        format!("({}) from `{}`", values.collect::<Vec<_>>().join(", "), self.stream().id)
    }

    #[cold]
    pub(super) fn refuse(&self, why: fmt::Arguments<'_>) -> Error {
        Error::new(ErrorKind::Field, format_args!("{why}: the tuple is {self:?}"))
    }

    #[cold]
    fn wrong_type(&self, position: usize, wanted: &str) -> Error {
        let field = &self.fields()[position];
        let held = &self.layout.types[position].name;
        self.refuse(format_args!("the field `{field}` holds `{held}`, not `{}`", short_type_name(wanted)))
    }

    #[cold]
    pub(super) fn unreadable(&self, position: usize, why: &tuplewire_core::Error) -> Error {
        let field = &self.fields()[position];
        let stream = &self.stream().id;
        Error::new(ErrorKind::Field, format_args!("the field `{field}` of `{stream}` cannot be read: {why}"))
    }
}

/// Shows the names and types, as in ``(word: String, count: u64) from `count` ``.
impl fmt::Debug for Tuple<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let fields: Vec<_> = self
            .fields()
            .iter()
            .zip(&self.layout.types)
            .map(|(field, held)| format!("{field}: {}", held.name))
            .collect();
        write!(f, "({}) from `{}`", fields.join(", "), self.stream().id)
    }
}
