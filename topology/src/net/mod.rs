//! Connections between workers: who may join, how bytes are framed and encrypted, and how timely shares them.

mod calls;
mod encryption;
mod frame;
mod handshake;
mod join;
mod link;
mod manifest;
mod reader;
mod timely_stream;
#[cfg_attr(not(feature = "encryption"), path = "no_tls.rs")]
mod tls;
mod versions;

pub(crate) use calls::listen;
pub(crate) use encryption::Offer;
pub(crate) use frame::{Framer, Kind};
pub(crate) use handshake::{Identity, Peer, read_message, shake};
pub(crate) use join::join;
pub(crate) use link::Link;
pub(crate) use manifest::{Manifest, difference, shape_of};
pub(crate) use reader::LocalWorker;
pub(crate) use timely_stream::{check_messages, start_timely};
pub(crate) use versions::KEY_DIFFERS;
