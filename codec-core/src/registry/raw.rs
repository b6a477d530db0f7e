//! A registry's codecs without headers, for the crates that frame values in their own way.

use std::any::{Any, TypeId};
use std::collections::BTreeMap;
use std::sync::Arc;

use super::lookup::unregistered;
use super::{Entry, RecentType, Registry};
use crate::codec::body::{read_body, read_body_into, write_body};
use crate::codec::{Conversions, Describer};
use crate::evolve::Migrations;
use crate::schema::{Definition, Header, Schema, Shape, Transparent};
use crate::wire::{Rules, Source, Writer};
use crate::{Codec, Decode, Result, Value};

/// A registry's entries, and its codecs for bare bodies.
#[derive(Clone, Copy)]
pub struct RawRegistry<'r>(pub &'r Registry);

impl<'r> RawRegistry<'r> {
    /// The entry of `T`.
    ///
    /// # Errors
    /// If `T` holds a type that is not registered.
    #[inline]
    pub fn entry<T: Codec + ?Sized>(self) -> Result<&'r Entry> {
        self.0.entry::<T>().map(|entry| &**entry)
    }

    /// Without an entry, the type must be one that a [`RecentType`] matches.
    #[inline(always)]
    fn rules_for(self, entry: Option<&Entry>) -> Rules<'r> {
        entry.map_or(Rules { overridden: false, ..self.0.rules() }, |entry| self.0.rules_for(entry))
    }

    /// Reads a body that is known to have the schema of `T`. That needs its entry, unless a [`RecentType`] matches it.
    ///
    /// # Errors
    /// If it is damaged.
    #[inline(always)]
    pub fn read<'de, T: Decode<'de>>(self, entry: Option<&Entry>, body: &'de [u8]) -> Result<T> {
        read_body(body, body, self.rules_for(entry))
    }

    /// As [`read`](Self::read), into an existing value.
    ///
    /// # Errors
    /// If the body is damaged.
    #[inline(always)]
    pub fn read_into<'de, T: Decode<'de>>(self, entry: Option<&Entry>, body: &'de [u8], value: &mut T) -> Result<()> {
        read_body_into(body, body, self.rules_for(entry), value)
    }

    /// Reads a body of the type with this header and name.
    ///
    /// # Errors
    /// If it is damaged, or the type cannot be a `Value`.
    pub fn read_any(self, header: Header, name: &str, body: &[u8]) -> Result<Value> {
        match self.0.0.by_header.get(header) {
            Some(entry) => self.0.read_dynamic(entry, body, body),
            None if self.has_learned() => self.0.read_any_other_version(header, body, body),
            None => Err(unregistered(name)),
        }
    }

    /// Whether [`Registry::learn`] has been given any text.
    pub fn has_learned(self) -> bool {
        self.0.0.learned.has_been_taught()
    }

    /// Reads a body of another version of `T`.
    ///
    /// # Errors
    /// As [`Registry::decode`].
    pub fn read_other<'de, T: Decode<'de>>(self, entry: &Entry, header: Header, body: &'de [u8]) -> Result<T> {
        self.0.read_other_version::<T, T>(entry, header, body, body, T::read)
    }

    /// The bytes that `write` produces under this registry's rules.
    ///
    /// # Errors
    /// Those of `write`.
    pub fn writing(self, write: impl FnOnce(&mut Writer<'_>) -> Result<()>) -> Result<Vec<u8>> {
        let mut body = Vec::new();
        Writer::append(&mut body, self.0.rules(), write).map(|()| body)
    }

    /// What `read` makes of all of `body` under this registry's rules.
    ///
    /// # Errors
    /// Those of `read`, or if bytes are left over.
    pub fn reading<'de, T>(self, body: &'de [u8], read: impl FnOnce(&mut Source<'de, '_>) -> Result<T>) -> Result<T> {
        Source::new(body, self.0.rules()).whole(read).map_err(|error| error.measured_from(body))
    }

    /// The entries of the built-in and registered types, in the order of their names.
    pub fn entries(self) -> Vec<&'r Entry> {
        let mut entries: Vec<&Entry> = self.0.0.by_rust.values().map(|entry| &**entry).collect();
        entries.retain(|entry| entry.ops.is_some());
        entries.sort_by_key(|entry| entry.name);
        entries
    }

    /// The header of every type that can be a `Value`, and of every version in the history, in order.
    pub fn headers(self) -> Vec<Header> {
        let mut headers: Vec<_> =
            self.0.0.by_header.values().map(|entry| entry.header).chain(self.0.0.versions.history.headers()).collect();
        headers.sort_unstable();
        headers.dedup();
        headers
    }

    /// The schema of a header: a type's in this program, or one from the history, from `learn` or from the store.
    ///
    /// # Errors
    /// If it is not known, or the store is down.
    pub fn schema(self, header: Header) -> Result<Arc<Schema>> {
        self.0.schema_with(header)
    }

    /// The schema of a type in this program that has this name, or else the newest that is known of that name.
    pub fn schema_named(self, name: &str) -> Option<Arc<Schema>> {
        self.0.schema_named(name)
    }

    /// The known version of a composition that has this header.
    pub fn schema_as(self, root: &Shape, header: Header) -> Option<Arc<Schema>> {
        self.0.schema_as(root, header)
    }

    /// The text that describes a schema to a reader.
    pub fn text_of(self, schema: &Schema) -> Arc<str> {
        self.0.text_of_schema(schema)
    }

    /// Sees to it that the schema store, if there is one, has the schema of a message that is about to be handed out.
    ///
    /// # Errors
    /// If the store is down.
    pub fn publish(self, schema: &Schema) -> Result<()> {
        self.0.publish_schema(schema)
    }

    /// As [`publish`](Self::publish), with a text that came along with a message.
    ///
    /// # Errors
    /// If the store is down.
    pub fn publish_text(self, header: Header, text: &str) -> Result<()> {
        self.0.0.store.as_ref().map_or(Ok(()), |store| store.publish(header, text))
    }

    /// The schemas of what [`Registry::types`] lists.
    pub fn schemas(self) -> Vec<Schema> {
        self.0.types().into_iter().map(|info| info.schema).collect()
    }

    /// The transparent types that the registered types hold, by their names.
    pub fn transparent_types(self) -> &'r BTreeMap<String, Transparent> {
        &self.0.0.transparent
    }

    /// The schemas of the built-in types that the user has also registered. [`Registry::types`] does not list them.
    pub fn chosen_builtins(self) -> impl Iterator<Item = &'r Schema> {
        self.0.0.chosen_builtins.iter().filter_map(move |rust| Some(&self.0.0.by_rust.get(*rust)?.schema))
    }

    /// The migrations to the registered types.
    pub fn migrations(self) -> &'r Migrations {
        &self.0.0.versions.history.migrations
    }

    /// The conversions that the registered types reach.
    pub fn conversions(self) -> &'r Conversions {
        &self.0.0.conversions
    }

    /// The schema that `describe` gives under this registry's choices, whether or not its types are registered.
    pub fn describe(self, describe: impl FnOnce(&mut Describer<'_>) -> Option<Shape>) -> Option<Schema> {
        let mut describer = Describer::new(&self.0.0.choices);
        let root = describe(&mut describer)?;
        Schema::of(root, describer.finish().0).ok()
    }

    /// The definition of a registered name.
    pub fn definition(self, name: &str) -> Option<&'r Arc<Definition>> {
        self.0.0.definitions.get(name)
    }
}

/// A typed value or a [`Value`]: what a tuple can hold.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no codec",
    label = "tuplewire cannot send this type",
    note = "there are three ways out:",
    note = "1. if the type is yours, put `#[derive(Codec)]` on it",
    note = "2. write a `CodecFor<{Self}>`, register it with `register_with`, and send `Value::new(x)`",
    note = "3. declare `fallback!({Self})`, to use the slower serde fallback, and send `Value::new(x)`"
)]
pub trait TupleItem {
    /// Appends the body, and says which type it has unless that is `recent`.
    ///
    /// # Errors
    /// As [`Registry::encode`].
    fn write_body<'r>(
        &self,
        registry: &'r Registry,
        recent: Option<&RecentType>,
        buffer: &mut Vec<u8>,
    ) -> Result<Option<&'r Arc<Entry>>>;

    /// What saves looking up the next item of this type.
    fn recent_type(registry: &Registry) -> RecentType;

    /// The entry of the type, unless the registry could not write it.
    fn entry_in(registry: &Registry) -> Option<&Entry>;
}

#[diagnostic::do_not_recommend]
impl<T: Codec> TupleItem for T {
    #[inline(always)]
    fn write_body<'r>(
        &self,
        registry: &'r Registry,
        recent: Option<&RecentType>,
        buffer: &mut Vec<u8>,
    ) -> Result<Option<&'r Arc<Entry>>> {
        if let Some(value) = T::as_dynamic_value(self) {
            let (entry, dynamic) = registry.entry_of(value)?;
            return registry.write_dynamic(entry, dynamic, value, buffer).map(|()| Some(entry));
        }
        let entry = if recent.is_some_and(RecentType::is::<T>) { None } else { Some(registry.entry::<T>()?) };
        write_body(self, buffer, RawRegistry(registry).rules_for(entry.map(|entry| &**entry))).map(|()| entry)
    }

    fn recent_type(registry: &Registry) -> RecentType {
        RecentType::of::<T>(registry)
    }

    fn entry_in(registry: &Registry) -> Option<&Entry> {
        RawRegistry(registry).entry::<T>().ok()
    }
}

type Arrived = Box<dyn Any + Send>;

impl Entry {
    /// The Rust type.
    pub fn rust(&self) -> TypeId {
        self.rust
    }

    /// The body of `value`, and what that decodes to. `None` if the type cannot be a `Value`.
    pub fn round_trip(&self, registry: &Registry, value: &dyn Any) -> Option<Result<(Vec<u8>, Arrived)>> {
        let raw = RawRegistry(registry);
        let dynamic = self.dynamic()?;
        Some(raw.writing(|out| (dynamic.write)(value, out)).and_then(|body| {
            let arrived = Source::rewritten(&body, &[], None, registry.rules()).whole(dynamic.read)?;
            Ok((body, arrived))
        }))
    }

    /// Decodes a body and encodes the value again. `None` if the type was never registered.
    pub fn recode(&self, registry: &Registry, body: &'static [u8]) -> Option<Result<Vec<u8>>> {
        let raw = RawRegistry(registry);
        Some(match self.ops? {
            crate::schema::ErasedOps::Recode(recode) => {
                raw.writing(|out| raw.reading(body, |input| recode(input, out)))
            }
            crate::schema::ErasedOps::Dynamic(dynamic) => {
                let value = raw.reading(body, dynamic.read);
                value.and_then(|value| raw.writing(|out| (dynamic.write)(&*value, out)))
            }
        })
    }
}
