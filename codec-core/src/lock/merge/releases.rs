//! Numbers the releases that only their file has, after ours.

use std::collections::{BTreeMap, BTreeSet};

use super::records::Records;
use crate::btree::CollectBTree;
use crate::lock::{Format, Lock, Version};

/// Our number for each of theirs.
pub(super) struct Releases {
    numbers: BTreeMap<u32, u32>,
    /// What stands for the releases of their versions if their file has no numbers and ours has.
    unnumbered: &'static [u32],
}

impl Releases {
    pub fn new(ours: &Lock, our_records: &Records<'_>, theirs: &Lock) -> Self {
        let last = ours.versions().flat_map(|version| &version.releases).max().copied();
        let unnumbered: &[u32] = if theirs.format == Format::One && last.is_some() { &[1] } else { &[] };
        let mut releases = Self { numbers: BTreeMap::new(), unnumbered };
        let new_releases =
            theirs.versions().flat_map(|it| releases.new_releases(our_records.get(it).map(|ours| ours.version), it));
        let new_releases: BTreeSet<_> = new_releases.copied().collect_btree();
        releases.numbers =
            new_releases.into_iter().zip((1..).map(|count| last.unwrap_or(0).saturating_add(count))).collect_btree();
        releases
    }

    /// The numbers of a version that their file has, and ours may have.
    pub fn of(&self, ours: Option<&Version>, theirs: &Version) -> Vec<u32> {
        let mut releases = ours.map(|ours| ours.releases.clone()).unwrap_or_default();
        releases.extend(self.new_releases(ours, theirs).iter().map(|release| self.numbers[release]));
        releases.dedup();
        releases
    }

    /// Two files may number one release differently, so only the count says which ones we have.
    fn new_releases<'v>(&self, ours: Option<&Version>, theirs: &'v Version) -> &'v [u32] {
        match ours {
            Some(ours) => theirs.releases.get(ours.releases.len()..).unwrap_or_default(),
            None if theirs.releases.is_empty() => self.unnumbered,
            None => &theirs.releases,
        }
    }
}
