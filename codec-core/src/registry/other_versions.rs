//! Decodes messages whose header is not the reader's own.

use std::any::type_name;

use super::{Entry, Registry};
use crate::evolve::{Plan, Writers, with_rewritten};
use crate::schema::Header;
use crate::wire::Source;
use crate::{Decode, Error, ErrorKind, Result, Value};

impl Registry {
    #[inline(never)]
    pub(super) fn decode_other_version<'de, T: Decode<'de>>(&self, entry: &Entry, message: &'de [u8]) -> Result<T> {
        let (header, body) = Header::split(message).map_err(|error| error.in_type(entry.name))?;
        with_rewritten(self.plan(entry, header)?, body, self.rules(), |rewritten, moved| {
            Source::rewritten(rewritten, body, moved, self.rules()).whole(T::read)
        })
        .map_err(|error| error.measured_from(message).in_rust_type(type_name::<T>()))
    }

    #[inline(never)]
    pub(super) fn decode_any_other_version(&self, header: Header, message: &[u8]) -> Result<Value> {
        let entry = match self.0.by_other_header.get(header) {
            Some(entry) => entry,
            None => self.find_reader(header)?,
        };
        with_rewritten(self.plan(entry, header)?, &message[Header::LENGTH..], self.rules(), |rewritten, _| {
            self.read_dynamic(entry, &[], rewritten)
        })
        .map_err(|error| error.measured_from(message).in_type(entry.name))
    }

    fn writers<'a>(&self, entry: &'a Entry) -> &'a Writers {
        entry.writers.get_or_init(|| self.0.history.writers_for(&entry.schema))
    }

    #[inline]
    fn plan<'a>(&self, entry: &'a Entry, header: Header) -> Result<&'a Plan> {
        self.writers(entry)
            .plan(header, &entry.schema, &self.0.losses)
            .unwrap_or_else(|| Err(self.stranger(entry, header)))
    }

    /// The registered type that another version's messages belong to: of several, the one with its ID.
    #[cold]
    fn find_reader(&self, header: Header) -> Result<&Entry> {
        let is_known = self.0.history.name_of(header).is_some();
        let readers = || self.0.by_header.values();
        let candidates = readers().filter(|entry| {
            (is_known || entry.schema.root_definition().is_none()) && self.writers(entry).knows(header)
        });
        if let Some(entry) =
            candidates.min_by_key(|entry| (entry.header.id != header.id, self.plan(entry, header).is_err(), entry.name))
        {
            return Ok(self.0.by_other_header.get_or_insert(header, || entry.clone()));
        }
        Err(match (readers().find(|entry| entry.header.id == header.id), self.name_of(header)) {
            (Some(entry), _) => self.stranger(entry, header),
            (None, Some(name)) => super::lookup::unregistered(&name),
            (None, None) => Error::new(
                ErrorKind::UnknownType,
                format_args!(
                    "the message holds a type that is not registered ({header}); register it with `.register::<T>()`, \
                     add `use that_crate as _;` if the linker dropped its crate, or give `.history(..)` if it was renamed"
                ),
            ),
        })
    }

    fn name_of(&self, header: Header) -> Option<String> {
        let met = || self.0.by_rust.values().find(|entry| entry.header.id == header.id).map(|entry| entry.name);
        let nested = || self.0.definitions.values().find(|it| it.id == header.id).map(|it| it.name.as_str());
        self.0.history.name_of(header).or_else(met).or_else(nested).map(str::to_owned)
    }

    /// Why `entry` has no plan for a header.
    #[cold]
    fn stranger(&self, entry: &Entry, header: Header) -> Error {
        let name = entry.name;
        if header.id == entry.header.id && self.0.history.name_of(header).is_none() {
            let message = format!(
                "the message holds a version of `{name}` with the fingerprint {:010x}, and this binary's is {:010x}; \
                 give the registry the writer's lock file with `.history(include_str!(\"codec.lock\"))` or `.history_file(path)`",
                header.fingerprint, entry.header.fingerprint,
            );
            return Error::new(ErrorKind::UnknownSchema, message);
        }
        let message = match self.name_of(header) {
            Some(held) => {
                format!("the message holds `{held}`, not `{name}`; if that type was renamed, give it an `alias`")
            }
            None => format!("the message holds a type that is not registered ({header}), not `{name}`"),
        };
        Error::new(ErrorKind::TypeMismatch, message)
    }
}
