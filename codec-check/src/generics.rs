//! Generic types that the check cannot guard, because the registry has no instance of them.

use tuplewire_core::generated::LinkedGeneric;
use tuplewire_core::internal::RawRegistry;

use crate::{Check, Report};

/// Only a warning, since a crate may declare a generic type for others to use.
pub fn warn_of_those_without_instance(check: &Check, report: &mut Report) {
    for LinkedGeneric { name, identifier, site, .. } in RawRegistry(&check.registry).generics_without_instance() {
        let name = name.full();
        if !check.excused.contains(name) {
            report.warn(format!(
                "`{name}` ({site}) is generic, and the registry has no instance of it, so the check does not guard it; \
                 add `.register::<{identifier}<..>>()` for each instance that is sent, or `excuse(\"{name}\")`"
            ));
        }
    }
}

/// The names that `excuse` takes for them.
pub fn names(check: &Check) -> impl Iterator<Item = String> {
    RawRegistry(&check.registry).generics_without_instance().into_iter().map(|generic| generic.name.full().to_owned())
}
