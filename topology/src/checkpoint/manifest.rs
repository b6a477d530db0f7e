//! The records that say what a checkpoint consists of. All but [`Part`] are a stored format.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use tuplewire_core::{Limits, Registry};
use tuplewire_derive::Codec;

/// The format that this release writes, and the only one that it knows.
pub(super) const FORMAT: u32 = 1;

/// The user's registry need not have these types, and its limits are not meant for them.
pub(super) static REGISTRY: LazyLock<Registry> = LazyLock::new(|| {
    let limits = Limits::new().max_size(1 << 30).max_allocation(usize::MAX);
    let builder = Registry::builder().limits(limits).register::<Checkpoint>().register::<Part>();
    builder.build().expect("the types have no conflict")
});

/// The manifest, whose arrival in its directory commits an epoch.
#[derive(Clone, Default, Codec)]
#[codec(name = "tuplewire.Checkpoint")]
pub(crate) struct Checkpoint {
    pub topology: String,
    pub epoch: u64,
    /// Whether `finish` has run at the end of the input, and no spout has emitted since.
    pub is_finished: bool,
    pub states: Vec<SavedState>,
    /// For each bolt with timers or windows, the earliest event time that its input could still have.
    #[codec(default)]
    pub frontiers: BTreeMap<String, i64>,
}

/// One task's share of one state.
#[derive(Clone, Codec)]
#[codec(name = "tuplewire.SavedState")]
pub(crate) struct SavedState {
    pub component: String,
    pub name: String,
    /// The task's index, and the number of the component's tasks.
    pub task: u32,
    pub tasks: u32,
    pub content: Content,
    /// The oldest first. That one has all entries, and each other has the changes since the one before.
    pub files: Vec<StateFile>,
}

#[derive(Clone, PartialEq, Eq, Codec)]
#[codec(name = "tuplewire.StateContent")]
pub(crate) enum Content {
    Keyed {
        /// The number of fields in the grouping's key, or zero if the first task has all keys.
        key_fields: u32,
        /// The message headers of the key's type, and of the pair of key and value.
        key_header: Vec<u8>,
        entry_header: Vec<u8>,
    },
    Positions {
        partitions: Vec<String>,
    },
}

#[derive(Clone, Copy, Codec)]
#[codec(name = "tuplewire.StateFile")]
pub(crate) struct StateFile {
    /// These three make its path.
    pub epoch: u64,
    pub task_id: u32,
    pub number: u32,
    /// It has so many keys that were removed, and then so many entries.
    pub removed: u64,
    pub entries: u64,
    pub bytes: u64,
    pub crc32: u32,
}

/// What the tasks of one worker add to a checkpoint. It lives only until the commit.
#[derive(Default, Codec)]
#[codec(name = "tuplewire.CheckpointPart")]
pub(crate) struct Part {
    pub states: Vec<SavedState>,
    pub frontiers: Vec<(String, i64)>,
    /// Whether a spout has emitted anything in this attempt.
    pub has_emitted: bool,
}

impl SavedState {
    pub fn is_keyed(&self) -> bool {
        matches!(self.content, Content::Keyed { .. })
    }

    pub fn partitions(&self) -> &[String] {
        match &self.content {
            Content::Positions { partitions } => partitions,
            Content::Keyed { .. } => &[],
        }
    }
}

impl Checkpoint {
    pub fn files(&self) -> impl Iterator<Item = &StateFile> {
        self.states.iter().flat_map(|state| &state.files)
    }
}
