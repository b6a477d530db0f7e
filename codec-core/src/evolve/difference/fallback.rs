//! Changes of the types that travel by the serde fallback.

use std::collections::BTreeMap;

use super::{Comparison, change};
use crate::btree::CollectBTree;
use crate::evolve::{Change, Class, Topic};
use crate::lock::{Lock, Version};
use crate::schema::OpaqueKind;

impl Comparison<'_> {
    /// The fingerprint cannot see into a fallback type, so no decoder could refuse these.
    pub(super) fn serde_layout(&mut self, was: &Version, is: &Version) {
        let before = layouts(was);
        for (place, layout) in layouts(is) {
            if let Some(earlier) = before.get(place).filter(|earlier| **earlier != layout) {
                let what = format!("serde wrote `{place}` as `{earlier}`, and writes it as `{layout}`");
                let fix = "restore it: a fallback type cannot evolve, so derive `Codec` for a new type instead";
                self.both_ways(change(is, Class::Breaking, what).fix(fix).about(Topic::Meaning));
            }
        }
    }

    pub(super) fn newly_on_fallback(&mut self) {
        let (old, new) = (&self.old.lock, &self.new.lock);
        for is in new.currents().filter(|is| is.definition.is_user_type) {
            let was = old.current(&is.definition.name);
            let was_reached =
                |name: &str| was.is_some_and(|was| was.uses.contains_key(name)) && fallback(old, name).is_some();
            for (variant, field) in is.definition.body().fields() {
                let names = field.shape.names().into_iter().filter(|name| !was_reached(name));
                for subject in names.filter_map(|name| fallback(new, name)) {
                    let what = format!("newly reaches the serde fallback, by `{subject}`");
                    self.backward(Change::new(is.definition.subject(), &field.step(variant), Class::Compatible, what));
                }
            }
        }
    }
}

fn layouts(version: &Version) -> BTreeMap<&str, &str> {
    version.serde_layout.iter().filter_map(|line| line.split_once(" = ")).collect_btree()
}

/// The type that the current version of `name` carries, if it does so by the fallback.
fn fallback<'l>(lock: &'l Lock, name: &str) -> Option<&'l str> {
    lock.current(name)?
        .definition
        .opaque()
        .filter(|opaque| opaque.kind == OpaqueKind::Fallback)
        .map(|opaque| &*opaque.subject)
}
