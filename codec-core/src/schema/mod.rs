//! What a type looks like on the wire, as a plain value that can be compared and stored.

mod binding;
mod datum;
mod definition;
mod header;
mod identity;
mod int;
mod key;
mod parse;
mod reading;
mod shape;
mod text;
mod transparent;

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

pub(crate) use binding::downcast;
pub use binding::{Builtin, Dynamic, ErasedOps, OpaqueHooks, RustBinding, SerdeTrace};
pub use datum::Datum;
pub(crate) use definition::VALUE_NAME;
pub use definition::{Body, DefaultValue, Definition, Field, Opaque, OpaqueKind, Variant};
pub use header::Header;
pub use identity::is_same_type;
pub(crate) use identity::{Member, is_same_argument, match_fields, match_members};
pub use key::KeyHasher;
pub(crate) use parse::escaped;
pub(crate) use reading::Levels;
pub use reading::{FindSchema, Note};
pub(crate) use shape::MAX_NESTING;
pub use shape::{Int, Shape};
pub use transparent::Transparent;
use xxhash_rust::xxh3::xxh3_64;

use crate::btree::CollectBTree;

/// A shape and every named type that it reaches. References go by name, so recursion stays finite.
#[derive(Clone, Debug)]
pub struct Schema {
    /// The type itself.
    pub root: Shape,
    definitions: BTreeMap<String, Arc<Definition>>,
}

/// The most named types that one type may reach.
pub(crate) const MAX_DEFINITIONS: usize = 4096;

impl Schema {
    /// Gathers what `root` reaches.
    ///
    /// # Errors
    /// If `find` lacks a name, or there are too many.
    pub fn gather(root: Shape, mut find: impl FnMut(&str) -> Option<Arc<Definition>>) -> Result<Self, String> {
        let mut definitions = BTreeMap::new();
        let mut wanted: Vec<String> = root.names().into_iter().map(str::to_owned).collect();
        while let Some(name) = wanted.pop() {
            if definitions.contains_key(&name) {
                continue;
            }
            if definitions.len() == MAX_DEFINITIONS {
                return Err(format!("`{root}` reaches more than {MAX_DEFINITIONS} named types"));
            }
            let definition = find(&name).ok_or_else(|| format!("`{name}` is not defined"))?;
            wanted.extend(definition.uses().iter().filter(|used| !definitions.contains_key(*used)).cloned());
            definitions.insert(name, definition);
        }
        Ok(Self { root, definitions })
    }

    /// As [`gather`](Self::gather), from definitions that have just been described.
    pub(crate) fn of(root: Shape, definitions: Vec<Definition>) -> Result<Self, String> {
        let definitions: BTreeMap<_, _> =
            definitions.into_iter().map(|it| (it.name.clone(), Arc::new(it))).collect_btree();
        Self::gather(root, |name| definitions.get(name).cloned())
    }

    /// The schema of a shape that occurs in this one.
    pub fn part(&self, shape: &Shape) -> Self {
        Self::gather(shape.clone(), |name| self.definitions.get(name).cloned())
            .expect("a part reaches no more than the whole")
    }

    /// The definition of a name that occurs in this schema.
    pub fn definition(&self, name: &str) -> &Arc<Definition> {
        &self.definitions[name]
    }

    /// Whether a name occurs in this schema.
    pub(crate) fn defines(&self, name: &str) -> bool {
        self.definitions.contains_key(name)
    }

    /// Every named type, in the order of their names.
    pub fn definitions(&self) -> impl ExactSizeIterator<Item = &Arc<Definition>> {
        self.definitions.values()
    }

    /// The root's definition, unless the root is a composition or a primitive.
    pub fn root_definition(&self) -> Option<&Arc<Definition>> {
        match &self.root {
            Shape::Named(name) => Some(self.definition(name)),
            _ => None,
        }
    }

    /// The type ID and fingerprint that a message of this schema starts with.
    pub fn header(&self) -> Header {
        let root = self.root.to_string();
        let id = self.root_definition().map_or_else(|| id_of(&root), |definition| definition.id);
        Header::new(id, fingerprint_of(&root, self.definitions().map(|definition| definition.digest())))
    }

    /// This schema with each definition replaced by one of the same name and bytes.
    pub(crate) fn map(&self, mut replace: impl FnMut(&Definition) -> Definition) -> Self {
        let definitions = self.definitions.iter().map(|(name, old)| (name.clone(), Arc::new(replace(old))));
        Self { root: self.root.clone(), definitions: definitions.collect_btree() }
    }
}

/// The hash of a root's text and of the digests of all that it reaches, in the order of their names.
pub(crate) fn fingerprint_of(root: &str, digests: impl Iterator<Item = u64>) -> u64 {
    let mut text = format!("{root}\n").into_bytes();
    for digest in digests {
        text.extend_from_slice(&digest.to_be_bytes());
    }
    xxh3_64(&text)
}

/// The ID that a name has unless it is given one.
pub(crate) fn id_of(name: impl AsRef<[u8]>) -> u32 {
    xxh3_64(name.as_ref()) as u32
}

impl fmt::Display for Schema {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.root_definition() {
            Some(definition) => write!(f, "{definition}")?,
            None => write!(f, "{}", self.root)?,
        }
        let root = self.root_definition().map(|definition| &definition.name);
        self.definitions().filter(|other| Some(&other.name) != root).try_for_each(|other| write!(f, "\n{other}"))
    }
}
