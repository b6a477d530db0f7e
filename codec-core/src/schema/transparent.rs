//! Transparent types, which have no definition since they have no name on the wire.

use std::collections::BTreeSet;

use super::Shape;

/// The transparent types of one name, which nothing keeps unique.
#[derive(Clone, Debug, Default)]
pub struct Transparent {
    /// What they travel as.
    pub current: BTreeSet<Shape>,
    /// What they travelled as before.
    pub earlier: BTreeSet<Shape>,
    /// The name or the position of the field that each one writes.
    pub written: BTreeSet<String>,
    /// Those of the fields that they skip.
    pub skipped: BTreeSet<String>,
}
