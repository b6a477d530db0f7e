//! Decodes messages whose header is not the reader's own.
//!
//! The writer's schema is looked for in the registry's history, then in a text that describes just that header (from the
//! stream that is being read, from `learn` or from an earlier answer of the store), then in all learned texts together,
//! and last in the store.

use std::any::type_name;
use std::borrow::Cow;
use std::sync::Arc;

use super::entry::ReaderId;
use super::search::{Search, Versions};
use super::{Entry, Registry};
use crate::evolve::{Plan, read_rewritten};
use crate::schema::Header;
use crate::wire::Source;
use crate::{Result, Value};

/// The type that reads a header, and the plan that makes its body of the writer's.
pub(super) type Conversion<'a> = (&'a Entry, Cow<'a, Arc<Plan>>);

impl Registry {
    #[inline(never)]
    pub(super) fn decode_other_version<'de, T, R>(
        &self,
        entry: &Entry,
        message: &'de [u8],
        read: impl FnOnce(&mut Source<'de, '_>) -> Result<R>,
    ) -> Result<R> {
        let (header, body) = Header::split(message).map_err(|error| error.in_type(entry.name))?;
        self.read_other_version::<T, R>(entry, header, message, body, read)
    }

    /// Reads `body`, counting offsets from the start of `message`, which ends with it.
    #[inline(always)]
    pub(super) fn read_other_version<'de, T, R>(
        &self,
        entry: &Entry,
        header: Header,
        message: &'de [u8],
        body: &'de [u8],
        read: impl FnOnce(&mut Source<'de, '_>) -> Result<R>,
    ) -> Result<R> {
        let (_, plan) = self.conversion(header, Some(entry))?;
        read_rewritten(&plan, body, body, self.rules_for(entry), read)
            .map_err(|error| error.in_message(message, type_name::<T>()))
    }

    #[inline(never)]
    pub(super) fn read_any_other_version(&self, header: Header, message: &[u8], body: &[u8]) -> Result<Value> {
        let (entry, plan) = self.conversion(header, None)?;
        let dynamic = entry.dynamic().expect("only such entries are found by header");
        match read_rewritten(&plan, body, &[], self.rules(), dynamic.read) {
            Ok(value) => Ok(Value::decoded(value, entry.name)),
            Err(error) => Err(error.measured_from(message).in_type(entry.name)),
        }
    }

    /// How `reader` reads a header that is not its own. Without a `reader`, it is the registered type that fits.
    #[inline]
    pub(super) fn conversion<'a>(&'a self, header: Header, reader: Option<&'a Entry>) -> Result<Conversion<'a>> {
        match self.0.versions.found(header, reader) {
            Some((entry, plan)) => Ok((entry, Cow::Borrowed(plan))),
            None => self.find_conversion(header, reader),
        }
    }

    #[inline(never)]
    fn find_conversion<'a>(&'a self, header: Header, reader: Option<&'a Entry>) -> Result<Conversion<'a>> {
        let described = self.described(header);
        // Only what the history cannot read is ever worked out from a text, so these answers can come first.
        let earlier = described.as_ref().and_then(|described| described.earlier_conversion(self, reader));
        if let Some(Ok(conversion)) = earlier {
            return Ok(conversion);
        }
        let learned = self.learned_versions();
        if let Some((entry, plan)) = learned.as_ref().and_then(|learned| learned.found(header, reader)) {
            return Ok(self.owned(entry.id, plan));
        }
        let mut refusal = match self.search(&self.0.versions).find(header, reader) {
            Some(Ok((entry, plan))) => return Ok((entry, Cow::Borrowed(plan))),
            // After a rollback, a text knows that this version has become the newer one.
            refusal => refusal.and_then(Result::err),
        };
        match described.map(|described| described.conversion(self, reader)) {
            Some(Ok(conversion)) => return Ok(conversion),
            Some(Err(by_text)) => refusal = refusal.or(Some(by_text)),
            None => {}
        }
        let all = self.search(learned.as_deref().unwrap_or(&self.0.versions));
        match (learned.as_ref().and_then(|_| all.find(header, reader)), refusal) {
            (Some(Ok((entry, plan))), _) => Ok(self.owned(entry.id, plan)),
            (_, Some(refusal)) | (Some(Err(refusal)), None) => Err(refusal),
            (None, None) if self.own_schema(header).or_else(|| all.versions.history.schema(header)).is_some() => {
                Err(all.refusal(header, reader))
            }
            (None, None) => self.fetch(header, || all.refusal(header, reader))?.conversion(self, reader),
        }
    }

    pub(super) fn search<'a>(&'a self, versions: &'a Versions) -> Search<'a> {
        Search { shared: &self.0, versions }
    }

    /// A conversion that outlives the history which it was found in.
    pub(super) fn owned(&self, reader: ReaderId, plan: &Arc<Plan>) -> Conversion<'_> {
        (self.0.entry_with(reader), Cow::Owned(plan.clone()))
    }
}
