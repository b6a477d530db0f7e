//! One difference between two versions of a type, and how much it matters.

use std::fmt;

/// What happens when one version reads what another wrote.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Class {
    /// Every value arrives whole.
    Compatible,
    /// It decodes, but data is dropped.
    Lossy,
    /// Some or all messages are refused, or change their meaning.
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
    /// What kind of difference it is.
    pub topic: Topic,
    /// Where it is, in words that a rename does not change.
    pub(crate) origin: String,
}

/// The kinds of difference that code must tell apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Topic {
    /// The layout of a value, or which types exist.
    Layout,
    /// Which values a type has. Only the messages that hold such a value are affected.
    Values,
    /// The value of a default.
    Default,
    /// What the same bytes mean. No decoder can see it.
    Meaning,
    /// A migration does what the rules cannot.
    Migration,
}

impl Change {
    /// A change of the type `owner`, at the member that `step` leads to.
    pub fn new(owner: &str, step: &str, class: Class, what: impl Into<String>) -> Self {
        let path = format!("{owner}{step}");
        Self {
            owner: owner.to_owned(),
            origin: path.clone(),
            path,
            class,
            what: what.into(),
            fix: None,
            topic: Topic::Layout,
        }
    }

    /// Adds the fix.
    #[must_use]
    pub fn fix(self, fix: impl Into<String>) -> Self {
        Self { fix: Some(fix.into()), ..self }
    }

    /// Sets the topic.
    #[must_use]
    pub fn about(self, topic: Topic) -> Self {
        Self { topic, ..self }
    }

    /// Whether a reader that is not known to be the older side refuses every message because of it.
    pub fn refuses_all(&self) -> bool {
        self.class == Class::Breaking && self.topic == Topic::Layout
    }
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
