//! Compares a registry with its lock file, and records what the mode permits.

use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use similar::TextDiff;
use tuplewire_core::internal::{Change, Class, Difference, Format, Lock, RawRegistry, Registered, Topic};

use crate::compatibility::Demands;
use crate::mode::{LockMode, VARIABLE, allowing};
use crate::round_trip::Survey;
use crate::{Check, Finding, FindingKind, Report, defaults, migrations, stored};

const MAX_DIFF_LINES: usize = 60;

pub fn guard(check: &Check, survey: &Survey, path: &Path, mode: &LockMode, report: &mut Report) -> Result<(), String> {
    let exists = path.exists();
    let old = if exists { Lock::read(path).map_err(|error| error.to_string())? } else { Lock::default() };
    for path in &old.reused_names {
        tuplewire_core::warn(format_args!(
            "`{path}` has the name of a member that was removed before, and gets its data from older messages"
        ));
    }
    let mut new = old.next(registered(check, survey, &old, mode));
    let broken_samples = stored::carry_over(check, survey, &old, &mut new);
    let recode = |name: &str, body: &[u8]| defaults::recoded(&check.registry, name, body);
    let Difference { mut new_reads_old, old_reads_new, succession, needed_migrations, .. } =
        Difference::with_codecs(&old, &new, &recode, RawRegistry(&check.registry).migrations());
    migrations::all(check, survey, &old, &needed_migrations, report);
    new.record(succession);
    new_reads_old.retain(|change| change.topic != Topic::Default || !check.is_varying(&change.path));

    let demands = Demands::new(check, survey);
    let backward = new_reads_old.iter().filter(|it| it.class != Class::Compatible && demands.backward(&it.owner));
    let backward: Vec<_> = backward.chain(&broken_samples).collect();
    let forward = old_reads_new.iter().filter(|it| it.class == Class::Breaking && demands.forward(&it.owner));
    let forward = forward.filter(|change| !backward.contains(change));
    let is_refused = |change: &&Change| !mode.allows(&change.owner);
    let may_migrate = |change: &Change| {
        let was_named = old.types.contains_key(&change.owner) && !broken_samples.contains(change);
        matches!(change.topic, Topic::Layout | Topic::Values) && was_named && survey.types.contains_key(&change.owner)
    };
    let mut refused: Vec<_> =
        backward.iter().copied().filter(is_refused).map(|change| refusal(change, may_migrate(change))).collect();
    refused.extend(forward.filter(is_refused).map(refusal_for_old_readers));
    if !refused.is_empty() {
        report.findings.extend(refused);
        return Ok(());
    }

    // Do not record the bytes of a codec that loses data, since later versions would be held to them.
    let may_write = *mode != LockMode::Compare && report.findings.iter().all(|it| it.kind == FindingKind::Unchecked);
    // A file of format 1 is up to date if it has all that format 1 can say.
    new.format = if may_write { Format::Two } else { old.format };
    let (before, after) = (old.to_string(), new.to_string());
    if exists && before == after {
        return Ok(());
    }
    if may_write {
        return replace(path, &after).map_err(|why| format!("cannot write {}: {why}", path.display()));
    }
    let state = if exists { "is out of date" } else { "is missing" };
    let compatible = new_reads_old.iter().filter(|change| change.class == Class::Compatible);
    let listed: String = compatible.take(MAX_DIFF_LINES).map(|change| format!("\n    {change}")).collect();
    let diff = TextDiff::from_lines(&before, &after).unified_diff().context_radius(2).to_string();
    let diff: String = diff.lines().take(MAX_DIFF_LINES).map(|line| format!("\n    {line}")).collect();
    Err(format!(
        "{} {state}; run this test with `{VARIABLE}=update`, and commit the file{listed}{diff}",
        path.display()
    ))
}

fn registered(check: &Check, survey: &Survey, old: &Lock, mode: &LockMode) -> Registered {
    let definitions = survey.types.iter().map(|(name, (definition, schema))| {
        (name.clone(), Arc::new(defaults::recorded(check, definition, schema, old)))
    });
    let mut today = Registered {
        definitions: definitions.collect(),
        compositions: survey.compositions.keys().cloned().collect(),
        transparent: RawRegistry(&check.registry).transparent_types().clone(),
    };
    // Format 1 does not list these, and a file of that format must pass as it is.
    if old.format == Format::Two || *mode != LockMode::Compare {
        for schema in RawRegistry(&check.registry).chosen_builtins() {
            today.compositions.insert(schema.root.clone());
            for definition in schema.definitions() {
                today.definitions.entry(definition.name.clone()).or_insert_with(|| definition.clone());
            }
        }
    }
    today
}

fn refusal(change: &Change, may_migrate: bool) -> Finding {
    let Change { owner, path, class, what, fix, .. } = change;
    let fix = fix.as_ref().map(|fix| format!("{fix}; or ")).unwrap_or_default();
    let migration = if may_migrate { "give the registry a `.migration(..)` from the old form; or " } else { "" };
    let message = format!("{what} ({class}); {fix}{migration}accept it with `{}`", allowing(owner));
    Finding::new(if *class == Class::Lossy { FindingKind::Lossy } else { FindingKind::Breaking }, owner, path, message)
}

fn refusal_for_old_readers(change: &Change) -> Finding {
    if change.topic == Topic::Meaning {
        return refusal(change, false);
    }
    let Change { owner, path, what, .. } = change;
    let fix = format!("undo the change, or accept it with `{}` and upgrade the readers first", allowing(owner));
    Finding::new(FindingKind::Breaking, owner, path, format!("{what} (breaking for old readers); {fix}"))
}

/// In one step, since a half-written file would lose the history.
fn replace(path: &Path, text: &str) -> std::io::Result<()> {
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let create = |temporary: &Path| std::fs::File::create_new(temporary);
    let mut file = tempfile::Builder::new().make_in(path.parent().unwrap_or(&path), create)?;
    file.write_all(text.as_bytes())?;
    file.persist(path).map(drop).map_err(|failure| failure.error)
}
