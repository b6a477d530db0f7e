//! Seeing what runs: counters, the report, live displays and the picture.

mod display;
mod mermaid;
mod meter;
mod report;
mod rows;
mod snapshot;

pub(crate) use display::Displays;
pub(crate) use meter::{LayoutMeter, TaskMeter};
pub use report::Report;
pub(crate) use snapshot::Snapshot;
pub use snapshot::{Counters, Traffic};
