//! Streams and files of tuplewire that describe their own schemas.
//!
//! Depend on the `tuplewire` crate instead, which re-exports what is meant for users.
//!
//! `encoder` and `decoder` hold all the logic, and do no I/O. `writer`, `reader` and `tokio` move their bytes.

mod append;
mod block;
mod compression;
mod decoder;
mod directory;
mod encoder;
mod input;
mod reader;
mod record;
mod records;
mod scanner;
#[cfg(feature = "tokio")]
mod tokio;
mod writer;

pub use compression::Compression;
pub use directory::DirectoryStore;
pub use reader::StreamReader;
pub use record::Record;
#[cfg(feature = "tokio")]
pub use tokio::StreamCodec;
pub use writer::StreamWriter;
