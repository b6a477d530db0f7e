//! Text and bytes as JSON strings.

use std::fmt::Write;

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use tuplewire_core::Result;
use tuplewire_core::internal::nearest;

use crate::syntax::{Kind, Node};

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

/// Beyond what JSON demands, it escapes all that a terminal obeys or that some readers take for the end of a line.
fn needs_escape(c: char) -> bool {
    matches!(c, '"' | '\\' | '\u{2028}' | '\u{2029}') || c.is_control()
}

/// Appends `text` as a JSON string.
pub fn print_string(mut text: &str, out: &mut String) {
    out.push('"');
    while let Some((at, c)) = text.char_indices().find(|(_, c)| needs_escape(*c)) {
        out.push_str(&text[..at]);
        match c {
            '"' => out.push_str("\\\""),
            '\\' => out.push_str("\\\\"),
            '\n' => out.push_str("\\n"),
            '\r' => out.push_str("\\r"),
            '\t' => out.push_str("\\t"),
            _ => _ = write!(out, "\\u{:04x}", u32::from(c)),
        }
        text = &text[at + c.len_utf8()..];
    }
    out.push_str(text);
    out.push('"');
}

pub(crate) fn print_bytes(bytes: &[u8], out: &mut String) {
    out.push('"');
    BASE64.encode_string(bytes, out);
    out.push('"');
}

pub(crate) fn read_bytes(node: Node<'_>) -> Result<Vec<u8>> {
    let text = node.expect(Kind::String, "bytes as a base64 string")?.string()?;
    BASE64.decode(&*text).map_err(|_| {
        node.invalid(format_args!("{} is not base64; write bytes in its standard alphabet", node.summary()))
    })
}

/// The start of some input in quotes, fit for a terminal.
pub fn excerpt(text: &str) -> String {
    match text.char_indices().nth(48) {
        Some((end, _)) => format!("{:?}..", &text[..end]),
        None => format!("{text:?}"),
    }
}

/// The names that look most like one from the input. Comparing takes the product of two lengths, so it is cut short.
pub fn nearest_to<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> String {
    nearest(&name[..name.floor_char_boundary(64)], known)
}
