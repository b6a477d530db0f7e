//! Choosing what a registry holds.

use std::any::TypeId;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::fmt;
use std::panic::Location;
use std::path::Path;

use super::by_name::{Directory, Found, NotFound};
use super::linked::{LinkedCodec, LinkedType, crate_of};
use super::migrations::{Stage, Stages};
use super::store::Store;
use super::{Entry, untyped};
use super::{LinkedGeneric, Registry, SchemaStore, assemble};
use crate::codec::{Choices, ChosenCodec, Comparers, Root};
use crate::evolve::History;
use crate::lock::Lock;
use crate::names::{check_name, nearest};
use crate::runtime::is_runtime_crate;
use crate::schema::ErasedOps;
use crate::wire::Policy;
use crate::{CodecFor, Decode, DecodeOwned, Error, ErrorKind, Limits, Result, warn_at_start};

/// Says what a [`Registry`] holds. The order of the calls makes no difference.
///
/// ```
/// # use tuplewire_core as tuplewire;
/// use tuplewire::{Limits, Registry};
///
/// let registry = Registry::builder()
///     .register::<Vec<String>>()
///     .limits(Limits::new().max_size(1 << 20))
///     .strict()
///     .build()?;
/// let message = registry.encode(&vec!["word".to_owned()])?;
/// assert!(registry.decode_any(&message)?.is::<Vec<String>>());
/// # Ok::<(), tuplewire::Error>(())
/// ```
#[derive(Default)]
#[must_use]
pub struct RegistryBuilder {
    roots: Vec<Root>,
    /// From `linked`. They give way to a migration that has them as former types.
    linked_roots: Vec<Root>,
    migrations: Vec<Stage>,
    overrides: Vec<ChosenCodec>,
    /// From `fallback!`. They give way to a codec that was chosen outright.
    linked_overrides: Vec<ChosenCodec>,
    named: Vec<(String, Option<String>)>,
    generics: Vec<&'static LinkedGeneric>,
    skip_missing: bool,
    new_names: HashMap<TypeId, String>,
    strict: bool,
    excused: HashSet<TypeId>,
    limits: Limits,
    history: Vec<Lock>,
    untyped: Vec<Entry>,
    store: Option<Store>,
    problems: Vec<Error>,
}

impl RegistryBuilder {
    /// Registers every derived type without type parameters, and every `fallback!` type, in the binary.
    ///
    /// It leaves out what only the former type of a [migration](Self::migration) reaches. The linker drops a crate that nothing names: `use that_crate as _;` keeps it.
    pub fn linked(self) -> Self {
        self.linked_where(|krate| !is_runtime_crate(krate))
    }

    /// As [`linked`](Self::linked), for the types of these crates only.
    pub fn linked_from(mut self, crates: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let types = inventory::iter::<LinkedType>.into_iter().map(|linked| linked.module);
        let codecs = inventory::iter::<LinkedCodec>.into_iter().map(|linked| linked.module);
        let known: HashSet<_> = types.chain(codecs).map(crate_of).collect();
        for wanted in crates {
            let wanted = wanted.as_ref().replace('-', "_");
            if !known.contains(&*wanted) {
                self = self.with_problem(format!(
                    "no type of a crate `{wanted}` is linked into this binary; add `use {wanted} as _;`, \
                     or check the name against the nearest: {}",
                    nearest(&wanted, known.iter().copied().filter(|krate| !is_runtime_crate(krate))),
                ));
            }
            self = self.linked_where(|krate| krate == wanted);
        }
        self
    }

    fn linked_where(mut self, wanted: impl Fn(&str) -> bool) -> Self {
        let types = inventory::iter::<LinkedType>.into_iter().filter(|linked| wanted(crate_of(linked.module)));
        self.linked_roots.extend(types.map(|linked| linked.root));
        self.generics.extend(LinkedGeneric::of_crates(&wanted));
        let codecs = inventory::iter::<LinkedCodec>.into_iter().filter(|linked| wanted(crate_of(linked.module)));
        self.linked_overrides.extend(codecs.filter(|linked| linked.automatic).filter_map(LinkedCodec::to_override));
        self
    }

    /// Registers `T` and the types nested in it.
    pub fn register<T: Decode<'static> + Send + 'static>(mut self) -> Self {
        self.roots.push(Root::of::<T>());
        self
    }

    /// As [`register`](Self::register), for a type that is not `Send` and so cannot be a
    /// [`Value`](crate::Value).
    pub fn register_unsendable<T: Decode<'static> + 'static>(mut self) -> Self {
        self.roots.push(Root::with::<T>(ErasedOps::recode::<T>()));
        self
    }

    /// Registers a derived `T` under another name, and the ID of that name, in this registry alone.
    pub fn register_as<T: Decode<'static> + Send + 'static>(self, name: impl Into<String>) -> Self {
        self.register::<T>().renamed::<T>(name.into())
    }

    /// As [`register_with`](Self::register_with), under this name. A foreign type otherwise has its Rust name.
    #[track_caller]
    pub fn register_with_as<T: Send + 'static, C: CodecFor<T>>(self, name: impl Into<String>) -> Self {
        self.register_with::<T, C>().renamed::<T>(name.into())
    }

    fn renamed<T: 'static>(mut self, name: String) -> Self {
        if let Err(problem) = check_name(&name) {
            return self.with_problem(problem);
        }
        match self.new_names.insert(TypeId::of::<T>(), name.clone()) {
            Some(other) if other != name => self
                .with_problem(format!("`{}` is registered as both `{other}` and `{name}`", std::any::type_name::<T>())),
            _ => self,
        }
    }

    /// Registers `T` with the codec `C`, which then writes every `T`, wherever it is nested.
    ///
    /// A field that names its own codec, by `#[codec(with = ..)]` or `#[codec(serde)]`, keeps that codec, and so does
    /// a `T` inside a type that serde writes. [`build`](Self::build) warns of a `#[codec(serde)]` field of type `T`.
    #[track_caller]
    pub fn register_with<T: Send + 'static, C: CodecFor<T>>(mut self) -> Self {
        let caller = Location::caller();
        self.overrides.push(ChosenCodec::new::<T, C>(format!("{}:{}", caller.file(), caller.line()), Comparers::NONE));
        self
    }

    /// Registers a linked type by name, with the linked codec of the name `codec` if one is given.
    ///
    /// A name is matched in full, or else by its last dotted segment.
    pub fn register_named(mut self, type_name: &str, codec: Option<&str>) -> Self {
        self.named.push((type_name.to_owned(), codec.map(str::to_owned)));
        self
    }

    /// Makes an unknown name in [`register_named`](Self::register_named) a warning, not an error.
    pub fn skip_missing(mut self) -> Self {
        self.skip_missing = true;
        self
    }

    /// Forbids the serde fallback: [`build`](Self::build) fails with every path that reaches it.
    pub fn strict(mut self) -> Self {
        self.strict = true;
        self
    }

    /// Lets `T` use the serde fallback, in strict mode too, and without a warning.
    pub fn allow_fallback<T: 'static>(mut self) -> Self {
        self.excused.insert(TypeId::of::<T>());
        self
    }

    /// Replaces the default limits.
    pub fn limits(mut self, limits: Limits) -> Self {
        self.limits = limits;
        self
    }

    /// Learns other versions of the types from the text of a lock file, to read their messages.
    pub fn history(self, lock: &str) -> Self {
        self.with_history(lock.parse())
    }

    /// As [`history`](Self::history), from a file that is read now. It may be newer than the binary.
    pub fn history_file(self, path: impl AsRef<Path>) -> Self {
        self.with_history(Lock::read(path.as_ref()))
    }

    /// As [`history`](Self::history), and registers the file's current types for a reader in another language.
    #[doc(hidden)]
    pub fn untyped(mut self, lock: Lock) -> Self {
        self.untyped.extend(untyped::entries(&lock));
        self.with_history(Ok(lock))
    }

    /// Shares schemas with other programs through a store.
    ///
    /// The registry puts a type's schema there before it hands out the first message of that type, and asks the store
    /// when it meets a header that it does not know.
    pub fn schema_store(mut self, store: impl SchemaStore) -> Self {
        match self.store.replace(Store::new(store)) {
            Some(_) => self.with_problem("there are two calls of `schema_store`; a registry has one store".to_owned()),
            None => self,
        }
    }

    /// Reads the stored versions of `New` that the rules of evolution cannot read whole, and that `Old` can.
    ///
    /// `Old` is an ordinary type with the fields that `New` once had. The function runs wherever such a version is nested,
    /// and may refuse a value with [`Error::custom`]. If another migration starts from `New`, the two form a chain. The type
    /// at its end is registered. The versions come from the [history](Self::history).
    pub fn migration<Old: DecodeOwned + 'static, New: DecodeOwned + Send + 'static>(
        mut self,
        function: impl Fn(Old) -> Result<New> + Send + Sync + 'static,
    ) -> Self {
        self.migrations.push(Stage::new(function));
        self
    }

    fn with_history(mut self, lock: Result<Lock>) -> Self {
        match lock {
            Ok(lock) => self.history.push(lock),
            Err(error) => self.problems.push(error),
        }
        self
    }

    fn with_problem(mut self, problem: String) -> Self {
        self.problems.push(Error::new(ErrorKind::Registration, problem));
        self
    }

    /// Builds the registry.
    ///
    /// # Errors
    /// With all that is wrong at once: clashing names, IDs or codecs, unknown names, unreadable
    /// history and, in strict mode, paths to the fallback.
    pub fn build(mut self) -> Result<Registry> {
        self = self.resolve_names();
        let chosen: HashSet<_> = self.overrides.iter().map(ChosenCodec::rust).collect();
        self.overrides.extend(self.linked_overrides.drain(..).filter(|linked| !chosen.contains(&linked.rust())));
        let on_wire = self.overrides.iter().map(|chosen| chosen.on_wire.clone()).collect();
        let mut policy = Policy::new(self.limits, self.strict, self.excused, on_wire);
        // Of two choices for one type, the first stays, as in the policy.
        let codecs = self.overrides.iter().rev().map(|chosen| (chosen.rust(), chosen.clone())).collect();
        let mut choices = Choices { codecs, names: self.new_names, field_names: HashMap::new() };
        let mut stages = Stages::describe(self.migrations, &choices);
        policy.former = stages.reached();
        self.roots.extend(self.linked_roots.into_iter().filter(|root| !policy.former.contains(&(root.rust)())));
        self.roots.extend(stages.targets());
        choices.field_names = assemble::names_against_clashes(&choices, &self.roots);
        let (mut catalog, mut problems) = assemble::catalog(&policy, &choices, &self.roots, &self.overrides);
        catalog.entries.append(&mut self.untyped);
        let mut history = History::new(self.history);
        history.migrations = stages.join(&catalog.definitions);
        catalog.conversions.append(stages.conversions);
        problems.extend(BTreeSet::from_iter(stages.problems).iter().map(|it| Error::new(ErrorKind::Registration, it)));
        problems.append(&mut self.problems);
        match &problems[..] {
            [] => Ok(Registry::new(policy, choices, catalog, history, self.store, self.generics)),
            [first, ..] => {
                let lines: Vec<_> = problems.iter().map(|problem| format!("\n- {problem}")).collect();
                Err(Error::new(first.kind(), format_args!("the registry cannot be built:{}", lines.concat())))
            }
        }
    }

    fn resolve_names(mut self) -> Self {
        if self.named.is_empty() {
            return self;
        }
        let directory = Directory::new();
        for (type_name, codec) in std::mem::take(&mut self.named) {
            match directory.find(&type_name, codec.as_deref()) {
                Ok(Found::Type(root)) => self.roots.push(root),
                Ok(Found::Codec(codec)) => self.overrides.push(codec),
                Err(NotFound::Missing(why)) if self.skip_missing => {
                    warn_at_start(format_args!("skipping a registration: {why}"))
                }
                Err(NotFound::Missing(why) | NotFound::Wrong(why)) => self = self.with_problem(why),
            }
        }
        self
    }
}

impl fmt::Debug for RegistryBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RegistryBuilder")
            .field("strict", &self.strict)
            .field("limits", &self.limits)
            .finish_non_exhaustive()
    }
}
