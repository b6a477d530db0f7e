//! Changes of the messages that are not a user's named type.

use std::collections::BTreeSet;

use super::Comparison;
use crate::evolve::kinship::{distance, fits};
use crate::evolve::rules::Age;
use crate::evolve::{Change, Class};
use crate::schema::Shape;

/// The shapes that have gone or come with a transparent type, under whose name they are reported.
#[derive(Default)]
pub(super) struct Explained<'a> {
    pub gone: BTreeSet<&'a Shape>,
    pub come: BTreeSet<&'a Shape>,
}

impl<'a> Comparison<'a> {
    pub(super) fn roots(&mut self) {
        let (old, new) = (&self.old.lock, &self.new.lock);
        let Explained { gone, mut come } = self.transparent_types();
        let added: Vec<_> = new.compositions.difference(&old.compositions).collect();
        for shape in &old.compositions {
            if new.compositions.contains(shape) {
                self.composition(shape, shape, &shape.to_string());
            } else if !gone.contains(shape) {
                let what = "no longer registered, and nothing new can read its messages";
                let fix = "register it again, or restore the transparent type that travelled as it";
                let removed = Change::new(&shape.to_string(), "", Class::Breaking, what).fix(fix);
                let candidates: Vec<_> = added.iter().copied().chain(self.rivals(shape)).collect();
                if let Some(heir) = self.replaced(shape, &candidates, removed) {
                    come.insert(heir);
                    self.difference.succession.replaced.insert(shape.clone(), heir.clone());
                }
            }
        }
        for shape in added.into_iter().filter(|shape| !come.contains(shape)) {
            self.difference.added.insert(shape.to_string());
            self.backward(Change::new(&shape.to_string(), "", Class::Compatible, "added"));
        }
    }

    /// The registered compositions that replaced the same one as `shape`, on the other branch of a merge.
    fn rivals(&self, shape: &Shape) -> Vec<&'a Shape> {
        let (old, new) = (&self.old.lock, &self.new.lock);
        let replaces = |root: &Shape, heir: &Shape| old.replaced.get(root) == Some(heir);
        let stayed = new.compositions.intersection(&old.compositions);
        stayed.filter(|other| replaces(shape, other) || replaces(other, shape)).collect()
    }

    /// The nearest of `candidates` that reads `was` or, for an older reader, that `was` reads.
    pub(super) fn nearest(&self, was: &Shape, candidates: &[&'a Shape], reader: Age) -> Option<&'a Shape> {
        let stored = self.old.lock.schema_of(was)?;
        let is_fit = |is: &&Shape| {
            self.new.lock.schema_of(is).is_some_and(|is| match reader {
                Age::Older => fits(&is, &stored, reader),
                Age::Newer | Age::Unknown => fits(&stored, &is, reader),
            })
        };
        candidates.iter().copied().filter(is_fit).min_by_key(|is| distance(was, is))
    }

    /// Compares `was` with its heir among `candidates`, and reports `otherwise` if it has none.
    pub(super) fn replaced(&mut self, was: &Shape, candidates: &[&'a Shape], otherwise: Change) -> Option<&'a Shape> {
        let stored = self.old.lock.schema_of(was)?;
        if let Some(is) = self.nearest(was, candidates, Age::Newer) {
            self.composition(was, is, &otherwise.owner);
            return Some(is);
        }
        // A type that is gone has a finding of its own.
        let in_generics = stored.definitions().filter(|it| it.is_built_in_generic()).flat_map(|it| it.uses());
        let mut names = was.names().into_iter().chain(in_generics.map(String::as_str));
        if names.any(|name| stored.definition(name).is_user_type && self.removed.iter().any(|it| it.owner == name)) {
            return None;
        }
        match self.nearest(was, candidates, Age::Older) {
            Some(is) => {
                let changes = self.root_changes(was, is, &otherwise.owner).1;
                self.difference.old_reads_new.extend(changes);
            }
            None if candidates.is_empty() => self.removed.push(otherwise.clone()),
            None => self.difference.old_reads_new.extend([otherwise.clone()]),
        }
        self.backward(otherwise);
        None
    }

    /// `owner` is the name under which changes of the root itself are reported.
    pub(super) fn composition(&mut self, was: &Shape, is: &Shape, owner: &str) {
        let (backward, forward) = self.root_changes(was, is, owner);
        self.difference.new_reads_old.extend(backward);
        self.difference.old_reads_new.extend(forward);
    }

    /// What the new side meets in the root itself, and what the old side does.
    fn root_changes(&self, was: &Shape, is: &Shape, owner: &str) -> (Vec<Change>, Vec<Change>) {
        let schemas = self.old.lock.schema_of(was).zip(self.new.lock.schema_of(is));
        let Some((old, new)) = schemas.filter(|(old, new)| old.header() != new.header()) else {
            return (Vec::new(), Vec::new());
        };
        let of_the_root = |changes: Vec<Change>, root: &Shape| {
            let root = root.to_string();
            let own = changes.into_iter().filter(|change| change.owner == root);
            let renamed =
                |it: Change| Change { owner: owner.to_owned(), path: it.path.replacen(&root, owner, 1), ..it };
            own.map(renamed).collect::<Vec<_>>()
        };
        (of_the_root(self.changes(&old, &new), is), of_the_root(super::forward(&old, &new), was))
    }
}
