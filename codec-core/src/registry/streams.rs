//! Bodies in a stream, which carries the texts of its own schemas.
//!
//! What a stream describes holds for that stream alone, so that no file changes how another is read. A `Value` field
//! lies deep inside a codec, and so finds the stream that is being read or written through the thread.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::mem::ManuallyDrop;
use std::sync::Arc;
use std::thread::LocalKey;

use super::described::{Described, MAX_MEMORY, check_size};
use super::lookup::without_entry;
use super::{Entry, Registry, Untyped, UntypedReading};
use crate::codec::body::{read_body, write_body};
use crate::schema::{Header, Schema};
use crate::{Codec, Decode, Error, ErrorKind, Result, Value};

/// Something for each thread, with the address of the registry that it is for. It is empty between records, so it needs no
/// destructor, and can still be used while the thread ends.
type Slot<T> = ManuallyDrop<RefCell<Option<(usize, T)>>>;

type ByHeader = HashMap<Header, Arc<Described>>;

/// Schema texts, by the header that they describe.
pub type Texts = BTreeMap<Header, Arc<str>>;

thread_local! {
    static READING: Slot<Arc<ByHeader>> = const { ManuallyDrop::new(RefCell::new(None)) };
    static WRITING: Slot<Texts> = const { ManuallyDrop::new(RefCell::new(None)) };
}

/// The schemas that one stream has described so far, and the registry that reads it.
pub struct Descriptions {
    registry: Registry,
    by_header: Arc<ByHeader>,
    memory: usize,
}

impl Descriptions {
    /// Those of a stream that has not begun.
    pub fn new(registry: &Registry) -> Self {
        Self { registry: registry.clone(), by_header: Arc::default(), memory: 0 }
    }

    /// The registry.
    pub fn registry(&self) -> &Registry {
        &self.registry
    }

    /// Takes the text for a header, unless it has one.
    ///
    /// # Errors
    /// If the text does not describe that header, or the stream has described too much.
    pub fn add(&mut self, header: Header, text: &str) -> Result<()> {
        if self.by_header.contains_key(&header) {
            return Ok(());
        }
        let described = Described::verified(header, text)?;
        let memory = self.memory.saturating_add(described.memory());
        // No writer knows what others have appended, so a reader needs a way to open a file that has outgrown this.
        let limit = MAX_MEMORY.max(self.registry.limits().size());
        if memory > limit {
            let message = format_args!(
                "the stream's schemas would take more than {} MiB; if you trust it, raise `max_size` above that",
                limit >> 20
            );
            return Err(Error::new(ErrorKind::Limit, message));
        }
        self.memory = memory;
        Arc::make_mut(&mut self.by_header).insert(header, Arc::new(described));
        Ok(())
    }

    /// The schema of a header, from the stream or else from the registry.
    ///
    /// # Errors
    /// If neither knows it.
    pub fn schema(&self, header: Header) -> Result<Arc<Schema>> {
        self.by_header.get(&header).map_or_else(|| self.registry.schema_with(header), |it| Ok(it.schema.clone()))
    }

    /// The text that the stream has for a header.
    pub fn text(&self, header: Header) -> Option<&Arc<str>> {
        self.by_header.get(&header).map(|described| &described.text)
    }

    /// Every text that the stream has had so far.
    pub fn texts(&self) -> Texts {
        self.by_header.iter().map(|(header, described)| (*header, described.text.clone())).collect()
    }

    /// Decodes a body of any version of `T`.
    ///
    /// # Errors
    /// As [`Registry::decode`].
    #[inline(always)]
    pub fn read<'de, T: Decode<'de>>(&self, header: Header, body: &'de [u8]) -> Result<T> {
        let entry = self.registry.entry::<T>()?;
        if entry.header == header && !entry.may_hold_values {
            return read_body(body, body, self.registry.rules_for(entry));
        }
        self.read_with_texts(entry, header, body)
    }

    #[inline(never)]
    fn read_with_texts<'de, T: Decode<'de>>(&self, entry: &Entry, header: Header, body: &'de [u8]) -> Result<T> {
        let registry = &self.registry;
        let _reading = Scope::enter(&READING, registry, self.by_header.clone());
        match (T::FROM_DYNAMIC_VALUE, registry.0.by_header.get(header)) {
            (Some(convert), Some(entry)) => registry.read_dynamic(entry, body, body).map(convert),
            (Some(convert), None) => registry.read_any_other_version(header, body, body).map(convert),
            (None, _) if entry.header == header => read_body(body, body, registry.rules_for(entry)),
            (None, _) => registry.read_other_version::<T, _>(entry, header, body, body, T::read),
        }
    }

    /// As [`Untyped::conversion`], with what the stream has described.
    ///
    /// # Errors
    /// As [`Registry::decode`].
    pub fn conversion(&self, header: Header, reader: Option<&Arc<Entry>>) -> Result<UntypedReading> {
        let _reading = Scope::enter(&READING, &self.registry, self.by_header.clone());
        Untyped(&self.registry).conversion(header, reader)
    }

    /// Whether a body with this header is of some version of `T`, be it one that `T` cannot read.
    pub fn is<T: Codec + ?Sized>(&self, header: Header) -> bool {
        self.registry.entry::<T>().is_ok_and(|entry| {
            if entry.header == header {
                return true;
            }
            let _reading = Scope::enter(&READING, &self.registry, self.by_header.clone());
            self.registry.conversion(header, Some(entry)).err().is_none_or(|it| it.kind() == ErrorKind::Incompatible)
        })
    }
}

/// A value that is about to go into a stream, with what the registry knows of its type.
pub struct Outgoing<'a, T: ?Sized> {
    registry: &'a Registry,
    value: &'a T,
    header: Header,
    /// Missing for a `Value` that is unread.
    entry: Option<&'a Entry>,
}

impl<'a, T: Codec + ?Sized> Outgoing<'a, T> {
    /// Looks the type up.
    ///
    /// # Errors
    /// If it is not registered.
    #[inline(always)]
    pub fn new(registry: &'a Registry, value: &'a T) -> Result<Self> {
        let entry = match T::as_dynamic_value(value) {
            None => registry.entry::<T>()?,
            Some(any) if let Some(unread) = any.unread() => {
                return Ok(Self { registry, value, header: Header::split(unread.message())?.0, entry: None });
            }
            Some(any) => registry.entry_of(any)?.0,
        };
        Ok(Self { registry, value, header: entry.header, entry: Some(entry) })
    }

    /// The header of its message.
    #[inline(always)]
    pub fn header(&self) -> Header {
        self.header
    }

    /// The text of its schema. An unread `Value` may have come without one.
    ///
    /// # Errors
    /// If the text is too large for a reader.
    pub fn text(&self) -> Result<Option<Arc<str>>> {
        let passed_on = || T::as_dynamic_value(self.value)?.unread()?.schema_text.clone();
        let text = self.entry.map(|entry| self.registry.text_of(entry).clone()).or_else(passed_on);
        text.as_deref().map_or(Ok(()), check_size).map(|()| text)
    }

    /// Appends its body, and gives the texts of the messages in its `Value` fields if it can have any.
    ///
    /// # Errors
    /// As [`Registry::encode`].
    #[inline(always)]
    pub fn write(&self, buffer: &mut Vec<u8>) -> Result<Option<Texts>> {
        match self.entry {
            Some(entry) if !entry.may_hold_values && T::as_dynamic_value(self.value).is_none() => {
                write_body(self.value, buffer, self.registry.rules_for(entry)).map(|()| None)
            }
            _ => self.write_with_texts(buffer).map(Some),
        }
    }

    #[inline(never)]
    fn write_with_texts(&self, buffer: &mut Vec<u8>) -> Result<Texts> {
        let registry = self.registry;
        let writing = Scope::enter(&WRITING, registry, Texts::new());
        match (T::as_dynamic_value(self.value), self.entry) {
            (Some(any), _) => registry.write_any_body(any, buffer)?,
            (None, entry) => {
                write_body(self.value, buffer, entry.map_or(registry.rules(), |it| registry.rules_for(it)))?
            }
        }
        let texts = writing.leave();
        texts.values().try_for_each(|text| check_size(text)).map(|()| texts)
    }
}

impl Registry {
    fn write_any_body(&self, value: &Value, buffer: &mut Vec<u8>) -> Result<()> {
        if let Some((entry, dynamic)) = self.find_entry_of(value) {
            return self.write_dynamic(entry, dynamic, value, buffer);
        }
        let (_, body) = Header::split(value.unread().ok_or_else(|| without_entry(value))?.message())?;
        self.limits().check_size(body.len()).map(|()| buffer.extend_from_slice(body))
    }

    /// What the stream that this thread is reading says of a header.
    pub(super) fn described_by_stream(&self, header: Header) -> Option<Arc<Described>> {
        Scope::with(&READING, self, |by_header| by_header.get(&header).cloned()).flatten()
    }

    /// Tells the stream that this thread is writing of a message in a `Value` field. It is false if there is no stream.
    pub(super) fn note_for_stream(&self, header: Header, text: impl FnOnce() -> Arc<str>) -> bool {
        Scope::with(&WRITING, self, |texts| _ = texts.entry(header).or_insert_with(text)).is_some()
    }
}

/// Fills a slot, and puts back what it held when it ends. A hand-written codec may use a stream of its own.
struct Scope<T: 'static> {
    slot: &'static LocalKey<Slot<T>>,
    outer: Option<(usize, T)>,
}

impl<T: Default> Scope<T> {
    fn enter(slot: &'static LocalKey<Slot<T>>, registry: &Registry, content: T) -> Self {
        Self { slot, outer: slot.with(|slot| slot.replace(Some((Arc::as_ptr(&registry.0).addr(), content)))) }
    }

    fn leave(self) -> T {
        self.slot.with(|slot| slot.take()).map(|(_, content)| content).unwrap_or_default()
    }

    fn with<R>(slot: &'static LocalKey<Slot<T>>, registry: &Registry, act: impl FnOnce(&mut T) -> R) -> Option<R> {
        slot.with(|slot| {
            let mut slot = slot.borrow_mut();
            let (_, content) = slot.as_mut().filter(|(owner, _)| *owner == Arc::as_ptr(&registry.0).addr())?;
            Some(act(content))
        })
    }
}

impl<T> Drop for Scope<T> {
    fn drop(&mut self) {
        self.slot.with(|slot| slot.replace(self.outer.take()));
    }
}
