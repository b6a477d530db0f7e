//! Values of tuplewire to and from JSON, by their schemas.
//!
//! Depend on the `tuplewire` crate instead, which re-exports what is meant for users.

mod builtins;
mod envelope;
mod forms;
mod keys;
mod messages;
mod meter;
mod numbers;
mod print;
mod read;
#[cfg(feature = "stream")]
mod records;
mod schemas;
mod strings;
mod syntax;
mod values;

pub use messages::{Json, envelope_to_message, from_message, to_message};
#[cfg(feature = "stream")]
pub use records::from_record;
pub use values::{from_str, to_string};

/// The mapping for a schema and a body, with no Rust type and no registry. Not public API.
#[doc(hidden)]
pub mod internal {
    pub use crate::builtins::{Builtin, TextForm, recognize};
    pub use crate::envelope::{Opened, open_envelope};
    pub use crate::forms::{Layout, is_a_level, layout};
    pub use crate::meter::longest_text;
    pub use crate::print::print_body;
    pub use crate::read::read_body;
    pub use crate::schemas::Schemas;
    pub use crate::strings::{excerpt, nearest_to, print_string};
    pub use crate::syntax::{Document, Kind, Node};
}
