//! Changes that leave stored messages readable, and may give them another meaning.

use super::{Comparison, change, has_alias_for};
use crate::evolve::{Change, Class, Topic};
use crate::lock::{Format, Version};
use crate::names::head;
use crate::schema::{Body, Definition, Member, match_fields, match_members};

fn meaning(is: &Version, step: &str, what: String, fix: &str) -> Change {
    Change::new(&is.definition.name, step, Class::Breaking, what).fix(fix).about(Topic::Meaning)
}

fn if_it_is_the_same(kind: &str, name: &str) -> String {
    format!("give it another name or, if it is that {kind} again, `#[codec(alias = \"{name}\")]`")
}

impl Comparison<'_> {
    pub(super) fn returned_type(&mut self, was: &Version, is: &Version) {
        if !has_alias_for(is, was) {
            let what = "an earlier type had this name, and its stored messages would be read as this type";
            let fix = if_it_is_the_same("type", head(&is.definition.name));
            self.both_ways(change(is, Class::Breaking, what).fix(fix).about(Topic::Meaning));
        }
    }

    pub(super) fn returned_members(&mut self, is: &Version) {
        for member in self.old.continued(&is.definition, is.header).1 {
            let kind = if member.step.contains('.') { "field" } else { "variant" };
            if member.is_taken {
                let what = format!("merged branches have two names for one {kind}, and the other name gets its data");
                self.both_ways(meaning(is, &member.step, what, "keep one of the two, or give this one a new name"));
                continue;
            }
            let versions = self.old.versions(&is.definition);
            let mut fields = versions.iter().flat_map(|version| version.definition.body().fields());
            let former = fields.find(|(variant, field)| field.step(*variant) == member.step);
            let shape = former.map(|(_, field)| format!(", and was `{}`", field.shape)).unwrap_or_default();
            let what = format!("a {kind} that was removed had this name{shape}");
            self.both_ways(meaning(is, &member.step, what, &if_it_is_the_same(kind, &member.name)));
        }
    }

    /// Two versions with one fingerprint are one to every reader, whatever their members' histories say.
    pub(super) fn returned_fingerprint(&mut self, is: &Version) {
        let Some(recorded) = self.old.lock.version(&is.definition.name, is.header) else { return };
        for ((step, was), (_, now)) in identities(&recorded.definition).into_iter().zip(identities(&is.definition)) {
            if was != now {
                let what = "an earlier version looks exactly like this one, and there the name meant something else";
                self.both_ways(meaning(
                    is,
                    &step,
                    what.to_owned(),
                    "give it another name, with an `alias` for this one",
                ));
            }
        }
    }

    /// Compares each variant with the newest version that has it.
    pub(super) fn discriminants(&mut self, was: &Version, is: &Version) {
        let Body::Enum(new) = is.definition.body() else { return };
        let mut is_compared = vec![false; new.len()];
        for stored in self.past(was, is) {
            let Body::Enum(old) = stored.definition.body() else { continue };
            let is_guarded =
                self.has_format_2_facts(stored) && old.iter().chain(new).any(|variant| variant.discriminant.is_some());
            for (index, source) in match_members(old, new).into_iter().enumerate() {
                let Some(source) = source else { continue };
                let before = old[source].discriminant.clone().unwrap_or_else(|| source.to_string());
                let now = new[index].discriminant.clone().unwrap_or_else(|| index.to_string());
                if !std::mem::replace(&mut is_compared[index], true) && is_guarded && before != now {
                    let what = format!(
                        "its discriminant was {before}, is {now}, and stored messages hold the variant, not the number"
                    );
                    let step = format!("::{}", new[index].name);
                    self.both_ways(meaning(is, &step, what, &format!("give it `= {before}`")));
                }
            }
        }
    }

    /// Unnamed fields are numbered as they are written, so a `skip` that moves hands their data to their neighbours.
    pub(super) fn positions(&mut self, was: &Version, is: &Version) {
        if !self.has_format_2_facts(was) {
            return;
        }
        for (variant, before, field) in match_fields(&was.definition, &is.definition) {
            let positions =
                before.filter(|before| before.name == field.name).and_then(|it| it.position.zip(field.position));
            if let Some((before, now)) = positions.filter(|(before, now)| before != now) {
                let what =
                    format!("what the field at position {before} wrote is read into the field at position {now}");
                let fix = "put new fields with `skip` last, and do not move a `skip`";
                self.both_ways(meaning(is, &field.step(variant), what, fix));
            }
        }
    }

    fn has_format_2_facts(&self, stored: &Version) -> bool {
        !stored.is_from_format_1 && self.new.lock.format == Format::Two
    }
}

/// The step to each variant and field, with its identity.
pub(super) fn identities(definition: &Definition) -> Vec<(String, &str)> {
    let variants = match definition.body() {
        Body::Enum(variants) => &variants[..],
        Body::Struct(_) => &[],
        Body::Opaque(_) => return Vec::new(),
    };
    let fields = definition.body().fields().map(|(variant, field)| (field.step(variant), field.identity()));
    variants.iter().map(|variant| (format!("::{}", variant.name), variant.identity())).chain(fields).collect()
}
