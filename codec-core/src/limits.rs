//! Bounds on the size, depth and memory of one message.

use crate::{Error, ErrorKind, Result};

/// Bounds on one message. They hold on encode as on decode, so the sender learns first.
///
/// ```
/// # use tuplewire_core as tuplewire;
/// use tuplewire::{ErrorKind, Limits, Registry};
///
/// let registry = Registry::builder().limits(Limits::new().max_size(1024)).build()?;
/// assert!(registry.encode(&vec![0u8; 1000]).is_ok());
/// assert_eq!(registry.encode(&vec![0u8; 2000]).unwrap_err().kind(), ErrorKind::Limit);
/// # Ok::<(), tuplewire::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Limits {
    pub(crate) size: usize,
    pub(crate) depth: usize,
    pub(crate) allocation: usize,
}

impl Limits {
    /// The defaults: 64 MiB of body, 128 levels, 1 GiB of collection items.
    pub const fn new() -> Self {
        Self { size: 64 << 20, depth: 128, allocation: 1 << 30 }
    }

    /// Sets the most bytes in a body.
    #[must_use]
    pub const fn max_size(mut self, bytes: usize) -> Self {
        self.size = bytes;
        self
    }

    /// Sets the most structs and enums inside one another. A value that would overflow the thread's stack is
    /// refused before it gets that deep.
    #[must_use]
    pub const fn max_depth(mut self, levels: usize) -> Self {
        self.depth = levels;
        self
    }

    /// Sets the most memory that the items of collections and boxes may take.
    ///
    /// An item that takes no bytes on the wire counts as at least 1 KiB, and a map or set as twice its entries,
    /// and as at least 12 if it has any. Text is bounded by [`max_size`](Self::max_size) alone.
    #[must_use]
    pub const fn max_allocation(mut self, bytes: usize) -> Self {
        self.allocation = bytes;
        self
    }

    /// The most bytes in a body.
    #[inline]
    pub const fn size(self) -> usize {
        self.size
    }

    /// The most structs and enums inside one another.
    pub const fn depth(self) -> usize {
        self.depth
    }

    /// The most memory that the items of collections and boxes may take.
    pub const fn allocation(self) -> usize {
        self.allocation
    }

    #[inline(always)]
    pub(crate) fn check_size(self, bytes: usize) -> Result<()> {
        if bytes > self.size { Err(too_large(self.size)) } else { Ok(()) }
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self::new()
    }
}

/// What an item that takes no bytes counts as, which bounds the time that a few bytes can demand.
pub const EMPTY_ITEM_COST: usize = 1024;

/// The entries that a B-tree makes room for at once, which is more than a hash table does.
const FIRST_NODE: usize = 12;

/// What is left of the limits while one message is written or read.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    depth: usize,
    allocation: usize,
}

impl Budget {
    /// All that `limits` allow.
    #[inline(always)]
    pub fn of(limits: Limits) -> Self {
        Self { depth: limits.depth, allocation: limits.allocation }
    }

    /// Goes one level down.
    #[inline(always)]
    pub fn enter(&mut self) -> Result<()> {
        self.depth = self.depth.checked_sub(1).ok_or_else(too_deep)?;
        Ok(())
    }

    /// Comes back from [`enter`](Self::enter).
    #[inline(always)]
    pub fn leave(&mut self) {
        self.depth += 1;
    }

    /// Comes back to the level of `earlier`, from however deep an error has struck.
    #[inline(always)]
    pub(crate) fn return_to(&mut self, earlier: Self) {
        self.depth = earlier.depth;
    }

    #[inline(always)]
    pub(crate) fn has_levels(self, levels: usize) -> bool {
        self.depth >= levels
    }

    /// The limits of a message inside the one that this is left of.
    pub(crate) fn as_limits(self, outer: Limits) -> Limits {
        Limits { depth: self.depth, allocation: self.allocation, ..outer }
    }

    /// The memory that has been paid for.
    #[inline(always)]
    pub(crate) fn spent(self, limits: Limits) -> usize {
        limits.allocation.saturating_sub(self.allocation)
    }

    /// Pays for `count` items of `size` bytes.
    #[inline(always)]
    pub fn charge(&mut self, count: usize, size: usize) -> Result<()> {
        self.allocation =
            count.checked_mul(size).and_then(|cost| self.allocation.checked_sub(cost)).ok_or_else(too_many)?;
        Ok(())
    }

    /// Pays for the places that a map or set allocates and leaves empty.
    #[inline(always)]
    pub(crate) fn charge_spare<T>(&mut self, count: usize) -> Result<()> {
        self.charge(if count == 0 { 0 } else { FIRST_NODE.saturating_sub(count).max(count) }, size_of::<T>())
    }
}

#[cold]
#[inline(never)]
pub(crate) fn too_large(limit: usize) -> Error {
    Error::new(
        ErrorKind::Limit,
        format_args!("the body is over the size limit of {limit} bytes; send less, or raise `Limits::max_size`"),
    )
}

#[cold]
#[inline(never)]
pub(crate) fn too_deep() -> Error {
    Error::new(ErrorKind::Limit, "nested past the depth limit; flatten the value, or raise `Limits::max_depth`")
}

#[cold]
#[inline(never)]
fn too_many() -> Error {
    Error::new(ErrorKind::Limit, "the value passes the allocation limit; send less, or raise `Limits::max_allocation`")
}
