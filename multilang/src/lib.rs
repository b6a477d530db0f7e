//! Storm's multi-lang protocol. Depend on the `tuplewire` crate, which re-exports it as `tuplewire::multilang`.
//!
//! A *host* runs a component as a *child* process. `protocol` has their messages, in `shell` we are the host, and in
//! `serve` we are the child.

#[doc(hidden)]
pub mod fuzzing;
mod protocol;
mod serve;
mod shell;

pub use serve::{serve_bolt, serve_spout};
pub use shell::{ShellBolt, ShellSpout};
