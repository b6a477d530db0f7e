//! Starting workers, watching them and gathering what they report.

mod child;
mod control;
mod executable;
mod inheritance;
mod pool;
mod processes;
mod run;
mod running;
mod signals;
mod supervisor;

pub use child::is_worker;
pub use running::Running;
