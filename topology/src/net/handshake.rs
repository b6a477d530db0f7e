//! What two workers say before any tuple moves.
//!
//! 1. Each sends a hello: a fixed word, the protocol version, its index and 32 random bytes.
//! 2. Each sends an HMAC-SHA256 of both hellos under the secret. The dialer goes first, so that a
//!    stranger who connects learns nothing to guess the secret from.
//! 3. Each sends its manifest, after its length.

use std::io::{self, Read, Write};

use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

use super::manifest;

const WORD: &[u8; 9] = b"tuplewire";

/// Raised with any change to frames, packets or batches, and with timely's own format.
const PROTOCOL: u8 = 2;

const HELLO: usize = WORD.len() + 1 + 4 + 32;
const MAX_MANIFEST: u32 = 64 << 20;

/// This worker's part.
pub(crate) struct Identity {
    pub index: usize,
    pub secret: Vec<u8>,
    pub manifest: String,
}

#[derive(Debug)]
pub(crate) enum Refusal {
    /// The other end is gone, silent or no worker.
    Stray(io::Error),
    /// It says that it is worker `peer`, which is not proven.
    Protocol { peer: usize, version: u8 },
    /// It says that it is worker `peer`, and has not proven the secret.
    WrongSecret { peer: usize },
    /// It has proven the secret, and runs something else.
    Mismatch { peer: usize, difference: String },
}

impl From<io::Error> for Refusal {
    fn from(error: io::Error) -> Self {
        Self::Stray(error)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Side {
    Dialer,
    Acceptor,
}

/// Returns the index of the peer.
pub(crate) fn shake(socket: &mut (impl Read + Write), side: Side, me: &Identity) -> Result<usize, Refusal> {
    let mut nonce = [0; 32];
    getrandom::fill(&mut nonce).map_err(|why| io::Error::other(why.to_string()))?;
    let ours = [&WORD[..], &[PROTOCOL], &(me.index as u32).to_be_bytes(), &nonce].concat();
    let theirs = in_turn(socket, side, &ours, read_hello)?;
    let (version, peer) =
        (theirs[WORD.len()], u32::from_be_bytes(std::array::from_fn(|at| theirs[WORD.len() + 1 + at])) as usize);
    if version != PROTOCOL {
        return Err(Refusal::Protocol { peer, version });
    }
    // The side is part of the proof, so that neither can hand the other's back.
    let proof = |side: Side, own: &[u8], other: &[u8]| {
        let mac = Hmac::<Sha256>::new_from_slice(&me.secret).expect("HMAC takes a key of any length");
        mac.chain_update([side as u8]).chain_update(own).chain_update(other)
    };
    let other_side = if side == Side::Dialer { Side::Acceptor } else { Side::Dialer };
    let our_proof = proof(side, &ours, &theirs).finalize().into_bytes();
    if side == Side::Dialer {
        socket.write_all(&our_proof)?;
    }
    let is_proven = proof(other_side, &theirs, &ours).verify_slice(&read_array::<32>(socket)?).is_ok();
    if side == Side::Acceptor {
        socket.write_all(if is_proven { &our_proof } else { &[0; 32] })?;
    }
    if !is_proven {
        return Err(Refusal::WrongSecret { peer });
    }
    let framed = [&(me.manifest.len() as u32).to_be_bytes(), me.manifest.as_bytes()].concat();
    let manifest = in_turn(socket, side, &framed, read_manifest)?;
    if manifest != me.manifest {
        let difference = manifest::difference(
            (&format!("worker {}", me.index), &me.manifest),
            (&format!("worker {peer}"), &manifest),
        );
        return Err(Refusal::Mismatch { peer, difference });
    }
    Ok(peer)
}

/// The dialer speaks first. Both at once could fill both buffers and wait for ever.
fn in_turn<S: Read + Write, T>(
    socket: &mut S,
    side: Side,
    ours: &[u8],
    read: fn(&mut S) -> io::Result<T>,
) -> io::Result<T> {
    match side {
        Side::Dialer => socket.write_all(ours).and_then(|()| read(socket)),
        Side::Acceptor => read(socket).and_then(|theirs| socket.write_all(ours).map(|()| theirs)),
    }
}

fn read_array<const N: usize>(socket: &mut impl Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    socket.read_exact(&mut bytes).map(|()| bytes)
}

fn read_hello(socket: &mut impl Read) -> io::Result<[u8; HELLO]> {
    Some(read_array(socket)?)
        .filter(|hello| hello.starts_with(WORD))
        .ok_or_else(|| io::Error::other("it is not a tuplewire worker"))
}

pub(crate) fn read_manifest(socket: &mut impl Read) -> io::Result<String> {
    let length = u32::from_be_bytes(read_array(socket)?);
    if length > MAX_MANIFEST {
        return Err(io::Error::other(format!("its topology and schemas take more than {} MiB", MAX_MANIFEST >> 20)));
    }
    let text = io::read_to_string(socket.take(length.into()))?;
    (text.len() == length as usize).then_some(text).ok_or(io::ErrorKind::UnexpectedEof.into())
}

impl Refusal {
    pub fn into_error(self, me: usize) -> crate::Error {
        use crate::{Error, ErrorKind};
        match self {
            Self::Stray(why) => Error::new(ErrorKind::MissingWorker, why),
            Self::Protocol { peer, version } => Error::new(
                ErrorKind::Mismatch,
                format_args!(
                    "worker {peer} speaks protocol {version} and worker {me} protocol {PROTOCOL}; run one build everywhere"
                ),
            ),
            Self::WrongSecret { peer } => Error::new(
                ErrorKind::WrongSecret,
                format_args!("workers {me} and {peer} have different secrets; give every host the same one"),
            ),
            Self::Mismatch { peer, difference } => Error::new(
                ErrorKind::Mismatch,
                format_args!("workers {me} and {peer} differ; run one build and config everywhere:{difference}"),
            ),
        }
    }
}
