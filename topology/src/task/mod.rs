//! Running the user's spouts and bolts: their turns, their emits and their acks.

mod bolt;
mod checkpointing;
mod code;
mod collector;
mod component;
mod context;
mod debug;
mod emitter;
mod event_time;
mod executor;
mod guest;
mod held;
mod inputs;
mod opening;
mod output;
mod replaying;
mod router;
mod spout;
mod spout_collector;
mod turn;

pub(crate) use code::{Code, Factory};
pub use collector::{Collector, Emit};
pub use component::{Bolt, Next, Spout, Task};
pub(crate) use executor::run_executor;
pub use guest::{Guest, GuestBolt, GuestInput, GuestSpout};
pub use held::Held;
pub use spout_collector::{SpoutCollector, SpoutEmit};
