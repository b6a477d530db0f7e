//! The check of tuplewire. Depend on the `tuplewire` crate, which re-exports it as `tuplewire::check`.

mod arguments;
mod cases;
mod compare;
mod compatibility;
mod conversions;
mod defaults;
mod fuzz;
mod generate;
mod generics;
mod given;
mod leaves;
mod lock_file;
mod migrations;
mod mode;
mod opaque;
mod report;
mod round_trip;
mod samples;
mod stored;

use std::any::TypeId;
use std::collections::{BTreeSet, HashMap};
use std::fmt::{self, Debug};
use std::path::Path;

pub use compatibility::Compatibility;
pub use fuzz::fuzz;
#[doc(hidden)]
pub use generate::generate_datum;
pub use mode::LockMode;
pub use proptest;
use proptest::strategy::Strategy;
pub use report::{Finding, FindingKind, Report};
use tuplewire_core::Registry;
use tuplewire_core::internal::head;

use crate::given::Given;

/// Round-trips every registered type, and compares the schemas with the lock file at `lock`.
///
/// `TUPLEWIRE_LOCK=update` records compatible changes, and `TUPLEWIRE_LOCK=allow:Person` the others.
///
/// # Panics
/// With every finding. [`Check`] takes samples, and can return the report instead.
#[track_caller]
pub fn assert_registry(registry: &Registry, lock: impl AsRef<Path>) {
    Check::new(registry).assert(lock);
}

/// The check, with what it needs for types whose values it cannot generate.
///
/// ```
/// # use tuplewire_check::{Check, LockMode};
/// # use tuplewire_core::Registry;
/// # let directory = tempfile::tempdir()?;
/// # let lock = directory.path().join("codec.lock");
/// let registry = Registry::builder().register::<(String, u32)>().build()?;
///
/// // Record the schemas, as `TUPLEWIRE_LOCK=update` does. Later runs compare with that record.
/// Check::new(&registry).lock_mode(LockMode::Update).assert(&lock);
/// let report = Check::new(&registry).run(&lock);
/// assert!(report.is_ok(), "{report}");
/// # Ok::<(), std::io::Error>(())
/// ```
#[must_use = "nothing is checked until `assert` or `run`"]
pub struct Check {
    registry: Registry,
    given: HashMap<TypeId, Given>,
    excused: BTreeSet<String>,
    varying: BTreeSet<String>,
    compatibility: Compatibility,
    compatibility_of: Vec<(String, Compatibility)>,
    mode: Option<LockMode>,
}

impl Check {
    /// Starts a check of all the types in `registry`.
    pub fn new(registry: &Registry) -> Self {
        Self {
            registry: registry.clone(),
            given: HashMap::new(),
            excused: BTreeSet::new(),
            varying: BTreeSet::new(),
            compatibility: Compatibility::Backward,
            compatibility_of: Vec::new(),
            mode: None,
        }
    }

    /// Gives the values to try for a hand-written, fallback or converted type, or for the former type of a migration, in
    /// place of generated ones. Those of a derived type serve the fields in it.
    ///
    /// Give every field a value of its own: a lost field that holds its default goes unseen.
    pub fn samples<T: PartialEq + Debug + 'static>(self, samples: impl IntoIterator<Item = T>) -> Self {
        self.give::<T>(|given| given.add_comparable(samples))
    }

    /// As [`samples`](Self::samples), from a proptest strategy.
    pub fn strategy<T: PartialEq + Debug + 'static>(self, strategy: impl Strategy<Value = T> + 'static) -> Self {
        self.give::<T>(|given| given.set_strategy(strategy))
    }

    /// As [`samples`](Self::samples), for a fallback type without `PartialEq` or `Debug`. Its values
    /// are compared by what they tell serde.
    pub fn serde_samples<T: 'static>(self, samples: impl IntoIterator<Item = T>) -> Self {
        self.give::<T>(|given| given.add(samples))
    }

    fn give<T: 'static>(mut self, add: impl FnOnce(&mut Given)) -> Self {
        add(self.given.entry(TypeId::of::<T>()).or_insert_with(Given::new::<T>));
        self
    }

    /// Lets the type of this name go without round trips. The lock file still guards its schema.
    pub fn excuse(mut self, type_name: impl Into<String>) -> Self {
        self.excused.insert(type_name.into());
        self
    }

    /// Says that the default of a field, such as `"Order.received"`, is not a constant, so that its value is not guarded.
    pub fn varying_default(mut self, path: impl Into<String>) -> Self {
        self.varying.insert(path.into());
        self
    }

    fn is_excused(&self, name: &str) -> bool {
        self.excused.contains(name) || self.excused.contains(head(name))
    }

    fn is_varying(&self, path: &str) -> bool {
        self.varying.contains(path)
    }

    /// Sets what is demanded of every type's changes. The default is [`Compatibility::Backward`].
    pub fn compatibility(self, compatibility: Compatibility) -> Self {
        Self { compatibility, ..self }
    }

    /// Sets what is demanded of the type of this name. The types that it holds must meet that too.
    pub fn compatibility_of(mut self, type_name: impl Into<String>, compatibility: Compatibility) -> Self {
        self.compatibility_of.push((type_name.into(), compatibility));
        self
    }

    /// Uses this mode, whatever `TUPLEWIRE_LOCK` says.
    pub fn lock_mode(self, mode: LockMode) -> Self {
        Self { mode: Some(mode), ..self }
    }

    /// Runs the check, and returns all that it finds.
    pub fn run(&self, lock: impl AsRef<Path>) -> Report {
        let mut report = Report::default();
        let evidence = round_trip::all(self, &mut report);
        generics::warn_of_those_without_instance(self, &mut report);
        let mode = self.mode.clone().map_or_else(|| std::env::var(mode::VARIABLE).unwrap_or_default().parse(), Ok);
        let outcome = mode
            .map_err(|why| why.to_string())
            .and_then(|mode| lock_file::guard(self, &evidence, lock.as_ref(), &mode, &mut report));
        report.findings.extend(outcome.err().map(|why| Finding::new(FindingKind::Lock, "", "", why)));
        report
    }

    /// Runs the check.
    ///
    /// # Panics
    /// With every finding.
    #[track_caller]
    pub fn assert(&self, lock: impl AsRef<Path>) {
        let report = self.run(lock);
        assert!(report.is_ok(), "{report}");
    }
}

impl Debug for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Check").field("excused", &self.excused).finish_non_exhaustive()
    }
}
