//! `rust_decimal`'s number.

use rust_decimal::Decimal;

use crate::types::named::{struct_codec, unencodable};

const MAX_SCALE: u32 = 28;

/// The same number within the scale that `Decimal` supports, if only zeros have to go. `rescale` can pass that scale,
/// and printing such a value may panic, so none is handed to a reader.
fn within_scale(mantissa: i128, scale: u32) -> Option<(i128, u8)> {
    if scale <= MAX_SCALE {
        return Some((mantissa, scale as u8));
    }
    let divisor = 10i128.checked_pow(scale - MAX_SCALE)?;
    (mantissa % divisor == 0).then(|| (mantissa / divisor, MAX_SCALE as u8))
}

struct_codec! {
    Decimal as "rust_decimal.Decimal" { mantissa: i128, scale: u8 }
    split: |number| within_scale(number.mantissa(), number.scale()).ok_or_else(|| {
        unencodable("a `Decimal` with digits past the 28th place has no encoding; round it with `rescale(28)`")
    }),
    join: |mantissa, scale| {
        let (mantissa, scale) = within_scale(mantissa, scale.into())?;
        Self::try_from_i128_with_scale(mantissa, scale.into()).ok()
    },
    sample: |seed| Self::from_i128_with_scale(seed as i128 % (1 << 96), (seed % 29) as u32),
    canonical: |number| number.normalize(),
}
