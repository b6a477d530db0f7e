//! The receiving side of one connection.

use std::io::{self, BufReader, Read};
use std::sync::Arc;
use std::time::Duration;

use super::Link;
use super::frame::{Fault, Framer, Kind};
use crate::counters::{AllTasks, Stop};
use crate::data::{Buffer, MAX_ROOTS};
use crate::graph::Plan;
use crate::protocol::Packet;
use crate::{Error, ErrorKind};

/// What a frame may have beside its largest tuple: that one's anchor, and other tuples.
const FRAME_SLACK: usize = MAX_ROOTS * 16 + (8 << 20);

/// The peer timeout is counted in so many reads that time out, and not by the clock, so that workers that were
/// suspended together do not blame one another.
const READS_PER_TIMEOUT: u32 = 5;

/// What a connection needs of its worker.
pub(crate) trait LocalWorker: Send + Sync {
    fn plan(&self) -> &Plan;
    fn index(&self) -> usize;
    /// Hands a packet to its task. It never blocks.
    fn deliver(&self, packet: Packet);
    fn drain(&self, stop: Stop);
    fn note_tasks(&self, of_another_host: AllTasks);
    /// Ends the run with `error`, unless it has ended already.
    fn fail(&self, error: Error);
    /// As [`fail`](Self::fail), for an error of another worker or of the link to one.
    fn fail_for_peer(&self, error: Error);
    fn is_stopped(&self) -> bool;
}

pub(super) struct Reader {
    worker: Arc<dyn LocalWorker>,
    input: BufReader<TimedSocket>,
    framer: Framer,
}

struct TimedSocket {
    link: Arc<Link>,
    /// More at first, since the peer may still be joining others.
    reads: u32,
}

impl Read for TimedSocket {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        for _ in 0..std::mem::replace(&mut self.reads, READS_PER_TIMEOUT) {
            let Link { socket, session, .. } = &*self.link;
            let outcome = match session {
                Some(session) => session.read(socket, buffer),
                None => (&*socket).read(buffer),
            };
            match outcome {
                Err(why) if is_timeout(&why) => {}
                outcome => return outcome,
            }
        }
        Err(io::ErrorKind::TimedOut.into())
    }
}

fn is_timeout(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::WouldBlock | io::ErrorKind::TimedOut)
}

impl Reader {
    pub fn new(link: Arc<Link>, worker: Arc<dyn LocalWorker>) -> io::Result<Self> {
        let options = worker.plan().options();
        let read_timeout = (options.peer_timeout / READS_PER_TIMEOUT).max(Duration::from_millis(1));
        link.socket.set_read_timeout(Some(read_timeout))?;
        let reads = READS_PER_TIMEOUT.saturating_add(options.connect_timeout.div_duration_f32(read_timeout) as u32);
        Ok(Self { worker, input: BufReader::new(TimedSocket { link, reads }), framer: Framer::default() })
    }

    /// Hands the worker all that comes before the next messages of timely's, and returns those.
    pub fn read_until_progress(&mut self) -> Result<Buffer, Error> {
        let limit = self.worker.plan().max_record().saturating_add(FRAME_SLACK);
        loop {
            let mut body = Buffer::spare();
            match self.framer.read(&mut self.input, limit, &mut body).map_err(|fault| self.explain(fault))? {
                Kind::Progress => return Ok(body),
                Kind::Packet => {
                    self.worker.deliver(Packet::from_bytes(body).ok_or_else(|| self.explain(Fault::Damaged))?)
                }
                Kind::Heartbeat => {}
                Kind::Drain => self.worker.drain(Stop::Drain),
                Kind::Pause => self.worker.drain(Stop::Pause),
                Kind::Tasks => {
                    self.worker.note_tasks(tuplewire_core::from_slice(&body).map_err(|_| self.explain(Fault::Damaged))?)
                }
                Kind::Abort => {
                    return Err(tuplewire_core::from_slice(&body).unwrap_or_else(|_| self.explain(Fault::Damaged)));
                }
            }
        }
    }

    /// To close a socket with unread bytes would reset it, and the peer could lose our last ones.
    pub fn read_to_end(&mut self) {
        let _ = io::copy(&mut self.input, &mut io::sink());
    }

    pub fn explain(&self, fault: Fault) -> Error {
        let me = self.worker.index();
        let peer = &self.input.get_ref().link.peer;
        let (kind, message) = match fault {
            Fault::TooLarge(size) => {
                (ErrorKind::FrameTooLarge, format!("worker {me} got a frame from {peer} that claims {size} bytes"))
            }
            Fault::Damaged => (ErrorKind::Damaged, format!("worker {me} got a damaged frame from {peer}")),
            Fault::Io(why) if why.kind() == io::ErrorKind::InvalidData => {
                (ErrorKind::Damaged, format!("worker {me} got a damaged frame from {peer}: {why}"))
            }
            Fault::Io(why) if is_timeout(&why) => {
                let timeout = self.worker.plan().options().peer_timeout;
                let message = format!("{peer} has not answered worker {me} for {timeout:?}: it is frozen or cut off");
                (ErrorKind::Unresponsive, message)
            }
            Fault::Io(why) if why.kind() == io::ErrorKind::UnexpectedEof => {
                (ErrorKind::LinkCut, format!("worker {me} lost its connection to {peer}: the other end closed it"))
            }
            Fault::Io(why) => (ErrorKind::LinkCut, format!("worker {me} lost its connection to {peer}: {why}")),
        };
        Error::new(kind, message)
    }
}
