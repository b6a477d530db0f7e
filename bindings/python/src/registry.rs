//! The types of one lock file, and how each header is read.

use std::collections::BTreeMap;
use std::sync::Arc;

use pyo3::prelude::*;
use tuplewire_core::internal::by_schema::{check_size, finished};
use tuplewire_core::internal::{
    Converted, Descriptions, Entry, Header, Lock, RawRegistry, Schema, Untyped, UntypedReading,
};
use tuplewire_core::{Error, ErrorKind, Limits, Result};

use crate::cache::Cache;
use crate::compile::{Classes, compile};
use crate::decode::decode;
use crate::encode::bytes;
use crate::error::raise;
use crate::program::Program;
use crate::store::PythonStore;
use crate::values::text_for;

/// A message's header, and that of the type that was asked for.
pub type Asked = (Header, Option<Header>);

#[pyclass(frozen, module = "tuplewire._native")]
pub struct Registry {
    pub core: tuplewire_core::Registry,
    pub has_store: bool,
    /// Without them, values are plain.
    classes: Option<Classes>,
    lock: Lock,
    programs: Cache<Header, Arc<Program>>,
    readings: Cache<Asked, Reading>,
    /// Those that rest on a text that came with a `Value`.
    readings_of_values: Cache<Asked, Reading>,
}

/// How the messages of one header become objects.
#[derive(Clone)]
pub struct Reading {
    pub program: Arc<Program>,
    /// Missing if no type of the lock file reads them, so that they stay in the writer's version.
    conversion: Option<UntypedReading>,
}

#[pymethods]
impl Registry {
    #[new]
    fn new(
        lock: &str,
        limits: (usize, usize, usize),
        store: Option<Py<PyAny>>,
        classes: Option<Classes>,
    ) -> PyResult<Self> {
        let lock: Lock = lock.parse().map_err(raise)?;
        tuplewire_generate::check_settled(&lock).map_err(|why| raise(Error::new(ErrorKind::Lock, why)))?;
        let limits = Limits::new().max_size(limits.0).max_depth(limits.1).max_allocation(limits.2);
        let mut builder = tuplewire_core::Registry::builder().untyped(lock.clone()).limits(limits);
        let has_store = store.is_some();
        if let Some(store) = store {
            builder = builder.schema_store(PythonStore(store));
        }
        let core = builder.build().map_err(raise)?;
        let (programs, readings, readings_of_values) = Default::default();
        Ok(Self { core, has_store, classes, lock, programs, readings, readings_of_values })
    }

    /// Decodes a message as whichever type it holds. `texts` are those that came with a `Value`.
    #[pyo3(signature = (message, texts = None, /))]
    fn decode<'py>(
        &self,
        message: &Bound<'py, PyAny>,
        texts: Option<&Bound<'py, PyAny>>,
    ) -> PyResult<Bound<'py, PyAny>> {
        self.decode_as(None, message, texts)
    }

    fn learn(&self, py: Python<'_>, text: &str) -> PyResult<()> {
        py.detach(|| self.core.learn(text)).map_err(raise)
    }

    fn dropped_fields(&self) -> BTreeMap<String, u64> {
        self.core.dropped_fields()
    }
}

impl Registry {
    /// The reader of a type or a composition that the user has named. Only a type that the lock file has never had is
    /// taken from what was learned.
    pub fn reader(&self, name: &str) -> PyResult<Arc<Entry>> {
        let unknown = |why| raise(Error::new(ErrorKind::UnknownType, why));
        let schema = match tuplewire_generate::root_named(&self.lock, name) {
            Ok(root) => self
                .lock
                .schema_of(&root)
                .map(Arc::new)
                .ok_or_else(|| unknown("it reaches too many types".to_owned()))?,
            Err(why) if self.classes.is_some() || self.lock.types.contains_key(name) => return Err(unknown(why)),
            Err(why) => RawRegistry(&self.core).schema_named(name).ok_or_else(|| unknown(why))?,
        };
        Ok(Untyped(&self.core).reader(&schema).clone())
    }

    pub fn program(&self, py: Python<'_>, schema: &Schema) -> PyResult<Arc<Program>> {
        self.programs.get(schema.header(), || compile(py, schema, self.classes.as_ref()).map(Arc::new))
    }

    pub fn decode_as<'py>(
        &self,
        reader: Option<&Arc<Entry>>,
        message: &Bound<'py, PyAny>,
        texts: Option<&Bound<'py, PyAny>>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let py = message.py();
        let message = bytes(message).map_err(raise)?;
        let message = message.as_bytes();
        let in_type = |error| raise(finished(error, reader.map_or("", |reader| reader.name), message));
        let (header, body) = Header::split(message).map_err(in_type)?;
        let asked = (header, reader.map(|reader| reader.header));
        let reading = match texts {
            None => self.readings.get(asked, || self.reading(py, header, reader, None)),
            Some(texts) => self.readings_of_values.get(asked, || {
                let mut described = Descriptions::new(&self.core);
                text_for(header, texts)?.map_or(Ok(()), |text| described.add(header, &text)).map_err(raise)?;
                self.reading(py, header, reader, Some(&described))
            }),
        }?;
        reading.decode(py, message, body, self.core.limits(), texts).map_err(raise)
    }

    /// Works out how a header is read, with what a stream has described.
    pub fn reading(
        &self,
        py: Python<'_>,
        header: Header,
        reader: Option<&Arc<Entry>>,
        stream: Option<&Descriptions>,
    ) -> PyResult<Reading> {
        let find = || {
            let conversion = stream
                .map_or_else(|| Untyped(&self.core).conversion(header, reader), |it| it.conversion(header, reader));
            match conversion {
                Ok(conversion) => Ok((Arc::new(conversion.reader.schema.clone()), Some(conversion))),
                Err(error) if reader.is_none() && self.classes.is_none() && error.kind() == ErrorKind::UnknownType => {
                    match stream.map_or_else(|| RawRegistry(&self.core).schema(header), |it| it.schema(header)) {
                        Err(unknown) if unknown.kind() == ErrorKind::UnknownSchema => Err(error),
                        schema => Ok((schema?, None)),
                    }
                }
                Err(error) => Err(error),
            }
        };
        let (schema, conversion) = py.detach(find).map_err(|error| raise(self.in_our_words(error, header)))?;
        Ok(Reading { program: self.program(py, &schema)?, conversion })
    }

    /// The core's fixes for these two are calls of its builder.
    fn in_our_words(&self, error: Error, header: Header) -> Error {
        let what = match error.kind() {
            ErrorKind::UnknownType => "a type that the lock file lacks",
            ErrorKind::UnknownSchema => "a version of its type that the lock file lacks",
            _ => return error,
        };
        let fix = match (error.kind(), &self.classes, self.has_store) {
            (ErrorKind::UnknownType, Some(_), _) => "generate the module from the writer's lock file",
            (.., true) => "the schema store lacks it too, so give the writer that store, or `learn` its lock file",
            (.., false) => "`learn` the writer's lock file, or give the writer and the reader one schema store",
        };
        Error::new(error.kind(), format_args!("the message holds {what} ({header}); {fix}"))
    }
}

impl Reading {
    /// Offsets count from the start of `message`, which ends with `body`.
    #[inline]
    pub fn decode<'py>(
        &self,
        py: Python<'py>,
        message: &[u8],
        body: &[u8],
        limits: Limits,
        texts: Option<&Bound<'py, PyAny>>,
    ) -> Result<Bound<'py, PyAny>> {
        let read = |input: Converted<'_>| decode(py, &self.program, input, texts);
        let value = match &self.conversion {
            Some(conversion) => conversion.read(body, limits, read),
            None => check_size(limits, body.len()).and_then(|()| read(Converted { body, limits, is_lossy: false })),
        };
        value.map_err(|error| finished(error, &self.program.name, message))
    }

    pub fn direct(program: Arc<Program>) -> Self {
        Self { program, conversion: None }
    }
}
