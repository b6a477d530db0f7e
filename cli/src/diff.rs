//! `tuplewire diff`.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::path::PathBuf;

use clap::builder::styling::AnsiColor;
use serde_json::json;
use tuplewire_core::internal::{Change, Class, Difference, Lock, Missing, Topic};

use crate::{Result, Verdict};

#[derive(clap::Args)]
pub struct Arguments {
    /// The lock file of what is deployed
    old: PathBuf,
    /// The lock file of what is to be deployed
    new: PathBuf,
}

/// The worst that one type's changes do, in each direction.
#[derive(Clone, Copy)]
struct Classes {
    new_reads_old: Class,
    old_reads_new: Class,
}

impl Classes {
    const NONE: Self = Self { new_reads_old: Class::Compatible, old_reads_new: Class::Compatible };

    fn worst(self, other: Self) -> Self {
        Self {
            new_reads_old: self.new_reads_old.max(other.new_reads_old),
            old_reads_new: self.old_reads_new.max(other.old_reads_new),
        }
    }

    /// A word for programs, and a sentence for people.
    fn order(self) -> (&'static str, &'static str) {
        match (self.new_reads_old, self.old_reads_new) {
            (Class::Breaking, Class::Breaking) => {
                ("none", "no order is safe: neither side can read the other's messages")
            }
            (Class::Breaking, _) => (
                "writers-first",
                "writers first, and readers only when no old message is left; old readers need the new lock file",
            ),
            (_, Class::Compatible) => {
                ("any", "readers first, or in any order if old readers are given the new lock file")
            }
            (_, Class::Lossy) => (
                "readers-first",
                "readers first: old readers refuse new messages without the new lock file, and drop data with it",
            ),
            (_, Class::Breaking) => (
                "readers-first",
                "readers first: old readers refuse new messages without the new lock file, and some or all with it",
            ),
        }
    }
}

pub fn run(arguments: &Arguments, as_json: bool, out: &mut impl Write) -> Result<Verdict> {
    let old = Lock::read(&arguments.old)?;
    let new = Lock::read(&arguments.new)?;
    let Difference { mut new_reads_old, mut old_reads_new, added, .. } = Difference::between(&old, &new);
    for change in replaced_samples(&old, &new) {
        old_reads_new.insert(change.clone());
        new_reads_old.insert(change);
    }
    let mut types = by_type(&new_reads_old, &old_reads_new, &added);
    // That a type is new says nothing about the types that hold it, so only the changes count for those.
    let changed = by_type(&new_reads_old, &old_reads_new, &BTreeSet::new());
    add_inner_changes(&mut types, &changed, &old, &new);
    let overall = types.values().fold(Classes::NONE, |all, classes| all.worst(*classes));
    let gone = old.missing_from(&new);
    let restore = format!(
        "run `tuplewire merge {} {}`, then the check with `TUPLEWIRE_LOCK=update`",
        arguments.new.display(),
        arguments.old.display()
    );
    if as_json {
        let gone: Vec<_> = gone.iter().map(|record| describe_gone(record, &restore)).collect();
        let describe = |it: &Change| json!({ "type": it.owner, "path": it.path, "class": it.class.to_string(), "what": it.what, "fix": it.fix });
        let list = |changes: &BTreeSet<Change>| changes.iter().map(describe).collect::<Vec<_>>();
        let orders: BTreeMap<_, _> = types.iter().map(|(name, classes)| (name, classes.order().0)).collect();
        let class = overall.new_reads_old.to_string();
        let order = overall.order().0;
        let document = json!({ "class": class, "order": order, "orders": orders, "changes": list(&new_reads_old), "old_reads_new": list(&old_reads_new), "gone": gone });
        crate::json::print(out, &document)?;
    } else {
        for change in &new_reads_old {
            print_change(change, out)?;
        }
        let mut forward = old_reads_new.iter().filter(|change| change.class != Class::Compatible).peekable();
        if forward.peek().is_some() {
            writeln!(out, "\nIn new messages, old readers that have the new lock file would:")?;
            for Change { path, class, topic, .. } in forward {
                let verb = match (class, topic) {
                    (Class::Lossy, _) => "drop",
                    (_, Topic::Meaning) => "misread",
                    _ => "refuse",
                };
                writeln!(out, "{verb:<10}  {path}")?;
            }
            writeln!(out)?;
        }
        for (name, classes) in &types {
            writeln!(out, "Deploying {name}: {}.", classes.order().1)?;
        }
        if !gone.is_empty() {
            print_gone(&gone, &restore, out)?;
        } else if types.is_empty() {
            writeln!(out, "No changes.")?;
        }
    }
    Ok(if overall.new_reads_old == Class::Breaking || !gone.is_empty() { Verdict::Finding } else { Verdict::Fine })
}

fn by_type<'a>(
    new_reads_old: &'a BTreeSet<Change>,
    old_reads_new: &'a BTreeSet<Change>,
    added: &BTreeSet<String>,
) -> BTreeMap<&'a str, Classes> {
    let backward = new_reads_old.iter().map(|change| {
        let old_reads_new = if added.contains(&change.owner) { Class::Breaking } else { Class::Compatible };
        (change, Classes { new_reads_old: change.class, old_reads_new })
    });
    let forward = old_reads_new.iter().map(|change| (change, Classes { old_reads_new: change.class, ..Classes::NONE }));
    let mut types = BTreeMap::new();
    for (change, classes) in backward.chain(forward) {
        types.entry(&*change.owner).and_modify(|known: &mut Classes| *known = known.worst(classes)).or_insert(classes);
    }
    types
}

/// A message is read whole, so a type is no safer to deploy than the types that were in it and still are.
fn add_inner_changes<'a>(
    types: &mut BTreeMap<&'a str, Classes>,
    changed: &BTreeMap<&str, Classes>,
    old: &Lock,
    new: &'a Lock,
) {
    for outer in new.currents().filter(|version| version.definition.is_user_type) {
        let name = &*outer.definition.name;
        let mut names = std::iter::once(name).chain(outer.definition.known_as());
        let Some(before) = names.find_map(|name| old.current(name)) else { continue };
        let was_inside: BTreeSet<_> = before.schema.definitions().flat_map(|inner| inner.known_as()).collect();
        for inner in outer.schema.definitions().filter(|inner| inner.known_as().any(|it| was_inside.contains(it))) {
            if let Some(&classes) = changed.get(inner.subject()) {
                let known = types.entry(name).or_insert(Classes::NONE);
                *known = known.worst(classes);
            }
        }
    }
}

/// The check keeps a version's samples, unless its codec no longer honours them and that was allowed.
fn replaced_samples(old: &Lock, new: &Lock) -> Vec<Change> {
    let replaced = new.types.keys().filter_map(|name| {
        let (was, is) = (old.current(name)?, new.current(name)?);
        let stored: BTreeSet<_> = was.samples.iter().collect();
        let is_replaced =
            !stored.is_empty() && !is.samples.is_empty() && !is.samples.iter().any(|sample| stored.contains(sample));
        let subject = is.definition.opaque().filter(|_| was.header == is.header && is_replaced)?.subject.clone();
        let what = "its sample bytes were replaced, with the same version".to_owned();
        Some(Change::new(&subject, "", Class::Breaking, what).about(Topic::Meaning))
    });
    replaced.collect()
}

fn describe_gone(record: &Missing<'_>, fix: &str) -> serde_json::Value {
    let (kind, name) = match record {
        Missing::Version(name, _) => ("version", (*name).to_owned()),
        Missing::Composition(shape) => ("composition", shape.to_string()),
        Missing::Transparent(name, _) => ("transparent", (*name).to_owned()),
    };
    json!({ "kind": kind, "type": name, "what": record.to_string(), "fix": fix })
}

fn print_gone(gone: &[Missing<'_>], fix: &str, out: &mut impl Write) -> std::io::Result<()> {
    let style = AnsiColor::Red.on_default();
    writeln!(out, "\nThe new lock file lacks records that stored messages need:")?;
    for record in gone.iter() {
        writeln!(out, "{style}{:<10}{style:#}  {record}", "gone")?;
    }
    writeln!(out, "{:12}fix: {fix}", "")
}

fn print_change(Change { path, class, what, fix, .. }: &Change, out: &mut impl Write) -> std::io::Result<()> {
    let style = match class {
        Class::Compatible => AnsiColor::Green,
        Class::Lossy => AnsiColor::Yellow,
        Class::Breaking => AnsiColor::Red,
    }
    .on_default();
    writeln!(out, "{style}{:<10}{style:#}  {path}: {what}", class.to_string())?;
    if let Some(fix) = fix {
        writeln!(out, "{:12}fix: {fix}", "")?;
    }
    Ok(())
}
