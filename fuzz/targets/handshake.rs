//! Any bytes from a peer that connects.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| tuplewire_topology::fuzzing::handshake(bytes));
