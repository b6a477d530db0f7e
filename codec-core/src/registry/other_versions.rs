//! Decodes messages whose header is not the reader's own.

use std::any::type_name;
use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Entry, Registry};
use crate::codec::Describer;
use crate::evolve::{OtherRoots, Plan, Reading, Writers, distance, read_rewritten};
use crate::schema::{Header, Shape};
use crate::wire::Source;
use crate::{Error, ErrorKind, Result, Value};

/// The most combinations of other shapes that are tried for the transparent types in one root.
const MAX_OTHER_ROOTS: usize = 256;

impl Registry {
    #[inline(never)]
    pub(super) fn decode_other_version<'de, T, R>(
        &self,
        entry: &Entry,
        message: &'de [u8],
        read: impl FnOnce(&mut Source<'de, '_>) -> Result<R>,
    ) -> Result<R> {
        let (header, body) = Header::split(message).map_err(|error| error.in_type(entry.name))?;
        read_rewritten(self.plan(entry, header)?, body, body, self.rules_for(entry), read)
            .map_err(|error| error.in_message(message, type_name::<T>()))
    }

    #[inline(never)]
    pub(super) fn decode_any_other_version(&self, header: Header, message: &[u8]) -> Result<Value> {
        let (entry, plan) = self.reader_of_other_version(header)?;
        let dynamic = entry.dynamic().expect("only such entries are found by header");
        match read_rewritten(plan, &message[Header::LENGTH..], &[], self.rules(), dynamic.read) {
            Ok(value) => Ok(Value::decoded(value, entry.name)),
            Err(error) => Err(error.measured_from(message).in_type(entry.name)),
        }
    }

    /// The registered type that reads a header which is not its own, and how.
    #[inline]
    pub(super) fn reader_of_other_version(&self, header: Header) -> Result<(&Entry, &Plan)> {
        let entry = match self.0.by_other_header.get(header) {
            Some(entry) => entry,
            None => self.find_reader(header)?,
        };
        Ok((entry, self.plan(entry, header)?))
    }

    #[inline]
    fn plan<'a>(&self, entry: &'a Entry, header: Header) -> Result<&'a Plan> {
        match entry.writers.get().and_then(|writers| writers.known_plan(header)) {
            Some(plan) => Ok(plan),
            None => self.find_plan(entry, header).unwrap_or_else(|| Err(self.stranger(entry, header))),
        }
    }

    #[cold]
    fn find_plan<'a>(&self, entry: &'a Entry, header: Header) -> Option<Result<&'a Plan>> {
        let is_registered = |root: &Shape| self.0.by_rust.values().any(|it| it.registered && it.schema.root == *root);
        let reading = Reading {
            schema: &entry.schema,
            history: &self.0.history,
            losses: &self.0.losses,
            is_registered: &is_registered,
        };
        self.writers(entry).plan(header, reading)
    }

    fn writers<'a>(&self, entry: &'a Entry) -> &'a Writers {
        entry.writers.get_or_init(|| Writers::new(&entry.schema, &self.other_roots(entry), &self.0.history))
    }

    /// What the root of `entry` is with each other shape that the history has for a transparent type in it.
    fn other_roots(&self, entry: &Entry) -> OtherRoots {
        let mut others = OtherRoots::default();
        let Some(describe) = entry.describe else { return others };
        let mut describer = Describer::new(&self.0.choices);
        describe(&mut describer);
        let mut choices = vec![BTreeMap::new()];
        let types = describer.transparent_types();
        for (name, own) in types.iter().flat_map(|(name, types)| types.current.iter().map(move |own| (name, own))) {
            let without = choices.clone();
            for shape in self.0.history.other_shapes(name, own) {
                choices.extend(without.iter().cloned().map(|mut choice| {
                    choice.insert(name.clone(), shape.clone());
                    choice
                }));
                choices.truncate(MAX_OTHER_ROOTS);
            }
        }
        for shapes in choices.into_iter().skip(1) {
            let mut describer = Describer::new(&self.0.choices).with_transparent_shapes(shapes);
            others.roots.push(describe(&mut describer));
            let generics = describer.finish().0.into_iter().filter(|it| it.is_built_in_generic());
            others.generics.extend(generics.map(|it| (it.name.clone(), Arc::new(it))));
        }
        others
    }

    /// The registered type that another version's messages belong to. Of several, it is the one with its ID, then the
    /// one that the lock file names as its heir, then the one that is most like it.
    #[cold]
    fn find_reader(&self, header: Header) -> Result<&Entry> {
        let readers = || self.0.by_header.values();
        let writer = self.0.history.schema(header);
        let is_known = writer.is_some();
        let heirs = writer.as_ref().map(|writer| self.0.history.heirs(&writer.root)).unwrap_or_default();
        let candidates =
            readers().filter(|entry| is_known || entry.schema.root_definition().is_none_or(|it| !it.standalone));
        let ranked = candidates.filter_map(|entry| {
            let is_refused = self.find_plan(entry, header)?.is_err();
            // A built-in type, such as `u64`, has not replaced anything.
            let is_heir = entry.registered || entry.header.id == header.id;
            let generation = heirs.iter().position(|heir| **heir == entry.schema.root).unwrap_or(usize::MAX);
            let distance = writer.as_ref().map(|writer| distance(&writer.root, &entry.schema.root));
            is_heir.then_some(((entry.header.id != header.id, generation, is_refused, distance, entry.name), entry))
        });
        if let Some((_, entry)) = ranked.min_by_key(|(rank, _)| *rank) {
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
        let recorded = self.0.history.schema(header).map(|schema| schema.root.to_string());
        recorded.or_else(|| met().or_else(nested).map(str::to_owned))
    }

    /// Why `entry` has no plan for a header.
    #[cold]
    fn stranger(&self, entry: &Entry, header: Header) -> Error {
        let name = entry.name;
        if self.writers(entry).has_too_many(header, &self.0.history) {
            let message = format!(
                "the message holds a version of `{name}` ({header}) whose parts were not released together, and they have \
                 too many versions to try all; give the registry the lock file as the writer had it, in place of this one"
            );
            return Error::new(ErrorKind::UnknownSchema, message);
        }
        if header.id == entry.header.id && self.0.history.schema(header).is_none() {
            let message = format!(
                "the message holds a version of `{name}` with the fingerprint {:010x}, and this binary's is {:010x}; \
                 give the registry the writer's lock file with `.history(include_str!(\"codec.lock\"))` or `.history_file(path)`",
                header.fingerprint, entry.header.fingerprint,
            );
            return Error::new(ErrorKind::UnknownSchema, message);
        }
        let was_transparent = |held: &str| held.parse().is_ok_and(|held| self.0.history.was_transparent(name, &held));
        let message = match self.name_of(header) {
            _ if let Some(renamed) = self.0.history.namesake(header, &entry.schema) => format!(
                "the message holds another type named `{name}` ({header}); the earlier of the two is now `{renamed}`, so \
                 decode it as the type that wrote it"
            ),
            Some(held) if was_transparent(&held) => format!(
                "the message holds `{held}`, which `{name}` travelled as; decode it as that, or restore `transparent`"
            ),
            Some(held) if could_be_renamed(&held, entry) => {
                format!("the message holds `{held}`, not `{name}`; if that type was renamed, give it an `alias`")
            }
            Some(held) => format!("the message holds `{held}`, not `{name}`; decode it as that"),
            None => format!("the message holds a type that is not registered ({header}), not `{name}`"),
        };
        Error::new(ErrorKind::TypeMismatch, message)
    }
}

/// Only a user's named type has an alias, and one that holds the other is not that type.
fn could_be_renamed(held: &str, entry: &Entry) -> bool {
    let is_users = entry.schema.root_definition().is_some_and(|definition| definition.standalone);
    is_users && matches!(held.parse(), Ok(Shape::Named(_))) && !entry.schema.defines(held)
}
