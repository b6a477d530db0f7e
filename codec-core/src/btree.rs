//! Collects into a `BTreeMap` or a `BTreeSet` without a sort.
//!
//! Their `collect` sorts first, and a sort is compiled for each type of item, or for a map for each type of iterator.
//! Those copies would be a tenth of this crate's machine code, and of its time in a release build.

pub(crate) trait CollectBTree: Iterator + Sized {
    /// As `collect`, but it inserts the items one by one.
    fn collect_btree<C: Default + Extend<Self::Item>>(self) -> C {
        let mut collection = C::default();
        collection.extend(self);
        collection
    }
}

impl<I: Iterator> CollectBTree for I {}
