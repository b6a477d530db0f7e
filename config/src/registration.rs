//! A registry from settings.

use serde_json::Value;
use tuplewire_core::{Registry, RegistryBuilder, Result};

use crate::{Settings, invalid, split};

const REGISTER: &str = "tuplewire.register";

impl Settings {
    /// Starts a registry as the keys `register`, `fallback` and `skip_missing` say.
    ///
    /// A `register` list replaces [`linked`](RegistryBuilder::linked), which is used without one.
    ///
    /// # Errors
    /// If one of those keys has the wrong kind of value. Unknown names are reported by `build`.
    pub fn registry(&self) -> Result<RegistryBuilder> {
        let mut builder = match self.value(REGISTER)? {
            None => Registry::builder().linked(),
            Some(list) => registrations(&list)?
                .into_iter()
                .fold(Registry::builder(), |builder, (name, codec)| builder.register_named(name, codec)),
        };
        if self.get("tuplewire.fallback")? == Some(false) {
            builder = builder.strict();
        }
        if self.get("tuplewire.skip_missing")? == Some(true) {
            builder = builder.skip_missing();
        }
        Ok(builder)
    }
}

fn registrations(list: &Value) -> Result<Vec<(&str, Option<&str>)>> {
    let malformed = |what: &str| {
        invalid(format_args!(
            "`{REGISTER}` (Storm's `topology.kryo.register`) must be a list whose items are `- Type` or `- Type: Codec`, but {what}"
        ))
    };
    let items = match list {
        Value::Array(items) => items,
        Value::String(text) => {
            return Ok(split(text)
                .map(|item| item.split_once('=').map_or((item, None), |(name, codec)| (name, Some(codec))))
                .collect());
        }
        _ => return Err(malformed("it is not a list")),
    };
    let mut registrations = Vec::new();
    for item in items {
        match item {
            Value::String(name) => registrations.push((name.as_str(), None)),
            Value::Object(pairs) => {
                for (name, codec) in pairs {
                    let codec = codec
                        .as_str()
                        .ok_or_else(|| malformed(&format!("{name:?} has no codec's name after its colon")))?;
                    registrations.push((name, Some(codec)));
                }
            }
            other => return Err(malformed(&format!("one item is `{other}`"))),
        }
    }
    Ok(registrations)
}
