//! Which types of two lock files have their identities in common: a type under all its names, with all its instances.

use std::collections::{HashMap, HashSet};

use crate::lock::Lock;
use crate::names::head;
use crate::namespace::is_in_namespace;

/// Numbers the families.
pub(super) struct Families<'a> {
    /// By the name of a type without its arguments.
    numbers: HashMap<&'a str, usize>,
}

impl<'a> Families<'a> {
    pub fn new(ours: &'a Lock, theirs: &'a Lock) -> Self {
        let names = || ours.types.keys().chain(theirs.types.keys()).map(|name| head(name));
        let mut relatives: HashMap<_, Vec<_>> = names().map(|name| (name, Vec::new())).collect();
        let mut moved = HashSet::new();
        for lock in [ours, theirs] {
            let mut oldest_first: Vec<_> = lock.versions().collect();
            oldest_first.sort_by_key(|version| version.releases.first());
            for definition in oldest_first.into_iter().map(|version| &version.definition) {
                let name = head(&definition.name);
                for alias in definition.aliases.iter().map(String::as_str) {
                    // A plain name belongs to the first type that moved from it into a namespace.
                    if relatives.contains_key(alias) && (!is_in_namespace(name, alias) || moved.insert(alias)) {
                        relatives.entry(name).or_default().push(alias);
                        relatives.entry(alias).or_default().push(name);
                    }
                }
            }
        }

        let mut numbers = HashMap::new();
        for (number, first) in names().enumerate() {
            let mut open = vec![first];
            while let Some(name) = open.pop() {
                if let Some(found) = relatives.remove(name) {
                    numbers.insert(name, number);
                    open.extend(found);
                }
            }
        }
        Self { numbers }
    }

    /// `None` if neither file has the type.
    pub fn of(&self, type_name: &str) -> Option<usize> {
        self.numbers.get(head(type_name)).copied()
    }
}
