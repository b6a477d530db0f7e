//! Reads a shape back from its text.

use std::str::FromStr;

use super::shape::MAX_NESTING;
use super::{Int, Shape};
use crate::names::{MAX_NAME, is_name_char};

impl FromStr for Shape {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut parser = Parser { rest: text };
        match parser.shape(0)? {
            shape if parser.rest.trim().is_empty() => Ok(shape),
            _ => Err(parser.expected("the end of the type")),
        }
    }
}

/// Marks a name that would read as a built-in shape, such as a user's own `Map<K, V>`.
pub(crate) fn escaped(name: String) -> String {
    [format!("r#{name}"), format!("r#<{name}>")]
        .into_iter()
        .fold(name, |name, fallback| if is_name(&name) { name } else { fallback })
}

fn is_name(text: &str) -> bool {
    matches!(text.parse(), Ok(Shape::Named(name)) if name == text)
}

struct Parser<'a> {
    rest: &'a str,
}

impl<'a> Parser<'a> {
    fn shape(&mut self, nesting: usize) -> Result<Shape, String> {
        if nesting > MAX_NESTING {
            return Err(format!("the type is nested more than {MAX_NESTING} levels deep"));
        }
        if self.eat('?') {
            return Ok(Shape::Unknown);
        }
        if self.eat('(') {
            return Ok(Shape::Tuple(self.list(')', nesting)?));
        }
        if self.eat('[') {
            let item = self.shape(nesting + 1)?;
            self.require(';')?;
            let length = self.word().parse().map_err(|_| self.expected("an array length"))?;
            self.require(']')?;
            return Ok(Shape::Array(Box::new(item), length));
        }
        let start = self.rest.trim_start();
        let head = self.word();
        match (head, self.rest.starts_with('<')) {
            ("", _) => Err(self.expected("a type")),
            ("Option" | "Vec" | "Set" | "Map" | "Fixed" | "NonZero", true) => self.composition(head, nesting),
            (_, true) => {
                self.skip_arguments()?;
                named(&start[..start.len() - self.rest.len()])
            }
            (_, false) => primitive(head).map_or_else(|| named(head), Ok),
        }
    }

    fn composition(&mut self, head: &str, nesting: usize) -> Result<Shape, String> {
        self.require('<')?;
        let mut arguments = self.list('>', nesting)?.into_iter().map(Box::new);
        match (head, arguments.next(), arguments.next(), arguments.next()) {
            ("Option", Some(item), None, None) => Ok(Shape::Option(item)),
            ("Vec", Some(item), None, None) => Ok(Shape::Seq(item)),
            ("Set", Some(item), None, None) => Ok(Shape::Set(item)),
            ("Map", Some(key), Some(value), None) => Ok(Shape::Map(key, value)),
            ("Fixed", Some(item), None, None) if let Shape::Int(int) = *item => Ok(Shape::Fixed(int)),
            ("NonZero", Some(item), None, None) if let Shape::Int(int) = *item => Ok(Shape::NonZero(int)),
            _ => Err(format!("`{head}` has the wrong type arguments")),
        }
    }

    fn list(&mut self, close: char, nesting: usize) -> Result<Vec<Shape>, String> {
        let mut items = Vec::new();
        while !self.eat(close) {
            items.push(self.shape(nesting + 1)?);
            if !self.eat(',') {
                self.require(close)?;
                break;
            }
        }
        Ok(items)
    }

    /// A named type's arguments are only part of its name.
    fn skip_arguments(&mut self) -> Result<(), String> {
        let mut open = 0usize;
        for (at, bracket) in self.rest.match_indices(['<', '>']) {
            open = if bracket == "<" { open + 1 } else { open - 1 };
            if open == 0 {
                self.rest = &self.rest[at + 1..];
                return Ok(());
            }
        }
        Err("a `<` is never closed".to_owned())
    }

    fn word(&mut self) -> &'a str {
        let text = self.rest.trim_start();
        let word;
        (word, self.rest) = text.split_at(text.find(|c| !is_name_char(c) && c != '#').unwrap_or(text.len()));
        word
    }

    fn eat(&mut self, symbol: char) -> bool {
        self.rest.trim_start().strip_prefix(symbol).map(|rest| self.rest = rest).is_some()
    }

    fn require(&mut self, symbol: char) -> Result<(), String> {
        if self.eat(symbol) { Ok(()) } else { Err(self.expected(&format!("`{symbol}`"))) }
    }

    fn expected(&self, what: &str) -> String {
        format!("expected {what} before {:?}", self.rest.chars().take(24).collect::<String>())
    }
}

fn named(name: &str) -> Result<Shape, String> {
    if name.len() > MAX_NAME {
        return Err(format!("a type's name is longer than {MAX_NAME} bytes"));
    }
    if name.contains(char::is_control) {
        return Err("a type's name has a control character".to_owned());
    }
    Ok(Shape::Named(name.to_owned()))
}

fn primitive(word: &str) -> Option<Shape> {
    match word {
        "bool" => Some(Shape::Bool),
        "f32" => Some(Shape::F32),
        "f64" => Some(Shape::F64),
        "char" => Some(Shape::Char),
        "String" => Some(Shape::Text),
        _ => match word.split_at_checked(1)? {
            (sign @ ("u" | "i"), bits @ ("8" | "16" | "32" | "64" | "128")) => {
                Some(Shape::Int(Int { bits: bits.parse().ok()?, signed: sign == "i" }))
            }
            _ => None,
        },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shape_prints_as_it_was_read() {
        let texts =
            ["()", "(u8,)", "Map<String, Vec<(i128, [f32; 4])>>", "Set<NonZero<u16>>", "a.B<Vec<u8>, 3>", "Map"];
        for text in texts {
            assert_eq!(text.parse::<Shape>().unwrap().to_string(), text);
        }
    }

    #[test]
    fn broken_text_is_refused() {
        let deep = format!("{}u8", "Vec<".repeat(100_000));
        for text in ["", "Vec<u8", "Map<u8>", "Fixed<f32>", "[u8; x]", "u8 u8", "A<<>", "(,)", &deep] {
            assert!(text.parse::<Shape>().is_err(), "{text}");
        }
    }

    #[test]
    fn a_name_never_reads_as_a_built_in_shape() {
        let escape = |name: &str| escaped(name.to_owned());
        assert_eq!([escape("Map"), escape("Map<u8, u8>"), escape("(A, B)")], ["Map", "r#Map<u8, u8>", "r#<(A, B)>"]);
    }
}
