//! Finds all versions of one type in a lock file, under whatever names it has had.
//!
//! An index by name and alias gives the candidates, which are ordered by their last release. Replaying them from the
//! oldest gives each field and variant of a definition its identity.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};

use super::past::{Past, Returned, Returning};
use super::{Lock, Version};
use crate::btree::CollectBTree;
use crate::schema::{Body, Definition, Header, Schema, Shape, is_same_type};

/// A lock file with an index of its types' names and aliases.
pub(crate) struct Lineage {
    pub lock: Lock,
    /// The names in `lock.types`, under each name without type arguments and under each alias.
    names: HashMap<String, Vec<String>>,
}

impl Lineage {
    pub fn new(lock: Lock) -> Self {
        let mut names = HashMap::<_, Vec<_>>::new();
        for (name, versions) in &lock.types {
            for known_as in versions.all().flat_map(|version| version.definition.known_as()) {
                let listed = names.entry(known_as.to_owned()).or_default();
                if listed.last() != Some(name) {
                    listed.push(name.clone());
                }
            }
        }
        Self { lock, names }
    }

    /// The versions of the type that `definition` is a version of, newest first.
    pub fn versions(&self, definition: &Definition) -> Vec<&Version> {
        let mut names: Vec<_> = definition.known_as().filter_map(|name| self.names.get(name)).flatten().collect();
        names.sort_unstable();
        names.dedup();
        names.retain(|name| !self.is_of_another_namespace(name, definition));
        let mut ranked = Vec::new();
        for name in names {
            let versions = &self.lock.types[name];
            let is_other_name = *name != definition.name;
            // Without release numbers, the name that came later is the one with more aliases.
            let aliases = versions.all().next().map_or(0, |newest| newest.definition.aliases.len());
            for (position, version) in versions.all().enumerate() {
                let is_current = position == 0 && versions.current.is_some();
                let release = if is_current { Some(u32::MAX) } else { version.releases.last().copied() };
                let is_retired = versions.current.is_none();
                let rank = (Reverse(release), is_retired, !is_retired && is_other_name, Reverse(aliases), position);
                if is_same_type(&version.definition, definition) {
                    ranked.push((rank, version));
                }
            }
        }
        ranked.sort_by_key(|(rank, _)| *rank);
        ranked.into_iter().map(|(_, version)| version).collect()
    }

    /// The versions of the types that have had this name or alias.
    pub(super) fn known_as(&self, name: &str) -> impl Iterator<Item = &Version> {
        self.names.get(name).into_iter().flatten().flat_map(|name| self.lock.types[name].all())
    }

    /// The current versions that a message of `definition` may belong to.
    pub fn successors(&self, definition: &Definition) -> Vec<&Version> {
        if let Some(same_name) = self.lock.current(&definition.name) {
            return vec![same_name];
        }
        self.current_versions(definition)
    }

    /// Those of [`versions`](Self::versions) that are current.
    pub fn current_versions(&self, definition: &Definition) -> Vec<&Version> {
        let is_current = |version: &&Version| {
            self.lock.current(&version.definition.name).is_some_and(|current| current.header == version.header)
        };
        self.versions(definition).into_iter().filter(is_current).collect()
    }

    /// The record of a definition that occurs in `schema`.
    pub fn recorded(&self, definition: &Definition, schema: &Schema) -> Option<&Version> {
        let versions = self.lock.types.get(&definition.name)?.all();
        let alike: Vec<_> = versions.filter(|version| version.definition.digest() == definition.digest()).collect();
        if let [first, _, ..] = alike[..] {
            let header = schema.part(&Shape::Named(definition.name.clone())).header();
            return Some(self.lock.version(&definition.name, header).unwrap_or(first));
        }
        alike.first().copied()
    }

    /// A definition with the identities that it gets as the next version, whose messages start with `header`.
    pub fn continued(&self, definition: &Definition, header: Header) -> (Definition, Vec<Returned>) {
        // If this fingerprint is already recorded, old and new messages cannot be told apart. A member whose name
        // returns is then the same member, and gets the old data.
        let recorded = self.lock.version(&definition.name, header);
        // Where merged branches disagree about a name, it means what it does on the one that has this very version.
        let sibling = recorded.filter(|own| self.versions(definition).iter().any(|it| self.lock.are_siblings(own, it)));
        self.identify(definition, sibling, if recorded.is_some() { Returning::Same } else { Returning::New })
    }

    /// A reader's schema with the identities that this file gives it, whether or not it records that version.
    pub fn as_reader(&self, schema: &Schema) -> Schema {
        schema.map(|definition| self.identify(definition, self.recorded(definition, schema), Returning::Same).0)
    }

    /// A writer's schema with the identities that this file records, and with none where it has no record.
    pub fn as_writer(&self, schema: &Schema) -> Schema {
        schema.map(|definition| match self.recorded(definition, schema) {
            Some(version) => Definition::clone(&version.definition),
            None => definition.without_identities(),
        })
    }

    /// The schema of a migration's former type. Each type in it has the identities of the version that it is a copy of.
    pub fn as_former(&self, schema: &Schema) -> Schema {
        schema.map(|definition| {
            let is_original = |version: &&Version| member_names(&version.definition) == member_names(definition);
            match self.recorded(definition, schema).or_else(|| self.versions(definition).into_iter().find(is_original))
            {
                Some(original) => self.identify(definition, Some(original), Returning::Same).0,
                None => definition.without_identities(),
            }
        })
    }

    fn identify(
        &self,
        definition: &Definition,
        own: Option<&Version>,
        returning: Returning,
    ) -> (Definition, Vec<Returned>) {
        let mut past = Past::default();
        let versions = self.versions(definition);
        let is_forked = versions.iter().any(|version| version.merged);
        let (tips, others): (Vec<_>, Vec<_>) =
            versions.into_iter().rev().partition(|it| is_forked && self.lock.is_tip(it));
        for version in others {
            past.record(&version.definition);
        }
        past.record_together(tips.iter().map(|version| &*version.definition));
        if let Some(own) = own {
            past.record(&own.definition);
        }
        let mut identified = definition.clone();
        let returned = past.identify(&mut identified, returning);
        (identified, returned)
    }
}

fn member_names(definition: &Definition) -> BTreeSet<String> {
    let variants = match definition.body() {
        Body::Enum(variants) => &variants[..],
        Body::Struct(_) | Body::Opaque(_) => &[],
    };
    let fields = definition.body().fields().map(|(variant, field)| field.step(variant));
    variants.iter().map(|variant| variant.name.clone()).chain(fields).collect_btree()
}
