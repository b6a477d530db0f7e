//! The lock file: every released version of every type, as text made for diffs.

mod link;
mod parse;
mod print;

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use crate::schema::{Definition, Header, Schema, Shape};
use crate::{Error, ErrorKind, Result};

const FIRST_WORD: &str = "tuplewire-lock";
const FORMAT_VERSION: &str = "1";

/// The largest lock file in bytes: room for some 100,000 versions.
const MAX_SIZE: usize = 32 << 20;

/// The contents of a lock file. It parses from and displays as the file's text.
#[derive(Clone, Debug, Default)]
pub struct Lock {
    /// Each type's versions, by its name.
    pub types: BTreeMap<String, Versions>,
    /// The registered types without a name of their own, such as `Vec<Person>`.
    pub compositions: BTreeSet<Shape>,
}

/// The versions of one type.
#[derive(Clone, Debug, Default)]
pub struct Versions {
    /// Missing if the type has been removed or renamed.
    pub current: Option<Version>,
    /// The others, newest first.
    pub earlier: Vec<Version>,
}

/// One version of a type.
#[derive(Clone, Debug)]
pub struct Version {
    /// What its messages start with.
    pub header: Header,
    /// The type itself.
    pub definition: Arc<Definition>,
    /// The type and all that it reached at the time.
    pub schema: Arc<Schema>,
    /// The fingerprint of each type that its fields mention.
    pub uses: BTreeMap<String, u64>,
    /// What an opaque body's codec made of some values.
    pub samples: Vec<Sample>,
    /// What a fallback type's samples told serde about their layout.
    pub serde_layout: BTreeSet<String>,
}

/// The bytes of one value, to see later whether they still mean that value.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Sample {
    /// The body.
    pub bytes: Vec<u8>,
    /// Hashes of the value, taken without its codec: one for each carried field, or else one for all.
    pub digests: Vec<u32>,
}

impl Lock {
    /// Reads and parses a file.
    ///
    /// # Errors
    /// With the path, and the line if there is one.
    pub fn read(path: &Path) -> Result<Self> {
        let mut text = String::new();
        let read = File::open(path).and_then(|file| file.take(MAX_SIZE as u64 + 1).read_to_string(&mut text));
        let lock = read.map_err(|error| error.to_string()).and_then(|_| parse::lock(&text));
        lock.map_err(|why| {
            Error::new(ErrorKind::Lock, format_args!("cannot read the lock file {}: {why}", path.display()))
        })
    }

    /// Every version of every type.
    pub fn versions(&self) -> impl Iterator<Item = &Version> {
        self.types.values().flat_map(Versions::all)
    }

    /// The current version of a type.
    pub fn current(&self, name: &str) -> Option<&Version> {
        self.types.get(name)?.current.as_ref()
    }
}

impl Versions {
    /// The current version, then the earlier ones.
    pub fn all(&self) -> impl Iterator<Item = &Version> {
        self.current.iter().chain(&self.earlier)
    }
}

impl Version {
    /// The version that a named type has in `schema`, with no samples. `fingerprint` gives that of a
    /// type that it uses.
    pub fn new(definition: Arc<Definition>, schema: Arc<Schema>, fingerprint: impl Fn(&str) -> u64) -> Self {
        let uses = definition.uses().iter().map(|name| (name.clone(), fingerprint(name))).collect();
        Self { header: schema.header(), definition, schema, uses, samples: Vec::new(), serde_layout: BTreeSet::new() }
    }
}

impl std::str::FromStr for Lock {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        parse::lock(text).map_err(|why| Error::new(ErrorKind::Lock, format_args!("cannot read the lock file: {why}")))
    }
}
