//! Encodes and decodes the messages of one type.

use std::collections::HashSet;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict};
use tuplewire_core::internal::{Entry, Header, RawRegistry};

use crate::encode::{Encoded, encode};
use crate::error::raise;
use crate::registry::{Reading, Registry};
use crate::values::{texts_of, to_dict};

/// The most headers for which it is remembered that the store has been given them.
const MAX_PUBLISHED: usize = 4096;

#[pyclass(frozen, module = "tuplewire._native")]
pub struct Codec {
    pub registry: Py<Registry>,
    pub reader: Arc<Entry>,
    own: Reading,
    header: [u8; Header::LENGTH],
    text: OnceLock<Arc<str>>,
    published: Mutex<HashSet<Header>>,
}

#[pymethods]
impl Codec {
    #[new]
    fn new(py: Python<'_>, registry: Py<Registry>, name: &str) -> PyResult<Self> {
        let reader = registry.get().reader(name)?;
        let own = Reading::direct(registry.get().program(py, &reader.schema)?);
        Ok(Self {
            registry,
            header: reader.header.to_bytes(),
            reader,
            own,
            text: OnceLock::new(),
            published: Mutex::default(),
        })
    }

    /// Decodes a message of this type, in any version that is known.
    #[pyo3(signature = (message, /))]
    fn decode<'py>(&self, message: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        if let Ok(bytes) = message.cast_exact::<PyBytes>()
            && let bytes = bytes.as_bytes()
            && let Some(body) = bytes.strip_prefix(&self.header)
        {
            return self.own.decode(message.py(), bytes, body, self.registry.get().core.limits(), None).map_err(raise);
        }
        self.registry.get().decode_as(Some(&self.reader), message, None)
    }

    #[pyo3(signature = (value, /))]
    fn encode<'py>(&self, value: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyBytes>> {
        let Encoded { message, values } = self.encoded(value)?;
        if self.registry.get().has_store {
            self.publish(value.py(), &values)?;
        }
        Ok(PyBytes::new(value.py(), &message))
    }

    /// Decodes the message of a `Value`, with the texts that came along.
    fn open<'py>(&self, message: &Bound<'py, PyAny>, texts: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        self.registry.get().decode_as(Some(&self.reader), message, Some(texts))
    }

    /// The fields of a `Value` that holds this value.
    fn wrap<'py>(&self, value: &Bound<'py, PyAny>) -> PyResult<(Bound<'py, PyBytes>, Bound<'py, PyDict>)> {
        let (Encoded { message, values }, dict) = (self.encoded(value)?, PyDict::new(value.py()));
        let mut texts = texts_of(&self.registry.get().core, &values, |_| false)?;
        texts.insert(self.reader.header, self.text().clone());
        to_dict(&texts, &dict).map(|()| (PyBytes::new(value.py(), &message), dict))
    }

    fn schema_text(&self) -> &str {
        self.text()
    }
}

impl Codec {
    pub fn encoded<'py>(&self, value: &Bound<'py, PyAny>) -> PyResult<Encoded<'py>> {
        encode(&self.own.program, self.reader.header, value, self.registry.get().core.limits()).map_err(raise)
    }

    pub fn text(&self) -> &Arc<str> {
        self.text.get_or_init(|| RawRegistry(&self.registry.get().core).text_of(&self.reader.schema))
    }

    fn publish(&self, py: Python<'_>, values: &[Bound<'_, PyAny>]) -> PyResult<()> {
        let core = &self.registry.get().core;
        let published = || self.published.lock().unwrap_or_else(PoisonError::into_inner);
        let mut texts = texts_of(core, values, |header| published().contains(&header))?;
        if !published().contains(&self.reader.header) {
            texts.insert(self.reader.header, self.text().clone());
        }
        for (header, text) in texts {
            py.detach(|| RawRegistry(core).publish_text(header, &text)).map_err(raise)?;
            let mut published = published();
            if published.len() == MAX_PUBLISHED {
                published.clear();
            }
            published.insert(header);
        }
        Ok(())
    }
}
