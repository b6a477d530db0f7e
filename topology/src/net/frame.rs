//! Frames with a size limit and checksums.
//!
//! A header is the body's length (8 bytes), the kind (1), the body's CRC-32 (4) and a CRC-32 of
//! those (4), all big-endian. The last starts from the frame's number, so a lost or repeated frame shows.

use std::io::{self, Read};

pub(crate) const HEADER: usize = 17;

/// A body grows by so much at a time, so that a false length takes little memory.
const READ_STEP: usize = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// Whole messages of timely's.
    Progress,
    Packet,
    Heartbeat,
    /// The error that has ended the sender's run.
    Abort,
    /// The spouts are to stop.
    Drain,
    /// The spouts are to stop, since a host leaves. The others wait for its return.
    Pause,
    /// The counters of the sender's tasks.
    Tasks,
}

#[derive(Debug)]
pub(crate) enum Fault {
    TooLarge(u64),
    Damaged,
    Io(io::Error),
}

/// Numbers the frames of one direction.
#[derive(Default)]
pub(crate) struct Framer {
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
        let kind = [Kind::Progress, Kind::Packet, Kind::Heartbeat, Kind::Abort, Kind::Drain, Kind::Pause, Kind::Tasks]
            .get(usize::from(header[8]))
            .copied();
        let kind = kind.filter(|_| self.seal(&header[..13]) == header[13..]).ok_or(Fault::Damaged)?;
        body.clear();
        while body.len() < length as usize {
            let start = body.len();
            body.resize((length as usize).min(start + READ_STEP), 0);
            input.read_exact(&mut body[start..]).map_err(Fault::Io)?;
        }
        (crc32fast::hash(body).to_be_bytes() == header[9..13]).then_some(kind).ok_or(Fault::Damaged)
    }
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
}
