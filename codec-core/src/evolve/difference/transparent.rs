//! Changes of transparent types, which only the lock file knows by name.

use std::collections::BTreeSet;

use super::Comparison;
use super::roots::Explained;
use crate::evolve::rules::Age;
use crate::evolve::{Change, Class, Topic};
use crate::lock::Version;
use crate::names::head;
use crate::schema::{Shape, Transparent};

const RESTORE_THE_FIELD: &str = "restore its field's type, and add a type of another name for the new one";

impl<'a> Comparison<'a> {
    pub(super) fn transparent_types(&mut self) -> Explained<'a> {
        let (old, new) = (&self.old.lock, &self.new.lock);
        let mut explained = Explained::default();
        let mut left = Vec::new();
        for (name, was) in old.transparent.iter().filter(|_| new.format == old.format) {
            let is = new.current_transparent(name);
            // A name that comes back must still read what was stored under it.
            let stored = if was.current.is_empty() { &was.earlier } else { &was.current };
            let lost: Vec<_> = stored.iter().filter(|shape| is.is_none_or(|is| !is.current.contains(shape))).collect();
            if let Some(shape) = lost.first().filter(|_| self.has_become_named(name)) {
                let what = format!("travelled as `{shape}`, and now has a name of its own, so it cannot read that");
                let fix = "restore `transparent`, and add a type of another name for the new form";
                self.both_ways(Change::new(name, "", Class::Breaking, what).fix(fix));
                explained.gone.extend(lost);
            } else if let Some(is) = is {
                self.written_field(name, was, is);
                // What was current before belongs to another type of the same name.
                let fresh: Vec<_> = is.current.difference(&was.current).collect();
                let candidates = if fresh.is_empty() { is.current.iter().collect() } else { fresh };
                for shape in lost {
                    let what =
                        format!("travelled as `{shape}`, and travels as `{}`, which cannot read that", candidates[0]);
                    self.replaced(
                        shape,
                        &candidates,
                        Change::new(name, "", Class::Breaking, what).fix(RESTORE_THE_FIELD),
                    );
                    explained.gone.insert(shape);
                    explained.come.extend(&candidates);
                }
            } else {
                left.extend(was.current.iter().map(|shape| (name.as_str(), shape)));
            }
        }
        self.renamed_transparent_types(left, &mut explained);
        explained
    }

    fn has_become_named(&self, name: &str) -> bool {
        let has_the_name =
            |is: &&Version| is.definition.name == name || is.definition.aliases.iter().any(|alias| alias == head(name));
        let mut named = self.new.lock.currents().filter(|is| is.definition.is_user_type).filter(has_the_name);
        named.any(|is| self.old.lock.current(&is.definition.name).is_none())
    }

    /// A transparent type has no alias, so one that comes as another goes is taken to be that one.
    fn renamed_transparent_types(&mut self, left: Vec<(&str, &'a Shape)>, explained: &mut Explained<'a>) {
        let (old, new) = (&self.old.lock, &self.new.lock);
        let newcomers = new.transparent.iter().filter(|(name, _)| old.current_transparent(name).is_none());
        let newcomers: Vec<_> = newcomers.flat_map(|(name, it)| it.current.iter().map(move |is| (name, is))).collect();
        let shapes: Vec<_> = newcomers.iter().map(|(_, shape)| *shape).collect();
        let mut heirs = BTreeSet::new();
        let mut without_heir = Vec::new();
        for (name, was) in left {
            let Some(is) = self.nearest(was, &shapes, Age::Newer) else {
                without_heir.push((name, was));
                continue;
            };
            heirs.insert(is);
            self.composition(was, is, name);
            for (heir, _) in newcomers.iter().filter(|(_, shape)| *shape == is) {
                let inherited = self.difference.succession.inherited.entry((*heir).clone()).or_default();
                inherited.extend(old.transparent[name].earlier.iter().chain([was]).cloned());
            }
            if was != is {
                explained.gone.insert(was);
                explained.come.insert(is);
            }
        }
        let Some((other, is)) = newcomers.into_iter().find(|(_, shape)| !heirs.contains(shape)) else { return };
        for (name, was) in without_heir {
            let what = format!(
                "travelled as `{was}` and is gone, and the new `{other}` travels as `{is}`, which cannot read that"
            );
            let fix = format!("if it was renamed, {RESTORE_THE_FIELD}");
            self.replaced(was, &[is], Change::new(name, "", Class::Breaking, what).fix(fix));
            explained.gone.insert(was);
        }
    }

    /// The written field may be renamed, but must not change places with a skipped one.
    fn written_field(&mut self, name: &str, was: &Transparent, is: &Transparent) {
        for before in was.written.difference(&is.written) {
            let has_moved = |now: &&String| is.skipped.contains(before) || was.skipped.contains(*now);
            if let Some(now) = is.written.difference(&was.written).find(has_moved) {
                let what = format!("what its field `{before}` wrote is read into `{now}`");
                let fix = "put new fields with `skip` last, and do not move a `skip`";
                self.both_ways(Change::new(name, "", Class::Breaking, what).fix(fix).about(Topic::Meaning));
            }
        }
    }
}
