//! Bytes in and out: varints, text, and the bookkeeping of limits.

pub(crate) mod bulk;
mod flat;
mod overrides;
mod policy;
pub(crate) mod raw;
pub(crate) mod reuse;
mod rewritten;
mod source;
mod tail;
pub(crate) mod varint;
mod vector;
mod verbatim;
mod writer;

pub use flat::{Flat, FlatSource};
pub(crate) use overrides::{ErasedCodec, Override};
pub(crate) use policy::Policy;
pub(crate) use raw::Plain;
pub(crate) use rewritten::{Moved, Rewritten};
pub use source::Source;
pub(crate) use source::{invalid, truncated};
pub use tail::Room;
pub use verbatim::{Verbatim, verbatim};
pub use writer::Writer;

use crate::Limits;

/// What governs one message: the limits and, if there is a registry, its choices.
#[derive(Clone, Copy)]
pub(crate) struct Rules<'r> {
    pub limits: Limits,
    pub policy: Option<&'r Policy>,
    /// Whether the policy has overrides: the one branch that a derived type pays.
    pub overridden: bool,
}

impl Rules<'_> {
    #[inline(always)]
    pub const fn bare(limits: Limits) -> Self {
        Self { limits, policy: None, overridden: false }
    }
}
