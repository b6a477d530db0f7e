//! An argument that applies to nothing is a mistake that would otherwise pass for a check.

use std::collections::HashSet;

use tuplewire_core::internal::{Entry, ErasedOps, Migrations, RawRegistry, Shape, head, nearest, short_type_name};

use crate::mode::is_name_of;
use crate::round_trip::Survey;
use crate::{Check, Finding, FindingKind, generics};

pub fn unused(check: &Check, survey: &Survey) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut report = |name: &str, message| findings.push(Finding::new(FindingKind::Unchecked, name, name, message));
    let definitions = || survey.types.values().map(|(definition, _)| definition);

    let compositions = survey.compositions.keys().map(Shape::to_string);
    let raw = RawRegistry(&check.registry);
    let (conversions, Migrations(migrations)) = (&raw.conversions().leaves, raw.migrations());
    let names: Vec<_> = (definitions().map(|it| it.subject().to_owned()).chain(compositions))
        .chain(generics::names(check))
        .chain(conversions.iter().map(|it| short_type_name(it.rust_name)))
        .chain(migrations.iter().map(|it| it.name.clone()))
        .collect();
    for excused in &check.excused {
        if !names.iter().any(|name| name == excused || head(name) == excused) {
            report(excused, format!("excused, but not in the registry; the nearest: {}", nearest_of(excused, &names)));
        }
    }

    let all = definitions().chain(migrations.iter().flat_map(|it| it.source.definitions()));
    let opaque = all.filter_map(|it| it.binding.as_ref()).filter(|it| it.opaque.is_some()).map(|it| it.rust);
    let derived = raw.entries().into_iter().filter(|it| it.registered && matches!(it.ops, Some(ErasedOps::Dynamic(_))));
    let tried: HashSet<_> = (opaque.chain(derived.map(Entry::rust)))
        .chain(conversions.iter().map(|it| it.rust))
        .chain(migrations.iter().map(|it| it.rust))
        .collect();
    for (_, given) in check.given.iter().filter(|(rust, _)| !tried.contains(rust)) {
        report(given.rust_name, "has samples, but is not in the registry as a type that can be a `Value`".to_owned());
    }

    let messages: Vec<_> = survey.messages().map(|(name, _)| name).collect();
    for (wanted, _) in &check.compatibility_of {
        if !messages.iter().any(|name| is_name_of(wanted, name)) {
            let nearest = nearest_of(wanted, &messages);
            report(wanted, format!("has a compatibility, but is not in the registry; the nearest: {nearest}"));
        }
    }

    let mut defaulted = Vec::new();
    for definition in definitions() {
        let fields = definition.body().fields().filter(|(_, field)| field.defaulted);
        defaulted.extend(fields.map(|(variant, field)| format!("{}{}", definition.name, field.step(variant))));
    }
    for varying in check.varying.iter().filter(|path| !defaulted.contains(path)) {
        let nearest = nearest_of(varying, &defaulted);
        report(varying, format!("is said to vary, but is no field with a `default`; the nearest: {nearest}"));
    }
    findings
}

fn nearest_of(wanted: &str, known: &[String]) -> String {
    nearest(wanted, known.iter().map(String::as_str))
}
