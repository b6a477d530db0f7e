//! All that a value tells serde, as a tree that can be compared.

use std::collections::BTreeSet;
use std::fmt;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum Told {
    /// A type's name and the value's bits.
    Scalar(&'static str, u128),
    Text(String),
    Bytes(Vec<u8>),
    Compound(Label, Vec<(&'static str, Told)>),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Label {
    /// A sequence, map, option or the like.
    Plain(&'static str),
    Struct(&'static str),
    Variant(&'static str, u32, &'static str),
}

impl Told {
    /// The path to the first place where `arrived` differs, and how it does.
    pub fn difference(&self, arrived: &Self) -> Option<(String, String)> {
        if self == arrived {
            return None;
        }
        if let (Self::Compound(label, sent), Self::Compound(same, got)) = (self, arrived)
            && label == same
            && sent.iter().map(|part| part.0).eq(got.iter().map(|part| part.0))
        {
            return sent.iter().zip(got).enumerate().find_map(|(index, ((name, sent), (_, got)))| {
                let (path, difference) = sent.difference(got)?;
                Some((if name.is_empty() { format!("[{index}]{path}") } else { format!(".{name}{path}") }, difference))
            });
        }
        Some((String::new(), format!("{self} would arrive as {arrived}")))
    }

    /// Appends all but the names of types, which may change. Lock files hold a hash of this, so it must not.
    pub fn spell(&self, out: &mut Vec<u8>) {
        let put = |out: &mut Vec<u8>, word: &[u8]| out.extend((word.len() as u64).to_le_bytes().iter().chain(word));
        match self {
            Self::Scalar(kind, bits) => put(out, &[kind.as_bytes(), &bits.to_le_bytes()].concat()),
            Self::Text(text) => put(out, text.as_bytes()),
            Self::Bytes(bytes) => put(out, bytes),
            Self::Compound(label, parts) => {
                put(out, if let Label::Variant(.., variant) = label { variant.as_bytes() } else { b"" });
                out.extend((parts.len() as u64).to_le_bytes());
                for (name, part) in parts {
                    put(out, name.as_bytes());
                    part.spell(out);
                }
            }
        }
    }

    /// Lines of the form `place = layout` for each struct and variant in the value.
    pub fn layout(&self) -> Vec<String> {
        let mut lines = BTreeSet::new();
        self.gather_layout(&mut lines, &mut BTreeSet::new());
        lines.into_iter().collect()
    }

    fn gather_layout(&self, lines: &mut BTreeSet<String>, seen: &mut BTreeSet<Label>) {
        let Self::Compound(label, parts) = self else { return };
        if !matches!(label, Label::Plain(_)) && seen.insert(*label) {
            let fields: Vec<_> = parts
                .iter()
                .map(|(name, part)| format!("{name}: {}", part.kind()).trim_start_matches(": ").to_owned())
                .collect();
            let index = if let Label::Variant(_, index, _) = label { format!("{index} ") } else { String::new() };
            lines.insert(format!("{label} = {index}({})", fields.join(", ")).escape_debug().to_string());
        }
        parts.iter().for_each(|(_, part)| part.gather_layout(lines, seen));
    }

    /// What is the same for every value of the type.
    fn kind(&self) -> &'static str {
        match self {
            Self::Scalar(kind, _)
            | Self::Compound(Label::Plain(kind) | Label::Struct(kind) | Label::Variant(kind, ..), _) => kind,
            Self::Text(_) => "text",
            Self::Bytes(_) => "bytes",
        }
    }
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Plain(name) | Self::Struct(name) => f.write_str(name),
            Self::Variant(name, _, variant) => write!(f, "{name}::{variant}"),
        }
    }
}

impl fmt::Display for Told {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Scalar("f32", bits) => write!(f, "`{:?}`", f32::from_bits(*bits as u32)),
            Self::Scalar("f64", bits) => write!(f, "`{:?}`", f64::from_bits(*bits as u64)),
            Self::Scalar(kind, bits) if kind.starts_with('i') => write!(f, "`{}` ({kind})", *bits as i128),
            Self::Scalar(kind, bits) => write!(f, "`{bits}` ({kind})"),
            Self::Text(text) => write!(f, "{:?}", text.chars().take(60).collect::<String>()),
            Self::Bytes(bytes) => write!(f, "{} bytes", bytes.len()),
            Self::Compound(label, parts) => write!(f, "`{label}` with {} parts", parts.len()),
        }
    }
}
