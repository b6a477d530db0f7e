//! What today's types make of a stored version, with the help of their migrations.

use std::collections::BTreeSet;

use super::{Comparison, backward, change};
use crate::btree::CollectBTree;
use crate::evolve::rules::{Age, Resolution, resolve_with};
use crate::evolve::{Change, Class, Losses, Topic};
use crate::lock::Version;
use crate::schema::Schema;

impl Comparison<'_> {
    /// What `is` meets in the messages of `stored`. If that takes a migration, the next lock file is to say so.
    pub(super) fn reading(&mut self, stored: &Version, is: &Version) -> Vec<Change> {
        let changes = self.changes_of_version(stored, is);
        if changes.iter().any(|change| change.topic == Topic::Migration) && !changes.iter().any(Change::refuses_all) {
            let losses = changes.iter().filter(|change| change.class != Class::Compatible);
            self.difference.succession.migrated.insert(stored.header, losses.map(|it| it.path.clone()).collect_btree());
        }
        let needed = self.resolution(&stored.schema, &is.schema).into_iter().flat_map(|resolution| resolution.migrated);
        self.difference.needed_migrations.extend(needed);
        changes
    }

    /// Whether a migration takes over the whole of `stored`, so that its members say nothing about those of `is`.
    pub(super) fn is_migrated(&self, stored: &Version, is: &Version) -> bool {
        let is_whole = |change: &Change| change.topic == Topic::Migration && change.path == is.definition.name;
        self.may_migrate(stored) && self.changes_of_version(stored, is).iter().any(is_whole)
    }

    fn may_migrate(&self, stored: &Version) -> bool {
        self.migrations.as_ref().map_or_else(|| self.recorded(stored).is_some(), |migrations| !migrations.0.is_empty())
    }

    pub(super) fn changes(&self, old: &Schema, new: &Schema) -> Vec<Change> {
        self.resolution(old, new).map_or_else(|| backward(old, new), |resolution| resolution.changes)
    }

    /// `None` if there are no migrations at hand.
    fn resolution(&self, old: &Schema, new: &Schema) -> Option<Resolution> {
        let migrations = self.migrations.as_ref().filter(|migrations| !migrations.0.is_empty())?;
        Some(resolve_with(old, new, Age::Newer, &Losses::default(), migrations))
    }

    fn changes_of_version(&self, stored: &Version, is: &Version) -> Vec<Change> {
        let Some(losses) = self.recorded(stored).filter(|_| self.migrations.is_none()) else {
            return self.changes(&stored.schema, &is.schema);
        };
        let lost = losses
            .iter()
            .map(|path| Change { path: path.clone(), ..change(is, Class::Lossy, "its migration loses this") });
        lost.chain([change(is, Class::Compatible, "migrated").about(Topic::Migration)]).collect()
    }

    fn recorded(&self, stored: &Version) -> Option<&BTreeSet<String>> {
        self.new.lock.version(&stored.definition.name, stored.header)?.migrated.as_ref()
    }
}
