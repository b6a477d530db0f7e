//! Schema stores: one that is written in Python, and the core's directory.

use std::io;
use std::path::PathBuf;

use pyo3::prelude::*;
use tuplewire_core::SchemaStore;
use tuplewire_stream::DirectoryStore;

use crate::error::as_io_error;

/// The core holds a lock while it calls this, so every call of the core that may get here must be detached from Python.
pub struct PythonStore(pub Py<PyAny>);

impl SchemaStore for PythonStore {
    fn get(&self, key: &str) -> io::Result<Option<String>> {
        Python::attach(|py| self.0.call_method1(py, "get", (key,))?.extract(py)).map_err(as_io_error)
    }

    fn put(&self, key: &str, text: &str) -> io::Result<()> {
        Python::attach(|py| self.0.call_method1(py, "put", (key, text)).map(drop)).map_err(as_io_error)
    }
}

#[pyclass(frozen, module = "tuplewire._native")]
pub struct Directory(DirectoryStore);

#[pymethods]
impl Directory {
    #[new]
    fn new(path: PathBuf) -> Self {
        Self(DirectoryStore::new(path))
    }

    fn get(&self, py: Python<'_>, key: &str) -> io::Result<Option<String>> {
        py.detach(|| self.0.get(key))
    }

    fn put(&self, py: Python<'_>, key: &str, text: &str) -> io::Result<()> {
        py.detach(|| self.0.put(key, text))
    }
}
