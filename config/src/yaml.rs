//! A YAML document as a tree whose leaves are the texts as typed. Only a value's reader knows whether `007` is a number.
//!
//! No error shows a value, which may be a password.

use std::collections::BTreeMap;

use granit_parser::{ErrorKind, Event, Parser, ScalarStyle, ScanError, StrInput, Tag};
use serde_json::{Map, Value};

use crate::files::MAX_SIZE;

const MAX_DEPTH: usize = 64;

/// What anchors and aliases may copy in all, in bytes of memory.
const MAX_COPIED: usize = 8 * MAX_SIZE;

pub fn parse(text: &str) -> Result<Map<String, Value>, String> {
    let text = text.trim_start_matches('\u{feff}');
    let mut reader = Reader { events: Parser::new_from_str(text), text, line: 1, anchors: BTreeMap::new(), copied: 0 };
    reader.document().map_err(|why| format!("line {}: {why}", reader.line))
}

struct Reader<'a> {
    events: Parser<'a, StrInput<'a>>,
    text: &'a str,
    /// That of the last event.
    line: usize,
    anchors: BTreeMap<usize, Value>,
    copied: usize,
}

impl<'a> Reader<'a> {
    fn document(&mut self) -> Result<Map<String, Value>, String> {
        let mut document = None;
        let mut start = 1;
        loop {
            match self.next()? {
                Event::StreamEnd { .. } => return Ok(document.unwrap_or_default()),
                Event::DocumentStart { .. } => start = self.line,
                Event::StreamStart { .. } | Event::DocumentEnd { .. } => {}
                event => match self.node(event, 0)? {
                    Value::Null => {}
                    _ if document.is_some() => {
                        self.line = start;
                        return Err("a second document starts here; remove the `---`, or keep one document".into());
                    }
                    Value::Object(map) => document = Some(map),
                    _ => return Err(self.with_odd_space("the settings are not a YAML map of `key: value`")),
                },
            }
        }
    }

    fn next(&mut self) -> Result<Event<'a>, String> {
        let next = self.events.next_event().ok_or("the text ends too soon")?;
        let (event, span) = next.map_err(|error| self.explain(&error))?;
        self.line = span.start.line();
        Ok(event)
    }

    fn node(&mut self, event: Event<'a>, depth: usize) -> Result<Value, String> {
        check_depth(depth)?;
        let anchor = event.anchor_id();
        let value = match event {
            Event::Scalar { value, style, tag, .. } => scalar(&value, style, tag.as_deref())?,
            Event::SequenceStart { .. } => Value::Array(self.list(depth + 1)?),
            Event::MappingStart { .. } => Value::Object(self.map(depth + 1)?),
            Event::Alias { anchor_id, .. } => {
                let value = self.anchors.get(&anchor_id).ok_or("an alias is inside what it stands for")?;
                copy(value, depth, &mut self.copied)?
            }
            _ => return Err("a value is missing".into()),
        };
        if let Some(anchor) = anchor {
            self.anchors.insert(anchor, copy(&value, depth, &mut self.copied)?);
        }
        Ok(value)
    }

    fn list(&mut self, depth: usize) -> Result<Vec<Value>, String> {
        let mut items = Vec::new();
        loop {
            match self.next()? {
                Event::SequenceEnd { .. } => return Ok(items),
                event => items.push(self.node(event, depth)?),
            }
        }
    }

    fn map(&mut self, depth: usize) -> Result<Map<String, Value>, String> {
        let mut map = Map::new();
        let mut lines = BTreeMap::new();
        loop {
            let event = self.next()?;
            if matches!(event, Event::MappingEnd { .. }) {
                return Ok(map);
            }
            let is_merge = matches!(event.scalar(), Some(("<<", ScalarStyle::Plain { .. })));
            let key = self.key(event, depth)?;
            if !is_merge && let Some(first) = lines.insert(key.clone(), self.line) {
                return Err(format!("`{key}` is set twice, here and in line {first}; keep one"));
            }
            match self.next().and_then(|event| self.node(event, depth))? {
                Value::Array(others) if is_merge => others.into_iter().try_for_each(|other| merge(&mut map, other))?,
                other if is_merge => merge(&mut map, other)?,
                value => _ = map.insert(key, value),
            }
        }
    }

    fn key(&mut self, event: Event<'a>, depth: usize) -> Result<String, String> {
        let typed = event.scalar().map(|(text, _)| text.to_owned());
        let value = self.node(event, depth)?;
        match typed.or(value.as_str().map(str::to_owned)) {
            Some(key) if key.starts_with(is_odd_space) => Err(self.with_odd_space("a key is not indented as it seems")),
            Some(key) => Ok(key),
            None => Err("a key is a list or a map; put text that starts with `{` or `[` in quotes".into()),
        }
    }

    fn explain(&mut self, error: &ScanError) -> String {
        self.line = error.marker().line();
        match error.kind() {
            ErrorKind::UnknownAnchor => "an alias has no anchor; put a value that starts with `*` in quotes".into(),
            _ => self.with_odd_space(&format!(
                "this is not YAML ({}); write `key: value`, indent with spaces, and put unusual values in quotes",
                error.info()
            )),
        }
    }

    /// Text from a web page often has spaces that nobody can tell from real ones. The parser may notice a line late.
    fn with_odd_space(&self, problem: &str) -> String {
        let lines = self.text.lines().zip(1..).take(self.line).skip(self.line.saturating_sub(2));
        match lines.filter_map(|(text, line)| Some((u32::from(text.chars().find(|&c| is_odd_space(c))?), line))).last()
        {
            Some((code, line)) if line == self.line => format!("it has U+{code:04X}; replace that with a plain space"),
            Some((code, line)) => {
                format!("{problem}. Look at line {line}: it has U+{code:04X}, which is no plain space")
            }
            None => problem.to_owned(),
        }
    }
}

fn is_odd_space(character: char) -> bool {
    !character.is_ascii() && (character.is_whitespace() || matches!(character, '\u{200b}' | '\u{2060}' | '\u{feff}'))
}

fn scalar(text: &str, style: ScalarStyle, tag: Option<&Tag>) -> Result<Value, String> {
    let is_plain = matches!(style, ScalarStyle::Plain { .. });
    match tag.map(|tag| tag.suffix_in_namespace("tag:yaml.org,2002:")).as_ref().map(Option::as_deref) {
        Some(Some("null")) => Ok(Value::Null),
        Some(Some("binary")) => Err("a value is `!!binary`; write it as text".into()),
        Some(None) if is_plain && matches!(text, "" | "~") => Err("put a value that starts with `!` in quotes".into()),
        None if is_plain && matches!(text, "" | "~" | "null" | "Null" | "NULL") => Ok(Value::Null),
        _ => Ok(text.into()),
    }
}

/// The keys that are there already win.
fn merge(map: &mut Map<String, Value>, other: Value) -> Result<(), String> {
    match other {
        Value::Object(other) => {
            for (key, value) in other {
                map.entry(key).or_insert(value);
            }
        }
        Value::Null => {}
        _ => return Err("`<<` needs a map, or a list of maps".into()),
    }
    Ok(())
}

/// A few lines of aliases can stand for gigabytes, so each copy is counted.
fn copy(value: &Value, depth: usize, copied: &mut usize) -> Result<Value, String> {
    check_depth(depth)?;
    *copied += size_of::<Value>() + value.as_str().map_or(0, str::len);
    *copied += value.as_object().map_or(0, |map| map.keys().map(|key| size_of::<String>() + key.len()).sum());
    match value {
        _ if *copied > MAX_COPIED => Err("the aliases make the settings too large".into()),
        Value::Array(items) => items.iter().map(|item| copy(item, depth + 1, copied)).collect(),
        Value::Object(map) => map.iter().map(|(key, it)| Ok((key.clone(), copy(it, depth + 1, copied)?))).collect(),
        leaf => Ok(leaf.clone()),
    }
}

fn check_depth(depth: usize) -> Result<(), String> {
    if depth > MAX_DEPTH { Err(format!("the settings are more than {MAX_DEPTH} levels deep")) } else { Ok(()) }
}
