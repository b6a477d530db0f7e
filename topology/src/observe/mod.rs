//! Seeing what runs: the report, warnings, live displays and the picture.

#[cfg(feature = "dashboard")]
mod dashboard;
mod display;
#[cfg(feature = "dashboard")]
mod drawing;
mod mermaid;
#[cfg(feature = "dashboard")]
mod page;
mod pending_rows;
#[cfg(feature = "dashboard")]
mod prometheus;
mod recorder;
mod report;
mod rows;
mod samples;
mod tasks;
mod warnings;

pub(crate) use display::Displays;
pub(crate) use pending_rows::PendingRows;
pub use report::Report;
pub use tasks::TaskLoad;
pub(crate) use warnings::Warnings;
