//! Frames with a size limit and checksums, which timely's own messages lack.
//!
//! A header is the body's length (8 bytes), the kind (1), the body's CRC-32 (4) and a CRC-32 of
//! those (4), all big-endian. The last starts from the frame's number, so a lost or repeated frame shows.

use std::io::{self, Read};
use std::ops::Range;

use timely::communication::networking::MessageHeader;

pub(super) const HEADER: usize = 17;

/// The size of the header of one of timely's messages. All zeros ends a stream.
pub(super) const MESSAGE_HEADER: usize = 48;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// Whole timely messages.
    Messages,
    Heartbeat,
    /// The error that has ended the sender's run.
    Abort,
    /// The spouts are to stop.
    Drain,
}

#[derive(Debug)]
pub(super) enum Fault {
    TooLarge(u64),
    Damaged,
    Io(io::Error),
}

/// Numbers the frames of one direction.
#[derive(Default)]
pub(super) struct Framer {
    frames: u32,
}

impl Framer {
    fn seal(&mut self, fields: &[u8]) -> [u8; 4] {
        let mut crc = crc32fast::Hasher::new_with_initial(self.frames);
        self.frames = self.frames.wrapping_add(1);
        crc.update(fields);
        crc.finalize().to_be_bytes()
    }

    pub fn header(&mut self, kind: Kind, body: &[u8]) -> [u8; HEADER] {
        let mut header = [0; HEADER];
        header[..8].copy_from_slice(&(body.len() as u64).to_be_bytes());
        header[8] = kind as u8;
        header[9..13].copy_from_slice(&crc32fast::hash(body).to_be_bytes());
        let seal = self.seal(&header[..13]);
        header[13..].copy_from_slice(&seal);
        header
    }

    /// Reads one frame into `body`, which grows only as bytes arrive.
    pub fn read(&mut self, input: &mut impl Read, limit: usize, body: &mut Vec<u8>) -> Result<Kind, Fault> {
        let mut header = [0; HEADER];
        input.read_exact(&mut header).map_err(Fault::Io)?;
        let length = u64::from_be_bytes(std::array::from_fn(|index| header[index]));
        if length > limit as u64 {
            return Err(Fault::TooLarge(length));
        }
        let kind = [Kind::Messages, Kind::Heartbeat, Kind::Abort, Kind::Drain].get(usize::from(header[8])).copied();
        let kind = kind.filter(|_| self.seal(&header[..13]) == header[13..]).ok_or(Fault::Damaged)?;
        body.clear();
        if input.take(length).read_to_end(body).map_err(Fault::Io)? as u64 != length {
            return Err(Fault::Io(io::ErrorKind::UnexpectedEof.into()));
        }
        (crc32fast::hash(body).to_be_bytes() == header[9..13]).then_some(kind).ok_or(Fault::Damaged)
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
pub(super) fn leading_messages(bytes: &[u8], enough: usize) -> &[u8] {
    let mut end = 0;
    while end < enough.min(bytes.len()) {
        end = first_message(&bytes[end..]).map_or(bytes.len(), |(size, _)| end + size);
    }
    &bytes[..end]
}

/// Checks that `bytes` are whole messages for `worker`. Returns whether the last one ends the stream.
pub(super) fn check_messages(mut bytes: &[u8], worker: usize) -> Result<bool, Fault> {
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

    fn two_frames() -> Vec<u8> {
        let mut framer = Framer::default();
        [&framer.header(Kind::Abort, b"first")[..], b"first", &framer.header(Kind::Heartbeat, b"")].concat()
    }

    fn read_both(mut bytes: &[u8]) -> Result<[Kind; 2], Fault> {
        let mut framer = Framer::default();
        Ok([framer.read(&mut bytes, 100, &mut Vec::new())?, framer.read(&mut bytes, 100, &mut Vec::new())?])
    }

    #[test]
    fn every_flipped_bit_every_cut_and_a_lost_frame_are_seen() {
        let bytes = two_frames();
        assert_eq!(read_both(&bytes).unwrap(), [Kind::Abort, Kind::Heartbeat]);
        for bit in 0..bytes.len() * 8 {
            let mut damaged = bytes.clone();
            damaged[bit / 8] ^= 1 << (bit % 8);
            assert!(matches!(read_both(&damaged), Err(Fault::Damaged | Fault::TooLarge(_))), "bit {bit}");
            assert!(matches!(read_both(&bytes[..bit / 8]), Err(Fault::Io(_))));
        }
        assert!(matches!(read_both(&bytes[HEADER + 5..]), Err(Fault::Damaged)));
    }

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
