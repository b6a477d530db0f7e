//! A value of every built-in type beside its message, as the first release wrote it. Never change these bytes.

mod dates;
mod later;
mod names;
mod others;
mod standard;
mod value_field;

use std::fmt::Debug;

use tuplewire::{DecodeOwned, Registry};

/// Checks both directions. Spaces in `message` mean nothing: one stands between the header and the body.
#[track_caller]
fn assert_golden<T: DecodeOwned + Debug>(value: T, message: &str) {
    assert_golden_in(&Registry::builder().build().unwrap(), value, message);
}

#[track_caller]
fn assert_golden_in<T: DecodeOwned + Debug>(registry: &Registry, value: T, message: &str) {
    let message = message.replace(' ', "");
    assert_eq!(hex::encode(registry.encode(&value).unwrap()), message, "{value:?}");
    // `Debug` shows an offset, a scale and an order, which `==` passes over.
    let read: T = registry.decode(&hex::decode(message).unwrap()).unwrap();
    assert_eq!(format!("{read:?}"), format!("{value:?}"));
}
