//! The limits of one conversion.

use tuplewire_core::internal::{Budget, Definition, EMPTY_ITEM_COST, ensure_stack};
use tuplewire_core::{Error, ErrorKind, Limits, Result};

/// Shapes and built-in types add levels that the depth limit does not count.
const SHAPES_PER_LEVEL: usize = 8;
const SPARE_LEVELS: usize = 64;

/// Work is counted in bytes of output. A visit to a value counts as this many, since it may give none.
const WORK_PER_VALUE: usize = 8;

/// Field names make JSON far longer than its body, and defaults make a body far longer than its JSON.
const WORK_PER_BYTE: usize = 512;

/// With this part of the allocation limit, the longest list of units that a message may hold can be printed.
const SHARE_OF_ALLOCATION: usize = 32;

/// Any input may cause so much work.
const FREE_WORK: usize = 64 << 10;

/// The length of `\u0000`.
const LONGEST_ESCAPE: usize = 6;

/// The most JSON that is printed or read for a body of this size.
pub fn longest_text(body_size: usize, limits: Limits) -> usize {
    let text = body_size.saturating_mul(LONGEST_ESCAPE).saturating_add(limits.allocation());
    text.saturating_add(FREE_WORK).min(u32::MAX as usize)
}

/// What is left of the limits, and of the work that the input's size justifies.
pub(crate) struct Meter {
    pub limits: Limits,
    pub budget: Budget,
    levels: usize,
    work: usize,
}

impl Meter {
    pub fn new(limits: Limits, input_size: usize) -> Self {
        let free = FREE_WORK + limits.allocation() / SHARE_OF_ALLOCATION;
        Self {
            limits,
            budget: Budget::of(limits),
            levels: limits.depth().saturating_mul(SHAPES_PER_LEVEL).saturating_add(SPARE_LEVELS),
            work: input_size.saturating_mul(WORK_PER_BYTE).saturating_add(free),
        }
    }

    /// Goes into any value.
    #[inline]
    pub fn enter(&mut self) -> Result<()> {
        self.levels = self.levels.checked_sub(1).ok_or_else(too_deep)?;
        ensure_stack(0)?;
        self.spend(WORK_PER_VALUE)
    }

    #[inline]
    pub fn leave(&mut self) {
        self.levels += 1;
    }

    #[inline]
    pub fn spend(&mut self, work: usize) -> Result<()> {
        self.work = self.work.checked_sub(work).ok_or_else(out_of_proportion)?;
        Ok(())
    }

    /// Pays for finding a definition by its name.
    #[inline]
    pub fn look_up(&mut self, definition: &Definition) -> Result<()> {
        self.spend(definition.name.len() / 8)
    }

    /// Pays for an item of a collection. Its size in Rust is not known, so this is the least that a reader charges.
    #[inline]
    pub fn item(&mut self, size_in_body: usize) -> Result<()> {
        self.budget.charge(1, if size_in_body == 0 { EMPTY_ITEM_COST } else { 1 })
    }
}

#[cold]
fn too_deep() -> Error {
    Error::new(ErrorKind::Limit, "nested past the depth limit; flatten the value, or raise `Limits::max_depth`")
}

#[cold]
pub(crate) fn out_of_proportion() -> Error {
    Error::new(
        ErrorKind::Limit,
        "the schema makes far more of this value than its size justifies; send less, or raise `Limits::max_allocation`",
    )
}
