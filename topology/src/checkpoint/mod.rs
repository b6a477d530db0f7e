//! Checkpoints on disk. `docs/checkpoint-format.md` specifies the layout.

mod claims;
mod directory;
pub(crate) mod lock;
mod manifest;
mod resume;
mod state_file;
mod store;

pub(crate) use directory::{Directory, sync};
pub(crate) use manifest::{Checkpoint, Content, Part, SavedState, StateFile};
pub(crate) use resume::Resume;
pub(crate) use state_file::{StateReader, StateWriter, Unsynced};
pub(crate) use store::Store;
