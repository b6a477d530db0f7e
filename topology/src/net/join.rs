//! Connects a worker to all the others. It dials those with a lower index, and accepts the rest.

use std::collections::{BTreeMap, VecDeque};
use std::io;
use std::net::{Shutdown, TcpListener, TcpStream, ToSocketAddrs};
use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use super::handshake::{Identity, Refusal, Side, shake};
use super::manifest;
use crate::config::invalid;
use crate::graph::Plan;
use crate::worker::spawn;
use crate::{Error, ErrorKind};

const POLL: Duration = Duration::from_millis(5);
const REDIAL: Duration = Duration::from_millis(50);

/// How long one connection attempt, or one read or write of a handshake, may take.
const STEP_TIMEOUT: Duration = Duration::from_secs(5);

/// Unfinished handshakes beyond one for each worker. Past that, the oldest is dropped.
const MAX_STRANGERS: usize = 64;

/// The listener and its address. A lone worker needs none.
pub(crate) fn listen(plan: &Plan) -> Result<Option<(TcpListener, String)>, Error> {
    if plan.workers() == 1 {
        return Ok(None);
    }
    let config = &plan.config;
    let own = config.cluster.as_ref().map_or("127.0.0.1:0", |cluster| &cluster.hosts[cluster.index]);
    let wanted = config.listen.as_deref().unwrap_or(own);
    let failed = |why: io::Error| Error::new(ErrorKind::Launch, format_args!("cannot listen on {wanted}: {why}"));
    let addresses: Vec<_> = wanted.to_socket_addrs().map_err(failed)?.collect();
    if config.secret.is_none() && addresses.iter().any(|address| !address.ip().is_loopback()) {
        return Err(invalid(format_args!(
            "listening on {wanted}, beyond loopback, needs a secret; set `tuplewire.secret_file` or call `Config::secret`"
        )));
    }
    let listener = TcpListener::bind(&addresses[..]).map_err(failed)?;
    let address = listener.set_nonblocking(true).and_then(|()| listener.local_addr()).map_err(failed)?;
    Ok(Some((listener, address.to_string())))
}

/// The worker that was dialed, if one was, and how the handshake went.
type Attempt = (Option<usize>, Result<(usize, TcpStream), Refusal>);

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
    let (sender, attempts) = channel();
    for (peer, address) in addresses.iter().cloned().enumerate().take(index) {
        let (me, sender) = (me.clone(), sender.clone());
        spawn("tuplewire dial".to_owned(), move || dial_until_answered(peer, &address, &me, &sender))?;
    }
    let mut roll =
        Roll { index, addresses, sockets: addresses.iter().map(|_| None).collect(), excuses: BTreeMap::new() };
    let mut door = Door { listener, shaking: VecDeque::new(), room: addresses.len() + MAX_STRANGERS };
    let deadline = Instant::now() + plan.config.connect_timeout;
    loop {
        door.admit(&me, &sender)?;
        attempts.try_iter().try_for_each(|attempt| roll.note(attempt))?;
        if roll.missing().next().is_none() {
            return Ok(roll.sockets);
        }
        if Instant::now() >= deadline {
            return Err(roll.absence(plan.config.connect_timeout));
        }
        wait(POLL)?;
    }
}

/// Who has joined, and what is known of those who have not.
struct Roll<'a> {
    index: usize,
    addresses: &'a [String],
    sockets: Vec<Option<TcpStream>>,
    excuses: BTreeMap<usize, Error>,
}

impl Roll<'_> {
    fn note(&mut self, (dialed, outcome): Attempt) -> Result<(), Error> {
        let (me, workers) = (self.index, self.addresses.len());
        match (dialed, outcome) {
            (_, Ok((peer, socket))) if dialed.map_or((me + 1..workers).contains(&peer), |dialed| dialed == peer) => {
                self.sockets[peer] = Some(socket);
            }
            (_, Ok((peer, _))) => {
                return Err(invalid(format_args!(
                    "worker {me} met worker {peer} in another's place; give every host the same list and its own index"
                )));
            }
            (Some(peer), Err(stray @ Refusal::Stray(_))) => drop(self.excuses.insert(peer, stray.into_error(me))),
            (None, Err(Refusal::Stray(why))) => {
                tracing::debug!(target: "tuplewire", %why, "dropped a stray connection")
            }
            // Anybody could claim this, so it must not end the run.
            (None, Err(refusal @ (Refusal::Protocol { peer, .. } | Refusal::WrongSecret { peer }))) => {
                let error = refusal.into_error(me);
                if peer < workers && self.excuses.insert(peer, error.clone()).is_none() {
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
        let kinds = self.missing().filter_map(|peer| self.excuses.get(&peer)).map(Error::kind);
        let kind = kinds.into_iter().find(|kind| *kind != ErrorKind::MissingWorker).unwrap_or(ErrorKind::MissingWorker);
        let lines = self.missing().map(|peer| {
            let excuse = self.excuses.get(&peer).map_or("it did not connect".to_owned(), Error::to_string);
            format!("\n- worker {peer} ({}): {excuse}", self.addresses[peer])
        });
        Error::new(
            kind,
            format_args!("worker {} still misses these after {timeout:?}:{}", self.index, lines.collect::<String>()),
        )
    }
}

/// Gives each connection a thread for its handshake, so that a silent one delays nobody.
struct Door {
    listener: TcpListener,
    shaking: VecDeque<Weak<TcpStream>>,
    room: usize,
}

impl Door {
    fn admit(&mut self, me: &Arc<Identity>, attempts: &Sender<Attempt>) -> Result<(), Error> {
        for socket in self.listener.incoming().map_while(Result::ok).take(MAX_STRANGERS).map(Arc::new) {
            self.shaking.retain(|socket| socket.strong_count() > 0);
            if self.shaking.len() == self.room
                && let Some(oldest) = self.shaking.pop_front().and_then(|oldest| oldest.upgrade())
            {
                let _ = oldest.shutdown(Shutdown::Both);
            }
            self.shaking.push_back(Arc::downgrade(&socket));
            let (me, attempts) = (me.clone(), attempts.clone());
            spawn("tuplewire accept".to_owned(), move || {
                let outcome = greet(&socket, Side::Acceptor, &me);
                drop(socket);
                drop(attempts.send((None, outcome)));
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

fn dial_until_answered(peer: usize, address: &str, me: &Identity, attempts: &Sender<Attempt>) {
    loop {
        let outcome = connect(address).map_err(Refusal::Stray).and_then(|socket| greet(&socket, Side::Dialer, me));
        let is_answered = !matches!(outcome, Err(Refusal::Stray(_)));
        if attempts.send((Some(peer), outcome)).is_err() || is_answered {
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
