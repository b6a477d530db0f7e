//! Connects a worker to all the others. It dials those with a lower index, and accepts the rest.

use std::collections::{BTreeMap, VecDeque};
use std::io;
use std::net::{Shutdown, TcpListener, TcpStream, ToSocketAddrs};
use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use super::handshake::{Identity, Refusal, Side, shake};
use super::manifest;
use crate::graph::Plan;
use crate::threads::spawn;
use crate::{Error, ErrorKind};

/// The listener is looked at after an eighth of the time that the join has lasted, within these bounds.
const SHORTEST_POLL: Duration = Duration::from_millis(1);
const LONGEST_POLL: Duration = Duration::from_millis(20);

const REDIAL: Duration = Duration::from_millis(50);

/// Two hosts with one index may never dial each other. So after this long, those that should have dialed are asked who
/// they are.
const PROBE_AFTER: Duration = Duration::from_secs(1);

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
    if config.secret.is_none() && addresses.iter().any(|address| !address.ip().is_loopback()) {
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
type Handshake = (Option<usize>, Result<(usize, TcpStream), Refusal>);

/// Returns a socket for each other worker. `wait` pauses, and fails if the run is called off.
pub(crate) fn join(
    plan: &Plan,
    index: usize,
    listener: TcpListener,
    addresses: &[String],
    secret: Vec<u8>,
    mut wait: impl FnMut(Duration) -> Result<(), Error>,
) -> Result<Vec<Option<TcpStream>>, Error> {
    let me = Arc::new(Identity { index, secret, manifest: manifest::of(plan) });
    let (sender, handshakes) = channel();
    let dial = |peer: usize| {
        let (address, me, sender) = (addresses[peer].clone(), me.clone(), sender.clone());
        spawn("tuplewire dial", move || dial_until_answered(peer, &address, &me, &sender)).map(drop)
    };
    (0..index).try_for_each(dial)?;
    let mut state = JoinState {
        index,
        addresses,
        sockets: addresses.iter().map(|_| None).collect(),
        last_errors: BTreeMap::new(),
        repeated: None,
    };
    let mut acceptor = Acceptor { listener, shaking: VecDeque::new(), room: addresses.len() + MAX_STRANGERS };
    let start = Instant::now();
    let mut is_to_probe = plan.options().cluster.is_some();
    loop {
        acceptor.admit(&me, &sender)?;
        handshakes.try_iter().try_for_each(|handshake| state.note(handshake))?;
        if state.missing().next().is_none() {
            return Ok(state.sockets);
        }
        if start.elapsed() >= plan.options().connect_timeout {
            return Err(state.absence(plan.options().connect_timeout));
        }
        if is_to_probe && start.elapsed() >= PROBE_AFTER {
            is_to_probe = false;
            state.missing().filter(|&peer| peer > index).try_for_each(dial)?;
        }
        wait((start.elapsed() / 8).clamp(SHORTEST_POLL, LONGEST_POLL))?;
    }
}

/// Who has joined, and what is known of those who have not.
struct JoinState<'a> {
    index: usize,
    addresses: &'a [String],
    sockets: Vec<Option<TcpStream>>,
    last_errors: BTreeMap<usize, Error>,
    /// An index that two open connections have claimed. One may be left from a machine that crashed, so it ends nothing.
    repeated: Option<usize>,
}

impl JoinState<'_> {
    fn note(&mut self, (dialed, outcome): Handshake) -> Result<(), Error> {
        let (me, workers) = (self.index, self.addresses.len());
        match (dialed, outcome) {
            (_, Ok((peer, _))) if peer == me => return Err(shared_index(me)),
            // A probe, from either end.
            (Some(dialed), _) if dialed > me => {}
            (None, Ok((peer, _))) if peer < me => {}
            (_, Ok((peer, socket))) if dialed.map_or(peer < workers, |dialed| dialed == peer) => {
                // A host that was restarted comes again too, but has closed its first connection.
                if self.sockets[peer].replace(socket).is_some_and(|earlier| is_open(&earlier)) {
                    tuplewire_core::warn(format_args!("it seems that {}", shared_index(peer)));
                    self.repeated = Some(peer);
                }
            }
            (_, Ok((peer, _))) => {
                return Err(Error::config(format_args!(
                    "worker {me} met worker {peer} in another's place; give every host the same list and its own index"
                )));
            }
            (Some(peer), Err(stray @ Refusal::Stray(_))) => drop(self.last_errors.insert(peer, stray.into_error(me))),
            (None, Err(Refusal::Stray(why))) => {
                tracing::debug!(target: "tuplewire", %why, "dropped a stray connection")
            }
            // Anybody could claim this, so it must not end the run.
            (None, Err(refusal @ (Refusal::Protocol { peer, .. } | Refusal::WrongSecret { peer }))) => {
                let error = refusal.into_error(me);
                if peer < workers && self.last_errors.insert(peer, error.clone()).is_none() {
                    tuplewire_core::warn(format_args!("refused a connection: {error}"));
                }
            }
            (_, Err(refusal)) => return Err(refusal.into_error(me)),
        }
        Ok(())
    }

    fn missing(&self) -> impl Iterator<Item = usize> {
        (0..self.sockets.len()).filter(|&peer| peer != self.index && self.sockets[peer].is_none())
    }

    fn absence(&self, timeout: Duration) -> Error {
        let kinds = self.missing().filter_map(|peer| self.last_errors.get(&peer)).map(Error::kind);
        let kind = kinds.into_iter().find(|kind| *kind != ErrorKind::MissingWorker).unwrap_or(ErrorKind::MissingWorker);
        let lines = self.missing().map(|peer| {
            let last_error = self.last_errors.get(&peer).map_or("it did not connect".to_owned(), Error::to_string);
            format!("\n- worker {peer} ({}): {last_error}", self.addresses[peer])
        });
        let hint = self.repeated.map(|index| format!("\nIt seems that {}", shared_index(index)));
        let lines: String = lines.chain(hint).collect();
        Error::new(kind, format_args!("worker {} still misses these after {timeout:?}:{lines}", self.index))
    }
}

fn shared_index(index: usize) -> Error {
    Error::config(format_args!("two hosts have the index {index}; give every host the same list and its own index"))
}

fn is_open(socket: &TcpStream) -> bool {
    let peeked = socket.set_nonblocking(true).and_then(|()| socket.peek(&mut [0]));
    peeked.map_or_else(|why| why.kind() == io::ErrorKind::WouldBlock, |bytes| bytes > 0)
}

/// Gives each connection a thread for its handshake, so that a silent one delays nobody.
struct Acceptor {
    listener: TcpListener,
    shaking: VecDeque<Weak<TcpStream>>,
    room: usize,
}

impl Acceptor {
    fn admit(&mut self, me: &Arc<Identity>, handshakes: &Sender<Handshake>) -> Result<(), Error> {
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
                let outcome = greet(&socket, Side::Acceptor, &me);
                drop(socket);
                drop(handshakes.send((None, outcome)));
            })?;
        }
        Ok(())
    }
}

fn greet(mut socket: &TcpStream, side: Side, me: &Identity) -> Result<(usize, TcpStream), Refusal> {
    socket.set_nonblocking(false)?;
    socket.set_nodelay(true)?;
    socket.set_read_timeout(Some(STEP_TIMEOUT))?;
    socket.set_write_timeout(Some(STEP_TIMEOUT))?;
    Ok((shake(&mut socket, side, me)?, socket.try_clone()?))
}

fn dial_until_answered(peer: usize, address: &str, me: &Identity, handshakes: &Sender<Handshake>) {
    loop {
        let outcome = connect(address).map_err(Refusal::Stray).and_then(|socket| greet(&socket, Side::Dialer, me));
        let is_answered = !matches!(outcome, Err(Refusal::Stray(_)));
        if handshakes.send((Some(peer), outcome)).is_err() || is_answered {
            return;
        }
        std::thread::sleep(REDIAL);
    }
}

fn connect(address: &str) -> io::Result<TcpStream> {
    let unresolved = Err(io::ErrorKind::AddrNotAvailable.into());
    address
        .to_socket_addrs()?
        .fold(unresolved, |so_far, address| so_far.or_else(|_| TcpStream::connect_timeout(&address, STEP_TIMEOUT)))
}
