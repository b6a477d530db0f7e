//! A default is part of every stored message that lacks its field.

use std::collections::BTreeSet;

use super::Comparison;
use crate::Limits;
use crate::evolve::{Change, Class, Topic, body_for_older, evolve_body};
use crate::lock::Version;
use crate::schema::{Datum, DefaultValue, Field, Schema, match_fields};

impl Comparison<'_> {
    pub(super) fn defaults(&mut self, was: &Version, is: &Version) {
        let mut filled = BTreeSet::new();
        for stored in self.old.versions(&is.definition) {
            let missing = match_fields(&stored.definition, &is.definition).into_iter().filter(|it| it.1.is_none());
            filled.extend(missing.map(|(variant, _, field)| field.step(variant)));
        }
        for (variant, before, field) in match_fields(&was.definition, &is.definition) {
            let step = field.step(variant);
            let path = format!("{}{step}", is.definition.name);
            let restore = format!(
                "restore the default or, if it is not a constant, say so with `Check::varying_default({path:?})`"
            );
            let now = Value::of(field, is);
            let (what, fix) = match (before.and_then(|before| Value::of(before, was)), &field.default) {
                (_, Some(DefaultValue::Refused(why))) => {
                    (format!("its default cannot be written ({why})"), "give it a default that can be sent".to_owned())
                }
                (Some(before), Some(DefaultValue::Varies)) => {
                    (format!("its default was {}, and now varies", before.summary()), restore)
                }
                (Some(before), _) if let Some(now) = now.filter(|now| before.differs_from(now)) => {
                    (format!("its default was {}, is {}", before.summary(), now.summary()), restore)
                }
                _ => continue,
            };
            let change = match filled.contains(&step) {
                true => Change::new(
                    &is.definition.name,
                    &step,
                    Class::Breaking,
                    format!("{what}, and stored messages lack the field"),
                )
                .fix(fix),
                false => Change::new(&is.definition.name, &step, Class::Compatible, what),
            };
            self.backward(change.about(Topic::Default));
        }
    }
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

    fn summary(&self) -> String {
        self.datum(&self.body).map_or_else(|| hex::encode(&self.body), |datum| datum.summary())
    }

    /// The field's type may have changed too. Then it is enough that one side reads the other's value as its own.
    fn differs_from(&self, newer: &Self) -> bool {
        if self.schema.header() == newer.schema.header() {
            return self.body != newer.body;
        }
        // A codec of a higher version writes the same value in other bytes, which only its samples can judge.
        let opaque = |value: &Self| -> Vec<_> {
            value.schema.definitions().filter(|it| it.opaque().is_some()).map(|it| it.digest()).collect()
        };
        let Ok(evolved) = evolve_body(&self.schema, &newer.schema, &self.body, Limits::new()) else { return false };
        let as_older = body_for_older(&newer.schema, &self.schema, &newer.body, Limits::new());
        opaque(self) == opaque(newer)
            && newer.datum(&evolved) != newer.datum(&newer.body)
            && as_older.ok().and_then(|body| self.datum(&body)) != self.datum(&self.body)
    }
}
