//! What tasks keep in checkpoints: a bolt's keyed state, and a spout's positions.

mod cell;
mod clock;
mod history;
mod keyed;
mod placement;
mod positions;
mod restore;
mod table;
mod task_states;

pub use cell::Extent;
pub(crate) use clock::{Alarm, Clock, Domain};
pub use keyed::{KeyedState, StateEntry};
pub(crate) use placement::parts_of;
pub use positions::{Position, Positions};
pub(crate) use task_states::{Saved, TaskStates};
