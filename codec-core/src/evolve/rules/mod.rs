//! Which changes are compatible, lossy or breaking, and the step that each one takes.

mod identity;
mod members;
mod opaque;
mod passing;

use std::collections::HashMap;
use std::sync::Arc;

pub use identity::is_same_type;

use super::losses::{Loss, Losses};
use super::plan::{Move, NamedStep, Plan, Step};
use super::{Change, Class};
use crate::names::head;
use crate::schema::{Body, Definition, Opaque, Schema, Shape, Way};

/// What differs when `reader` reads what `writer` wrote.
pub fn changes(writer: &Schema, reader: &Schema) -> Vec<Change> {
    resolve(writer, reader, &Losses::default()).1
}

/// The plan may be run only if no change is breaking.
pub(super) fn resolve(writer: &Schema, reader: &Schema, losses: &Losses) -> (Plan, Vec<Change>) {
    let mut resolver =
        Resolver { writer, reader, losses, indexes: HashMap::new(), pairs: Vec::new(), changes: Vec::new() };
    let name = reader.root.to_string();
    let root = resolver.value(&writer.root, &reader.root, &Place { owner: name.clone(), path: name });
    let mut named = Vec::new();
    while let Some((old, new)) = resolver.pairs.get(named.len()).cloned() {
        named.push(match new {
            Some((new, place)) => resolver.named(old, new, &place),
            None => resolver.pass_named(old),
        });
    }
    resolver.changes.sort();
    resolver.changes.dedup();
    (Plan { root, named }, resolver.changes)
}

#[derive(Clone)]
struct Place {
    owner: String,
    path: String,
}

impl Place {
    fn then(&self, step: &str) -> Self {
        Self { owner: self.owner.clone(), path: format!("{}{step}", self.path) }
    }
}

/// Unrelated generic types can pair up in very many ways. Real versions pair up about once each.
const MAX_PAIRS: usize = 4 * crate::schema::MAX_DEFINITIONS;

struct Resolver<'s> {
    writer: &'s Schema,
    reader: &'s Schema,
    losses: &'s Losses,
    indexes: HashMap<(&'s str, Option<&'s str>), usize>,
    /// A writer's type and the reader's, or no reader's if it is only passed over.
    pairs: Vec<(&'s Definition, Option<(&'s Definition, Place)>)>,
    changes: Vec<Change>,
}

impl<'s> Resolver<'s> {
    fn note(&mut self, place: &Place, class: Class, what: String, fix: Option<&str>) {
        let Place { owner, path } = place.clone();
        self.changes.push(Change { owner, path, class, what, fix: fix.map(str::to_owned) });
    }

    fn compatible(&mut self, place: &Place, what: String) {
        self.note(place, Class::Compatible, what, None);
    }

    fn breaking(&mut self, place: &Place, what: String, fix: &str) {
        self.note(place, Class::Breaking, what, Some(fix));
    }

    fn lossy(&mut self, place: &Place, what: String, fix: &str) -> Arc<Loss> {
        self.note(place, Class::Lossy, what, Some(fix));
        self.losses.counter(&place.path)
    }

    fn value(&mut self, old: &'s Shape, new: &'s Shape, place: &Place) -> Step {
        let step = self.step(old, new, place);
        let what = || format!("was `{old}`, is `{new}`");
        match &step {
            None if let (Shape::Named(was), Shape::Named(is)) = (old, new)
                && head(was) != head(is)
                && self.reader.definition(is).standalone =>
            {
                let fix = format!("if the type was renamed, give it `#[codec(alias = \"{}\")]`", head(was));
                self.breaking(place, what(), &fix);
            }
            None => self.breaking(place, what(), "restore the type, and add a field of another name for the new one"),
            Some(_) if old != new => self.compatible(place, what()),
            Some(_) => {}
        }
        step.unwrap_or(Step::Bytes(0))
    }

    /// `None` unless every value of `old` is a value of `new`, leaving aside what is in named types.
    fn step(&mut self, old: &'s Shape, new: &'s Shape, place: &Place) -> Option<Step> {
        let mut inner = |old, new| self.step(old, new, place).map(Box::new);
        Some(match (old, new) {
            (Shape::Option(old), Shape::Option(new)) => Step::Option(inner(old, new)?),
            (_, Shape::Option(new)) => Step::WrapInSome(inner(old, new)?),
            (Shape::Seq(old) | Shape::Set(old), Shape::Seq(new)) => Step::Counted(inner(old, new)?),
            (Shape::Set(old), Shape::Set(new)) => Step::Counted(inner(old, new)?),
            (Shape::Map(old_key, old), Shape::Map(new_key, new)) => {
                Step::Counted(Box::new(Step::All(vec![*inner(old_key, new_key)?, *inner(old, new)?])))
            }
            (Shape::Array(old, length), Shape::Seq(new)) => {
                Step::Repeat { item: inner(old, new)?, length: *length, write_count: true }
            }
            (Shape::Array(old, length), Shape::Array(new, same)) if length == same => {
                Step::Repeat { item: inner(old, new)?, length: *length, write_count: false }
            }
            (Shape::Tuple(old), Shape::Tuple(new)) if old.len() == new.len() => Step::All(
                old.iter().zip(new).map(|(old, new)| inner(old, new).map(|step| *step)).collect::<Option<_>>()?,
            ),
            (Shape::Named(old), Shape::Named(new)) => {
                let (old, new) = (self.writer.definition(old), self.reader.definition(new));
                if !is_same_type(old, new) || self.pairs.len() > MAX_PAIRS {
                    return None;
                }
                let own_place = Place { owner: new.name.clone(), path: new.name.clone() };
                self.pair(old, Some((new, if new.standalone { own_place } else { place.clone() })))
            }
            _ if old == new || (old, new) == (&Shape::Char, &Shape::Text) => self.pass(old),
            // A varint of the same sign has the same bytes at any width.
            (Shape::Int(narrow), Shape::Int(wide))
                if narrow.bits > 8 && narrow.signed == wide.signed && wide.holds(*narrow) =>
            {
                Step::Varint
            }
            _ if widens(old, new) => Step::Number { from: old.clone(), to: new.clone() },
            _ => return None,
        })
    }

    fn pair(&mut self, old: &'s Definition, new: Option<(&'s Definition, Place)>) -> Step {
        let key = (old.name.as_str(), new.as_ref().map(|(new, _)| new.name.as_str()));
        Step::Named(*self.indexes.entry(key).or_insert_with(|| {
            self.pairs.push((old, new));
            self.pairs.len() - 1
        }))
    }

    fn named(&mut self, old: &'s Definition, new: &'s Definition, place: &Place) -> NamedStep {
        let mut losses = Vec::new();
        match (old.body(), new.body()) {
            (Body::Struct(old), Body::Struct(new)) => return NamedStep::Struct(self.fields(old, new, None, place)),
            (Body::Enum(old), Body::Enum(new)) => return NamedStep::Enum(self.variants(old, new, place)),
            (Body::Opaque(old), Body::Opaque(new)) => self.opaque(old, new, place, &mut losses),
            _ => {
                let what = format!("was {}, is {}", kind(old), kind(new));
                self.breaking(place, what, "restore it, and add a type of another name for the new form");
            }
        }
        let mut step = self.pass_named(old);
        if let NamedStep::Struct(fields) = &mut step {
            fields.moves.extend(losses.into_iter().map(Move::Lose));
        }
        step
    }
}

/// Whether every number of `old` is exactly one of `new`.
fn widens(old: &Shape, new: &Shape) -> bool {
    match (old, new) {
        (Shape::Int(old) | Shape::Fixed(old) | Shape::NonZero(old), Shape::Int(new) | Shape::Fixed(new))
        | (Shape::NonZero(old), Shape::NonZero(new)) => new.holds(*old),
        (Shape::Int(old) | Shape::Fixed(old) | Shape::NonZero(old), Shape::F32) => old.bits <= 16,
        (Shape::Int(old) | Shape::Fixed(old) | Shape::NonZero(old), Shape::F64) => old.bits <= 32,
        (Shape::F32, Shape::F64) => true,
        _ => false,
    }
}

fn kind(definition: &Definition) -> String {
    match definition.body() {
        Body::Struct(_) => "a derived struct".to_owned(),
        Body::Enum(_) => "a derived enum".to_owned(),
        Body::Opaque(Opaque { way: Way::Fallback, .. }) => "carried by the serde fallback".to_owned(),
        Body::Opaque(Opaque { codec, .. }) => format!("carried by `{codec}`"),
    }
}
