//! What Rust makes of a message or a stream.

use std::collections::HashMap;
use std::io;
use std::sync::{Arc, Mutex};

use tuplewire::stream::StreamReader;
use tuplewire::{Error, ErrorKind, Limits, Registry, Result, SchemaStore};
use tuplewire_core::internal::{Header, Schema};

use crate::codec::{run_as, with_root};
use crate::history::{ROOTS, Release, builder, schema};

#[derive(Default)]
pub struct Store(pub Mutex<HashMap<String, String>>);

impl SchemaStore for Store {
    fn get(&self, key: &str) -> io::Result<Option<String>> {
        Ok(self.0.lock().unwrap().get(key).cloned())
    }

    /// The drivers' stores keep nothing either.
    fn put(&self, _: &str, _: &str) -> io::Result<()> {
        Ok(())
    }
}

pub fn key(message: &[u8]) -> String {
    let (header, _) = Header::split(message).unwrap();
    format!("{:08x}-{:010x}", header.id, header.fingerprint)
}

/// A value, as the reader writes it again, or a refusal.
#[derive(Clone)]
pub enum Outcome {
    Value { message: Vec<u8>, schema: Arc<Schema> },
    Refusal { kind: ErrorKind, steps: String, offset: Option<usize>, text: String },
}

/// One release's program.
pub struct Oracle {
    pub registry: Registry,
    /// It has the default limits.
    writer: Registry,
    schemas: Vec<Arc<Schema>>,
}

impl Oracle {
    pub fn new(release: &Release, limits: Limits, store: Option<Arc<Store>>) -> Self {
        run_as(&release.model);
        let reader = builder().history(&release.lock.to_string()).limits(limits);
        let registry = store.into_iter().fold(reader, |reader, store| reader.schema_store(store)).build().unwrap();
        let schemas = (0..ROOTS).map(|root| Arc::new(schema(&registry, root).clone())).collect();
        Self {
            writer: if limits == Limits::new() { registry.clone() } else { builder().build().unwrap() },
            registry,
            schemas,
        }
    }

    pub fn name(&self, root: usize) -> String {
        self.schemas[root].root.to_string()
    }

    /// Without a root, any type will do.
    pub fn decode(&self, root: Option<usize>, message: &[u8]) -> Outcome {
        self.outcome(match root {
            Some(root) => with_root!(root, T => self.registry.decode::<T>(message).map(tuplewire::Value::new)),
            None => self.registry.decode_any(message),
        })
    }

    /// Every record and every fault, with all damage skipped.
    pub fn read(&self, stream: &[u8]) -> Vec<Outcome> {
        let mut reader = StreamReader::new(stream, &self.registry);
        let mut outcomes = Vec::new();
        while let Some(value) = reader.read::<tuplewire::Value>().transpose() {
            outcomes.push(self.outcome(value));
            reader.skip_damaged();
        }
        outcomes
    }

    fn outcome(&self, value: Result<tuplewire::Value>) -> Outcome {
        let value = match value {
            Ok(value) => value,
            Err(error) => return self.refusal(&error),
        };
        let root =
            (0..ROOTS).find(|root| with_root!(root, T => value.is::<T>())).expect("no message has a built-in type");
        Outcome::Value { message: self.writer.encode_any(&value).unwrap(), schema: self.schemas[root].clone() }
    }

    fn refusal(&self, error: &Error) -> Outcome {
        // The path starts with the Rust name of a type, or with that in its schema.
        let path = error.path();
        let names = (0..ROOTS).flat_map(|root| [self.name(root), format!("Root<{root}>")]);
        let steps = names.filter_map(|name| path.strip_prefix(&name)).min_by_key(|steps| steps.len()).unwrap_or("");
        Outcome::Refusal {
            kind: error.kind(),
            steps: steps.to_owned(),
            offset: error.offset(),
            text: error.to_string(),
        }
    }
}
