//! Decodes lists, sets and maps.

use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PySet};
use tuplewire_core::internal::by_schema::placed;
use tuplewire_core::internal::{ensure_stack, read_varint};
use tuplewire_core::{Error, ErrorKind, Result};

use super::{Decoder, Object, truncated};
use crate::error::{Passed, invalid};
use crate::keys::Keys;
use crate::program::{Collection, Cost, Node};
use crate::raw;

impl<'py> Decoder<'_, 'py> {
    pub(super) fn list(&mut self, list: &Collection) -> Result<Object<'py>> {
        let count = self.count(list)?;
        raw::list(self.py, count, |index| self.value(&list.item).map_err(|error| within(error, index)))
    }

    pub(super) fn set(&mut self, set: &Collection) -> Result<Object<'py>> {
        let mut keys = (!set.has_same_equality).then(Keys::default);
        let mut items = Vec::new();
        let hashed = PySet::empty(self.py).passed()?;
        for index in 0..self.count(set)? {
            let at = self.rest;
            let before = items.len() + hashed.len();
            match self.key(&set.item, &mut keys).map_err(|error| within(error, index))? {
                (item, true) if set.is_hashable => hashed.add(item).passed()?,
                (item, true) => items.push(item),
                (_, false) => {}
            }
            // A set loses no more by merging two items than the lossy change has already counted.
            if items.len() + hashed.len() == before && !self.is_lossy {
                return Err(within(self.repeated_key(at), index));
            }
        }
        if set.is_hashable { Ok(hashed.into_any()) } else { PyList::new(self.py, items).passed().map(Bound::into_any) }
    }

    pub(super) fn map(&mut self, map: &Collection, value: &Node) -> Result<Object<'py>> {
        let count = self.count(map)?;
        let mut keys = (!map.has_same_equality).then(Keys::default);
        if !map.is_hashable {
            return raw::list(self.py, count, |index| {
                let pair = self.entry(map, value, &mut keys).map_err(|error| within(error, index))?;
                pair.into_pyobject(self.py).passed().map(Bound::into_any)
            });
        }
        let dict = PyDict::new(self.py);
        for index in 0..count {
            let at = self.rest;
            let (key, value) = self.entry(map, value, &mut keys).map_err(|error| within(error, index))?;
            dict.set_item(key, value).passed()?;
            if dict.len() == index {
                return Err(within(self.repeated_key(at), index));
            }
        }
        Ok(dict.into_any())
    }

    #[inline(always)]
    fn entry(&mut self, map: &Collection, value: &Node, keys: &mut Option<Keys>) -> Result<(Object<'py>, Object<'py>)> {
        let at = self.rest;
        let ((key, is_new), value) = (self.key(&map.item, keys)?, self.value(value)?);
        if is_new { Ok((key, value)) } else { Err(self.repeated_key(at)) }
    }

    /// The key, and whether it is new to `keys`.
    #[inline(always)]
    fn key(&mut self, node: &Node, keys: &mut Option<Keys>) -> Result<(Object<'py>, bool)> {
        let at = self.rest;
        let key = self.value(node)?;
        Ok((key, keys.as_mut().map_or(Ok(true), |keys| keys.add(self.program, node, at))?))
    }

    /// It is refused if the input or the limits cannot cover it.
    #[inline(always)]
    fn count(&mut self, collection: &Collection) -> Result<usize> {
        ensure_stack(0)?;
        let count = match collection.length {
            Some(length) => length,
            None => match usize::try_from(read_varint(&mut self.rest)?).unwrap_or(usize::MAX) {
                count if count > self.rest.len() && collection.cost != Cost::Empty => {
                    return Err(truncated(self.rest, count));
                }
                count => count,
            },
        };
        self.budget.charge(count, collection.cost as usize).map(|()| count)
    }

    #[cold]
    fn repeated_key(&self, at: &[u8]) -> Error {
        let merged = "two keys of the map are equal here, as this version lacks what told them apart; \
                      read the message with a version whose key has all the writer's fields and variants";
        placed(
            if self.is_lossy {
                Error::new(ErrorKind::Incompatible, merged)
            } else {
                invalid("the same key occurs twice")
            },
            at,
        )
    }
}

#[cold]
fn within(error: Error, index: usize) -> Error {
    error.within(format!("[{index}]"))
}
