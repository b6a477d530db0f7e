//! Which changes are compatible, lossy or breaking, and the step that each one takes.

use std::collections::HashMap;
use std::sync::Arc;

use super::losses::{Loss, Losses};
use super::plan::{Fields, Move, NamedStep, Plan, Step, VariantStep};
use super::{Change, Class};
use crate::Codec;
use crate::schema::{Body, Definition, Field, Int, Opaque, Schema, Shape, Variant, Way, head};

/// What differs when `reader` reads what `writer` wrote.
pub fn changes(writer: &Schema, reader: &Schema) -> Vec<Change> {
    resolve(writer, reader, &Losses::default()).1
}

/// Whether two definitions are versions of one type: by name, or by either one's alias.
pub fn is_same_type(a: &Definition, b: &Definition) -> bool {
    let name = |definition: &'_ Definition| {
        head(definition.opaque().map_or(&definition.name, |opaque| &opaque.subject)).to_owned()
    };
    name(a) == name(b) || a.aliases.contains(&name(b)) || b.aliases.contains(&name(a))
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
            None if matches!((old, new), (Shape::Named(_), Shape::Named(_))) => {
                self.breaking(
                    place,
                    what(),
                    &format!("if the type was renamed, give it `#[codec(alias = \"{old}\")]`"),
                );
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
        match (old.body(), new.body()) {
            (Body::Struct(old), Body::Struct(new)) => return NamedStep::Struct(self.fields(old, new, None, place)),
            (Body::Enum(old), Body::Enum(new)) => return NamedStep::Enum(self.variants(old, new, place)),
            (Body::Opaque(old), Body::Opaque(new)) => self.opaque(old, new, place),
            _ => {
                let what = format!("was {}, is {}", kind(old), kind(new));
                self.breaking(place, what, "restore it, and add a type of another name for the new form");
            }
        }
        self.pass_named(old)
    }

    fn fields(&mut self, old: &'s [Field], new: &'s [Field], variant: Option<&Variant>, place: &Place) -> Fields {
        let sources = match_names(old, new, |field| (&field.name, &field.aliases));
        let mut kept = vec![false; old.len()];
        sources.iter().flatten().for_each(|&position| kept[position] = true);
        let in_order = sources.iter().flatten().is_sorted();
        if !in_order {
            self.compatible(
                &place.then(&variant.map_or(String::new(), |it| format!("::{}", it.name))),
                "fields reordered".to_owned(),
            );
        }
        let mut dropped = (0..old.len()).filter(|&position| !kept[position]).peekable();
        let mut moves = Vec::new();
        for (field, source) in new.iter().zip(sources) {
            let label = field.step(variant);
            let Some(position) = source else {
                moves.push(self.added(field, &place.then(&label)));
                continue;
            };
            while let Some(earlier) = dropped.next_if(|&earlier| earlier < position) {
                moves.push(self.removed(old, earlier, variant, place));
            }
            if old[position].name != field.name {
                self.compatible(&place.then(&label), format!("renamed from `{}`", old[position].name));
            }
            moves.push(Move::Keep {
                position,
                step: self.value(&old[position].shape, &field.shape, &place.then(&label)),
                label,
            });
        }
        moves.extend(dropped.map(|position| self.removed(old, position, variant, place)));
        Fields { moves, survey: (!in_order).then(|| old.iter().map(|field| self.pass(&field.shape)).collect()) }
    }

    fn added(&mut self, field: &Field, place: &Place) -> Move {
        // An `Option` may have gone in before its like in a tuple struct, so that one must opt in.
        if field.defaulted || (matches!(field.shape, Shape::Option(_)) && !field.is_positional()) {
            self.compatible(place, "added".to_owned());
        } else {
            let fix = "give it `#[codec(default)]`, make it an `Option`, or give it `#[codec(alias = \"..\")]` if it was renamed";
            self.breaking(place, "added without a default".to_owned(), fix);
        }
        Move::Fill(field.fill.unwrap_or(|out| None::<()>.write(out)))
    }

    fn removed(&mut self, old: &'s [Field], position: usize, variant: Option<&Variant>, place: &Place) -> Move {
        let field = &old[position];
        let label = field.step(variant);
        let place = place.then(&label);
        let loss = if field.is_positional() {
            self.breaking(&place, "removed, and unnamed fields do not say which one went".to_owned(), "restore it");
            None
        } else {
            let fix = format!("if it was renamed, give the new field `#[codec(alias = \"{}\")]`", field.name);
            Some(self.lossy(&place, "removed, so its data is dropped".to_owned(), &fix))
        };
        Move::Drop { pass: self.pass(&field.shape), loss, label }
    }

    fn variants(&mut self, old: &'s [Variant], new: &'s [Variant], place: &Place) -> Vec<VariantStep> {
        let at = |variant: &Variant| place.then(&format!("::{}", variant.name));
        let mut targets = vec![None; old.len()];
        for (index, source) in
            match_names(old, new, |variant| (&variant.name, &variant.aliases)).into_iter().enumerate()
        {
            match source {
                Some(position) => targets[position] = Some(index),
                None => self.compatible(&at(&new[index]), "added".to_owned()),
            }
        }
        if !targets.iter().flatten().is_sorted() {
            self.compatible(place, "variants reordered".to_owned());
        }
        let other = new.iter().position(|variant| variant.other);
        let steps = old.iter().zip(targets).enumerate().map(|(position, (variant, target))| {
            let new_index = target.or(other).filter(|&index| index != position);
            if let Some(target) = target.map(|index| &new[index]) {
                if target.name != variant.name {
                    self.compatible(&at(target), format!("renamed from `{}`", variant.name));
                }
                return VariantStep {
                    new_index,
                    fields: self.fields(&variant.fields, &target.fields, Some(target), place),
                    loss: None,
                };
            }
            let alias = format!("give its new name `#[codec(alias = \"{}\")]`", variant.name);
            let loss = match other {
                Some(other) => {
                    Some(self.lossy(&at(variant), format!("removed, so it reads as `{}`", new[other].name), &alias))
                }
                None => {
                    self.breaking(
                        &at(variant),
                        "removed".to_owned(),
                        &format!("restore it, {alias}, or add a `#[codec(other)]` variant"),
                    );
                    None
                }
            };
            let moves = variant.fields.iter().map(|field| Move::Drop {
                pass: self.pass(&field.shape),
                loss: None,
                label: field.step(Some(variant)),
            });
            VariantStep { new_index, fields: Fields { moves: moves.collect(), survey: None }, loss }
        });
        steps.collect()
    }

    /// An opaque body is never rewritten, so its codec must be able to read it as it is.
    fn opaque(&mut self, old: &Opaque, new: &Opaque, place: &Place) {
        if old.codec != new.codec {
            let fix = format!("restore the codec; if it was only renamed, give it `name = \"{}\"`", old.codec);
            return self.breaking(place, format!("was written by `{}`, is read by `{}`", old.codec, new.codec), &fix);
        }
        match (old.way, new.way) {
            (Way::Fallback, Way::Fallback) => {}
            (Way::HandWritten { version: was }, Way::HandWritten { version: is }) if was <= is => {
                self.carried(old, new, was < is, place)
            }
            _ => self.breaking(
                place,
                format!("`{}` is older than the version that wrote it", new.codec),
                "never lower a codec's `version`",
            ),
        }
    }

    fn carried(&mut self, old: &Opaque, new: &Opaque, raised: bool, place: &Place) {
        let raise =
            format!("raise the `version` of `{}`, and read the old form where `input.version()` is lower", new.codec);
        if raised {
            self.compatible(place, format!("`{}` has a higher version", new.codec));
        }
        let (Some(was), Some(is)) = (&old.carries, &new.carries) else { return };
        let by_name = |fields: &'_ [Field]| {
            fields.iter().map(|field| (field.name.clone(), field.shape.clone())).collect::<HashMap<_, _>>()
        };
        let (was, is) = (by_name(was), by_name(is));
        for (name, shape) in &was {
            let place = place.then(&format!(".{name}"));
            match is.get(name) {
                None if raised => {
                    self.note(
                        &place,
                        Class::Lossy,
                        "no longer carried".to_owned(),
                        Some("carry it again, unless it was only renamed"),
                    );
                }
                None => self.breaking(&place, "no longer carried, with the same version".to_owned(), &raise),
                Some(now) if !raised && self.writer.part(shape).header() != self.reader.part(now).header() => {
                    self.breaking(&place, format!("`{shape}` changed, with the same version of its carrier"), &raise);
                }
                Some(_) => {}
            }
        }
        for name in is.keys().filter(|name| !raised && !was.contains_key(*name)) {
            self.breaking(&place.then(&format!(".{name}")), "newly carried, with the same version".to_owned(), &raise);
        }
    }

    /// Passes over one of the writer's values, changing nothing.
    fn pass(&mut self, shape: &'s Shape) -> Step {
        match shape {
            Shape::Bool | Shape::Int(Int { bits: 8, .. }) | Shape::NonZero(Int { bits: 8, .. }) => Step::Bytes(1),
            Shape::Int(_) | Shape::NonZero(_) => Step::Varint,
            Shape::Fixed(int) => Step::Bytes(int.bits as usize / 8),
            Shape::F32 => Step::Bytes(4),
            Shape::F64 => Step::Bytes(8),
            Shape::Char | Shape::Text => Step::Blob,
            Shape::Option(item) => Step::Option(Box::new(self.pass(item))),
            Shape::Seq(item) | Shape::Set(item) => Step::Counted(Box::new(self.pass(item))),
            Shape::Map(key, value) => Step::Counted(Box::new(Step::All(vec![self.pass(key), self.pass(value)]))),
            Shape::Tuple(items) => Step::All(items.iter().map(|item| self.pass(item)).collect()),
            Shape::Array(item, length) => {
                Step::Repeat { item: Box::new(self.pass(item)), length: *length, write_count: false }
            }
            Shape::Named(name) => self.pair(self.writer.definition(name), None),
            Shape::Unknown => Step::Bytes(0),
        }
    }

    fn pass_named(&mut self, definition: &'s Definition) -> NamedStep {
        let keep = |steps: Vec<(Step, String)>| {
            let moves =
                steps.into_iter().enumerate().map(|(position, (step, label))| Move::Keep { position, step, label });
            Fields { moves: moves.collect(), survey: None }
        };
        let mut pass = |variant, fields: &'s [Field]| {
            keep(fields.iter().map(|field| (self.pass(&field.shape), field.step(variant))).collect())
        };
        match definition.body() {
            Body::Struct(fields) => NamedStep::Struct(pass(None, fields)),
            Body::Enum(variants) => NamedStep::Enum(
                variants
                    .iter()
                    .map(|it| VariantStep { new_index: None, fields: pass(Some(it), &it.fields), loss: None })
                    .collect(),
            ),
            Body::Opaque(Opaque { way: Way::Fallback, .. }) => {
                NamedStep::Struct(keep(vec![(Step::Blob, String::new())]))
            }
            Body::Opaque(_) => {
                NamedStep::Struct(keep(vec![(Step::Varint, String::new()), (Step::Blob, String::new())]))
            }
        }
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

/// For each new item, the position of the old one that it continues. A name wins over an alias.
fn match_names<T>(old: &[T], new: &[T], names: impl Fn(&T) -> (&String, &Vec<String>)) -> Vec<Option<usize>> {
    let by_name: HashMap<_, _> = old.iter().enumerate().map(|(position, item)| (names(item).0, position)).collect();
    let by_alias: HashMap<_, _> = old
        .iter()
        .enumerate()
        .flat_map(|(position, item)| names(item).1.iter().map(move |alias| (alias, position)))
        .collect();
    let mut sources: Vec<_> = new.iter().map(|item| by_name.get(names(item).0).copied()).collect();
    let mut taken = vec![false; old.len()];
    sources.iter().flatten().for_each(|&position| taken[position] = true);
    for (item, source) in new.iter().zip(&mut sources).filter(|(_, source)| source.is_none()) {
        let (name, aliases) = names(item);
        let mut candidates = aliases.iter().filter_map(|alias| by_name.get(alias)).chain(by_alias.get(name));
        *source = candidates.find(|&&position| !std::mem::replace(&mut taken[position], true)).copied();
    }
    sources
}

fn kind(definition: &Definition) -> String {
    match definition.body() {
        Body::Struct(_) => "a derived struct".to_owned(),
        Body::Enum(_) => "a derived enum".to_owned(),
        Body::Opaque(Opaque { way: Way::Fallback, .. }) => "carried by the serde fallback".to_owned(),
        Body::Opaque(Opaque { codec, .. }) => format!("carried by `{codec}`"),
    }
}
