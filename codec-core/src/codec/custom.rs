//! Hand-written codecs, and the frame that keeps their mistakes to themselves.

use std::any::{Any, type_name};
use std::fmt;

use super::{Decode, Describer, fallback_use};
use crate::error::Cause;
use crate::names::short_type_name;
use crate::schema::{Field, OpaqueHooks, OpaqueKind, SerdeTrace, Shape, downcast};
use crate::stack::{ensure_stack, with_room_for};
use crate::wire::{Source, Writer};
use crate::{Error, ErrorKind, Result};

/// A hand-written codec for `T`.
///
/// Put `#[tuplewire::codec(carries(..), omits(..))]` on the `impl`, so that a field added to `T`
/// is a compile error. Then select the codec with `#[codec(with = ..)]`,
/// [`register_with`](crate::RegistryBuilder::register_with) or a config file.
///
/// This example shows the two methods alone, without the attribute:
///
/// ```
/// # use tuplewire_core as tuplewire;
/// use tuplewire::{CodecFor, Reader, Registry, Result, Value, Writer};
///
/// #[derive(Debug, PartialEq)]
/// struct Point { x: i32, y: i32 }
///
/// struct PointCodec;
///
/// impl CodecFor<Point> for PointCodec {
///     fn encode(point: &Point, out: &mut Writer) -> Result<()> {
///         out.put(&point.x)?;
///         out.put(&point.y)
///     }
///
///     fn decode(input: &mut Reader) -> Result<Point> {
///         Ok(Point { x: input.get()?, y: input.get()? })
///     }
/// }
///
/// let registry = Registry::builder().register_with::<Point, PointCodec>().build()?;
/// let message = registry.encode_any(&Value::new(Point { x: 1, y: -2 }))?;
/// assert_eq!(registry.decode_any(&message)?.downcast_ref(), Some(&Point { x: 1, y: -2 }));
/// # Ok::<(), tuplewire::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a codec for `{T}`",
    note = "a hand-written codec needs `impl CodecFor<{T}> for {Self}`",
    note = "the serde fallback needs `Serialize` and `Deserialize` for `{T}`, and tuplewire's `fallback` feature"
)]
pub trait CodecFor<T> {
    /// Writes the value, usually by one [`Writer::put`] for each field.
    ///
    /// # Errors
    /// Those of `put`, or an [`Error::custom`].
    fn encode(value: &T, out: &mut Writer<'_>) -> Result<()>;

    /// Reads back exactly what [`encode`](Self::encode) wrote.
    ///
    /// # Errors
    /// Those of [`Reader::get`], or an [`Error::custom`].
    fn decode(input: &mut Reader<'_>) -> Result<T>;

    /// As `encode`, for a codec that proves its bytes by comparing values.
    #[doc(hidden)]
    #[inline(always)]
    fn encode_compared(value: &T, out: &mut Writer<'_>, _: Comparers<T>) -> Result<()> {
        Self::encode(value, out)
    }

    #[doc(hidden)]
    const OPAQUE_KIND: OpaqueKind = OpaqueKind::HandWritten { version: 1 };

    #[doc(hidden)]
    const NAME: Option<&'static str> = None;

    #[doc(hidden)]
    const OMITS: &'static [&'static str] = &[];

    /// The shape of `T`, if it has a derive that names it.
    #[doc(hidden)]
    fn subject(_: &mut Describer<'_>) -> Option<Shape> {
        None
    }

    #[doc(hidden)]
    fn carries(_: &mut Describer<'_>) -> Option<Vec<Field>> {
        None
    }

    #[doc(hidden)]
    fn assemble(_: &mut Source<'_, '_>) -> Option<Result<T>> {
        None
    }

    #[doc(hidden)]
    fn disassemble(_: &T, _: &mut Writer<'_>) -> Option<Result<()>> {
        None
    }

    #[doc(hidden)]
    fn serde_trace(_: &T) -> Option<SerdeTrace> {
        None
    }
}

/// A type's `PartialEq` and `Debug`, as far as the macro that names the type could see them.
pub struct Comparers<T> {
    /// Its `==`.
    pub equal: Option<fn(&T, &T) -> bool>,
    /// Its `{:?}`.
    pub debug: Option<fn(&T, &mut fmt::Formatter<'_>) -> fmt::Result>,
}

impl<T> Comparers<T> {
    /// For a type of which neither is known.
    pub const NONE: Self = Self { equal: None, debug: None };
}

impl<T> Clone for Comparers<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Comparers<T> {}

/// Where a hand-written codec gets its fields. It ends where the codec's own bytes end.
pub struct Reader<'a> {
    pub(crate) source: Source<'a, 'a>,
    version: u32,
}

impl<'a> Reader<'a> {
    /// Reads one value with its own codec, or with the registry's override for its type.
    ///
    /// # Errors
    /// If the next bytes are not a `T`, or pass a [limit](crate::Limits).
    #[inline]
    pub fn get<T: Decode<'a>>(&mut self) -> Result<T> {
        let before = self.source.budget;
        with_room_for::<T, _>(|| T::read(&mut self.source)).inspect_err(|_| self.source.budget.return_to(before))
    }

    /// The `version` that the codec had when these bytes were written: never above its own.
    pub fn version(&self) -> u32 {
        self.version
    }

    /// Whether all of the codec's bytes have been read.
    pub fn is_empty(&self) -> bool {
        self.source.rest.is_empty()
    }
}

impl fmt::Debug for Reader<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reader").field("left", &self.source.rest.len()).field("version", &self.version).finish()
    }
}

/// Writes `value` by the codec `C`, in its frame.
#[inline]
pub fn write_with<T: 'static, C: CodecFor<T>>(value: &T, out: &mut Writer<'_>) -> Result<()> {
    write_compared::<T, C>(value, out, Comparers::NONE)
}

/// As [`write_with`], with what the serde fallback compares values by.
#[inline]
pub fn write_compared<T: 'static, C: CodecFor<T>>(
    value: &T,
    out: &mut Writer<'_>,
    comparers: Comparers<T>,
) -> Result<()> {
    match C::OPAQUE_KIND {
        OpaqueKind::HandWritten { version } => out.varint(version.into())?,
        OpaqueKind::Fallback => fallback_use::writing::<T>(out.rules.policy)?,
    }
    out.budget.enter()?;
    ensure_stack(0)?;
    out.frame(|out| C::encode_compared(value, out, comparers))?;
    out.budget.leave();
    Ok(())
}

/// Reads a value by the codec `C`, which must use up its frame.
#[inline]
pub fn read_with<T: 'static, C: CodecFor<T>>(input: &mut Source<'_, '_>) -> Result<T> {
    let version = match C::OPAQUE_KIND {
        OpaqueKind::HandWritten { version: own } => {
            let at = input.rest;
            match input.varint::<32>()? as u32 {
                written if (1..=own).contains(&written) => written,
                written => return Err(unknown_version(&name_of::<T, C>(), written, own).at(at)),
            }
        }
        OpaqueKind::Fallback => fallback_use::reading::<T>(input.rules.policy).map(|()| 1)?,
    };
    let mut reader = Reader { source: Source::new(input.blob()?, input.rules), version };
    reader.source.budget = input.budget;
    reader.source.budget.enter()?;
    let value = with_room_for::<T, _>(|| C::decode(&mut reader))
        .map_err(|error| explain_truncation(error.at(reader.source.rest), &name_of::<T, C>()))?;
    if !reader.is_empty() {
        return Err(left_unread(&name_of::<T, C>(), reader.source.rest));
    }
    reader.source.budget.leave();
    input.budget = reader.source.budget;
    Ok(value)
}

#[cold]
fn name_of<T, C: CodecFor<T>>() -> String {
    C::NAME.map_or_else(|| short_type_name(type_name::<C>()), str::to_owned)
}

#[cold]
fn unknown_version(codec: &str, written: u32, own: u32) -> Error {
    let message =
        format!("`{codec}` reads versions 1 to {own}, and these bytes have version {written}; upgrade this reader");
    Error::new(ErrorKind::Incompatible, message)
}

#[cold]
fn explain_truncation(error: Error, codec: &str) -> Error {
    match error.kind() {
        ErrorKind::Truncated if error.cause() != Some(Cause::CodecReadTooMuch) => error
            .noting(format_args!("either `{codec}` reads more than it wrote, or the bytes are damaged"))
            .caused_by(Cause::CodecReadTooMuch),
        _ => error,
    }
}

#[cold]
fn left_unread(codec: &str, rest: &[u8]) -> Error {
    let message =
        format!("`{codec}` left {} of its bytes unread; its `decode` must read all that `encode` writes", rest.len());
    Error::new(ErrorKind::Custom, message).at(rest)
}

/// A codec with its types erased.
#[derive(Clone, Copy)]
pub(crate) struct Erased {
    pub name: fn() -> String,
    pub rust_name: &'static str,
    pub kind: OpaqueKind,
    pub subject: fn(&mut Describer<'_>) -> Option<Shape>,
    pub carries: fn(&mut Describer<'_>) -> Option<Vec<Field>>,
    pub omits: &'static [&'static str],
    pub hooks: OpaqueHooks,
}

impl Erased {
    pub fn of<T: 'static, C: CodecFor<T>>() -> Self {
        let hooks = OpaqueHooks {
            write: |value, out| write_with::<T, C>(downcast(value)?, out),
            read: |input| Ok(Box::new(read_with::<T, C>(input)?)),
            assemble: |input| Some(C::assemble(input)?.map(|value| Box::new(value) as Box<dyn Any>)),
            disassemble: |value, out| C::disassemble(value.downcast_ref()?, out),
            serde_trace: |value| C::serde_trace(value.downcast_ref()?),
        };
        Self {
            name: name_of::<T, C>,
            rust_name: type_name::<C>(),
            kind: C::OPAQUE_KIND,
            subject: C::subject,
            carries: C::carries,
            omits: C::OMITS,
            hooks,
        }
    }
}
