//! The shape of a topology: components, streams, who listens to what, and where each task runs. No user code.

mod components;
mod grouping;
mod names;
mod outline;
mod plan;
mod timing;
mod validate;

pub(crate) use components::{Component, Graph, Role, Stream};
pub use grouping::Grouping;
pub(crate) use grouping::scale;
pub use names::{DEFAULT_STREAM, StreamRef, TaskId};
pub(crate) use names::{DIRECT_IS_NOT_COLLECTED, declaring_methods, quoted};
pub use outline::{ComponentOutline, Outline, StreamOutline};
pub(crate) use plan::Plan;
pub(crate) use timing::{Timing, milliseconds};
pub(crate) use validate::{Declared, validate};
