//! What two workers say before any tuple moves.
//!
//! 1. Each sends a hello: a fixed word, the protocol version, its offer of encryption, its index and 32 random bytes.
//! 2. If the offers call for it, they start TLS, and all the rest is encrypted.
//! 3. Each sends an HMAC-SHA256 under the secret, of both hellos and of a value that is particular to the TLS session.
//!    The dialer goes first, so that a stranger who connects learns nothing to guess the secret from.
//! 4. Each sends its manifest, after its length.
//! 5. If they send different types, each describes those that the other has not listed, and then says whether it can
//!    read the other's.

use std::collections::BTreeSet;
use std::io::{self, Read, Write};
use std::sync::Arc;
use std::time::Duration;

use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;
use tuplewire_core::{Codec, DecodeOwned};

use super::encryption::Offer;
use super::manifest::{Manifest, difference};
use super::tls::{Session, Tls};
use super::versions::{Judge, OtherVersions, SentTypes, Verdict};
use crate::graph::Plan;
use crate::protocol::Invitation;
use crate::{Error, ErrorKind};

const WORD: &[u8; 9] = b"tuplewire";

/// Raised with any change to the handshake, frames, packets or batches, and with timely's own format.
const PROTOCOL: u8 = 3;

const HELLO: usize = WORD.len() + 1 + 4 + 32;
const MAX_MESSAGE: u32 = 64 << 20;

/// This worker's part.
pub(crate) struct Identity {
    pub index: usize,
    pub plan: Arc<Plan>,
    secret: Vec<u8>,
    key_types: BTreeSet<String>,
    types: SentTypes,
    manifest: Manifest,
    tls: Tls,
}

impl Identity {
    pub fn new(plan: Arc<Plan>, index: usize, invitation: &Invitation) -> Result<Self, Error> {
        let types = SentTypes::of(&plan.registry);
        Ok(Self {
            index,
            secret: invitation.secret.clone(),
            key_types: invitation.key_types.clone(),
            manifest: Manifest::of(&plan, types.headers(), invitation.has_run),
            tls: Tls::new(plan.options().certificates.as_ref())?,
            types,
            plan,
        })
    }
}

/// The other end of a handshake that has succeeded.
pub(crate) struct Peer {
    pub index: usize,
    pub session: Option<Session>,
    pub peer_timeout: Duration,
    pub versions: OtherVersions,
}

/// Only in a mismatch has the other end proven that it is worker `peer`.
#[derive(Debug)]
pub(crate) enum Refusal {
    /// The other end is gone, silent or no worker.
    Stray(io::Error),
    Protocol {
        peer: usize,
        version: u8,
    },
    Encryption {
        peer: usize,
        why: String,
    },
    WrongSecret {
        peer: usize,
    },
    Mismatch {
        peer: usize,
        has_run: bool,
        difference: String,
    },
}

impl From<io::Error> for Refusal {
    fn from(error: io::Error) -> Self {
        Self::Stray(error)
    }
}

/// A socket during its handshake.
struct Channel<'s, S> {
    socket: &'s mut S,
    session: Option<Session>,
    is_dialer: bool,
}

/// `dialed` is the `host:port` of the other end, if this one has dialed.
pub(crate) fn shake(
    socket: &mut (impl Read + Write),
    dialed: Option<&str>,
    offer: Offer,
    me: &Identity,
) -> Result<Peer, Refusal> {
    let mut channel = Channel { socket, session: None, is_dialer: dialed.is_some() };
    let mut nonce = [0; 32];
    getrandom::fill(&mut nonce).map_err(|why| io::Error::other(why.to_string()))?;
    let ours = [&WORD[..], &[PROTOCOL, offer as u8, 0], &(me.index as u16).to_be_bytes(), &nonce].concat();
    let theirs = channel.in_turn(&ours, read_hello)?;
    let [version, their_offer, _, high, low] = std::array::from_fn(|at| theirs[WORD.len() + at]);
    let peer = usize::from(u16::from_be_bytes([high, low]));
    let their_offer = Offer::from_byte(their_offer).filter(|_| version == PROTOCOL);
    let agreed = offer.agree(their_offer.ok_or(Refusal::Protocol { peer, version })?);
    if agreed.map_err(|why| Refusal::Encryption { peer, why: why.to_owned() })? {
        channel.encrypt(&me.tls, dialed).map_err(|why| match why.kind() {
            io::ErrorKind::InvalidData => Refusal::Encryption { peer, why: why.to_string() },
            _ => Refusal::Stray(why),
        })?;
    }
    if !channel.prove(&me.secret, &ours, &theirs)? {
        return Err(Refusal::WrongSecret { peer });
    }
    let manifest = channel.exchange(&me.manifest)?;
    match compare(&mut channel, me, peer, &manifest)? {
        Ok(versions) => {
            Ok(Peer { index: peer, session: channel.session, peer_timeout: manifest.peer_timeout, versions })
        }
        Err(difference) => Err(Refusal::Mismatch { peer, has_run: manifest.has_run, difference }),
    }
}

/// The peer's other versions, or else why the two do not fit. Both ends come to the same conclusion.
fn compare(
    channel: &mut Channel<'_, impl Read + Write>,
    me: &Identity,
    peer: usize,
    theirs: &Manifest,
) -> io::Result<Result<OtherVersions, String>> {
    let ours = &me.manifest;
    if ours.layout != theirs.layout {
        let lines =
            difference((&format!("worker {}", me.index), &ours.layout), (&format!("worker {peer}"), &theirs.layout));
        return Ok(Err(format!("run one build and config everywhere:{lines}")));
    }
    if ours.types == theirs.types {
        return Ok(Ok(OtherVersions::default()));
    }
    let judge = Judge {
        registry: &me.plan.registry,
        me: me.index,
        peer,
        key_types: &me.key_types,
        allows_field_loss: ours.allows_field_loss || theirs.allows_field_loss,
    };
    let (our_verdict, versions) = judge.judge(channel.exchange(&me.types.describe(&theirs.types))?);
    let their_verdict = channel.exchange(&our_verdict)?;
    let refusal = [our_verdict, their_verdict].into_iter().find(|verdict| !verdict.reasons.is_empty());
    Ok(refusal.map_or(Ok(versions), |Verdict { reasons, lines }| Err(format!("{}.{lines}", reasons.join("; ")))))
}

impl<S: Read + Write> Channel<'_, S> {
    fn encrypt(&mut self, tls: &Tls, dialed: Option<&str>) -> io::Result<()> {
        self.session = Some(tls.start(self.socket, dialed)?);
        // A dialer hears only now if its certificate is refused. If it wrote first, a reset could overtake that news.
        if self.is_dialer { read_array::<1>(self).map(drop) } else { self.send(&[0]) }
    }

    /// Whether the other end knows the secret.
    fn prove(&mut self, secret: &[u8], our_hello: &[u8], their_hello: &[u8]) -> io::Result<bool> {
        let mac = Hmac::<Sha256>::new_from_slice(secret).expect("HMAC takes a key of any length");
        let mac = mac.chain_update(self.session.as_ref().map_or(&[][..], Session::binding));
        // The side is part of the proof, so that neither can hand the other's back.
        let proof = |is_dialer: bool, own: &[u8], other: &[u8]| {
            mac.clone().chain_update([u8::from(is_dialer)]).chain_update(own).chain_update(other)
        };
        let our_proof = proof(self.is_dialer, our_hello, their_hello).finalize().into_bytes();
        if self.is_dialer {
            self.send(&our_proof)?;
        }
        let is_proven = proof(!self.is_dialer, their_hello, our_hello).verify_slice(&read_array::<32>(self)?).is_ok();
        if !self.is_dialer {
            self.send(if is_proven { &our_proof } else { &[0; 32] })?;
        }
        Ok(is_proven)
    }

    fn exchange<T: Codec + DecodeOwned>(&mut self, ours: &T) -> io::Result<T> {
        let body = tuplewire_core::to_vec(ours).map_err(io::Error::other)?;
        self.in_turn(&[&(body.len() as u32).to_be_bytes()[..], &body].concat(), read_message)
    }

    /// The dialer speaks first. Both at once could fill both buffers and wait for ever.
    fn in_turn<T>(&mut self, ours: &[u8], read: fn(&mut Self) -> io::Result<T>) -> io::Result<T> {
        match self.is_dialer {
            true => self.send(ours).and_then(|()| read(self)),
            false => read(self).and_then(|theirs| self.send(ours).map(|()| theirs)),
        }
    }

    fn send(&mut self, bytes: &[u8]) -> io::Result<()> {
        let Some(session) = &self.session else { return self.socket.write_all(bytes) };
        let mut sealed = Vec::new();
        session.seal([bytes, &[]], &mut sealed)?;
        self.socket.write_all(&sealed)
    }
}

impl<S: Read> Read for Channel<'_, S> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match &self.session {
            Some(session) => session.read(&mut *self.socket, buffer),
            None => self.socket.read(buffer),
        }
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

pub(crate) fn read_message<T: DecodeOwned>(socket: &mut impl Read) -> io::Result<T> {
    let length = u32::from_be_bytes(read_array(socket)?);
    let mut body = Vec::new();
    if length > MAX_MESSAGE {
        return Err(io::Error::other(format!("its topology and schemas take more than {} MiB", MAX_MESSAGE >> 20)));
    }
    if socket.take(length.into()).read_to_end(&mut body)? < length as usize {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    tuplewire_core::from_slice(&body).map_err(io::Error::other)
}

impl Refusal {
    /// The worker that the other end says it is.
    pub fn peer(&self) -> Option<usize> {
        match *self {
            Self::Stray(_) => None,
            Self::Protocol { peer, .. }
            | Self::Encryption { peer, .. }
            | Self::WrongSecret { peer }
            | Self::Mismatch { peer, .. } => Some(peer),
        }
    }

    pub fn into_error(self, me: usize) -> Error {
        match self {
            Self::Stray(why) => Error::new(ErrorKind::MissingWorker, why),
            Self::Protocol { peer, version } => Error::new(
                ErrorKind::Mismatch,
                format_args!(
                    "worker {peer} speaks protocol {version} and worker {me} protocol {PROTOCOL}; run one build everywhere"
                ),
            ),
            Self::Encryption { peer, why } => Error::new(
                ErrorKind::Mismatch,
                format_args!("workers {me} and {peer} cannot encrypt their link: {why}"),
            ),
            Self::WrongSecret { peer } => Error::new(
                ErrorKind::WrongSecret,
                format_args!("workers {me} and {peer} have different secrets; give every host the same one"),
            ),
            Self::Mismatch { peer, difference, .. } => {
                Error::new(ErrorKind::Mismatch, format_args!("workers {me} and {peer} differ; {difference}"))
            }
        }
    }
}

#[cfg(all(test, feature = "encryption"))]
mod tests {
    use std::os::unix::net::UnixStream;

    use super::*;
    use crate::{Config, Topology};

    fn identity(index: usize) -> Identity {
        let mut topology = Topology::builder("two");
        topology.spout_of("source", [()]);
        let plan = Plan::new(topology.build().unwrap().graph, Config::default().workers(2)).unwrap();
        Identity::new(Arc::new(plan), index, &Invitation { secret: b"secret".to_vec(), ..Invitation::default() })
            .unwrap()
    }

    #[test]
    fn a_proxy_that_has_a_session_with_each_end_cannot_pass_their_proofs_on() {
        let [(mut dialer, mut left), (mut right, mut acceptor)] = [(); 2].map(|()| UnixStream::pair().unwrap());
        std::thread::scope(|scope| {
            scope.spawn(move || shake(&mut dialer, Some("host:1"), Offer::Always, &identity(1)).map(drop));
            let accepting = scope.spawn(move || shake(&mut acceptor, None, Offer::Always, &identity(0)).map(drop));
            let mut to_dialer = Channel { socket: &mut left, session: None, is_dialer: false };
            let mut to_acceptor = Channel { socket: &mut right, session: None, is_dialer: true };
            to_acceptor.send(&read_hello(&mut to_dialer).unwrap()).unwrap();
            to_dialer.send(&read_hello(&mut to_acceptor).unwrap()).unwrap();
            let tls = Tls::new(None).unwrap();
            to_dialer.encrypt(&tls, None).and(to_acceptor.encrypt(&tls, Some("host:1"))).unwrap();
            to_acceptor.send(&read_array::<32>(&mut to_dialer).unwrap()).unwrap();
            read_array::<32>(&mut to_acceptor).unwrap();
            drop((left, right));
            assert!(matches!(accepting.join().unwrap(), Err(Refusal::WrongSecret { peer: 1 })));
        });
    }
}
