//! What tasks count as they run, and the sums that workers send to their launcher.

mod histogram;
mod meter;
mod snapshot;
mod tasks;
mod times;

pub(crate) use histogram::Histogram;
pub(crate) use meter::{Activity, LayoutMeter, NEXT, TaskMeter, Trouble};
pub use snapshot::{Counters, Load, Traffic};
pub(crate) use snapshot::{Snapshot, Stall, Stop};
pub(crate) use tasks::{AllTasks, TaskCounts};
pub(crate) use times::{Phase, Stopwatch, Times};
