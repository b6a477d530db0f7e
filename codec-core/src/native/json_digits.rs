//! The exact value of a JSON number. Under `serde_json`'s `arbitrary_precision`, one value has many spellings.

use serde_json::Number;

/// `significant` times ten to the power of `exponent`.
#[derive(Default, PartialEq)]
pub(super) struct Digits {
    is_negative: bool,
    /// It has no zero at either end, so it is empty for zero.
    significant: String,
    exponent: i64,
}

impl Digits {
    /// `None` if the exponent does not fit.
    pub fn of(number: &Number) -> Option<Self> {
        let text = number.to_string();
        let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((&text, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let all = [whole.trim_start_matches('-'), fraction].concat();
        let significant = all.trim_matches('0');
        if significant.is_empty() {
            return Some(Self::default());
        }
        let zeros_at_end = all.len() - all.trim_end_matches('0').len();
        Some(Self {
            is_negative: whole.starts_with('-'),
            significant: significant.to_owned(),
            exponent: exponent.parse::<i64>().ok()?.checked_add(zeros_at_end as i64 - fraction.len() as i64)?,
        })
    }

    /// The integer that it is, unless it is zero, has a fraction or is too large.
    pub fn integer(&self) -> Option<i128> {
        let factor = 10i128.checked_pow(self.exponent.try_into().ok()?)?;
        let size = self.significant.parse::<i128>().ok()?.checked_mul(factor)?;
        Some(if self.is_negative { -size } else { size })
    }
}
