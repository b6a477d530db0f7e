//! Java's serdes for numbers, booleans, bytes and nothing.

use super::{Deserializer, Headers, Serializer};
use crate::{Error, Result};

macro_rules! scalar_serdes {
    ($($(#[$doc:meta])* $serde:ident: $rust:ty, $size:expr, $write:expr, $read:expr;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default)]
        pub struct $serde;

        impl Serializer<$rust> for $serde {
            fn serialize(&self, _: &str, _: &mut Headers, value: Option<&$rust>) -> Result<Option<Vec<u8>>> {
                let write: fn(&$rust) -> Option<Vec<u8>> = $write;
                Ok(value.and_then(write))
            }

            fn element_size(&self) -> Option<usize> {
                $size
            }
        }

        impl Deserializer<$rust> for $serde {
            fn deserialize(&self, _: &str, _: &Headers, bytes: Option<&[u8]>) -> Result<Option<$rust>> {
                let read: fn(&[u8]) -> Result<$rust> = $read;
                bytes.map(read).transpose()
            }

            fn element_size(&self) -> Option<usize> {
                $size
            }
        }
    )*};
}

scalar_serdes! {
    /// An `i16` as Java's `Short`: two bytes, big-endian.
    ShortSerde: i16, Some(2), |value| Some(value.to_be_bytes().into()), |bytes| exactly("a Short", bytes).map(i16::from_be_bytes);
    /// An `i32` as Java's `Integer`: four bytes, big-endian.
    IntegerSerde: i32, Some(4), |value| Some(value.to_be_bytes().into()), |bytes| exactly("an Integer", bytes).map(i32::from_be_bytes);
    /// An `i64` as Java's `Long`: eight bytes, big-endian.
    LongSerde: i64, Some(8), |value| Some(value.to_be_bytes().into()), |bytes| exactly("a Long", bytes).map(i64::from_be_bytes);
    /// An `f32` as Java's `Float`. A NaN keeps its bits.
    FloatSerde: f32, Some(4), |value| Some(value.to_be_bytes().into()), |bytes| exactly("a Float", bytes).map(f32::from_be_bytes);
    /// An `f64` as Java's `Double`. Every NaN is written as the same one.
    DoubleSerde: f64, Some(8), |value| Some(double_bits(*value).to_be_bytes().into()), |bytes| exactly("a Double", bytes).map(f64::from_be_bytes);
    /// A `bool` as Java's `Boolean`: one byte, 0 or 1.
    BooleanSerde: bool, None, |value| Some(vec![(*value).into()]), boolean;
    /// A `Vec<u8>` as it is: Java's `ByteArray`, `ByteBuffer` and `Bytes`.
    BytesSerde: Vec<u8>, None, |value| Some(value.clone()), |bytes| Ok(bytes.to_vec());
    /// `()` as Java's `Void`: always null.
    VoidSerde: (), None, |()| None, |bytes| Err(Error::custom(format_args!("a Void must be null, not {} bytes", bytes.len())));
}

fn exactly<const N: usize>(what: &str, bytes: &[u8]) -> Result<[u8; N]> {
    bytes.try_into().map_err(|_| Error::custom(format_args!("{what} has {N} bytes, not {}", bytes.len())))
}

fn double_bits(value: f64) -> u64 {
    if value.is_nan() { 0x7ff8_0000_0000_0000 } else { value.to_bits() }
}

fn boolean(bytes: &[u8]) -> Result<bool> {
    match exactly("a Boolean", bytes)? {
        [flag @ 0..=1] => Ok(flag == 1),
        [other] => Err(Error::custom(format_args!("a Boolean is 0 or 1, not {other}"))),
    }
}
