//! Compares a registry with its lock file, and records what the mode permits.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::Path;

use similar::TextDiff;
use tuplewire_core::internal::{Change, Class, Difference, Lock, Version, Versions, head};

use crate::mode::{LockMode, VARIABLE};
use crate::opaque::Subject;
use crate::round_trip::Survey;
use crate::{Check, Finding, FindingKind, Report, stored};

const MAX_DIFF_LINES: usize = 60;

pub fn guard(check: &Check, survey: &Survey, path: &Path, mode: &LockMode, report: &mut Report) -> Result<(), String> {
    let exists = path.exists();
    let old = if exists { Lock::read(path).map_err(|error| error.to_string())? } else { Lock::default() };
    let mut new = current_versions(survey);
    let mut changes = Difference::between(&old, &new).new_reads_old;
    changes.extend(inherit(check, &mut new, old.clone()));
    let (compatible, others): (Vec<_>, Vec<_>) = changes.iter().partition(|change| change.class == Class::Compatible);
    let refused: Vec<_> = others.into_iter().filter(|change| !mode.allows(&change.owner)).map(refusal).collect();
    let (before, after) = (old.to_string(), new.to_string());
    if !refused.is_empty() || (exists && before == after) {
        report.findings.extend(refused);
        return Ok(());
    }
    // The bytes of a codec that loses data are no record to hold later ones to.
    if *mode != LockMode::Compare && report.findings.iter().all(|finding| finding.kind != FindingKind::RoundTrip) {
        return replace(path, &after).map_err(|why| format!("cannot write {}: {why}", path.display()));
    }
    let state = if exists { "is out of date" } else { "is missing" };
    let listed: String = compatible.iter().take(MAX_DIFF_LINES).map(|change| format!("\n    {change}")).collect();
    let diff = TextDiff::from_lines(&before, &after).unified_diff().context_radius(2).to_string();
    let diff: String = diff.lines().take(MAX_DIFF_LINES).map(|line| format!("\n    {line}")).collect();
    Err(format!(
        "{} {state}; run this test with `{VARIABLE}=update`, and commit the file{listed}{diff}",
        path.display()
    ))
}

fn refusal(change: &Change) -> Finding {
    let Change { owner, path, class, what, fix } = change;
    let fix = fix.as_ref().map(|fix| format!("{fix}; or ")).unwrap_or_default();
    let message = format!("{what} ({class}); {fix}accept it with `{VARIABLE}=allow:{}`", head(owner));
    Finding::new(if *class == Class::Lossy { FindingKind::Lossy } else { FindingKind::Breaking }, owner, path, message)
}

fn current_versions(survey: &Survey) -> Lock {
    let types = survey.types.iter().map(|(name, (definition, schema))| {
        let mut version =
            Version::new(definition.clone(), schema.clone(), |used| survey.types[used].1.header().fingerprint);
        if let Some(evidence) = survey.evidence.get(name) {
            (version.samples, version.serde_layout) = (stored::pick(evidence), evidence.serde_layout.clone());
        }
        (name.clone(), Versions { current: Some(version), earlier: Vec::new() })
    });
    Lock { types: types.collect(), compositions: survey.compositions.clone() }
}

/// Moves the history of `old` into `new`, and returns what the stored samples show.
fn inherit(check: &Check, new: &mut Lock, old: Lock) -> Vec<Change> {
    let mut changes = Vec::new();
    for (name, versions) in old.types {
        let Versions { current, earlier } = new.types.entry(name).or_default();
        for mut stored in versions.current.into_iter().chain(versions.earlier) {
            let subject = current.as_ref().and_then(|is| Some((Subject::new(check, &is.definition, &is.schema)?, is)));
            let broken = subject.and_then(|(subject, is)| stored::retain_honoured(&subject, &mut stored, is));
            match current {
                Some(is) if is.header == stored.header && broken.is_none() => keep_evidence(is, stored),
                Some(is) if is.header == stored.header => {}
                _ => earlier.push(stored),
            }
            changes.extend(broken);
        }
    }
    changes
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

/// In one step, since a half-written file would lose the history.
fn replace(path: &Path, text: &str) -> std::io::Result<()> {
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let create = |temporary: &Path| std::fs::File::create_new(temporary);
    let mut file = tempfile::Builder::new().make_in(path.parent().unwrap_or(&path), create)?;
    file.write_all(text.as_bytes())?;
    file.persist(path).map(drop).map_err(|failure| failure.error)
}
