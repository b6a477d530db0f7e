//! Appending to a `BytesMut`. The writer works on a `Vec` alone, so the bytes pass through one that the thread keeps.

use std::cell::Cell;

use bytes::BytesMut;

use crate::{Codec, Limits, Registry, Result, Value, encode_into, encode_into_with_limits};

/// Appends a bare body to a `BytesMut`, at the cost of one copy more than [`encode_into`].
///
/// # Errors
/// As [`encode_into`]. The buffer then holds what it held before.
#[inline]
pub fn encode_into_bytes<T: Codec + ?Sized>(value: &T, buffer: &mut BytesMut) -> Result<()> {
    append(buffer, |scratch| encode_into(value, scratch))
}

/// As [`encode_into_bytes`], with other limits.
///
/// # Errors
/// As [`encode_into_bytes`].
#[inline]
pub fn encode_into_bytes_with_limits<T: Codec + ?Sized>(
    value: &T,
    buffer: &mut BytesMut,
    limits: Limits,
) -> Result<()> {
    append(buffer, |scratch| encode_into_with_limits(value, scratch, limits))
}

impl Registry {
    /// Appends a message to a `BytesMut`, at the cost of one copy more than [`encode_into`](Self::encode_into).
    ///
    /// # Errors
    /// As [`encode`](Self::encode). The buffer then holds what it held before.
    #[inline]
    pub fn encode_into_bytes<T: Codec + ?Sized>(&self, value: &T, buffer: &mut BytesMut) -> Result<()> {
        append(buffer, |scratch| self.encode_into(value, scratch))
    }

    /// As [`encode_into_bytes`](Self::encode_into_bytes), for a value of any registered type.
    ///
    /// # Errors
    /// As [`encode`](Self::encode). The buffer then holds what it held before.
    pub fn encode_any_into_bytes(&self, value: &Value, buffer: &mut BytesMut) -> Result<()> {
        append(buffer, |scratch| self.encode_any_into(value, scratch))
    }
}

/// A thread keeps more room than this only while its messages fill an eighth of it.
const ALWAYS_KEPT: usize = 1 << 20;

thread_local! {
    static SCRATCH: Cell<Vec<u8>> = const { Cell::new(Vec::new()) };
}

#[inline]
fn append(buffer: &mut BytesMut, write: impl FnOnce(&mut Vec<u8>) -> Result<()>) -> Result<()> {
    // The buffer is taken out of its slot, since a hand-written codec may call this function again. A thread that is
    // ending has no slot.
    let mut scratch = SCRATCH.try_with(Cell::take).unwrap_or_default();
    let outcome = write(&mut scratch).map(|()| buffer.extend_from_slice(&scratch));
    if scratch.capacity() <= ALWAYS_KEPT || scratch.len() >= scratch.capacity() / 8 {
        scratch.clear();
        let _ = SCRATCH.try_with(|kept| kept.set(scratch));
    }
    outcome
}
