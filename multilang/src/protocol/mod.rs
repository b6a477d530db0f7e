//! The messages of the protocol, and how they are cut from a stream of bytes. Nothing here knows a process.

mod frames;
mod messages;
mod setup;
mod values;

pub(crate) use frames::{END, Frames};
pub(crate) use messages::{Emit, FromChild, FromHost, HEARTBEAT_STREAM, Input, TICK_STREAM, parse};
pub(crate) use setup::{Setup, number_of, setup_message, task_numbered};
pub(crate) use values::{JsonValues, Push, UntypedJson, print_values, push_typed};
