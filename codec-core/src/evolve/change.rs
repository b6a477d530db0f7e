//! One difference between two versions of a type, and how much it matters.

use std::fmt;

/// What happens when one version reads what another wrote.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Class {
    /// Every value arrives whole.
    Compatible,
    /// It decodes, but data is dropped.
    Lossy,
    /// It is refused.
    Breaking,
}

/// A difference between a writer's schema and a reader's.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Change {
    /// The user's type that changed.
    pub owner: String,
    /// The type and field.
    pub path: String,
    /// What it does to the reader.
    pub class: Class,
    /// What differs.
    pub what: String,
    /// How to make it compatible, if it is not.
    pub fix: Option<String>,
}

impl Class {
    /// The class of all of `changes` together.
    pub fn of<'a>(changes: impl IntoIterator<Item = &'a Change>) -> Self {
        changes.into_iter().map(|change| change.class).max().unwrap_or(Self::Compatible)
    }
}

impl fmt::Display for Class {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Compatible => "compatible",
            Self::Lossy => "lossy",
            Self::Breaking => "breaking",
        })
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {} ({})", self.path, self.what, self.class)?;
        self.fix.as_ref().map_or(Ok(()), |fix| write!(f, "; {fix}"))
    }
}
