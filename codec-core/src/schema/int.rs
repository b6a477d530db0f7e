//! Integers whose type is known only at run time. Signed ones travel sign-extended in a `u128`.

use super::{Int, Shape};
use crate::Result;
use crate::wire::{Source, Writer, invalid, varint};

/// The integer type of a shape, and whether it is written at its full width.
#[inline]
fn layout(shape: &Shape) -> (Int, bool) {
    match *shape {
        Shape::Fixed(int) => (int, true),
        Shape::Int(int) | Shape::NonZero(int) => (int, int.bits == 8),
        _ => unreachable!("`{shape}` is not an integer"),
    }
}

impl Source<'_, '_> {
    #[inline]
    pub(crate) fn int(&mut self, shape: &Shape) -> Result<u128> {
        let at = self.rest;
        let (Int { bits, signed }, full_width) = layout(shape);
        let value = if full_width {
            let raw = self.take(bits as usize / 8)?.iter().rev().fold(0, |value, &byte| value << 8 | u128::from(byte));
            if signed { ((raw as i128) << (128 - bits) >> (128 - bits)) as u128 } else { raw }
        } else {
            let raw = match bits {
                16 => self.varint::<16>()?.into(),
                32 => self.varint::<32>()?.into(),
                64 => self.varint::<64>()?.into(),
                _ => self.wide_varint(bits)?,
            };
            if signed { varint::unzigzag(raw) as u128 } else { raw }
        };
        if value == 0 && matches!(shape, Shape::NonZero(_)) {
            return Err(invalid(at, "not a valid non-zero number"));
        }
        Ok(value)
    }
}

impl Writer<'_> {
    #[inline]
    pub(crate) fn int(&mut self, shape: &Shape, value: u128) -> Result<()> {
        let (Int { bits, signed }, full_width) = layout(shape);
        if full_width {
            return self.raw(&value.to_le_bytes()[..bits as usize / 8]);
        }
        let raw = if signed { varint::zigzag(value as i128) } else { value };
        match u64::try_from(raw) {
            Ok(narrow) => self.varint(narrow),
            Err(_) => self.wide_varint(raw),
        }
    }
}
