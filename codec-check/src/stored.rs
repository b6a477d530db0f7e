//! The sample bytes in a lock file, which show a change inside an opaque body.

use std::any::Any;
use std::collections::BTreeSet;
use std::rc::Rc;

use tuplewire_core::Limits;
use tuplewire_core::internal::{
    Change, Class, Datum, Lock, OpaqueKind, Sample, Schema, Shape, Version, body_for_older, changes, is_same_type,
};

use crate::Check;
use crate::cases::{self, Failure};
use crate::compare::normalized;
use crate::opaque::{Evidence, Subject, digest_of, sorted};
use crate::round_trip::Survey;

const KEPT: usize = 4;

/// A longer sample would make a line that nobody can review.
const PREFERRED_BYTES: usize = 96;

/// Gives the current versions of `new` their samples, and returns what the samples in `old` show.
pub fn carry_over(check: &Check, survey: &Survey, old: &Lock, new: &mut Lock) -> Vec<Change> {
    let mut broken = Vec::new();
    for (name, (definition, schema)) in &survey.types {
        let Some(subject) = Subject::new(check, definition, schema) else { continue };
        let Some(mut current) = new.current(name).cloned() else { continue };
        if let Some(evidence) = survey.evidence.get(name) {
            current.samples = pick(evidence);
            current.serde_layout.clone_from(&evidence.serde_layout);
        }
        let has_former_name = |stored: &Version| {
            let was = &stored.definition;
            was.is_user_type
                && definition.is_user_type
                && !survey.types.contains_key(&was.name)
                && is_same_type(was, definition)
        };
        for stored in old.versions().filter(|stored| stored.definition.name == *name || has_former_name(stored)) {
            let mut stored = stored.clone();
            let change = retain_honoured(&subject, &mut stored, &current);
            if stored.header != current.header {
                let mut earlier = new.types.get_mut(&stored.definition.name).into_iter().flat_map(|it| &mut it.earlier);
                if let Some(kept) = earlier.find(|kept| kept.header == stored.header) {
                    kept.samples = stored.samples;
                }
            } else if change.is_none() {
                keep_evidence(&mut current, stored);
            }
            broken.extend(change);
        }
        new.types.entry(name.clone()).or_default().current = Some(current);
    }
    broken.sort();
    broken.dedup();
    broken
}

/// Stored samples stay, whatever is generated today, so that the file changes only with the types.
fn keep_evidence(current: &mut Version, stored: Version) {
    if !stored.samples.is_empty() {
        current.samples = stored.samples;
    }
    let place = |line: &String| line.split(" = ").next().map(str::to_owned);
    let known: BTreeSet<_> = current.serde_layout.iter().map(place).collect();
    current.serde_layout.extend(stored.serde_layout.into_iter().filter(|line| !known.contains(&place(line))));
}

/// The longest of the short samples, which have the most fields filled.
fn pick(evidence: &Evidence) -> Vec<Sample> {
    let rank = |sample: &Sample| (sample.bytes.len() > PREFERRED_BYTES, sample.bytes.len().abs_diff(PREFERRED_BYTES));
    let ranked: BTreeSet<_> = evidence.samples.iter().map(|sample| (rank(sample), sample)).collect();
    let mut picked: Vec<_> = ranked.into_iter().take(KEPT).map(|(_, sample)| sample.clone()).collect();
    picked.sort();
    picked
}

/// Removes the samples of `stored` that the codec no longer honours, and says what is wrong with the first.
fn retain_honoured(subject: &Subject<'_>, stored: &mut Version, current: &Version) -> Option<Change> {
    if Class::of(&changes(&stored.schema, &current.schema)) == Class::Breaking {
        return None;
    }
    let is_same_version = stored.definition.opaque().is_some_and(|opaque| opaque.kind == subject.opaque.kind);
    let mut samples = std::mem::take(&mut stored.samples);
    let mut first = None;
    samples.retain(|sample| match cases::attempt(|| check_sample(subject, sample, stored, is_same_version)) {
        Err(Failure::Wrong { path, what }) => {
            first.get_or_insert((path, what));
            false
        }
        Ok(()) | Err(Failure::Unfit) => true,
    });
    stored.samples = samples;
    let name = &subject.opaque.subject;
    let codec = &subject.opaque.codec;
    let fix = match subject.opaque.kind {
        OpaqueKind::Fallback => "restore the type: one that uses the fallback cannot evolve".to_owned(),
        _ if is_same_version => {
            format!("raise the `version` of `{codec}`, and read the old form where `input.version()` is lower")
        }
        _ => format!("`{codec}` must read the old form where `input.version()` is lower"),
    };
    first.map(|(path, what)| Change::new(name, &path, Class::Breaking, what).fix(fix))
}

pub fn check_sample(
    subject: &Subject<'_>,
    sample: &Sample,
    stored: &Version,
    is_same_version: bool,
) -> Result<(), Failure> {
    let wrong = |path: &str, what: &str| Failure::wrong(path, what.to_owned());
    let value = subject
        .read(&sample.bytes)
        .map_err(|error| wrong("", &format!("bytes that it wrote before no longer decode ({error})")))?;
    if let Some(path) = changed_part(subject, sample, stored, &*value) {
        return Err(wrong(&path, "bytes that it wrote before now decode to another value"));
    }
    if !is_same_version || subject.opaque.kind == OpaqueKind::Fallback {
        return Ok(());
    }
    match subject.write(&*value).map(sorted) {
        Ok(bytes) if bytes == sorted(sample.bytes.clone()) => Ok(()),
        _ => Err(wrong("", "it writes other bytes than before, with the same version")),
    }
}

/// The path to a part of `value` that is not what the sample was made from.
fn changed_part(subject: &Subject<'_>, sample: &Sample, stored: &Version, value: &dyn Any) -> Option<String> {
    let was = stored.definition.opaque()?.carries.as_deref().unwrap_or_default();
    match subject.carried_fields(value) {
        Some(fields) if was.iter().all(|field| field.shape != Shape::Unknown) => {
            was.iter().zip(&sample.digests).find_map(|(old, digest)| {
                let (_, datum, schema) = fields.iter().find(|(field, ..)| field.name == old.name)?;
                (digest_as(&stored.schema.part(&old.shape), datum, schema)? != *digest).then(|| old.step(None))
            })
        }
        Some(_) => None,
        None if subject.opaque.kind == OpaqueKind::Fallback => {
            (subject.digests(value) != sample.digests).then(String::new)
        }
        None => {
            let mut originals = subject.given?.values();
            originals.retain(|original| subject.digests(&**original) == sample.digests);
            let differs = |original: &Rc<dyn Any>| subject.compare(&**original, value).is_err();
            (!originals.is_empty() && originals.iter().all(differs)).then(String::new)
        }
    }
}

/// The digest that a field's value had under an earlier schema, unless its type has lost or widened something since.
fn digest_as(earlier: &Schema, datum: &Datum, schema: &Schema) -> Option<u32> {
    if Class::of(&changes(earlier, schema)) != Class::Compatible {
        return None;
    }
    let body = body_for_older(schema, earlier, &datum.encode(schema).ok()?, Limits::new()).ok()?;
    let datum = Datum::decode(earlier, &body, 0, Limits::new(), None).ok()?;
    Some(digest_of(&normalized(datum, earlier), earlier))
}
