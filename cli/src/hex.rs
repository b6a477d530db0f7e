//! Reads `--hex`: bytes as debuggers, logs and source code spell them. Text with two readings is refused.

use std::io::{self, Read};

type Result<T> = std::result::Result<T, String>;

/// Above the 11 of Rust's `{:#x?}` with CRLF.
const MAX_CHARACTERS_PER_BYTE: u64 = 16;

/// What may stand between bytes or around them, beside white space.
const PUNCTUATION: &str = ",:;-_&[]{}()<>'\"";

const QUOTES: [char; 2] = ['"', '\''];

/// The bytes that the flag's value spells. For `-`, standard input may spell up to `max_bytes`.
pub fn read(value: &str, max_bytes: u64) -> Result<Vec<u8>> {
    let bytes = if value == "-" { standard_input(max_bytes).and_then(|text| parse(&text)) } else { parse(value) };
    bytes.map_err(|why| format!("`--hex` is not hex: {why}"))
}

fn standard_input(max_bytes: u64) -> Result<String> {
    let max_length = max_bytes.saturating_mul(MAX_CHARACTERS_PER_BYTE);
    let mut input = Vec::new();
    let read = io::stdin().take(max_length.saturating_add(1)).read_to_end(&mut input);
    if read.map_err(|why| format!("cannot read standard input: {why}"))? as u64 > max_length {
        return Err("the text is too long for a message within the size limit; raise `--max-size`".to_owned());
    }
    String::from_utf8(input).map_err(|_| {
        "standard input is not UTF-8; save the text as UTF-8, or leave out `--hex` if it is the message itself"
            .to_owned()
    })
}

fn parse(text: &str) -> Result<Vec<u8>> {
    let text = text.trim_matches(is_space);
    let text = text.strip_prefix("bytearray(").and_then(|rest| rest.strip_suffix(')')).unwrap_or(text);
    if let Some(literal) = text.trim_start_matches('&').strip_prefix('b').filter(|rest| rest.starts_with(QUOTES)) {
        return byte_string(literal);
    }
    match text.trim_matches(QUOTES).strip_prefix("\\x") {
        Some(rest) if rest.contains('\\') => escapes(rest),
        // PostgreSQL writes one `\x` before all the digits.
        Some(digits) => list(digits),
        None => list(text.trim_start_matches("vec!").trim_start_matches("<Buffer")),
    }
}

fn is_space(c: char) -> bool {
    c.is_whitespace() || c == '\u{feff}'
}

fn is_punctuation(c: char) -> bool {
    PUNCTUATION.contains(c)
}

/// Words of one digit or of whole bytes, each with or without `0x`.
fn list(text: &str) -> Result<Vec<u8>> {
    refuse_lookalikes(text)?;
    let mut digits = String::new();
    for item in text.split(is_punctuation) {
        let mut words = item.split(is_space).filter(|word| !word.is_empty()).peekable();
        while let Some(word) = words.next() {
            let own = without_prefix(word);
            if let Some(stray) = own.chars().find(|c| !c.is_ascii_hexdigit()) {
                return Err(format!("{stray:?} in {} is not a hex digit", excerpt(word)));
            }
            if own.len() == 1 && digits.len().is_multiple_of(2) {
                digits.push('0');
            }
            digits.push_str(own);
            // Long lines may be wrapped in the middle of a byte.
            let goes_on = words.peek().is_some_and(|next| without_prefix(next) == *next);
            if !digits.len().is_multiple_of(2) && !goes_on {
                return Err(format!("{} has an odd number of digits; write two for each byte", excerpt(word)));
            }
        }
    }
    hex::decode(digits).map_err(|why| why.to_string())
}

fn without_prefix(word: &str) -> &str {
    word.strip_prefix("0x").or(word.strip_prefix("0X")).unwrap_or(word)
}

/// Refuses text that is made of hex digits and means something else. A message starts with `a1`, so it is none of these.
fn refuse_lookalikes(text: &str) -> Result<()> {
    let words = || text.split(|c| is_space(c) || is_punctuation(c)).filter(|word| !word.is_empty());
    let has_several = words().nth(1).is_some();
    if has_several && words().next().is_some_and(|first| first.len() >= 6 && first.bytes().all(|digit| digit == b'0')) {
        return Err("it starts with the offset of a dump; give the bytes alone, as `xxd -p` prints them".to_owned());
    }
    let has_minus = text.match_indices('-').any(|(at, _)| {
        !text[..at].ends_with(char::is_alphanumeric) && text[at + 1..].starts_with(char::is_alphanumeric)
    });
    if has_minus {
        return Err("it has a minus sign, as signed decimal bytes do; print each byte with `%02x`".to_owned());
    }
    let could_be_decimal = has_several && words().all(|word| word.parse::<u8>().is_ok());
    if could_be_decimal && (text.contains(['[', '{', '(']) || words().any(|word| word.len() == 3)) {
        return Err("it looks like decimal numbers; print each byte with `%02x` or `{:02x?}`".to_owned());
    }
    Ok(())
}

/// What follows the first `\x` of `\xa1\xdc`.
fn escapes(text: &str) -> Result<Vec<u8>> {
    // A space that only some escapes have before them could be the byte 20.
    let is_spaced = text.matches(" \\x").count() == text.matches("\\x").count();
    let bytes = text.split(if is_spaced { " \\x" } else { "\\x" }).map(|digits| {
        byte(digits.trim_end_matches(['\r', '\n'])).ok_or_else(|| {
            format!(
                "{} after `\\x` is not one byte; if other characters stand for bytes, write b\"..\"",
                excerpt(digits)
            )
        })
    });
    bytes.collect()
}

/// What follows the `b` of a byte string, as Rust and Python print it.
fn byte_string(literal: &str) -> Result<Vec<u8>> {
    let (quote, rest) = literal.split_at(1);
    let mut rest = rest.strip_suffix(quote).ok_or("the byte string lacks its closing quote")?;
    // Python's `hexlify` gives the digits as a byte string. A message's first byte is never a digit.
    if rest.bytes().all(|digit| digit.is_ascii_hexdigit()) {
        return list(rest);
    }
    let mut bytes = Vec::new();
    while let Some(first) = rest.chars().next() {
        let (value, length) = match rest.as_bytes() {
            [b'\\', b'x', ..] => (rest.get(2..4).and_then(byte).ok_or("`\\x` needs two hex digits after it")?, 4),
            [b'\\', b'0', b'0'..=b'7', ..] => {
                return Err(
                    "`\\0` before a digit is octal in Python and not in Rust; write `\\x00` for a zero".to_owned()
                );
            }
            [b'\\', b'0', ..] => (0, 2),
            [b'\\', b'n', ..] => (b'\n', 2),
            [b'\\', b'r', ..] => (b'\r', 2),
            [b'\\', b't', ..] => (b'\t', 2),
            [b'\\', escaped @ (b'\\' | b'\'' | b'"'), ..] => (*escaped, 2),
            [plain @ b' '..=b'~', ..] if first != '\\' && !rest.starts_with(quote) => (*plain, 1),
            _ => return Err(format!("{first:?} at {} is no byte; write it with `\\x`", excerpt(rest))),
        };
        bytes.push(value);
        rest = &rest[length..];
    }
    Ok(bytes)
}

fn byte(digits: &str) -> Option<u8> {
    // `from_str_radix` would also take a sign and leading zeros.
    let is_plain = digits.len() <= 2 && !digits.starts_with('+');
    u8::from_str_radix(digits, 16).ok().filter(|_| is_plain)
}

fn excerpt(text: &str) -> String {
    match text.char_indices().nth(20) {
        Some((end, _)) => format!("{:?}..", &text[..end]),
        None => format!("{text:?}"),
    }
}
