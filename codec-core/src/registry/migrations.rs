//! Joins a registry's migration functions into chains that end in a registered type.
//!
//! Each function is a stage from one Rust type to another. A chain follows the stage that starts where the last one
//! ended, until there is none; a fork or a circle is an error. Every stage starts a chain of its own, so that a message
//! of any former type can enter.

use std::any::{Any, TypeId, type_name};
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::assemble::Definitions;
use crate::codec::{Choices, Conversions, Describer, Root};
use crate::evolve::{Convert, Migration, Migrations};
use crate::names::{head, short_type_name};
use crate::schema::{Definition, ErasedOps, Schema, downcast};
use crate::stack::with_room_for;
use crate::wire::{Source, Writer};
use crate::{DecodeOwned, Result};

/// One call of [`migration`](super::RegistryBuilder::migration).
pub(super) struct Stage {
    old: Root,
    new: Root,
    function: Convert,
    read_old: fn(&mut Source<'_, '_>) -> Result<Box<dyn Any>>,
    write_old: fn(&dyn Any, &mut Writer<'_>) -> Result<()>,
    write_new: fn(&dyn Any, &mut Writer<'_>) -> Result<()>,
}

impl Stage {
    pub fn new<Old: DecodeOwned + 'static, New: DecodeOwned + Send + 'static>(
        function: impl Fn(Old) -> Result<New> + Send + Sync + 'static,
    ) -> Self {
        let function = move |old: Box<dyn Any>| {
            let old =
                old.downcast::<Old>().unwrap_or_else(|_| unreachable!("a chain gives a `{}`", type_name::<Old>()));
            with_room_for::<(Old, New), _>(|| Ok(Box::new(function(*old)?) as Box<dyn Any>))
        };
        Self {
            old: Root::with::<Old>(ErasedOps::recode::<Old>()),
            new: Root::of::<New>(),
            function: Arc::new(function),
            read_old: |input| Ok(Old::read_box(input)?),
            write_old: |value, out| downcast::<Old>(value)?.write_wire(out),
            write_new: |value, out| downcast::<New>(value)?.write_wire(out),
        }
    }

    fn old(&self) -> TypeId {
        (self.old.rust)()
    }

    fn name(&self) -> String {
        short_type_name((self.old.rust_name)())
    }
}

/// The stages, each with the schema of its former type.
pub(super) struct Stages {
    stages: Vec<(Stage, Schema)>,
    pub conversions: Conversions,
    pub problems: Vec<String>,
}

impl Stages {
    /// A former type is described apart from the registry, so that it may have the name of one that is there.
    pub fn describe(stages: Vec<Stage>, choices: &Choices) -> Self {
        let mut described = Self { stages: Vec::new(), conversions: Conversions::default(), problems: Vec::new() };
        for stage in stages {
            let mut describer = Describer::new(choices);
            let root = (stage.old.describe)(&mut describer);
            describer.settle();
            described.conversions.append(std::mem::take(&mut describer.conversions));
            let (definitions, mut problems) = describer.finish();
            problems.extend(namesakes(&stage, &definitions));
            match Schema::of(root, definitions) {
                Ok(schema) => described.stages.push((stage, schema)),
                Err(problem) => problems.push(problem),
            }
            described.problems.append(&mut problems);
        }
        described
    }

    /// The Rust types that the former types reach.
    pub fn reached(&self) -> HashSet<TypeId> {
        let definitions = self.stages.iter().flat_map(|(_, schema)| schema.definitions());
        definitions.filter_map(|definition| Some(definition.binding.as_ref()?.rust)).collect()
    }

    /// The types in which the chains end.
    pub fn targets(&self) -> impl Iterator<Item = Root> {
        self.stages.iter().map(|(stage, _)| stage).filter(|stage| self.after(stage).next().is_none()).map(|it| it.new)
    }

    fn after(&self, stage: &Stage) -> impl Iterator<Item = &Stage> {
        let new = (stage.new.rust)();
        self.stages.iter().map(|(next, _)| next).filter(move |next| next.old() == new)
    }

    fn chain<'a>(&'a self, first: &'a Stage) -> Result<Vec<&'a Stage>, String> {
        let mut chain = vec![first];
        loop {
            match self.after(chain[chain.len() - 1]).collect::<Vec<_>>()[..] {
                [] => return Ok(chain),
                [next] if chain.iter().all(|stage| stage.old() != next.old()) => chain.push(next),
                [next] => {
                    return Err(format!("the migrations from `{}` go round in a circle; remove one", next.name()));
                }
                [next, ..] => {
                    return Err(format!("`{}` is inside a chain, and has two migrations; keep one", next.name()));
                }
            }
        }
    }

    /// One migration for each stage, from there to the end of its chain.
    pub fn join(&mut self, registered: &Definitions) -> Migrations {
        let mut chains = Vec::new();
        let mut problems = Vec::new();
        let mut seen = HashSet::new();
        for (first, source) in &self.stages {
            match self.chain(first).and_then(|chain| Ok((target(chain[chain.len() - 1], registered)?, chain))) {
                Ok((target, _)) if !seen.insert((first.old(), &target.name)) => {
                    problems.push(format!("`{}` has two migrations to `{}`; keep one", first.name(), target.name));
                }
                Ok((target, chain)) => chains.push((chain, source, target)),
                Err(problem) => problems.push(problem),
            }
        }
        let targets: HashMap<_, _> = chains.iter().map(|(chain, _, target)| (chain[0].old(), *target)).collect();
        let migrations = chains.iter().map(|(chain, source, target)| {
            let (first, last) = (chain[0], chain[chain.len() - 1]);
            let stands_for = |rust| if rust == first.old() { Some(*target) } else { targets.get(&rust).copied() };
            Arc::new(Migration {
                name: first.name(),
                rust: first.old(),
                source: source.map(|definition| with_aliases(definition, registered, stands_for)),
                target: target.name.clone(),
                stages: chain.iter().map(|stage| stage.old()).collect(),
                write_source: first.write_old,
                target_rust: (last.new.rust)(),
                read_source: first.read_old,
                functions: chain.iter().map(|stage| stage.function.clone()).collect(),
                write_target: last.write_new,
            })
        });
        let mut migrations: Vec<_> = migrations.collect();
        // Sort, so that the order of the builder's calls makes no difference.
        migrations.sort_by(|a, b| (a.functions.len(), &a.name).cmp(&(b.functions.len(), &b.name)));
        self.problems.append(&mut problems);
        Migrations(migrations)
    }
}

fn target<'d>(last: &Stage, registered: &'d Definitions) -> Result<&'d Definition, String> {
    let is_target =
        |it: &&Arc<Definition>| it.is_user_type && it.binding.as_ref().is_some_and(|it| it.rust == (last.new.rust)());
    registered.values().find(is_target).map(|it| &**it).ok_or_else(|| {
        let name = short_type_name((last.new.rust_name)());
        format!(
            "the migration from `{}` ends in `{name}`, which has no name of its own on the wire; migrate the type that holds it",
            last.name(),
        )
    })
}

/// A schema has one type of each name.
fn namesakes(stage: &Stage, definitions: &[Definition]) -> Option<String> {
    let mut digests = HashMap::new();
    let twice = definitions
        .iter()
        .find(|it| digests.insert(&it.name, it.digest()).is_some_and(|other| other != it.digest()))?;
    Some(format!("`{}` reaches two types named `{1}`; call the former one `{1}V1`", stage.name(), twice.name))
}

/// A former type is a version of the type that it migrates to, and a type such as `ItemV1` is one of `Item`.
fn with_aliases<'d>(
    definition: &Definition,
    registered: &'d Definitions,
    stands_for: impl Fn(TypeId) -> Option<&'d Definition>,
) -> Definition {
    let unnumbered = without_version(head(definition.subject()));
    let target = definition.binding.as_ref().and_then(|binding| stands_for(binding.rust));
    let namesakes = registered.values().map(|it| &**it).filter(|it| Some(head(&it.name)) == unnumbered);
    let names = target.into_iter().chain(namesakes).flat_map(Definition::known_as);
    let mut aliased = definition.clone();
    aliased.aliases.extend(names.map(str::to_owned));
    aliased.aliases.extend(unnumbered.map(str::to_owned));
    aliased
}

/// `Item` for `ItemV1`.
fn without_version(name: &str) -> Option<&str> {
    let without_number = name.trim_end_matches(|c: char| c.is_ascii_digit());
    without_number.strip_suffix('V').filter(|_| without_number != name)
}
