//! Writes a value in one format, and reads it back.

use serde::Serialize;
use serde::de::DeserializeOwned;
use tuplewire_core::internal::Budget;

use super::compare::{Sent, Skipped, compare};
use super::difference::Difference;
use crate::failure::Failure;
use crate::format::{Format, HUMAN_READABLE_MARK};

/// Bytes that read back as the value.
pub struct Proven {
    pub payload: Vec<u8>,
    /// The limits after the value.
    pub budget: Budget,
    pub skipped: Option<Skipped>,
}

/// Why a format does not carry a value.
pub enum Mismatch {
    Unwritable(Failure),
    Unreadable(Failure),
    Differs { difference: Difference, was_buffered: bool },
}

#[inline]
pub fn try_format<T: Serialize + DeserializeOwned>(sent: &Sent<'_, T>, format: Format) -> Result<Proven, Mismatch> {
    let payload = format.write(sent.value, false).map_err(Mismatch::Unwritable)?;
    match read_back(sent, format, payload) {
        Err(mismatch) if format == Format::Cbor => try_human_readable(sent, mismatch),
        outcome => outcome,
    }
}

/// Serde's buffer always claims to be human-readable, so a type such as `IpAddr` looks for its text form
/// there. The writer cannot know which parts will be buffered, and so uses the text form for all.
#[cold]
fn try_human_readable<T: Serialize + DeserializeOwned>(
    sent: &Sent<'_, T>,
    mismatch: Mismatch,
) -> Result<Proven, Mismatch> {
    let may_help = match &mismatch {
        Mismatch::Unwritable(failure) | Mismatch::Unreadable(failure) => !failure.is_limit(),
        Mismatch::Differs { was_buffered, .. } => *was_buffered,
    };
    if !may_help {
        return Err(mismatch);
    }
    let Ok(mut payload) = Format::Cbor.write(sent.value, true) else { return Err(mismatch) };
    // If all such types are in buffers, the reader needs no mark, and so one of any release will do.
    let is_another_form = Format::Cbor.write(sent.value, false).is_ok_and(|compact| compact != payload);
    if is_another_form && let Ok(proven) = read_back(sent, Format::Cbor, payload.clone()) {
        return Ok(proven);
    }
    payload.insert(0, HUMAN_READABLE_MARK);
    read_back(sent, Format::Cbor, payload)
}

#[inline]
fn read_back<T: Serialize + DeserializeOwned>(
    sent: &Sent<'_, T>,
    format: Format,
    payload: Vec<u8>,
) -> Result<Proven, Mismatch> {
    match format.read(&payload, sent.budget) {
        Ok(ref arrival) => match compare(sent, arrival, format, &payload) {
            Ok(skipped) => Ok(Proven { payload, budget: arrival.budget, skipped }),
            Err(difference) => Err(Mismatch::Differs { difference, was_buffered: arrival.was_buffered() }),
        },
        Err(failure) => Err(Mismatch::Unreadable(failure)),
    }
}
