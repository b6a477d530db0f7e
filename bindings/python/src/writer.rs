//! Writes a stream to a Python file, or appends to a path.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, Write};
use std::path::PathBuf;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use tuplewire_core::Result;
use tuplewire_core::internal::Header;
use tuplewire_stream::{Compression, StreamWriter};

use crate::codec::Codec;
use crate::encode::Encoded;
use crate::error::{as_io_error, raise};
use crate::registry::Registry;
use crate::values::texts_of;

enum Sink {
    Python(Py<PyAny>),
    /// It holds the lock of a file that is appended to.
    File(File),
}

impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let file = match self {
            Self::File(file) => return file.write(bytes),
            Self::Python(file) => file,
        };
        // Only a raw file takes a part, and many other objects return nothing.
        let write =
            |py: Python<'_>| file.call_method1(py, "write", (PyBytes::new(py, bytes),))?.extract::<Option<usize>>(py);
        Python::attach(write)
            .map(|count| count.map_or(bytes.len(), |count| count.min(bytes.len())))
            .map_err(as_io_error)
    }

    fn flush(&mut self) -> io::Result<()> {
        match self {
            Self::File(file) => file.flush(),
            Self::Python(file) => Python::attach(|py| file.call_method0(py, "flush").map(drop)).map_err(as_io_error),
        }
    }
}

#[pyclass(module = "tuplewire._native")]
pub struct Writer {
    /// It is gone once it is closed.
    stream: Option<StreamWriter<Sink>>,
    described: HashSet<Header>,
    #[pyo3(get)]
    removed_tear: Option<u64>,
}

#[pymethods]
impl Writer {
    #[new]
    fn new(file: Py<PyAny>, registry: &Registry, compression: Option<&str>) -> PyResult<Self> {
        Ok(Self::of(Sink::Python(file), registry, method(compression)?, None))
    }

    #[staticmethod]
    fn append(py: Python<'_>, path: PathBuf, registry: &Registry, compression: Option<&str>) -> PyResult<Self> {
        let compression = method(compression)?;
        let open = || -> Result<_> {
            let opened = StreamWriter::append(path, &registry.core)?;
            Ok((opened.removed_tear(), opened.into_sink()))
        };
        let (removed_tear, file) = py.detach(open).map_err(raise)?;
        Ok(Self::of(Sink::File(file), registry, compression, removed_tear))
    }

    fn write(&mut self, codec: &Codec, value: &Bound<'_, PyAny>) -> PyResult<()> {
        let (Encoded { message, values }, header) = (codec.encoded(value)?, codec.reader.header);
        let mut texts = texts_of(&codec.registry.get().core, &values, |header| self.described.contains(&header))?;
        if !self.described.contains(&header) {
            texts.insert(header, codec.text().clone());
        }
        for (header, text) in texts {
            self.open()?.describe(header, &text).map_err(raise)?;
            self.described.insert(header);
        }
        self.open()?.write_body(header, &message[Header::LENGTH..]).map_err(raise)
    }

    fn flush(&mut self) -> PyResult<()> {
        self.open()?.flush().map_err(raise)
    }

    /// Unless it is complete, a reader finds a tear after its last record.
    fn close(&mut self, is_complete: bool) -> PyResult<()> {
        let close = |stream: StreamWriter<Sink>| if is_complete { stream.finish().map(drop) } else { stream.abandon() };
        self.stream.take().map_or(Ok(()), close).map_err(raise)
    }
}

impl Writer {
    fn of(sink: Sink, registry: &Registry, compression: Compression, removed_tear: Option<u64>) -> Self {
        Self {
            stream: Some(StreamWriter::new(sink, &registry.core).compression(compression)),
            described: HashSet::new(),
            removed_tear,
        }
    }

    fn open(&mut self) -> PyResult<&mut StreamWriter<Sink>> {
        self.stream.as_mut().ok_or_else(|| PyValueError::new_err("the stream is closed"))
    }
}

fn method(compression: Option<&str>) -> PyResult<Compression> {
    match compression {
        None => Ok(Compression::None),
        Some("lz4") => Ok(Compression::Lz4),
        Some("zstd") => Ok(Compression::Zstd),
        Some(other) => {
            Err(PyValueError::new_err(format!("the compression must be \"lz4\", \"zstd\" or None, not {other:?}")))
        }
    }
}
