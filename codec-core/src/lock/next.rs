//! The lock file that follows another: today's types, with all the history of before.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::{Format, Lineage, Lock, Version, Versions};
use crate::btree::CollectBTree;
use crate::schema::{Definition, Header, Schema, Shape, Transparent};

/// What a registry holds today.
#[derive(Debug, Default)]
pub struct Registered {
    /// Every named type, by its name.
    pub definitions: BTreeMap<String, Arc<Definition>>,
    /// The registered types that are not a user's named type.
    pub compositions: BTreeSet<Shape>,
    /// The transparent types, by their names.
    pub transparent: BTreeMap<String, Transparent>,
}

impl Registered {
    fn schema(&self, name: &str) -> Schema {
        Schema::gather(Shape::Named(name.to_owned()), |name| self.definitions.get(name).cloned())
            .expect("a registry defines all that its types reach")
    }
}

impl Lock {
    /// This file with `today` as its current versions. Those have no samples yet.
    #[must_use]
    pub fn next(&self, mut today: Registered) -> Self {
        let lineage = Lineage::new(self.clone());
        let headers: BTreeMap<_, _> =
            today.definitions.keys().map(|name| (name.clone(), today.schema(name).header())).collect_btree();
        for (name, definition) in &mut today.definitions {
            *definition = Arc::new(lineage.continued(definition, headers[name]).0);
        }

        let mut next =
            Self { format: Format::Two, reused_names: Vec::new(), messages: BTreeMap::new(), ..lineage.lock };
        for current in next.types.values_mut().filter_map(|versions| versions.current.as_mut()) {
            if current.releases.is_empty() {
                current.releases.push(1);
            }
        }
        let last_release = next.versions().flat_map(|version| &version.releases).max();
        let release = last_release.map_or(1, |last| last.saturating_add(1));
        for (name, versions) in &mut next.types {
            versions.settle(headers.get(name), release);
            if let Some(retired) = versions.current.take_if(|was| headers.get(name) != Some(&was.header)) {
                versions.earlier.insert(0, retired);
            }
        }
        for (name, definition) in &today.definitions {
            let schema = Arc::new(today.schema(name));
            let version = Version::new(definition.clone(), schema, |used| headers[used].fingerprint);
            next.types.entry(name.clone()).or_default().make_current(version, release);
        }

        next.earlier_compositions.append(&mut next.compositions);
        next.earlier_compositions.retain(|shape| !today.compositions.contains(shape));
        next.compositions = today.compositions;
        next.replaced
            .retain(|root, _| !next.compositions.contains(root) && !today.definitions.contains_key(&root.to_string()));
        for Transparent { current, earlier, .. } in next.transparent.values_mut() {
            earlier.append(current);
        }
        for (name, types) in today.transparent.into_iter().filter(|(_, types)| !types.current.is_empty()) {
            let recorded = next.transparent.entry(name).or_default();
            *recorded = Transparent { earlier: &recorded.earlier - &types.current, ..types };
        }
        next
    }
}

impl Versions {
    /// Ends what a merge began. A version that stays current is released anew, since it now follows the merged ones.
    fn settle(&mut self, today: Option<&Header>, release: u32) {
        let has_siblings = self.earlier.iter().any(|version| version.merged);
        if let Some(current) = self.current.as_mut().filter(|it| has_siblings && Some(&it.header) == today) {
            current.releases.push(release);
        }
        for version in self.current.iter_mut().chain(&mut self.earlier) {
            version.merged = false;
        }
    }

    /// Puts `version` in place of any record with its header, whose release numbers and skipped lines it keeps.
    fn make_current(&mut self, mut version: Version, release: u32) {
        let is_new = self.current.is_none();
        let header = version.header;
        let returning = self.earlier.extract_if(.., |earlier| earlier.header == header).last();
        if let Some(recorded) = self.current.take().or(returning) {
            version.releases = recorded.releases;
            version.skipped = recorded.skipped;
        }
        if is_new {
            version.releases.push(release);
        }
        self.current = Some(version);
    }
}
