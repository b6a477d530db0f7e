//! The registry: which types exist, under which IDs, with which codecs.

mod assemble;
mod builder;
mod by_name;
mod comparing;
mod described;
mod entry;
mod generics;
mod learning;
mod linked;
mod lookup;
mod markers;
mod migrations;
mod other_versions;
mod outgoing;
mod pacing;
mod publishing;
mod raw;
mod recent;
mod scope;
mod search;
mod store;
mod streams;
mod strict;
mod untyped;
mod value_field;

use std::any::TypeId;
use std::collections::{BTreeMap, HashSet};
use std::fmt;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::{Arc, Weak};

pub use builder::RegistryBuilder;
pub use comparing::Comparison;
pub use described::MAX_SCHEMA_TEXT;
pub use entry::{Encoding, Entry, TypeInfo};
pub use generics::LinkedGeneric;
pub use linked::{LinkedCodec, LinkedType, Selectable};
pub use outgoing::Outgoing;
pub use raw::{RawRegistry, TupleItem};
pub use recent::RecentType;
pub use store::SchemaStore;
pub use streams::{Descriptions, Texts};
pub use untyped::{Converted, Untyped, UntypedReading};

use self::assemble::{Catalog, Definitions};
use self::entry::ReaderId;
use self::learning::Learned;
use self::search::Versions;
use self::store::Store;
use crate::btree::CollectBTree;
use crate::codec::body::{read_body, read_body_into, write_body};
use crate::codec::{Choices, Conversions};
use crate::evolve::{History, Losses};
use crate::schema::{Header, Schema, Shape, Transparent};
use crate::table::Table;
use crate::wire::{Policy, Rules};
use crate::{Codec, Decode, Limits, Result, Value};

/// Maps types to IDs and codecs, and turns values into messages that say what they hold.
///
/// A clone is cheap and shares the same registry.
///
/// ```
/// # use tuplewire_core as tuplewire;
/// let registry = tuplewire::Registry::builder().build()?;
/// let message = registry.encode(&("word", 1u32))?;
/// assert_eq!(registry.decode::<(&str, u32)>(&message)?, ("word", 1));
///
/// // The message says what it holds, so it is never read as something else.
/// assert!(registry.decode::<u64>(&message).is_err());
/// # Ok::<(), tuplewire::Error>(())
/// ```
#[derive(Clone)]
pub struct Registry(Arc<Shared>);

struct Shared {
    policy: Policy,
    choices: Choices,
    definitions: Definitions,
    transparent: BTreeMap<String, Transparent>,
    chosen_builtins: HashSet<TypeId>,
    /// Those of the crates whose other types are all registered.
    generics: Vec<&'static LinkedGeneric>,
    conversions: Conversions,
    /// Grows by the compositions and views that typed calls meet.
    by_rust: Table<TypeId, Arc<Entry>>,
    /// The types of another language.
    untyped: Table<Header, Arc<Entry>>,
    /// What `decode_any` makes.
    by_header: Table<Header, Arc<Entry>>,
    /// What the lock files say that it was built with.
    versions: Versions,
    learned: Learned,
    store: Option<Store>,
    losses: Losses,
}

impl Shared {
    fn entries(&self) -> impl Iterator<Item = &Arc<Entry>> {
        self.untyped.values().chain(self.by_rust.values())
    }

    fn entry_with(&self, id: ReaderId) -> &Arc<Entry> {
        let entry = match id {
            ReaderId::Rust(rust) => self.by_rust.get(rust),
            ReaderId::Untyped(header) => self.untyped.get(header),
        };
        entry.expect("every entry is kept")
    }
}

impl Registry {
    /// Starts an empty registry, which knows only the built-in types.
    pub fn builder() -> RegistryBuilder {
        RegistryBuilder::default()
    }

    fn new(
        mut policy: Policy,
        choices: Choices,
        catalog: Catalog,
        history: History,
        store: Option<Store>,
        generics: Vec<&'static LinkedGeneric>,
    ) -> Self {
        let Catalog { definitions, entries, transparent, chosen_builtins, conversions } = catalog;
        let by_rust = Table::new(entries.len());
        let by_header = Table::new(entries.len());
        let untyped = Table::new(0);
        for entry in entries.into_iter().map(Arc::new) {
            if entry.dynamic().is_some() || matches!(entry.id, ReaderId::Untyped(_)) {
                by_header.get_or_insert(entry.header, || entry.clone());
            }
            match entry.id {
                ReaderId::Rust(rust) => by_rust.get_or_insert(rust, || entry),
                ReaderId::Untyped(header) => untyped.get_or_insert(header, || entry),
            };
        }
        Self(Arc::new_cyclic(|shared: &Weak<Shared>| {
            policy.registry = shared.clone();
            Shared {
                policy,
                choices,
                definitions,
                transparent,
                chosen_builtins,
                conversions,
                generics,
                by_rust,
                untyped,
                by_header,
                versions: Versions::new(history),
                learned: Learned::default(),
                store,
                losses: Losses::default(),
            }
        }))
    }

    #[inline(always)]
    pub(crate) fn rules(&self) -> Rules<'_> {
        self.0.policy.rules()
    }

    /// The rules for one type, which looks for overrides only if it can have any.
    #[inline(always)]
    fn rules_for(&self, entry: &Entry) -> Rules<'_> {
        let rules = self.rules();
        Rules { overridden: rules.overridden & entry.has_opaque, ..rules }
    }

    /// Encodes a value as a message: a header, then its body.
    ///
    /// # Errors
    /// If the type is not registered, or the value passes a limit, has no encoding, or is refused
    /// by its codec. [`Unavailable`](crate::ErrorKind::Unavailable) if this is the type's first message, and the
    /// [schema store](RegistryBuilder::schema_store) is down.
    pub fn encode<T: Codec + ?Sized>(&self, value: &T) -> Result<Vec<u8>> {
        let mut message = Vec::with_capacity(FIRST_CAPACITY);
        self.encode_into(value, &mut message)?;
        Ok(message)
    }

    /// Appends a message to `buffer`.
    ///
    /// # Errors
    /// As [`encode`](Self::encode). The buffer then holds what it held before.
    #[inline]
    pub fn encode_into<T: Codec + ?Sized>(&self, value: &T, buffer: &mut Vec<u8>) -> Result<()> {
        if let Some(value) = T::as_dynamic_value(value) {
            return self.encode_any_into(value, buffer);
        }
        let entry = self.entry::<T>()?;
        self.after_header(entry, buffer, |buffer| write_body(value, buffer, self.rules_for(entry)))
    }

    /// Encodes a value of any registered type. One that is [unread](Value::unread) gives the message that it came as.
    ///
    /// # Errors
    /// As [`encode`](Self::encode).
    pub fn encode_any(&self, value: &Value) -> Result<Vec<u8>> {
        let mut message = Vec::with_capacity(FIRST_CAPACITY);
        self.encode_any_into(value, &mut message)?;
        Ok(message)
    }

    /// Appends a message to `buffer`.
    ///
    /// # Errors
    /// As [`encode`](Self::encode). The buffer then holds what it held before.
    #[inline]
    pub fn encode_any_into(&self, value: &Value, buffer: &mut Vec<u8>) -> Result<()> {
        let Some((entry, dynamic)) = self.find_entry_of(value) else { return self.pass_on(value, buffer) };
        self.after_header(entry, buffer, |buffer| self.write_dynamic(entry, dynamic, value, buffer))
    }

    #[inline(always)]
    fn after_header(
        &self,
        entry: &Entry,
        buffer: &mut Vec<u8>,
        write: impl FnOnce(&mut Vec<u8>) -> Result<()>,
    ) -> Result<()> {
        self.publish(entry)?;
        let start = buffer.len();
        buffer.extend_from_slice(&entry.header_bytes);
        write(buffer).inspect_err(|_| buffer.truncate(start))
    }

    /// Decodes a message as a `T`, which may borrow from it.
    ///
    /// # Errors
    /// If the message is damaged, holds another type, or has another version of `T` that is not known or cannot be read
    /// as this one. A version is known from the [history](RegistryBuilder::history), from [`learn`](Self::learn) or from
    /// the [schema store](RegistryBuilder::schema_store). [`Unavailable`](crate::ErrorKind::Unavailable) if that is down.
    #[inline]
    pub fn decode<'de, T: Decode<'de>>(&self, message: &'de [u8]) -> Result<T> {
        let entry = self.entry::<T>()?;
        match message.strip_prefix(&entry.header_bytes) {
            Some(body) => read_body(message, body, self.rules_for(entry)),
            None if let Some(convert) = T::FROM_DYNAMIC_VALUE => self.decode_any(message).map(convert),
            None => self.decode_other_version::<T, _>(entry, message, T::read),
        }
    }

    /// Decodes a message into an existing value, and reuses the memory of its strings, lists and boxes.
    ///
    /// After success, `value` equals what [`decode`](Self::decode) gives.
    ///
    /// # Errors
    /// As [`decode`](Self::decode). `value` is then still a valid `T`, with any mix of its old parts and new ones.
    #[inline]
    pub fn decode_into<'de, T: Decode<'de>>(&self, message: &'de [u8], value: &mut T) -> Result<()> {
        let entry = self.entry::<T>()?;
        match message.strip_prefix(&entry.header_bytes) {
            Some(body) => read_body_into(message, body, self.rules_for(entry), value),
            None if let Some(convert) = T::FROM_DYNAMIC_VALUE => {
                self.decode_any(message).map(|any| *value = convert(any))
            }
            None => self.decode_other_version::<T, _>(entry, message, |input| value.read_into(input)),
        }
    }

    /// Decodes a message as whichever registered type it holds.
    ///
    /// # Errors
    /// As [`decode`](Self::decode), or if the type is not registered.
    #[inline]
    pub fn decode_any(&self, message: &[u8]) -> Result<Value> {
        let (header, body) = Header::split(message)?;
        match self.0.by_header.get(header) {
            Some(entry) => self.read_dynamic(entry, message, body),
            None => self.read_any_other_version(header, message, body),
        }
    }

    /// The registered types, in the order of their names.
    pub fn types(&self) -> Vec<TypeInfo> {
        let named = self.0.definitions.values().filter(|definition| definition.is_user_type);
        let roots = self.0.by_rust.values().filter(|entry| entry.registered).map(|entry| entry.schema.root.clone());
        let shapes: BTreeMap<_, _> = (named.map(|definition| Shape::Named(definition.name.clone())).chain(roots))
            .map(|shape| (shape.to_string(), shape))
            .collect_btree();
        let schemas = shapes
            .into_values()
            .filter_map(|shape| Schema::gather(shape, |name| self.0.definitions.get(name).cloned()).ok());
        schemas.map(TypeInfo::new).collect()
    }

    /// How many values of each type this registry has encoded by the serde fallback.
    pub fn fallback_uses(&self) -> BTreeMap<String, u64> {
        self.0.policy.fallback_uses()
    }

    /// How often decoding another version has dropped each field, or replaced each unknown variant.
    pub fn dropped_fields(&self) -> BTreeMap<String, u64> {
        self.0.losses.counts()
    }

    /// The limits that its messages obey.
    pub fn limits(&self) -> Limits {
        self.0.policy.limits
    }
}

/// Enough for a small message to be written without growing.
const FIRST_CAPACITY: usize = 128;

// A panic in a codec or a store leaves the caches whole.
impl UnwindSafe for Registry {}

impl RefUnwindSafe for Registry {}

impl fmt::Debug for Registry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.types()).finish()
    }
}

/// One line for each registered type.
impl fmt::Display for Registry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.types().iter().try_for_each(|info| writeln!(f, "{info}: {:?}", info.encoding()))
    }
}
