//! Runs each migration on generated values, and finds those that no stored version needs.

use std::any::TypeId;
use std::collections::BTreeSet;

use tuplewire_core::internal::{
    Class, Lock, Migration, RawRegistry, Shape, Version, changes, is_refused, is_same_type, trial,
};

use crate::cases::{self, Failure};
use crate::compare::shortened;
use crate::generate::{Generator, Pools, pool};
use crate::opaque::Subject;
use crate::round_trip::Survey;
use crate::{Check, Finding, FindingKind, Report, stored};

pub fn all(check: &Check, survey: &Survey, old: &Lock, needed: &BTreeSet<TypeId>, report: &mut Report) {
    for migration in &RawRegistry(&check.registry).migrations().0 {
        let Migration { name, target, .. } = &**migration;
        if !needed.contains(&migration.rust) {
            unneeded(migration, old, report);
        }
        if check.is_excused(name) {
            continue;
        }
        let give = format!("give values with `Check::samples::<{name}>`");
        let (kind, message) = match trial::run(survey.stand_ins.clone(), || try_values(check, survey, old, migration)).0
        {
            Ok(()) => continue,
            Err(Failure::Wrong { what, .. }) => {
                (FindingKind::RoundTrip, format!("the migration from `{name}` fails: {what}"))
            }
            Err(Failure::Unfit) => (
                FindingKind::Unchecked,
                format!(
                    "the migration from `{name}` is not checked, because it took no generated value; {give}, or `excuse(\"{name}\")`"
                ),
            ),
        };
        report.findings.push(Finding::new(kind, target, target, message));
    }
}

/// If its former type looks like a later one, the user has changed what a field means, and the migration would never run.
fn unneeded(migration: &Migration, old: &Lock, report: &mut Report) {
    let Migration { name, target, source, .. } = migration;
    let is_read_whole = |version: &Version| {
        source.root_definition().is_some_and(|former| is_same_type(&version.definition, former))
            && Class::of(&changes(&version.schema, source)) == Class::Compatible
    };
    if old.types.get(target).into_iter().flat_map(|versions| versions.all()).any(is_read_whole) {
        let message = format!(
            "the migration from `{name}` never runs, because `{target}` or another former type reads those versions \
             first; if a field has a new meaning, give it a new name too, and else remove the migration"
        );
        report.findings.push(Finding::new(FindingKind::Breaking, target, target, message));
    } else {
        report.warn(format!(
            "the lock file has no version of `{target}` that `{name}` reads, so its migration does not run"
        ));
    }
}

fn try_values(check: &Check, survey: &Survey, old: &Lock, migration: &Migration) -> Result<(), Failure> {
    let raw = RawRegistry(&check.registry);
    let source = &migration.source;
    let pools = pools(check, survey, old, migration)?;
    if let Some(given) =
        check.given.get(&migration.rust).filter(|_| source.root_definition().is_none_or(|it| it.opaque().is_none()))
    {
        return given.values().iter().try_for_each(|value| {
            let body = raw.writing(|out| (migration.write_source)(&**value, out));
            let body = body.map_err(|error| Failure::wrong("", format!("a sample cannot be written ({error})")))?;
            run(check, migration, &body, &given.show(&**value), true)
        });
    }
    let generator = Generator::new(&check.registry, source, &pools).ok_or(Failure::Unfit)?;
    cases::run_generated(&generator, |datum, _| {
        run(check, migration, &datum.encode(source).map_err(|_| Failure::Unfit)?, &datum.summary(), false)
    })
}

fn run(check: &Check, migration: &Migration, body: &[u8], shown: &str, is_sample: bool) -> Result<(), Failure> {
    let raw = RawRegistry(&check.registry);
    let outcome = cases::attempt(|| {
        let migrated = raw.writing(|out| raw.reading(body, |input| migration.run(input, out)));
        migrated.map(drop).map_err(|error| match Failure::of_generated(&error) {
            Failure::Unfit if !(is_sample && is_refused(&error)) => Failure::Unfit,
            _ => Failure::wrong("", error.to_string()),
        })
    });
    outcome.map_err(|failure| match failure {
        Failure::Wrong { what, .. } => {
            let fix = format!(
                "return an error for a value that has no new form or, if no message has such a value, give values with `Check::samples::<{}>`",
                migration.name
            );
            Failure::wrong("", format!("on {}, {}; {fix}", shortened(shown), what.replace("its codec panics", "it panics")))
        }
        Failure::Unfit => Failure::Unfit,
    })
}

/// Bodies of the hand-written and fallback types in the former type. Each must still read those that the lock file has.
fn pools(check: &Check, survey: &Survey, old: &Lock, migration: &Migration) -> Result<Pools, Failure> {
    let mut pools = survey.pools.clone();
    for definition in migration.source.definitions() {
        let schema = migration.source.part(&Shape::Named(definition.name.clone()));
        let Some(subject) = Subject::new(check, definition, &schema) else { continue };
        if survey.types.get(&definition.name).is_some_and(|(_, today)| today.header() == schema.header()) {
            continue;
        }
        let mut bodies = Vec::new();
        for version in
            old.versions().filter(|it| is_same_type(&it.definition, definition) && it.definition.opaque().is_some())
        {
            if Class::of(&changes(&version.schema, &schema)) != Class::Breaking {
                version
                    .samples
                    .iter()
                    .try_for_each(|sample| cases::attempt(|| stored::check_sample(&subject, sample, version, false)))?;
                bodies.extend(version.samples.iter().map(|sample| sample.bytes.clone()));
            }
        }
        bodies.extend(
            subject.try_values(&pools).into_iter().flat_map(|evidence| evidence.samples).map(|sample| sample.bytes),
        );
        pools.insert(definition.name.clone(), pool(&check.registry, &schema, &bodies));
    }
    Ok(pools)
}
