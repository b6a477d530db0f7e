//! Strict mode: the paths by which a registry's types reach the serde fallback.

use std::collections::{HashMap, HashSet};

use super::assemble::Definitions;
use crate::codec::fallback_use::WAYS_OUT;
use crate::schema::{Definition, OpaqueKind};
use crate::wire::Policy;
use crate::{Error, ErrorKind};

/// Types that share parts have exponentially many paths. Past these bounds, only the last step of
/// each is listed, which is the one to fix.
const MAX_LONG_PATHS: usize = 200;
const MAX_STEPS_TRIED: usize = 20_000;
const MAX_PATH_LENGTH: usize = 32;

pub(super) fn refusal(policy: &Policy, definitions: &Definitions) -> Option<Error> {
    let forbidden: Vec<_> = definitions.values().filter(|definition| is_forbidden(policy, definition)).collect();
    if forbidden.is_empty() {
        return None;
    }
    let mut holders: HashMap<&str, Vec<(&str, String)>> = HashMap::new();
    for holder in definitions.values() {
        for (variant, field) in holder.body().fields() {
            for name in field.shape.names() {
                holders.entry(name).or_default().push((&holder.name, field.step(variant)));
            }
        }
    }
    let mut search =
        Search { holders: &holders, on_path: HashSet::new(), paths: Vec::new(), tried: 0, cut_short: false };
    for definition in forbidden {
        let subject = definition.opaque().map_or("", |opaque| &opaque.subject);
        if definition.is_user_type {
            search.paths.push(subject.to_owned());
        }
        search.list_paths(&definition.name, &format!(": {subject}"));
    }
    search.paths.sort();
    search.paths.dedup();
    let more = if search.cut_short { "\n    and longer paths that end as these do" } else { "" };
    let message = format!(
        "strict mode forbids the serde fallback, which these reach:\n    {}{more}\n  For each type: {WAYS_OUT}",
        search.paths.join("\n    "),
    );
    Some(Error::new(ErrorKind::Fallback, message))
}

pub(super) fn is_forbidden(policy: &Policy, definition: &Definition) -> bool {
    policy.strict
        && definition.opaque().is_some_and(|opaque| opaque.kind == OpaqueKind::Fallback)
        && !definition.binding.as_ref().is_some_and(|binding| policy.excuses(binding.rust))
}

struct Search<'a> {
    holders: &'a HashMap<&'a str, Vec<(&'a str, String)>>,
    on_path: HashSet<&'a str>,
    paths: Vec<String>,
    tried: usize,
    cut_short: bool,
}

impl Search<'_> {
    /// Lists the paths that lead to `name` and go on as `tail`.
    fn list_paths(&mut self, name: &str, tail: &str) {
        for (holder, step) in self.holders.get(name).into_iter().flatten() {
            self.tried += 1;
            let spent = self.paths.len() >= MAX_LONG_PATHS || self.tried > MAX_STEPS_TRIED;
            if !self.on_path.is_empty() && (spent || self.on_path.len() == MAX_PATH_LENGTH) {
                self.cut_short = true;
                return;
            }
            if self.on_path.insert(holder) {
                self.paths.push(format!("{holder}{step}{tail}"));
                self.list_paths(holder, &format!("{step}{tail}"));
                self.on_path.remove(holder);
            }
        }
    }
}
