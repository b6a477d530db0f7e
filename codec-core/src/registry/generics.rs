//! Generic types, which `linked()` cannot register, and whether a registry has an instance of each.

use super::linked::crate_of;
use super::{RawRegistry, markers};
use crate::names::head;
use crate::namespace::TypeName;
use crate::schema::Definition;

/// A derived type with type or const parameters.
pub struct LinkedGeneric {
    /// Its name, without type arguments.
    pub name: TypeName,
    /// Its name in Rust.
    pub identifier: &'static str,
    /// Its file and line.
    pub site: &'static str,
    /// Whether it has a lifetime, and so may be a view of an owned type with the same name.
    pub borrows: bool,
}

inventory::collect!(LinkedGeneric);

impl LinkedGeneric {
    pub(super) fn of_crates(wanted: impl Fn(&str) -> bool) -> impl Iterator<Item = &'static Self> {
        inventory::iter::<Self>.into_iter().filter(move |generic| wanted(crate_of(generic.name.home.module)))
    }

    /// Whether the definition is an instance, or carries one by a field's codec.
    fn occurs_in(&self, definition: &Definition) -> bool {
        let Some(binding) = &definition.binding else { return false };
        let is_own = |path: &str| match path.rsplit_once("::") {
            // A module's path lacks the function that a type may be declared in.
            Some((outer, last)) => {
                last == self.identifier && (outer == self.name.home.module || binding.site == self.site)
            }
            None => false,
        };
        markers::paths(binding.rust_name).any(is_own) || (self.borrows && head(&definition.name) == self.name.full())
    }
}

impl RawRegistry<'_> {
    /// The generic types of the linked crates that the registry and its former types have no instance of, by name.
    pub fn generics_without_instance(self) -> Vec<&'static LinkedGeneric> {
        let shared = &self.0.0;
        let mut generics = shared.generics.clone();
        let former = || self.migrations().0.iter().flat_map(|migration| migration.source.definitions());
        generics.retain(|generic| {
            let name = generic.name.full();
            !shared.transparent.keys().any(|known| head(known) == name)
                && !shared.definitions.values().chain(former()).any(|definition| generic.occurs_in(definition))
        });
        generics.sort_by_key(|generic| (generic.name.full(), generic.site));
        generics.dedup_by_key(|generic| (generic.name.full(), generic.site));
        generics
    }
}
