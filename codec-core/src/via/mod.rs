//! Types that travel as a stand-in, whose schema they take.

mod adapter;
mod containers;
mod leaves;
mod proof;

pub use adapter::Adapter;
#[doc(hidden)]
pub use adapter::Via;
#[cfg(feature = "bitflags")]
pub use leaves::Bits;
pub use leaves::{As, Same, Text, With};
pub(crate) use proof::{OwnCodec, round_trip, write_via};
