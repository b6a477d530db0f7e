//! `#[codec(fixed)]`: integers at their full width.

use super::numbers::int_of;
use crate::Result;
use crate::schema::{Int, Shape};
use crate::wire::{Plain, Source, Writer};

/// A type that `#[codec(fixed)]` applies to.
#[diagnostic::on_unimplemented(
    message = "`#[codec(fixed)]` does not apply to `{Self}`",
    label = "remove `fixed` from the field of this type",
    note = "it applies to integers of 16 to 128 bits, to a `Vec`, boxed slice or array of them, and to an `Option` of any of those"
)]
pub trait FixedWidth: Sized {
    /// Whether a value takes no bytes.
    const EMPTY: bool = false;

    /// Its shape.
    fn describe() -> Shape;

    /// Writes it.
    fn write_wire(&self, out: &mut Writer<'_>) -> Result<()>;

    /// Reads it.
    fn read(input: &mut Source<'_, '_>) -> Result<Self>;
}

macro_rules! fixed_width {
    ($($int:ty)*) => {$(
        impl FixedWidth for $int {
            fn describe() -> Shape {
                Shape::Fixed(int_of!($int))
            }

            #[inline(always)]
            fn write_wire(&self, out: &mut Writer<'_>) -> Result<()> {
                out.array(self.to_le_bytes())
            }

            #[inline(always)]
            fn read(input: &mut Source<'_, '_>) -> Result<Self> {
                input.array().map(Self::from_le_bytes)
            }
        }
    )*};
}
fixed_width!(u16 u32 u64 u128 i16 i32 i64 i128);

macro_rules! fixed_width_slices {
    ($($owner:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: FixedWidth + Plain + crate::Codec> FixedWidth for $owner {
            fn describe() -> Shape {
                Shape::Seq(Box::new(<T as FixedWidth>::describe()))
            }

            #[inline(always)]
            fn write_wire(&self, out: &mut Writer<'_>) -> Result<()> {
                out.count::<T>(self.len())?;
                out.plain(self)
            }

            #[inline(always)]
            fn read(input: &mut Source<'_, '_>) -> Result<Self> {
                let count = input.count::<T>()?;
                let mut numbers = Vec::new();
                input.plain(count, &mut numbers)?;
                Ok(numbers.into())
            }
        }
    )*};
}
fixed_width_slices!(Vec<T>, Box<[T]>);

#[diagnostic::do_not_recommend]
impl<T: FixedWidth + Plain + Default, const N: usize> FixedWidth for [T; N] {
    const EMPTY: bool = N == 0;

    fn describe() -> Shape {
        Shape::Array(Box::new(T::describe()), N)
    }

    #[inline(always)]
    fn write_wire(&self, out: &mut Writer<'_>) -> Result<()> {
        out.plain(self)
    }

    #[inline]
    fn read(input: &mut Source<'_, '_>) -> Result<Self> {
        let mut numbers = [T::default(); N];
        for (index, number) in numbers.iter_mut().enumerate() {
            *number = T::read(input).map_err(|error| error.within_item(index))?;
        }
        Ok(numbers)
    }
}

impl<T: FixedWidth> FixedWidth for Option<T> {
    fn describe() -> Shape {
        Shape::Option(Box::new(T::describe()))
    }

    #[inline]
    fn write_wire(&self, out: &mut Writer<'_>) -> Result<()> {
        out.byte(self.is_some().into())?;
        self.as_ref().map_or(Ok(()), |value| value.write_wire(out))
    }

    #[inline]
    fn read(input: &mut Source<'_, '_>) -> Result<Self> {
        input.flag("an option's tag")?.then(|| T::read(input)).transpose()
    }
}
