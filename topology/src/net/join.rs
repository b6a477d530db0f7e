//! Connects a worker to all the others. It dials those with a lower index, and accepts the rest.
//!
//! When two workers do not fit, the newcomer gives up, and the other waits for a better one. A worker is a newcomer
//! unless its launcher has run before, or it has met a peer that fits and the other one has not run either.

use std::collections::{BTreeMap, BTreeSet};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::mpsc::channel;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};

use super::calls::{Acceptor, Handshake, dial_until_answered};
use super::handshake::{Identity, Peer, Refusal};
use crate::graph::Plan;
use crate::protocol::{Invitation, Throttle};
use crate::threads::spawn;
use crate::{Error, ErrorKind};

/// The listener is looked at after an eighth of the time that the join has lasted, within these bounds.
const SHORTEST_POLL: Duration = Duration::from_millis(1);
const LONGEST_POLL: Duration = Duration::from_millis(20);

/// Two hosts with one index may never dial each other. So after this long, those that should have dialed are asked who
/// they are.
const PROBE_AFTER: Duration = Duration::from_secs(1);

/// How long a worker that does not fit gets to be replaced, before it is dialed again.
const PAUSE_AFTER_REFUSAL: Duration = Duration::from_secs(1);

/// Returns each other worker and its socket. `wait` pauses, and fails if the run is called off.
pub(crate) fn join(
    plan: &Arc<Plan>,
    index: usize,
    listener: TcpListener,
    invitation: &Invitation,
    warn: &dyn Fn(String),
    mut wait: impl FnMut(Duration) -> Result<(), Error>,
) -> Result<Vec<Option<(Peer, TcpStream)>>, Error> {
    let me = Arc::new(Identity::new(plan.clone(), index, invitation)?);
    let addresses = &invitation.addresses;
    let (sender, handshakes) = channel();
    let dial = |peer: usize| {
        let address = addresses[peer].clone();
        let me = Arc::downgrade(&me);
        let sender = sender.clone();
        spawn("tuplewire dial", move || dial_until_answered(peer, &address, &me, &sender)).map(drop)
    };
    let start = Instant::now();
    let mut state = JoinState {
        index,
        invitation,
        warn,
        peers: addresses.iter().map(|_| None).collect(),
        to_dial: (0..index).map(|peer| (start, peer)).collect(),
        last_errors: BTreeMap::new(),
        repeated: None,
    };
    let mut acceptor = Acceptor::new(listener, addresses.len());
    let mut is_to_probe = plan.options().cluster.is_some();
    let mut reminders = Throttle::default();
    loop {
        acceptor.admit(&me, &sender)?;
        state.forget_those_gone();
        for handshake in handshakes.try_iter() {
            state.note(handshake)?;
        }
        if state.missing().next().is_none() {
            return Ok(state.peers);
        }
        let now = Instant::now();
        for (_, peer) in state.to_dial.extract_if(..(now, usize::MAX), |_| true) {
            dial(peer)?;
        }
        if now - start >= plan.options().connect_timeout && !invitation.awaits_return {
            return Err(state.absence(plan.options().connect_timeout));
        }
        if now - start >= PROBE_AFTER && invitation.awaits_return && reminders.allows(now) {
            warn(state.absence(Duration::from_secs((now - start).as_secs())).to_string());
        }
        if is_to_probe && now - start >= PROBE_AFTER {
            is_to_probe = false;
            state.missing().filter(|&peer| peer > index).try_for_each(dial)?;
        }
        wait((start.elapsed() / 8).clamp(SHORTEST_POLL, LONGEST_POLL))?;
    }
}

/// Who has joined, and what is known of those who have not.
struct JoinState<'a> {
    index: usize,
    invitation: &'a Invitation,
    warn: &'a dyn Fn(String),
    peers: Vec<Option<(Peer, TcpStream)>>,
    /// When to dial whom.
    to_dial: BTreeSet<(Instant, usize)>,
    last_errors: BTreeMap<usize, Error>,
    /// An index that two open connections have claimed. One may be left from a machine that crashed, so it ends nothing.
    repeated: Option<usize>,
}

impl JoinState<'_> {
    fn note(&mut self, (dialed, outcome): Handshake) -> Result<(), Error> {
        let (me, workers) = (self.index, self.peers.len());
        match (dialed, outcome) {
            (_, Ok((peer, _))) if peer.index == me => return self.misplaced(dialed, shared_index(me)),
            // A probe, from either end.
            (Some(dialed), Ok(_) | Err(Refusal::Stray(_))) if dialed > me => {}
            (None, Ok((peer, _))) if peer.index < me => {}
            (_, Ok((peer @ Peer { index, .. }, socket))) if dialed.map_or(index < workers, |it| it == index) => {
                // A host that was restarted comes again too, but has closed its first connection.
                if self.peers[index].replace((peer, socket)).is_some_and(|(_, earlier)| is_open(&earlier)) {
                    (self.warn)(format!("it seems that {}", shared_index(index)));
                    self.repeated = Some(index);
                }
            }
            (_, Ok((Peer { index, .. }, _))) => {
                let advice = "give every host the same list and its own index";
                return self.misplaced(
                    dialed,
                    Error::config(format_args!("worker {me} met worker {index} in another's place; {advice}")),
                );
            }
            (Some(peer), Err(stray @ Refusal::Stray(_))) => {
                // That a refused worker has gone says less than why it was refused.
                if self.last_errors.get(&peer).is_none_or(|error| error.kind() == ErrorKind::MissingWorker) {
                    self.last_errors.insert(peer, stray.into_error(me));
                }
            }
            (None, Err(Refusal::Stray(why))) => {
                tracing::debug!(target: "tuplewire", %why, "dropped a stray connection")
            }
            (_, Err(refusal)) if self.is_newcomer(dialed, &refusal) => return Err(refusal.into_error(me)),
            (_, Err(refusal)) => {
                let peer = dialed.or(refusal.peer());
                let is_proven = matches!(refusal, Refusal::Mismatch { .. });
                self.wait_for_another(dialed, peer, is_proven, refusal.into_error(me));
            }
        }
        Ok(())
    }

    fn is_newcomer(&self, dialed: Option<usize>, refusal: &Refusal) -> bool {
        match refusal {
            _ if self.invitation.has_run => false,
            Refusal::Mismatch { has_run, .. } => *has_run || self.peers.iter().all(Option::is_none),
            // Anybody who connects could claim these, so they must not end the run.
            _ => dialed.is_some_and(|dialed| dialed < self.index),
        }
    }

    /// A host that has run knows that its own place is right.
    fn misplaced(&mut self, dialed: Option<usize>, error: Error) -> Result<(), Error> {
        if !self.invitation.has_run {
            return Err(error);
        }
        self.wait_for_another(dialed, dialed, true, error);
        Ok(())
    }

    fn wait_for_another(&mut self, dialed: Option<usize>, peer: Option<usize>, is_proven: bool, error: Error) {
        self.to_dial
            .extend(dialed.filter(|&peer| peer < self.index).map(|peer| (Instant::now() + PAUSE_AFTER_REFUSAL, peer)));
        let Some(peer) = peer.filter(|&peer| peer < self.peers.len()) else { return };
        // A stranger could change its story at each try.
        let is_news = |last: Error| {
            last.kind() == ErrorKind::MissingWorker || (is_proven && last.to_string() != error.to_string())
        };
        if self.last_errors.insert(peer, error.clone()).is_none_or(is_news) {
            (self.warn)(format!("refused a connection: {error}"));
        }
    }

    /// A peer that has joined may have been refused by another since, or have started anew.
    fn forget_those_gone(&mut self) {
        for (peer, place) in self.peers.iter_mut().enumerate() {
            if place.take_if(|(_, socket)| !is_open(socket)).is_some() && peer < self.index {
                self.to_dial.insert((Instant::now(), peer));
            }
        }
    }

    fn missing(&self) -> impl Iterator<Item = usize> {
        (0..self.peers.len()).filter(|&peer| peer != self.index && self.peers[peer].is_none())
    }

    fn absence(&self, timeout: Duration) -> Error {
        let kinds = self.missing().filter_map(|peer| self.last_errors.get(&peer)).map(Error::kind);
        // Those other kinds allow no restart, which a host that has run must not lose to a newcomer.
        let mut kinds = kinds.filter(|kind| *kind != ErrorKind::MissingWorker && !self.invitation.has_run);
        let kind = kinds.next().unwrap_or(ErrorKind::MissingWorker);
        let lines = self.missing().map(|peer| {
            let last_error = self.last_errors.get(&peer).map_or("it did not connect".to_owned(), Error::to_string);
            format!("\n- worker {peer} ({}): {last_error}", self.invitation.addresses[peer])
        });
        let hint = self.repeated.map(|index| format!("\nIt seems that {}", shared_index(index)));
        let lines: String = lines.chain(hint).collect();
        Error::new(kind, format_args!("worker {} still misses these after {timeout:?}:{lines}", self.index))
    }
}

fn shared_index(index: usize) -> Error {
    Error::config(format_args!("two hosts have the index {index}; give every host the same list and its own index"))
}

/// Only Linux tells that the other end has closed while its last bytes are unread.
fn is_open(socket: &TcpStream) -> bool {
    #[cfg(target_os = "linux")]
    let closed = PollFlags::RDHUP;
    #[cfg(not(target_os = "linux"))]
    let closed = PollFlags::HUP;
    !matches!(poll(&mut [PollFd::new(socket, closed)], Some(&Timespec::default())), Ok(1..))
}
