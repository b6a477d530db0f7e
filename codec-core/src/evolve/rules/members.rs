//! The rules for fields and variants, which are matched by name.

use std::collections::HashMap;

use super::{Place, Resolver};
use crate::Codec;
use crate::evolve::plan::{Fields, Move, VariantStep};
use crate::schema::{Field, Shape, Variant};

impl<'s> Resolver<'s> {
    pub(super) fn fields(
        &mut self,
        old: &'s [Field],
        new: &'s [Field],
        variant: Option<&Variant>,
        place: &Place,
    ) -> Fields {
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
            let fix = "give it `#[codec(default)]`, or `#[codec(alias = \"..\")]` if it was renamed";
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

    pub(super) fn variants(&mut self, old: &'s [Variant], new: &'s [Variant], place: &Place) -> Vec<VariantStep> {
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
