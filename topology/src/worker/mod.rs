//! One worker: it joins the others, runs its share of the tasks, and reports to its launcher.

mod checkpoints;
mod main_thread;
mod progress;
mod stalls;

pub(crate) use main_thread::run;
