//! Changes of the messages that are not a user's named type: compositions and transparent types.

use std::collections::BTreeSet;

use super::Comparison;
use crate::evolve::rules::{Age, resolve};
use crate::evolve::{Change, Class, Losses};
use crate::schema::{Schema, Shape};

impl<'a> Comparison<'a> {
    pub(super) fn roots(&mut self) {
        let (old, new) = (&self.old.lock, &self.new.lock);
        let (mut gone_with_a_name, mut come_with_a_name) = (BTreeSet::new(), BTreeSet::new());
        for (name, was) in old.transparent.iter().filter(|_| new.format == old.format) {
            let Some(is) = new.transparent.get(name).filter(|is| !is.current.is_empty()) else { continue };
            // A name that comes back must still read what was stored under it.
            let stored = if was.current.is_empty() { &was.earlier } else { &was.current };
            for shape in stored.difference(&is.current) {
                gone_with_a_name.insert(shape);
                come_with_a_name.extend(&is.current);
                let candidates: Vec<_> = is.current.iter().collect();
                let what =
                    format!("travelled as `{shape}`, and travels as `{}`, which cannot read that", candidates[0]);
                let fix = "restore its field's type, and add a type of another name for the new one";
                self.replaced(shape, &candidates, Change::new(name, "", Class::Breaking, what).fix(fix));
            }
        }

        let added: Vec<_> = new.compositions.difference(&old.compositions).collect();
        for shape in &old.compositions {
            if new.compositions.contains(shape) {
                self.composition(shape, shape, None);
            } else if !gone_with_a_name.contains(shape) {
                let what = "no longer registered, and nothing new can read its messages";
                let fix = "register it again, or restore the transparent type that travelled as it";
                let removed = Change::new(&shape.to_string(), "", Class::Breaking, what).fix(fix);
                come_with_a_name.extend(self.replaced(shape, &added, removed));
            }
        }
        for shape in added.into_iter().filter(|shape| !come_with_a_name.contains(shape)) {
            self.difference.added.insert(shape.to_string());
            self.backward(Change::new(&shape.to_string(), "", Class::Compatible, "added"));
        }
    }

    /// Compares `was` with the first of `candidates` that fits it, and reports `otherwise` if none does.
    fn replaced(&mut self, was: &Shape, candidates: &[&'a Shape], otherwise: Change) -> Option<&'a Shape> {
        let stored = self.old.lock.schema_of(was)?;
        let fits = |is: Schema| resolve(&stored, &is, Age::Newer, &Losses::default()).roots_fit;
        let successor = candidates.iter().copied().find(|is| self.new.lock.schema_of(is).is_some_and(fits));
        // A type that is gone has a finding of its own.
        let is_gone = |name: &str| {
            let definition = stored.definition(name);
            definition.standalone && self.new.successors(definition).is_empty()
        };
        match successor {
            Some(is) => self.composition(was, is, Some(&otherwise.owner)),
            None if was.names().into_iter().any(is_gone) => {}
            None => self.backward(otherwise),
        }
        successor
    }

    /// `owner` is the name under which changes of the root itself are reported.
    fn composition(&mut self, was: &Shape, is: &Shape, owner: Option<&str>) {
        let (Some(old), Some(new)) = (self.old.lock.schema_of(was), self.new.lock.schema_of(is)) else { return };
        if old.header() == new.header() {
            return;
        }
        let of_the_root = |changes: Vec<Change>, root: &Shape| {
            let root = root.to_string();
            let own = changes.into_iter().filter(|change| change.owner == root);
            let owner = owner.unwrap_or(&root);
            let renamed =
                |it: Change| Change { owner: owner.to_owned(), path: it.path.replacen(&root, owner, 1), ..it };
            own.map(renamed).collect::<Vec<_>>()
        };
        self.difference.new_reads_old.extend(of_the_root(super::backward(&old, &new), is));
        self.difference.old_reads_new.extend(of_the_root(super::forward(&old, &new), was));
    }
}
