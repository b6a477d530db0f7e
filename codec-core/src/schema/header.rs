//! The ten bytes in front of a message.

use std::fmt;
use std::hash::{Hash, Hasher};

use crate::{Error, ErrorKind, Result};

/// No UTF-8 text starts with this byte. Its low four bits are the format version.
const MARKER: u8 = 0xA1;

/// A type ID and the fingerprint of a schema.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Header {
    /// Which type.
    pub id: u32,
    /// Which version of it: 40 bits.
    pub fingerprint: u64,
}

impl Header {
    /// Its size on the wire.
    pub const LENGTH: usize = 10;

    /// Keeps the low 40 bits of `fingerprint`.
    pub fn new(id: u32, fingerprint: u64) -> Self {
        Self { id, fingerprint: fingerprint & 0xff_ffff_ffff }
    }

    /// The marker, the ID and the fingerprint, big-endian so that a hex dump reads as a lock file does.
    pub fn to_bytes(self) -> [u8; Self::LENGTH] {
        let [.., a, b, c, d, e] = self.fingerprint.to_be_bytes();
        let [w, x, y, z] = self.id.to_be_bytes();
        [MARKER, w, x, y, z, a, b, c, d, e]
    }

    /// The header of `message`, and its body.
    ///
    /// # Errors
    /// If `message` does not start with a header of this format version.
    #[inline]
    pub fn split(message: &[u8]) -> Result<(Self, &[u8])> {
        match message.split_first_chunk() {
            Some((&[MARKER, w, x, y, z, a, b, c, d, e], body)) => {
                Ok((Self::new(u32::from_be_bytes([w, x, y, z]), u64::from_be_bytes([x, y, z, a, b, c, d, e])), body))
            }
            _ => Err(not_a_header(message)),
        }
    }
}

#[cold]
fn not_a_header(message: &[u8]) -> Error {
    match message.first() {
        None | Some(&MARKER) => crate::wire::truncated(message, Header::LENGTH).noting("a message starts with a header"),
        Some(&first) if first >> 4 == MARKER >> 4 && first > MARKER => {
            let message = format!("the message has format version {}, and this is version 1; upgrade tuplewire", first & 15);
            Error::new(ErrorKind::Invalid, message)
        }
        Some(_) if message.starts_with(b"\xb1TWS") => {
            Error::new(ErrorKind::Invalid, "this is a stream and not one message; read it with `StreamReader` or `tuplewire cat`")
        }
        Some(first) => {
            let message = format!(
                "not a tuplewire message: it starts with {first:#04x}, not {MARKER:#04x}; read a bare body with `from_slice`"
            );
            Error::new(ErrorKind::Invalid, message)
        }
    }
    .at(message)
    .measured_from(message)
}

impl Hash for Header {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.fingerprint);
    }
}

impl fmt::Display for Header {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ID {:08x}, fingerprint {:010x}", self.id, self.fingerprint)
    }
}
