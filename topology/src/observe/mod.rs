//! Seeing what runs: the report, warnings, live displays and the picture.

mod display;
mod mermaid;
mod pending_rows;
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
