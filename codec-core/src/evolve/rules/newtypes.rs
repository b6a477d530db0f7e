//! A newtype has the bytes of its field, so one can be put around a value, or taken off.

use super::{Place, Resolver};
use crate::evolve::plan::Step;
use crate::schema::{Body, Schema, Shape, is_same_type};

/// The most newtypes that one change puts on or takes off.
const MAX_NEWTYPES: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Newtype<'s> {
    PutOn(&'s Shape),
    TakenOff(&'s Shape),
}

impl<'s> Resolver<'s> {
    /// `None` unless one of the two is a newtype whose field fits the other.
    pub(super) fn newtype(&mut self, old: &'s Shape, new: &'s Shape, place: &Place) -> Option<Step> {
        let put_on = content(self.reader, new).filter(|_| !self.writer_has(old, new));
        let put_on = put_on.map(|field| (Newtype::PutOn(new), old, field));
        let taken_off = content(self.writer, old).filter(|_| !self.reader_has(new, old));
        let taken_off = taken_off.map(|field| (Newtype::TakenOff(old), field, new));
        put_on.into_iter().chain(taken_off).find_map(|(change, old, new)| {
            // One change either puts newtypes on or takes them off. Doing both would read `Metres` as `Feet`.
            let goes_on =
                |open: &Newtype<'_>| std::mem::discriminant(open) == std::mem::discriminant(&change) && *open != change;
            if self.newtypes.len() >= MAX_NEWTYPES || !self.newtypes.iter().all(goes_on) {
                return None;
            }
            let was_narrowed = self.is_narrowed;
            let pairs = self.pairs.len();
            let map_keys = self.map_keys.len();
            self.newtypes.push(change);
            let step = self.step(old, new, place);
            self.newtypes.pop();
            if step.is_none() {
                self.is_narrowed = was_narrowed;
                self.pairs.truncate(pairs);
                self.indexes.retain(|_, index| *index < pairs);
                self.map_keys.truncate(map_keys);
            }
            step
        })
    }

    pub(super) fn is_taking_off_newtype(&self) -> bool {
        matches!(self.newtypes.last(), Some(Newtype::TakenOff(_)))
    }

    /// Whether `old` names the reader's `newtype`, as `Option<Id>` does `Id`. Then that is not being put on.
    fn writer_has(&self, old: &Shape, newtype: &Shape) -> bool {
        let Shape::Named(name) = newtype else { return false };
        old.names().into_iter().any(|it| is_same_type(self.writer.definition(it), self.reader.definition(name)))
    }

    /// Whether `new` names the writer's `newtype`, or is being migrated to it. Then that is not being taken off.
    fn reader_has(&self, new: &Shape, newtype: &Shape) -> bool {
        let Shape::Named(name) = newtype else { return false };
        let named = new.names().into_iter().map(|it| &**self.reader.definition(it));
        let targets = self.migrating.iter().map(|open| open.target);
        named.chain(targets).any(|it| is_same_type(self.writer.definition(name), it))
    }
}

/// The shape of a user's tuple struct's only field, leaving aside markers such as `PhantomData`.
fn content<'s>(schema: &'s Schema, shape: &Shape) -> Option<&'s Shape> {
    let Shape::Named(name) = shape else { return None };
    let definition = schema.definition(name);
    let Body::Struct(fields) = definition.body() else { return None };
    let mut with_bytes = fields.iter().filter(|field| field.shape != Shape::Tuple(Vec::new()));
    let only = with_bytes
        .next()
        .filter(|field| definition.is_user_type && field.is_positional() && with_bytes.next().is_none());
    only.map(|field| &field.shape)
}
