//! The two byte formats.

use serde::Serialize;
use serde::de::DeserializeOwned;
use tuplewire_core::internal::Budget;
use tuplewire_core::{Error, ErrorKind};

use crate::failure::Failure;
use crate::read::{self, Arrival, Dialect, Metered};
use crate::write::Writing;

/// Comes before a payload in [`Dialect::HumanReadableCbor`]. It is an unassigned simple value, which ciborium
/// never writes, so a reader that does not know it refuses the payload.
pub const HUMAN_READABLE_MARK: u8 = 0xf0;

/// Spares a small payload the growth of its buffer.
const FIRST_CAPACITY: usize = 128;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Postcard,
    Cbor,
}

impl Format {
    #[inline]
    pub fn write<T: Serialize>(self, value: &T, human_readable: bool) -> Result<Vec<u8>, Failure> {
        let writing = Writing::new(human_readable);
        let mut payload = Vec::with_capacity(FIRST_CAPACITY);
        let outcome = match self {
            Self::Postcard => postcard::to_io(&writing.wrap(value), &mut payload).map(|_| ()).map_err(Failure::invalid),
            Self::Cbor => ciborium::into_writer(&writing.wrap(value), &mut payload).map_err(Failure::invalid),
        };
        match writing.into_refusal() {
            Some(refusal) => Err(refusal.into()),
            None => outcome.map(|()| payload),
        }
    }

    #[inline]
    pub fn read<T: DeserializeOwned>(self, payload: &[u8], budget: Budget) -> Result<Arrival<T>, Failure> {
        match (self, payload) {
            (Self::Postcard, _) => {
                read::within_limits(budget, payload.len(), Dialect::Postcard, || read_postcard(payload))
            }
            (Self::Cbor, [HUMAN_READABLE_MARK, rest @ ..]) => {
                read::within_limits(budget, rest.len(), Dialect::HumanReadableCbor, || read_cbor(rest))
            }
            (Self::Cbor, _) => read::within_limits(budget, payload.len(), Dialect::Cbor, || read_cbor(payload)),
        }
    }
}

fn read_postcard<T: DeserializeOwned>(payload: &[u8]) -> Result<T, Failure> {
    let mut input = postcard::Deserializer::from_bytes(payload);
    let value = read::limited(&mut input);
    if value.is_ok() {
        ensure_used_up(input.finalize().map_err(Failure::invalid)?)?;
    }
    value
}

fn read_cbor<T: DeserializeOwned>(mut payload: &[u8]) -> Result<T, Failure> {
    match ciborium::de::from_reader_with_recursion_limit(&mut payload, usize::MAX) {
        Ok(Metered(Ok(value))) => ensure_used_up(payload).and(Ok(value)),
        Ok(Metered(Err(failure))) => Err(failure),
        Err(error) => Err(Failure::invalid(error)),
    }
}

fn ensure_used_up(rest: &[u8]) -> Result<(), Failure> {
    if rest.is_empty() {
        return Ok(());
    }
    Err(Error::new(ErrorKind::TrailingBytes, format_args!("serde left {} bytes unread", rest.len())).into())
}
