//! Matches the keys of an object with the names that it may have.

use tuplewire_core::internal::Field;
use tuplewire_core::{Error, Result};

use crate::strings::nearest_to;
use crate::syntax::{Kind, Node};

/// The value of each name in an object that has no other keys.
pub(crate) fn members_named<'d, const N: usize>(
    node: Node<'d>,
    names: [&str; N],
    expected: &str,
) -> Result<[Option<Node<'d>>; N]> {
    let mut values = [None; N];
    for (key, value) in node.expect(Kind::Object, expected)?.members() {
        let name = key.string()?;
        let Some(index) = names.iter().position(|known| *known == name) else {
            return Err(key.invalid(format_args!("expected {expected}, found the key {}", key.summary())));
        };
        if values[index].replace(value).is_some() {
            return Err(repeated(key));
        }
    }
    Ok(values)
}

/// Whether the object has each field once and in order, as a printed one has.
pub(super) fn is_in_order(node: Node<'_>, fields: &[Field]) -> bool {
    let mut keys = node.members().map(|(key, _)| key);
    let is_next = |field: &Field| keys.next().is_some_and(|key| key.string().is_ok_and(|name| name == field.name));
    fields.iter().all(is_next) && keys.next().is_none()
}

/// The value of each field in an object that has no other keys.
pub(super) fn by_field<'d>(node: Node<'d>, fields: &[Field]) -> Result<Vec<Option<Node<'d>>>> {
    let positions: foldhash::HashMap<&str, usize> = fields.iter().map(|field| &*field.name).zip(0..).collect();
    let mut values = vec![None; fields.len()];
    for (key, value) in node.members() {
        let name = key.string()?;
        let Some(index) = positions.get(&*name) else {
            let nearest = nearest_to(&name, fields.iter().map(|field| &*field.name));
            return Err(key.invalid(format_args!(
                "there is no field {}; remove it, or correct its name (the nearest: {nearest})",
                key.summary()
            )));
        };
        if values[*index].replace(value).is_some() {
            return Err(repeated(key));
        }
    }
    Ok(values)
}

#[cold]
fn repeated(key: Node<'_>) -> Error {
    key.invalid(format_args!("{} occurs twice; remove one", key.summary()))
}
