//! Identifiers for the names in a lock file. Only letters, digits and underscores get into one.

use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;

use heck::{ToLowerCamelCase, ToShoutySnakeCase};
use tuplewire_core::internal::{Definition, Field, head};

/// A file's name has at most 255 bytes, and Java's is made of a class, a nested class and a suffix.
const LONGEST: usize = 100;

/// The letters beyond ASCII that every version of both languages takes, and that Python does not normalize to others:
/// Latin, Greek, Cyrillic, kana, Chinese and Korean.
const LETTERS: [RangeInclusive<char>; 13] = [
    'À'..='Ö',
    'Ø'..='ö',
    'ø'..='į',
    'Ĵ'..='ľ',
    'Ł'..='ň',
    'Ŋ'..='ž',
    'Α'..='Ρ',
    'Σ'..='ώ',
    'Ѐ'..='ҁ',
    'ぁ'..='ゖ',
    'ァ'..='ヺ',
    '一'..='龥',
    '가'..='힣',
];

pub(crate) fn is_letter(c: char) -> bool {
    c.is_ascii_alphabetic() || LETTERS.iter().any(|range| range.contains(&c))
}

/// Which letters an identifier may have.
#[derive(Clone, Copy)]
pub(crate) enum Alphabet {
    /// For a name that is also a file's.
    Ascii,
    Wide,
}

/// Punctuation becomes `_`, and a letter that is not in the alphabet becomes its number.
fn plain(name: &str, alphabet: Alphabet) -> String {
    let spell = |c: char| match alphabet {
        _ if c.is_ascii_alphanumeric() => c.to_string(),
        _ if c.is_ascii() => "_".to_owned(),
        Alphabet::Wide if is_letter(c) => c.to_string(),
        _ => format!("u{:04x}", u32::from(c)),
    };
    name.chars().map(spell).collect::<String>().chars().take(LONGEST).collect()
}

fn starting_with_a_letter(name: String, prefix: &str) -> String {
    if name.starts_with(is_letter) { name } else { format!("{prefix}{name}") }
}

/// Keeps the capitals that the user has chosen, as in `HTTPLog`.
fn capitalized(name: &str, alphabet: Alphabet) -> String {
    let capitalize = |word: &str| {
        let mut letters = word.chars();
        letters.next().map(|first| first.to_ascii_uppercase()).into_iter().chain(letters).collect::<String>()
    };
    plain(name, alphabet).split('_').map(capitalize).collect()
}

/// `shop.Page<Vec<u8>, 3>` gives `PageOfVecAndU8And3`, and with its namespaces `ShopPageOf..`.
pub(crate) fn class_name(name: &str, alphabet: Alphabet, with_namespaces: bool) -> String {
    let name = name.replace("r#", "").replace('(', "Tuple<").replace('[', "Array<");
    let words = name.split(|c| "<>)],; ".contains(c)).filter(|word| !word.is_empty());
    let mut class = String::new();
    for (position, word) in words.enumerate() {
        class.push_str(["", "Of", "And"][position.min(2)]);
        class.push_str(&capitalized(
            if with_namespaces { word } else { word.rsplit('.').next().unwrap_or(word) },
            alphabet,
        ));
    }
    starting_with_a_letter(class.chars().take(LONGEST).collect(), "Type")
}

/// A class for each type. Namespaces show only where they tell two apart, or in a built-in type such as `JsonValue`.
pub(crate) fn class_names<'s>(
    definitions: impl Iterator<Item = &'s Definition>,
    alphabet: Alphabet,
    scope: &mut Scope,
) -> HashMap<&'s str, String> {
    let mut definitions: Vec<_> = definitions.map(|it| (it, class_name(&it.name, alphabet, false))).collect();
    definitions.sort_by_key(|(definition, _)| !definition.is_user_type);
    let mut counts = HashMap::<_, usize>::new();
    for (_, short) in definitions.iter().filter(|(definition, _)| definition.is_user_type) {
        *counts.entry(short.clone()).or_default() += 1;
    }
    let name = |(definition, short): (&'s Definition, String)| {
        let is_clear = match definition.is_user_type {
            true => counts[&short] == 1,
            false => {
                !counts.contains_key(&short) && (definition.name.contains('<') || !head(&definition.name).contains('.'))
            }
        };
        (
            definition.name.as_str(),
            scope.claim(if is_clear { short } else { class_name(&definition.name, alphabet, true) }),
        )
    };
    definitions.into_iter().map(name).collect()
}

pub(crate) fn constant_name(name: &str) -> String {
    starting_with_a_letter(recased(name, str::to_shouty_snake_case), "V")
}

/// It never starts with a capital of ASCII, so it hides no class.
pub(crate) fn camel_name(name: &str) -> String {
    starting_with_a_letter(recased(name, str::to_lower_camel_case), "field")
}

/// Another case of a letter may be outside the alphabet.
fn recased(name: &str, change: fn(&str) -> String) -> String {
    plain(&change(&plain(name, Alphabet::Wide)), Alphabet::Wide)
}

/// Python changes a name that starts with two underscores.
pub(crate) fn snake_name(name: &str) -> String {
    let name = plain(name, Alphabet::Wide);
    match name.trim_start_matches('_') {
        "" => "field".to_owned(),
        rest if rest.len() < name.len() => format!("_{rest}"),
        _ => starting_with_a_letter(name, "field"),
    }
}

/// What the fields are called before a language has its say. An only unnamed one is `value`, and others `item0` and so on.
pub(crate) fn field_names(fields: &[Field]) -> impl Iterator<Item = String> {
    fields.iter().map(|field| match fields {
        _ if !field.is_positional() => field.name.clone(),
        [_] => "value".to_owned(),
        _ => format!("item{}", field.name),
    })
}

/// The identifiers that are taken in one place.
#[derive(Clone)]
pub(crate) struct Scope {
    taken: HashSet<String>,
    ignores_case: bool,
    /// The last number that each name has got.
    numbers: HashMap<String, usize>,
}

impl Scope {
    pub fn new<'a>(reserved: impl IntoIterator<Item = &'a str>) -> Self {
        Self { taken: reserved.into_iter().map(str::to_owned).collect(), ignores_case: false, numbers: HashMap::new() }
    }

    /// For the names of files, which many systems do not tell apart by their case.
    pub fn ignoring_case<'a>(reserved: impl IntoIterator<Item = &'a str>) -> Self {
        Self {
            taken: reserved.into_iter().map(str::to_lowercase).collect(),
            ignores_case: true,
            numbers: HashMap::new(),
        }
    }

    /// The name itself if it is free, then with `_`, `_2`, `_3` and so on.
    pub fn claim(&mut self, name: String) -> String {
        let number = self.numbers.entry(name.clone()).or_default();
        loop {
            let candidate = match *number {
                0 => name.clone(),
                1 => format!("{name}_"),
                _ => format!("{name}_{number}"),
            };
            *number += 1;
            if self.taken.insert(if self.ignores_case { candidate.to_lowercase() } else { candidate.clone() }) {
                return candidate;
            }
        }
    }
}

/// Splits a list of words.
pub(crate) fn words(list: &str) -> impl Iterator<Item = &str> {
    list.split_whitespace()
}
