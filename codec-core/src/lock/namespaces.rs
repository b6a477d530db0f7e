//! Which type keeps the messages of a plain name, where several have moved from that name into namespaces.

use std::sync::Arc;

use super::{Lineage, Version};
use crate::names::head;
use crate::namespace::is_in_namespace;
use crate::schema::{Definition, Schema};

impl Definition {
    /// Whether it is the type of this name in a namespace, and says by an alias that it had the name without one.
    pub(crate) fn has_moved_from(&self, plain: &str) -> bool {
        is_in_namespace(head(&self.name), plain) && self.aliases.iter().any(|alias| alias == plain)
    }
}

impl Lineage {
    /// Whether only an alias links the versions under `name` to `definition`, and that alias is for another file.
    ///
    /// Each crate's `Created` has the alias `Created`. This file's belongs to the one that it recorded first.
    pub(super) fn is_of_another_namespace(&self, name: &str, definition: &Definition) -> bool {
        let mut listed = self.lock.types[name].all().map(|version| &version.definition);
        self.came_later(definition, head(name)) || listed.any(|listed| self.came_later(listed, head(&definition.name)))
    }

    /// Whether `definition` has moved from the name `plain`, after another type had.
    fn came_later(&self, definition: &Definition, plain: &str) -> bool {
        if !definition.has_moved_from(plain) {
            return false;
        }
        let moved = self.known_as(plain).filter(|version| version.definition.has_moved_from(plain));
        let is_other = |version: &Version| definition.known_as().all(|own| own != head(&version.definition.name));
        moved.map(|version| (version.releases.first(), is_other(version))).min().is_some_and(|(_, is_other)| is_other)
    }
}

/// Whether `writer` holds a type that went on in another namespace than its namesakes in `reader`.
pub(crate) fn crosses_namespaces(lineages: &[Arc<Lineage>], writer: &Schema, reader: &Schema) -> bool {
    writer.definitions().any(|written| {
        let plain = head(&written.name);
        let namesakes = reader.definitions().filter(|definition| definition.has_moved_from(plain));
        let verdicts = namesakes.flat_map(|namesake| {
            let recording = lineages.iter().filter(|lineage| lineage.recorded(written, writer).is_some());
            recording.map(|lineage| lineage.came_later(namesake, plain))
        });
        verdicts.reduce(|all, next| all && next).unwrap_or(false)
    })
}
