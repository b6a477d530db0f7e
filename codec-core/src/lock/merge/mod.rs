//! Unites two lock files, so that the messages of both can be read.
//!
//! The types of both files are grouped into families, each a type under all its names. Their members then get our
//! identities, family by family. Last, the versions of each type are united, and so are the other roots.

mod families;
mod identities;
mod pairing;
mod records;
mod releases;
mod roots;
mod versions;

use std::sync::Arc;

use self::families::Families;
use super::{Format, Lock};
use crate::btree::CollectBTree;
use crate::schema::{Definition, Schema};

impl Lock {
    /// All that either file has, in format 2 and with the identities of this one.
    ///
    /// Where both have changed a type, their version is marked as [`merged`](super::Version::merged). The result has
    /// the `messages` of both, which must be cleared before it is written out: a text has only those of its current
    /// versions.
    #[must_use]
    pub fn unite(&self, theirs: &Self) -> Self {
        self.united(theirs, &Self::default())
    }

    /// As [`unite`](Self::unite), for two files that were made from `base`. That tells which side made a change that
    /// leaves the fingerprint alone, such as a new default.
    #[must_use]
    pub fn unite_from(&self, theirs: &Self, base: &Self) -> Self {
        if base.missing_from(theirs).is_empty() {
            return self.united(theirs, base);
        }
        // This is a revert. It must not undo what is recorded: the check judges the way back as any other change.
        let united = self.unite(theirs);
        if base.missing_from(&united).is_empty() { united } else { united.unite(base) }
    }

    /// This file with the identities that `other` gives to the same members.
    pub(crate) fn in_terms_of(&self, other: &Self) -> Self {
        identities::translated(other, self, &Families::new(other, self))
    }

    fn united(&self, theirs: &Self, base: &Self) -> Self {
        let families = Families::new(self, theirs);
        let theirs = identities::translated(self, theirs, &families);
        let (types, definitions) = versions::united(self, &theirs, base, &families);
        let mut united = Self {
            format: Format::Two,
            types,
            messages: theirs.messages.iter().chain(&self.messages).map(|(key, it)| (*key, it.clone())).collect_btree(),
            skipped: &self.skipped | &theirs.skipped,
            ..roots::united(self, &theirs, base)
        };
        united.replace_definitions(|old| definitions.get(&Arc::as_ptr(old)).unwrap_or(old).clone());
        united
    }

    /// `replace` must keep the names and shapes in a definition.
    fn replace_definitions(&mut self, mut replace: impl FnMut(&Arc<Definition>) -> Arc<Definition>) {
        for version in self.versions_mut() {
            version.definition = replace(&version.definition);
            replace_in(&mut version.schema, &mut replace);
        }
        for schema in self.messages.values_mut() {
            replace_in(schema, &mut replace);
        }
    }
}

fn replace_in(schema: &mut Arc<Schema>, replace: &mut impl FnMut(&Arc<Definition>) -> Arc<Definition>) {
    if schema.definitions().any(|old| !Arc::ptr_eq(old, &replace(old))) {
        let replaced = Schema::gather(schema.root.clone(), |name| Some(replace(schema.definition(name))));
        *schema = Arc::new(replaced.expect("it reaches what it reached before"));
    }
}
