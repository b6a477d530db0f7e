//! The lock file: every released version of every type, as text made for diffs.

mod excerpt;
mod format1;
mod lineage;
mod link;
mod members;
mod merge;
mod missing;
mod namespaces;
mod next;
mod parse;
mod past;
mod print;
mod succession;

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

pub(crate) use lineage::Lineage;
pub use missing::Missing;
pub(crate) use namespaces::crosses_namespaces;
pub use next::Registered;
pub use succession::Succession;

use crate::btree::CollectBTree;
use crate::schema::{Definition, Header, Schema, Shape, Transparent};
use crate::{Error, ErrorKind, Result};

const FIRST_WORD: &str = "tuplewire-lock";

/// The field that a transparent type writes unless the file names one.
const FIRST_FIELD: &str = "0";

/// What a line starts with if a reader that does not know it may skip it.
const SKIPPABLE: char = '+';

/// The largest lock file in bytes: room for some 100,000 versions.
const MAX_SIZE: usize = 32 << 20;

/// The contents of a lock file. It parses from and displays as the file's text.
#[derive(Clone, Debug, Default)]
pub struct Lock {
    /// The format that it was read in, and is displayed in.
    pub format: Format,
    /// Each type's versions, by its name.
    pub types: BTreeMap<String, Versions>,
    /// The registered types that are not a user's named type, such as `Vec<Person>` and `std.Result<u8, Fault>`.
    pub compositions: BTreeSet<Shape>,
    /// Those that were registered once, and are not now.
    pub earlier_compositions: BTreeSet<Shape>,
    /// For each composition or instance of a generic type that another has replaced: that other.
    pub replaced: BTreeMap<Shape, Shape>,
    /// The transparent types, by their names.
    pub transparent: BTreeMap<String, Transparent>,
    /// In a schema text: the schemas that it was written to describe, by the header of their messages.
    pub messages: BTreeMap<Header, Arc<Schema>>,
    /// The lines outside any version that this release skips, and writes again.
    pub skipped: BTreeSet<String>,
    /// In format 1, the paths of the members that have the name of a removed one, and get its data.
    pub reused_names: Vec<String>,
}

/// The version of the file's syntax.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    /// It has names, shapes and aliases.
    One,
    /// It also has identities, default values, discriminants, positions, markers, releases and earlier roots.
    #[default]
    Two,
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
    /// The numbers of the updates at which it became current, in order. They say which versions were in use together.
    pub releases: Vec<u32>,
    /// The name that its type went on under, if another type has taken this one.
    pub renamed: Option<String>,
    /// If a migration reads it, or a type in it: the paths of what is lost on the way.
    pub migrated: Option<BTreeSet<String>>,
    /// Whether a merge has put it beside another branch's version. Both count as current until the next update.
    pub merged: bool,
    /// Whether it was recorded in format 1, which says nothing of discriminants and positions.
    pub is_from_format_1: bool,
    /// Its lines that this release skips, and writes again.
    pub skipped: Vec<String>,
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

    fn versions_mut(&mut self) -> impl Iterator<Item = &mut Version> {
        self.types.values_mut().flat_map(|versions| versions.current.iter_mut().chain(&mut versions.earlier))
    }

    /// The current version of a type.
    pub fn current(&self, name: &str) -> Option<&Version> {
        self.types.get(name)?.current.as_ref()
    }

    /// The current version of every type.
    pub fn currents(&self) -> impl Iterator<Item = &Version> {
        self.types.values().filter_map(|versions| versions.current.as_ref())
    }

    /// The versions that are in use: the current ones, and those that a merge has put beside them.
    pub fn tips(&self) -> impl Iterator<Item = &Version> {
        self.types.values().flat_map(Versions::tips)
    }

    /// Whether two versions of one type come from two branches, so that neither is the older.
    pub fn are_siblings(&self, a: &Version, b: &Version) -> bool {
        (a.merged || b.merged) && self.is_tip(a) && self.is_tip(b)
    }

    fn is_tip(&self, version: &Version) -> bool {
        version.merged || self.current(&version.definition.name).is_some_and(|it| it.header == version.header)
    }

    /// The version of a type that has this header.
    pub fn version(&self, name: &str, header: Header) -> Option<&Version> {
        self.types.get(name)?.all().find(|version| version.header == header)
    }

    /// The roots of the messages that are written today: the users' types, compositions, and transparent types.
    pub fn current_roots(&self) -> impl Iterator<Item = Shape> {
        let named =
            self.currents().filter(|version| version.definition.is_user_type).map(|version| &version.schema.root);
        named.chain(&self.compositions).chain(self.transparent.values().flat_map(|it| &it.current)).cloned()
    }

    /// Every root of a message that it lists besides its types.
    pub(crate) fn roots(&self) -> impl Iterator<Item = &Shape> {
        let transparent = self.transparent.values().flat_map(|shapes| shapes.current.iter().chain(&shapes.earlier));
        self.compositions.iter().chain(&self.earlier_compositions).chain(transparent)
    }

    /// Whether `root` is what a composition, or a transparent type in it, was before it became `other`.
    pub(crate) fn has_retired(&self, root: &Shape, other: &Shape) -> bool {
        self.earlier_compositions.contains(root) || self.has_retired_part(root, other)
    }

    fn has_retired_part(&self, part: &Shape, other: &Shape) -> bool {
        let had_both =
            |it: &Transparent| it.earlier.contains(part) && (it.current.contains(other) || it.earlier.contains(other));
        part != other
            && (self.transparent.values().any(had_both)
                || part.parts().iter().zip(other.parts()).any(|(part, other)| self.has_retired_part(part, &other)))
    }

    /// The transparent types of this name, unless all are gone.
    pub(crate) fn current_transparent(&self, name: &str) -> Option<&Transparent> {
        self.transparent.get(name).filter(|it| !it.current.is_empty())
    }

    /// The schema of a shape, by the newest versions of the types in it. After a merge, one may have no current one.
    pub fn schema_of(&self, shape: &Shape) -> Option<Schema> {
        Schema::gather(shape.clone(), |name| Some(self.types.get(name)?.all().next()?.definition.clone())).ok()
    }
}

impl Versions {
    /// The current version, then the earlier ones.
    pub fn all(&self) -> impl Iterator<Item = &Version> {
        self.current.iter().chain(&self.earlier)
    }

    /// The current version, then the merged ones.
    pub fn tips(&self) -> impl Iterator<Item = &Version> {
        self.current.iter().chain(self.earlier.iter().filter(|version| version.merged))
    }
}

impl Version {
    /// The version that a named type has in `schema`, with no samples. `fingerprint` gives that of a
    /// type that it uses.
    pub fn new(definition: Arc<Definition>, schema: Arc<Schema>, fingerprint: impl Fn(&str) -> u64) -> Self {
        let uses = definition.uses().iter().map(|name| (name.clone(), fingerprint(name))).collect_btree();
        Self {
            header: schema.header(),
            definition,
            schema,
            uses,
            samples: Vec::new(),
            serde_layout: BTreeSet::new(),
            releases: Vec::new(),
            renamed: None,
            migrated: None,
            merged: false,
            is_from_format_1: false,
            skipped: Vec::new(),
        }
    }
}

impl std::str::FromStr for Lock {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        parse::lock(text).map_err(|why| Error::new(ErrorKind::Lock, format_args!("cannot read the lock file: {why}")))
    }
}
