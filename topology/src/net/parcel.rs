//! A packet as a timely container.

use std::io::Write;

use timely::communication::Push;
use timely::dataflow::channels::pushers::exchange::Distributor;
use timely::dataflow::channels::{ContainerBytes, Message, Stamp};

use crate::TaskId;
use crate::data::Buffer;
use crate::worker::{Kind, Packet};

/// The kind, the sender, the receiver and the count.
const HEADER: usize = 16;

#[derive(Clone, Default)]
pub(super) struct Parcel {
    pub worker: usize,
    /// Timely takes a container's default for empty.
    pub packet: Option<Packet>,
}

impl timely::Accountable for Parcel {
    fn record_count(&self) -> i64 {
        self.packet.is_some().into()
    }
}

pub(super) fn unpack(bytes: &[u8]) -> Option<Packet> {
    let (header, body) = bytes.split_first_chunk::<HEADER>()?;
    let [kind, from, to, count] = std::array::from_fn(|index| u32::from_le_bytes(header.as_chunks().0[index]));
    let mut bytes = if body.is_empty() { Buffer::default() } else { Buffer::spare() };
    bytes.extend_from_slice(body);
    Some(Packet { kind: *Kind::ALL.get(kind as usize)?, from: TaskId(from), to: TaskId(to), count, bytes })
}

impl ContainerBytes for Parcel {
    /// This cannot fail, so nonsense becomes a packet that no task takes, which the switchboard reports.
    fn from_bytes(bytes: timely::bytes::arc::Bytes) -> Self {
        let undeliverable = || Packet::bare(Kind::End, TaskId(u32::MAX), TaskId(u32::MAX));
        Self { worker: 0, packet: Some(unpack(&bytes).unwrap_or_else(undeliverable)) }
    }

    fn length_in_bytes(&self) -> usize {
        self.packet.as_ref().map_or(0, |packet| HEADER + packet.bytes.len())
    }

    fn into_bytes<W: Write>(&self, writer: &mut W) {
        let Some(Packet { kind, from, to, count, bytes }) = &self.packet else { return };
        let header = [*kind as u32, from.0, to.0, *count].map(u32::to_le_bytes);
        let written = writer.write_all(header.as_flattened()).and_then(|()| writer.write_all(bytes));
        written.expect("timely has made room for `length_in_bytes`");
    }
}

/// Sends each parcel whole to the worker that it names.
pub(super) struct ByAddress;

impl Distributor<Parcel> for ByAddress {
    fn partition<T: Clone, P: Push<Message<T, Parcel>>>(
        &mut self,
        parcel: &mut Parcel,
        stamp: &Stamp<T>,
        pushers: &mut [P],
    ) {
        let pusher = &mut pushers[parcel.worker];
        Message::push_at(parcel, stamp.clone(), pusher);
    }

    fn flush<T: Clone, P: Push<Message<T, Parcel>>>(&mut self, _: &Stamp<T>, _: &mut [P]) {}
}
