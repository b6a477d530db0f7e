//! The topology runtime of tuplewire. Depend on the `tuplewire` crate, which re-exports it as
//! `tuplewire::topology`.

#[cfg(not(unix))]
compile_error!(
    "tuplewire's `topology` feature needs a Unix system; turn off the default features for the codecs alone"
);

mod component;
mod config;
mod data;
mod error;
mod graph;
mod launch;
mod net;
mod observe;
mod task;
mod worker;

pub use component::{Bolt, Next, Spout, Task, TaskId};
pub use config::Config;
pub use data::{FieldRef, Row, Tuple, Values};
pub use error::{BoxError, Error, ErrorKind, Result};
pub use graph::{BoltBuilder, DEFAULT_STREAM, SpoutBuilder, StreamRef, Topology, TopologyBuilder};
pub use launch::{Running, is_worker};
#[doc(hidden)]
pub use net::fuzzing;
pub use observe::{Counters, Report, Traffic};
pub use task::{Collector, Emit, Held, SpoutCollector, SpoutEmit};
