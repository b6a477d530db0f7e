//! Counts the data that lossy changes drop.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

/// One counter for each field or variant, shared by all of a registry's plans.
#[derive(Default)]
pub(crate) struct Losses(Mutex<BTreeMap<String, Arc<Loss>>>);

pub(crate) struct Loss {
    path: String,
    count: AtomicU64,
}

impl Losses {
    pub fn counter(&self, path: &str) -> Arc<Loss> {
        let new = || Arc::new(Loss { path: path.to_owned(), count: AtomicU64::new(0) });
        self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(path.to_owned()).or_insert_with(new).clone()
    }

    pub fn counts(&self) -> BTreeMap<String, u64> {
        let losses = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let counts = losses.values().map(|loss| (loss.path.clone(), loss.count.load(Ordering::Relaxed)));
        counts.filter(|(_, count)| *count > 0).collect()
    }
}

impl Loss {
    #[inline]
    pub fn record(&self) {
        if self.count.fetch_add(1, Ordering::Relaxed) == 0 {
            crate::warn(format_args!("dropping `{}`, which a message has and this binary lacks", self.path));
        }
    }
}
