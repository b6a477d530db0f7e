//! Storm's components as children of our tasks.

mod bolt;
mod child;
mod log;
mod outputs;
mod process;
mod session;
mod spout;

pub use bolt::ShellBolt;
pub use spout::ShellSpout;
