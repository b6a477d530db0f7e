//! Finds in one history how a header that is not the reader's own is read, or why it is not.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::entry::ReaderId;
use super::{Entry, Shared};
use crate::codec::Describer;
use crate::evolve::{Change, History, OtherRoots, Plan, Reading, Writers, distance};
use crate::schema::{Header, Shape};
use crate::table::Table;
use crate::{Error, ErrorKind, Result};

/// The most combinations of other shapes that are tried for the transparent types in one root.
const MAX_OTHER_ROOTS: usize = 256;

/// A history, and what has been worked out from it so far.
pub(super) struct Versions {
    pub history: History,
    writers: Table<ReaderId, Writers>,
    /// What `decode_any` makes of other versions, as far as they have been met.
    readers: Table<Header, Arc<Entry>>,
}

impl Versions {
    pub fn new(history: History) -> Self {
        Self { history, writers: Table::new(0), readers: Table::new(0) }
    }

    /// What [`Search::find`] has found before.
    #[inline]
    pub fn found<'a>(&'a self, header: Header, reader: Option<&'a Entry>) -> Option<(&'a Entry, &'a Arc<Plan>)> {
        let entry = reader.or_else(|| self.readers.get(header).map(|entry| &**entry))?;
        Some((entry, self.writers.get(entry.id)?.known_plan(header)?))
    }
}

/// The types of one registry, held against one history.
///
/// Throughout, `reader` is the type that was asked for. Without one, any registered type will do.
#[derive(Clone, Copy)]
pub(super) struct Search<'a> {
    pub shared: &'a Shared,
    pub versions: &'a Versions,
}

impl<'a> Search<'a> {
    /// `None` if the header is not known to be a version of the reader.
    pub fn find(self, header: Header, reader: Option<&'a Entry>) -> Option<Result<(&'a Entry, &'a Arc<Plan>)>> {
        let entry = reader.or_else(|| self.find_reader(header))?;
        Some(self.find_plan(entry, header)?.map(|plan| (entry, plan)))
    }

    /// Why [`find`](Self::find) has found nothing.
    pub fn refusal(self, header: Header, reader: Option<&Entry>) -> Error {
        let with_its_id = || self.shared.by_header.values().find(|entry| entry.header.id == header.id);
        match (reader.or_else(|| with_its_id().map(|entry| &**entry)), self.name_of(header)) {
            (Some(entry), _) => self.no_plan_error(entry, header),
            (None, Some(name)) => super::lookup::unregistered(&name),
            (None, None) => Error::new(
                ErrorKind::UnknownType,
                format_args!(
                    "the message holds a type that is not registered ({header}); register it with `.register::<T>()`, \
                     add `use that_crate as _;` if the linker dropped its crate, or give `.history(..)` if it was renamed"
                ),
            ),
        }
    }

    fn find_plan(self, entry: &Entry, header: Header) -> Option<Result<&'a Arc<Plan>>> {
        self.reading(entry, |reading| self.writers(entry).plan(header, reading))
    }

    /// What differs when `entry` reads the header, or why it refuses all such messages.
    pub fn changes(self, entry: &Entry, header: Header) -> Option<Result<Vec<Change>, String>> {
        self.reading(entry, |reading| self.writers(entry).changes(header, reading))
    }

    fn reading<T>(self, entry: &Entry, work: impl FnOnce(Reading<'_>) -> T) -> T {
        let is_registered = |root: &Shape| self.shared.entries().any(|it| it.registered && it.schema.root == *root);
        work(Reading {
            schema: &entry.schema,
            history: &self.versions.history,
            losses: &self.shared.losses,
            is_registered: &is_registered,
            can_migrate: matches!(entry.id, ReaderId::Rust(_)),
        })
    }

    fn writers(self, entry: &Entry) -> &'a Writers {
        let new = || Writers::new(&entry.schema, &self.other_roots(entry), &self.versions.history);
        self.versions.writers.get_or_insert(entry.id, new)
    }

    /// What the root of `entry` is with each other shape that the history has for a transparent type in it.
    fn other_roots(self, entry: &Entry) -> OtherRoots {
        let mut others = OtherRoots::default();
        let Some(describe) = entry.describe else { return others };
        let mut describer = Describer::new(&self.shared.choices);
        describe(&mut describer);
        let mut choices = vec![BTreeMap::new()];
        let types = describer.transparent_types();
        for (name, own) in types.iter().flat_map(|(name, types)| types.current.iter().map(move |own| (name, own))) {
            let without = choices.clone();
            for shape in self.versions.history.other_shapes(name, own) {
                choices.extend(without.iter().cloned().map(|mut choice| {
                    choice.insert(name.clone(), shape.clone());
                    choice
                }));
                choices.truncate(MAX_OTHER_ROOTS);
            }
        }
        for shapes in choices.into_iter().skip(1) {
            let mut describer = Describer::new(&self.shared.choices).with_transparent_shapes(shapes);
            others.roots.push(describe(&mut describer));
            let generics = describer.finish().0.into_iter().filter(|it| it.is_built_in_generic());
            others.generics.extend(generics.map(|it| (it.name.clone(), Arc::new(it))));
        }
        others
    }

    /// The registered type that another version's messages belong to. Of several, it is the one with its ID, then the
    /// one that the lock file names as its heir, then the one that is most like it.
    pub fn find_reader(self, header: Header) -> Option<&'a Entry> {
        if let Some(entry) = self.versions.readers.get(header) {
            return Some(entry);
        }
        let writer = self.versions.history.schema(header);
        let is_known = writer.is_some();
        let heirs = writer.as_ref().map(|writer| self.versions.history.heirs(&writer.root)).unwrap_or_default();
        let candidates = self
            .shared
            .by_header
            .values()
            .filter(|entry| is_known || entry.schema.root_definition().is_none_or(|it| !it.is_user_type));
        let ranked = candidates.filter_map(|entry| {
            let is_refused = self.find_plan(entry, header)?.is_err();
            // A built-in type, such as `u64`, has not replaced anything.
            let is_heir = entry.registered || entry.header.id == header.id;
            let generation = heirs.iter().position(|heir| **heir == entry.schema.root).unwrap_or(usize::MAX);
            let distance = writer.as_ref().map(|writer| distance(&writer.root, &entry.schema.root));
            is_heir.then_some(((entry.header.id != header.id, generation, is_refused, distance, entry.name), entry))
        });
        let (_, entry) = ranked.min_by_key(|(rank, _)| *rank)?;
        Some(self.versions.readers.get_or_insert(header, || entry.clone()))
    }

    fn name_of(self, header: Header) -> Option<String> {
        let met = || self.shared.entries().find(|entry| entry.header.id == header.id).map(|entry| entry.name);
        let nested = || self.shared.definitions.values().find(|it| it.id == header.id).map(|it| it.name.as_str());
        let recorded = self.versions.history.schema(header).map(|schema| schema.root.to_string());
        recorded.or_else(|| met().or_else(nested).map(str::to_owned))
    }

    /// Why `entry` has no plan for a header.
    fn no_plan_error(self, entry: &Entry, header: Header) -> Error {
        let name = entry.name;
        if self.writers(entry).has_too_many(header, &self.versions.history) {
            let message = format!(
                "the message holds a version of `{name}` ({header}) whose parts were not released together, and they have \
                 too many versions to try all; give the registry the lock file as the writer had it, in place of this one"
            );
            return Error::new(ErrorKind::UnknownSchema, message);
        }
        if header.id == entry.header.id && self.versions.history.schema(header).is_none() {
            let message = format!(
                "the message holds a version of `{name}` with the fingerprint {:010x}, and this binary's is {:010x}; \
                 give the registry the writer's lock file with `.history(include_str!(\"../codec.lock\"))` or `.history_file(path)`, \
                 or give the writer and the reader one `.schema_store(..)`",
                header.fingerprint, entry.header.fingerprint,
            );
            return Error::new(ErrorKind::UnknownSchema, message);
        }
        let was_transparent =
            |held: &str| held.parse().is_ok_and(|held| self.versions.history.was_transparent(name, &held));
        let message = match self.name_of(header) {
            _ if let Some(renamed) = self.versions.history.namesake(header, &entry.schema) => format!(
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
    let is_users = entry.schema.root_definition().is_some_and(|definition| definition.is_user_type);
    is_users && matches!(held.parse(), Ok(Shape::Named(_))) && !entry.schema.defines(held)
}
