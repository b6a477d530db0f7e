//! Reads a stream from a Python file.

use std::io::{self, Read};
use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict};
use tuplewire_core::internal::{Entry, Header};
use tuplewire_stream::StreamReader;

use crate::cache::Cache;
use crate::codec::Codec;
use crate::error::{as_io_error, raise};
use crate::registry::{Reading, Registry};
use crate::values::to_dict;

/// A function that gives up to so many bytes.
struct Source(Py<PyAny>);

impl Read for Source {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        Python::attach(|py| {
            let piece = self.0.bind(py).call1((buffer.len(),)).map_err(as_io_error)?;
            let piece = piece
                .cast::<PyBytes>()
                .map_err(|_| io::Error::other("the file gives no `bytes`; open it with \"rb\""))?;
            let room = buffer
                .get_mut(..piece.as_bytes().len())
                .ok_or_else(|| io::Error::other("the file gives more than was asked"))?;
            room.copy_from_slice(piece.as_bytes());
            Ok(room.len())
        })
    }
}

#[pyclass(module = "tuplewire._native")]
pub struct Reader {
    stream: StreamReader<Source>,
    registry: Py<Registry>,
    /// Missing if any type will do.
    reader: Option<Arc<Entry>>,
    readings: Cache<Header, Reading>,
    /// The `Value`s that are read share it. It is as of the block with this offset.
    texts: (Py<PyDict>, Option<u64>),
    /// The message of a record that could not be read while the store was down.
    pending: Option<Py<PyBytes>>,
}

#[pymethods]
impl Reader {
    #[new]
    fn new(py: Python<'_>, read: Py<PyAny>, registry: Py<Registry>, codec: Option<&Codec>) -> Self {
        let stream = StreamReader::new(Source(read), &registry.get().core);
        let reader = codec.map(|codec| codec.reader.clone());
        Self {
            stream,
            registry,
            reader,
            readings: Cache::default(),
            texts: (PyDict::new(py).unbind(), None),
            pending: None,
        }
    }

    fn __iter__(this: PyRef<'_, Self>) -> PyRef<'_, Self> {
        this
    }

    fn __next__<'py>(&mut self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyAny>>> {
        let registry = self.registry.get();
        let reader = self.reader.as_ref();
        if let Some(message) = self.pending.take() {
            let value = registry.decode_as(reader, message.bind(py), None);
            self.pending = value.as_ref().is_err_and(|why| may_pass(py, why)).then_some(message);
            return value.map(Some);
        }
        let Some(record) = self.stream.read_record().map_err(raise)? else { return Ok(None) };
        let header = record.header();
        let body = record.body();
        let offset = record.block_offset();
        let reading = self.readings.get(header, || registry.reading(py, header, reader, Some(record.descriptions())));
        let reading = reading.inspect_err(|why| {
            self.pending = may_pass(py, why).then(|| PyBytes::new(py, &record.to_message()).unbind())
        })?;
        let texts = self.texts.0.bind(py);
        if reading.program.holds_values && self.texts.1.replace(offset) != Some(offset) {
            to_dict(&record.descriptions().texts(), texts)?;
        }
        let value = reading.decode(py, body, body, registry.core.limits(), Some(texts));
        value
            .map(Some)
            .map_err(|error| raise(error.noting(format_args!("the record is in the stream's block at byte {offset}"))))
    }

    fn skip_damaged(&mut self) -> bool {
        self.stream.skip_damaged()
    }
}

fn may_pass(py: Python<'_>, exception: &PyErr) -> bool {
    let kind = exception.value(py).getattr("kind").and_then(|kind| kind.getattr("value"));
    // An interruption has no kind.
    kind.map_or(true, |kind| kind.eq("Unavailable").unwrap_or(false))
}
