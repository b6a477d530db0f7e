//! Serializers and deserializers. As in Kafka Streams, a type that is both is called a serde.

mod by_name;
mod charset;
mod list;
mod registered;
mod scalars;
mod text;

use std::fmt;

pub use by_name::Serdes;
pub use list::ListSerde;
pub use registered::{RegistrySerde, ValueSerde};
pub use scalars::{BooleanSerde, BytesSerde, DoubleSerde, FloatSerde, IntegerSerde, LongSerde, ShortSerde, VoidSerde};
pub use text::{StringSerde, UuidSerde};

use crate::{Properties, Result};

/// A record's headers in order. A name may repeat, and a value may be null.
pub type Headers = Vec<(String, Option<Vec<u8>>)>;

/// Which half of a record a serializer is for. It displays as `key` or `value`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// The key.
    Key,
    /// The value.
    Value,
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Self::Key { "key" } else { "value" })
    }
}

/// Turns keys or values into bytes. `None` is Java's `null`: as a value, a tombstone.
pub trait Serializer<T>: Send + Sync {
    /// Called once, before any record.
    fn configure(&mut self, properties: &Properties, role: Role) -> Result<()> {
        let _ = (properties, role);
        Ok(())
    }

    /// The bytes of `value`. It may add to the record's headers.
    fn serialize(&self, topic: &str, headers: &mut Headers, value: Option<&T>) -> Result<Option<Vec<u8>>>;

    /// Called once, when its producer is dropped.
    fn close(&mut self) {}

    /// The size that Java's list serializer assumes for each element.
    #[doc(hidden)]
    fn element_size(&self) -> Option<usize> {
        None
    }
}

impl<T, S: Serializer<T> + ?Sized> Serializer<T> for Box<S> {
    fn configure(&mut self, properties: &Properties, role: Role) -> Result<()> {
        S::configure(self, properties, role)
    }

    fn serialize(&self, topic: &str, headers: &mut Headers, value: Option<&T>) -> Result<Option<Vec<u8>>> {
        S::serialize(self, topic, headers, value)
    }

    fn close(&mut self) {
        S::close(self);
    }

    fn element_size(&self) -> Option<usize> {
        S::element_size(self)
    }
}

/// Turns bytes into keys or values.
pub trait Deserializer<T>: Send + Sync {
    /// Called once, before any record.
    fn configure(&mut self, properties: &Properties, role: Role) -> Result<()> {
        let _ = (properties, role);
        Ok(())
    }

    /// The value of `bytes`. As in Java, a consumer does not call it for `None`.
    fn deserialize(&self, topic: &str, headers: &Headers, bytes: Option<&[u8]>) -> Result<Option<T>>;

    /// Called once, when its consumer is dropped.
    fn close(&mut self) {}

    /// The size that Java's list deserializer assumes for each element.
    #[doc(hidden)]
    fn element_size(&self) -> Option<usize> {
        None
    }
}

impl<T, D: Deserializer<T> + ?Sized> Deserializer<T> for Box<D> {
    fn configure(&mut self, properties: &Properties, role: Role) -> Result<()> {
        D::configure(self, properties, role)
    }

    fn deserialize(&self, topic: &str, headers: &Headers, bytes: Option<&[u8]>) -> Result<Option<T>> {
        D::deserialize(self, topic, headers, bytes)
    }

    fn close(&mut self) {
        D::close(self);
    }

    fn element_size(&self) -> Option<usize> {
        D::element_size(self)
    }
}
