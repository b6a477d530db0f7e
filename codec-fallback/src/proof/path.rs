//! Turns positions into a path such as `.items[3].note`, by the names that a value tells serde.

use std::fmt::Write as _;

use serde::Serialize;

use crate::failure::Failure;
use crate::walk::{Head, Kind, Label, Leaf, Node, Observer, Parts};

/// The path, as far as the value has those positions.
pub fn path_to<T: Serialize>(root: &Node<'_, T>, positions: &[usize]) -> String {
    let mut path = String::new();
    // Serializing may fail at the very place, but its name is in `path` by then.
    let _ = root.walk(Namer { path: &mut path, positions });
    path
}

struct Namer<'a> {
    path: &'a mut String,
    positions: &'a [usize],
}

impl<'a> Observer for Namer<'a> {
    type Outcome = ();
    type Parts = Naming<'a>;

    fn leaf(self, _: Leaf<'_>) {}

    fn open(self, head: Head) -> Result<Naming<'a>, Failure> {
        if let Label::Variant(.., variant) = head.label
            && !self.positions.is_empty()
        {
            let _ = write!(self.path, "::{variant}");
        }
        Ok(Naming { namer: self, head, position: 0, key: None })
    }
}

struct Naming<'a> {
    namer: Namer<'a>,
    head: Head,
    position: usize,
    key: Option<String>,
}

impl Parts for Naming<'_> {
    type Outcome = ();

    fn part<T: Serialize + ?Sized>(&mut self, name: &'static str, part: Node<'_, T>) -> Result<(), Failure> {
        let Namer { path, positions } = &mut self.namer;
        let Some((&wanted, rest)) = positions.split_first() else { return Ok(()) };
        if self.head.kind == Kind::Wrapper {
            return part.walk(Namer { path, positions });
        }
        self.position += 1;
        if self.position - 1 != wanted {
            return Ok(());
        }
        let _ = match (self.head.kind, &self.key) {
            (Kind::Fields, _) if name.is_empty() => write!(path, ".{wanted}"),
            (Kind::Fields, _) => write!(path, ".{name}"),
            // A struct with a `flatten` field tells serde that it is a map of unknown length.
            (_, Some(key)) if !self.head.has_length => write!(path, ".{key}"),
            (_, Some(key)) => write!(path, "[{key:?}]"),
            (_, None) => write!(path, "[{wanted}]"),
        };
        part.walk(Namer { path, positions: rest })
    }

    fn key<T: Serialize + ?Sized>(&mut self, key: Node<'_, T>) -> Result<(), Failure> {
        if self.namer.positions.first() == Some(&self.position) {
            self.key = key.walk(KeyText)?;
        }
        Ok(())
    }

    fn close(self) {}
}

/// Gives the start of a key that is text.
pub struct KeyText;

impl Observer for KeyText {
    type Outcome = Option<String>;
    type Parts = Self;

    fn leaf(self, leaf: Leaf<'_>) -> Option<String> {
        let Leaf::Text(text) = leaf else { return None };
        Some(text.chars().take(60).collect())
    }

    fn open(self, _: Head) -> Result<Self, Failure> {
        Ok(self)
    }
}

impl Parts for KeyText {
    type Outcome = Option<String>;

    fn part<T: Serialize + ?Sized>(&mut self, _: &'static str, _: Node<'_, T>) -> Result<(), Failure> {
        Ok(())
    }

    fn close(self) -> Option<String> {
        None
    }
}
