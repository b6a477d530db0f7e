//! What the derive takes, and what its output does.

#![deny(warnings)]

mod aliases;
mod fixes;
mod generics;
mod hygiene;
mod lifetimes;
mod memory;
mod packed;

use std::fmt::Debug;

use tuplewire::{DecodeOwned, Registry};

/// Sends the value as a message, which takes its schema too.
#[track_caller]
fn assert_travels<T: DecodeOwned + PartialEq + Debug + Send + 'static>(value: &T) {
    let registry = Registry::builder().register::<T>().build().unwrap();
    let message = registry.encode(value).unwrap();
    assert_eq!(&registry.decode::<T>(&message).unwrap(), value);
}
