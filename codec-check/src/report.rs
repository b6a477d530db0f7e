//! What the check found.

use std::collections::BTreeSet;
use std::fmt;

/// The outcome of a check. It displays as every finding with its fix.
#[derive(Clone, Debug, Default)]
#[must_use = "a report with findings does not fail a test by itself"]
pub struct Report {
    pub(crate) findings: Vec<Finding>,
    pub(crate) checked: BTreeSet<String>,
    warnings: Vec<String>,
}

impl Report {
    /// Whether nothing was found.
    pub fn is_ok(&self) -> bool {
        self.findings.is_empty()
    }

    /// All that is wrong.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    /// What may be a mistake, and does not fail the check. Each has also been logged.
    pub fn warnings(&self) -> impl ExactSizeIterator<Item = &str> {
        self.warnings.iter().map(String::as_str)
    }

    pub(crate) fn warn(&mut self, warning: String) {
        tuplewire_core::warn(&warning);
        self.warnings.push(warning);
    }

    /// The names of the types whose values made the round trip. An excused type is not among them.
    pub fn checked(&self) -> impl ExactSizeIterator<Item = &str> {
        self.checked.iter().map(String::as_str)
    }
}

/// The class of a finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FindingKind {
    /// A value did not arrive equal.
    RoundTrip,
    /// No value of the type could be tried.
    Unchecked,
    /// A change drops data of stored messages.
    Lossy,
    /// A change makes stored messages unreadable, or changes their meaning.
    Breaking,
    /// The lock file is missing or stale, or cannot be read or written.
    Lock,
}

/// One thing that is wrong. It displays with its fix.
#[derive(Clone, Debug)]
pub struct Finding {
    pub(crate) kind: FindingKind,
    type_name: String,
    path: String,
    message: String,
}

impl Finding {
    pub(crate) fn new(kind: FindingKind, type_name: &str, path: &str, message: String) -> Self {
        Self { kind, type_name: type_name.to_owned(), path: path.to_owned(), message }
    }

    /// `steps` lead from the type to the field whose value has not arrived equal.
    pub(crate) fn round_trip(type_name: &str, steps: &str, message: String) -> Self {
        Self::new(FindingKind::RoundTrip, type_name, &format!("{type_name}{steps}"), message)
    }

    /// Its class.
    pub fn kind(&self) -> FindingKind {
        self.kind
    }

    /// The type to fix. Empty for a finding about the lock file or the registry as a whole.
    pub fn type_name(&self) -> &str {
        &self.type_name
    }

    /// The type and the way to the field, such as `Person.student.name`.
    pub fn path(&self) -> &str {
        &self.path
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.path.is_empty() {
            write!(f, "{}: ", self.path)?;
        }
        f.write_str(&self.message)
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "types checked: {}, findings: {}", self.checked.len(), self.findings.len())?;
        self.findings.iter().try_for_each(|finding| write!(f, "\n- {finding}"))
    }
}
