//! From a value as it was typed to the type that its reader wants.

use std::str::FromStr;

/// The text itself comes first, so a string never changes.
pub fn parse<T: FromStr>(text: &str) -> Result<T, T::Err> {
    text.parse().or_else(|_| {
        let tidy = text.trim().to_lowercase();
        tidy.parse().or_else(|why| in_rusts_spelling(&tidy).and_then(|text| text.parse().ok()).ok_or(why))
    })
}

/// What YAML means by a switch or a number that `FromStr` does not know.
fn in_rusts_spelling(text: &str) -> Option<String> {
    let (sign, rest) = text.split_at(text.starts_with(['+', '-']).into());
    let digits = rest.replace('_', "");
    let in_radix = |radix| u128::from_str_radix(&digits[2..], radix).ok().map(|number| format!("{sign}{number}"));
    match (text, digits.get(..2)) {
        ("y" | "yes" | "on", _) => Some("true".to_owned()),
        ("n" | "no" | "off", _) => Some("false".to_owned()),
        _ if matches!(rest, ".inf" | ".nan") => Some(text.replace('.', "")),
        (_, Some("0x")) => in_radix(16),
        (_, Some("0o")) => in_radix(8),
        (_, Some("0b")) => in_radix(2),
        _ => rest.starts_with(|first: char| first.is_ascii_digit()).then(|| format!("{sign}{digits}")),
    }
}
