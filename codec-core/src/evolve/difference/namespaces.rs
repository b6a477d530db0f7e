//! Types that have moved into a namespace, or from one to another.

use std::collections::BTreeSet;

use super::{Comparison, change};
use crate::btree::CollectBTree;
use crate::evolve::{Class, Topic};
use crate::lock::Version;
use crate::names::head;

impl Comparison<'_> {
    /// The fix for a removed type, if new ones have its name in another namespace.
    pub(super) fn alias_in_namespace(&self, was: &Version) -> Option<String> {
        let name = head(&was.definition.name);
        let is_namesake = |is: &str| is != name && is.rsplit('.').next() == name.rsplit('.').next();
        let heirs = self.newcomers(|is| is_namesake(head(&is.definition.name)));
        (!heirs.is_empty())
            .then(|| format!("if it is now {}, give that type `#[codec(alias = \"{name}\")]`", heirs.join(" or ")))
    }

    /// Reports a name that has moved into two namespaces at once, since only one of them wrote its messages.
    pub(super) fn rival_namespaces(&mut self) {
        let old = self.old;
        for was in old.lock.tips().filter(|was| was.definition.is_user_type) {
            let name = head(&was.definition.name);
            let rivals = self.newcomers(|is| is.definition.has_moved_from(name));
            if rivals.len() > 1 {
                let what = format!("{} each have this name as an alias", rivals.join(" and "));
                let fix = "keep the alias only on the type that wrote these messages; if another needs it for another \
                           lock file, leave that type out of the registry for one update";
                self.both_ways(change(was, Class::Breaking, what).fix(fix).about(Topic::Meaning));
            }
        }
    }

    /// The quoted names, without type arguments, of the wanted types that the old code does not have.
    fn newcomers(&self, is_wanted: impl Fn(&Version) -> bool) -> Vec<String> {
        let is_new = |is: &&Version| is.definition.is_user_type && self.old.lock.current(&is.definition.name).is_none();
        let wanted = self.new.lock.currents().filter(|is| is_wanted(is)).filter(is_new);
        let names: BTreeSet<_> = wanted.map(|is| head(&is.definition.name)).collect_btree();
        names.into_iter().map(|name| format!("`{name}`")).collect()
    }
}
