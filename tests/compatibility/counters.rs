//! The runtime's `Counters` has a codec, so programs may have stored it.

use std::time::Duration;

use tuplewire::topology::Counters;
use tuplewire::{from_slice, to_vec};

#[test]
fn counters_have_the_body_that_was_released() {
    let body = to_vec(&([1u64, 2, 3, 4, 5, 6, 7], Some("no"), Duration::from_secs(8))).unwrap();
    let counters: Counters = from_slice(&body).unwrap();
    assert_eq!((counters.emitted, counters.queued, counters.first_error.as_deref()), (1, 7, Some("no")));
    assert_eq!(counters.latency(), Duration::from_secs(4));
    assert_eq!(to_vec(&counters).unwrap(), body);
}
