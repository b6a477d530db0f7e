//! The reader takes the texts that serde_json takes, and no others.

use serde_json::Value;
use tuplewire::{ErrorKind, json};

use crate::{refuses, registry_of};

#[test]
fn broken_json_says_where_and_why() {
    let cases = [
        ("", ErrorKind::Truncated, 0, "expected a value"),
        ("[1, 2", ErrorKind::Truncated, 5, "`,` or `]`"),
        ("\"a\\", ErrorKind::Truncated, 3, "the end of the string"),
        ("[1,]", ErrorKind::Invalid, 3, "expected a value"),
        ("{'a': 1}", ErrorKind::Invalid, 1, "double quotes"),
        ("{\"a\" 1}", ErrorKind::Invalid, 5, "`:`"),
        ("[NaN]", ErrorKind::Invalid, 1, "need double quotes"),
        ("\"a\tb\"", ErrorKind::Invalid, 2, "an escape"),
        ("[\"C:\\dir\"]", ErrorKind::Invalid, 1, "write a backslash as"),
        ("\"\\ud800\"", ErrorKind::Invalid, 0, "half a surrogate pair"),
        ("1 2", ErrorKind::TrailingBytes, 2, "one value at a time"),
    ];
    for (text, kind, offset, part) in cases {
        let error = refuses::<Value>(text, part);
        assert_eq!((error.kind(), error.offset()), (kind, Some(offset)), "{error}");
    }
}

#[test]
fn it_agrees_with_serde_json_on_edited_texts() {
    const TEXT: &str = r#" {"a": [1, -2.5e+1, true, false, null, [], {}], "bb\n": {"é": "\u00e9\\\""}, "cccc": 0} "#;
    let pieces = ["", "{", "}", "[", "]", ",", ":", "\"", "\\", "0", "-", ".", "e", " ", "\r\n", "\u{c}", "null", "é"];
    let (registry, mut random, mut accepted) = (registry_of::<Value>(), fastrand::Rng::with_seed(1), 0);
    for _ in 0..20_000 {
        let mut text = TEXT.to_owned();
        for _ in 0..random.usize(1..3) {
            let start = text.floor_char_boundary(random.usize(..text.len()));
            let end = text.ceil_char_boundary(text.len().min(start + random.usize(..3)));
            text.replace_range(start..end, random.choice(pieces).unwrap());
        }
        let ours = json::from_str::<Value>(&registry, &text).ok();
        accepted += usize::from(ours.is_some());
        assert_eq!(ours, serde_json::from_str(&text).ok(), "{text}");
    }
    assert!(accepted > 1000, "{accepted}");
}
