//! The spouts and bolts that come with the runtime.

mod file_sink;
mod file_spout;
mod given;

pub use file_sink::FileSink;
pub use file_spout::FileSpout;
pub(crate) use given::Given;
