//! Tries each conversion to a stand-in, and finds stand-ins that it accepts.

use std::any::{Any, TypeId};
use std::collections::{BTreeSet, HashSet};

use tuplewire_core::internal::trial::{self, StandIns};
use tuplewire_core::internal::{
    Conversion, Conversions, Datum, OwnValues, RawRegistry, Schema, Shape, short_type_name,
};

use crate::cases::{self, Failure, MUST_KEEP};
use crate::compare::{normalized, same};
use crate::generate::{Generator, Pools, pool};
use crate::opaque::Subject;
use crate::{Check, Finding, FindingKind, Report, leaves};

/// Returns stand-ins that each conversion accepts. `sampled` has those of the user's samples.
pub fn all(check: &Check, mut sampled: StandIns, report: &mut Report) -> StandIns {
    let Conversions { leaves, own_values } = RawRegistry(&check.registry).conversions();
    let mut seen = HashSet::new();
    let mut open: Vec<_> =
        leaves.iter().filter(|it| !is_excused(check, it.rust_name, &it.place) && seen.insert(it.key)).collect();
    open.retain(|leaf| match own_samples(check, leaf) {
        Ok(bodies) => {
            sampled.entry(leaf.key).or_default().extend(bodies);
            sampled[&leaf.key].is_empty()
        }
        Err(failure) => {
            report.findings.push(finding(leaf.rust_name, &leaf.place, failure));
            false
        }
    });
    sampled.retain(|_, bodies| !bodies.is_empty());

    // A stand-in may hold other conversions, which must have their turn first.
    let mut accepted = sampled.clone();
    let mut before = usize::MAX;
    while open.len() < std::mem::replace(&mut before, open.len()) {
        open.retain(|leaf| {
            let mut bodies = BTreeSet::new();
            match trial::run(accepted.clone(), || generated(check, leaf, &mut bodies)).0 {
                Err(Failure::Unfit) => return true,
                Err(wrong) => report.findings.push(finding(leaf.rust_name, &leaf.place, wrong)),
                Ok(()) => {}
            }
            accepted.insert(leaf.key, bodies);
            false
        });
    }
    report.findings.extend(open.iter().map(|leaf| finding(leaf.rust_name, &leaf.place, Failure::Unfit)));

    let has_samples = |own: &OwnValues| {
        let is_its = |leaf: &&Conversion| leaf.rust == own.rust || (leaf.place.is_some() && leaf.place == own.place);
        leaves.iter().filter(is_its).any(|leaf| sampled.contains_key(&leaf.key))
    };
    let mut types = HashSet::new();
    for own in own_values.iter().filter(|own| !has_samples(own) && !is_excused(check, own.rust_name, &own.place)) {
        report.findings.extend(trial::run(accepted.clone(), || from_own_values(check, own, &mut types)).0);
    }
    accepted
}

type Place = Option<(String, String)>;

fn is_excused(check: &Check, rust_name: &str, place: &Place) -> bool {
    check.is_excused(&short_type_name(rust_name)) || place.as_ref().is_some_and(|(owner, _)| check.is_excused(owner))
}

fn finding(rust_name: &str, place: &Place, failure: Failure) -> Finding {
    let name = short_type_name(rust_name);
    let (owner, step) = place.clone().unwrap_or_else(|| (name.clone(), String::new()));
    let give = format!("give values with `Check::samples`, of `{name}` or of a type that holds it");
    match failure {
        Failure::Wrong { path, what } => {
            let message = format!("{what}; {MUST_KEEP}; if no such value can occur, {give}");
            Finding::round_trip(&owner, &format!("{step}{path}"), message)
        }
        Failure::Unfit => {
            let message = format!(
                "not checked, because no generated value converts to `{name}`; {give}, or `excuse(\"{name}\")`"
            );
            Finding::new(FindingKind::Unchecked, &owner, &format!("{owner}{step}"), message)
        }
    }
}

/// The stand-ins of the samples that were given for the converted type itself.
fn own_samples(check: &Check, leaf: &Conversion) -> Result<Vec<Vec<u8>>, Failure> {
    let raw = RawRegistry(&check.registry);
    let Some(given) = check.given.get(&leaf.rust) else { return Ok(Vec::new()) };
    let round_trip = |sent: &dyn Any| {
        let fails = |error| Failure::wrong("", format!("{} does not make the trip ({error})", given.show(sent)));
        let body = raw.writing(|out| (leaf.write)(sent, out)).map_err(fails)?;
        given.compare(sent, &*raw.reading(&body, |input| (leaf.read)(input)).map_err(fails)?)?;
        Ok(body)
    };
    given.values().iter().map(|value| cases::attempt(|| round_trip(&**value))).collect()
}

/// Tries generated stand-ins. One that is accepted must come back as it was, but text may get another spelling.
fn generated(check: &Check, leaf: &Conversion, accepted: &mut BTreeSet<Vec<u8>>) -> Result<(), Failure> {
    let registry = &check.registry;
    let schema = &RawRegistry(registry).describe(|describer| Some((leaf.describe)(describer))).ok_or(Failure::Unfit)?;
    let mut property = |sent: Datum| {
        let body = sent.encode(schema).map_err(|_| Failure::Unfit)?;
        let events = trial::events();
        let value = RawRegistry(registry).reading(&body, |input| (leaf.read)(input));
        let again = value.and_then(|value| RawRegistry(registry).writing(|out| (leaf.write)(&*value, out)));
        let arrived = again.and_then(|again| Datum::decode(schema, &again, 0, registry.limits(), None));
        let arrived = arrived.map_err(|error| Failure::of_generated(&error))?;
        accepted.insert(body);
        // One event is this conversion's own. After any other, the value that it got was not the generated one.
        if trial::events() > events + 1 {
            return Ok(());
        }
        let [sent, arrived] = [sent, arrived].map(|datum| spelled(datum, schema, |_| String::new()));
        same(&sent, &arrived, schema, &schema.root, "").map_err(|_| {
            Failure::wrong("", format!("the stand-in {} comes back as {}", sent.summary(), arrived.summary()))
        })
    };
    let pools = pools(check, schema);
    let generator = Generator::new(registry, schema, &pools).ok_or(Failure::Unfit)?;
    let mut outcomes = vec![cases::run_generated(&generator, |sent, _| property(sent))];
    if schema.root == Shape::Text {
        outcomes
            .extend(leaves::FORMATTED.iter().map(|text| cases::attempt(|| property(Datum::Text((*text).to_owned())))));
    }
    let is_tried = outcomes.iter().any(Result::is_ok);
    outcomes.into_iter().filter(|outcome| !(is_tried && matches!(outcome, Err(Failure::Unfit)))).collect()
}

/// Tries values that the adapter had no part in making. `types` has those whose fields have been tried.
fn from_own_values(check: &Check, own: &OwnValues, types: &mut HashSet<TypeId>) -> Option<Finding> {
    let registry = &check.registry;
    let raw = RawRegistry(&check.registry);
    let schema = &raw.describe(own.describe)?;
    let is_type = own.is_whole_type(schema);
    if is_type && !types.insert(own.rust) {
        return None;
    }
    let pools = pools(check, schema);
    let both = schema.part(&Shape::Tuple(vec![schema.root.clone(); 2]));
    let outcome = cases::run_generated(&Generator::new(registry, schema, &pools)?, |datum, _| {
        let body = datum.encode(schema).map_err(|_| Failure::Unfit)?;
        let mut has_same_stand_in = None;
        let written = raw.writing(|out| {
            raw.reading(&body, |input| (own.round_trip)(input, out).transpose()).map(|it| has_same_stand_in = it)
        });
        let pair = written.map_err(|error| Failure::of_generated(&error));
        let pair = pair?;
        let has_same_stand_in = has_same_stand_in.ok_or(Failure::Unfit)?;
        let pair = Datum::decode(&both, &pair, 0, registry.limits(), None).map_err(|_| Failure::Unfit)?;
        // A reader that trims text or sets its case shows that no real value has the generated spelling.
        let plain =
            |text: &str| if has_same_stand_in { text.to_owned() } else { text.trim().to_uppercase().to_lowercase() };
        let [sent, arrived] = &Vec::from_iter(pair.parts().map(|datum| spelled(datum.clone(), schema, plain)))[..]
        else {
            return Err(Failure::Unfit);
        };
        same(sent, arrived, schema, &schema.root, "")
    });
    match outcome {
        Ok(()) | Err(Failure::Unfit) => None,
        Err(wrong) => Some(finding(own.rust_name, if is_type { &None } else { &own.place }, wrong)),
    }
}

/// Values of the hand-written and fallback types in `schema`, which the registry may not have.
fn pools(check: &Check, schema: &Schema) -> Pools {
    let opaque = schema.definitions().filter(|it| it.opaque().is_some_and(|it| !check.is_excused(&it.subject)));
    let mut types: Vec<_> = opaque.map(|it| (it, schema.part(&Shape::Named(it.name.clone())))).collect();
    // Inner types come first, since the outer ones need their values.
    types.sort_by_key(|(_, part)| part.definitions().len());
    let mut pools = Pools::new();
    for (definition, part) in &types {
        if let Some(evidence) = Subject::new(check, definition, part).and_then(|it| it.try_values(&pools).ok()) {
            let bodies = evidence.samples.iter().map(|sample| &sample.bytes);
            pools.insert(definition.name.clone(), pool(&check.registry, part, bodies));
        }
    }
    pools
}

/// `datum` with each text replaced, and with one form for all that Rust calls equal.
fn spelled(mut datum: Datum, schema: &Schema, spell: impl Fn(&str) -> String) -> Datum {
    datum.normalize(schema, &schema.root, &mut |part, shape| {
        if let (Datum::Text(text), Shape::Text) = (part, shape) {
            *text = spell(text);
        }
    });
    // It fails only on a value that no built-in type has written.
    let _ = datum.canonicalize(schema, &schema.root);
    normalized(datum, schema)
}
