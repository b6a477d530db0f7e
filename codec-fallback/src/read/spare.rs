//! The places that a collection allocates and leaves empty.

use std::any::type_name;

/// The entries in one node of the standard B-tree, and those that stay in it when it is split.
const NODE: usize = 11;
const SPLIT_NODE: usize = 6;

/// The least capacity of a hash table, and of a `Vec` that grows from empty.
const FIRST_CAPACITY: usize = 4;

/// How a collection makes room.
#[derive(Clone, Copy)]
pub enum Room {
    Exact,
    Doubling,
    Tree,
}

impl Room {
    /// Serde does not say which collection it fills, but the type's name does.
    #[inline]
    pub fn of<T>(has_length: bool) -> Self {
        let name = type_name::<T>();
        if name.starts_with("alloc::collections::btree::") {
            Self::Tree
        } else if name.starts_with("std::collections::hash::") || (!has_length && name.starts_with("alloc::vec::")) {
            Self::Doubling
        } else {
            Self::Exact
        }
    }

    /// The places that the item at `position` adds. An item that finds one free adds none.
    #[inline]
    pub fn added_by(self, position: usize) -> usize {
        match (self, position) {
            (Self::Exact, _) | (Self::Doubling, FIRST_CAPACITY..) => 1,
            (Self::Doubling, 0) => FIRST_CAPACITY,
            (Self::Tree, 0) => NODE,
            // The first split adds a leaf and a root.
            (Self::Tree, NODE) => 2 * NODE,
            (Self::Tree, NODE..) if (position - NODE).is_multiple_of(SPLIT_NODE + 1) => NODE,
            _ => 0,
        }
    }
}
