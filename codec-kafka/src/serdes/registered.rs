//! Records as a registry's messages.

use tuplewire_core::{Codec, DecodeOwned, Registry, Value};

use super::{Deserializer, Headers, Serializer};
use crate::Result;

/// Any [`Codec`] type as a registry's message. Other versions are read through the registry's history.
#[derive(Clone, Debug)]
pub struct RegistrySerde(Registry);

impl RegistrySerde {
    /// One that uses `registry`.
    pub fn new(registry: &Registry) -> Self {
        Self(registry.clone())
    }
}

impl<T: Codec> Serializer<T> for RegistrySerde {
    fn serialize(&self, _: &str, _: &mut Headers, value: Option<&T>) -> Result<Option<Vec<u8>>> {
        Ok(value.map(|value| self.0.encode(value)).transpose()?)
    }
}

impl<T: DecodeOwned> Deserializer<T> for RegistrySerde {
    fn deserialize(&self, _: &str, _: &Headers, bytes: Option<&[u8]>) -> Result<Option<T>> {
        Ok(bytes.map(|bytes| self.0.decode(bytes)).transpose()?)
    }
}

/// As [`RegistrySerde`], for a [`Value`] of whichever registered type.
#[derive(Clone, Debug)]
pub struct ValueSerde(Registry);

impl ValueSerde {
    /// One that uses `registry`.
    pub fn new(registry: &Registry) -> Self {
        Self(registry.clone())
    }
}

impl Serializer<Value> for ValueSerde {
    fn serialize(&self, _: &str, _: &mut Headers, value: Option<&Value>) -> Result<Option<Vec<u8>>> {
        Ok(value.map(|value| self.0.encode_any(value)).transpose()?)
    }
}

impl Deserializer<Value> for ValueSerde {
    fn deserialize(&self, _: &str, _: &Headers, bytes: Option<&[u8]>) -> Result<Option<Value>> {
        Ok(bytes.map(|bytes| self.0.decode_any(bytes)).transpose()?)
    }
}
