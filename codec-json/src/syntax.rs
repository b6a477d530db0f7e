//! JSON text as a flat list of tokens.
//!
//! A body has its fields in order and its counts first, so the reader must be able to look ahead. serde_json's own tree
//! would do, but it rounds long numbers, forgets repeated keys and stops at 128 levels.

use std::borrow::Cow;
use std::fmt::Display;

use tuplewire_core::internal::by_schema::{finished, placed};
use tuplewire_core::{Error, ErrorKind, Limits, Result};

use crate::meter::longest_text;
use crate::strings::excerpt;

/// One JSON value that is known to be well formed, apart from the escapes in its strings.
pub struct Document<'t> {
    text: &'t str,
    tokens: Vec<Token>,
}

#[derive(Clone, Copy)]
struct Token {
    start: u32,
    /// For an array or an object, the index of the token after its contents. For others, where their text ends.
    end: u32,
}

/// What a JSON value is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Kind {
    Null,
    Bool,
    Number,
    String,
    Array,
    Object,
}

/// A value in a [`Document`].
#[derive(Clone, Copy)]
pub struct Node<'d> {
    document: &'d Document<'d>,
    index: usize,
}

impl<'t> Document<'t> {
    /// # Errors
    /// If `text` is not one JSON value, or is longer than any value within the limits needs.
    pub fn parse(text: &'t str, limits: Limits) -> Result<Self> {
        let most = longest_text(limits.size(), limits);
        if text.len() > most {
            let message = format_args!("the JSON has more than {most} bytes; send less, or raise `Limits::max_size`");
            return Err(Error::new(ErrorKind::Limit, message));
        }
        let mut parser = Parser { text, at: 0, tokens: Vec::new(), open: Vec::new() };
        match parser.document() {
            Ok(()) => Ok(Self { text, tokens: parser.tokens }),
            Err(error) => {
                let error = placed(error, &text.as_bytes()[parser.at..]);
                Err(finished(error, "", text.as_bytes()))
            }
        }
    }

    /// The outermost value.
    pub fn root(&self) -> Node<'_> {
        Node { document: self, index: 0 }
    }
}

impl<'d> Node<'d> {
    fn token(self) -> Token {
        self.document.tokens[self.index]
    }

    /// The whole text that it is in.
    pub(crate) fn input(self) -> &'d [u8] {
        self.document.text.as_bytes()
    }

    /// What it is.
    pub fn kind(self) -> Kind {
        match self.input()[self.token().start as usize] {
            b'n' => Kind::Null,
            b't' | b'f' => Kind::Bool,
            b'"' => Kind::String,
            b'[' => Kind::Array,
            b'{' => Kind::Object,
            _ => Kind::Number,
        }
    }

    fn is_container(self) -> bool {
        matches!(self.kind(), Kind::Array | Kind::Object)
    }

    /// How it is spelled, unless it is an array or an object.
    pub fn spelling(self) -> &'d str {
        let Token { start, end } = self.token();
        if self.is_container() { "" } else { &self.document.text[start as usize..end as usize] }
    }

    /// Its JSON as it was written, with all that is in it.
    pub fn text(self) -> &'d str {
        // A container's token does not have its end. Past the last token inside it, only brackets are left to close.
        let mut last = self;
        let mut open = 0;
        while last.is_container() {
            open += 1;
            let Some(inner) = last.items().last() else { break };
            last = inner;
        }
        let from = if last.is_container() { last.token().start } else { last.token().end } as usize;
        let closing = self.document.text[from..].match_indices([']', '}']).take(open).last();
        &self.document.text[self.token().start as usize..closing.map_or(from, |(at, _)| from + at + 1)]
    }

    /// Whether it is the key of an object's member.
    pub(crate) fn is_key(self) -> bool {
        self.kind() == Kind::String && self.input()[self.token().end as usize..].trim_ascii_start().starts_with(b":")
    }

    /// The content of a string.
    ///
    /// # Errors
    /// If it is no string, or has a wrong escape.
    pub fn string(self) -> Result<Cow<'d, str>> {
        let quoted = self.expect(Kind::String, "a string")?.spelling();
        if !quoted.contains('\\') {
            return Ok(Cow::Borrowed(&quoted[1..quoted.len() - 1]));
        }
        serde_json::from_str(quoted).map(Cow::Owned).map_err(|_| {
            self.invalid(
                "the string has an escape that JSON lacks, or half a surrogate pair; write a backslash as `\\\\`",
            )
        })
    }

    /// The items of an array, or the keys and values of an object in turn.
    pub fn items(self) -> impl Iterator<Item = Node<'d>> {
        let end = if self.is_container() { self.token().end as usize } else { 0 };
        let at = move |index| (index < end).then_some(Node { index, ..self });
        std::iter::successors(at(self.index + 1), move |item| {
            at(if item.is_container() { item.token().end as usize } else { item.index + 1 })
        })
    }

    /// The keys and values of an object.
    pub fn members(self) -> impl Iterator<Item = (Node<'d>, Node<'d>)> {
        let mut items = self.items();
        std::iter::from_fn(move || items.next().zip(items.next()))
    }

    /// The key and the value, if it is an object with one member.
    pub(crate) fn only_member(self) -> Option<(Node<'d>, Node<'d>)> {
        let mut members = self.members();
        members.next().filter(|_| self.kind() == Kind::Object && members.next().is_none())
    }

    pub(crate) fn expect(self, kind: Kind, wanted: impl Display) -> Result<Self> {
        if self.kind() == kind { Ok(self) } else { Err(self.unexpected(wanted)) }
    }

    #[cold]
    pub(crate) fn unexpected(self, wanted: impl Display) -> Error {
        self.invalid(format_args!("expected {wanted}, found {}", self.summary()))
    }

    #[cold]
    pub(crate) fn invalid(self, message: impl Display) -> Error {
        self.place(Error::new(ErrorKind::Invalid, message))
    }

    #[cold]
    pub(crate) fn place(self, error: Error) -> Error {
        placed(error, &self.input()[self.token().start as usize..])
    }

    /// It in a few words, for an error.
    pub fn summary(self) -> String {
        match self.kind() {
            Kind::Array => "an array".to_owned(),
            Kind::Object => "an object".to_owned(),
            Kind::String => excerpt(&self.string().unwrap_or_else(|_| self.spelling().into())),
            _ => excerpt(self.spelling()).replace('"', ""),
        }
    }
}

struct Parser<'t> {
    text: &'t str,
    at: usize,
    tokens: Vec<Token>,
    /// The tokens of the arrays and objects that have not ended. No recursion, since the input sets the depth.
    open: Vec<u32>,
}

impl Parser<'_> {
    fn document(&mut self) -> Result<()> {
        let mut has_opened = self.value()?;
        while let Some(&container) = self.open.last() {
            let is_object = self.text.as_bytes()[self.tokens[container as usize].start as usize] == b'{';
            if self.eat(if is_object { b'}' } else { b']' }) {
                self.tokens[container as usize].end = self.tokens.len() as u32;
                self.open.pop();
                has_opened = false;
                continue;
            }
            if !has_opened && !self.eat(b',') {
                return Err(self.expected(if is_object { "`,` or `}`" } else { "`,` or `]`" }));
            }
            if is_object {
                self.key()?;
            }
            has_opened = self.value()?;
        }
        match self.peek() {
            None => Ok(()),
            Some(_) => Err(Error::new(
                ErrorKind::TrailingBytes,
                format_args!("{} follows the JSON value; give one value at a time", excerpt(&self.text[self.at..])),
            )),
        }
    }

    fn key(&mut self) -> Result<()> {
        if self.peek() != Some(b'"') {
            return Err(self.expected("a key in double quotes"));
        }
        self.value()?;
        if self.eat(b':') { Ok(()) } else { Err(self.expected("`:`")) }
    }

    /// Passes a whole value, or only the bracket of an array or an object. Says whether it was a bracket.
    fn value(&mut self) -> Result<bool> {
        let first = self.peek();
        let start = self.at;
        let rest = &self.text.as_bytes()[self.at..];
        let is_container = matches!(first, Some(b'[' | b'{'));
        match first {
            _ if is_container => {
                self.open.push(self.tokens.len() as u32);
                self.at += 1;
            }
            Some(b'"') => self.string()?,
            _ if rest.starts_with(b"null") || rest.starts_with(b"true") => self.at += 4,
            _ if rest.starts_with(b"false") => self.at += 5,
            _ if let Some(length) = number_length(rest) => self.at += length,
            Some(b'N' | b'I' | b'-') if !rest.starts_with(b"None") => {
                return Err(self.expected("a value (`NaN` and `Infinity` need double quotes)"));
            }
            _ => return Err(self.expected("a value")),
        }
        self.tokens.push(Token { start: start as u32, end: self.at as u32 });
        Ok(is_container)
    }

    fn string(&mut self) -> Result<()> {
        let bytes = self.text.as_bytes();
        self.at += 1;
        loop {
            let rest = &bytes[self.at..];
            self.at += rest.iter().position(|byte| matches!(byte, b'"' | b'\\' | ..0x20)).unwrap_or(rest.len());
            match bytes[self.at..] {
                [b'"', ..] => break,
                [b'\\', b'"' | b'\\', ..] => self.at += 2,
                [b'\\', ..] => self.at += 1,
                _ => return Err(self.expected("the end of the string, or an escape such as `\\n`")),
            }
        }
        self.at += 1;
        Ok(())
    }

    /// The next byte that is not white space.
    fn peek(&mut self) -> Option<u8> {
        let bytes = self.text.as_bytes();
        while let Some(b' ' | b'\t' | b'\r' | b'\n') = bytes.get(self.at) {
            self.at += 1;
        }
        bytes.get(self.at).copied()
    }

    fn eat(&mut self, byte: u8) -> bool {
        let is_next = self.peek() == Some(byte);
        if is_next {
            self.at += 1;
        }
        is_next
    }

    #[cold]
    fn expected(&self, what: &str) -> Error {
        match &self.text[self.at..] {
            "" => Error::new(ErrorKind::Truncated, format_args!("the JSON ends early: expected {what}")),
            rest => Error::new(ErrorKind::Invalid, format_args!("not JSON: expected {what}, found {}", excerpt(rest))),
        }
    }
}

/// The length of the JSON number that `text` starts with.
pub(crate) fn number_length(text: &[u8]) -> Option<usize> {
    let after_digits = |at: usize| {
        let count = text[at..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        (count > 0).then_some(at + count)
    };
    let first = usize::from(text.starts_with(b"-"));
    let mut end = after_digits(first).filter(|end| text[first] != b'0' || *end == first + 1)?;
    if text.get(end) == Some(&b'.') {
        end = after_digits(end + 1)?;
    }
    if let Some(b'e' | b'E') = text.get(end) {
        end = after_digits(end + 1 + usize::from(matches!(text.get(end + 1), Some(b'+' | b'-'))))?;
    }
    Some(end)
}
