//! The choices of one registry that reach into every nested value.

use std::any::{Any, TypeId};
use std::collections::{BTreeMap, HashSet};
use std::mem;
use std::sync::Weak;
use std::sync::atomic::{AtomicU64, Ordering};

use super::tail::Tail;
use super::{Override, Rules, Source, Writer};
use crate::limits::Budget;
use crate::table::Table;
use crate::{Limits, Result};

pub(crate) struct Policy {
    pub limits: Limits,
    pub strict: bool,
    /// The registry that owns it, where a `Value` field finds its type.
    pub registry: Weak<dyn Any + Send + Sync>,
    /// What the former types of migrations reach. Strict mode lets the fallback read those.
    pub former: HashSet<TypeId>,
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
        let registry = Weak::<()>::new();
        Self {
            limits,
            strict,
            registry,
            former: HashSet::new(),
            excused,
            overrides,
            has_overrides,
            fallback_uses: Table::new(0),
        }
    }

    #[inline(always)]
    pub fn rules(&self) -> Rules<'_> {
        Rules { limits: self.limits, policy: Some(self), overridden: self.has_overrides }
    }

    pub fn excuses(&self, rust: TypeId) -> bool {
        self.excused.contains(&rust)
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

// Every derived type has these calls. They hand over only what changes, which keeps them short, and lets the rest of
// the writer or source stay in registers.

impl Writer<'_> {
    /// `None` unless the value's type is overridden.
    #[inline(always)]
    pub(crate) fn by_override(&mut self, value: &dyn Any) -> Option<Result<()>> {
        #[inline(never)]
        fn write<'r>(
            state: &mut (Tail<'r>, Budget),
            policy: &'r Policy,
            size: usize,
            value: &dyn Any,
        ) -> Option<Result<()>> {
            let codec = &policy.overrides.get(value.type_id())?.codec;
            let rules = Rules { limits: policy.limits.max_size(size), ..policy.rules() };
            let mut out = Writer { tail: mem::take(&mut state.0), budget: state.1, rules };
            let outcome = codec.write(value, &mut out);
            *state = (out.tail, out.budget);
            Some(outcome)
        }
        let policy = self.rules.policy?;
        let mut state = (mem::take(&mut self.tail), self.budget);
        let outcome = write(&mut state, policy, self.rules.limits.size, value);
        (self.tail, self.budget) = state;
        outcome
    }
}

impl Source<'_, '_> {
    /// `None` unless `T` is overridden.
    #[inline(always)]
    pub(crate) fn by_override<T: 'static>(&mut self) -> Option<Result<T>> {
        #[inline(never)]
        fn read<'r>(state: &mut (&'r [u8], Budget), policy: &'r Policy, rust: &TypeId, slot: &mut dyn Any) {
            let Some(chosen) = policy.overrides.get(*rust) else { return };
            let mut input = Source::new(state.0, policy.rules());
            input.budget = state.1;
            chosen.codec.read(&mut input, slot);
            *state = (input.rest, input.budget);
        }
        let mut state = (self.rest, self.budget);
        let mut slot = None;
        read(&mut state, self.rules.policy?, &const { TypeId::of::<T>() }, &mut slot);
        (self.rest, self.budget) = state;
        slot
    }
}
