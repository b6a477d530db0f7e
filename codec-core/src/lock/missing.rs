//! What one lock file has and a later one lacks. An update only adds, so this is the trace of a revert or a bad merge.

use std::collections::HashSet;
use std::fmt;

use super::{Format, Lock};
use crate::schema::{Header, Shape};

/// A record that stored messages need.
#[derive(Debug, PartialEq, Eq)]
pub enum Missing<'a> {
    /// A version of the type of this name.
    Version(&'a str, Header),
    /// A composition that is or was registered.
    Composition(&'a Shape),
    /// What the transparent type of this name travels or travelled as.
    Transparent(&'a str, &'a Shape),
}

impl Lock {
    /// The records of this file that `later` lacks.
    pub fn missing_from(&self, later: &Self) -> Vec<Missing<'_>> {
        let kept: HashSet<_> = later.versions().map(|it| (it.definition.name.as_str(), it.header)).collect();
        let versions = self.versions().map(|it| (it.definition.name.as_str(), it.header));
        let mut missing: Vec<_> =
            versions.filter(|it| !kept.contains(it)).map(|(name, header)| Missing::Version(name, header)).collect();
        // Format 1 has no line for a composition that is no longer registered.
        if (self.format, later.format) != (Format::One, Format::One) {
            let is_kept = |it: &Shape| later.compositions.contains(it) || later.earlier_compositions.contains(it);
            let compositions = self.compositions.union(&self.earlier_compositions);
            missing.extend(compositions.filter(|shape| !is_kept(shape)).map(Missing::Composition));
        }
        for (name, shapes) in &self.transparent {
            let kept = later.transparent.get(name);
            let is_kept =
                |shape: &Shape| kept.is_some_and(|it| it.current.contains(shape) || it.earlier.contains(shape));
            let gone = shapes.current.union(&shapes.earlier).filter(|shape| !is_kept(shape));
            missing.extend(gone.map(|shape| Missing::Transparent(name, shape)));
        }
        missing
    }
}

impl fmt::Display for Missing<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Version(name, header) => write!(f, "version {:010x} of `{name}`", header.fingerprint),
            Self::Composition(shape) => write!(f, "the composition `{shape}`"),
            Self::Transparent(name, shape) => write!(f, "the shape `{shape}` of the transparent type `{name}`"),
        }
    }
}
