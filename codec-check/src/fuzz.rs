//! The entry point for fuzzing a registry.

use tuplewire_core::internal::RawRegistry;
use tuplewire_core::{ErrorKind, Registry};

/// Feeds `bytes` to a registry's decoders. Call it from a cargo-fuzz target.
///
/// The bytes are tried as a message. Their first two also pick a type or an earlier version, as
/// whose body the rest is tried. Types that borrow or are not `Send` are left out.
///
/// # Panics
/// If a codec does, or a value that was decoded cannot make another round trip.
pub fn fuzz(registry: &Registry, bytes: &[u8]) {
    decode(registry, bytes);
    if let Some((pick, body)) = bytes.split_first_chunk() {
        let headers = RawRegistry(registry).headers();
        let header = headers[usize::from(u16::from_le_bytes(*pick)) % headers.len()];
        decode(registry, &[&header.to_bytes(), body].concat());
    }
}

fn decode(registry: &Registry, message: &[u8]) {
    let Ok(value) = registry.decode_any(message) else { return };
    match registry.encode_any(&value).and_then(|again| registry.decode_any(&again)) {
        // A filled-in default or a widened number can take a message over a limit.
        Err(error) if error.kind() != ErrorKind::Limit => {
            panic!("a `{}` that was decoded fails a round trip: {error}", value.type_name())
        }
        _ => {}
    }
}
