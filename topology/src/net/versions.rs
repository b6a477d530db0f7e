//! Whether a worker can read what another one sends, when their builds have other versions of some types.
//!
//! Each worker judges only its own reading, since only it knows its defaults, aliases and migrations.

use std::collections::{BTreeMap, BTreeSet};

use tuplewire_core::Registry;
use tuplewire_core::internal::{Class, Comparison, Entry, Header, RawRegistry, Shape};
use tuplewire_derive::Codec;

use super::manifest::{difference, lines_of};
use crate::data::emitted_types;
use crate::graph::quoted;

/// The user's types that a worker may send, apart from those that travel only inside them.
pub(super) struct SentTypes {
    registry: Registry,
    /// Whether the program has an emit for it. Else it has one for a `Value`, which can hold any type.
    is_emitted: BTreeMap<Header, bool>,
}

/// A type as its sender describes it.
#[derive(Codec)]
pub(super) struct SentType {
    name: String,
    id: u32,
    fingerprint: u64,
    is_emitted: bool,
    schema_text: String,
}

/// What one worker says of reading another's types.
#[derive(Default, Codec)]
pub(super) struct Verdict {
    pub reasons: Vec<String>,
    /// The lines that differ in the types that the reasons are about.
    pub lines: String,
}

/// A peer's versions that a worker can read.
#[derive(Default)]
pub(crate) struct OtherVersions {
    pub schema_texts: Vec<String>,
    /// The worker's own names of those types.
    pub names: BTreeSet<String>,
}

/// One worker as the reader of another.
pub(super) struct Judge<'a> {
    pub registry: &'a Registry,
    pub me: usize,
    pub peer: usize,
    /// The types of the keys that it has met.
    pub key_types: &'a BTreeSet<String>,
    pub allows_field_loss: bool,
}

impl SentTypes {
    pub fn of(registry: &Registry) -> Self {
        let emitted: Vec<_> = emitted_types().into_iter().flatten().filter_map(|find| find(registry)).collect();
        let may_send_any = emitted_types().is_none() || emitted.iter().any(|entry| entry.may_hold_values);
        let names: BTreeSet<_> = emitted.iter().flat_map(|entry| outermost_names(entry)).collect();
        let types = users_types(registry).map(|entry| (entry.header, names.contains(entry.name)));
        let is_emitted = types.filter(|&(_, is_emitted)| is_emitted || may_send_any).collect();
        Self { registry: registry.clone(), is_emitted }
    }

    pub fn headers(&self) -> impl Iterator<Item = Header> {
        self.is_emitted.keys().copied()
    }

    /// Describes those that are not among `known`.
    pub fn describe(&self, known: &[(u32, u64)]) -> Vec<SentType> {
        let known = BTreeSet::from_iter(known);
        let described = users_types(&self.registry).filter_map(|entry| {
            let Header { id, fingerprint } = entry.header;
            let is_emitted = *self.is_emitted.get(&entry.header).filter(|_| !known.contains(&(id, fingerprint)))?;
            let schema_text = RawRegistry(&self.registry).text_of_entry(entry).to_string();
            Some(SentType { name: entry.name.to_owned(), id, fingerprint, is_emitted, schema_text })
        });
        described.collect()
    }
}

fn users_types(registry: &Registry) -> impl Iterator<Item = &Entry> {
    let entries = RawRegistry(registry).entries().into_iter();
    entries.filter(|entry| entry.schema.root_definition().is_some_and(|definition| definition.is_user_type))
}

/// `Vec<Result<Order, Fault>>` gives `Order` and `Fault`.
fn outermost_names(entry: &Entry) -> BTreeSet<&str> {
    let mut open = entry.schema.root.names();
    let mut seen = BTreeSet::new();
    while let Some(name) = open.pop() {
        let definition = entry.schema.definition(name);
        if seen.insert(name) && !definition.is_user_type {
            open.extend(definition.uses().iter().map(String::as_str));
        }
    }
    seen
}

impl Judge<'_> {
    pub fn judge(&self, types: Vec<SentType>) -> (Verdict, OtherVersions) {
        let Self { me, peer, .. } = self;
        let mut verdict = Verdict::default();
        let mut versions = OtherVersions::default();
        let own: BTreeSet<_> = users_types(self.registry).map(|entry| entry.header).collect();
        for SentType { name, id, fingerprint, is_emitted, schema_text } in types {
            let header = Header { id, fingerprint };
            if own.contains(&header) {
                continue;
            }
            match RawRegistry(self.registry).compare(header, &schema_text) {
                Ok(Some(comparison)) => {
                    if let Some(objection) = self.objection(&comparison) {
                        verdict.reasons.push(format!("worker {me} cannot take the `{name}` of worker {peer}: {objection}"));
                        let ours = lines_of(&comparison.reader);
                        let theirs = lines_of(&comparison.writer);
                        verdict.lines += &difference((&format!("worker {me}"), &ours), (&format!("worker {peer}"), &theirs));
                    }
                    versions.names.insert(comparison.reader.root.to_string());
                    versions.schema_texts.push(schema_text);
                }
                Ok(None) if is_emitted => verdict.reasons.push(format!(
                    "worker {peer} emits `{name}`, which worker {me} lacks; give it an `alias` if it was renamed, or else \
                     add the type in one upgrade and emit it in the next"
                )),
                Err(why) => verdict.reasons.push(format!("worker {me} cannot read the schema of `{name}`: {why}")),
                Ok(None) => {}
            }
        }
        (verdict, versions)
    }

    fn objection(&self, Comparison { reader, changes, .. }: &Comparison) -> Option<String> {
        let changes = match changes {
            Ok(changes) => changes,
            Err(refusal) => return Some(refusal.replace("\n-", "")),
        };
        let of_class = |class| changes.iter().filter(move |change| change.class == class);
        let name = reader.root.to_string();
        let is_key = |key: &String| key.parse().is_ok_and(|key: Shape| key.names().contains(&name.as_str()));
        match Class::of(changes) {
            Class::Breaking => {
                let listed = Vec::from_iter(of_class(Class::Breaking).map(|it| format!("{}: {}", it.path, it.what)));
                Some(format!("{}; stop all hosts for this upgrade", listed.join(", ")))
            }
            _ if self.key_types.iter().any(is_key) => Some(KEY_DIFFERS.to_owned()),
            Class::Lossy if !self.allows_field_loss => {
                let paths = quoted(of_class(Class::Lossy).map(|change| &change.path));
                Some(format!("it would drop {paths}; set `tuplewire.allow_field_loss` to accept that"))
            }
            Class::Lossy | Class::Compatible => None,
        }
    }
}

pub(crate) const KEY_DIFFERS: &str =
    "it is in the key of a grouping, and its two versions would go to different tasks; stop all hosts for this upgrade";
