//! Connections between workers: who may join, how bytes are framed, and how timely shares them.

mod frame;
mod handshake;
mod join;
mod link;
mod manifest;
mod reader;
mod timely_stream;

pub(crate) use frame::{Framer, Kind};
pub(crate) use handshake::{Identity, Side, read_manifest, shake};
pub(crate) use join::{join, listen};
pub(crate) use link::Link;
pub(crate) use manifest::{difference, shape_of};
pub(crate) use reader::LocalWorker;
pub(crate) use timely_stream::{check_messages, start_timely};
