//! It has the binary's crate name, and its namespace is not the binary's.

wire::namespace!("library");

#[derive(wire::Codec)]
pub struct Own;
