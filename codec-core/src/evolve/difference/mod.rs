//! What changed from one lock file to another.

mod defaults;
mod fallback;
mod meaning;
mod roots;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use super::rules::{Age, resolve};
use super::{Change, Class, Losses};
use crate::lock::{Format, Lineage, Lock, Registered, Version};
use crate::names::head;
use crate::schema::{Definition, Schema, is_same_type};

/// The changes between two locks, seen from each side.
#[derive(Debug, Default)]
pub struct Difference {
    /// What the new code meets in old messages. This decides a change's class.
    pub new_reads_old: BTreeSet<Change>,
    /// What the old code meets in new messages, once it has the new lock file. This decides the order of deployment.
    pub old_reads_new: BTreeSet<Change>,
    /// The types that the old code does not have.
    pub added: BTreeSet<String>,
}

/// Reads a body with today's codec of the opaque type of this name, and writes the value again.
type Recode<'a> = &'a dyn Fn(&str, &[u8]) -> Option<Vec<u8>>;

impl Difference {
    /// Compares what is current in `new` with every version in `old`.
    pub fn between(old: &Lock, new: &Lock) -> Self {
        Self::with_codecs(old, new, &|_, _| None)
    }

    /// As [`between`](Self::between), and with `recode` it also compares defaults that hold an opaque body.
    pub fn with_codecs(old: &Lock, new: &Lock, recode: Recode<'_>) -> Self {
        let (old, new) = (Lineage::new(old.clone()), Lineage::new(with_identities_of(old, new)));
        let mut comparison = Comparison { old: &old, new: &new, recode, difference: Self::default() };
        comparison.types();
        comparison.earlier_versions();
        comparison.reused_ids();
        comparison.roots();
        comparison.newly_on_fallback();
        comparison.difference
    }
}

/// `new`, with identities that mean what those in `old` mean. They already do if it was made from `old`.
fn with_identities_of(old: &Lock, new: &Lock) -> Lock {
    let has = |version: &Version| new.version(&version.definition.name, version.header).is_some();
    if new.format == Format::Two && old.versions().all(has) {
        return new.clone();
    }
    let currents = || new.currents().map(|version| (version.definition.name.clone(), version.definition.clone()));
    let mut definitions: BTreeMap<String, Arc<Definition>> = currents().collect();
    // Only in a file that was merged by hand does a current type hold one that is not current.
    for inner in new.currents().flat_map(|version| version.schema.definitions()) {
        definitions.entry(inner.name.clone()).or_insert_with(|| inner.clone());
    }
    let shapes =
        new.transparent.iter().flat_map(|(name, it)| it.current.iter().map(|shape| (name.clone(), shape.clone())));
    let mut next =
        old.next(Registered { definitions, compositions: new.compositions.clone(), transparent: shapes.collect() });
    for (name, versions) in &mut next.types {
        if let Some((current, original)) = versions.current.as_mut().zip(new.current(name)) {
            current.serde_layout.clone_from(&original.serde_layout);
        }
    }
    next.format = new.format;
    next
}

struct Comparison<'a> {
    old: &'a Lineage,
    new: &'a Lineage,
    recode: Recode<'a>,
    difference: Difference,
}

fn backward(old: &Schema, new: &Schema) -> Vec<Change> {
    resolve(old, new, Age::Newer, &Losses::default()).changes
}

fn forward(old: &Schema, new: &Schema) -> Vec<Change> {
    resolve(new, old, Age::Older, &Losses::default()).changes
}

/// A change of a type as a whole.
fn change(version: &Version, class: Class, what: impl Into<String>) -> Change {
    Change::new(version.definition.subject(), "", class, what)
}

impl<'a> Comparison<'a> {
    /// `was`, then the other recorded versions of `is`, newest first. A member that returns is only in the latter.
    fn past<'v>(&self, was: &'v Version, is: &Version) -> Vec<&'v Version>
    where
        'a: 'v,
    {
        let others = self.old.versions(&is.definition).into_iter().filter(|version| version.header != was.header);
        std::iter::once(was).chain(others).collect()
    }

    fn backward(&mut self, change: Change) {
        self.difference.new_reads_old.insert(change);
    }

    fn both_ways(&mut self, change: Change) {
        self.difference.old_reads_new.insert(change.clone());
        self.backward(change);
    }

    fn schemas(&mut self, old: &Schema, new: &Schema) {
        self.difference.new_reads_old.extend(backward(old, new));
        self.difference.old_reads_new.extend(forward(old, new));
    }

    fn types(&mut self) {
        let (old, new) = (self.old, self.new);
        let mut continued = BTreeSet::new();
        for was in old.lock.currents() {
            let is_heir = |is: &&Version| {
                is.definition.name == was.definition.name || old.lock.current(&is.definition.name).is_none()
            };
            let successors = new.successors(&was.definition);
            // A type that was already there takes over another's messages only if its alias says so.
            let has_alias = |is: &&Version| has_alias_for(is, was);
            match successors.iter().copied().find(is_heir).or_else(|| successors.iter().copied().find(has_alias)) {
                Some(is) => {
                    continued.insert(&is.definition.name);
                    self.continued(was, is);
                }
                None if was.definition.standalone => self.removed(was),
                None => {}
            }
        }
        for is in new.lock.currents().filter(|is| is.definition.standalone) {
            if !continued.contains(&is.definition.name) {
                self.added(is);
            }
            self.returned_members(is);
            self.returned_fingerprint(is);
        }
    }

    fn continued(&mut self, was: &Version, is: &Version) {
        // A built-in type or a field's codec is judged where it is used.
        if is.definition.standalone {
            if was.header != is.header {
                self.schemas(&was.schema, &is.schema);
            }
            self.meaning(was, is);
        }
        if was.header.id != is.header.id && was.definition.name == is.definition.name {
            self.backward(change(is, Class::Compatible, format!("its ID was {}, is {}", was.header.id, is.header.id)));
        }
        self.serde_layout(was, is);
    }

    fn meaning(&mut self, was: &Version, is: &Version) {
        self.defaults(was, is);
        self.discriminants(was, is);
        self.positions(was, is);
    }

    /// A change can spare the last version and still shut out an earlier one, as dropping a `default` does.
    fn earlier_versions(&mut self) {
        let (old, new) = (self.old, self.new);
        let earlier = old.lock.types.values().flat_map(|versions| &versions.earlier);
        for stored in earlier.filter(|stored| stored.definition.standalone) {
            let Some(was) = old.successors(&stored.definition).first().copied() else { continue };
            let accepted = backward(&stored.schema, &was.schema);
            let Some(is) = new.successors(&stored.definition).first().copied() else {
                let is_read = !accepted.iter().any(Change::refuses_all);
                if is_read && !new.successors(&was.definition).is_empty() {
                    self.removed(stored);
                }
                continue;
            };
            if !accepted.iter().any(Change::refuses_all) {
                self.difference.new_reads_old.extend(news(backward(&stored.schema, &is.schema), &accepted));
            }
            let accepted = forward(&stored.schema, &was.schema);
            self.difference.old_reads_new.extend(news(forward(&stored.schema, &is.schema), &accepted));
        }
    }

    fn reused_ids(&mut self) {
        let (old, new) = (&self.old.lock, &self.new.lock);
        let ids: HashMap<_, _> =
            old.versions().filter(|it| it.definition.standalone).map(|it| (it.header.id, it)).collect();
        for is in new.currents() {
            if let Some(was) = ids.get(&is.header.id).filter(|was| !is_same_type(&was.definition, &is.definition))
                && old.current(&is.definition.name).is_none_or(|same| same.header.id != is.header.id)
            {
                let name = &was.definition.name;
                let fix =
                    format!("choose another ID, or give it `#[codec(alias = \"{}\")]` if it is that type", head(name));
                self.both_ways(
                    change(is, Class::Breaking, format!("reuses the ID {} of `{name}`", is.header.id)).fix(fix),
                );
            }
        }
    }

    fn removed(&mut self, was: &Version) {
        let name = head(&was.definition.name);
        let fix = format!("register it again, or give it `#[codec(alias = \"{name}\")]` if it was renamed");
        self.backward(change(was, Class::Breaking, "removed, so its messages cannot be read").fix(fix));
    }

    fn added(&mut self, is: &Version) {
        self.difference.added.insert(is.definition.subject().to_owned());
        self.backward(change(is, Class::Compatible, "added"));
        // A name that comes back, as its own or as an alias, must still read what was stored under it.
        let former = self.old.versions(&is.definition);
        let is_returning = |was: &&Version| {
            self.old.lock.current(&was.definition.name).is_none()
                && (was.definition.name == is.definition.name || has_alias_for(is, was))
        };
        let returning: Vec<_> = former.into_iter().filter(is_returning).collect();
        if let Some(was) = returning.first() {
            self.returned_type(was, is);
            self.meaning(was, is);
        }
        for was in returning {
            self.difference.new_reads_old.extend(backward(&was.schema, &is.schema));
        }
    }
}

fn has_alias_for(is: &Version, was: &Version) -> bool {
    is.definition.aliases.iter().any(|alias| alias == head(&was.definition.name))
}

/// The changes that harm, and are not among those that were accepted before.
fn news(changes: Vec<Change>, accepted: &[Change]) -> Vec<Change> {
    let accepted: BTreeSet<_> = accepted.iter().map(|it| (it.origin.clone(), it.class, it.topic)).collect();
    let is_new = |it: &Change| !accepted.contains(&(it.origin.clone(), it.class, it.topic));
    changes.into_iter().filter(|change| change.class != Class::Compatible && is_new(change)).collect()
}
