//! The user's samples of derived types, which serve the fields in them too.

use std::any::Any;
use std::collections::HashMap;

use tuplewire_core::internal::trial::{self, StandIns};
use tuplewire_core::internal::{Datum, Entry, RawRegistry, Shape};

use crate::cases::{self, Failure};
use crate::given::Given;
use crate::{Check, Finding, Report};

/// What the samples that arrived equal have held.
#[derive(Default)]
pub struct Held {
    pub stand_ins: StandIns,
    /// The bodies of hand-written and fallback types, by their names.
    pub opaque: HashMap<String, Vec<Vec<u8>>>,
}

pub fn all(check: &Check, report: &mut Report) -> Held {
    let mut held = Held::default();
    for entry in RawRegistry(&check.registry).entries() {
        let Some(given) = check.given.get(&entry.rust()) else { continue };
        let try_all = || {
            let try_one = |value: &dyn Any| cases::attempt(|| round_trip(check, entry, given, value, &mut held));
            given.values().iter().map(|value| &**value).try_for_each(try_one)
        };
        let (outcome, written) = trial::run(StandIns::new(), try_all);
        for (key, mut bodies) in written {
            held.stand_ins.entry(key).or_default().append(&mut bodies);
        }
        // The samples of these are judged with their codec, or their conversion.
        let has_own_test = entry.schema.root_definition().is_some_and(|root| root.opaque().is_some())
            || RawRegistry(&check.registry).conversions().leaves.iter().any(|leaf| leaf.rust == entry.rust());
        match outcome {
            _ if has_own_test => {}
            Ok(()) => {
                report.checked.insert(entry.name.to_owned());
            }
            Err(Failure::Wrong { path, what }) => report.findings.push(Finding::round_trip(entry.name, &path, what)),
            Err(Failure::Unfit) => {}
        }
    }
    held
}

fn round_trip(check: &Check, entry: &Entry, given: &Given, sent: &dyn Any, held: &mut Held) -> Result<(), Failure> {
    let (body, arrived) = entry.round_trip(&check.registry, sent).ok_or(Failure::Unfit)?.map_err(|error| {
        Failure::of_conversion(&error)
            .unwrap_or_else(|| Failure::wrong("", format!("a sample does not make the trip ({error})")))
    })?;
    given.compare(sent, &*arrived)?;
    let schema = &entry.schema;
    let mut datum = Datum::decode(schema, &body, 0, check.registry.limits(), None).map_err(|_| Failure::Unfit)?;
    datum.normalize(schema, &schema.root, &mut |part, shape| {
        if let (Datum::Opaque(..), Shape::Named(name)) = (&*part, shape) {
            held.opaque.entry(name.clone()).or_default().extend(part.encode(&schema.part(shape)));
        }
    });
    Ok(())
}
