//! Where the parts of a body came from, after it was rewritten from another version of its type.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

#[derive(Default)]
pub(crate) struct Rewritten {
    /// Where the rewritten body is in memory.
    pub address: usize,
    /// Sorted by `to`.
    pub moved: Vec<Moved>,
    pub losses: Losses,
    /// What the original's items without bytes have cost, whether they were kept or dropped.
    pub cost_of_empty_items: usize,
}

/// Where data was dropped, so that keys which differed may now be equal.
#[derive(Default)]
pub(crate) struct Losses {
    /// How often, in the whole body.
    pub count: usize,
    /// The offsets in the original of the lists, sets and maps in whose items it was. They are sorted.
    pub collections: Vec<usize>,
    /// The body is the input of a migration, and has no offsets in the original. Any loss in it then counts everywhere.
    pub is_anywhere: bool,
}

/// A stretch of the rewritten body.
#[derive(Clone, Copy)]
pub(crate) struct Moved {
    /// Its offset in the original, or [`A_DEFAULT`](Self::A_DEFAULT).
    pub from: usize,
    /// Its offset in the rewritten body.
    pub to: usize,
    pub length: usize,
}

impl Moved {
    /// The stretch is a field's default, which the original lacks.
    pub const A_DEFAULT: usize = usize::MAX;
}

impl Rewritten {
    /// The offset of `address` in the rewritten body, and the stretches that start at or before it.
    fn up_to(&self, address: usize) -> (usize, &[Moved]) {
        let offset = address.wrapping_sub(self.address);
        (offset, &self.moved[..self.moved.partition_point(|stretch| stretch.to <= offset)])
    }

    /// The offset in the original that an address in the rewritten body was copied from, or the nearest before.
    #[cold]
    pub fn origin_of(&self, address: usize) -> usize {
        let (offset, before) = self.up_to(address);
        let copied = before.iter().rfind(|stretch| stretch.from != Moved::A_DEFAULT);
        copied.map_or(0, |stretch| stretch.from + (offset - stretch.to).min(stretch.length))
    }

    /// Whether data was dropped inside the collection that starts at these bytes of the rewritten body.
    #[cold]
    pub fn has_loss_in(&self, collection: &[u8]) -> bool {
        self.losses.is_anywhere
            || self.losses.collections.binary_search(&self.origin_of(collection.as_ptr().addr())).is_ok()
    }

    /// Bytes of the rewritten body, from a place that outlives it.
    #[cold]
    #[inline(never)]
    pub fn lend<'de>(&self, bytes: &[u8], original: &'de [u8]) -> Option<&'de [u8]> {
        let (offset, before) = self.up_to(bytes.as_ptr().addr());
        let stretch = before.last().filter(|stretch| offset + bytes.len() <= stretch.to + stretch.length)?;
        match stretch.from {
            Moved::A_DEFAULT => Some(kept_default(bytes)),
            from => original.get(from + (offset - stretch.to)..)?.get(..bytes.len()),
        }
    }
}

/// A default that a field borrows is a constant of the program, so there are only so many to keep.
fn kept_default(bytes: &[u8]) -> &'static [u8] {
    static DEFAULTS: Mutex<BTreeSet<&'static [u8]>> = Mutex::new(BTreeSet::new());
    let mut defaults = DEFAULTS.lock().unwrap_or_else(PoisonError::into_inner);
    defaults.get(bytes).copied().unwrap_or_else(|| {
        let kept = &*bytes.to_vec().leak();
        defaults.insert(kept);
        kept
    })
}
