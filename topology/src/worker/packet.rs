//! What tasks send one another.

use crate::TaskId;
use crate::data::Buffer;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Kind {
    /// A batch of `count` tuples.
    #[default]
    Tuples,
    /// The sender's last packet of tuples has gone before.
    End,
    /// One batch has been handled, and batches of up to `count` tuples would suit.
    Credit,
    /// Acks and fails for a spout.
    Outcomes,
}

impl Kind {
    pub const ALL: [Self; 4] = [Self::Tuples, Self::End, Self::Credit, Self::Outcomes];
}

#[derive(Clone, Default)]
pub(crate) struct Packet {
    pub kind: Kind,
    pub from: TaskId,
    pub to: TaskId,
    pub count: u32,
    pub bytes: Buffer,
}

impl Packet {
    pub fn bare(kind: Kind, from: TaskId, to: TaskId) -> Self {
        Self { kind, from, to, ..Self::default() }
    }
}
