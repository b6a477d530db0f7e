//! Java's serdes that write text.

use uuid::Uuid;

use super::charset::Charset;
use super::{Deserializer, Headers, Role, Serializer};
use crate::{Error, Properties, Result};

macro_rules! text_serdes {
    ($($(#[$doc:meta])* $serde:ident: $rust:ty, $size:expr, $parse:expr;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default)]
        pub struct $serde {
            writes: Charset,
            reads: Charset,
        }

        impl $serde {
            /// One that uses UTF-8 unless it is configured otherwise.
            pub fn new() -> Self {
                Self::default()
            }
        }

        impl Serializer<$rust> for $serde {
            fn configure(&mut self, properties: &Properties, role: Role) -> Result<()> {
                Charset::configured(properties, role, "serializer").map(|charset| self.writes = charset)
            }

            fn serialize(&self, _: &str, _: &mut Headers, value: Option<&$rust>) -> Result<Option<Vec<u8>>> {
                value.map(|value| self.writes.encode(&value.to_string())).transpose()
            }

            fn element_size(&self) -> Option<usize> {
                $size
            }
        }

        impl Deserializer<$rust> for $serde {
            fn configure(&mut self, properties: &Properties, role: Role) -> Result<()> {
                Charset::configured(properties, role, "deserializer").map(|charset| self.reads = charset)
            }

            fn deserialize(&self, _: &str, _: &Headers, bytes: Option<&[u8]>) -> Result<Option<$rust>> {
                bytes.map(|bytes| self.reads.decode(bytes)).map($parse).transpose()
            }

            fn element_size(&self) -> Option<usize> {
                $size
            }
        }
    )*};
}

text_serdes! {
    /// A `String` as Java's, with the same encoding settings.
    ///
    /// Malformed bytes are read as U+FFFD, as in Java. A character that the encoding lacks is an
    /// error, where Java writes `?`.
    StringSerde: String, None, Ok;
    /// A `uuid::Uuid` as Java's `UUID`: its 36 characters, in the encoding of a [`StringSerde`].
    UuidSerde: Uuid, Some(36), |text| uuid(&text).ok_or_else(|| Error::custom("the text is not a UUID"));
}

/// Java allows groups that are too short. It also cuts those that are too long, which loses digits.
fn uuid(text: &str) -> Option<Uuid> {
    let mut groups = text.split('-');
    let mut bits = 0;
    for digits in [8, 4, 4, 4, 12] {
        let group = groups.next().filter(|group| group.len() <= digits)?;
        bits = bits << (4 * digits) | u128::from_str_radix(group, 16).ok()?;
    }
    groups.next().is_none().then(|| Uuid::from_u128(bits))
}
