//! Writes bodies for a stream, and collects the schema texts that the stream must carry for them.

use std::cell::RefCell;
use std::mem::ManuallyDrop;
use std::sync::Arc;

use super::described::check_size;
use super::lookup::without_entry;
use super::scope::{Scope, Slot};
use super::{Entry, Registry, Texts};
use crate::codec::body::write_body;
use crate::schema::Header;
use crate::{Codec, Result, Value};

thread_local! {
    static WRITING: Slot<Texts> = const { ManuallyDrop::new(RefCell::new(None)) };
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

    /// Tells the stream that this thread is writing of a message in a `Value` field. It is false if there is no stream.
    pub(super) fn note_for_stream(&self, header: Header, text: impl FnOnce() -> Arc<str>) -> bool {
        Scope::with(&WRITING, self, |texts| _ = texts.entry(header).or_insert_with(text)).is_some()
    }
}
