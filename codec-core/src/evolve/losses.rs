//! Counts the data that lossy changes drop.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use crate::btree::CollectBTree;

/// A learned schema can name any number of fields. Those beyond this many share one counter.
const MAX_COUNTERS: usize = 4096;

const FURTHER_FIELDS: &str = "<further fields>";

/// One counter for each field or variant, shared by all of a registry's plans.
#[derive(Default)]
pub(crate) struct Losses {
    counters: Mutex<BTreeMap<String, Arc<Loss>>>,
    is_silent: bool,
}

pub(crate) struct Loss {
    path: String,
    count: AtomicU64,
    is_silent: bool,
}

impl Losses {
    /// For rewriting that is no user's decoding, and so gives no warning.
    pub fn unreported() -> Self {
        Self { is_silent: true, ..Self::default() }
    }

    pub fn counter(&self, path: &str) -> Arc<Loss> {
        let mut counters = self.counters.lock().unwrap_or_else(PoisonError::into_inner);
        let has_room = counters.len() < MAX_COUNTERS || counters.contains_key(path);
        let path = if has_room { path } else { FURTHER_FIELDS };
        let new = || Arc::new(Loss { path: path.to_owned(), count: AtomicU64::new(0), is_silent: self.is_silent });
        counters.entry(path.to_owned()).or_insert_with(new).clone()
    }

    pub fn counts(&self) -> BTreeMap<String, u64> {
        let losses = self.counters.lock().unwrap_or_else(PoisonError::into_inner);
        let counts = losses.values().map(|loss| (loss.path.clone(), loss.count.load(Ordering::Relaxed)));
        counts.filter(|(_, count)| *count > 0).collect_btree()
    }
}

impl Loss {
    #[inline]
    pub fn record(&self) {
        if self.count.fetch_add(1, Ordering::Relaxed) == 0 && !self.is_silent {
            crate::warn(format_args!("dropping `{}`, which a message has and this binary lacks", self.path));
        }
    }
}
