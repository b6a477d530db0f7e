//! The serde fallback of tuplewire. Depend on the `tuplewire` crate, which re-exports it.

mod failure;
mod format;
mod hidden_state;
mod proof;
mod read;
mod trace;
mod walk;
mod write;

use serde::Serialize;
use serde::de::DeserializeOwned;
use tuplewire_core::internal::{Comparers, OpaqueKind, SerdeTrace, ensure_stack, read_rest, write_budget, write_raw};
use tuplewire_core::{CodecFor, Error, ErrorKind, Reader, Result, Writer};

use crate::failure::Failure;
use crate::format::Format;

/// The codec behind `#[codec(serde)]`: any serde type, as postcard.
///
/// The sender reads its own bytes back, and fails unless it gets an equal value.
#[derive(Debug)]
pub enum Serde {}

/// The codec behind `#[codec(serde(self_describing))]`: as [`Serde`], but as CBOR.
///
/// It is larger and slower, and carries `flatten`, `untagged`, `tag` and `skip_serializing_if`.
#[derive(Debug)]
pub enum SelfDescribing {}

macro_rules! fallback_codec {
    ($codec:ident, $format:expr) => {
        impl<T: Serialize + DeserializeOwned> CodecFor<T> for $codec {
            const OPAQUE_KIND: OpaqueKind = OpaqueKind::Fallback;
            const NAME: Option<&'static str> = Some(stringify!($codec));

            fn encode(value: &T, out: &mut Writer<'_>) -> Result<()> {
                encode($format, value, out, Comparers::NONE)
            }

            fn encode_compared(value: &T, out: &mut Writer<'_>, comparers: Comparers<T>) -> Result<()> {
                encode($format, value, out, comparers)
            }

            fn decode(input: &mut Reader<'_>) -> Result<T> {
                ensure_stack(size_of::<T>())?;
                decode($format, input)
            }

            fn serde_trace(value: &T) -> Option<SerdeTrace> {
                trace::serde_trace(value)
            }
        }
    };
}

fallback_codec!(Serde, Format::Postcard);
fallback_codec!(SelfDescribing, Format::Cbor);

fn encode<T>(format: Format, value: &T, out: &mut Writer<'_>, comparers: Comparers<T>) -> Result<()>
where
    T: Serialize + DeserializeOwned,
{
    ensure_stack(size_of::<T>())?;
    let payload = proof::proven_payload(format, value, comparers, write_budget(out))?;
    write_raw(out, &payload)
}

fn decode<T: DeserializeOwned>(format: Format, input: &mut Reader<'_>) -> Result<T> {
    let (payload, budget) = read_rest(input);
    match format.read(payload, *budget) {
        Ok(arrival) => {
            *budget = arrival.budget;
            Ok(arrival.value)
        }
        Err(failure) => Err(unreadable(failure)),
    }
}

#[cold]
fn unreadable(failure: Failure) -> Error {
    let error = failure.into_error();
    match error.kind() {
        ErrorKind::Invalid => Error::new(ErrorKind::Invalid, format_args!("serde refused the bytes: {error}")),
        _ => error,
    }
}
