//! What `TUPLEWIRE_LOCK` permits.

use std::str::FromStr;

use tuplewire_core::internal::{head, list_items};
use tuplewire_core::{Error, ErrorKind};

pub const VARIABLE: &str = "TUPLEWIRE_LOCK";

/// What a check may write to its lock file. It parses from a value of `TUPLEWIRE_LOCK`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LockMode {
    /// Nothing.
    Compare,
    /// The changes, if all are compatible.
    Update,
    /// Also the lossy and breaking changes of the types with these names.
    Allow(Vec<String>),
}

impl LockMode {
    pub(crate) fn allows(&self, type_name: &str) -> bool {
        matches!(self, Self::Allow(names) if names.iter().any(|name| is_name_of(name, type_name)))
    }
}

impl FromStr for LockMode {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        match text.split_once(':').map_or((text.trim(), None), |(word, names)| (word.trim(), Some(names))) {
            ("", None) => Ok(Self::Compare),
            (word, None) if word.eq_ignore_ascii_case("update") => Ok(Self::Update),
            (word, Some(names)) if word.eq_ignore_ascii_case("allow") => {
                Ok(Self::Allow(list_items(names).map(|name| name.trim_start_matches("allow:").to_owned()).collect()))
            }
            _ => Err(Error::new(
                ErrorKind::Lock,
                format_args!("`{VARIABLE}` must be `update` or `allow:Type,OtherType`, not {text:?}"),
            )),
        }
    }
}

/// A type without its type arguments. A tuple or an array has no shorter name than its text.
fn short_name(type_name: &str) -> &str {
    if type_name.starts_with(['(', '[']) { type_name } else { head(type_name) }
}

/// Whether `name`, as a user typed it, stands for that type.
pub fn is_name_of(name: &str, type_name: &str) -> bool {
    let letters = |name| short_name(name).chars().filter(|c| !c.is_whitespace());
    letters(name.trim()).eq(letters(type_name))
}

/// The setting that accepts a type's changes, as a shell takes it.
pub fn allowing(type_name: &str) -> String {
    let name = short_name(type_name);
    let quote = if name.contains(['(', '[', '$']) { "'" } else { "" };
    format!("{VARIABLE}={quote}allow:{name}{quote}")
}
