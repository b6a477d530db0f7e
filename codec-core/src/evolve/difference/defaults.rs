//! A default is part of every stored message that lacks its field.

use std::collections::BTreeMap;

use super::{Comparison, Recode};
use crate::Limits;
use crate::evolve::{Change, Class, Topic, body_for_older, changes, evolve_body};
use crate::lock::Version;
use crate::schema::{Body, Datum, DefaultValue, Definition, Field, Schema, Shape, match_fields};

impl Comparison<'_> {
    pub(super) fn defaults(&mut self, was: &Version, is: &Version) {
        // By the step to each field: the versions that lack it, and the newest in which it had a default.
        let mut lacking = BTreeMap::<_, Vec<_>>::new();
        let mut defaulted = BTreeMap::new();
        for stored in self.past(was, is) {
            for (variant, before, field) in match_fields(&stored.definition, &is.definition) {
                match before {
                    None => lacking.entry(field.step(variant)).or_default().push(stored),
                    Some(before) if before.is_optional() => {
                        defaulted.entry(field.step(variant)).or_insert((before, stored));
                    }
                    Some(_) => {}
                }
            }
        }
        for (variant, field) in is.definition.body().fields() {
            let step = field.step(variant);
            let path = format!("{}{step}", is.definition.name);
            let before = defaulted.get(&step).copied();
            let Some((what, fix)) = self.default_change(before, (field, is), &path) else { continue };
            // A version that came after the field was removed never got the old default.
            let got_it = |stored: &&Version| {
                let removed = before.filter(|(_, version)| version.header != was.header && !is_refused(field));
                let releases = removed.and_then(|(_, version)| stored.releases.first().zip(version.releases.last()));
                releases.is_none_or(|(first, last)| first <= last)
            };
            let change = match lacking.get(&step).is_some_and(|versions| versions.iter().any(got_it)) {
                true => {
                    let what = format!("{what}, and stored messages lack the field");
                    Change::new(&is.definition.name, &step, Class::Breaking, what).fix(fix)
                }
                false => Change::new(&is.definition.name, &step, Class::Compatible, what),
            };
            self.backward(change.about(Topic::Default));
        }
    }

    /// What has changed about a default, and the fix.
    fn default_change(
        &self,
        before: Option<(&Field, &Version)>,
        (field, is): (&Field, &Version),
        path: &str,
    ) -> Option<(String, String)> {
        let declare = format!("say so with `Check::varying_default({path:?})`");
        let old = before.and_then(|(before, was)| Value::of(before, was));
        let what = match &field.default {
            // If the record has no value, it may never have been writable under test.
            Some(DefaultValue::Refused(_)) if before.is_some() && old.is_none() => return None,
            Some(DefaultValue::Refused(why)) => {
                let fix = format!("give it a default that can be sent or, if it fails only under test, {declare}");
                return Some((format!("its default cannot be written ({why})"), fix));
            }
            Some(DefaultValue::Varies) => format!("its default was {}, and now varies", old?.summary()),
            _ => match (old?, Value::of(field, is)?) {
                (old, now) if !old.differs_from(&now, self.recode) => return None,
                (old, _) if old.opaque_digests().next().is_some() => "its default was another value".to_owned(),
                (old, now) => format!("its default was {}, is {}", old.summary(), now.summary()),
            },
        };
        Some((what, format!("restore the default or, if it is not a constant, {declare}")))
    }
}

fn is_refused(field: &Field) -> bool {
    matches!(field.default, Some(DefaultValue::Refused(_)))
}

/// What a field is in a message that lacks it.
struct Value {
    body: Vec<u8>,
    schema: Schema,
}

impl Value {
    fn of(field: &Field, version: &Version) -> Option<Self> {
        let body = match &field.default {
            Some(DefaultValue::Body(body)) => body.clone(),
            None if field.is_optional() && !field.defaulted => vec![0],
            _ => return None,
        };
        Some(Self { body, schema: version.schema.part(&field.shape) })
    }

    fn datum(&self, body: &[u8]) -> Option<Datum> {
        let mut datum = Datum::decode(&self.schema, body, 0, Limits::new(), None).ok()?;
        datum.normalize(&self.schema, &self.schema.root, &mut |_, _| {});
        Some(datum)
    }

    /// As [`datum`](Self::datum), with each opaque body as today's codec writes its value.
    fn recoded(&self, body: &[u8], recode: Recode<'_>) -> Option<Datum> {
        let mut datum = self.datum(body)?;
        let mut is_whole = true;
        datum.normalize(&self.schema, &self.schema.root, &mut |part, shape| {
            if let (Datum::Opaque(..), Shape::Named(name)) = (&*part, shape) {
                let schema = self.schema.part(shape);
                let body = part.encode(&schema).ok().and_then(|body| recode(name, &body));
                match body.and_then(|body| Datum::decode(&schema, &body, 0, Limits::new(), None).ok()) {
                    Some(again) => *part = again,
                    None => is_whole = false,
                }
            }
        });
        is_whole.then_some(datum)
    }

    fn opaque_digests(&self) -> impl Iterator<Item = u64> {
        self.schema.definitions().filter(|it| it.opaque().is_some()).map(|it| it.digest())
    }

    fn summary(&self) -> String {
        self.datum(&self.body).map_or_else(|| hex::encode(&self.body), |datum| datum.summary())
    }

    /// The field's type may have changed too. Then it is enough that one side reads the other's value as its own.
    fn differs_from(&self, newer: &Self, recode: Recode<'_>) -> bool {
        if self.schema.header() == newer.schema.header() {
            return self.body != newer.body;
        }
        let Ok(evolved) = evolve_body(&self.schema, &newer.schema, &self.body, Limits::new()) else {
            // A type that reads nothing has a finding of its own. Any other has lost this very value.
            return !changes(&self.schema, &newer.schema).iter().any(Change::refuses_all);
        };
        // A codec of a higher version writes the same value in other bytes, which only that codec can judge.
        let datum = |body| match self.opaque_digests().eq(newer.opaque_digests()) {
            true => newer.datum(body),
            false => newer.recoded(body, recode),
        };
        let as_older = body_for_older(&newer.schema, &self.schema.map(without_other), &newer.body, Limits::new());
        datum(&evolved).zip(datum(&newer.body)).is_some_and(|(evolved, own)| evolved != own)
            && as_older.ok().and_then(|body| self.datum(&body)) != self.datum(&self.body)
    }
}

/// An `other` variant stands in for a new one, and is not the same value.
fn without_other(definition: &Definition) -> Definition {
    let mut copy = definition.clone();
    if let Body::Enum(variants) = copy.body_mut() {
        for variant in variants {
            variant.other = false;
        }
    }
    copy
}
