//! The rules that tasks, workers and launchers follow.
//!
//! Nothing here owns a thread, a socket or a clock. Callers pass in events and the time, and get packets and
//! commands back, so the simulator runs the same code as a worker does.

mod acks;
mod attempt;
mod backoff;
mod coordinator;
mod epochs;
mod expiry;
mod messages;
mod outbox;
mod pace;
mod packet;
mod replay;
mod roots;
mod sequence_map;
mod unsettled;
mod watermarks;
mod window;

pub(crate) use acks::{Children, joint_anchor, new_edge};
pub(crate) use attempt::{Action, Attempt, Phase, Restarts};
pub(crate) use backoff::Throttle;
pub(crate) use coordinator::{Coordinator, Duty};
pub(crate) use epochs::{END, Epochs, Input, Next as NextInput};
pub(crate) use expiry::Expiry;
pub(crate) use messages::{Invitation, LauncherCommand, REPORT_INTERVAL, WorkerMessage};
pub(crate) use outbox::{Outbox, Writers};
pub(crate) use pace::Pace;
pub(crate) use packet::{Content, Packet};
pub use replay::{DeadLetter, Replay, Retries};
pub(crate) use roots::{Outcome, Roots};
pub(crate) use watermarks::{Publisher, SpoutTime, TimeNews};
pub(crate) use window::Window;
