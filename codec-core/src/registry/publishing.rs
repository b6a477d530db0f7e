//! A writer's schemas as texts, and their way to the store or the stream before any message that needs them.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::{Entry, Registry};
use crate::codec::Describer;
use crate::evolve::is_rewriting;
use crate::schema::{Header, Schema};
use crate::{Codec, Error, ErrorKind, Result, Unread};

impl Registry {
    /// The text that describes the messages of `T` to a reader that has another version of it, or none.
    ///
    /// It has the form of a lock file, with this version of `T` and of all that it reaches. It also has their other
    /// versions from the [history](crate::RegistryBuilder::history), by which a reader follows renames. It does not
    /// have the types inside `Value` fields.
    ///
    /// ```
    /// # use tuplewire_core::Registry;
    /// let (writer, reader) = (Registry::builder().build()?, Registry::builder().build()?);
    /// let text = writer.schema_text::<Vec<std::time::Duration>>()?;
    /// assert!(text.contains("field secs: u64"));
    /// reader.learn(&text)?;
    /// # Ok::<(), tuplewire_core::Error>(())
    /// ```
    ///
    /// # Errors
    /// If `T` is not registered, or is [`Value`](crate::Value).
    pub fn schema_text<T: Codec + ?Sized>(&self) -> Result<String> {
        let entry = self.entry::<T>()?;
        if entry.schema.root_definition().is_some_and(|definition| definition.is_value()) {
            let message = "a `Value` travels with the schema of what it holds, so ask for the text of that type";
            return Err(Error::new(ErrorKind::UnknownType, message));
        }
        Ok(self.text_of(entry).to_string())
    }

    pub(super) fn text_of<'e>(&self, entry: &'e Entry) -> &'e Arc<str> {
        entry.schema_text.get_or_init(|| {
            let mut transparent = BTreeMap::new();
            // Inside a user's named type, a field has the shape of a transparent type and not its name.
            if let Some(describe) =
                entry.describe.filter(|_| !entry.schema.root_definition().is_some_and(|it| it.is_user_type))
            {
                let mut describer = Describer::new(&self.0.choices);
                describe(&mut describer);
                transparent.clone_from(describer.transparent_types());
            }
            self.0.versions.history.describing(&entry.schema, transparent).to_string().into()
        })
    }

    /// Comes before a message is handed out.
    #[inline(always)]
    pub(super) fn publish(&self, entry: &Entry) -> Result<()> {
        if entry.is_published.load(Ordering::Relaxed) { Ok(()) } else { self.publish_first(entry) }
    }

    #[cold]
    fn publish_first(&self, entry: &Entry) -> Result<()> {
        if let Some(store) = &self.0.store {
            store.publish(entry.header, self.text_of(entry)).map_err(|error| error.in_type(entry.name))?;
        }
        entry.is_published.store(true, Ordering::Relaxed);
        Ok(())
    }

    /// As [`publish`](Self::publish), for a schema that may have no Rust type.
    pub(super) fn publish_schema(&self, schema: &Schema) -> Result<()> {
        let header = schema.header();
        let Some(store) = self.0.store.as_ref().filter(|store| !store.has_published(header)) else { return Ok(()) };
        store.publish(header, &self.text_of_schema(schema))
    }

    /// The text that came with a schema, or else one that is made of all that the registry knows.
    pub(super) fn text_of_schema(&self, schema: &Schema) -> Arc<str> {
        let made = || self.learned_versions().as_deref().unwrap_or(&self.0.versions).history.text_of(schema).into();
        self.described(schema.header()).map_or_else(made, |described| described.text.clone())
    }

    /// Comes before a message goes into a `Value` field. Its text goes where the outer message's goes.
    pub(super) fn announce(&self, entry: &Entry) -> Result<()> {
        if is_rewriting() || self.note_for_stream(entry.header, || self.text_of(entry).clone()) {
            Ok(())
        } else {
            self.publish(entry)
        }
    }

    /// As [`announce`](Self::announce), for a message that is passed on.
    pub(super) fn announce_unread(&self, unread: &Unread) -> Result<()> {
        let Some(text) = unread.schema_text.as_ref().filter(|_| !is_rewriting()) else { return Ok(()) };
        let (header, _) = Header::split(unread.message())?;
        let is_for_stream = self.note_for_stream(header, || text.clone());
        self.0.store.as_ref().filter(|_| !is_for_stream).map_or(Ok(()), |store| store.publish(header, text))
    }
}
