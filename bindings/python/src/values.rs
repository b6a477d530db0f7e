//! The schema texts that travel with the message in a `Value` field.

use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::types::PyDict;
use tuplewire_core::internal::{Descriptions, Header, RawRegistry, Texts};
use tuplewire_core::{ErrorKind, Registry};

use crate::encode::bytes;
use crate::error::{invalid, raise};

/// Texts by their keys in a store.
pub fn to_dict(texts: &Texts, dict: &Bound<'_, PyDict>) -> PyResult<()> {
    texts.iter().try_for_each(
        |(header, text)| if dict.contains(key(*header))? { Ok(()) } else { dict.set_item(key(*header), &**text) },
    )
}

pub fn text_for(header: Header, texts: &Bound<'_, PyAny>) -> PyResult<Option<String>> {
    texts.call_method1("get", (key(header),))?.extract()
}

/// The texts that a reader needs for some `Value`s, as far as they are known. It leaves out those that `has` already.
pub fn texts_of(registry: &Registry, values: &[Bound<'_, PyAny>], has: impl Fn(Header) -> bool) -> PyResult<Texts> {
    let mut all = Texts::new();
    for value in values {
        let (header, _) = Header::split(bytes(&value.getattr("message")?).map_err(raise)?.as_bytes()).map_err(raise)?;
        let texts = value.getattr("schema_texts")?;
        let own = match text_for(header, &texts)? {
            Some(text) => Some(text.into()),
            None if has(header) => continue,
            None => value.py().detach(|| known_text(registry, header)).map_err(raise)?,
        };
        // The message is not opened, so any text that came along may be that of a `Value` inside it.
        if own.as_deref().is_none_or(may_hold_values) {
            for entry in texts.call_method0("items")?.try_iter()? {
                let (key, text): (String, Bound<'_, PyAny>) = entry?.extract()?;
                let header = header_of(&key)
                    .ok_or_else(|| raise(invalid(format_args!("{key:?} is not the key of a schema"))))?;
                if !has(header) {
                    all.insert(header, text.extract::<String>()?.into());
                }
            }
        }
        all.extend(own.filter(|_| !has(header)).map(|text| (header, text)));
    }
    // A text that came with a `Value` may be anything, and would replace a good one in a store.
    all.iter().try_for_each(|(header, text)| Descriptions::new(registry).add(*header, text)).map_err(raise)?;
    Ok(all)
}

fn known_text(registry: &Registry, header: Header) -> tuplewire_core::Result<Option<Arc<str>>> {
    match RawRegistry(registry).schema(header) {
        Err(error) if error.kind() == ErrorKind::UnknownSchema => Ok(None),
        schema => Ok(Some(RawRegistry(registry).text_of(&*schema?))),
    }
}

/// A hand-written body always can.
fn may_hold_values(text: &str) -> bool {
    ["tuplewire.Value", " hand-written ", " unguarded "].iter().any(|sign| text.contains(sign))
}

fn key(header: Header) -> String {
    format!("{:08x}-{:010x}", header.id, header.fingerprint)
}

fn header_of(key: &str) -> Option<Header> {
    let (id, fingerprint) = key.split_once('-')?;
    Some(Header::new(u32::from_str_radix(id, 16).ok()?, u64::from_str_radix(fingerprint, 16).ok()?))
}
