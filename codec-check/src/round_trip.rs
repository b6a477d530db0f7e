//! Round trips for every type of a registry, and an account of those that had none.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use tuplewire_core::Registry;
use tuplewire_core::internal::trial::{self, StandIns};
use tuplewire_core::internal::{Datum, Definition, Entry, Opaque, OpaqueKind, RawRegistry, Schema, Shape};

use crate::cases::{self, Failure};
use crate::compare::{normalized, same};
use crate::generate::{Generator, Pools, pool};
use crate::opaque::{Evidence, Subject};
use crate::samples::{self, Held};
use crate::{Check, Finding, FindingKind, Report, conversions};

/// A registry's named types, each with all that it reaches, and what the opaque ones left behind.
#[derive(Default)]
pub struct Survey {
    pub types: BTreeMap<String, (Arc<Definition>, Arc<Schema>)>,
    /// The registered types that are not a user's named type.
    pub compositions: BTreeMap<Shape, Schema>,
    pub transparent: Vec<(String, Schema)>,
    pub evidence: BTreeMap<String, Evidence>,
    pub pools: Pools,
    /// What each conversion accepts.
    pub stand_ins: StandIns,
}

impl Survey {
    /// The name and the schema of each type that can be a whole message.
    pub fn messages(&self) -> impl Iterator<Item = (String, &Schema)> {
        let named = self.types.iter().filter(|(_, (definition, _))| definition.is_user_type);
        let named = named.map(|(name, (_, schema))| (name.clone(), &**schema));
        let composed = self.compositions.iter().map(|(shape, schema)| (shape.to_string(), schema));
        named.chain(composed).chain(self.transparent.iter().map(|(name, schema)| (name.clone(), schema)))
    }
}

pub fn all(check: &Check, report: &mut Report) -> Survey {
    let mut survey = Survey::default();
    for schema in RawRegistry(&check.registry).schemas() {
        for definition in schema.definitions() {
            let own = || (definition.clone(), Arc::new(schema.part(&Shape::Named(definition.name.clone()))));
            survey.types.entry(definition.name.clone()).or_insert_with(own);
        }
        if schema.root_definition().is_none_or(|root| root.is_built_in_generic()) {
            survey.compositions.insert(schema.root.clone(), schema);
        }
    }
    for (name, types) in RawRegistry(&check.registry).transparent_types() {
        for shape in &types.current {
            let schema = Schema::gather(shape.clone(), |name| Some(survey.types.get(name)?.0.clone()));
            survey.transparent.extend(schema.map(|schema| (name.clone(), schema)));
        }
    }
    let held = samples::all(check, report);
    survey.stand_ins = conversions::all(check, held.stand_ins.clone(), report);
    trial::run(survey.stand_ins.clone(), || {
        survey.pools = opaque_types(check, &held, &mut survey, report);
        for entry in RawRegistry(&check.registry).entries().into_iter().filter(|entry| entry.registered) {
            if entry.schema.root_definition().is_none_or(|root| root.opaque().is_none())
                && !check.is_excused(entry.name)
            {
                derived_type(&check.registry, entry, &survey.pools, report);
            }
        }
    });
    let registered = check.registry.types();
    report.checked.retain(|name| registered.iter().any(|info| info.name() == name) && !check.is_excused(name));
    let unreached = registered
        .iter()
        .map(|info| info.name())
        .filter(|name| !report.checked.contains(*name) && !check.is_excused(name));
    let unchecked: Vec<_> = unreached.filter_map(|name| unchecked(name, &survey, report)).collect();
    report.findings.extend(unchecked);
    if registered.is_empty() {
        let message =
            "the registry has no types; if they are in another crate, add `use that_crate as _;` to this test";
        report.findings.push(Finding::new(FindingKind::Unchecked, "", "", message.to_owned()));
    }
    report.findings.extend(crate::arguments::unused(check, &survey));
    survey
}

fn opaque_types(check: &Check, held: &Held, survey: &mut Survey, report: &mut Report) -> Pools {
    let subjects = survey
        .types
        .values()
        .filter_map(|(definition, schema)| Some((Subject::new(check, definition, schema)?, definition, schema)));
    let mut subjects: Vec<_> = subjects.filter(|(subject, ..)| !check.is_excused(&subject.opaque.subject)).collect();
    // A type reaches more than those inside it, whose bodies it needs. Those in a cycle get a second pass.
    subjects.sort_by_key(|(_, _, schema)| schema.definitions().len());
    let mut pools = Pools::new();
    let mut failures = BTreeMap::new();
    for pass in 0..2 {
        for (subject, definition, schema) in &subjects {
            let name = &definition.name;
            let is_in_cycle = || schema.definitions().any(|inner| inner.uses().contains(name));
            if pass == 1 && (matches!(failures.get(name), Some((_, Failure::Wrong { .. }))) || !is_in_cycle()) {
                continue;
            }
            let outcome = match (subject.try_values(&pools), held.opaque.get(name)) {
                (Err(Failure::Unfit), Some(bodies)) => subject.take_bodies(bodies),
                (outcome, _) => outcome,
            };
            match outcome {
                Ok(evidence) => {
                    let bodies = evidence.samples.iter().map(|sample| &sample.bytes);
                    pools.insert(name.clone(), pool(&check.registry, schema, bodies));
                    report.checked.extend(evidence.reached.iter().chain([name]).cloned());
                    survey.evidence.insert(name.clone(), evidence);
                    failures.remove(name);
                }
                Err(failure) => {
                    pools.remove(name);
                    report.checked.remove(name);
                    failures.insert(name, (subject.opaque, failure));
                }
            }
        }
    }
    report.findings.extend(failures.into_values().map(|(opaque, failure)| opaque_finding(opaque, failure)));
    pools
}

fn opaque_finding(opaque: &Opaque, failure: Failure) -> Finding {
    let Opaque { subject, codec, kind, carries, .. } = opaque;
    let give = format!("give values with `Check::samples::<{subject}>` or `strategy`");
    match failure {
        Failure::Wrong { path, what } => {
            let fix = match kind {
                OpaqueKind::Fallback => "serde must write and read all that `PartialEq` compares".to_owned(),
                OpaqueKind::HandWritten { .. } => format!(
                    "`{codec}` must write and read every carried field whole and in one order; if it refuses some values on purpose, {give}"
                ),
            };
            Finding::round_trip(subject, &path, format!("{what}; {fix}"))
        }
        Failure::Unfit => {
            let why = match (kind, carries) {
                (OpaqueKind::Fallback, _) => "it uses the serde fallback".to_owned(),
                (_, None) => format!("`{codec}` has no `carries(..)` list"),
                (_, Some(_)) => {
                    format!("a field that `{codec}` carries has no values, or one that it omits has no `Default`")
                }
            };
            let message = format!("not checked, because {why}; {give}, or `excuse(\"{subject}\")`");
            Finding::new(FindingKind::Unchecked, subject, subject, message)
        }
    }
}

fn derived_type(registry: &Registry, entry: &Entry, pools: &Pools, report: &mut Report) {
    let schema = &entry.schema;
    let Some(generator) = Generator::new(registry, schema, pools) else { return };
    let mut seen = BTreeSet::from([entry.name.to_owned()]);
    let recode = |sent: &Datum| {
        // A type that borrows is registered with the lifetime `'static`.
        let body = sent.encode(schema).map_err(|_| Failure::Unfit)?.leak();
        let again = entry.recode(registry, body).ok_or(Failure::Unfit)?;
        let arrived = again.and_then(|again| Datum::decode(schema, &again, 0, registry.limits(), None));
        arrived.map_err(|error| Failure::of_generated(&error))
    };
    let outcome = cases::run_generated(&generator, |mut sent, reached| {
        let events = trial::events();
        let mut arrived = recode(&sent)?;
        // A conversion may have respelled or replaced a generated stand-in. What it has written is a real one.
        if sent != arrived && trial::events() > events {
            (arrived, sent) = (recode(&arrived)?, arrived);
        }
        seen.extend(reached.iter().map(|name| (*name).to_owned()));
        if sent == arrived {
            Ok(())
        } else {
            same(&unordered(sent, schema), &unordered(arrived, schema), schema, &schema.root, "")
        }
    });
    match outcome {
        Ok(()) => report.checked.append(&mut seen),
        Err(Failure::Unfit) => {}
        Err(Failure::Wrong { path, what }) => report.findings.push(Finding::round_trip(entry.name, &path, what)),
    }
}

/// A `BinaryHeap` is a sequence in the schema, and keeps no order.
fn unordered(datum: Datum, schema: &Schema) -> Datum {
    let mut datum = normalized(datum, schema);
    datum.normalize(schema, &schema.root, &mut |part, shape| match (part, shape) {
        (Datum::Items(items), Shape::Seq(_)) => items.sort(),
        (Datum::Bytes(bytes), _) => bytes.sort_unstable(),
        _ => {}
    });
    datum
}

/// `None` if a finding about the type, or about one inside it, already says what to do.
fn unchecked(name: &str, survey: &Survey, report: &Report) -> Option<Finding> {
    let inner = name.parse::<Shape>().ok()?;
    let schemas = || inner.names().into_iter().filter_map(|name| survey.types.get(name));
    let opaques = schemas()
        .flat_map(|(_, schema)| schema.definitions())
        .filter(|inner| !survey.evidence.contains_key(&inner.name));
    let blockers: Vec<_> = opaques.filter_map(|inner| Some(inner.opaque()?.subject.as_str())).collect();
    let holds = |held: &str| schemas().any(|(_, schema)| schema.definitions().any(|it| it.name == held));
    let explains = |finding: &Finding| {
        let subject = finding.type_name();
        subject == name || blockers.contains(&subject) || (finding.kind() == FindingKind::Unchecked && holds(subject))
    };
    if report.findings.iter().any(explains) {
        return None;
    }
    let why = match blockers.first() {
        Some(blocker) => format!("it holds `{blocker}`, which has no values; give samples of that"),
        None => "no value of it was reached within the limits; register it by itself".to_owned(),
    };
    Some(Finding::new(
        FindingKind::Unchecked,
        name,
        name,
        format!("not checked, because {why}, or `excuse(\"{name}\")`"),
    ))
}
