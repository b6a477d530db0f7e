//! Finds a version in a lock file, and makes one record of the two that a shared version has.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use crate::btree::CollectBTree;
use crate::lock::print::facts;
use crate::lock::{Lock, Version};
use crate::schema::{Body, Definition, Header, Member};

/// A version, and where it stands in its file.
#[derive(Clone, Copy)]
pub(super) struct Record<'a> {
    pub version: &'a Version,
    pub is_tip: bool,
}

/// The versions of one file.
pub(super) struct Records<'a>(HashMap<(&'a str, Header), Record<'a>>);

impl<'a> Records<'a> {
    pub fn new(lock: &'a Lock) -> Self {
        let mut records = HashMap::new();
        for (name, versions) in &lock.types {
            for version in versions.tips() {
                records.entry((name.as_str(), version.header)).or_insert(Record { version, is_tip: true });
            }
            for version in &versions.earlier {
                records.entry((name.as_str(), version.header)).or_insert(Record { version, is_tip: false });
            }
        }
        Self(records)
    }

    /// This file's record of a version of any file.
    pub fn get(&self, version: &Version) -> Option<Record<'a>> {
        self.0.get(&(version.definition.name.as_str(), version.header)).copied()
    }

    /// As [`get`](Self::get), and sure to have the same members. A header alone can be forged.
    pub fn twin(&self, version: &Version) -> Option<Record<'a>> {
        self.get(version).filter(|twin| twin.version.definition.to_string() == version.definition.to_string())
    }

    pub fn has_tip(&self, version: &Version) -> bool {
        self.get(version).is_some_and(|record| record.is_tip)
    }

    /// Whether this file has gone on from a tip of the other. It has not if the other went back to that version since.
    pub fn has_passed(&self, tip: &Version) -> bool {
        let turns = |version: &Version| version.releases.len().max(1);
        self.get(tip).is_some_and(|record| !record.is_tip && turns(record.version) >= turns(tip))
    }
}

/// One record for a version that both files have. Its release numbers are left to the caller.
pub(super) fn united(ours: Record<'_>, theirs: Record<'_>, base: Option<Record<'_>>, stays_tip: bool) -> Version {
    let is_unchanged = |side: Record<'_>| base.is_some_and(|base| facts(base.version) == facts(side.version));
    // The later record is the one that was changed, or that knows more, or whose side decided what becomes of it.
    let lateness = |side: Record<'_>| (!is_unchanged(side), !side.version.is_from_format_1, side.is_tip == stays_tip);
    let our_lateness = lateness(ours);
    let their_lateness = lateness(theirs);
    let (later, other) = if their_lateness > our_lateness { (theirs, ours) } else { (ours, theirs) };
    let mut united = later.version.clone();
    let other = other.version;

    let lines: HashSet<_> = later.version.skipped.iter().collect();
    united.skipped.extend(other.skipped.iter().filter(|line| !lines.contains(line)).cloned());
    if our_lateness == their_lateness {
        add_facts(&mut united, other);
    }
    if stays_tip {
        (united.renamed, united.migrated) = (None, None);
    } else {
        united.renamed = united.renamed.or_else(|| other.renamed.clone());
        united.migrated = united.migrated.or_else(|| other.migrated.clone());
    }
    united
}

/// Adds what a version can gain while its fingerprint stays.
fn add_facts(version: &mut Version, other: &Version) {
    let samples: BTreeSet<_> = version.samples.iter().cloned().collect_btree();
    version.samples.extend(other.samples.iter().filter(|sample| !samples.contains(sample)).cloned());
    if version.serde_layout.is_empty() {
        version.serde_layout.clone_from(&other.serde_layout);
    }
    let mut definition = Definition::clone(&version.definition);
    let aliases: HashSet<_> = version.definition.aliases.iter().collect();
    definition.aliases.extend(other.definition.aliases.iter().filter(|alias| !aliases.contains(alias)).cloned());
    match (definition.body_mut(), other.definition.body()) {
        (Body::Struct(fields), Body::Struct(others)) => add_identities(fields, others),
        (Body::Enum(variants), Body::Enum(others)) => {
            add_identities(variants, others);
            for (variant, other) in variants.iter_mut().zip(others) {
                add_identities(&mut variant.fields, &other.fields);
            }
        }
        _ => {}
    }
    version.definition = Arc::new(definition);
}

/// A new alias gives a member a further identity.
fn add_identities<M: Member>(members: &mut [M], others: &[M]) {
    let mut taken: HashSet<_> = members.iter().flat_map(|member| member.identities().to_vec()).collect();
    for (member, other) in members.iter_mut().zip(others) {
        let further = other.identities().strip_prefix(member.identities()).unwrap_or_default();
        let further = further.iter().take_while(|identity| taken.insert((*identity).clone()));
        member.set_identities(member.identities().iter().chain(further).cloned().collect());
    }
}
