//! Reading what another version of a type wrote.
//!
//! One walk over two schemas yields both the list of changes, which the check reports, and the plan that rewrites a
//! writer's body into a reader's.

mod change;
mod combinations;
mod difference;
mod history;
mod kinship;
mod losses;
mod migration;
mod numbers;
mod plan;
mod rewrite;
mod roots;
mod rules;
mod segments;
mod writers;

pub use change::{Change, Class, Topic};
pub use difference::Difference;
pub use history::History;
pub(crate) use kinship::distance;
pub(crate) use losses::Losses;
pub(crate) use migration::Convert;
pub use migration::{Migration, Migrations};
pub(crate) use plan::Plan;
pub(crate) use rewrite::{is_rewriting, read_rewritten};
pub use rules::changes;
pub(crate) use writers::{OtherRoots, Reading, Writers};
pub use writers::{body_for_older, evolve_body};
