//! Random histories that fork, and are merged again.

use std::collections::{BTreeMap, BTreeSet};

use tuplewire::check::{Compatibility, FindingKind, LockMode};

use super::model::{Identity, Label, Model, Record};
use super::{Knowledge, Project, Tally, check};
use crate::project::united;

/// The models of one branch, and its lock file.
struct Branch {
    models: Vec<Model>,
    lock: String,
}

impl Project {
    fn branch(&mut self, from: Option<&Branch>) -> Branch {
        if let Some(from) = from {
            std::fs::write(&self.lock, &from.lock).unwrap();
            self.models.push(from.tip().clone());
            self.locks.push(from.lock.clone());
        }
        let start = self.models.len();
        for _ in 0..self.editor.random.usize(1..3) {
            self.release();
        }
        Branch { models: self.models[start..].to_vec(), lock: std::fs::read_to_string(&self.lock).unwrap() }
    }
}

impl Branch {
    fn tip(&self) -> &Model {
        self.models.last().unwrap()
    }

    /// The identities that each name has stood for.
    fn meanings(&self) -> BTreeMap<String, BTreeSet<Identity>> {
        let mut meanings = BTreeMap::<_, BTreeSet<_>>::new();
        for (name, identity) in self.models.iter().flat_map(members) {
            meanings.entry(name).or_default().insert(identity);
        }
        meanings
    }
}

/// The path and the identity of each variant and each field that is sent.
fn members(model: &Model) -> Vec<(String, Identity)> {
    let mut members = Vec::new();
    for (index, own) in model.0.iter().enumerate() {
        for record in &own.records {
            members.push((format!("{index}::{}", record.label.name), record.label.identity));
            for (position, field) in record.sent_fields().enumerate() {
                let name = if record.is_positional { &position.to_string() } else { field.label.name };
                members.push((format!("{}.{name}", record.label.identity), field.label.identity));
            }
        }
    }
    members
}

fn identities(model: &Model) -> BTreeSet<Identity> {
    members(model).into_iter().map(|(_, identity)| identity).collect()
}

/// Adds those of `theirs` that are new since the fork, unless their names are taken.
fn adopt<T: Clone>(ours: &mut Vec<T>, theirs: &[T], old: &BTreeSet<Identity>, label: fn(&T) -> &Label) {
    for member in theirs.iter().filter(|member| !old.contains(&label(member).identity)) {
        let names = |it: &T| -> BTreeSet<_> { label(it).aliases.iter().copied().chain([label(it).name]).collect() };
        if ours.iter().all(|own| names(own).is_disjoint(&names(member))) {
            ours.push(member.clone());
        }
    }
}

/// What a person might make of the source: each type from one side, mostly with what the other has added to it.
fn merged_source(project: &mut Project, base: &Model, sides: [&Model; 2]) -> Model {
    let old = base.fields().map(|field| field.label.identity).chain(identities(base)).collect();
    let mut merged = base.clone();
    for (index, own) in merged.0.iter_mut().enumerate() {
        let is_unchanged = |side: usize| format!("{:?}", sides[side].0[index]) == format!("{own:?}");
        let first = usize::from(is_unchanged(0) || (!is_unchanged(1) && project.editor.random.bool()));
        *own = sides[first].0[index].clone();
        if project.editor.random.u8(..4) == 0 {
            continue;
        }
        let others = &sides[1 - first].0[index].records;
        for record in own.records.iter_mut().filter(|record| !record.is_positional) {
            if let Some(other) = others.iter().find(|other| other.label.identity == record.label.identity) {
                adopt(&mut record.fields, &other.fields, &old, |field| &field.label);
            }
        }
        let plain: Vec<Record> = others.iter().filter(|record| !record.is_other).cloned().collect();
        adopt(&mut own.records, &plain, &old, |record| &record.label);
    }
    merged
}

/// Whether the merged source was released and has read all messages.
fn merge(seed: u64, tally: &mut Tally) -> bool {
    let mut project = Project { compatibility: Compatibility::Backward, ..Project::new(seed) };
    let base = project.branch(None);
    let (ours, theirs) = (project.branch(Some(&base)), project.branch(Some(&base)));
    let lock = united(&ours.lock, &theirs.lock, if seed.is_multiple_of(2) { &base.lock } else { "" });
    std::fs::write(&project.lock, &lock).unwrap();

    // The source cannot say what a name means if the branches disagree, and after a break there is no truth.
    let their_meanings = theirs.meanings();
    let agree = ours
        .meanings()
        .iter()
        .all(|(name, ours)| their_meanings.get(name).is_none_or(|theirs| ours.len() == 1 && theirs == ours));
    if !agree || project.last_break > 0 {
        return false;
    }
    let model = merged_source(&mut project, base.tip(), [ours.tip(), theirs.tip()]);
    let report = check(&model, Compatibility::Backward, LockMode::Update, &project.lock);
    if report.findings().iter().any(|finding| finding.kind() != FindingKind::Lossy) {
        return false;
    }
    let [in_base, in_ours, in_theirs] = [&base, &ours, &theirs].map(|branch| identities(branch.tip()));
    let lost = &(&in_ours | &in_theirs) - &identities(&model);
    // What one branch has removed is a finding again only if the other has changed that type.
    let removed = &in_base - &(&in_ours & &in_theirs);
    let is_right = if report.is_ok() { lost.is_subset(&removed) } else { !lost.is_empty() };
    assert!(is_right, "seed {seed}: {report}\nlost {lost:?}\n{model:?}\n{lock}");
    let names = report.findings().iter().map(|finding| finding.type_name().to_owned()).collect();
    for mode in [LockMode::Allow(names), LockMode::Compare] {
        let report = check(&model, Compatibility::Backward, mode, &project.lock);
        assert!(report.is_ok(), "seed {seed}: {report}");
    }
    let release = project.models.len();
    project.models.push(model);
    project.locks.push(std::fs::read_to_string(&project.lock).unwrap());
    project.read(release, Knowledge::NewestLock, 0..release, tally);
    true
}

/// `HISTORIES=5000` tries more.
#[test]
fn the_messages_of_both_branches_read_after_a_merge_and_each_loss_is_a_finding() {
    let histories = std::env::var("HISTORIES").map_or(200, |count| count.parse().unwrap());
    let mut tally = Tally::default();
    let merged = (0..histories).filter(|seed| merge(*seed, &mut tally)).count();
    assert!(merged > histories as usize / 4 && tally.older > 18 * merged, "{merged} merged, {tally:?}");
}
