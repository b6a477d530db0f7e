//! The rules for the type of one field, or of a whole message.

use super::{Age, Place, Resolver, UPGRADE};
use crate::evolve::plan::{Count, Step};
use crate::evolve::{Class, Topic};
use crate::names::head;
use crate::schema::{Int, MAX_DEFINITIONS, Shape, is_same_type};

/// Unrelated generic types can pair up in very many ways. Real versions pair up about once each.
const MAX_PAIRS: usize = 4 * MAX_DEFINITIONS;

pub(super) const ADD_ANOTHER_FIELD: &str = "restore the type, and add a field of another name for the new one";

impl<'s> Resolver<'s> {
    pub(super) fn value(&mut self, old: &'s Shape, new: &'s Shape, place: &Place) -> Step {
        self.is_narrowed = false;
        let step = self.step(old, new, place);
        if old == new
            && let Some(step) = step
        {
            return step;
        }
        let what = self.was_and_is(&format!("`{old}`"), &format!("`{new}`"));
        let Some(step) = step else {
            let fix = self.renaming_fix(old, new).or_else(|| self.pinning_fix(old, new));
            let fix = fix.unwrap_or_else(|| ADD_ANOTHER_FIELD.to_owned());
            return self.breaking(place, what, &fix);
        };
        if self.is_narrowed {
            self.note(place, Class::Breaking, Topic::Values, what, Some(UPGRADE));
        } else {
            self.compatible(place, what);
        }
        step
    }

    /// The alias that would make two shapes fit, if they differ in the name of a user's type.
    fn renaming_fix(&self, old: &Shape, new: &Shape) -> Option<String> {
        old.names().into_iter().zip(new.names()).find_map(|(was, is)| {
            let was = self.writer.definition(was);
            let is = self.reader.definition(is);
            // A type that holds the other is a wrapper, and not that type under a new name.
            let is_wrapper = is.uses().contains(&was.name);
            let is_renamed = was.is_user_type
                && is.is_user_type
                && !is_wrapper
                && !is.known_as().any(|name| name == head(&was.name));
            is_renamed.then(|| {
                format!(
                    "if the type was renamed, give `{}` `#[codec(alias = \"{}\")]`",
                    head(&is.name),
                    head(&was.name)
                )
            })
        })
    }

    /// `None` unless the values of `old` are values of `new`, leaving aside what is in named types.
    pub(super) fn step(&mut self, old: &'s Shape, new: &'s Shape, place: &Place) -> Option<Step> {
        let is_one_type = self.is_one_type(old, new);
        let other_way = match self.migration(old, new, place) {
            None if !is_one_type => self.newtype(old, new, place),
            migration => migration,
        };
        self.has_other_root |= other_way.is_some() && !is_one_type && std::ptr::eq(old, &self.writer.root);
        other_way.or_else(|| self.by_kind(old, new, place))
    }

    /// Whether both are versions of one named type.
    pub(super) fn is_one_type(&self, old: &Shape, new: &Shape) -> bool {
        let (Shape::Named(old), Shape::Named(new)) = (old, new) else { return false };
        is_same_type(self.writer.definition(old), self.reader.definition(new))
    }

    pub(super) fn by_kind(&mut self, old: &'s Shape, new: &'s Shape, place: &Place) -> Option<Step> {
        let mut inner = |old, new| self.step(old, new, place).map(Box::new);
        Some(match (old, new) {
            (Shape::Option(old), Shape::Option(new)) => Step::Option(inner(old, new)?),
            (_, Shape::Option(new)) => Step::WrapInSome(inner(old, new)?),
            (Shape::Seq(old) | Shape::Set(old), Shape::Seq(new)) => Step::Counted(inner(old, new)?),
            (Shape::Set(old), Shape::Set(new)) => Step::Counted(inner(old, new)?),
            (Shape::Map(old_key, old), Shape::Map(new_key, new)) => {
                let key = inner(old_key, new_key)?;
                let value = inner(old, new)?;
                self.map_keys.push((key.named(), place.clone()));
                Step::Counted(Box::new(Step::All(vec![*key, *value])))
            }
            (Shape::Array(old, length), Shape::Seq(new)) => {
                Step::Repeat { item: inner(old, new)?, length: *length, count: Count::Inserted }
            }
            (Shape::Array(old, length), Shape::Array(new, same)) if length == same => {
                Step::Repeat { item: inner(old, new)?, length: *length, count: Count::Absent }
            }
            (Shape::Tuple(old), Shape::Tuple(new)) if old.len() == new.len() => Step::All(
                old.iter().zip(new).map(|(old, new)| inner(old, new).map(|step| *step)).collect::<Option<_>>()?,
            ),
            (Shape::Named(old), Shape::Named(new)) => {
                let old = self.writer.definition(old);
                let new = self.reader.definition(new);
                if !is_same_type(old, new) || self.pairs.len() > MAX_PAIRS {
                    return None;
                }
                // No message and no lock file has the name of a migration's former type.
                let name = if self.selection.is_former(self.reader) { &old.name } else { &new.name };
                let place = if new.is_user_type { self.place(&old.name, name) } else { place.clone() };
                self.pair(old, Some((new, place)))
            }
            _ if old == new || (old, new) == (&Shape::Char, &Shape::Text) => self.pass(old),
            // These keep their bytes, which a reader can then borrow.
            (Shape::NonZero(byte @ Int { bits: 8, .. }), Shape::Int(same)) if byte == same => Step::Bytes(1),
            // A varint of the same sign has the same bytes at any width.
            (Shape::Int(narrow), Shape::Int(wide))
                if narrow.bits > 8 && narrow.signed == wide.signed && wide.holds(*narrow) =>
            {
                Step::Varint
            }
            _ if widens(old, new) => Step::Number { from: old.clone(), to: new.clone() },
            _ if self.age == Age::Older => self.narrowing(old, new, place)?,
            _ => return None,
        })
    }

    /// Undoes a widening, for the values that allow it.
    fn narrowing(&mut self, old: &'s Shape, new: &'s Shape, place: &Place) -> Option<Step> {
        self.is_narrowed = true;
        Some(match (old, new) {
            (Shape::Option(old), _) => Step::Unwrap(Box::new(self.step(old, new, place)?)),
            (Shape::Seq(old), Shape::Array(new, length)) => {
                Step::Repeat { item: Box::new(self.step(old, new, place)?), length: *length, count: Count::Removed }
            }
            (Shape::Text, Shape::Char) => Step::OneCharacter,
            _ if widens(new, old) => Step::Number { from: old.clone(), to: new.clone() },
            _ => return None,
        })
    }
}

/// Whether every number of `old` is exactly one of `new`.
fn widens(old: &Shape, new: &Shape) -> bool {
    match (old, new) {
        (Shape::Int(old) | Shape::Fixed(old) | Shape::NonZero(old), Shape::Int(new) | Shape::Fixed(new))
        | (Shape::NonZero(old), Shape::NonZero(new)) => new.holds(*old),
        (Shape::Int(old) | Shape::Fixed(old) | Shape::NonZero(old), Shape::F32) => old.bits <= 16,
        (Shape::Int(old) | Shape::Fixed(old) | Shape::NonZero(old), Shape::F64) => old.bits <= 32,
        (Shape::F32, Shape::F64) => true,
        _ => false,
    }
}
