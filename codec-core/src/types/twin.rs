//! Types that have the schema and the bytes of a plainer one, their twin.

use std::fmt::Display;

use crate::Result;
use crate::codec::trial;
use crate::error::Cause;
use crate::wire::invalid;

/// A type that travels as `$twin`. Its `write` and `read` must charge the limits as the twin's do.
macro_rules! twin_codec {
    (
        $(const $capacity:ident,)?
        for $rust:ty as $twin:ty,
        write: |$this:ident, $out:ident| $write:expr,
        read: |$input:ident| $read:expr,
    ) => {
        impl$(<const $capacity: usize>)? $crate::Codec for $rust {
            fn describe(describer: &mut $crate::codec::Describer<'_>) -> $crate::schema::Shape {
                describer.newcomer().of::<$twin>()
            }

            #[inline]
            fn write_wire(&self, $out: &mut $crate::Writer<'_>) -> $crate::Result<()> {
                let $this = self;
                $write
            }
        }

        impl<'de $(, const $capacity: usize)?> $crate::Decode<'de> for $rust {
            #[inline]
            fn read($input: &mut $crate::wire::Source<'de, '_>) -> $crate::Result<Self> {
                $read
            }
        }
    };
}
pub(crate) use twin_codec;

/// Refuses a value of the twin that the type does not have. It starts at `at`, and its bytes are not damaged.
///
/// Under the check, `substitute` makes a value of a number in its place, so that the rest is still tried.
#[cold]
pub(crate) fn refuse<T>(at: &[u8], reason: impl Display, substitute: impl FnOnce(usize) -> Option<T>) -> Result<T> {
    trial::next_event().and_then(substitute).ok_or_else(|| invalid(at, reason).caused_by(Cause::Refused))
}
