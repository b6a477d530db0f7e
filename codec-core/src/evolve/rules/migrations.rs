//! Chooses between the rules and a migration, for one of the writer's shapes and one of the reader's types.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Arc;

use super::{Age, Place, Resolver};
use crate::evolve::plan::Step;
use crate::evolve::{Change, Class, Losses, Migration, Migrations, Topic};
use crate::schema::{Schema, Shape};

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
        let rust = || schema.definition(name).local.as_ref().map(|local| local.rust);
        let leads_there =
            |it: &Migration| it.target == *name && (!self.is_former(schema) || rust() == Some(it.target_rust));
        self.migrations.0.iter().enumerate().filter(|(_, it)| leads_there(it)).map(|(position, _)| position).collect()
    }
}

/// How well one way reads a value. Less is better.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Fit {
    harmful_changes: usize,
    changes: usize,
}

impl<'s> Resolver<'s> {
    /// `None` unless a migration is the way to read `old` as `new`.
    pub(super) fn migration(&mut self, old: &'s Shape, new: &'s Shape, place: &Place) -> Option<Step> {
        let migration = self.choose(old, new, place)?;
        let reader = std::mem::replace(&mut self.reader, &migration.source);
        let to_former = self.step(old, &migration.source.root, place);
        self.reader = reader;
        let to_former = Box::new(to_former?);
        let place =
            if self.is_one_type(old, new) { self.place(&old.to_string(), &migration.target) } else { place.clone() };
        let what = format!("migrated by way of `{}`", migration.name);
        self.note(&place, Class::Compatible, Topic::Migration, what, None);
        self.migrated.extend(&migration.stages);
        Some(Step::Migrate(to_former, migration.clone()))
    }

    /// The rules come first. A migration takes the place of a reading that loses data only if it loses none itself.
    fn choose(&self, old: &'s Shape, new: &'s Shape, place: &Place) -> Option<&'s Arc<Migration>> {
        let Selection { migrations: Migrations(all), chosen, .. } = self.selection;
        let candidates = self.selection.leading_to(new, self.reader);
        if candidates.is_empty() || self.age == Age::Older {
            return None;
        }
        let key = (old.clone(), new.clone());
        if let Some(choice) = chosen.borrow().get(&key) {
            return choice.map(|position| &all[position]);
        }
        let attempt = |choice, reader, new| {
            chosen.borrow_mut().insert(key.clone(), choice);
            self.fit(old, reader, new, place)
        };
        let direct = self.is_one_type(old, new).then(|| attempt(None, self.reader, new)).flatten();
        let choice = candidates
            .into_iter()
            .filter(|_| direct.is_none_or(|direct| direct.harmful_changes > 0))
            .filter_map(|position| {
                Some((attempt(Some(position), &all[position].source, &all[position].source.root)?, position))
            })
            .filter(|(fit, _)| direct.is_none() || fit.harmful_changes == 0)
            .min()
            .map(|(_, position)| position);
        chosen.borrow_mut().insert(key, choice);
        choice.map(|position| &all[position])
    }

    /// `None` if `new`, a shape in `reader`, cannot read `old` by the rules.
    fn fit(&self, old: &'s Shape, reader: &'s Schema, new: &'s Shape, place: &Place) -> Option<Fit> {
        let losses = Losses::unreported();
        let mut trial = Resolver::new(self.writer, reader, self.age, &losses, self.selection);
        let root = trial.by_kind(old, new, place)?;
        let changes = trial.finish(root).changes;
        let harmful_changes = changes.iter().filter(|change| change.class != Class::Compatible).count();
        (!changes.iter().any(Change::refuses_all)).then_some(Fit { harmful_changes, changes: changes.len() })
    }
}
