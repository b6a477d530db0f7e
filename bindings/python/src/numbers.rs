//! Numbers between Python and Rust. The sender refuses one that its Rust type lacks.

use pyo3::prelude::*;
use pyo3::types::{PyBool, PyFloat, PyInt};
use tuplewire_core::Result;
use tuplewire_core::internal::{Int, Shape};

use crate::error::{invalid, unexpected};

/// A NaN's payload is in the top bits of an `f64`'s, which has so many more.
const MORE_FRACTION_BITS: u32 = 29;
const FRACTION_OF_F32: u32 = (1 << 23) - 1;

/// The bits of a number that `int` has. A signed one is sign-extended.
#[inline]
pub fn integer(value: &Bound<'_, PyAny>, int: Int) -> Result<u128> {
    let highest = u128::MAX >> (128 - int.bits + u32::from(int.signed));
    let lowest = if int.signed { !highest as i128 } else { 0 };
    let within =
        |number: i128| (number >= lowest && (number < 0 || number as u128 <= highest)).then_some(number as u128);
    let bits = match value.extract::<i64>() {
        _ if value.is_instance_of::<PyBool>() => return Err(unexpected(value, "an `int`")),
        Ok(small) => within(small.into()),
        Err(_) if !value.hasattr("__index__").unwrap_or(false) => return Err(unexpected(value, "an `int`")),
        Err(_) if int.signed => value.extract().ok().and_then(within),
        Err(_) => value.extract().ok().filter(|number| *number <= highest),
    };
    bits.ok_or_else(|| {
        let number = value.extract::<i128>().map_or("the number".to_owned(), |number| number.to_string());
        invalid(format_args!("{number} does not fit `{int}`; give a number from {lowest} to {highest}"))
    })
}

pub fn int_of(shape: &Shape) -> Int {
    match shape {
        Shape::Int(int) | Shape::Fixed(int) | Shape::NonZero(int) => *int,
        _ => unreachable!("`{shape}` is not an integer"),
    }
}

/// An `int` will do if a float equals it.
pub fn double(value: &Bound<'_, PyAny>) -> Result<f64> {
    if let Ok(float) = value.cast::<PyFloat>() {
        return Ok(float.value());
    }
    if !value.is_instance_of::<PyInt>() || value.is_instance_of::<PyBool>() {
        return Err(unexpected(value, "a `float`"));
    }
    let exact = value.extract::<f64>().ok().filter(|float| value.eq(float).unwrap_or(false));
    exact.ok_or_else(|| invalid("no float equals this `int`; round it with `float(..)`"))
}

/// A float is rounded, since Python has no `f32` to make it of, unless it would become infinite or zero.
pub fn single(value: &Bound<'_, PyAny>) -> Result<f32> {
    let wide = double(value)?;
    let (bits, narrow) = (wide.to_bits(), wide as f32);
    let payload = (bits >> MORE_FRACTION_BITS) as u32 & FRACTION_OF_F32;
    if wide.is_nan() && payload != 0 {
        return Ok(f32::from_bits((bits >> 32) as u32 & 0xff80_0000 | payload));
    }
    let is_lost = narrow.is_infinite() != wide.is_infinite() || (narrow == 0.0) != (wide == 0.0);
    if is_lost || (value.is_instance_of::<PyInt>() && f64::from(narrow) != wide) {
        return Err(invalid(format_args!("{wide:?} does not fit `f32`; round it, or use an `f64` in Rust")));
    }
    Ok(narrow)
}

/// The processor's own conversion would change the bits of a signalling NaN.
#[inline]
pub fn widened(narrow: f32) -> f64 {
    if !narrow.is_nan() {
        return narrow.into();
    }
    let bits = narrow.to_bits();
    f64::from_bits(u64::from(bits >> 31) << 63 | 0x7ff << 52 | u64::from(bits & FRACTION_OF_F32) << MORE_FRACTION_BITS)
}
