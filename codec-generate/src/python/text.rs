//! Text that must stay text in Python source.

use crate::names::is_letter;

/// The inside of a string literal in double quotes. It is as harmless in a comment.
pub(super) fn escaped(text: &str) -> String {
    let spell = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        ' '..='~' => c.to_string(),
        _ if is_letter(c) => c.to_string(),
        '\0'..='\u{ffff}' => format!("\\u{:04x}", u32::from(c)),
        _ => format!("\\U{:08x}", u32::from(c)),
    };
    text.chars().map(spell).collect()
}
