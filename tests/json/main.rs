//! The JSON mapping.

mod builtins;
mod generated;
mod limits;
mod messages;
mod refusals;
mod shapes;
mod syntax;
mod tuples;

use std::fmt::Debug;

use tuplewire::{DecodeOwned, Error, Registry, json};

fn registry_of<T: DecodeOwned + Send + 'static>() -> Registry {
    Registry::builder().register::<T>().build().unwrap()
}

/// The value prints as the text, and the text gives the value's bytes.
#[track_caller]
fn maps<T: DecodeOwned + Send + 'static>(value: T, text: &str) {
    let registry = registry_of::<T>();
    assert_eq!(json::to_string(&registry, &value).unwrap(), text);
    let read: T = json::from_str(&registry, text).unwrap();
    assert_eq!(registry.encode(&read).unwrap(), registry.encode(&value).unwrap(), "{text}");
}

/// Another spelling gives the value too.
#[track_caller]
fn reads<T: DecodeOwned + Send + Debug + PartialEq + 'static>(text: &str, value: T) {
    assert_eq!(json::from_str::<T>(&registry_of::<T>(), text).unwrap(), value);
}

/// What the schema alone makes of the text, with no help from the Rust type.
fn by_schema<T: DecodeOwned + Send + 'static>(registry: &Registry, text: &str) -> Result<Vec<u8>, Error> {
    use tuplewire_json::internal::{Document, read_body};
    let (schema, mut body) = (&tuplewire_core::internal::RawRegistry(registry).entry::<T>()?.schema, Vec::new());
    read_body(schema, Document::parse(text, registry.limits())?.root(), registry, registry.limits(), &mut body)?;
    Ok(body)
}

#[track_caller]
fn refuses<T: DecodeOwned + Send + 'static>(text: &str, part: &str) -> Error {
    let error = by_schema::<T>(&registry_of::<T>(), text).expect_err(text);
    tuplewire_tests::assert_mentions(&error, [part]);
    error
}
