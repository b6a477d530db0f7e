//! Finds what postcard has no way to write. Its reader only fails later, or at another field.

use serde::Serialize;

use super::difference::Difference;
use super::path::path_to;
use crate::failure::Failure;
use crate::walk::{Head, Leaf, Node, Observer, Parts};

/// The first field that is left out, or collection without a length.
#[cold]
pub fn first_gap<T: Serialize>(value: &Node<'_, T>) -> Option<Difference> {
    let mut omitted = None;
    let failure = value.walk(GapFinder { omitted: &mut omitted }).err()?;
    let mut path = path_to(value, &failure.positions());
    if let Some(field) = omitted {
        path = format!("{path}.{field}");
    }
    Some(Difference { path, what: failure.to_string() })
}

struct GapFinder<'a> {
    omitted: &'a mut Option<&'static str>,
}

impl Observer for GapFinder<'_> {
    type Outcome = ();
    type Parts = Self;

    fn leaf(self, _: Leaf<'_>) {}

    fn open(self, head: Head) -> Result<Self, Failure> {
        if head.has_length {
            return Ok(self);
        }
        Err(Failure::invalid("it does not say how many parts it has, as with `flatten`, and postcard needs that"))
    }
}

impl Parts for GapFinder<'_> {
    type Outcome = ();

    fn part<T: Serialize + ?Sized>(&mut self, _: &'static str, part: Node<'_, T>) -> Result<(), Failure> {
        part.walk(GapFinder { omitted: self.omitted })
    }

    fn omitted(&mut self, name: &'static str) -> Result<(), Failure> {
        *self.omitted = Some(name);
        Err(Failure::invalid("`skip_serializing_if` leaves this field out, which postcard cannot record"))
    }

    fn close(self) {}
}
