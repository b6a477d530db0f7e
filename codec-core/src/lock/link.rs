//! Follows the references between versions, and checks each fingerprint against what it covers.
//!
//! A version's `uses` lines name the versions of the types that it holds. Following them gives its whole schema, whose
//! header must be the recorded one. The work is bounded, since a stream can supply the text.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use super::parse::{Draft, Message, known_layout};
use super::{Format, Lock, Version, format1};
use crate::schema::{Body, Definition, MAX_DEFINITIONS, Schema, Shape};

/// The most references followed for a whole file, which bounds its time and memory.
const MAX_REFERENCES: usize = 2_000_000;

/// The most bytes of names kept for a whole file's schemas.
const MAX_NAME_BYTES: usize = 64 << 20;

const TOO_MANY_REFERENCES: &str = "the types refer to one another more than any real ones do";

const RESTORE: &str = "the file was edited or badly merged, so restore it from version control";

const UNITE: &str = "if git merged it line by line, unite the two sides with `tuplewire merge` instead";

/// Adds the versions to `lock`, which has all else.
pub(super) fn lock(drafts: Vec<Draft>, messages: Vec<Message>, mut lock: Lock) -> Result<Lock, String> {
    let at = |draft: &Draft, why: String| format!("line {}: {why}", draft.line);
    let mut definitions =
        drafts.iter().map(|draft| define(draft).map_err(|why| at(draft, why))).collect::<Result<Vec<_>, _>>()?;
    if lock.format == Format::One {
        let versions = definitions.iter_mut().zip(drafts.iter().map(|draft| draft.current));
        lock.reused_names = format1::infer_identities(versions.collect())?;
    }
    let definitions: Vec<_> = definitions.into_iter().map(Arc::new).collect();
    let index = drafts
        .iter()
        .enumerate()
        .map(|(position, draft)| ((&*draft.name, draft.header.fingerprint), position))
        .collect();
    let mut linker = Linker { drafts: &drafts, definitions: &definitions, index, references: 0, name_bytes: 0 };
    for (position, draft) in drafts.iter().enumerate() {
        let version = Version {
            header: draft.header,
            definition: definitions[position].clone(),
            schema: Arc::new(linker.schema(position).map_err(|why| at(draft, why))?),
            uses: draft.uses.clone(),
            samples: draft.samples.clone(),
            serde_layout: draft.serde_layout.clone(),
            releases: draft.releases.iter().copied().collect(),
            renamed: draft.renamed.clone(),
            migrated: draft.migrated.clone(),
            merged: draft.merged,
            is_from_format_1: draft.is_from_format_1,
            skipped: draft.skipped.clone(),
        };
        let versions = lock.types.entry(draft.name.clone()).or_default();
        if !draft.current {
            versions.earlier.push(version);
        } else if versions.current.replace(version).is_some() {
            return Err(at(draft, format!("`{}` has two current versions; {UNITE}", draft.name)));
        }
    }
    if lock.format == Format::One {
        format1::infer_roots(&mut lock);
    }
    for Message { line, header, root } in messages {
        let schema = lock.schema_of(&root).filter(|schema| schema.header() == header);
        let schema =
            schema.ok_or_else(|| format!("line {line}: `{root}` does not match its fingerprint; {RESTORE}"))?;
        for definition in schema.definitions() {
            definition
                .uses()
                .iter()
                .try_for_each(|used| linker.count(used))
                .map_err(|why| format!("line {line}: {why}"))?;
        }
        lock.messages.insert(header, Arc::new(schema));
    }
    Ok(lock)
}

fn define(draft: &Draft) -> Result<Definition, String> {
    match &draft.body {
        Body::Opaque(opaque) if opaque.codec.is_empty() => return Err("the `codec` line is missing".to_owned()),
        Body::Opaque(_) => {}
        body => body.fields().try_for_each(|(_, field)| known_layout(field.shape.clone()).map(drop))?,
    }
    let mut definition = Definition::new(draft.name.clone(), draft.body.clone());
    definition.id = draft.header.id;
    definition.aliases.clone_from(&draft.aliases);
    definition.is_user_type = draft.is_user_type;
    definition.markers.clone_from(&draft.markers);
    Ok(definition)
}

struct Linker<'a> {
    drafts: &'a [Draft],
    definitions: &'a [Arc<Definition>],
    index: HashMap<(&'a str, u64), usize>,
    references: usize,
    name_bytes: usize,
}

impl Linker<'_> {
    fn count(&mut self, used: &str) -> Result<(), String> {
        self.references += 1;
        self.name_bytes += used.len();
        let is_too_many = self.references > MAX_REFERENCES || self.name_bytes > MAX_NAME_BYTES;
        if is_too_many { Err(TOO_MANY_REFERENCES.to_owned()) } else { Ok(()) }
    }

    fn schema(&mut self, root: usize) -> Result<Schema, String> {
        let Draft { name, header, .. } = &self.drafts[root];
        let mut reached = BTreeMap::from([(name.as_str(), root)]);
        let mut open = vec![root];
        while let Some(position) = open.pop() {
            for (used, fingerprint) in &self.drafts[position].uses {
                self.count(used)?;
                if reached.len() > MAX_DEFINITIONS {
                    return Err(TOO_MANY_REFERENCES.to_owned());
                }
                if !reached.contains_key(used.as_str()) {
                    let missing = || {
                        format!("`{name}` needs version {fingerprint:010x} of `{used}`, which is missing; {RESTORE}")
                    };
                    let found = *self.index.get(&(used.as_str(), *fingerprint)).ok_or_else(missing)?;
                    reached.insert(used, found);
                    open.push(found);
                }
            }
        }
        let find = |name: &str| reached.get(name).map(|&position| self.definitions[position].clone());
        let schema = Schema::gather(Shape::Named(name.clone()), find).map_err(|why| format!("{why}; {RESTORE}"))?;
        if schema.header() != *header {
            return Err(format!("this version of `{name}` does not match its fingerprint; {RESTORE}"));
        }
        Ok(schema)
    }
}
