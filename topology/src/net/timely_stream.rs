//! One connection as timely sees it: a stream of its own messages that never fails.
//!
//! Timely's receiving thread reads all the frames, so a batch is delivered before any progress message that was sent
//! after it. Timely panics on any I/O error, so a fault goes to the worker, and timely is shown the clean end of a stream.

use std::io::{self, Read, Write};
use std::net::Shutdown;
use std::ops::Range;
use std::sync::Arc;

use timely::communication::Hooks;
use timely::communication::allocator::zero_copy::initialize::{CommsGuard, initialize_networking_from_sockets};
use timely::communication::allocator::zero_copy::stream::Stream;
use timely::communication::allocator::{Allocator, ProcessBuilder, Thread};
use timely::communication::networking::MessageHeader;

use super::frame::{Fault, Kind};
use super::link::cannot_start;
use super::reader::Reader;
use super::{Link, LocalWorker};
use crate::Error;

/// The size of the header of one of timely's messages. All zeros ends a stream.
const MESSAGE_HEADER: usize = 48;

/// A frame ends with the message that takes it past this.
const FRAME_BYTES: usize = 256 << 10;

/// Starts timely's two threads for each link, which dropping the guard waits for. `links` has `None` in this worker's
/// place. Call it on the thread that is to run the dataflow.
pub(crate) fn start_timely(
    links: &[Option<Arc<Link>>],
    worker: &Arc<dyn LocalWorker>,
) -> Result<(Allocator, Option<CommsGuard>), Error> {
    if links.is_empty() {
        return Ok((Allocator::Thread(Thread::default()), None));
    }
    let streams = links.iter().map(|link| link.as_ref().map(|link| TimelyStream::new(link, worker)).transpose());
    let streams = streams.collect::<io::Result<_>>().map_err(cannot_start)?;
    let hooks = Hooks::default();
    let own = ProcessBuilder::new_typed_vector(1, hooks.refill.clone(), None);
    let (mut builders, guard) =
        initialize_networking_from_sockets(own, streams, worker.index(), 1, hooks).map_err(cannot_start)?;
    Ok((Allocator::Tcp(builders.remove(0).build()), Some(guard)))
}

/// Timely makes one of these for each direction.
struct TimelyStream {
    link: Arc<Link>,
    worker: Arc<dyn LocalWorker>,
    reader: Reader,
    messages: io::Cursor<Vec<u8>>,
    has_ended: bool,
}

impl TimelyStream {
    fn new(link: &Arc<Link>, worker: &Arc<dyn LocalWorker>) -> io::Result<Self> {
        let reader = Reader::new(link.clone(), worker.clone())?;
        Ok(Self { link: link.clone(), worker: worker.clone(), reader, messages: Default::default(), has_ended: false })
    }

    fn read_messages(&mut self) -> Result<Vec<u8>, Error> {
        let messages = self.reader.read_until_progress()?;
        self.has_ended = check_messages(&messages, self.worker.index()).map_err(|fault| self.reader.explain(fault))?;
        Ok(messages.to_vec())
    }
}

impl Read for TimelyStream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let count = self.messages.read(buffer)?;
            if count > 0 {
                return Ok(count);
            }
            if self.has_ended {
                self.reader.read_to_end();
                return Ok(0);
            }
            self.messages = io::Cursor::new(self.read_messages().unwrap_or_else(|error| {
                self.worker.fail_for_peer(error);
                self.has_ended = true;
                vec![0; MESSAGE_HEADER]
            }));
        }
    }
}

impl Write for TimelyStream {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let messages = leading_messages(bytes, FRAME_BYTES);
        // After a failure timely still ends its stream cleanly, and the peer would wait for the rest for ever.
        if !self.worker.is_stopped() {
            self.link.send(Kind::Progress, messages);
        }
        Ok(messages.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Stream for TimelyStream {
    fn try_clone(&self) -> io::Result<Self> {
        Self::new(&self.link, &self.worker)
    }

    fn set_nonblocking(&self, _: bool) -> io::Result<()> {
        Ok(())
    }

    fn shutdown(&self, _: Shutdown) -> io::Result<()> {
        // After a failure, the cause is still to be sent.
        if !self.worker.is_stopped() {
            self.link.finish();
        }
        Ok(())
    }
}

/// The size and receivers of the message that `bytes` start with, if all of it is there.
fn first_message(bytes: &[u8]) -> Option<(usize, Range<usize>)> {
    // Timely adds to the length without a check, so one that could overflow must not reach it.
    let length = u64::from_be_bytes(*bytes.get(32..)?.first_chunk()?);
    let header = (length <= bytes.len() as u64).then(|| MessageHeader::try_read(bytes))??;
    Some((header.required_bytes(), header.target_lower..header.target_upper))
}

/// The first whole messages of `bytes`, stopping at the one that passes `enough`.
fn leading_messages(bytes: &[u8], enough: usize) -> &[u8] {
    let mut end = 0;
    while end < enough.min(bytes.len()) {
        end = first_message(&bytes[end..]).map_or(bytes.len(), |(size, _)| end + size);
    }
    &bytes[..end]
}

/// Checks that `bytes` are whole messages for `worker`. Returns whether the last one ends the stream.
pub(crate) fn check_messages(mut bytes: &[u8], worker: usize) -> Result<bool, Fault> {
    while !bytes.is_empty() {
        match first_message(bytes) {
            Some((MESSAGE_HEADER, _)) if bytes.len() == MESSAGE_HEADER => return Ok(true),
            Some((size, receivers)) if size > MESSAGE_HEADER && receivers == (worker..worker + 1) => {
                bytes = &bytes[size..]
            }
            _ => return Err(Fault::Damaged),
        }
    }
    Ok(false)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_for_another_worker_or_of_a_wild_length_is_refused() {
        let message = |target: u64, length: u64| {
            [&[0, 0, target, target + 1, length, 0].map(u64::to_be_bytes).concat()[..], &[7]].concat()
        };
        assert!(matches!(check_messages(&[message(3, 1), vec![0; MESSAGE_HEADER]].concat(), 3), Ok(true)));
        for bad in [message(2, 1), message(3, 2), message(3, u64::MAX), message(3, 0)] {
            assert!(check_messages(&bad, 3).is_err());
        }
        assert_eq!(leading_messages(&message(3, 1).repeat(3), 50).len(), 2 * 49);
    }
}
