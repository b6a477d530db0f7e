//! The messages on the socket between a launcher and a worker process, each after its length.

use std::io::{self, Read, Write};

use tuplewire_core::{Codec, DecodeOwned, Limits};

/// Both ends are one program, and the tuples in a batch have met the user's own limits.
const UNLIMITED: Limits = Limits::new().max_size(usize::MAX).max_allocation(usize::MAX);

pub(super) fn send(mut socket: impl Write, message: &impl Codec) -> io::Result<()> {
    let mut bytes = vec![0; 8];
    tuplewire_core::encode_into_with_limits(message, &mut bytes, UNLIMITED).map_err(io::Error::other)?;
    let length = (bytes.len() as u64 - 8).to_le_bytes();
    bytes[..8].copy_from_slice(&length);
    socket.write_all(&bytes)
}

pub(super) fn receive<T: DecodeOwned>(mut socket: impl Read) -> io::Result<T> {
    let mut length = [0; 8];
    let mut body = Vec::new();
    socket.read_exact(&mut length)?;
    socket.take(u64::from_le_bytes(length)).read_to_end(&mut body)?;
    tuplewire_core::from_slice_with_limits(&body, UNLIMITED).map_err(io::Error::other)
}
