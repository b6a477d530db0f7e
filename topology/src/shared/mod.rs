//! What the threads of one worker share: a mailbox for each task, the links to other workers, and the flusher.

mod engine;
mod flusher;
mod mailbox;
mod progress;
mod worker;

pub use engine::Engine;
pub(crate) use mailbox::Mailbox;
pub(crate) use progress::Seen;
pub(crate) use worker::{Event, TaskGroup, TellLauncher, WorkerShared};
