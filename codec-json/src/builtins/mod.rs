//! The built-in named types whose JSON is not their fields.
//!
//! They are known by their definitions, so none needs its feature in the core, and a namesake with other fields is an
//! ordinary type.

mod addresses;
mod calendar;
mod chrono;
mod decimal;
mod form;
mod jiff;
mod standard;
mod time;

use std::sync::LazyLock;

use tuplewire_core::internal::{Definition, Schema};
use xxhash_rust::xxh3::xxh3_64;

pub use self::form::TextForm;

/// The most built-in types inside one another, as in `IpNet`, `Ipv4Net` and `Ipv4Addr`.
const MOST_LEVELS: usize = 3;

/// A built-in named type.
#[derive(Clone, Copy)]
pub enum Builtin {
    /// One that has a usual text.
    Text(&'static dyn TextForm),
    /// `json.Value`.
    JsonValue,
    /// `json.Number`.
    JsonNumber,
    /// A `Value` field.
    Message,
}

const OTHERS: [(&str, Builtin); 3] = [
    (
        "enum json.Value { Null, Bool { 0: bool }, Number { 0: json.Number }, String { 0: String }, \
         Array { 0: Vec<json.Value> }, Object { 0: Map<String, json.Value> } }",
        Builtin::JsonValue,
    ),
    ("enum json.Number { Unsigned { 0: u64 }, Negative { 0: i64 }, Float { 0: f64 } }", Builtin::JsonNumber),
    ("struct tuplewire.Value { message: Vec<u8> }", Builtin::Message),
];

static BY_DIGEST: LazyLock<foldhash::HashMap<u64, Builtin>> = LazyLock::new(|| {
    let forms = [addresses::FORMS, chrono::FORMS, decimal::FORMS, jiff::FORMS, standard::FORMS, time::FORMS].concat();
    let all = forms.into_iter().map(|form| (form.definition(), Builtin::Text(form))).chain(OTHERS);
    all.map(|(definition, builtin)| (xxh3_64(definition.as_bytes()), builtin)).collect()
});

/// Which built-in type it is, if it and all that it holds are laid out as that type is.
#[inline]
pub fn recognize(schema: &Schema, definition: &Definition) -> Option<Builtin> {
    recognize_within(MOST_LEVELS, schema, definition)
}

fn recognize_within(levels: usize, schema: &Schema, definition: &Definition) -> Option<Builtin> {
    if definition.is_user_type || levels == 0 {
        return None;
    }
    let builtin = *BY_DIGEST.get(&definition.digest())?;
    let mut parts = definition.uses().iter().filter(|name| **name != definition.name);
    parts.all(|name| recognize_within(levels - 1, schema, schema.definition(name)).is_some()).then_some(builtin)
}
