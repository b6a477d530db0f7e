//! Which changes are compatible, lossy or breaking, and the step that each one takes.
//!
//! One walk over the writer's and the reader's shapes yields both the list of changes and the plan. Where it meets a
//! pair of named types, it queues the pair and refers to it by index, so each pair is resolved once and recursive types
//! end. A breaking change becomes a step that refuses, so only messages that reach it fail.

mod members;
mod migrations;
mod newtypes;
mod opaque;
mod passing;
mod pins;
mod shapes;

use std::any::TypeId;
use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use self::migrations::{Migrating, Selection};
use self::newtypes::Newtype;
use super::losses::{Loss, Losses};
use super::plan::{Fields, Move, NamedStep, Plan, Step};
use super::{Change, Class, Migrations, Topic};
use crate::schema::{Body, Definition, Opaque, OpaqueKind, Schema};

/// How the reader's version stands to the writer's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Age {
    Newer,
    /// It cannot be mended any more, so it takes every value that it can represent.
    Older,
    Unknown,
}

/// What differs when `reader`, the newer version, reads what `writer` wrote.
pub fn changes(writer: &Schema, reader: &Schema) -> Vec<Change> {
    resolve(writer, reader, Age::Newer, &Losses::default()).changes
}

pub(super) struct Resolution {
    /// It refuses a message when it comes to a breaking change.
    pub plan: Plan,
    pub changes: Vec<Change>,
    /// Whether the roots fit, leaving aside what is inside named types.
    pub roots_fit: bool,
    /// The former types of the migrations that the plan runs.
    pub migrated: BTreeSet<TypeId>,
}

pub(super) fn resolve(writer: &Schema, reader: &Schema, age: Age, losses: &Losses) -> Resolution {
    resolve_with(writer, reader, age, losses, &Migrations::default())
}

pub(super) fn resolve_with(
    writer: &Schema,
    reader: &Schema,
    age: Age,
    losses: &Losses,
    migrations: &Migrations,
) -> Resolution {
    let selection = Selection::new(migrations, reader);
    let mut resolver = Resolver::new(writer, reader, age, losses, &selection);
    let root =
        resolver.value(&writer.root, &reader.root, &resolver.place(&writer.root.to_string(), &reader.root.to_string()));
    resolver.finish(root)
}

#[derive(Clone)]
struct Place {
    owner: String,
    path: String,
    /// The older side's name of the type, and the identities of the members.
    origin: String,
}

impl Place {
    fn then(&self, step: &str, identity: &str) -> Self {
        Self {
            owner: self.owner.clone(),
            path: format!("{}{step}", self.path),
            origin: format!("{} {identity}", self.origin),
        }
    }
}

/// A writer's type, and the reader's that it is read as.
#[derive(Clone)]
struct NamedPair<'s> {
    old: &'s Definition,
    /// `None` if the type is only passed over.
    new: Option<(&'s Definition, Place)>,
    /// The schema that `new` is in.
    reader: &'s Schema,
}

/// Throughout the rules, `old` is what the writer has and `new` what the reader has, whichever is older.
struct Resolver<'s> {
    writer: &'s Schema,
    /// Inside a migration, it is the schema of the former type.
    reader: &'s Schema,
    age: Age,
    losses: &'s Losses,
    selection: &'s Selection<'s>,
    migrated: BTreeSet<TypeId>,
    /// The values that are being read as a former type, up to the next named type.
    migrating: Vec<Migrating<'s>>,
    /// The newtypes that are being put on or taken off.
    newtypes: Vec<Newtype<'s>>,
    /// Whether the two roots are different types, though the one's values can be made of the other's.
    has_other_root: bool,
    indexes: HashMap<(&'s str, Option<*const Definition>), usize>,
    pairs: Vec<NamedPair<'s>>,
    /// The named steps in the key of each map.
    map_keys: Vec<(Vec<usize>, Place)>,
    /// Whether the shape that is being resolved has values that the reader's lacks.
    is_narrowed: bool,
    changes: Vec<Change>,
}

impl<'s> Resolver<'s> {
    fn new(writer: &'s Schema, reader: &'s Schema, age: Age, losses: &'s Losses, selection: &'s Selection<'s>) -> Self {
        Self {
            writer,
            reader,
            age,
            losses,
            selection,
            migrated: BTreeSet::new(),
            migrating: Vec::new(),
            newtypes: Vec::new(),
            has_other_root: false,
            indexes: HashMap::new(),
            pairs: Vec::new(),
            map_keys: Vec::new(),
            is_narrowed: false,
            changes: Vec::new(),
        }
    }

    /// Resolves the named types that `root` reaches.
    fn finish(mut self, root: Step) -> Resolution {
        let roots_fit = !matches!(root, Step::Refuse(_)) && !self.has_other_root;
        let mut named = Vec::new();
        while let Some(NamedPair { old, new, reader }) = self.pairs.get(named.len()).cloned() {
            self.reader = reader;
            named.push(match new {
                Some((new, place)) => self.named(old, new, &place),
                None => self.pass_named(old),
            });
        }
        let plan = Plan { root, named };
        self.colliding_keys(&plan);
        self.changes.sort();
        self.changes.dedup();
        Resolution { plan, changes: self.changes, roots_fit, migrated: self.migrated }
    }

    fn place(&self, writer_name: &str, reader_name: &str) -> Place {
        let older_name = if self.age == Age::Older { reader_name } else { writer_name };
        Place { owner: reader_name.to_owned(), path: reader_name.to_owned(), origin: older_name.to_owned() }
    }

    fn note(&mut self, place: &Place, class: Class, topic: Topic, what: String, fix: Option<&str>) {
        let Place { owner, path, origin } = place.clone();
        self.changes.push(Change { owner, path, class, what, fix: fix.map(str::to_owned), topic, origin });
    }

    fn compatible(&mut self, place: &Place, what: String) {
        self.note(place, Class::Compatible, Topic::Layout, what, None);
    }

    /// `fix` is for a reader that is newer.
    fn breaking(&mut self, place: &Place, what: String, fix: &str) -> Step {
        let fix = if self.age == Age::Older { UPGRADE } else { fix };
        let refusal = Step::Refuse(format!("{what}; {fix}"));
        self.note(place, Class::Breaking, Topic::Layout, what, Some(fix));
        refusal
    }

    /// `fix` is for a reader that is newer.
    fn lossy(&mut self, place: &Place, what: String, fix: &str) -> Arc<Loss> {
        let fix = if self.age == Age::Older { UPGRADE } else { fix };
        self.note(place, Class::Lossy, Topic::Layout, what, Some(fix));
        self.losses.counter(&place.path)
    }

    fn pair(&mut self, old: &'s Definition, new: Option<(&'s Definition, Place)>) -> Step {
        let key = (old.name.as_str(), new.as_ref().map(|(new, _)| std::ptr::from_ref(*new)));
        Step::Named(*self.indexes.entry(key).or_insert_with(|| {
            self.pairs.push(NamedPair { old, new, reader: self.reader });
            self.pairs.len() - 1
        }))
    }

    fn named(&mut self, old: &'s Definition, new: &'s Definition, place: &Place) -> NamedStep {
        let outcome = match (old.body(), new.body()) {
            (Body::Struct(old), Body::Struct(new)) => return NamedStep::Struct(self.fields(old, new, None, place)),
            (Body::Enum(old), Body::Enum(new)) => return NamedStep::Enum(self.variants(old, new, place)),
            (Body::Opaque(was), Body::Opaque(is)) => self.opaque((old, was), (new, is), place),
            _ => {
                let what = self.was_and_is(&kind(old), &kind(new));
                Err(self.breaking(place, what, "restore it, and add a type of another name for the new form"))
            }
        };
        match (outcome, self.pass_named(old)) {
            (Err(refusal), _) => NamedStep::Struct(Fields::of(refusal)),
            (Ok(losses), NamedStep::Struct(mut fields)) => {
                fields.moves.extend(losses.into_iter().map(Move::Lose));
                NamedStep::Struct(fields)
            }
            (Ok(_), step) => step,
        }
    }

    fn was_and_is(&self, written: &str, read: &str) -> String {
        match self.age {
            Age::Newer | Age::Unknown => format!("was {written}, is {read}"),
            Age::Older => format!("is {written} in the newer version, and {read} in the older"),
        }
    }

    /// A set merges items that have become equal. A map cannot, since it would have to choose between their values.
    fn colliding_keys(&mut self, plan: &Plan) {
        let lossy = plan.lossy_steps();
        for (steps, place) in std::mem::take(&mut self.map_keys) {
            if steps.iter().any(|step| lossy[*step]) {
                let what = "its keys lose data, so a map with two keys that become equal is refused".to_owned();
                let fix = if self.age == Age::Older { UPGRADE } else { "restore what the key's type has lost" };
                self.note(&place.then("", "keys"), Class::Breaking, Topic::Values, what, Some(fix));
            }
        }
    }
}

pub(super) const UPGRADE: &str = "upgrade the reader";

impl Fields {
    fn of(step: Step) -> Self {
        Self { moves: vec![Move::Keep { step, label: String::new() }], order: None }
    }
}

fn kind(definition: &Definition) -> String {
    match definition.body() {
        Body::Struct(_) => "a derived struct".to_owned(),
        Body::Enum(_) => "a derived enum".to_owned(),
        Body::Opaque(Opaque { kind: OpaqueKind::Fallback, .. }) => "carried by the serde fallback".to_owned(),
        Body::Opaque(Opaque { codec, .. }) => format!("carried by `{codec}`"),
    }
}
