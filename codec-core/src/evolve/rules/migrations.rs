//! Chooses between the rules and a migration, for one of the writer's shapes and one of the reader's types.
//!
//! Each candidate is resolved in a trial, which lists where it would lose data or refuse values. The rules win unless a
//! migration's harms are a strict subset of theirs. Among migrations, the fewest harms win, and then the fewest
//! changes.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use super::{Age, Place, Resolver};
use crate::btree::CollectBTree;
use crate::evolve::plan::Step;
use crate::evolve::{Change, Class, Losses, Migration, Migrations, Topic};
use crate::schema::{Definition, Schema, Shape};

/// A reader's migrations, and which of them have been chosen.
pub(super) struct Selection<'s> {
    migrations: &'s Migrations,
    reader: &'s Schema,
    /// The position of the migration, by the writer's shape and the reader's. While a choice is tried it is here too, so
    /// that a type which holds itself is read in one way throughout.
    chosen: RefCell<HashMap<(Shape, Shape), Option<usize>>>,
}

impl<'s> Selection<'s> {
    pub fn new(migrations: &'s Migrations, reader: &'s Schema) -> Self {
        Self { migrations, reader, chosen: RefCell::default() }
    }

    /// Whether `schema` is that of a migration's former type.
    pub fn is_former(&self, schema: &Schema) -> bool {
        !std::ptr::eq(schema, self.reader)
    }

    /// The positions of the migrations to a shape in `schema`. A former type may have the name of today's.
    fn leading_to(&self, shape: &Shape, schema: &Schema) -> Vec<usize> {
        let Shape::Named(name) = shape else { return Vec::new() };
        let rust = || schema.definition(name).binding.as_ref().map(|binding| binding.rust);
        let leads_there =
            |it: &Migration| it.target == *name && (!self.is_former(schema) || rust() == Some(it.target_rust));
        self.migrations.0.iter().enumerate().filter(|(_, it)| leads_there(it)).map(|(position, _)| position).collect()
    }
}

/// One of the writer's shapes on its way to a type of the reader, by a migration.
#[derive(Clone, Copy)]
pub(super) struct Migrating<'s> {
    old: &'s Shape,
    pub target: &'s Definition,
}

/// How well one way reads a value.
struct Fit {
    /// Where it loses data or refuses values.
    harms: BTreeSet<(String, Class, Topic)>,
    changes: usize,
}

impl Fit {
    /// Whether it does less harm than `other`, and none of its own.
    fn improves_on(&self, other: &Self) -> bool {
        self.harms.len() < other.harms.len() && self.harms.is_subset(&other.harms)
    }
}

impl<'s> Resolver<'s> {
    /// `None` unless a migration is the way to read `old` as `new`.
    pub(super) fn migration(&mut self, old: &'s Shape, new: &'s Shape, place: &Place) -> Option<Step> {
        let Shape::Named(name) = new else { return None };
        let migrating = Migrating { old, target: self.reader.definition(name) };
        let migration = self.choose(migrating, new, place)?;
        let to_former = Box::new(self.step_to_former(migrating, migration, place)?);
        let place =
            if self.is_one_type(old, new) { self.place(&old.to_string(), &migration.target) } else { place.clone() };
        let what = format!("migrated by way of `{}`", migration.name);
        self.note(&place, Class::Compatible, Topic::Migration, what, None);
        self.migrated.extend(&migration.stages);
        Some(Step::Migrate(to_former, migration.clone()))
    }

    fn step_to_former(&mut self, migrating: Migrating<'s>, migration: &'s Migration, place: &Place) -> Option<Step> {
        let reader = std::mem::replace(&mut self.reader, &migration.source);
        self.migrating.push(migrating);
        let step = self.by_kind(migrating.old, &migration.source.root, place);
        self.migrating.pop();
        self.reader = reader;
        step
    }

    /// The rules come first. A migration takes the place of a reading that loses data only if it loses less.
    fn choose(&self, migrating: Migrating<'s>, new: &'s Shape, place: &Place) -> Option<&'s Arc<Migration>> {
        let (old, Selection { migrations: Migrations(all), chosen, .. }) = (migrating.old, self.selection);
        let candidates = self.selection.leading_to(new, self.reader);
        if candidates.is_empty() || !self.may_migrate(migrating, new) {
            return None;
        }
        let key = (old.clone(), new.clone());
        if let Some(choice) = chosen.borrow().get(&key) {
            return choice.map(|position| &all[position]);
        }
        let attempt = |choice: Option<usize>| {
            chosen.borrow_mut().insert(key.clone(), choice);
            self.fit(migrating, new, choice.map(|position| &*all[position]), place)
        };
        let direct = if self.is_one_type(old, new) { attempt(None) } else { None };
        if direct.as_ref().is_some_and(|direct| direct.harms.is_empty()) {
            chosen.borrow_mut().insert(key, None);
            return None;
        }
        let choice = candidates
            .into_iter()
            .filter_map(|position| Some((attempt(Some(position))?, position)))
            .filter(|(fit, _)| direct.as_ref().is_none_or(|direct| fit.improves_on(direct)))
            .min_by_key(|(fit, position)| (fit.harms.len(), fit.changes, *position))
            .map(|(_, position)| position);
        chosen.borrow_mut().insert(key, choice);
        choice.map(|position| &all[position])
    }

    fn may_migrate(&self, Migrating { old, target }: Migrating<'s>, new: &Shape) -> bool {
        // A former type such as `Option<Address>` leads back to the type that it migrates to.
        let is_under_way = self.migrating.iter().any(|open| open.old == old && open.target.name == target.name);
        // A migration from `u64` must not apply to the number inside a newtype such as `Metres`.
        let is_bare_content = self.is_taking_off_newtype() && !self.is_one_type(old, new);
        self.age != Age::Older && !is_under_way && !is_bare_content
    }

    /// How well the value is read by `migration`, or by the rules alone. `None` if it is not read.
    fn fit(
        &self,
        migrating: Migrating<'s>,
        new: &'s Shape,
        migration: Option<&'s Migration>,
        place: &Place,
    ) -> Option<Fit> {
        let losses = Losses::unreported();
        let mut trial = Resolver::new(self.writer, self.reader, self.age, &losses, self.selection);
        trial.migrating.clone_from(&self.migrating);
        let root = match migration {
            Some(migration) => trial.step_to_former(migrating, migration, place),
            None => trial.by_kind(migrating.old, new, place),
        }?;
        trial.migrating.clear();
        let changes = trial.finish(root).changes;
        let harmful = changes.iter().filter(|change| change.class != Class::Compatible);
        let harms = harmful.map(|change| (change.origin.clone(), change.class, change.topic)).collect_btree();
        (!changes.iter().any(Change::refuses_all)).then_some(Fit { harms, changes: changes.len() })
    }
}
