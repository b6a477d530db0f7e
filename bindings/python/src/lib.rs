//! The module `tuplewire._native`. The Python files beside it give it its public face.
//!
//! A [`program::Program`] is made once for each schema. `decode` and `encode` follow it, and the core does all else:
//! finding other versions, rewriting their bodies, stores and streams.

mod cache;
mod codec;
mod compile;
mod decode;
mod encode;
mod error;
mod keys;
mod numbers;
mod program;
mod raw;
mod reader;
mod registry;
mod store;
mod values;
mod warnings;
mod writer;

#[pyo3::pymodule]
mod _native {
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{codec::Codec, reader::Reader, registry::Registry, store::Directory, writer::Writer};

    #[pymodule_init]
    fn init(_module: &Bound<'_, PyModule>) -> PyResult<()> {
        crate::warnings::send_to_logging();
        Ok(())
    }
}
