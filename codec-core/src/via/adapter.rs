//! The conversion of one type, and what the derive calls for a whole field.

use crate::codec::{DecodeOwned, Describer, read_converted, write_converted};
use crate::error::Cause;
use crate::schema::Shape;
use crate::wire::{Source, Writer};
use crate::{Codec, Decode, Result};

/// Sends a `T` as a stand-in. Select it with `#[codec(via = ..)]`.
///
/// ```
/// # use tuplewire_core as tuplewire;
/// use std::time::Duration;
/// use tuplewire::{Error, Result, via::Adapter};
///
/// struct Seconds;
///
/// impl Adapter<Duration> for Seconds {
///     type StandIn = u64;
///
///     fn to_stand_in(span: &Duration) -> Result<u64> {
///         match span.subsec_nanos() {
///             0 => Ok(span.as_secs()),
///             _ => Err(Error::custom("only whole seconds can be sent")),
///         }
///     }
///
///     fn from_stand_in(seconds: u64) -> Result<Duration> {
///         Ok(Duration::from_secs(seconds))
///     }
/// }
/// ```
pub trait Adapter<T> {
    /// What travels. The schema has this type, and nothing of `T` or of the adapter.
    type StandIn: DecodeOwned;

    /// Converts a value that is being sent.
    ///
    /// # Errors
    /// An [`Error::custom`](crate::Error::custom) if no stand-in gives this value back. The field's path is added.
    fn to_stand_in(value: &T) -> Result<Self::StandIn>;

    /// Converts a stand-in that has arrived.
    ///
    /// # Errors
    /// An [`Error::custom`](crate::Error::custom) if it stands for no `T`. The field's path is added.
    fn from_stand_in(stand_in: Self::StandIn) -> Result<T>;

    #[doc(hidden)]
    const IS_EMPTY: bool = <Self::StandIn as Codec>::EMPTY;

    #[doc(hidden)]
    fn describe_adapted(describer: &mut Describer<'_>) -> Shape
    where
        Self: Sized,
        T: 'static,
    {
        describer.converted::<T, Self, Self::StandIn>(
            |value, out| Self::write_adapted(value, out),
            |input| Self::read_adapted(input),
        )
    }

    #[doc(hidden)]
    #[inline]
    fn write_adapted(value: &T, out: &mut Writer<'_>) -> Result<()>
    where
        Self: Sized,
    {
        write_converted::<T, Self>(out, |out| {
            Self::to_stand_in(value).map_err(|error| error.caused_by(Cause::Refused))?.write_wire(out)
        })
    }

    #[doc(hidden)]
    #[inline]
    fn read_adapted(input: &mut Source<'_, '_>) -> Result<T>
    where
        Self: Sized,
    {
        read_converted::<T, Self>(input, |input| Self::StandIn::read(input).map(Self::from_stand_in))
    }
}

/// An [`Adapter`], or a container of them that mirrors `T`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an adapter for `{T}`",
    note = "the adapter mirrors the field's shape: an `Option<Url>` takes `via = Option<Text>`",
    note = "`Text` needs `Display` and `FromStr`, and `As<U>` needs `Clone`, `TryInto<U>` and `TryFrom<U>`; their errors need `Display`"
)]
pub trait Via<T> {
    /// Whether a value takes no bytes.
    const EMPTY: bool = false;

    /// The shape of the stand-in.
    fn describe(describer: &mut Describer<'_>) -> Shape;

    /// Writes a value.
    fn write(value: &T, out: &mut Writer<'_>) -> Result<()>;

    /// Reads a value.
    fn read(input: &mut Source<'_, '_>) -> Result<T>;
}

#[diagnostic::do_not_recommend]
impl<T: 'static, A: Adapter<T>> Via<T> for A {
    const EMPTY: bool = A::IS_EMPTY;

    fn describe(describer: &mut Describer<'_>) -> Shape {
        A::describe_adapted(describer)
    }

    #[inline]
    fn write(value: &T, out: &mut Writer<'_>) -> Result<()> {
        A::write_adapted(value, out)
    }

    #[inline]
    fn read(input: &mut Source<'_, '_>) -> Result<T> {
        A::read_adapted(input)
    }
}
