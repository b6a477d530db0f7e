//! The topology runtime of tuplewire. Depend on the `tuplewire` crate, which re-exports it as
//! `tuplewire::topology`.
//!
//! The modules are layers. `ARCHITECTURE.md` has their order, and the way of one tuple through them.

#[cfg(not(unix))]
compile_error!(
    "tuplewire's `topology` feature needs a Unix system; turn off the default features for the codecs alone"
);

mod checkpoint;
mod config;
mod connectors;
mod counters;
mod data;
mod dataflow;
mod error;
#[doc(hidden)]
pub mod fuzzing;
mod graph;
#[doc(hidden)]
pub mod internal;
mod launch;
mod net;
mod observe;
mod protocol;
mod shared;
#[cfg(test)]
mod simulation;
mod state;
mod task;
mod threads;
mod time;
mod topology;
mod worker;

pub use config::Config;
pub use connectors::{FileSink, FileSpout};
pub use counters::{Counters, Load, Traffic};
pub use data::{FieldRef, Row, Tuple, Values};
pub use error::{BoxError, Error, ErrorKind, Result};
pub use graph::{DEFAULT_STREAM, StreamRef, TaskId};
pub use launch::{Running, is_worker};
pub use observe::{Report, TaskLoad};
pub use protocol::Replay;
#[doc(hidden)]
pub use protocol::{DeadLetter, Retries};
pub use state::{KeyedState, Position, Positions, StateEntry};
pub use task::{Bolt, Collector, Emit, Held, Next, Spout, SpoutCollector, SpoutEmit, Task};
pub use time::{Aggregate, Timers, Window, Windows};
pub use topology::{BoltBuilder, SpoutBuilder, Topology, TopologyBuilder};
