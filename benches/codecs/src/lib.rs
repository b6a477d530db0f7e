//! The libraries that are compared, and how each enters a race.

pub mod field;
pub mod peers;
