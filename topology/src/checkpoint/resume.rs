//! Where an attempt with checkpoints starts.

use super::{Checkpoint, Directory, SavedState};

pub(crate) struct Resume {
    pub directory: Directory,
    pub checkpoint: Option<Checkpoint>,
    pub first_epoch: u64,
}

impl Resume {
    /// The shares of one state, from however many tasks its component had then.
    pub fn shares_of(&self, component: &str, name: &str) -> impl Iterator<Item = &SavedState> {
        let states = self.checkpoint.iter().flat_map(|checkpoint| &checkpoint.states);
        states.filter(move |state| state.component == component && state.name == name)
    }
}
