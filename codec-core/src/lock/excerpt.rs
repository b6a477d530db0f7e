//! The part of a lock file that concerns one schema. Written out, it is that schema's text.
//!
//! An excerpt keeps the other versions of each type. A reader finds its own among them, and so learns which of the
//! writer's fields are its own under new names, and which of the two is older.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use super::{Lineage, Lock, Version, Versions};
use crate::btree::CollectBTree;
use crate::schema::{Definition, Schema, Shape};

impl Lineage {
    /// All versions of the types in `schema` and of these transparent types, with all that they reach.
    pub fn excerpt(&self, schema: &Schema, transparent: &BTreeSet<String>) -> Lock {
        let mut excerpt = Lock::default();
        let shapes = self.lock.transparent.iter().filter(|(name, _)| transparent.contains(*name));
        excerpt.transparent.extend(shapes.map(|(name, shapes)| (name.clone(), shapes.clone())));
        self.copy_compositions(&schema.root, &mut excerpt);

        let versions = schema.definitions().flat_map(|definition| self.versions(definition));
        let mut wanted: Vec<String> = versions.map(|version| version.definition.name.clone()).collect();
        wanted.extend(excerpt.roots().chain(excerpt.replaced.keys()).flat_map(Shape::names).map(str::to_owned));
        while let Some(name) = wanted.pop() {
            let Some(versions) = self.lock.types.get(&name).filter(|_| !excerpt.types.contains_key(&name)) else {
                continue;
            };
            wanted.extend(versions.all().flat_map(|version| version.uses.keys().cloned()));
            let current = versions.current.as_ref().map(for_readers);
            excerpt
                .types
                .insert(name, Versions { current, earlier: versions.earlier.iter().map(for_readers).collect() });
        }
        excerpt
    }

    /// Copies the roots that `root` has replaced. If it is a composition, also those that are in use beside it, which a
    /// reader must not take for other versions of it.
    fn copy_compositions(&self, root: &Shape, excerpt: &mut Lock) {
        if self.lock.compositions.contains(root) {
            excerpt.compositions.clone_from(&self.lock.compositions);
        }
        let mut heirs = vec![root];
        while let Some(heir) = heirs.pop() {
            for (replaced, _) in self.lock.replaced.iter().filter(|(_, by)| *by == heir) {
                if excerpt.replaced.insert(replaced.clone(), heir.clone()).is_none() {
                    excerpt.earlier_compositions.extend(self.lock.earlier_compositions.get(replaced).cloned());
                    heirs.push(replaced);
                }
            }
        }
    }
}

/// Leaves out what only the check uses.
fn for_readers(version: &Version) -> Version {
    Version { samples: Vec::new(), serde_layout: BTreeSet::new(), migrated: None, ..version.clone() }
}

impl Lock {
    /// This excerpt as the text of `schema`, whose versions become the current ones, whether or not it had them.
    #[must_use]
    pub(crate) fn describing(self, schema: &Schema) -> Self {
        let lineage = Lineage::new(self);
        let identified = lineage.as_reader(schema);
        let mut text = lineage.lock;
        let part = |name: &str| identified.part(&Shape::Named(name.to_owned()));
        let headers: HashMap<_, _> =
            identified.definitions().map(|it| (it.name.as_str(), part(&it.name).header())).collect();
        for definition in identified.definitions() {
            let versions = text.types.entry(definition.name.clone()).or_default();
            versions.earlier.splice(..0, versions.current.take());
            let recorded = versions.earlier.extract_if(.., |it| it.header == headers[&*definition.name]).last();
            let version =
                || Version::new(definition.clone(), Arc::new(part(&definition.name)), |used| headers[used].fingerprint);
            versions.current = Some(recorded.map_or_else(version, |recorded| with_aliases(recorded, definition)));
        }
        text.messages.insert(schema.header(), Arc::new(identified));
        text
    }
}

/// A type may have gained an alias since its version was recorded.
fn with_aliases(mut version: Version, today: &Definition) -> Version {
    let aliases: BTreeSet<_> = version.definition.aliases.iter().chain(&today.aliases).cloned().collect_btree();
    Arc::make_mut(&mut version.definition).aliases = aliases.into_iter().collect();
    version
}
