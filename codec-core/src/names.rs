//! The names of types: how they are made, and what they may hold.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

use crate::btree::CollectBTree;

/// The longest name in bytes, type arguments included.
pub(crate) const MAX_NAME: usize = 1024;

pub(crate) fn is_name_char(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '.' | '$' | '-') || !(c.is_ascii() || c.is_whitespace() || c.is_control())
}

/// Refuses a chosen name that could not be read back from a lock file.
pub(crate) fn check_name(name: &str) -> Result<(), String> {
    if name.is_empty() || name.len() > MAX_NAME || !name.chars().all(is_name_char) {
        return Err(format!(
            "{name:?} cannot name a type: use up to {MAX_NAME} letters, digits, `_`, `.`, `$` and `-`"
        ));
    }
    Ok(())
}

/// A name without its type arguments.
pub fn head(name: &str) -> &str {
    name.split('<').next().filter(|head| *head != "r#").unwrap_or(name)
}

/// The type arguments of a name, or the parts of a tuple or array.
pub(crate) fn arguments(name: &str) -> impl Iterator<Item = &str> {
    let inner = name.split_once(['<', '(', '[']).and_then(|(_, rest)| rest.strip_suffix(['>', ')', ']']));
    list_items(inner.unwrap_or_default())
}

/// The types in a list with commas between them.
pub fn list_items(list: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    let is_separator = move |c| {
        match c {
            '<' | '(' | '[' => depth += 1,
            '>' | ')' | ']' => depth -= 1,
            _ => {}
        }
        depth == 0 && c == ','
    };
    list.split_terminator(is_separator).map(str::trim)
}

/// The names and numbers in the text of a type.
pub(crate) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| !is_name_char(c)).filter(|word| !word.is_empty())
}

/// `std::any::type_name` without module paths and lifetimes.
pub fn short_type_name(type_name: &str) -> String {
    let plain = type_name.replace("<'_>", "").replace("'_, ", "").replace("->", "to");
    let pieces = plain.split_inclusive(|c: char| !(is_name_char(c) || matches!(c, ':' | '{' | '}')));
    pieces.map(|piece| piece.rsplit("::").next().unwrap_or(piece)).collect()
}

/// Keeps a name for the life of the program, which has only so many types.
pub(crate) fn interned(name: &str) -> &'static str {
    static NAMES: Mutex<BTreeSet<&'static str>> = Mutex::new(BTreeSet::new());
    let mut names = NAMES.lock().unwrap_or_else(PoisonError::into_inner);
    names.get(name).copied().unwrap_or_else(|| {
        let kept = String::leak(name.to_owned());
        names.insert(kept);
        kept
    })
}

/// Up to three of `known` that look most like `wanted`, quoted for a message.
pub fn nearest<'a>(wanted: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let simple = |name: &str| name.rsplit('.').next().unwrap_or(name).to_lowercase();
    // The first measure sees swapped letters, and the second a part that was left out.
    let likeness = |a: &str, b: &str| strsim::jaro_winkler(a, b) + 2.0 * strsim::sorensen_dice(a, b);
    let distance = |name: &str| ((3.0 - likeness(&simple(wanted), &simple(name))) * 1e6) as u32;
    let ranked: BTreeSet<_> = known.into_iter().map(|name| (distance(name), name)).collect_btree();
    let quoted: Vec<_> = ranked.iter().take(3).map(|(_, name)| format!("`{name}`")).collect();
    if quoted.is_empty() { "none".to_owned() } else { quoted.join(", ") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_and_lifetimes_are_dropped() {
        assert_eq!(short_type_name("a::b::Wrap<'_, (u8, alloc::string::String)>"), "Wrap<(u8, String)>");
        assert_eq!(short_type_name("a::test::{{closure}}::View<'_>"), "View");
    }
}
