//! Finds linked types and codecs by the names that a config file gives.

use super::linked::{LinkedCodec, LinkedType};
use crate::codec::{ChosenCodec, Root};
use crate::names::{nearest, short_type_name};

pub(super) enum Found {
    Type(Root),
    Codec(ChosenCodec),
}

pub(super) enum NotFound {
    /// Nothing has the name, which the user may choose to skip.
    Missing(String),
    /// The name is known, and the entry is still wrong.
    Wrong(String),
}

struct Candidate<T> {
    /// Its name in the schema, and its Rust path with dots.
    names: [String; 2],
    item: T,
}

fn candidate<T>(name: String, rust_path: &str, item: T) -> Candidate<T> {
    Candidate { names: [name, rust_path.replace("::", ".")], item }
}

/// Everything in the binary that has a name.
pub(super) struct Directory {
    types: Vec<Candidate<Subject>>,
    codecs: Vec<Candidate<ChosenCodec>>,
}

enum Subject {
    Derived(Root),
    /// A type with no derive, and its `fallback!` entry if it has one.
    Foreign(std::any::TypeId, Option<ChosenCodec>),
}

impl Subject {
    fn rust(&self) -> std::any::TypeId {
        match self {
            Self::Derived(root) => (root.rust)(),
            Self::Foreign(rust, _) => *rust,
        }
    }
}

impl Directory {
    pub fn new() -> Self {
        let derived = inventory::iter::<LinkedType>.into_iter().map(|linked| {
            candidate(
                linked.name.full().to_owned(),
                &format!("{}.{}", linked.module, linked.name.own),
                Subject::Derived(linked.root),
            )
        });
        let mut directory = Self { types: derived.collect(), codecs: Vec::new() };
        let mut codecs: Vec<_> = inventory::iter::<LinkedCodec>.into_iter().collect();
        codecs.sort_by_key(|linked| !linked.automatic);
        for linked in codecs {
            let Some(codec) = linked.to_override() else { continue };
            if !directory.types.iter().any(|known| known.item.rust() == codec.rust()) {
                let subject = Subject::Foreign(codec.rust(), linked.automatic.then(|| codec.clone()));
                directory.types.push(candidate(short_type_name(codec.rust_name), codec.rust_name, subject));
            }
            let name = (codec.codec.name)();
            directory.codecs.push(candidate(name.clone(), &format!("{}.{name}", linked.module), codec));
        }
        directory
    }

    pub fn find(&self, type_name: &str, codec_name: Option<&str>) -> Result<Found, NotFound> {
        let subject = only("type", type_name, matching(&self.types, "type", type_name)?)?;
        let Some(codec_name) = codec_name else {
            return match subject {
                Subject::Derived(root) => Ok(Found::Type(*root)),
                Subject::Foreign(_, Some(fallback)) => Ok(Found::Codec(fallback.clone())),
                Subject::Foreign(_, None) => Err(NotFound::Wrong(format!(
                    "`{type_name}` has no codec of its own; name one, as in `{type_name}: YourCodec`"
                ))),
            };
        };
        let mut codecs = matching(&self.codecs, "codec", codec_name)?;
        let other_type = codecs[0].item.rust_name;
        codecs.retain(|codec| codec.item.rust() == subject.rust());
        if codecs.is_empty() {
            return Err(NotFound::Wrong(format!(
                "`{codec_name}` is a codec for `{other_type}`, not for `{type_name}`"
            )));
        }
        only("codec", codec_name, codecs).map(|codec| Found::Codec(codec.clone()))
    }
}

/// Those with the full name or, if there are none, with its last segment. Never empty.
fn matching<'a, T>(known: &'a [Candidate<T>], kind: &str, wanted: &str) -> Result<Vec<&'a Candidate<T>>, NotFound> {
    let dotted = wanted.trim().replace("::", ".");
    let last = |name: &str| name.rsplit(['.', '$']).next().map(str::to_owned);
    let mut found: Vec<_> = known.iter().filter(|candidate| candidate.names.contains(&dotted)).collect();
    if found.is_empty() {
        found.extend(known.iter().filter(|candidate| last(&candidate.names[0]) == last(&dotted)));
    }
    if found.is_empty() {
        let nearest = nearest(&dotted, known.iter().map(|candidate| candidate.names[0].as_str()));
        return Err(NotFound::Missing(format!(
            "no {kind} named {wanted:?} is linked into this binary; the nearest: {nearest}"
        )));
    }
    Ok(found)
}

fn only<'a, T>(kind: &str, wanted: &str, found: Vec<&'a Candidate<T>>) -> Result<&'a T, NotFound> {
    if let [one] = found[..] {
        return Ok(&one.item);
    }
    let mut paths: Vec<_> = found.iter().map(|candidate| format!("`{}`", candidate.names[1])).collect();
    paths.sort();
    Err(NotFound::Wrong(format!("the {kind} name {wanted:?} is ambiguous; write one of {}", paths.join(", "))))
}
