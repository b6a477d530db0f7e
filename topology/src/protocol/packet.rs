//! What tasks send one another.

use crate::TaskId;
use crate::data::{Batch, Buffer};

/// The kind, the sender, the receiver and one number. They follow the bytes, so that a batch is never moved.
const TRAILER: usize = 1 + 4 + 4 + 8;

pub(crate) struct Packet {
    pub from: TaskId,
    pub to: TaskId,
    pub content: Content,
}

pub(crate) enum Content {
    /// `round` is the number of epochs that the sender had ended in this attempt.
    Tuples { batch: Batch, round: u32 },
    /// One batch has been handled, and batches of this many tuples would suit.
    Credit { batch_size: u32 },
    /// For a spout: pairs of a root and what to add to its sum.
    Acks(Buffer),
    /// For a spout: a tuple that descends from these roots has failed.
    Failure { roots: Vec<u64>, cause: String },
    /// From a spout: this root has timed out, and no earlier one is open.
    Expired { root: u64 },
}

impl Packet {
    pub fn into_bytes(self) -> Buffer {
        let (kind, number, mut bytes) = match self.content {
            Content::Tuples { batch: Batch { bytes, tuples }, round } => {
                (0, u64::from(round) << 32 | u64::from(tuples), bytes)
            }
            Content::Credit { batch_size } => (1, batch_size.into(), Buffer::spare()),
            Content::Acks(bytes) => (2, 0, bytes),
            Content::Failure { roots, cause } => {
                let mut bytes = Buffer::spare();
                bytes.extend(roots.iter().flat_map(|root| root.to_le_bytes()));
                bytes.extend_from_slice(cause.as_bytes());
                (3, roots.len() as u64, bytes)
            }
            Content::Expired { root } => (4, root, Buffer::spare()),
        };
        bytes.push(kind);
        bytes.extend_from_slice(&self.from.0.to_le_bytes());
        bytes.extend_from_slice(&self.to.0.to_le_bytes());
        bytes.extend_from_slice(&u64::to_le_bytes(number));
        bytes
    }

    /// `None` if the bytes make no sense.
    pub fn from_bytes(mut bytes: Buffer) -> Option<Self> {
        let (body, &[kind, ref rest @ ..]) = bytes.split_last_chunk::<TRAILER>()?;
        let from = TaskId(u32::from_le_bytes(*rest.first_chunk()?));
        let to = TaskId(u32::from_le_bytes(*rest[4..].first_chunk()?));
        let number = u64::from_le_bytes(*rest.last_chunk()?);
        let length = body.len();
        bytes.truncate(length);
        let content = match kind {
            0 => Content::Tuples { batch: Batch { bytes, tuples: number as u32 }, round: (number >> 32) as u32 },
            1 => Content::Credit { batch_size: number.try_into().ok()? },
            2 => Content::Acks(bytes),
            3 => {
                let (roots, cause) = bytes.split_at_checked(usize::try_from(number).ok()?.checked_mul(8)?)?;
                let roots = roots.as_chunks().0.iter().copied().map(u64::from_le_bytes).collect();
                Content::Failure { roots, cause: str::from_utf8(cause).ok()?.to_owned() }
            }
            4 => Content::Expired { root: number },
            _ => return None,
        };
        Some(Self { from, to, content })
    }
}
