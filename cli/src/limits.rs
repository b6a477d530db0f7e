//! The flags for data whose writer has raised its limits.

use tuplewire_core::{Error, ErrorKind, Limits, Registry};

#[derive(clap::Args)]
#[group(skip)]
pub struct Arguments {
    /// The largest body of a record
    #[arg(long, value_name = "BYTES", default_value_t = Limits::new().size())]
    max_size: usize,
    /// The deepest nesting
    #[arg(long, value_name = "LEVELS", default_value_t = Limits::new().depth())]
    max_depth: usize,
    /// The most memory for the items of a record
    #[arg(long, value_name = "BYTES", default_value_t = Limits::new().allocation())]
    max_allocation: usize,
}

impl Arguments {
    /// A registry with these limits, and no types but the built-in ones.
    pub fn registry(&self) -> tuplewire_core::Result<Registry> {
        let limits =
            Limits::new().max_size(self.max_size).max_depth(self.max_depth).max_allocation(self.max_allocation);
        Registry::builder().limits(limits).build()
    }
}

/// The library's errors speak of its methods.
pub fn naming_flags(error: Error) -> Error {
    match error.kind() {
        ErrorKind::Limit => error.noting("here the limits are `--max-size`, `--max-depth` and `--max-allocation`"),
        _ => error,
    }
}
