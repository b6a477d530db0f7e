//! What a source and a writer do with values that have a codec.

use super::{Codec, Decode};
use crate::Result;
use crate::limits::{Budget, EMPTY_ITEM_COST};
use crate::stack::ensure_stack;
use crate::wire::{Source, Writer, invalid, truncated};

impl<'de> Source<'de, '_> {
    #[inline(always)]
    pub(crate) fn item<T: Decode<'de>>(&mut self, index: usize) -> Result<T> {
        T::read(self).map_err(|error| error.within_item(index))
    }

    #[inline(always)]
    pub(crate) fn each_into<T: Decode<'de>>(&mut self, items: &mut [T]) -> Result<()> {
        for (index, item) in items.iter_mut().enumerate() {
            item.read_into(self).map_err(|error| error.within_item(index))?;
        }
        Ok(())
    }

    /// The length of a collection of `T`, refused if the input or the budget cannot cover it.
    #[inline(always)]
    pub(crate) fn count<T: Codec>(&mut self) -> Result<usize> {
        let count = self.length()?;
        if !T::EMPTY && count > self.rest.len() {
            return Err(truncated(self.rest, count));
        }
        self.budget.charge_items::<T>(count)?;
        Ok(count)
    }

    /// Reads a `T` and converts it, placing a refusal at the value's first byte.
    #[inline(always)]
    pub(crate) fn checked<T: Decode<'de>, U>(&mut self, what: &str, convert: impl FnOnce(T) -> Option<U>) -> Result<U> {
        let at = self.rest;
        convert(T::read(self)?).ok_or_else(|| invalid(at, format_args!("not a valid {what}")))
    }
}

impl<'r> Writer<'r> {
    /// Writes one value with its own codec, or with the registry's override for its type.
    ///
    /// # Errors
    /// If the value passes a [limit](crate::Limits), has no encoding, or its codec refuses it.
    #[inline]
    pub fn put<T: Codec + ?Sized>(&mut self, value: &T) -> Result<()> {
        let before = self.budget;
        value.write_wire(self).inspect_err(|_| self.budget.return_to(before))
    }

    /// The length of a collection of `T`, charged as the reader will charge it.
    #[inline(always)]
    pub(crate) fn count<T: Codec>(&mut self, count: usize) -> Result<()> {
        self.budget.charge_items::<T>(count)?;
        self.length(count)
    }

    #[inline(always)]
    pub(crate) fn each<T: Codec>(&mut self, items: impl IntoIterator<Item = T>) -> Result<()> {
        ensure_stack(0)?;
        for (index, item) in items.into_iter().enumerate() {
            item.write_wire(self).map_err(|error| error.within_item(index))?;
        }
        Ok(())
    }
}

impl Budget {
    #[inline(always)]
    fn charge_items<T: Codec>(&mut self, count: usize) -> Result<()> {
        self.charge(count, if T::EMPTY { size_of::<T>().max(EMPTY_ITEM_COST) } else { size_of::<T>() })
    }
}
