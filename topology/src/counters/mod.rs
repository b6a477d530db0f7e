//! What tasks count as they run, and the sums that workers send to their launcher.

mod meter;
mod snapshot;

pub(crate) use meter::{Activity, LayoutMeter, NEXT, TaskMeter, Trouble};
pub use snapshot::{Counters, Load, Traffic};
pub(crate) use snapshot::{Snapshot, Stall, Stop};
