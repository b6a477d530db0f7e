//! Encodes lists, sets and maps. Each is copied first, since Python code may change it while its items are written.

use pyo3::prelude::*;
use pyo3::types::{PyDict, PyFrozenSet, PyList, PyMapping, PySet, PyTuple};
use tuplewire_core::internal::by_schema::append;
use tuplewire_core::{Error, Result};

use super::{Encoder, Object, exactly};
use crate::error::{Passed, invalid, unexpected};
use crate::keys::Keys;
use crate::program::{Collection, Node};

impl<'py> Encoder<'_, 'py> {
    pub(super) fn list(&mut self, list: &Collection, value: &Object<'py>) -> Result<()> {
        let items = sequence(value).ok_or_else(|| unexpected(value, "a `list`"))?;
        self.count(list, items.len())?;
        items
            .iter()
            .enumerate()
            .try_for_each(|(index, item)| self.value(&list.item, &item).map_err(|error| within(error, index)))
    }

    /// A `set` has another order in each process, so its items are sorted by their bytes.
    pub(super) fn set(&mut self, set: &Collection, value: &Object<'py>) -> Result<()> {
        let is_unordered = value.is_instance_of::<PySet>() || value.is_instance_of::<PyFrozenSet>();
        let items: Vec<_> = match sequence(value) {
            Some(items) => items.iter().collect(),
            None if is_unordered => value.try_iter().and_then(Iterator::collect).passed()?,
            None => return Err(unexpected(value, "a `set` or a `list`")),
        };
        self.count(set, items.len())?;
        let start = self.out.len();
        let mut keys = Some(Keys::default());
        let mut ranges = Vec::new();
        for (index, item) in items.iter().enumerate() {
            let from = self.out.len();
            self.key(&set.item, item, &mut keys).map_err(|error| within(error, index))?;
            ranges.push(from - start..self.out.len() - start);
        }
        if is_unordered {
            let written = self.out.split_off(start);
            ranges.sort_unstable_by_key(|range| &written[range.clone()]);
            for range in ranges {
                self.out.extend_from_slice(&written[range]);
            }
        }
        Ok(())
    }

    pub(super) fn map(&mut self, map: &Collection, values: &Node, value: &Object<'py>) -> Result<()> {
        let (pairs, is_dict): (Vec<_>, _) = match (value.cast_exact::<PyDict>(), sequence(value)) {
            (Ok(dict), _) => (dict.iter().collect(), true),
            (_, Some(items)) => (pairs(&items)?, false),
            _ => {
                let mapping =
                    value.cast::<PyMapping>().map_err(|_| unexpected(value, "a `dict` or a list of pairs"))?;
                (pairs(&mapping.items().passed()?.to_tuple())?, false)
            }
        };
        self.count(map, pairs.len())?;
        // Other keys that differ for Python may have the same bytes, as a `datetime` and its `Instant` do.
        let mut keys = (!is_dict || !matches!(map.item, Node::Text | Node::Varint(_))).then(Keys::default);
        for (index, (key, value)) in pairs.iter().enumerate() {
            self.key(&map.item, key, &mut keys)
                .and_then(|()| self.value(values, value))
                .map_err(|error| within(error, index))?;
        }
        Ok(())
    }

    fn key(&mut self, node: &Node, key: &Object<'py>, keys: &mut Option<Keys>) -> Result<()> {
        let start = self.out.len();
        self.value(node, key)?;
        match keys.as_mut().map_or(Ok(true), |keys| keys.add(self.program, node, &self.out[start..]))? {
            true => Ok(()),
            false => Err(invalid("Rust takes this key for an earlier one; send only one")),
        }
    }

    fn count(&mut self, collection: &Collection, count: usize) -> Result<()> {
        self.budget.charge(count, collection.cost as usize)?;
        match collection.length {
            Some(length) => exactly(count, length),
            None => append(&mut self.out, &count),
        }
    }
}

/// The items of a `list` or a `tuple`.
pub(super) fn sequence<'py>(value: &Object<'py>) -> Option<Bound<'py, PyTuple>> {
    value.cast::<PyList>().map(|list| list.to_tuple()).or_else(|_| value.cast::<PyTuple>().cloned()).ok()
}

fn pairs<'py>(items: &Bound<'py, PyTuple>) -> Result<Vec<(Object<'py>, Object<'py>)>> {
    let pair = |(index, item): (usize, Object<'py>)| {
        let pair = sequence(&item).and_then(|parts| parts.extract().ok());
        pair.ok_or_else(|| within(unexpected(&item, "a pair of a key and a value"), index))
    };
    items.iter().enumerate().map(pair).collect()
}

#[cold]
fn within(error: Error, index: usize) -> Error {
    error.within(format!("[{index}]"))
}
