//! The choices of one registry that reach into every nested value.

use std::any::TypeId;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::atomic::{AtomicU64, Ordering};

use super::Table;
use super::overrides::Override;
use crate::Result;
use crate::wire::{Source, Writer};

pub(crate) struct Policy {
    pub strict: bool,
    excused: HashSet<TypeId>,
    new_names: HashMap<TypeId, String>,
    overrides: Table<TypeId, Override>,
    fallback_uses: Table<TypeId, (String, AtomicU64)>,
}

impl Policy {
    pub fn new(
        strict: bool,
        excused: HashSet<TypeId>,
        new_names: HashMap<TypeId, String>,
        chosen: &[Override],
    ) -> Self {
        let overrides = Table::new(chosen.len());
        for codec in chosen {
            overrides.get_or_insert(codec.rust(), || codec.clone());
        }
        Self { strict, excused, new_names, overrides, fallback_uses: Table::new(0) }
    }

    pub fn excuses(&self, rust: TypeId) -> bool {
        self.excused.contains(&rust)
    }

    pub fn new_name_of(&self, rust: TypeId) -> Option<&str> {
        self.new_names.get(&rust).map(String::as_str)
    }

    #[inline]
    pub fn override_of(&self, rust: TypeId) -> Option<&Override> {
        self.overrides.get(rust)
    }

    #[inline(never)]
    pub fn write_override<T>(&self, value: &T, out: &mut Writer<'_>) -> Option<Result<()>> {
        self.override_of(typeid::of::<T>())?.write(value, out)
    }

    #[inline(never)]
    pub fn read_override<T>(&self, input: &mut Source<'_, '_>) -> Option<Result<T>> {
        self.override_of(typeid::of::<T>())?.read(input)
    }

    pub fn count_fallback(&self, rust: TypeId, name: impl FnOnce() -> String) {
        self.fallback_uses.get_or_insert(rust, || (name(), AtomicU64::new(0))).1.fetch_add(1, Ordering::Relaxed);
    }

    pub fn fallback_uses(&self) -> BTreeMap<String, u64> {
        let mut uses = BTreeMap::new();
        for (name, count) in self.fallback_uses.values() {
            *uses.entry(name.clone()).or_default() += count.load(Ordering::Relaxed);
        }
        uses
    }
}
