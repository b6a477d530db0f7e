//! Any bytes from a child, or from Storm.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| tuplewire_multilang::fuzzing::messages(bytes));
