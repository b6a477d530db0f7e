//! Listening, accepting and dialing. Each handshake has a thread of its own, so that a silent peer delays nobody.

use std::collections::VecDeque;
use std::io;
use std::net::{Shutdown, TcpListener, TcpStream, ToSocketAddrs};
use std::sync::mpsc::Sender;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use super::encryption::Offer;
use super::handshake::{Identity, Peer, Refusal, shake};
use crate::graph::Plan;
use crate::threads::spawn;
use crate::{Error, ErrorKind};

/// An address is dialed again after an eighth of the time that it has not answered, within these bounds.
const SOONEST_REDIAL: Duration = Duration::from_millis(50);
const LATEST_REDIAL: Duration = Duration::from_millis(500);

/// How long one connection attempt, or one read or write of a handshake, may take.
const STEP_TIMEOUT: Duration = Duration::from_secs(5);

/// Unfinished handshakes beyond one for each worker. Past that, the oldest is dropped.
const MAX_STRANGERS: usize = 64;

/// The listener and its address. A lone worker needs none.
pub(crate) fn listen(plan: &Plan) -> Result<Option<(TcpListener, String)>, Error> {
    if plan.workers() == 1 {
        return Ok(None);
    }
    let config = plan.options();
    let own = config.cluster.as_ref().map_or("127.0.0.1:0", |cluster| &cluster.hosts[cluster.index]);
    let wanted = config.listen.as_deref().unwrap_or(own);
    let failed = |why: io::Error| Error::new(ErrorKind::Launch, format_args!("cannot listen on {wanted}: {why}"));
    let addresses: Vec<_> = wanted.to_socket_addrs().map_err(failed)?.collect();
    let is_beyond_loopback = addresses.iter().any(|address| !address.ip().is_loopback());
    if is_beyond_loopback && config.encryption.is_none() && !cfg!(feature = "encryption") {
        tuplewire_core::warn(
            "this build lacks tuplewire's feature `encryption`, so tuples travel in the clear; add the feature, or set \
             `tuplewire.encryption` to false",
        );
    }
    if is_beyond_loopback && config.secret.is_none() && config.certificates.is_none() {
        return Err(Error::config(format_args!(
            "listening on {wanted}, beyond loopback, needs a secret; set `tuplewire.secret_file` or call `Config::secret`"
        )));
    }
    let listener = TcpListener::bind(&addresses[..]).map_err(|why| {
        let index = config.cluster.as_ref().map(|cluster| cluster.index);
        let hint = match (why.kind(), index) {
            (io::ErrorKind::AddrInUse, Some(index)) => {
                format!("; another process listens there, perhaps a second host with the index {index}")
            }
            (io::ErrorKind::AddrNotAvailable, Some(index)) => {
                format!(
                    "; that is no address of this machine, so check that {index} is this host's index, or set `listen`"
                )
            }
            _ => String::new(),
        };
        Error::new(ErrorKind::Launch, format_args!("cannot listen on {wanted}: {why}{hint}"))
    })?;
    let address = listener.set_nonblocking(true).and_then(|()| listener.local_addr()).map_err(failed)?;
    Ok(Some((listener, address.to_string())))
}

/// The worker that was dialed, if one was, and how the handshake went.
pub(super) type Handshake = (Option<usize>, Result<(Peer, TcpStream), Refusal>);

pub(super) struct Acceptor {
    listener: TcpListener,
    shaking: VecDeque<Weak<TcpStream>>,
    room: usize,
}

impl Acceptor {
    pub fn new(listener: TcpListener, workers: usize) -> Self {
        Self { listener, shaking: VecDeque::new(), room: workers + MAX_STRANGERS }
    }

    pub fn admit(&mut self, me: &Arc<Identity>, handshakes: &Sender<Handshake>) -> Result<(), Error> {
        for socket in self.listener.incoming().map_while(Result::ok).take(MAX_STRANGERS).map(Arc::new) {
            self.shaking.retain(|socket| socket.strong_count() > 0);
            if self.shaking.len() == self.room
                && let Some(oldest) = self.shaking.pop_front().and_then(|oldest| oldest.upgrade())
            {
                let _ = oldest.shutdown(Shutdown::Both);
            }
            self.shaking.push_back(Arc::downgrade(&socket));
            let (me, handshakes) = (me.clone(), handshakes.clone());
            spawn("tuplewire accept", move || {
                let outcome = greet(&socket, None, &me);
                drop(socket);
                _ = handshakes.send((None, outcome));
            })?;
        }
        Ok(())
    }
}

fn greet(mut socket: &TcpStream, dialed: Option<&str>, me: &Identity) -> Result<(Peer, TcpStream), Refusal> {
    socket.set_nonblocking(false)?;
    socket.set_nodelay(true)?;
    socket.set_read_timeout(Some(STEP_TIMEOUT))?;
    socket.set_write_timeout(Some(STEP_TIMEOUT))?;
    let offer = Offer::to(socket.peer_addr()?.ip(), me.plan.options());
    Ok((shake(&mut socket, dialed, offer, me)?, socket.try_clone()?))
}

/// Returns when a worker has answered, or when the join is over and has dropped `me`.
pub(super) fn dial_until_answered(peer: usize, address: &str, me: &Weak<Identity>, handshakes: &Sender<Handshake>) {
    let start = Instant::now();
    while let Some(me) = me.upgrade() {
        let outcome = connect(address).map_err(Refusal::Stray).and_then(|socket| greet(&socket, Some(address), &me));
        let is_answered = !matches!(outcome, Err(Refusal::Stray(_)));
        if handshakes.send((Some(peer), outcome)).is_err() || is_answered {
            return;
        }
        drop(me);
        std::thread::sleep((start.elapsed() / 8).clamp(SOONEST_REDIAL, LATEST_REDIAL));
    }
}

fn connect(address: &str) -> io::Result<TcpStream> {
    let unresolved = Err(io::ErrorKind::AddrNotAvailable.into());
    address
        .to_socket_addrs()?
        .fold(unresolved, |so_far, address| so_far.or_else(|_| TcpStream::connect_timeout(&address, STEP_TIMEOUT)))
}
