//! The ways to pick which of a bolt's tasks get a tuple.

use std::fmt;

/// Not public API.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub enum Grouping {
    Shuffle,
    None,
    LocalOrShuffle,
    Fields(Vec<String>),
    PartialKey(Vec<String>),
    All,
    Global,
    Direct,
    /// The position of its function among those of the topology.
    Custom(usize),
}

impl Grouping {
    /// The fields that pick the task.
    pub fn key(&self) -> Option<&[String]> {
        match self {
            Self::Fields(key) | Self::PartialKey(key) => Some(key),
            _ => None,
        }
    }
}

impl fmt::Display for Grouping {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Shuffle => "shuffle",
            Self::None => "none",
            Self::LocalOrShuffle => "local or shuffle",
            Self::Fields(_) => "fields",
            Self::PartialKey(_) => "partial key",
            Self::All => "all",
            Self::Global => "global",
            Self::Direct => "direct",
            Self::Custom(_) => "custom",
        })?;
        self.key().map_or(Ok(()), |key| write!(f, " ({})", key.join(", ")))
    }
}

/// Maps a key's hash evenly onto `0..count`, so that each task has one range of hashes.
#[inline(always)]
pub(crate) fn scale(hash: u64, count: usize) -> usize {
    ((u128::from(hash) * count as u128) >> 64) as usize
}
