//! Which of today's named types each recorded version belongs to.
//!
//! That type is its heir: the one with the same name, else a new type that is linked to it by name or alias, else an
//! existing type with an alias for it. A user's type without an heir has been removed, and one that is nobody's heir
//! has been added.

use std::collections::BTreeSet;

use super::{Comparison, backward, change, forward, has_alias_for};
use crate::btree::CollectBTree;
use crate::evolve::kinship::{are_related, distance};
use crate::evolve::{Change, Class, Topic};
use crate::lock::{Lineage, Version};
use crate::names::head;

impl<'a> Comparison<'a> {
    pub(super) fn types(&mut self) {
        let (old, new) = (self.old, self.new);
        let mut continued = BTreeSet::new();
        for was in old.lock.tips() {
            match self.displaced(was).or_else(|| self.heir(was)) {
                Some(is) => {
                    continued.insert(&is.definition.name);
                    self.continued(was, is);
                    if was.definition.is_user_type && was.schema.root != is.schema.root && is_generic(was) {
                        self.difference.succession.replaced.insert(was.schema.root.clone(), is.schema.root.clone());
                    }
                }
                None if was.definition.is_user_type => {
                    let removal = self.removal(was);
                    self.removed.push(removal.clone());
                    self.backward(removal);
                }
                None => {}
            }
        }
        for is in new.lock.currents().filter(|is| is.definition.is_user_type) {
            if !continued.contains(&is.definition.name) {
                self.added(is);
            }
            self.returned_members(is);
            self.returned_fingerprint(is);
        }
    }

    fn heir(&self, was: &Version) -> Option<&'a Version> {
        let successors = self.new.successors(&was.definition);
        let is_heir = |is: &&Version| {
            // What the other branch of a merge has added is as new to `was` as what this update adds.
            let is_new = |recorded: &Version| self.old.lock.are_siblings(was, recorded);
            is.definition.name == was.definition.name || self.old.lock.current(&is.definition.name).is_none_or(is_new)
        };
        // A type that was already there takes over another's messages only if its alias says so.
        let has_alias =
            |is: &&Version| has_alias_for(is, was) && head(&is.definition.name) != head(&was.definition.name);
        closest(was, successors.iter().copied().filter(is_heir))
            .or_else(|| closest(was, successors.iter().copied().filter(has_alias)))
    }

    /// Reports it if a type has newly got an alias for `was` while another has that name. Returns the one with the alias.
    fn displaced(&mut self, was: &Version) -> Option<&'a Version> {
        let namesake = self.new.lock.current(&was.definition.name).filter(|_| was.definition.is_user_type)?;
        let is_claimed = claimants(self.old, was).next().is_some();
        let heir = closest(was, claimants(self.new, was)).filter(|_| !is_claimed)?;
        self.name_taken(namesake, heir);
        // With equal headers, the messages of the two types cannot be told apart, so they stay with the name.
        (namesake.header != was.header).then_some(heir)
    }

    /// The stored messages of the name that `namesake` has belong to `heir` from now on.
    fn name_taken(&mut self, namesake: &Version, heir: &Version) {
        let name = &namesake.definition.name;
        let heir = &heir.definition.name;
        let what =
            format!("`{heir}` had this name, as its alias says, and keeps the messages that were stored under it");
        let fix = "give the type that now has the name another name";
        self.both_ways(change(namesake, Class::Breaking, what).fix(fix).about(Topic::Meaning));
        let stored = self.old.lock.types.get(name).into_iter().flat_map(|versions| versions.all());
        let stored = stored.filter(|it| it.renamed.is_none() && it.header != namesake.header);
        self.difference.succession.renamed.extend(stored.map(|it| (it.header, heir.clone())));
    }

    /// A change can spare the last version and still shut out an earlier one, as dropping a `default` does.
    pub(super) fn earlier_versions(&mut self) {
        let old = self.old;
        let earlier = old.lock.types.values().flat_map(|versions| &versions.earlier);
        for stored in earlier.filter(|stored| stored.definition.is_user_type && !stored.merged) {
            let Some(was) = reader(old, stored, stored.renamed.as_ref()) else { continue };
            for tip in old.lock.types[&was.definition.name].tips() {
                self.earlier_version(stored, tip);
            }
        }
    }

    /// Reports what `was` made of `stored` and today's type does not.
    fn earlier_version(&mut self, stored: &Version, was: &Version) {
        let accepted = backward(&stored.schema, &was.schema);
        let is_read = stored.migrated.is_some() || !accepted.iter().any(Change::refuses_all);
        let renamed = stored.renamed.as_ref().or(self.difference.succession.renamed.get(&stored.header));
        let Some(is) = reader(self.new, stored, renamed) else {
            if is_read && self.heir(was).is_some() {
                self.both_ways(self.removal(stored));
            }
            return;
        };
        let mut changes = self.reading(stored, is);
        if let Some(losses) = &stored.migrated {
            changes.retain(|it| it.refuses_all() || !losses.contains(&it.path));
            self.difference.new_reads_old.extend(new_harms(changes, &[]));
        } else if is_read {
            self.difference.new_reads_old.extend(new_harms(changes, &accepted));
        }
        let accepted = forward(&stored.schema, &was.schema);
        self.difference.old_reads_new.extend(new_harms(forward(&stored.schema, &is.schema), &accepted));
    }

    fn removal(&self, was: &Version) -> Change {
        let name = head(&was.definition.name);
        let fix = if self.new.lock.current_transparent(&was.definition.name).is_some() {
            "remove `transparent`, and add a type of another name for the new form".to_owned()
        } else if is_generic(was) && has_instance(self.new, was) {
            format!("register it again beside the other instances of `{name}`")
        } else if let Some(fix) = self.alias_in_namespace(was) {
            fix
        } else {
            format!("register it again, or give it `#[codec(alias = \"{name}\")]` if it was renamed")
        };
        change(was, Class::Breaking, "removed, so its messages cannot be read").fix(fix)
    }

    fn added(&mut self, is: &Version) {
        self.difference.added.insert(is.definition.subject().to_owned());
        self.backward(change(is, Class::Compatible, "added"));
        // A name that comes back, as its own or as an alias, must still read what was stored under it. A generic type
        // has not been away while it had other instances.
        let has_stayed = is_generic(is) && has_instance(self.old, is);
        let is_returning = |was: &&Version| {
            let is_by_alias = || !has_stayed && has_alias_for(is, was) && closest(was, [is]).is_some();
            self.old.lock.current(&was.definition.name).is_none()
                && (was.definition.name == is.definition.name || is_by_alias())
        };
        let returning: Vec<_> = self.old.versions(&is.definition).into_iter().filter(is_returning).collect();
        if let Some(was) = returning.first().filter(|_| !has_stayed) {
            if let Some(heir) = closest(was, claimants(self.new, was)).filter(|_| !has_alias_for(is, was)) {
                return self.name_taken(is, heir);
            }
            self.returned_type(was, is);
            self.meaning(was, is);
        }
        for was in returning {
            let changes = self.reading(was, is);
            self.difference.new_reads_old.extend(changes);
        }
    }
}

fn is_generic(version: &Version) -> bool {
    head(&version.definition.name) != version.definition.name
}

/// Whether the generic type of `version` has a current instance.
fn has_instance(lineage: &Lineage, version: &Version) -> bool {
    lineage.lock.currents().any(|it| head(&it.definition.name) == head(&version.definition.name))
}

/// Whether `is` has another name than `was`, and an alias for it.
fn claims(is: &Version, was: &Version) -> bool {
    head(&is.definition.name) != head(&was.definition.name) && has_alias_for(is, was)
}

/// The current types that claim `was`.
fn claimants<'l>(lineage: &'l Lineage, was: &Version) -> impl Iterator<Item = &'l Version> {
    lineage.current_versions(&was.definition).into_iter().filter(move |is| claims(is, was))
}

/// The current version that reads `stored`, whose type went on as `renamed` if another has taken its name.
fn reader<'l>(lineage: &'l Lineage, stored: &Version, renamed: Option<&String>) -> Option<&'l Version> {
    let Some(renamed) = renamed else { return closest(stored, lineage.successors(&stored.definition)) };
    let is_heir = |is: &&Version| claims(is, stored) || is.definition.known_as().any(|name| name == head(renamed));
    closest(stored, lineage.current_versions(&stored.definition).into_iter().filter(is_heir))
}

/// Of the versions of one type, the instance that `was` has most likely become.
fn closest<'v>(was: &Version, candidates: impl IntoIterator<Item = &'v Version>) -> Option<&'v Version> {
    let is_related = |is: &&Version| {
        !is_generic(was) || was.definition.name == is.definition.name || are_related(&was.schema, &is.schema)
    };
    let related: Vec<_> = candidates.into_iter().filter(is_related).collect();
    if related.len() < 2 || !is_generic(was) {
        return related.first().copied();
    }
    let breaks = |is: &Version| backward(&was.schema, &is.schema).iter().filter(|it| it.refuses_all()).count();
    related.into_iter().min_by_key(|is| (breaks(is), distance(&was.schema.root, &is.schema.root)))
}

/// The lossy and breaking changes that were not accepted before.
fn new_harms(changes: Vec<Change>, accepted: &[Change]) -> Vec<Change> {
    let accepted: BTreeSet<_> = accepted.iter().map(|it| (it.origin.clone(), it.class, it.topic)).collect_btree();
    let is_new = |it: &Change| !accepted.contains(&(it.origin.clone(), it.class, it.topic));
    changes.into_iter().filter(|change| change.class != Class::Compatible && is_new(change)).collect()
}
