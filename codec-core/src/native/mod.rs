//! Codecs for other crates' everyday types, each behind the feature of that crate's name.

#[cfg(feature = "arrayvec")]
mod arrayvec;
#[cfg(feature = "chrono")]
mod chrono;
mod containers;
#[cfg(feature = "rust_decimal")]
mod decimal;
#[cfg(feature = "ipnet")]
mod ipnet;
#[cfg(feature = "jiff")]
mod jiff;
#[cfg(feature = "jiff")]
mod jiff_zone;
#[cfg(feature = "serde_json")]
mod json;
#[cfg(feature = "serde_json")]
mod json_digits;
#[cfg(feature = "ordered-float")]
mod ordered_float;
mod strings;
#[cfg(feature = "time")]
mod time;
#[cfg(feature = "url")]
mod url;

use crate::codec::Root;

#[cfg(feature = "uuid")]
crate::types::named::struct_codec! {
    uuid::Uuid as "uuid.Uuid" { bytes: [u8; 16] }
    split: |uuid| Ok((uuid.into_bytes(),)),
    join: |bytes| Some(Self::from_bytes(bytes)),
}

/// The types here that every registry can decode as a `Value`. None may be added: a program can have chosen another codec
/// or name for it.
pub(crate) fn roots() -> Vec<Root> {
    let groups: &[&[Root]] = &[
        #[cfg(feature = "uuid")]
        &[Root::of::<uuid::Uuid>()],
        #[cfg(feature = "rust_decimal")]
        &[Root::of::<rust_decimal::Decimal>()],
        #[cfg(feature = "serde_json")]
        &[Root::of::<serde_json::Value>()],
        #[cfg(feature = "chrono")]
        &chrono::roots(),
        #[cfg(feature = "jiff")]
        &jiff::roots(),
        #[cfg(feature = "time")]
        &time::roots(),
    ];
    groups.concat()
}
