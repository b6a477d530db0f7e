//! The two byte formats. Erasing the types keeps one copy of each in the binary.

use serde::de::DeserializeOwned;
use tuplewire_core::internal::Budget;
use tuplewire_core::{Error, ErrorKind, Result};

use crate::limited::{Guarded, within_limits};

#[derive(Clone, Copy)]
pub enum Format {
    Postcard,
    Cbor,
}

impl Format {
    pub fn write(self, value: &dyn erased_serde::Serialize) -> Result<Vec<u8>, String> {
        match self {
            Self::Postcard => postcard::to_stdvec(value).map_err(|error| error.to_string()),
            Self::Cbor => {
                let mut payload = Vec::new();
                ciborium::into_writer(value, &mut payload).map(|()| payload).map_err(|error| error.to_string())
            }
        }
    }

    pub fn read<T: DeserializeOwned>(self, payload: &[u8], budget: &mut Budget) -> Result<T> {
        let outcome = within_limits(budget, payload.len(), || match self {
            Self::Postcard => {
                let mut input = postcard::Deserializer::from_bytes(payload);
                let value = erased_serde::deserialize(&mut <dyn erased_serde::Deserializer>::erase(&mut input));
                let value = value.map_err(|error| error.to_string())?;
                Ok((value, input.finalize().map_err(|error| error.to_string())?))
            }
            Self::Cbor => {
                let mut rest = payload;
                let value = ciborium::de::from_reader_with_recursion_limit(&mut rest, usize::MAX);
                Ok((value.map_err(|error| error.to_string())?, rest))
            }
        })?;
        match outcome {
            Ok((Guarded(value), [])) => Ok(value),
            Ok((_, rest)) => {
                Err(Error::new(ErrorKind::TrailingBytes, format_args!("serde left {} bytes unread", rest.len())))
            }
            Err::<_, String>(why) => {
                Err(Error::new(ErrorKind::Invalid, format_args!("serde refused the bytes: {why}")))
            }
        }
    }
}
