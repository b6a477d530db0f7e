//! The warnings are shown, although `deprecated` is allowed, and the only error is the last line's.

#![allow(deprecated, dead_code)]

use std::borrow::Cow;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use tuplewire::Codec;

#[derive(Codec, Serialize, Deserialize)]
struct Account {
    #[serde(rename = "secret", skip)]
    password: String,
    #[cfg_attr(all(), serde(skip_serializing))]
    #[codec(default)]
    token: String,
    #[serde(skip_deserializing)]
    is_admin: bool,
    #[serde(serialize_with = "masked::serialize")]
    card: u8,
    #[serde(deserialize_with = "masked::deserialize")]
    #[codec(serde)]
    age: u8,
    #[serde(with = "masked")]
    pin: u8,
    #[serde(skip)]
    #[codec(serde)]
    key: String,
}

#[derive(Codec, Deserialize)]
#[serde(try_from = "u8")]
struct Percent(u8);

#[derive(Codec, Clone, Serialize, Deserialize)]
#[serde(from = "u8", into = "u8")]
struct Clamped(u8);

#[derive(Codec, Deserialize)]
#[codec(transparent)]
#[serde(try_from = "String")]
struct Email(String);

#[derive(Codec, Deserialize)]
#[serde(from = "String")]
struct Name<'a>(Cow<'a, str>);

#[derive(Codec, Deserialize)]
#[serde(remote = "Self")]
struct Checked(u8);

#[derive(Codec, Serialize)]
#[codec(as_is)]
enum State {
    #[serde(skip)]
    Internal,
    Login(u8, #[serde(skip)] String),
    #[serde(serialize_with = "masked::serialize")]
    Pin(u8),
}

mod masked {
    use super::*;

    pub fn serialize<S: Serializer>(_: &u8, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_u8(0)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u8, D::Error> {
        u8::deserialize(deserializer)
    }
}

impl From<u8> for Percent {
    fn from(number: u8) -> Self {
        Self(number)
    }
}

impl From<String> for Email {
    fn from(text: String) -> Self {
        Self(text)
    }
}

impl From<String> for Name<'_> {
    fn from(text: String) -> Self {
        Self(text.into())
    }
}

impl From<u8> for Clamped {
    fn from(number: u8) -> Self {
        Self(number)
    }
}

impl From<Clamped> for u8 {
    fn from(clamped: Clamped) -> Self {
        clamped.0
    }
}

fn main() {}

const _: () = panic!("trybuild compares the output only of a build that fails");
