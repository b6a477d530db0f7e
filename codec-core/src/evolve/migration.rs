//! A user's function from a former type to today's, for the changes that the rules cannot make.

use std::any::{Any, TypeId};
use std::sync::Arc;

use crate::Result;
use crate::error::Cause;
use crate::lock::Lineage;
use crate::schema::Schema;
use crate::wire::{Source, Writer};

pub(crate) type Convert = Arc<dyn Fn(Box<dyn Any>) -> Result<Box<dyn Any>> + Send + Sync>;

/// The way from one former type to a registered one, through all the types between them.
#[derive(Clone)]
pub struct Migration {
    /// The Rust name of the former type, without its path.
    pub name: String,
    /// The former type.
    pub rust: TypeId,
    /// Its schema, in which each type has the name that it stands for as an alias.
    pub source: Schema,
    /// The name of the registered type.
    pub target: String,
    /// The former types that it passes through, with its own.
    pub stages: Vec<TypeId>,
    /// Writes a value of the former type.
    pub write_source: fn(&dyn Any, &mut Writer<'_>) -> Result<()>,
    pub(crate) target_rust: TypeId,
    pub(crate) read_source: fn(&mut Source<'_, '_>) -> Result<Box<dyn Any>>,
    pub(crate) functions: Vec<Convert>,
    pub(crate) write_target: fn(&dyn Any, &mut Writer<'_>) -> Result<()>,
}

impl Migration {
    /// Reads a value of the former type, and writes what it has become.
    ///
    /// # Errors
    /// If the value is damaged, a function refuses it, or the result has no encoding.
    pub fn run(&self, input: &mut Source<'_, '_>, out: &mut Writer<'_>) -> Result<()> {
        let old = (self.read_source)(input)?;
        let new = self.functions.iter().try_fold(old, |value, function| function(value)).map_err(|error| {
            error.noting(format_args!("the migration from `{}` refuses the value", self.name)).caused_by(Cause::Refused)
        })?;
        (self.write_target)(&*new, out)
    }
}

/// All the migrations of a registry.
#[derive(Clone, Default)]
pub struct Migrations(pub Vec<Arc<Migration>>);

impl Migrations {
    /// These, with the identities that a lock file gives the members of their former types.
    pub(super) fn identified(&self, lineage: &Lineage) -> Self {
        let identify = |migration: &Arc<Migration>| {
            Arc::new(Migration { source: lineage.as_former(&migration.source), ..Migration::clone(migration) })
        };
        Self(self.0.iter().map(identify).collect())
    }
}
