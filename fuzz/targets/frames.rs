//! Any bytes from a peer that has joined.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| tuplewire_topology::fuzzing::frames(bytes));
