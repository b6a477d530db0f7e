//! Reads the lines of a lock file. Indentation, blank lines and line ends mean nothing.
//!
//! An empty file has no versions. A project starts with one, so that `include_str!` compiles.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::{FIRST_WORD, FORMAT_VERSION, Lock, MAX_SIZE, Sample, link};
use crate::names::{MAX_NAME, check_name};
use crate::schema::{Body, Field, Header, Opaque, Shape, Variant, Way};

/// One version as the text has it, before its references are followed.
pub(super) struct Draft {
    pub line: usize,
    pub name: String,
    pub standalone: bool,
    pub current: bool,
    pub header: Header,
    pub body: Body,
    pub aliases: Vec<String>,
    pub uses: BTreeMap<String, u64>,
    pub samples: Vec<Sample>,
    pub serde_layout: BTreeSet<String>,
}

#[derive(Default)]
struct Parser {
    started: bool,
    open_type: Option<(String, bool)>,
    /// Whether the last draft belongs to the open type.
    open_version: bool,
    /// The fields and variants of the open version, by their place in it.
    members: HashSet<(usize, String)>,
    drafts: Vec<Draft>,
    compositions: BTreeSet<Shape>,
}

pub(super) fn lock(text: &str) -> Result<Lock, String> {
    if text.len() > MAX_SIZE {
        return Err(format!("it is larger than {} MiB", MAX_SIZE >> 20));
    }
    let lines = || (1..).zip(text.trim_start_matches('\u{feff}').lines().map(str::trim));
    if let Some((number, _)) =
        lines().find(|(_, line)| ["<<<<<<<", "=======", ">>>>>>>"].iter().any(|mark| line.starts_with(mark)))
    {
        return Err(format!(
            "line {number} is a merge conflict marker; take the side that was released, then run the check with `TUPLEWIRE_LOCK=update`"
        ));
    }
    let mut parser = Parser::default();
    for (number, line) in lines().filter(|(_, line)| !line.is_empty()) {
        parser.line(number, line).map_err(|why| format!("line {number}: {why}"))?;
    }
    link::lock(parser.drafts, parser.compositions)
}

impl Parser {
    fn line(&mut self, number: usize, line: &str) -> Result<(), String> {
        if line.contains(|c: char| c.is_control() && c != '\t') {
            return Err(
                "it has a control character; lines must end in LF or CRLF, and the file must be UTF-8".to_owned()
            );
        }
        let (keyword, rest) = first_word(line);
        match (self.started, keyword) {
            (_, comment) if comment.starts_with('#') => {}
            (false, FIRST_WORD) if rest == FORMAT_VERSION => self.started = true,
            (false, FIRST_WORD) => {
                return Err(format!("its format is {}, and this is {FORMAT_VERSION}; upgrade tuplewire", quote(rest)));
            }
            (false, _) => {
                return Err(format!("a lock file starts with `{FIRST_WORD} {FORMAT_VERSION}`, not {}", quote(line)));
            }
            (true, "composition") => drop(self.compositions.insert(known_layout(rest.parse()?)?)),
            (true, "type" | "part") => {
                (self.open_type, self.open_version) = (Some((type_name(rest)?, keyword == "type")), false)
            }
            (true, "current" | "earlier") => self.version(number, keyword == "current", rest)?,
            (true, _) => self.fact(keyword, rest)?,
        }
        Ok(())
    }

    fn version(&mut self, line: usize, current: bool, text: &str) -> Result<(), String> {
        let (name, standalone) = self.open_type.clone().ok_or("a version must follow a `type` line")?;
        let opaque = |way, carries| {
            Body::Opaque(Opaque { subject: name.clone(), codec: String::new(), way, carries, omits: Vec::new() })
        };
        let hand_written = |version: &str| {
            version.parse().map(|version| Way::HandWritten { version }).map_err(|_| "bad codec version")
        };
        let words: Vec<_> = text.split_whitespace().take(6).collect();
        let [fingerprint, "id", id, kind @ ..] = &words[..] else {
            return Err("expected a fingerprint, `id`, an ID and a kind".to_owned());
        };
        let body = match kind {
            ["struct"] => Body::Struct(Vec::new()),
            ["enum"] => Body::Enum(Vec::new()),
            ["fallback"] => opaque(Way::Fallback, None),
            ["hand-written", version] => opaque(hand_written(version)?, Some(Vec::new())),
            ["unguarded", version] => opaque(hand_written(version)?, None),
            _ => {
                return Err(
                    "the kind must be `struct`, `enum`, `fallback`, `hand-written N` or `unguarded N`".to_owned()
                );
            }
        };
        let header = Header::new(hex_number(id, 8)? as u32, hex_number(fingerprint, 10)?);
        let (aliases, uses, samples, serde_layout) = Default::default();
        self.drafts.push(Draft { line, name, standalone, current, header, body, aliases, uses, samples, serde_layout });
        self.open_version = true;
        self.members = HashSet::new();
        Ok(())
    }

    fn fact(&mut self, keyword: &str, text: &str) -> Result<(), String> {
        let misplaced = || format!("{} does not belong here", quote(keyword));
        let draft = self.drafts.last_mut().filter(|_| self.open_version).ok_or_else(misplaced)?;
        let mut claim = |place: usize, name: &str| {
            let is_new = self.members.insert((place, name.to_owned()));
            is_new.then_some(()).ok_or_else(|| format!("`{name}` occurs twice"))
        };
        match (keyword, &mut draft.body) {
            ("field", Body::Struct(fields) | Body::Opaque(Opaque { carries: Some(fields), .. })) => {
                let field = field(text)?;
                claim(0, &field.name)?;
                fields.push(field);
            }
            ("field", Body::Enum(variants)) => {
                let field = field(text)?;
                claim(variants.len(), &field.name)?;
                variants.last_mut().ok_or_else(misplaced)?.fields.push(field);
            }
            ("variant", Body::Enum(variants)) => {
                let (name, other, aliases) = marked(text, "other")?;
                claim(0, name)?;
                variants.push(Variant {
                    name: member_name(name)?,
                    aliases,
                    other,
                    discriminant: None,
                    fields: Vec::new(),
                });
            }
            ("codec", Body::Opaque(opaque)) => opaque.codec = type_name(text)?,
            ("for", Body::Opaque(opaque)) => opaque.subject = text.chars().take(MAX_NAME).collect(),
            ("omits", Body::Opaque(opaque)) => opaque.omits.push(member_name(text)?),
            ("serde", Body::Opaque(_)) => drop(draft.serde_layout.insert(text.to_owned())),
            ("sample", Body::Opaque(_)) => {
                let (bytes, digests) = first_word(text);
                let bytes = hex::decode(bytes).map_err(|why| format!("the sample is not hex: {why}"))?;
                let digests =
                    digests.split_whitespace().map(|digest| hex_number(digest, 8).map(|digest| digest as u32));
                if bytes.is_empty() {
                    return Err("the sample has no bytes".to_owned());
                }
                draft.samples.push(Sample { bytes, digests: digests.collect::<Result<_, _>>()? });
            }
            ("alias", _) => draft.aliases.push(member_name(text)?),
            ("uses", _) => {
                let (fingerprint, name) = first_word(text);
                draft.uses.insert(type_name(name)?, hex_number(fingerprint, 10)?);
            }
            _ => return Err(misplaced()),
        }
        Ok(())
    }
}

fn first_word(text: &str) -> (&str, &str) {
    text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
}

fn field(text: &str) -> Result<Field, String> {
    let (declaration, defaulted, aliases) = marked(text, "default")?;
    let (name, shape) = declaration.split_once(':').ok_or("expected `name: type`")?;
    Ok(Field { aliases, defaulted, ..Field::new(&member_name(name.trim())?, shape.parse()?) })
}

/// The text before the first `|`, whether `flag` is among the marks after it, and the aliases.
fn marked<'a>(text: &'a str, flag: &str) -> Result<(&'a str, bool, Vec<String>), String> {
    let mut parts = text.split('|').map(str::trim);
    let (subject, mut flagged, mut aliases) = (parts.next().unwrap_or(text), false, Vec::new());
    for mark in parts {
        match first_word(mark) {
            ("alias", name) => aliases.push(member_name(name)?),
            _ if mark == flag => flagged = true,
            _ => return Err(format!("expected `{flag}` or `alias NAME`, not {}", quote(mark))),
        }
    }
    Ok((subject, flagged, aliases))
}

/// Only a hand-written codec's field may have a layout that the schema does not know.
pub(super) fn known_layout(shape: Shape) -> Result<Shape, String> {
    fn is_known(shape: &Shape) -> bool {
        *shape != Shape::Unknown && shape.children().into_iter().all(is_known)
    }
    if is_known(&shape) { Ok(shape) } else { Err("`?` stands only for a field of a hand-written codec".to_owned()) }
}

fn type_name(text: &str) -> Result<String, String> {
    match text.parse()? {
        Shape::Named(name) => Ok(name),
        other => Err(format!("`{other}` is not a name")),
    }
}

fn member_name(text: &str) -> Result<String, String> {
    check_name(text).map(|()| text.to_owned()).map_err(|_| format!("{} is not a name", quote(text)))
}

fn hex_number(text: &str, digits: usize) -> Result<u64, String> {
    let number = u64::from_str_radix(text, 16).ok().filter(|_| text.len() == digits);
    number.ok_or_else(|| format!("expected {digits} hex digits, not {}", quote(text)))
}

fn quote(text: &str) -> String {
    format!("{:?}", text.chars().take(40).collect::<String>())
}
