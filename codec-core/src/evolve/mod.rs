//! Reading what another version of a type wrote.
//!
//! One walk over two schemas yields both the list of changes and the plan that rewrites an old body
//! into a new one. The check and the decoder therefore cannot disagree.

mod change;
mod difference;
mod history;
mod losses;
mod plan;
mod rewrite;
mod rules;

pub use change::{Change, Class};
pub use difference::Difference;
pub(crate) use history::Writers;
pub use history::{History, evolve_body};
pub(crate) use losses::Losses;
pub(crate) use plan::Plan;
pub(crate) use rewrite::with_rewritten;
pub use rules::{changes, is_same_type};
