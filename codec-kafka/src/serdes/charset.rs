//! The six charsets that every Java has, as Java writes them. Libraries that follow the web's
//! standard cannot stand in: they read Latin-1 as another charset, and write no UTF-16.

use super::Role;
use crate::{Error, ErrorKind, Properties, Result};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Charset {
    #[default]
    Utf8,
    /// Big-endian after a byte order mark. It reads either order.
    Utf16,
    Utf16Be,
    Utf16Le,
    Latin1,
    Ascii,
}

impl Charset {
    /// `direction` is `serializer` or `deserializer`.
    pub fn configured(properties: &Properties, role: Role, direction: &str) -> Result<Self> {
        let [own, shared] =
            [format!("{role}.{direction}.encoding"), format!("{direction}.encoding")].map(|key| properties.get(&key));
        let name = own.or(shared).unwrap_or("UTF-8");
        Ok(match &*name.to_ascii_lowercase().replace(['-', '_'], "") {
            "utf8" => Self::Utf8,
            "utf16" => Self::Utf16,
            "utf16be" => Self::Utf16Be,
            "utf16le" => Self::Utf16Le,
            "iso88591" | "latin1" => Self::Latin1,
            "usascii" | "ascii" => Self::Ascii,
            _ => {
                let known = "UTF-8, UTF-16, UTF-16BE, UTF-16LE, ISO-8859-1 and US-ASCII";
                return Err(Error::new(
                    ErrorKind::Config,
                    format_args!("the {role} {direction} has no encoding {name:?}; it has {known}"),
                ));
            }
        })
    }

    pub fn encode(self, text: &str) -> Result<Vec<u8>> {
        let units = text.encode_utf16();
        let narrow = |highest: char| {
            let refusal = |c| Error::custom(format_args!("{c:?} has no bytes in the encoding {self:?}; use UTF-8"));
            text.chars().map(|c| if c <= highest { Ok(c as u8) } else { Err(refusal(c)) }).collect()
        };
        match self {
            Self::Utf8 => Ok(text.into()),
            Self::Utf16 => {
                Ok((!text.is_empty()).then_some(0xfeff).into_iter().chain(units).flat_map(u16::to_be_bytes).collect())
            }
            Self::Utf16Be => Ok(units.flat_map(u16::to_be_bytes).collect()),
            Self::Utf16Le => Ok(units.flat_map(u16::to_le_bytes).collect()),
            Self::Latin1 => narrow('\u{ff}'),
            Self::Ascii => narrow('\u{7f}'),
        }
    }

    /// Malformed bytes become U+FFFD, as in Java.
    pub fn decode(self, bytes: &[u8]) -> String {
        match (self, bytes) {
            (Self::Utf8, _) => String::from_utf8_lossy(bytes).into_owned(),
            (Self::Utf16, [0xff, 0xfe, text @ ..]) | (Self::Utf16Le, text) => utf16(text, u16::from_le_bytes),
            (Self::Utf16, [0xfe, 0xff, text @ ..]) | (Self::Utf16 | Self::Utf16Be, text) => {
                utf16(text, u16::from_be_bytes)
            }
            (Self::Latin1, _) => bytes.iter().copied().map(char::from).collect(),
            (Self::Ascii, _) => bytes
                .iter()
                .map(|&byte| if byte.is_ascii() { byte.into() } else { char::REPLACEMENT_CHARACTER })
                .collect(),
        }
    }
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> String {
    let (pairs, odd) = bytes.as_chunks();
    String::from_utf16_lossy(&pairs.iter().copied().map(unit).chain(odd.iter().map(|_| 0xfffd)).collect::<Vec<_>>())
}
