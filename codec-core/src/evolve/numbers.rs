//! Moves a number from one type to another that has exactly that number.

use crate::schema::{Int, Shape};
use crate::wire::{Source, Writer};
use crate::{Error, ErrorKind, Result};

#[derive(Clone, Copy)]
pub(super) enum Number {
    Unsigned(u128),
    Negative(i128),
    Float(f64),
}

impl Number {
    #[inline]
    pub fn read(input: &mut Source<'_, '_>, shape: &Shape) -> Result<Self> {
        Ok(match shape {
            Shape::F32 => Self::Float(f32::from_le_bytes(input.array()?).into()),
            Shape::F64 => Self::Float(f64::from_le_bytes(input.array()?)),
            _ => match input.int(shape)? {
                bits if integer(shape).signed && bits.cast_signed() < 0 => Self::Negative(bits.cast_signed()),
                bits => Self::Unsigned(bits),
            },
        })
    }

    #[inline]
    pub fn write(self, out: &mut Writer<'_>, shape: &Shape) -> Result<()> {
        // The rules turn an integer type into a float type only if that holds all its values exactly.
        let float = || match self {
            Self::Unsigned(value) => value as u64 as f64,
            Self::Negative(value) => value as i64 as f64,
            Self::Float(value) => value,
        };
        match shape {
            Shape::F64 => out.block(&float().to_le_bytes()),
            Shape::F32 if float().is_nan() || f64::from(float() as f32) == float() => {
                out.block(&(float() as f32).to_le_bytes())
            }
            Shape::F32 => Err(self.refusal(shape)),
            _ => out.int(shape, self.as_integer(shape).ok_or_else(|| self.refusal(shape))?),
        }
    }

    #[inline]
    fn as_integer(self, shape: &Shape) -> Option<u128> {
        let Int { bits, signed } = integer(shape);
        match self {
            Self::Unsigned(0) if matches!(shape, Shape::NonZero(_)) => None,
            Self::Unsigned(value) => (value <= u128::MAX >> (128 - bits + u32::from(signed))).then_some(value),
            Self::Negative(value) => (signed && value >= i128::MIN >> (128 - bits)).then_some(value.cast_unsigned()),
            // Compare the bits, so that -0.0 does not pass for the integer 0.
            Self::Float(value) => match value as i64 {
                whole if (whole as f64).to_bits() != value.to_bits() => None,
                whole @ 0.. => Self::Unsigned(whole.unsigned_abs().into()).as_integer(shape),
                whole => Self::Negative(whole.into()).as_integer(shape),
            },
        }
    }

    #[cold]
    fn refusal(self, shape: &Shape) -> Error {
        let number = match self {
            Self::Unsigned(value) => value.to_string(),
            Self::Negative(value) => value.to_string(),
            Self::Float(value) => format!("{value:?}"),
        };
        not_in_older_type(&format!("`{number}`"), &format!("`{shape}`"))
    }
}

fn integer(shape: &Shape) -> Int {
    match shape {
        Shape::Int(int) | Shape::Fixed(int) | Shape::NonZero(int) => *int,
        _ => unreachable!("`{shape}` is not an integer"),
    }
}

#[cold]
pub(super) fn not_in_older_type(value: &str, older_type: &str) -> Error {
    let message = format!("a newer version wrote {value}, and this one has {older_type} there; upgrade the reader");
    Error::new(ErrorKind::Incompatible, message)
}
