//! Numbers from and to their digits, with no detour through another type.

use std::fmt::{Display, Write};
use std::str::FromStr;

use tuplewire_core::Result;
use tuplewire_core::internal::Int;

use crate::syntax::{Kind, Node, number_length};

/// A JSON number, taken apart.
pub(crate) struct Digits<'t> {
    pub is_negative: bool,
    whole: &'t str,
    fraction: &'t str,
    exponent: i64,
}

/// Why a number is no `u128`.
#[derive(PartialEq)]
pub(crate) enum IntegerError {
    Fraction,
    TooLarge,
}

impl<'t> Digits<'t> {
    pub fn parse(text: &'t str) -> Option<Self> {
        number_length(text.as_bytes()).filter(|length| *length == text.len())?;
        let (mantissa, exponent) = text.trim_start_matches('-').split_once(['e', 'E']).unzip();
        let mantissa = mantissa.unwrap_or(text.trim_start_matches('-'));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        // This bound exceeds the length of any text, and is small enough that sums do not overflow.
        let saturated = |text: &str| if text.starts_with('-') { -1 << 40 } else { 1 << 40 };
        let exponent = exponent.map_or(0, |text| text.parse::<i32>().map_or_else(|_| saturated(text), i64::from));
        Some(Self { is_negative: text.starts_with('-'), whole, fraction, exponent })
    }

    /// How many places it has after the point.
    pub fn scale(&self) -> i64 {
        self.fraction.len() as i64 - self.exponent
    }

    fn all(&self) -> impl Iterator<Item = u8> {
        self.whole.bytes().chain(self.fraction.bytes()).map(|digit| digit - b'0')
    }

    fn is_zero(&self) -> bool {
        self.all().all(|digit| digit == 0)
    }

    /// Its magnitude times ten to the power of `scale`.
    pub fn magnitude(&self, scale: i64) -> Result<u128, IntegerError> {
        let zeros = scale - self.scale();
        let kept = usize::try_from((self.whole.len() + self.fraction.len()) as i64 + zeros.min(0)).unwrap_or(0);
        if self.all().skip(kept).any(|digit| digit != 0) {
            return Err(IntegerError::Fraction);
        }
        let value = self.all().take(kept).try_fold(0u128, |sum, digit| sum.checked_mul(10)?.checked_add(digit.into()));
        let shifted = |value: u128| match value {
            0 => Some(0),
            _ => value.checked_mul(10u128.checked_pow(zeros.max(0).try_into().ok()?)?),
        };
        value.and_then(shifted).ok_or(IntegerError::TooLarge)
    }
}

/// Whether a number is spelled with neither a point nor an exponent.
pub(crate) fn is_plain(number: &str) -> bool {
    !number.contains(['.', 'e', 'E'])
}

/// An integer, sign-extended. It may be in a string, as a key must be, and as JavaScript needs large ones to be.
pub(crate) fn read_int(node: Node<'_>, int: Int) -> Result<u128> {
    let most = u128::MAX >> (128 - int.bits + u32::from(int.signed));
    if let Ok(small) = node.spelling().parse::<u64>()
        && u128::from(small) <= most
    {
        return Ok(small.into());
    }
    let text = if node.kind() == Kind::String { node.string()? } else { node.spelling().into() };
    let digits = Digits::parse(&text).ok_or_else(|| node.unexpected(format_args!("an integer (`{int}`)")))?;
    let most_negative = if int.signed { most + 1 } else { 0 };
    match digits.magnitude(0) {
        Ok(magnitude) if digits.is_negative && magnitude <= most_negative => Ok(magnitude.wrapping_neg()),
        Ok(magnitude) if !digits.is_negative && magnitude <= most => Ok(magnitude),
        Err(IntegerError::Fraction) => {
            Err(node.invalid(format_args!("{} has a fraction, which `{int}` cannot hold; round it", node.summary())))
        }
        _ => Err(node.invalid(format_args!(
            "{} does not fit `{int}`; give a number from {} to {most}",
            node.summary(),
            most_negative.wrapping_neg() as i128,
        ))),
    }
}

/// `f32` or `f64`.
pub(crate) trait Float: Copy + Display + FromStr + Into<f64> + zmij::Float {
    const NAME: &str;
    /// The NaN that needs no digits.
    const USUAL_NAN: u64;
    /// Every integer with no more digits is exact.
    const EXACT_DIGITS: usize;

    fn bits(self) -> u64;
    fn with_bits(bits: u64) -> Option<Self>;
}

impl Float for f32 {
    const NAME: &str = "f32";
    const USUAL_NAN: u64 = 0x7fc0_0000;
    const EXACT_DIGITS: usize = 7;

    fn bits(self) -> u64 {
        self.to_bits().into()
    }

    fn with_bits(bits: u64) -> Option<Self> {
        bits.try_into().ok().map(Self::from_bits)
    }
}

impl Float for f64 {
    const NAME: &str = "f64";
    const USUAL_NAN: u64 = 0x7ff8_0000_0000_0000;
    const EXACT_DIGITS: usize = 15;

    fn bits(self) -> u64 {
        self.to_bits()
    }

    fn with_bits(bits: u64) -> Option<Self> {
        Some(Self::from_bits(bits))
    }
}

pub(crate) fn print_float<F: Float>(value: F, out: &mut String) {
    match value.into() {
        f64::INFINITY => out.push_str("\"Infinity\""),
        f64::NEG_INFINITY => out.push_str("\"-Infinity\""),
        wide if wide.is_finite() => out.push_str(zmij::Buffer::new().format_finite(value)),
        _ if value.bits() == F::USUAL_NAN => out.push_str("\"NaN\""),
        _ => _ = write!(out, "\"NaN:{:#x}\"", value.bits()),
    }
}

pub(crate) fn read_float<F: Float>(node: Node<'_>) -> Result<F> {
    let unexpected =
        || node.unexpected(format_args!("a number (`{}`), \"NaN\", \"Infinity\" or \"-Infinity\"", F::NAME));
    match node.kind() {
        Kind::Number => nearest_float(node, node.spelling()),
        Kind::String => match &*node.string()? {
            "NaN" => F::with_bits(F::USUAL_NAN),
            infinity @ ("Infinity" | "-Infinity") => infinity.parse().ok(),
            number if node.is_key() && Digits::parse(number).is_some() => Some(nearest_float(node, number)?),
            other => {
                let bits = other.strip_prefix("NaN:0x").and_then(|digits| u64::from_str_radix(digits, 16).ok());
                bits.and_then(F::with_bits).filter(|value| (*value).into().is_nan())
            }
        }
        .ok_or_else(unexpected),
        _ => Err(unexpected()),
    }
}

/// A fraction is rounded, as nearly every one must be. An integer is not, and nothing becomes zero or infinite.
fn nearest_float<F: Float>(node: Node<'_>, number: &str) -> Result<F> {
    let refusal = |why: &str| node.invalid(format_args!("{} {}", node.summary(), why.replace("{}", F::NAME)));
    let value: F = number.parse().map_err(|_| node.unexpected("a number"))?;
    let wide: f64 = value.into();
    if wide.is_infinite() {
        return Err(refusal("is too large for `{}`; give a smaller number"));
    }
    if wide == 0.0 && !Digits::parse(number).is_some_and(|digits| digits.is_zero()) {
        return Err(refusal("is too close to zero for `{}`; write 0"));
    }
    // JavaScript prints a large float as its shortest digits and then zeros, and Python's `int` as all its digits.
    if number.len() > F::EXACT_DIGITS
        && is_plain(number)
        && number != value.to_string()
        && number != format!("{wide:.0}")
    {
        return Err(refusal("is an integer that `{}` cannot hold exactly; add `.0` to have it rounded"));
    }
    Ok(value)
}
