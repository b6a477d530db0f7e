//! `rust_decimal`'s number. Its text keeps the scale, so `1.50` stays `1.50`.

use super::form::{Form, OUT_OF_RANGE, Parsed, TextForm, WRONG_FORM, quoted};
use crate::numbers::{Digits, IntegerError};

pub(super) const NAME: &str = "rust_decimal.Decimal";

const MAX_SCALE: u8 = 28;
const MAX_MANTISSA: u128 = (1 << 96) - 1;

/// The mantissa and the scale.
type Decimal = (i128, u8);

pub(super) const FORMS: &[&dyn TextForm] = &[&Form::<Decimal> {
    definition: "struct rust_decimal.Decimal { mantissa: i128, scale: u8 }",
    example: "12.50",
    is_valid: |&number| {
        let (mantissa, scale) = without_zeros(number, MAX_SCALE);
        scale <= MAX_SCALE && mantissa.unsigned_abs() <= MAX_MANTISSA && number.1 <= MAX_SCALE + MOST_DROPPED
    },
    print: |&number, out| print(without_zeros(number, MAX_SCALE), out),
    parse,
    canonical: Some(|number| without_zeros(number, 0)),
}];

/// A reader brings a larger scale down by one division, and an `i128` has no larger power of ten.
const MOST_DROPPED: u8 = 38;

/// The same number with fewer places, down to `least`.
fn without_zeros((mut mantissa, mut scale): Decimal, least: u8) -> Decimal {
    while scale > least && mantissa % 10 == 0 {
        (mantissa, scale) = (mantissa / 10, scale - 1);
    }
    (mantissa, scale)
}

fn print((mantissa, scale): Decimal, out: &mut String) -> Option<()> {
    let unit = 10u128.pow(scale.into());
    let places = usize::from(scale);
    let whole = mantissa.unsigned_abs() / unit;
    let fraction = mantissa.unsigned_abs() % unit;
    let sign = if mantissa < 0 { "-" } else { "" };
    match scale {
        0 => quoted(mantissa, out),
        _ => quoted(format_args!("{sign}{whole}.{fraction:0places$}"), out),
    }
}

/// Keeps as many of the final zeros as fit.
fn parse(text: &str) -> Parsed<Decimal> {
    let digits = Digits::parse(text).ok_or(WRONG_FORM)?;
    for scale in (0..=digits.scale().clamp(0, MAX_SCALE.into())).rev() {
        match digits.magnitude(scale) {
            Ok(magnitude @ ..=MAX_MANTISSA) => {
                return Ok((if digits.is_negative { -(magnitude as i128) } else { magnitude as i128 }, scale as u8));
            }
            Err(IntegerError::Fraction) => return Err("it has more than the 28 digits that a decimal keeps"),
            Ok(_) | Err(IntegerError::TooLarge) => {}
        }
    }
    Err(OUT_OF_RANGE)
}
