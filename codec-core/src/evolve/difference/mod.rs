//! What changed from one lock file to another.
//!
//! The new file first gets the old one's identities for fields and variants. Each recorded type is then matched with
//! its heir, the type that reads its messages today, and the rules run in both directions. Further passes find what the
//! rules cannot see, such as a reused ID.

mod defaults;
mod fallback;
mod meaning;
mod migrated;
mod namespaces;
mod roots;
mod transparent;
mod types;

use std::any::TypeId;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use super::rules::{Age, resolve};
use super::{Change, Class, Losses, Migrations};
use crate::btree::CollectBTree;
use crate::lock::{Format, Lineage, Lock, Registered, Succession, Version};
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
    /// Which types have taken the place of others.
    pub succession: Succession,
    /// The former types of the migrations that some stored version needs.
    pub needed_migrations: BTreeSet<TypeId>,
}

/// Reads a body with today's codec of the opaque type of this name, and writes the value again.
type Recode<'a> = &'a dyn Fn(&str, &[u8]) -> Option<Vec<u8>>;

impl Difference {
    /// Compares what is current in `new` with every version in `old`.
    pub fn between(old: &Lock, new: &Lock) -> Self {
        let translated = has_other_identities(old, new).then(|| new.in_terms_of(old));
        Self::of(old, translated.as_ref().unwrap_or(new), &|_, _| None, None)
    }

    /// As [`between`](Self::between), with the new code at hand. `recode` lets it compare defaults that hold an opaque body.
    pub fn with_codecs(old: &Lock, new: &Lock, recode: Recode<'_>, migrations: &Migrations) -> Self {
        Self::of(old, new, recode, Some(migrations))
    }

    fn of(old: &Lock, new: &Lock, recode: Recode<'_>, migrations: Option<&Migrations>) -> Self {
        let (old, new) = (Lineage::new(old.clone()), Lineage::new(with_identities_of(old, new)));
        let migrations = migrations.map(|migrations| migrations.identified(&new));
        let mut comparison =
            Comparison { old: &old, new: &new, recode, migrations, removed: Vec::new(), difference: Self::default() };
        comparison.types();
        comparison.rival_namespaces();
        comparison.earlier_versions();
        comparison.reused_ids();
        comparison.roots();
        comparison.replaced_without_heir();
        comparison.newly_on_fallback();
        comparison.difference
    }
}

/// Whether a merge has renumbered identities of `old`. A version that has come back may have others by an update.
fn has_other_identities(old: &Lock, new: &Lock) -> bool {
    let is_current = |lock: &Lock, version: &Version| {
        lock.current(&version.definition.name).is_some_and(|current| current.header == version.header)
    };
    old.versions().filter(|was| is_current(old, was) || !is_current(new, was)).any(|was| {
        let is = new.version(&was.definition.name, was.header);
        is.is_some_and(|is| meaning::identities(&was.definition) != meaning::identities(&is.definition))
    })
}

/// `new`, with identities that mean what those in `old` mean. They already do if it was made from `old`.
fn with_identities_of(old: &Lock, new: &Lock) -> Lock {
    let has = |version: &Version| new.version(&version.definition.name, version.header).is_some();
    if new.format == Format::Two && old.versions().all(has) {
        return new.clone();
    }
    let currents = || new.currents().map(|version| (version.definition.name.clone(), version.definition.clone()));
    let mut definitions: BTreeMap<String, Arc<Definition>> = currents().collect_btree();
    // Only in a file that was merged by hand does a current type hold one that is not current.
    for inner in new.currents().flat_map(|version| version.schema.definitions()) {
        definitions.entry(inner.name.clone()).or_insert_with(|| inner.clone());
    }
    let compositions = new.compositions.clone();
    let transparent = new.transparent.clone();
    let mut next = old.next(Registered { definitions, compositions, transparent });
    for (name, versions) in &mut next.types {
        if let Some((current, original)) = versions.current.as_mut().zip(new.current(name)) {
            current.serde_layout.clone_from(&original.serde_layout);
        }
        for earlier in &mut versions.earlier {
            if let Some(original) = new.version(name, earlier.header) {
                earlier.migrated.clone_from(&original.migrated);
            }
        }
    }
    next.format = new.format;
    next
}

struct Comparison<'a> {
    old: &'a Lineage,
    new: &'a Lineage,
    recode: Recode<'a>,
    /// Without the code, the new file says which versions are migrated.
    migrations: Option<Migrations>,
    /// The findings of the types and compositions that have no heir.
    removed: Vec<Change>,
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
        let others = self
            .old
            .versions(&is.definition)
            .into_iter()
            .filter(|version| version.header != was.header && !self.is_migrated(version, is));
        std::iter::once(was).chain(others).collect()
    }

    fn backward(&mut self, change: Change) {
        self.difference.new_reads_old.insert(change);
    }

    fn both_ways(&mut self, change: Change) {
        self.difference.old_reads_new.insert(change.clone());
        self.backward(change);
    }

    fn continued(&mut self, was: &Version, is: &Version) {
        // A built-in type or a field's codec is judged where it is used.
        if is.definition.is_user_type {
            if was.header != is.header {
                let changes = self.reading(was, is);
                self.difference.new_reads_old.extend(changes);
                self.difference.old_reads_new.extend(forward(&was.schema, &is.schema));
            }
            self.meaning(was, is);
        }
        if was.header.id != is.header.id && was.definition.name == is.definition.name {
            self.backward(change(is, Class::Compatible, format!("its ID was {}, is {}", was.header.id, is.header.id)));
        }
        self.serde_layout(was, is);
    }

    fn meaning(&mut self, was: &Version, is: &Version) {
        if self.is_migrated(was, is) {
            return;
        }
        self.defaults(was, is);
        self.discriminants(was, is);
        self.positions(was, is);
    }

    fn reused_ids(&mut self) {
        let (old, new) = (&self.old.lock, &self.new.lock);
        let ids: HashMap<_, _> =
            old.versions().filter(|it| it.definition.is_user_type).map(|it| (it.header.id, it)).collect();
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

    /// Nothing tells a removal beside an addition from a rename, after which old readers get no message that they know.
    fn replaced_without_heir(&mut self) {
        if !self.difference.added.is_empty() {
            self.difference.old_reads_new.extend(self.removed.drain(..));
        }
    }
}

fn has_alias_for(is: &Version, was: &Version) -> bool {
    is.definition.aliases.iter().any(|alias| alias == head(&was.definition.name))
}
