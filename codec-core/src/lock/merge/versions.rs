//! Unites the versions of each type, and decides which are still in use.
//!
//! The result has every version of either side. A tip, a version still in use on one side, stays one unless the other
//! side has moved past it. Ours is preferred as the current version, and other tips are marked `merged`.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use super::families::Families;
use super::records::{self, Records};
use super::releases::Releases;
use crate::btree::CollectBTree;
use crate::lock::{Lock, Version, Versions};
use crate::schema::{Definition, Header};

/// For each definition of a shared version, by its address: the one that stands for both.
type Shared = HashMap<*const Definition, Arc<Definition>>;

/// `theirs` must have our identities.
pub(super) fn united(
    ours: &Lock,
    theirs: &Lock,
    base: &Lock,
    families: &Families<'_>,
) -> (BTreeMap<String, Versions>, Shared) {
    let our_records = Records::new(ours);
    let their_records = Records::new(theirs);
    let our_new_tips = ours.tips().filter(|tip| !their_records.has_passed(tip) && !their_records.has_tip(tip));
    let mut union = Union {
        changed_by_us: our_new_tips.map(|tip| families.of(&tip.definition.name)).collect(),
        releases: Releases::new(ours, &our_records, theirs),
        ours: our_records,
        theirs: their_records,
        base: Records::new(base),
        families,
        shared: Shared::new(),
    };
    let none = Versions::default();
    let names: BTreeSet<_> = ours.types.keys().chain(theirs.types.keys()).collect_btree();
    let types = names.into_iter().map(|name| {
        let [ours, theirs] = [ours, theirs].map(|lock| lock.types.get(name).unwrap_or(&none));
        (name.clone(), union.versions(ours, theirs))
    });
    (types.collect_btree(), union.shared)
}

struct Union<'a> {
    ours: Records<'a>,
    theirs: Records<'a>,
    base: Records<'a>,
    families: &'a Families<'a>,
    /// The families in which we have a tip that their file does not account for.
    changed_by_us: HashSet<Option<usize>>,
    releases: Releases,
    shared: Shared,
}

impl Union<'_> {
    fn versions(&mut self, ours: &Versions, theirs: &Versions) -> Versions {
        let current = self.current(ours, theirs);
        let only_theirs: Vec<_> = theirs.all().filter(|version| self.ours.get(version).is_none()).collect();
        let mut seen = HashSet::new();
        let mut united = Versions::default();
        for version in only_theirs.into_iter().chain(ours.all()).filter(|version| seen.insert(version.header)) {
            let is_current = Some(version.header) == current;
            let is_tip = is_current || self.stays_tip(version);
            let merged = is_tip && (!is_current || self.has_rival(version));
            let version = Version { merged, ..self.record(version, is_tip) };
            if is_current {
                united.current = Some(version);
            } else {
                united.earlier.push(version);
            }
        }
        if !united.earlier.iter().map(|it| it.header).eq(ours.earlier.iter().map(|it| it.header)) {
            united.earlier.sort_by_key(|version| Reverse(version.releases.last().copied()));
        }
        united
    }

    fn current(&self, ours: &Versions, theirs: &Versions) -> Option<Header> {
        let current = match (&ours.current, &theirs.current) {
            (Some(ours), _) if !self.theirs.has_passed(ours) => ours,
            (_, Some(theirs)) if !self.ours.has_passed(theirs) => theirs,
            // Each has had the other's version.
            (Some(ours), Some(theirs)) if self.base.has_tip(ours) && !self.base.has_tip(theirs) => theirs,
            (Some(ours), Some(_)) => ours,
            _ => return None,
        };
        Some(current.header)
    }

    fn stays_tip(&self, version: &Version) -> bool {
        let stays = |own: &Records<'_>, other: &Records<'_>| {
            own.get(version).is_some_and(|record| record.is_tip && !other.has_passed(record.version))
        };
        stays(&self.ours, &self.theirs) || stays(&self.theirs, &self.ours)
    }

    /// Whether a current version has a sibling under another name, as when one side has renamed the type.
    fn has_rival(&self, current: &Version) -> bool {
        let is_marked = [&self.ours, &self.theirs].iter().any(|side| {
            let record = side.get(current);
            record.is_some_and(|record| record.version.merged)
        });
        let family = self.families.of(&current.definition.name);
        is_marked || (!self.ours.has_tip(current) && self.changed_by_us.contains(&family))
    }

    fn record(&mut self, version: &Version, is_tip: bool) -> Version {
        let Some(ours) = self.ours.get(version) else {
            return Version { releases: self.releases.of(None, version), ..version.clone() };
        };
        let Some(theirs) = self.theirs.twin(ours.version) else { return ours.version.clone() };
        let united = records::united(ours, theirs, self.base.get(version), is_tip);
        for side in [ours, theirs] {
            self.shared.insert(Arc::as_ptr(&side.version.definition), united.definition.clone());
        }
        Version { releases: self.releases.of(Some(ours.version), theirs.version), ..united }
    }
}
