//! Any bytes as a body, for us and for postcard.
#![no_main]

use tuplewire::ErrorKind;
use tuplewire_fuzz::Any;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let ours = tuplewire::from_slice::<Any>(bytes);
    // Postcard has no depth limit, and keeps the last of two equal keys.
    if ours.as_ref().is_err_and(|error| error.kind() == ErrorKind::Limit || error.to_string().contains("twice")) {
        return;
    }
    let theirs = postcard::take_from_bytes::<Any>(bytes).ok().filter(|(_, rest)| rest.is_empty());
    assert_eq!(
        ours.ok().map(|value| tuplewire::to_vec(&value).unwrap()),
        theirs.map(|(value, _)| postcard::to_stdvec(&value).unwrap())
    );
});
