//! What `TUPLEWIRE_LOCK` permits.

use std::str::FromStr;

use tuplewire_core::internal::head;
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
        matches!(self, Self::Allow(names) if names.iter().any(|name| head(name) == head(type_name)))
    }
}

impl FromStr for LockMode {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        match text.split_once(':').map_or((text.trim(), None), |(word, names)| (word.trim(), Some(names))) {
            ("", None) => Ok(Self::Compare),
            (word, None) if word.eq_ignore_ascii_case("update") => Ok(Self::Update),
            (word, Some(names)) if word.eq_ignore_ascii_case("allow") => Ok(Self::Allow(
                names.split(',').map(|name| name.trim().trim_start_matches("allow:").to_owned()).collect(),
            )),
            _ => Err(Error::new(
                ErrorKind::Lock,
                format_args!("`{VARIABLE}` must be `update` or `allow:Type,OtherType`, not {text:?}"),
            )),
        }
    }
}
