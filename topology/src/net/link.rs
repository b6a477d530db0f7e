//! The sending side of one connection.
//!
//! Sending never blocks, so the thread that reads a connection can answer on it. A frame is queued, and whoever flushes
//! the queue writes what the socket takes at once. Only the rest, and heartbeats, need the link's own thread.

use std::collections::VecDeque;
use std::io::{self, IoSlice, Write};
use std::net::{Shutdown, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex, MutexGuard};

use super::frame::{Framer, HEADER, Kind};
use super::tls::Session;
use crate::counters::{AllTasks, Stop};
use crate::data::Buffer;
use crate::protocol::Packet;
use crate::threads::spawn;
use crate::{Error, ErrorKind};

/// A link that has nothing to send has so many heartbeats in one peer timeout, and at least one in a second.
const HEARTBEATS: u32 = 10;

const FRAMES_PER_WRITE: usize = 8;

pub(crate) struct Link {
    /// Such as `worker 1 (10.0.0.2:7000)`.
    pub(super) peer: String,
    pub(super) socket: TcpStream,
    pub(super) session: Option<Session>,
    sending: Mutex<Sending>,
    changed: Condvar,
    bytes_sent: AtomicU64,
}

#[derive(Default)]
struct Sending {
    framer: Framer,
    /// Credit bounds what waits here.
    queue: VecDeque<Frame>,
    /// Whether a thread is writing, with the lock released. It also writes what is queued meanwhile.
    is_writing: bool,
    has_sent: bool,
    /// No more frames are taken.
    is_closed: bool,
    /// And all have been written, or never will be.
    is_shut_down: bool,
}

struct Frame {
    /// An encrypted frame has it in its body.
    header: Option<[u8; HEADER]>,
    body: Buffer,
    written: usize,
}

impl Frame {
    fn parts(&self) -> [&[u8]; 2] {
        [self.header.as_ref().map_or(&[], |header| header), &self.body]
    }

    fn len(&self) -> usize {
        self.parts().iter().map(|part| part.len()).sum()
    }
}

impl Link {
    /// `peer_timeout` is the other end's.
    pub fn start(
        peer: String,
        socket: TcpStream,
        session: Option<Session>,
        peer_timeout: Duration,
    ) -> Result<Arc<Self>, Error> {
        // A peer that takes nothing says nothing either, which the reader sees.
        socket.set_write_timeout(None).map_err(cannot_start)?;
        let link = Arc::new(Self {
            peer,
            socket,
            session,
            sending: Mutex::default(),
            changed: Condvar::new(),
            bytes_sent: AtomicU64::new(0),
        });
        let interval = (peer_timeout / HEARTBEATS).clamp(Duration::from_millis(1), Duration::from_secs(1));
        let own = link.clone();
        spawn("tuplewire write", move || own.write_until_closed(interval))?;
        Ok(link)
    }

    /// Gives the packet its place among the frames. [`flush`](Self::flush) must follow.
    pub fn enqueue(&self, packet: Packet) {
        self.push(&mut self.sending.lock(), Kind::Packet, packet.into_bytes());
    }

    pub(super) fn send(&self, kind: Kind, bytes: &[u8]) {
        let mut body = Buffer::default();
        body.extend_from_slice(bytes);
        self.push(&mut self.sending.lock(), kind, body);
        self.flush();
    }

    fn push(&self, sending: &mut Sending, kind: Kind, body: Buffer) {
        if sending.is_closed {
            return;
        }
        let mut frame = Frame { header: Some(sending.framer.header(kind, &body)), body, written: 0 };
        if let Some(session) = &self.session {
            let mut sealed = Buffer::spare();
            // The link then ends, which both readers report.
            sending.is_closed = session.seal(frame.parts(), &mut sealed).is_err();
            frame = Frame { header: None, body: sealed, written: 0 };
        }
        self.bytes_sent.fetch_add(frame.len() as u64, Ordering::Relaxed);
        sending.queue.push_back(frame);
        sending.has_sent = true;
    }

    pub fn flush(&self) {
        let mut sending = self.sending.lock();
        if !sending.is_writing && (self.write_queue(&mut sending, write_without_waiting).is_err() || sending.is_closed)
        {
            self.changed.notify_all();
        }
    }

    fn write_queue(&self, sending: &mut MutexGuard<'_, Sending>, write: WriteFn) -> io::Result<()> {
        sending.is_writing = true;
        let mut outcome = Ok(());
        while outcome.is_ok() && !sending.queue.is_empty() {
            let mut frames = std::mem::take(&mut sending.queue);
            outcome = MutexGuard::unlocked(sending, || write_frames(&self.socket, &mut frames, write));
            frames.append(&mut sending.queue);
            sending.queue = frames;
        }
        sending.is_writing = false;
        outcome
    }

    fn write_until_closed(&self, heartbeat_interval: Duration) {
        let mut next_heartbeat = Instant::now() + heartbeat_interval;
        let mut sending = self.sending.lock();
        loop {
            if Instant::now() >= next_heartbeat {
                next_heartbeat = Instant::now() + heartbeat_interval;
                if !sending.has_sent {
                    self.push(&mut sending, Kind::Heartbeat, Buffer::default());
                }
                sending.has_sent = false;
            }
            // After an error the reader hears what happened, perhaps with the peer's own cause.
            if !sending.is_writing && (self.write_queue(&mut sending, write_waiting).is_err() || sending.is_closed) {
                break;
            }
            self.changed.wait_until(&mut sending, next_heartbeat);
        }
        let _ = self.socket.shutdown(Shutdown::Write);
        sending.queue.clear();
        sending.is_closed = true;
        sending.is_shut_down = true;
        self.changed.notify_all();
    }

    /// Tells the peer to stop its spouts.
    pub fn stop(&self, stop: Stop) {
        self.send(if stop == Stop::Drain { Kind::Drain } else { Kind::Pause }, &[]);
    }

    pub fn send_tasks(&self, tasks: &AllTasks) {
        self.send(Kind::Tasks, &tuplewire_core::to_vec(tasks).unwrap_or_default());
    }

    /// Tells the peer why this worker ends, and nothing after that.
    pub fn abort(&self, cause: &Error) {
        self.send(Kind::Abort, &tuplewire_core::to_vec(cause).unwrap_or_default());
        self.close();
    }

    fn close(&self) {
        self.sending.lock().is_closed = true;
        self.changed.notify_all();
    }

    /// Returns when all that is queued has been written.
    pub(super) fn finish(&self) {
        self.close();
        self.changed.wait_while(&mut self.sending.lock(), |sending| !sending.is_shut_down);
    }

    /// Ends both directions at once, and with them the threads that serve them.
    pub fn disconnect(&self) {
        let _ = self.socket.shutdown(Shutdown::Both);
        self.close();
    }

    pub fn bytes_sent(&self) -> u64 {
        self.bytes_sent.load(Ordering::Relaxed)
    }
}

pub(super) fn cannot_start(why: io::Error) -> Error {
    Error::new(ErrorKind::Launch, format_args!("cannot start the network: {why}"))
}

type WriteFn = fn(&TcpStream, &[IoSlice<'_>]) -> io::Result<usize>;

fn write_waiting(mut socket: &TcpStream, parts: &[IoSlice<'_>]) -> io::Result<usize> {
    socket.write_vectored(parts)
}

#[cfg(target_os = "linux")]
fn write_without_waiting(socket: &TcpStream, parts: &[IoSlice<'_>]) -> io::Result<usize> {
    use rustix::net::{SendFlags, sendmsg};
    Ok(sendmsg(socket, parts, &mut Default::default(), SendFlags::DONTWAIT | SendFlags::NOSIGNAL)?)
}

/// Not every system heeds a request not to wait, so there the link's thread writes everything.
#[cfg(not(target_os = "linux"))]
fn write_without_waiting(_: &TcpStream, _: &[IoSlice<'_>]) -> io::Result<usize> {
    Err(io::ErrorKind::WouldBlock.into())
}

/// Removes the frames that it has written.
fn write_frames(socket: &TcpStream, frames: &mut VecDeque<Frame>, write: WriteFn) -> io::Result<()> {
    while let Some(first) = frames.front() {
        let mut parts = [[IoSlice::new(&[]); 2]; FRAMES_PER_WRITE];
        for (parts, frame) in parts.iter_mut().zip(&*frames) {
            *parts = frame.parts().map(IoSlice::new);
        }
        let mut parts = parts.as_flattened_mut();
        IoSlice::advance_slices(&mut parts, first.written);
        let mut written = match write(socket, parts) {
            Ok(written) => first.written + written,
            Err(why) if why.kind() == io::ErrorKind::Interrupted => continue,
            Err(why) => return Err(why),
        };
        while let Some(frame) = frames.pop_front_if(|frame| frame.len() <= written) {
            written -= frame.len();
        }
        if let Some(first) = frames.front_mut() {
            first.written = written;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::net::TcpListener;

    use super::*;

    #[test]
    fn sending_to_a_peer_that_does_not_read_never_waits_and_loses_nothing() {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let socket = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
        let link = Link::start(String::new(), socket, None, Duration::from_secs(10)).unwrap();
        let body = |number: usize| vec![number as u8; number * 997];
        for number in 0..200 {
            link.send(Kind::Packet, &body(number));
        }
        link.abort(&Error::aborted());

        let (mut peer, _) = listener.accept().unwrap();
        let mut framer = Framer::default();
        let mut read = Vec::new();
        let mut count = 0;
        loop {
            match framer.read(&mut peer, usize::MAX, &mut read).unwrap() {
                Kind::Heartbeat => continue,
                Kind::Abort => break,
                _ => assert!(read == body(count)),
            }
            count += 1;
        }
        assert_eq!(count, 200);
        link.finish();
    }
}
