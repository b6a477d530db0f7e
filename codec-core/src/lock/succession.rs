//! Which type took the place of which, where names alone do not say.

use std::collections::{BTreeMap, BTreeSet};

use super::Lock;
use crate::schema::{Header, Shape};

/// What one update adds to a lock file besides versions, so that a reader pairs types as the check did.
#[derive(Debug, Default)]
pub struct Succession {
    /// As [`Lock::replaced`].
    pub(crate) replaced: BTreeMap<Shape, Shape>,
    /// As [`Version::renamed`](super::Version::renamed), by the header of the version.
    pub(crate) renamed: BTreeMap<Header, String>,
    /// As [`Version::migrated`](super::Version::migrated), by the header of the version.
    pub(crate) migrated: BTreeMap<Header, BTreeSet<String>>,
    /// What each renamed transparent type travelled as under its former name.
    pub(crate) inherited: BTreeMap<String, BTreeSet<Shape>>,
}

impl Lock {
    /// Records who has succeeded whom.
    pub fn record(&mut self, mut succession: Succession) {
        self.replaced.append(&mut succession.replaced);
        for version in self.types.values_mut().flat_map(|versions| &mut versions.earlier) {
            version.migrated = succession.migrated.remove(&version.header);
            if let Some(name) = succession.renamed.remove(&version.header) {
                version.renamed = Some(name);
            }
        }
        for (name, shapes) in succession.inherited {
            let heir = self.transparent.entry(name).or_default();
            heir.earlier.extend(shapes.difference(&heir.current).cloned());
        }
    }
}
