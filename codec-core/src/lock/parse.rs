//! Reads the lines of a lock file. Indentation, blank lines and line ends mean nothing.
//!
//! An empty file has no versions. A project starts with one, so that `include_str!` compiles.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::{FIRST_FIELD, FIRST_WORD, Format, Lock, MAX_SIZE, SKIPPABLE, Sample, link, members};
use crate::names::{MAX_NAME, check_name};
use crate::schema::{Body, Header, Opaque, OpaqueKind, Shape};

/// One version as the text has it, before its references are followed.
pub(super) struct Draft {
    pub line: usize,
    pub name: String,
    pub is_user_type: bool,
    pub current: bool,
    pub header: Header,
    pub body: Body,
    pub aliases: Vec<String>,
    pub uses: BTreeMap<String, u64>,
    pub samples: Vec<Sample>,
    pub serde_layout: BTreeSet<String>,
    pub markers: BTreeMap<String, Vec<String>>,
    pub releases: BTreeSet<u32>,
    pub renamed: Option<String>,
    pub migrated: Option<BTreeSet<String>>,
    pub merged: bool,
    pub is_from_format_1: bool,
    pub skipped: Vec<String>,
}

/// A `message` line, before its root is looked up.
pub(super) struct Message {
    pub line: usize,
    pub header: Header,
    pub root: Shape,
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
    messages: Vec<Message>,
    open_transparent: Option<String>,
    /// All but the versions.
    lock: Lock,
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
            "line {number} is a merge conflict marker; save each side as a file, unite them with `tuplewire merge`, then run \
             the check with `TUPLEWIRE_LOCK=update`; `tuplewire merge --help` gives the commands"
        ));
    }
    let mut parser = Parser::default();
    for (number, line) in lines().filter(|(_, line)| !line.is_empty()) {
        parser.line(number, line).map_err(|why| format!("line {number}: {why}"))?;
    }
    for types in parser.lock.transparent.values_mut().filter(|types| types.written.is_empty()) {
        types.written.insert(FIRST_FIELD.to_owned());
    }
    link::lock(parser.drafts, parser.messages, parser.lock)
}

impl Parser {
    fn line(&mut self, number: usize, line: &str) -> Result<(), String> {
        if line.contains(|c: char| c.is_control() && c != '\t') {
            return Err(
                "it has a control character; lines must end in LF or CRLF, and the file must be UTF-8".to_owned()
            );
        }
        match first_word(line) {
            _ if line.starts_with('#') => Ok(()),
            (keyword, format) if !self.started => self.start(keyword, format),
            _ if line.starts_with(SKIPPABLE) && self.lock.format == Format::Two => {
                match self.drafts.last_mut().filter(|_| self.open_version) {
                    Some(draft) => draft.skipped.push(line.to_owned()),
                    None => self.lock.skipped.extend([line.to_owned()]),
                }
                Ok(())
            }
            ("message", text) if self.lock.format == Format::Two => self.message(number, text),
            ("composition", shape) => self.composition(true, shape),
            ("earlier", rest) if let ("composition", shape) = first_word(rest) => self.composition(false, shape),
            ("replaced", shapes) if self.lock.format == Format::Two => {
                let (old, new) = shapes.split_once("| by ").ok_or("expected `replaced SHAPE | by SHAPE`")?;
                self.lock.replaced.insert(old.trim().parse()?, new.trim().parse()?);
                Ok(())
            }
            (keyword @ ("writes" | "skips"), field) if let Some(name) = &self.open_transparent => {
                let types = self.lock.transparent.entry(name.clone()).or_default();
                let fields = if keyword == "writes" { &mut types.written } else { &mut types.skipped };
                fields.insert(member_name(field)?);
                Ok(())
            }
            (keyword @ ("type" | "part"), name) => {
                self.close();
                self.open_type = Some((type_name(name)?, keyword == "type"));
                Ok(())
            }
            ("transparent", name) if self.lock.format == Format::Two => {
                self.close();
                self.open_transparent = Some(type_name(name)?);
                Ok(())
            }
            (keyword @ ("current" | "earlier"), rest) => self.version(number, keyword == "current", rest),
            (keyword, rest) => self.fact(keyword, rest),
        }
    }

    fn start(&mut self, keyword: &str, format: &str) -> Result<(), String> {
        self.lock.format = match (keyword, format) {
            (FIRST_WORD, "1") => Format::One,
            (FIRST_WORD, "2") => Format::Two,
            (FIRST_WORD, _) => {
                return Err(format!(
                    "its format is {}, and this release reads 1 and 2; upgrade tuplewire",
                    quote(format)
                ));
            }
            _ => return Err(format!("a lock file starts with `{FIRST_WORD}` and its format, not {}", quote(keyword))),
        };
        self.started = true;
        Ok(())
    }

    fn close(&mut self) {
        self.open_type = None;
        self.open_version = false;
        self.open_transparent = None;
    }

    fn message(&mut self, line: usize, text: &str) -> Result<(), String> {
        let (fingerprint, rest) = first_word(text);
        let ("id", rest) = first_word(rest) else {
            return Err("expected `message FINGERPRINT id ID SHAPE`".to_owned());
        };
        let (id, root) = first_word(rest);
        let header = Header::new(hex_number(id, 8)? as u32, hex_number(fingerprint, 10)?);
        self.messages.push(Message { line, header, root: known_layout(root.parse()?)? });
        Ok(())
    }

    fn composition(&mut self, current: bool, text: &str) -> Result<(), String> {
        let shapes = match self.lock.format {
            _ if current => &mut self.lock.compositions,
            Format::Two => &mut self.lock.earlier_compositions,
            Format::One => return Err("format 1 has no earlier compositions".to_owned()),
        };
        shapes.insert(known_layout(text.parse()?)?);
        Ok(())
    }

    fn version(&mut self, line: usize, current: bool, text: &str) -> Result<(), String> {
        if let Some(name) = &self.open_transparent {
            let shapes = self.lock.transparent.entry(name.clone()).or_default();
            let shapes = if current { &mut shapes.current } else { &mut shapes.earlier };
            shapes.insert(known_layout(text.parse()?)?);
            return Ok(());
        }
        let (name, is_user_type) = self.open_type.clone().ok_or("a version must follow a `type` line")?;
        let opaque = |kind, carries| {
            Body::Opaque(Opaque { subject: name.clone(), codec: String::new(), kind, carries, omits: Vec::new() })
        };
        let hand_written = |version: &str| {
            version.parse().map(|version| OpaqueKind::HandWritten { version }).map_err(|_| "bad codec version")
        };
        let words: Vec<_> = text.split_whitespace().take(6).collect();
        let [fingerprint, "id", id, kind @ ..] = &words[..] else {
            return Err("expected a fingerprint, `id`, an ID and a kind".to_owned());
        };
        let body = match kind {
            ["struct"] => Body::Struct(Vec::new()),
            ["enum"] => Body::Enum(Vec::new()),
            ["fallback"] => opaque(OpaqueKind::Fallback, None),
            ["hand-written", version] => opaque(hand_written(version)?, Some(Vec::new())),
            ["unguarded", version] => opaque(hand_written(version)?, None),
            _ => {
                return Err(
                    "the kind must be `struct`, `enum`, `fallback`, `hand-written N` or `unguarded N`".to_owned()
                );
            }
        };
        let header = Header::new(hex_number(id, 8)? as u32, hex_number(fingerprint, 10)?);
        self.drafts.push(Draft {
            line,
            name,
            is_user_type,
            current,
            header,
            body,
            aliases: Vec::new(),
            uses: BTreeMap::new(),
            samples: Vec::new(),
            serde_layout: BTreeSet::new(),
            markers: BTreeMap::new(),
            releases: BTreeSet::new(),
            renamed: None,
            migrated: None,
            merged: false,
            is_from_format_1: self.lock.format == Format::One,
            skipped: Vec::new(),
        });
        self.open_version = true;
        self.members = HashSet::new();
        Ok(())
    }

    fn fact(&mut self, keyword: &str, text: &str) -> Result<(), String> {
        let misplaced = || format!("{} does not belong here", quote(keyword));
        let format = self.lock.format;
        let draft = self.drafts.last_mut().filter(|_| self.open_version).ok_or_else(misplaced)?;
        let mut claim = |place: usize, name: &str, identities: &[String]| {
            let identities = identities.iter().map(|identity| format!("is {identity}"));
            match identities.chain([name.to_owned()]).find(|label| !self.members.insert((place, label.clone()))) {
                Some(twice) => Err(format!("`{twice}` occurs twice")),
                None => Ok(()),
            }
        };
        match (keyword, &mut draft.body) {
            ("field", Body::Struct(fields) | Body::Opaque(Opaque { carries: Some(fields), .. })) => {
                let field = members::field(text, format)?;
                claim(0, &field.name, &field.identities)?;
                fields.push(field);
            }
            ("field", Body::Enum(variants)) => {
                let field = members::field(text, format)?;
                claim(variants.len(), &field.name, &field.identities)?;
                variants.last_mut().ok_or_else(misplaced)?.fields.push(field);
            }
            ("variant", Body::Enum(variants)) => {
                let variant = members::variant(text, format)?;
                claim(0, &variant.name, &variant.identities)?;
                variants.push(variant);
            }
            ("codec", Body::Opaque(opaque)) => opaque.codec = type_name(text)?,
            ("for", Body::Opaque(opaque)) => opaque.subject = text.chars().take(MAX_NAME).collect(),
            ("omits", Body::Opaque(opaque)) => opaque.omits.push(member_name(text)?),
            ("serde", Body::Opaque(_)) => {
                draft.serde_layout.insert(text.to_owned());
            }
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
            ("marker", _) if format == Format::Two => {
                let (rust_name, names) = first_word(text);
                let names = names.split_whitespace().map(member_name).collect::<Result<_, _>>()?;
                draft.markers.insert(member_name(rust_name)?, names);
            }
            ("release", _) if format == Format::Two => {
                draft.releases.insert(text.parse().map_err(|_| format!("expected a number, not {}", quote(text)))?);
            }
            ("format", _) if format == Format::Two && text == "1" => draft.is_from_format_1 = true,
            ("renamed", _) if format == Format::Two => draft.renamed = Some(type_name(text)?),
            ("migrated", _) if format == Format::Two && text.is_empty() => _ = draft.migrated.get_or_insert_default(),
            ("merged", _) if format == Format::Two && text.is_empty() => draft.merged = true,
            ("loses", _) if format == Format::Two && !text.is_empty() => {
                draft.migrated.get_or_insert_default().insert(text.to_owned());
            }
            ("uses", _) => {
                let (fingerprint, name) = first_word(text);
                draft.uses.insert(type_name(name)?, hex_number(fingerprint, 10)?);
            }
            _ => return Err(misplaced()),
        }
        Ok(())
    }
}

pub(super) fn first_word(text: &str) -> (&str, &str) {
    text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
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

pub(super) fn member_name(text: &str) -> Result<String, String> {
    check_name(text).map(|()| text.to_owned()).map_err(|_| format!("{} is not a name", quote(text)))
}

fn hex_number(text: &str, digits: usize) -> Result<u64, String> {
    let number = u64::from_str_radix(text, 16).ok().filter(|_| text.len() == digits);
    number.ok_or_else(|| format!("expected {digits} hex digits, not {}", quote(text)))
}

pub(super) fn quote(text: &str) -> String {
    format!("{:?}", text.chars().take(40).collect::<String>())
}
