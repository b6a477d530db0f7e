//! The rules for fields and variants.
//!
//! Members are paired by `match_members`. Each field then gives one move: keep it, fill in its default, or drop it. The
//! moves are in the writer's order, since that is how the bytes arrive, with a permutation if the reader's order
//! differs.

use super::{Age, Place, Resolver, UPGRADE};
use crate::evolve::plan::{Fields, Move, Step, VariantStep};
use crate::evolve::{Class, Topic};
use crate::schema::{DefaultValue, Field, Member, Variant, match_members};

impl Place {
    fn field(&self, field: &Field, variant: Option<&Variant>) -> Self {
        self.then(&field.step(variant), &format!("{}.{}", variant.map_or("", Member::identity), field.identity()))
    }

    fn variant(&self, variant: &Variant) -> Self {
        self.then(&format!("::{}", variant.name), variant.identity())
    }
}

impl<'s> Resolver<'s> {
    pub(super) fn fields(
        &mut self,
        old: &'s [Field],
        new: &'s [Field],
        variant: Option<&Variant>,
        place: &Place,
    ) -> Fields {
        let sources = match_members(old, new);
        let in_order = sources.iter().flatten().is_sorted();
        if !in_order {
            let place = variant.map_or_else(|| place.clone(), |variant| place.variant(variant));
            self.compatible(&place, "fields reordered".to_owned());
        }
        // Each move goes after the writer's field that it reads, or else after the move before it.
        let mut placed = Vec::new();
        let mut kept = vec![false; old.len()];
        let mut position = None;
        for (field, source) in new.iter().zip(sources) {
            position = source.or(position);
            let next = match source {
                Some(source) => {
                    kept[source] = true;
                    self.kept(&old[source], field, variant, place)
                }
                None => self.added(field, variant, place),
            };
            placed.push((position, Some(placed.len()), next));
        }
        for (position, field) in old.iter().enumerate().filter(|(position, _)| !kept[*position]) {
            placed.push((Some(position), None, self.removed(field, new, variant, place)));
        }
        placed.sort_by_key(|(position, ..)| *position);
        let mut order = vec![0; new.len()];
        for (index, (_, target, _)) in placed.iter().enumerate() {
            if let Some(target) = target {
                order[*target] = index;
            }
        }
        Fields { moves: placed.into_iter().map(|(.., next)| next).collect(), order: (!in_order).then_some(order) }
    }

    fn kept(&mut self, old: &'s Field, new: &'s Field, variant: Option<&Variant>, place: &Place) -> Move {
        let place = place.field(new, variant);
        if old.name != new.name {
            self.compatible(&place, format!("renamed from `{}`", old.name));
        }
        Move::Keep { step: self.value(&old.shape, &new.shape, &place), label: new.step(variant) }
    }

    fn added(&mut self, field: &Field, variant: Option<&Variant>, place: &Place) -> Move {
        let place = place.field(field, variant);
        let label = field.step(variant);
        if field.is_positional() && self.age == Age::Older {
            let what = "the newer version has fewer fields, and unnamed fields do not say which one went".to_owned();
            return Move::Keep { step: self.breaking(&place, what, UPGRADE), label };
        }
        if !field.is_optional() {
            let what = match self.age {
                Age::Newer | Age::Unknown => "added without a default",
                Age::Older => "the newer version lacks it, and the older has no default for it",
            };
            let fix = "give it `#[codec(default)]`, or `#[codec(alias = \"..\")]` if it was renamed";
            return Move::Keep { step: self.breaking(&place, what.to_owned(), fix), label };
        }
        self.compatible(&place, "added".to_owned());
        match (field.fill, &field.default) {
            (Some(write), _) => Move::Fill { write, label },
            (None, Some(DefaultValue::Body(body))) => Move::Insert(body.clone()),
            (None, _) if field.defaulted => {
                Move::Keep { step: Step::Refuse("the value of its default is not known".to_owned()), label }
            }
            (None, _) => Move::Insert(vec![0]),
        }
    }

    fn removed(&mut self, field: &'s Field, new: &[Field], variant: Option<&Variant>, place: &Place) -> Move {
        let place = place.field(field, variant);
        let label = field.step(variant);
        // An older reader may drop an unnamed field that has a `default`, since that says that it was appended.
        if field.is_positional() && !(self.age == Age::Older && field.defaulted) {
            let what = match self.age {
                Age::Newer | Age::Unknown => "removed, and unnamed fields do not say which one went".to_owned(),
                Age::Older => "added without a default, and unnamed fields do not say which one is new".to_owned(),
            };
            return Move::Keep { step: self.breaking(&place, what, "restore it"), label };
        }
        let what = match self.age {
            Age::Newer | Age::Unknown => "removed, so its data is dropped",
            Age::Older => "the older version lacks it, so its data is dropped",
        };
        let fix = match new.iter().find(|other| other.aliases.contains(&field.name)) {
            Some(Field { name, .. }) => {
                format!("`{name}` has data of its own there, so remove `{name}` in one update, and rename in the next")
            }
            None => format!("if it was renamed, give the new field `#[codec(alias = \"{}\")]`", field.name),
        };
        let loss = self.lossy(&place, what.to_owned(), &fix);
        Move::Drop { pass: self.pass(&field.shape), loss: Some(loss), label }
    }

    pub(super) fn variants(&mut self, old: &'s [Variant], new: &'s [Variant], place: &Place) -> Vec<VariantStep> {
        let mut targets = vec![None; old.len()];
        for (index, source) in match_members(old, new).into_iter().enumerate() {
            match source {
                Some(position) => targets[position] = Some(index),
                None => self.compatible(&place.variant(&new[index]), "added".to_owned()),
            }
        }
        if !targets.iter().flatten().is_sorted() {
            self.compatible(place, "variants reordered".to_owned());
        }
        let other = new.iter().position(|variant| variant.other);
        let steps = old.iter().zip(targets).enumerate().map(|(position, (variant, target))| {
            let step = match (target, other) {
                (Some(target), _) => self.kept_variant(variant, &new[target], place),
                (None, Some(other)) => self.replaced_variant(variant, &new[other], place),
                (None, None) => self.missing_variant(variant, place),
            };
            VariantStep { new_index: target.or(other).filter(|&index| index != position), ..step }
        });
        steps.collect()
    }

    fn kept_variant(&mut self, old: &'s Variant, new: &'s Variant, place: &Place) -> VariantStep {
        if old.name != new.name {
            self.compatible(&place.variant(new), format!("renamed from `{}`", old.name));
        }
        VariantStep { new_index: None, fields: self.fields(&old.fields, &new.fields, Some(new), place), loss: None }
    }

    fn replaced_variant(&mut self, variant: &'s Variant, other: &Variant, place: &Place) -> VariantStep {
        let state = if self.age == Age::Newer { "removed" } else { "unknown to the reader" };
        let place = place.variant(variant).then("", other.identity());
        let fix = format!("if it was renamed, give its new name `#[codec(alias = \"{}\")]`", variant.name);
        let loss = self.lossy(&place, format!("{state}, so it reads as `{}`", other.name), &fix);
        let moves = variant.fields.iter().map(|field| Move::Drop {
            pass: self.pass(&field.shape),
            loss: None,
            label: field.step(Some(variant)),
        });
        VariantStep { new_index: None, fields: Fields { moves: moves.collect(), order: None }, loss: Some(loss) }
    }

    /// Only the messages that hold the variant are refused.
    fn missing_variant(&mut self, variant: &Variant, place: &Place) -> VariantStep {
        let alias = format!("give its new name `#[codec(alias = \"{}\")]`", variant.name);
        let other = "add a `#[codec(other)]` variant";
        let (what, fix) = match self.age {
            Age::Newer => ("removed", format!("restore it, {alias}, or {other}")),
            Age::Older => ("added in a newer version, and the older lacks it", format!("{UPGRADE}, or {other} to it")),
            Age::Unknown => (
                "the reader lacks this variant",
                format!("{UPGRADE} or {other} to it; if the variant was renamed, {alias}"),
            ),
        };
        let place = place.variant(variant);
        self.note(&place, Class::Breaking, Topic::Values, what.to_owned(), Some(&fix));
        let refusal = Step::Refuse(format!("the message holds `{}`: {what}; {fix}", place.path));
        VariantStep { new_index: None, fields: Fields::of(refusal), loss: None }
    }
}
