//! Serializers chosen by the names in `key.serializer` and its like.

use std::any::{Any, type_name};
use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use tuplewire_core::internal::{nearest, short_type_name};

use super::*;
use crate::{Error, ErrorKind};

const JAVA_PACKAGE: &str = "org.apache.kafka.common.serialization.";

type Make<S> = Box<dyn Fn() -> Box<S> + Send + Sync>;

/// The Rust name of a serde's type of value, and its `Make`.
type Maker = (&'static str, Arc<dyn Any + Send + Sync>);

/// The serializers and deserializers that properties can name: Java's built-ins, and your own.
#[derive(Clone)]
#[must_use]
pub struct Serdes {
    /// By direction and name.
    known: BTreeMap<(&'static str, String), Maker>,
}

impl Default for Serdes {
    fn default() -> Self {
        let text = Self { known: BTreeMap::new() }.java("String", StringSerde::new()).java("UUID", UuidSerde::new());
        let numbers = text.java("Short", ShortSerde).java("Integer", IntegerSerde).java("Long", LongSerde);
        let others = numbers
            .java("Float", FloatSerde)
            .java("Double", DoubleSerde)
            .java("Boolean", BooleanSerde)
            .java("Void", VoidSerde);
        ["ByteArray", "ByteBuffer", "Bytes"].into_iter().fold(others, |serdes, name| serdes.java(name, BytesSerde))
    }
}

impl Serdes {
    /// Java's built-ins, under their class names, with or without the package.
    pub fn new() -> Self {
        Self::default()
    }

    fn java<T: 'static>(self, name: &str, serde: impl Serializer<T> + Deserializer<T> + Copy + 'static) -> Self {
        self.with_serializer(format!("{name}Serializer"), serde)
            .with_deserializer(format!("{name}Deserializer"), serde)
            .with_serializer(format!("ListSerializer<{name}Serde>"), ListSerde(serde))
            .with_deserializer(format!("ListDeserializer<{name}Serde>"), ListSerde(serde))
    }

    /// Names a serializer. Each producer gets its own clone.
    pub fn with_serializer<T: 'static>(
        mut self,
        name: impl Into<String>,
        serializer: impl Serializer<T> + Clone + 'static,
    ) -> Self {
        let make: Make<dyn Serializer<T>> = Box::new(move || Box::new(serializer.clone()));
        self.known.insert(("serializer", name.into()), (type_name::<T>(), Arc::new(make)));
        self
    }

    /// Names a deserializer. Each consumer gets its own clone.
    pub fn with_deserializer<T: 'static>(
        mut self,
        name: impl Into<String>,
        deserializer: impl Deserializer<T> + Clone + 'static,
    ) -> Self {
        let make: Make<dyn Deserializer<T>> = Box::new(move || Box::new(deserializer.clone()));
        self.known.insert(("deserializer", name.into()), (type_name::<T>(), Arc::new(make)));
        self
    }

    /// The configured serializer that `key.serializer` or `value.serializer` names.
    ///
    /// # Errors
    /// If the key is missing, the name is unknown or for another type, or `configure` fails.
    pub fn serializer<T: 'static>(&self, properties: &Properties, role: Role) -> Result<Box<dyn Serializer<T>>> {
        let mut serializer = self.make::<T, dyn Serializer<T>>(properties, role, "serializer")?;
        serializer.configure(properties, role).map(|()| serializer)
    }

    /// The configured deserializer that `key.deserializer` or `value.deserializer` names.
    ///
    /// # Errors
    /// As [`serializer`](Self::serializer).
    pub fn deserializer<T: 'static>(&self, properties: &Properties, role: Role) -> Result<Box<dyn Deserializer<T>>> {
        let mut deserializer = self.make::<T, dyn Deserializer<T>>(properties, role, "deserializer")?;
        deserializer.configure(properties, role).map(|()| deserializer)
    }

    fn make<T, S: ?Sized + 'static>(
        &self,
        properties: &Properties,
        role: Role,
        direction: &'static str,
    ) -> Result<Box<S>> {
        let refuse = |why: String| Error::new(ErrorKind::Config, why);
        let required =
            |key: &str| properties.get(key).ok_or_else(|| refuse(format!("the property `{key}` is missing")));
        let key = format!("{role}.{direction}");
        let mut name = required(&key)?.trim_start_matches(JAVA_PACKAGE).to_owned();
        if name == "ListSerializer" || name == "ListDeserializer" {
            // Java's class of list means nothing here. Reading the key keeps it from being reported as unused.
            properties.get(&format!("default.list.{role}.serde.type"));
            let inner = required(&format!("default.list.{role}.serde.inner"))?;
            name = format!("{name}<{}>", inner.trim_start_matches(JAVA_PACKAGE).trim_start_matches("Serdes$"));
        }
        let Some((held, make)) = self.known.get(&(direction, name.clone())) else {
            let known = self.known.keys().filter(|(known, _)| *known == direction).map(|(_, name)| name.as_str());
            return Err(refuse(format!(
                "`{key}` names {name:?}, which `Serdes` lacks; the nearest: {}",
                nearest(&name, known)
            )));
        };
        let held = short_type_name(held);
        let wanted = short_type_name(type_name::<T>());
        let make = make
            .downcast_ref::<Make<S>>()
            .ok_or_else(|| refuse(format!("`{key}` names {name:?}, which is for `{held}`, not `{wanted}`")))?;
        Ok(make())
    }
}

impl fmt::Debug for Serdes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.known.keys().map(|(_, name)| name)).finish()
    }
}
