//! Connections between workers: who may join, how bytes are framed, and timely on top.

mod dataflow;
mod frame;
pub mod fuzzing;
mod handshake;
mod join;
mod link;
mod manifest;
mod parcel;

pub(crate) use dataflow::{Network, Uplink};
pub(crate) use join::{join, listen};
