//! The choices of one registry that reach into every nested value.

use std::any::{Any, TypeId};
use std::collections::{BTreeMap, HashSet};
use std::sync::atomic::{AtomicU64, Ordering};

use super::{Override, Rules, Source, Writer};
use crate::table::Table;
use crate::{Limits, Result};

pub(crate) struct Policy {
    pub limits: Limits,
    pub strict: bool,
    excused: HashSet<TypeId>,
    overrides: Table<TypeId, Override>,
    has_overrides: bool,
    fallback_uses: Table<TypeId, (String, AtomicU64)>,
}

impl Policy {
    pub fn new(limits: Limits, strict: bool, excused: HashSet<TypeId>, chosen: Vec<Override>) -> Self {
        let has_overrides = !chosen.is_empty();
        let overrides = Table::new(chosen.len());
        for codec in chosen {
            overrides.get_or_insert(codec.rust(), || codec);
        }
        Self { limits, strict, excused, overrides, has_overrides, fallback_uses: Table::new(0) }
    }

    #[inline(always)]
    pub fn rules(&self) -> Rules<'_> {
        Rules { limits: self.limits, policy: Some(self), overridden: self.has_overrides }
    }

    pub fn excuses(&self, rust: TypeId) -> bool {
        self.excused.contains(&rust)
    }

    /// `None` unless the value's type is overridden.
    #[inline(never)]
    pub fn write_override(&self, value: &dyn Any, out: &mut Writer<'_>) -> Option<Result<()>> {
        Some(self.overrides.get(value.type_id())?.codec.write(value, out))
    }

    /// `None` unless `T` is overridden.
    #[inline(never)]
    pub fn read_override<T: 'static>(&self, input: &mut Source<'_, '_>) -> Option<Result<T>> {
        let mut slot: Option<Result<T>> = None;
        self.overrides.get(TypeId::of::<T>())?.codec.read(input, &mut slot);
        slot
    }

    #[inline(never)]
    pub fn write_generic_override<T>(&self, value: &T, out: &mut Writer<'_>) -> Option<Result<()>> {
        self.overrides.get(typeid::of::<T>())?.write_generic(value, out)
    }

    #[inline(never)]
    pub fn read_generic_override<T>(&self, input: &mut Source<'_, '_>) -> Option<Result<T>> {
        self.overrides.get(typeid::of::<T>())?.read_generic(input)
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
