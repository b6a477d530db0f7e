//! Reads a Java `.properties` file. No error shows a line's text, which may be a password.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use java_properties::{LineContent, PropertiesIter};

use crate::{Error, ErrorKind, Properties, Result};

const MAX_SIZE: usize = 4 << 20;

impl Properties {
    /// Reads a file such as Java's `client.properties`. Of two lines with one key, the later one counts.
    ///
    /// As in Java, the file is in Latin-1, with `\u00e9` for any character. One that starts with a byte order mark may
    /// be in UTF-8 or UTF-16.
    ///
    /// # Errors
    /// If it cannot be read, or a line is no property. The error has the line's number, and none of its text.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let mut bytes = Vec::new();
        let properties = match File::open(path).and_then(|file| file.take(MAX_SIZE as u64 + 1).read_to_end(&mut bytes))
        {
            Ok(size) if size > MAX_SIZE => Err(format!("it is larger than {} MiB", MAX_SIZE >> 20)),
            Ok(_) => parse(&bytes),
            Err(why) => Err(why.to_string()),
        };
        properties.map_err(|why| Error::new(ErrorKind::Config, format_args!("{}: {why}", path.display())))
    }
}

fn parse(bytes: &[u8]) -> Result<Properties, String> {
    let (text, ..) = encoding_rs::WINDOWS_1252.decode(bytes);
    // The crate would drop a last line that ends in a backslash.
    let text = text.replace("\r\n", "\n").replace('\r', "\n") + "\n";
    let text = join_surrogates(&text);
    let is_comment = |number: usize| text.lines().nth(number - 1).is_some_and(|it| it.trim().starts_with(['#', '!']));
    let mut properties = Properties::new();
    for line in PropertiesIter::new_with_encoding(text.as_bytes(), encoding_rs::UTF_8) {
        match line.map(|line| (line.line_number(), line.consume_content())).map_err(|why| why.line_number()) {
            Ok((number, LineContent::KVPair(key, value))) => {
                check(&key, &value).map_err(|why| format!("line {number} {why}"))?;
                properties = properties.set(key, value);
            }
            Ok((_, LineContent::Comment(_))) => {}
            // Unlike Java, the crate looks for escapes in comments too, as in `# C:\users`.
            Err(Some(number)) if is_comment(number) => {}
            Err(number) => {
                let number = number.unwrap_or_default();
                return Err(format!("line {number} has a `\\u` that is no character; write a backslash as `\\\\`"));
            }
        }
    }
    Ok(properties)
}

/// Java writes a character above U+FFFF as two escapes, and the crate refuses each half.
fn join_surrogates(mut rest: &str) -> String {
    let unit = |escape: Option<&str>| u16::from_str_radix(escape?.strip_prefix("\\u")?, 16).ok();
    let mut joined = String::new();
    while let Some(start) = rest.find('\\') {
        joined += &rest[..start];
        rest = &rest[start..];
        let pair = unit(rest.get(..6)).zip(unit(rest.get(6..12)));
        let length = match pair.and_then(|(high, low)| char::decode_utf16([high, low]).next()) {
            Some(Ok(character)) if character.len_utf16() == 2 => {
                joined.push(character);
                12
            }
            _ => {
                let length = if rest.starts_with("\\\\") { 2 } else { 1 };
                joined += &rest[..length];
                length
            }
        };
        rest = &rest[length..];
    }
    joined + rest
}

/// A backslash too few or too many makes a secret a key, or part of another key's value. Warnings and errors show those.
fn check(key: &str, value: &str) -> Result<(), &'static str> {
    let is_name = !key.is_empty() && key.chars().all(|it| it.is_ascii_alphanumeric() || "._-".contains(it));
    let is_stray = !key.contains('.') && value.trim_matches(['=', ' ']).is_empty();
    if !is_name || is_stray || key.ends_with("LoginModule") {
        return Err("is not `key=value`; if it belongs to the line before, end that one with a backslash");
    }
    let has_secret = ["LoginModule ", "password=", "PRIVATE KEY"].iter().any(|sign| value.contains(sign));
    let may_have_secret = [".config", ".key", ".pem", "password"].iter().any(|end| key.ends_with(end));
    if has_secret && !may_have_secret && !key.ends_with("url") {
        return Err("runs into another property; remove the backslash at its end, and give each property a line");
    }
    Ok(())
}
