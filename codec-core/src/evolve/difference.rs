//! What changed between the current versions of two lock files.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::{Change, Class, changes, is_same_type};
use crate::lock::{Lock, Version};
use crate::names::head;
use crate::schema::Way;

/// The changes between two locks, seen from each side.
#[derive(Debug, Default)]
pub struct Difference {
    /// What the new code meets in old messages. This decides a change's class.
    pub new_reads_old: BTreeSet<Change>,
    /// What the old code meets in new messages. This decides the order of deployment.
    pub old_reads_new: BTreeSet<Change>,
}

fn change(version: &Version, class: Class, what: String, fix: Option<String>) -> Change {
    let definition = &version.definition;
    let name = definition.opaque().map_or(&definition.name, |opaque| &opaque.subject);
    Change { owner: name.clone(), path: name.clone(), class, what, fix }
}

fn currents(lock: &Lock) -> impl Iterator<Item = &Version> {
    lock.types.values().filter_map(|versions| versions.current.as_ref())
}

impl Difference {
    /// Compares what is current in `old` with what is current in `new`.
    pub fn between(old: &Lock, new: &Lock) -> Self {
        let mut difference = Self::default();
        let mut by_name: HashMap<&str, Vec<&Version>> = HashMap::new();
        for version in currents(new).filter(|version| old.current(&version.definition.name).is_none()) {
            let names = version.definition.aliases.iter().map(String::as_str).chain([head(&version.definition.name)]);
            names.for_each(|name| by_name.entry(name).or_default().push(version));
        }
        let mut continued = BTreeSet::new();
        for was in currents(old) {
            let renamed = || {
                let candidates = by_name.get(head(&was.definition.name))?;
                candidates.iter().copied().find(|is| is_same_type(&was.definition, &is.definition))
            };
            match new.current(&was.definition.name).or_else(renamed) {
                Some(is) => {
                    continued.insert(&is.definition.name);
                    difference.continued(was, is);
                }
                None if was.definition.standalone => difference.removed(was),
                None => {}
            }
        }
        let ids: HashMap<_, _> =
            old.versions().filter(|it| it.definition.standalone).map(|it| (it.header.id, it)).collect();
        for is in currents(new) {
            if let Some(was) = ids.get(&is.header.id).filter(|was| !is_same_type(&was.definition, &is.definition))
                && old.current(&is.definition.name).is_none_or(|same| same.header.id != is.header.id)
            {
                let what = format!("reuses the ID {} of `{}`", is.header.id, was.definition.name);
                let fix = format!(
                    "choose another ID, or give it `#[codec(alias = \"{}\")]` if it is that type",
                    was.definition.name
                );
                difference.new_reads_old.insert(change(is, Class::Breaking, what, Some(fix)));
            }
            if !continued.contains(&is.definition.name) {
                difference.added(old, is);
            }
        }
        difference.earlier_versions(old, new);
        difference.newly_on_fallback(old, new);
        difference
    }

    fn continued(&mut self, was: &Version, is: &Version) {
        // A built-in type or a field's codec is judged where it is used.
        if was.header != is.header && is.definition.standalone {
            self.new_reads_old.extend(changes(&was.schema, &is.schema));
            self.old_reads_new.extend(changes(&is.schema, &was.schema));
        }
        if was.header.id != is.header.id && was.definition.name == is.definition.name {
            let what = format!("its ID was {}, is {}", was.header.id, is.header.id);
            self.new_reads_old.insert(change(is, Class::Compatible, what, None));
        }
        self.serde_layout(was, is);
    }

    /// A change can spare the last version and still shut out an earlier one, as dropping a `default` does.
    fn earlier_versions(&mut self, old: &Lock, new: &Lock) {
        fn reader<'l>(lock: &'l Lock, stored: &Version) -> Option<&'l Version> {
            let renamed = || {
                currents(lock)
                    .find(|is| !is.definition.aliases.is_empty() && is_same_type(&stored.definition, &is.definition))
            };
            lock.current(&stored.definition.name).or_else(renamed)
        }
        for stored in
            old.types.values().flat_map(|versions| &versions.earlier).filter(|stored| stored.definition.standalone)
        {
            let Some(was) = reader(old, stored) else { continue };
            let accepted = changes(&stored.schema, &was.schema);
            match reader(new, stored) {
                _ if Class::of(&accepted) == Class::Breaking => {}
                Some(is) => {
                    let is_news = |change: &Change| change.class != Class::Compatible && !accepted.contains(change);
                    self.new_reads_old.extend(changes(&stored.schema, &is.schema).into_iter().filter(is_news));
                }
                None if new.current(&was.definition.name).is_some() => self.removed(stored),
                None => {}
            }
        }
    }

    /// The fingerprint cannot see into a fallback type, so no decoder could refuse these.
    fn serde_layout(&mut self, was: &Version, is: &Version) {
        let keyed = |version: &'_ Version| -> BTreeMap<String, String> {
            let lines = version.serde_layout.iter().filter_map(|line| line.split_once(" = "));
            lines.map(|(place, layout)| (place.to_owned(), layout.to_owned())).collect()
        };
        let before = keyed(was);
        for (place, layout) in keyed(is) {
            if let Some(earlier) = before.get(&place).filter(|earlier| **earlier != layout) {
                let what = format!("serde wrote `{place}` as `{earlier}`, and writes it as `{layout}`");
                let fix =
                    "restore it: a fallback type cannot evolve, so derive `Codec` for a new type instead".to_owned();
                let change = change(is, Class::Breaking, what, Some(fix));
                self.old_reads_new.insert(change.clone());
                self.new_reads_old.insert(change);
            }
        }
    }

    fn removed(&mut self, was: &Version) {
        let fix = format!(
            "register it again, or give it `#[codec(alias = \"{}\")]` if it was renamed",
            head(&was.definition.name)
        );
        self.new_reads_old.insert(change(
            was,
            Class::Breaking,
            "removed, so its messages cannot be read".to_owned(),
            Some(fix),
        ));
    }

    fn added(&mut self, old: &Lock, is: &Version) {
        if !is.definition.standalone {
            return;
        }
        self.new_reads_old.insert(change(is, Class::Compatible, "added".to_owned(), None));
        // A name that comes back must still read what was stored under it.
        if let Some(was) = old.types.get(&is.definition.name).and_then(|versions| versions.earlier.first()) {
            self.new_reads_old.extend(changes(&was.schema, &is.schema));
        }
    }

    fn newly_on_fallback(&mut self, old: &Lock, new: &Lock) {
        let is_fallback =
            |version: &&Version| version.definition.opaque().is_some_and(|opaque| opaque.way == Way::Fallback);
        for is in currents(new).filter(|is| is.definition.standalone) {
            let was = old.current(&is.definition.name);
            for (variant, field) in is.definition.body().fields() {
                let is_new = |name: &&str| {
                    was.is_none_or(|was| {
                        !was.uses.contains_key(*name) || old.current(name).filter(is_fallback).is_none()
                    })
                };
                for reached in field
                    .shape
                    .names()
                    .into_iter()
                    .filter(is_new)
                    .filter_map(|name| new.current(name))
                    .filter(is_fallback)
                {
                    let subject = reached.definition.opaque().map_or("", |opaque| &opaque.subject);
                    let mut change = change(
                        is,
                        Class::Compatible,
                        format!("newly reaches the serde fallback, by `{subject}`"),
                        None,
                    );
                    change.path.push_str(&field.step(variant));
                    self.new_reads_old.insert(change);
                }
            }
        }
    }
}
