//! Keyed timers, and the windows that are built like them.

mod agenda;
mod counted;
mod key_reader;
mod timers;
mod windowed;
mod windows;

pub(crate) use counted::Counted;
pub use timers::Timers;
pub(crate) use windowed::Windowed;
pub use windows::{Aggregate, Window, Windows};
pub(crate) use windows::{Kind, TimeKind};
