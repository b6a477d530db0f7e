//! Holds any serde deserializer to the limits, which neither format does by itself.

mod buffering;
mod growth;
mod limited;
mod meter;
mod spare;

use std::fmt;

use serde::de::{self, Deserialize, Deserializer};
use tuplewire_core::internal::Budget;

pub use self::buffering::BufferUse;
pub use self::limited::limited;
pub use self::meter::Dialect;
use self::meter::Meter;
use crate::failure::Failure;

/// A value that was read.
pub struct Arrival<T> {
    pub value: T,
    /// What it left of the limits.
    pub budget: Budget,
    pub buffer_use: BufferUse,
    /// Whether some type in it is larger than the parts that were read, as one with a skipped field is.
    pub has_unread_room: bool,
}

impl<T> Arrival<T> {
    /// Whether serde read some of it into a buffer first, as `untagged`, `tag` and `flatten` do.
    pub fn was_buffered(&self) -> bool {
        self.buffer_use != BufferUse::None
    }
}

/// Runs `read`, in which every [`limited`] value is paid for from `budget`.
#[inline]
pub fn within_limits<T>(
    budget: Budget,
    bytes: usize,
    dialect: Dialect,
    read: impl FnOnce() -> Result<T, Failure>,
) -> Result<Arrival<T>, Failure> {
    let mut value = None;
    let meter = Meter::new(budget, bytes, dialect).run(|| value = Some(read()))?;
    value.expect("only a refusal ends a read early").map(|value| Arrival {
        value,
        budget: meter.budget,
        buffer_use: meter.buffering.usage,
        has_unread_room: meter.has_unread_room,
    })
}

/// Calls [`limited`] for ciborium, which lends its deserializer only to a `Deserialize`.
pub struct Metered<T>(pub Result<T, Failure>);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Metered<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self(limited(deserializer)))
    }
}

impl de::Error for Failure {
    /// While serde tries variants on its buffer, this is the only code of ours that it calls.
    fn custom<T: fmt::Display>(message: T) -> Self {
        meter::pay_for_attempt();
        Self::invalid(message)
    }
}
