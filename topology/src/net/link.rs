//! One connection as timely sees it: a stream that never fails.
//!
//! Timely panics on any I/O error. So a fault goes to the worker as an error, and timely is shown
//! the clean end of a stream.

use std::io::{self, BufReader, IoSlice, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::frame::{Fault, Framer, HEADER, Kind, MESSAGE_HEADER, check_messages, leading_messages};
use crate::data::MAX_ROOTS;
use crate::worker::Switchboard;
use crate::{Error, ErrorKind};

/// A frame ends with the message that takes it past this.
const FRAME_BYTES: usize = 256 << 10;

/// What a frame may have beside its largest tuple: that one's anchor, and other tuples and acks.
const FRAME_SLACK: usize = MAX_ROOTS * 16 + (8 << 20);

/// Heartbeats in one peer timeout. Silence is counted in missed ones and not by the clock, so that
/// workers that were suspended together do not blame one another.
const BEATS: u32 = 5;

/// How long a failing worker tries to tell one peer why.
const FAREWELL: Duration = Duration::from_millis(100);

pub(super) struct Link {
    board: Arc<Switchboard>,
    /// Such as `worker 1 (10.0.0.2:7000)`.
    peer: String,
    socket: TcpStream,
    sending: Mutex<Sending>,
    pub bytes_sent: AtomicU64,
}

struct Sending {
    /// `None` once nothing more can be sent.
    framer: Option<Framer>,
    last: Instant,
    has_drained: bool,
}

impl Link {
    pub fn new(board: Arc<Switchboard>, peer: String, socket: TcpStream) -> io::Result<Arc<Self>> {
        let timeout = board.plan.config.peer_timeout;
        socket.set_read_timeout(Some(beat(timeout)))?;
        socket.set_write_timeout(Some(timeout))?;
        let sending = Mutex::new(Sending { framer: Some(Framer::default()), last: Instant::now(), has_drained: false });
        Ok(Arc::new(Self { board, peer, socket, sending, bytes_sent: AtomicU64::new(0) }))
    }

    fn send(&self, sending: &mut Sending, kind: Kind, body: &[u8]) {
        let Some(framer) = &mut sending.framer else { return };
        let header = framer.header(kind, body);
        sending.last = Instant::now();
        self.bytes_sent.fetch_add((HEADER + body.len()) as u64, Ordering::Relaxed);
        if let Err(why) = write_all(&self.socket, &mut [IoSlice::new(&header), IoSlice::new(body)]) {
            sending.framer = None;
            // After any other error the reader hears what happened, perhaps with the peer's own cause.
            if is_timeout(&why) {
                self.fail(Fault::Io(why));
            }
        }
    }

    fn beat_if_due(&self) {
        let interval = beat(self.board.plan.config.peer_timeout);
        if let Some(mut sending) = self.sending.try_lock().filter(|sending| sending.last.elapsed() >= interval / 2) {
            self.send(&mut sending, Kind::Heartbeat, &[]);
        }
    }

    pub fn abort(&self, cause: &Error) {
        if let Some(mut sending) = self.sending.try_lock_for(FAREWELL) {
            let _ = self.socket.set_write_timeout(Some(FAREWELL));
            self.send(&mut sending, Kind::Abort, &tuplewire_core::to_vec(cause).unwrap_or_default());
            sending.framer = None;
            let _ = self.socket.shutdown(Shutdown::Write);
        } else {
            self.disconnect();
        }
    }

    /// Tells the peer, once, to stop its spouts. If the link is busy, a later call does.
    pub fn drain(&self) {
        if let Some(mut sending) = self.sending.try_lock_for(FAREWELL).filter(|sending| !sending.has_drained) {
            sending.has_drained = true;
            self.send(&mut sending, Kind::Drain, &[]);
        }
    }

    pub fn disconnect(&self) {
        let _ = self.socket.shutdown(Shutdown::Both);
    }

    fn fail(&self, fault: Fault) {
        let (me, peer) = (self.board.index, &self.peer);
        let (kind, message) = match fault {
            Fault::TooLarge(size) => {
                (ErrorKind::FrameTooLarge, format!("worker {me} got a frame from {peer} that claims {size} bytes"))
            }
            Fault::Damaged => (ErrorKind::Damaged, format!("worker {me} got a damaged frame from {peer}")),
            Fault::Io(why) if is_timeout(&why) => {
                let timeout = self.board.plan.config.peer_timeout;
                (
                    ErrorKind::Unresponsive,
                    format!("{peer} has not answered worker {me} for {timeout:?}: it is frozen or cut off"),
                )
            }
            Fault::Io(why) => (ErrorKind::LinkCut, format!("worker {me} lost its connection to {peer}: {why}")),
        };
        self.board.fail(Error::new(kind, message));
    }
}

fn beat(peer_timeout: Duration) -> Duration {
    (peer_timeout / BEATS).max(Duration::from_millis(1))
}

fn is_timeout(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::WouldBlock | io::ErrorKind::TimedOut)
}

fn write_all(mut socket: &TcpStream, mut parts: &mut [IoSlice<'_>]) -> io::Result<()> {
    while !parts.is_empty() {
        match socket.write_vectored(parts) {
            Ok(written) => IoSlice::advance_slices(&mut parts, written),
            Err(why) if why.kind() == io::ErrorKind::Interrupted => {}
            Err(why) => return Err(why),
        }
    }
    Ok(())
}

/// Reads the socket, and sends heartbeats meanwhile.
struct Patient {
    link: Arc<Link>,
    /// More at first, since the peer may still be joining others.
    beats: u32,
}

impl Read for Patient {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        for _ in 0..std::mem::replace(&mut self.beats, BEATS) {
            self.link.beat_if_due();
            match (&self.link.socket).read(buffer) {
                Err(why) if is_timeout(&why) => {}
                outcome => return outcome,
            }
        }
        Err(io::ErrorKind::TimedOut.into())
    }
}

/// Timely makes one of these for each direction.
pub(super) struct Stream {
    link: Arc<Link>,
    input: BufReader<Patient>,
    framer: Framer,
    messages: io::Cursor<Vec<u8>>,
    ended: bool,
}

impl Stream {
    pub fn new(link: Arc<Link>) -> Self {
        let config = &link.board.plan.config;
        let joining = config.connect_timeout.div_duration_f32(beat(config.peer_timeout)) as u32;
        let input = BufReader::new(Patient { link: link.clone(), beats: BEATS.saturating_add(joining) });
        Self { link, input, framer: Framer::default(), messages: io::Cursor::default(), ended: false }
    }

    /// Reads a frame, and leaves its messages. Returns whether they are the last.
    fn next_frame(&mut self) -> Result<bool, Fault> {
        let (board, body) = (&self.link.board, self.messages.get_mut());
        match self.framer.read(&mut self.input, board.plan.max_record().saturating_add(FRAME_SLACK), body)? {
            Kind::Messages => return check_messages(body, board.index),
            Kind::Heartbeat => body.clear(),
            Kind::Drain => {
                board.drain();
                body.clear();
            }
            Kind::Abort => {
                board.fail(tuplewire_core::from_slice(body).map_err(|_| Fault::Damaged)?);
                *body = vec![0; MESSAGE_HEADER];
            }
        }
        Ok(!body.is_empty())
    }
}

impl Read for Stream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let count = self.messages.read(buffer)?;
            if count > 0 {
                return Ok(count);
            }
            if self.ended {
                // To close a socket with unread bytes would reset it, and the peer could lose our last ones.
                let _ = io::copy(&mut self.input, &mut io::sink());
                return Ok(0);
            }
            self.messages.set_position(0);
            self.ended = self.next_frame().unwrap_or_else(|fault| {
                self.link.fail(fault);
                *self.messages.get_mut() = vec![0; MESSAGE_HEADER];
                true
            });
        }
    }
}

impl Write for Stream {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let body = leading_messages(bytes, FRAME_BYTES);
        // After a failure timely still ends its stream cleanly, and the peer would wait for the rest for ever.
        if !self.link.board.is_stopped() {
            self.link.send(&mut self.link.sending.lock(), Kind::Messages, body);
        }
        Ok(body.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl timely::communication::allocator::zero_copy::stream::Stream for Stream {
    fn try_clone(&self) -> io::Result<Self> {
        Ok(Self::new(self.link.clone()))
    }

    fn set_nonblocking(&self, _: bool) -> io::Result<()> {
        Ok(())
    }

    fn shutdown(&self, how: Shutdown) -> io::Result<()> {
        // After a failure, the cause is still to be sent.
        if !self.link.board.is_stopped() {
            self.link.sending.lock().framer = None;
            let _ = self.link.socket.shutdown(how);
        }
        Ok(())
    }
}
