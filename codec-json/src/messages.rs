//! Messages to and from JSON, whether or not the program has their types.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use tuplewire_core::internal::by_schema::unplaced;
use tuplewire_core::internal::{Field, Header, RawRegistry, Schema};
use tuplewire_core::{ErrorKind, Limits, Registry, Result};

use crate::envelope::{Opened, open_envelope};
use crate::print::print_body;
use crate::read::read_body;
use crate::schemas::Schemas;
use crate::syntax::{Document, Node};

/// A message as JSON. It displays as an envelope on one line: `{"type":..,"fingerprint":..,"value":..}`.
///
/// ```
/// # use tuplewire_core::Registry;
/// # use tuplewire_json as json;
/// let registry = Registry::builder().register::<Vec<u32>>().build()?;
/// let message = registry.encode(&vec![1u32, 2])?;
///
/// let printed = json::from_message(&registry, &message)?;
/// assert_eq!(printed.value(), "[1,2]");
/// assert_eq!(json::envelope_to_message(&registry, &printed.to_string())?, message);
/// # Ok::<(), tuplewire_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Json {
    type_name: String,
    header: Header,
    value: String,
}

impl Json {
    /// Prints the body that starts `skip` bytes into `bytes`.
    pub(crate) fn of(header: Header, bytes: &[u8], skip: usize, schemas: &dyn Schemas, limits: Limits) -> Result<Self> {
        let schema = schemas.by_header(header)?;
        let mut value = String::new();
        print_body(&schema, bytes, skip, schemas, limits, &mut value)?;
        Ok(Self { type_name: schema.root.to_string(), header, value })
    }

    /// The name of its type, as the writer had it.
    pub fn type_name(&self) -> &str {
        &self.type_name
    }

    /// The JSON of its value alone.
    pub fn value(&self) -> &str {
        &self.value
    }
}

impl fmt::Display for Json {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut opening = String::new();
        open_envelope(&self.type_name, self.header, &mut opening);
        write!(f, "{opening}{}}}", self.value)
    }
}

/// A message as JSON, in the version that it was written with.
///
/// The program need not have its type. It is enough that the registry's history or schema store has the schema, or that
/// the registry has learned it.
///
/// # Errors
/// If the schema is not known, or the message is damaged or passes the registry's limits.
pub fn from_message(registry: &Registry, message: &[u8]) -> Result<Json> {
    let (header, _) = Header::split(message)?;
    Json::of(header, message, Header::LENGTH, registry, registry.limits())
}

/// Makes a message of the named type from one JSON value. The name may be a composition, such as `Vec<Order>`.
///
/// The version is the program's own or, if it has no such type, the newest that the registry knows.
///
/// # Errors
/// If the type is not known, or as [`from_str`](crate::from_str).
pub fn to_message(registry: &Registry, type_name: &str, json: &str) -> Result<Vec<u8>> {
    let builder = MessageBuilder::new(registry);
    let (header, schema) = builder.by_name(type_name)?;
    builder.message(header, &schema, Document::parse(json, registry.limits())?.root())
}

/// Makes a message from an envelope, such as a [`Json`] displays, in the type and the version that it names.
///
/// # Errors
/// As [`to_message`].
pub fn envelope_to_message(registry: &Registry, json: &str) -> Result<Vec<u8>> {
    let builder = MessageBuilder::new(registry);
    let document = Document::parse(json, registry.limits())?;
    let Opened { header, schema, value } = Opened::read(document.root(), &builder)?;
    builder.message(header, &schema, value)
}

/// Makes one message, and notes the schemas in it, which the registry's store must have before anyone gets it.
struct MessageBuilder<'r> {
    registry: &'r Registry,
    used: RefCell<BTreeMap<Header, Arc<Schema>>>,
}

impl<'r> MessageBuilder<'r> {
    fn new(registry: &'r Registry) -> Self {
        Self { registry, used: RefCell::default() }
    }

    fn message(&self, header: Header, schema: &Schema, value: Node<'_>) -> Result<Vec<u8>> {
        let raw = RawRegistry(self.registry);
        let mut message = header.to_bytes().to_vec();
        read_body(schema, value, self, self.registry.limits(), &mut message)?;
        // A schema does not show all that a type refuses, such as text that is no `Url`. So ask the type, if it is here.
        if let Err(error) = raw.read_any(header, "", &message[Header::LENGTH..])
            && !matches!(error.kind(), ErrorKind::UnknownType | ErrorKind::Incompatible)
        {
            return Err(unplaced(error));
        }
        for schema in self.used.take().values() {
            raw.publish(schema)?;
        }
        Ok(message)
    }

    fn note(&self, header: Header, schema: &Arc<Schema>) {
        self.used.borrow_mut().insert(header, schema.clone());
    }
}

impl Schemas for MessageBuilder<'_> {
    fn by_header(&self, header: Header) -> Result<Arc<Schema>> {
        self.registry.by_header(header).inspect(|schema| self.note(header, schema))
    }

    fn by_name(&self, name: &str) -> Result<(Header, Arc<Schema>)> {
        self.registry.by_name(name).inspect(|(header, schema)| self.note(*header, schema))
    }

    fn version_of(&self, name: &str, header: Header) -> Result<Arc<Schema>> {
        self.registry.version_of(name, header).inspect(|schema| self.note(header, schema))
    }

    fn default_of(&self, field: &Field) -> Result<Option<Vec<u8>>> {
        self.registry.default_of(field)
    }
}
