//! The sample bytes in a lock file, which show a change inside an opaque body.

use std::collections::BTreeSet;

use tuplewire_core::internal::{Change, Class, Sample, Version, Way, changes};

use crate::cases::{self, Failure};
use crate::opaque::{Evidence, Subject, sorted};

const KEPT: usize = 4;

/// A longer sample would make a line that nobody can review.
const PREFERRED_BYTES: usize = 96;

/// The longest of the short samples, which have the most fields filled.
pub fn pick(evidence: &Evidence) -> Vec<Sample> {
    let rank = |sample: &Sample| (sample.bytes.len() > PREFERRED_BYTES, sample.bytes.len().abs_diff(PREFERRED_BYTES));
    let ranked: BTreeSet<_> = evidence.samples.iter().map(|sample| (rank(sample), sample)).collect();
    let mut picked: Vec<_> = ranked.into_iter().take(KEPT).map(|(_, sample)| sample.clone()).collect();
    picked.sort();
    picked
}

/// Removes the samples of `stored` that the codec no longer honours, and says what is wrong with the first.
pub fn retain_honoured(subject: &Subject<'_>, stored: &mut Version, current: &Version) -> Option<Change> {
    if Class::of(&changes(&stored.schema, &current.schema)) == Class::Breaking {
        return None;
    }
    let (is_same_version, mut first) = (stored.header == current.header, None);
    stored.samples.retain(|sample| match cases::attempt(|| honours(subject, sample, is_same_version)) {
        Err(Failure::Wrong { path, what }) => {
            first.get_or_insert((path, what));
            false
        }
        Ok(()) | Err(Failure::Unfit) => true,
    });
    let (name, codec) = (&subject.opaque.subject, &subject.opaque.codec);
    let fix = match subject.opaque.way {
        Way::Fallback => "restore the type: one that uses the fallback cannot evolve".to_owned(),
        _ if is_same_version => {
            format!("raise the `version` of `{codec}`, and read the old form where `input.version()` is lower")
        }
        _ => format!("`{codec}` must read the old form where `input.version()` is lower"),
    };
    first.map(|(path, what)| Change {
        owner: name.clone(),
        path: format!("{name}{path}"),
        class: Class::Breaking,
        what,
        fix: Some(fix),
    })
}

fn honours(subject: &Subject<'_>, sample: &Sample, is_same_version: bool) -> Result<(), Failure> {
    let wrong = |what: &str| Failure::wrong("", what.to_owned());
    let value = subject
        .read(&sample.bytes)
        .map_err(|error| wrong(&format!("bytes that it wrote before no longer decode ({error})")))?;
    if !is_same_version || subject.opaque.way == Way::Fallback {
        return Ok(());
    }
    let samples = subject.given.into_iter().flat_map(|given| &given.samples);
    let mut originals = samples.filter(|original| subject.digest(&***original) == sample.value).peekable();
    let means_the_same = match subject.is_guarded() {
        true => subject.digest(&*value) == sample.value,
        false => originals.peek().is_none() || originals.any(|original| subject.compare(&**original, &*value).is_ok()),
    };
    if !means_the_same {
        return Err(wrong("bytes that it wrote before now decode to another value, with the same version"));
    }
    match subject.write(&*value).map(sorted) {
        Ok(bytes) if bytes == sorted(sample.bytes.clone()) => Ok(()),
        _ => Err(wrong("it writes other bytes than before, with the same version")),
    }
}
