//! What lock files record of a sample: all that it tells serde. None of this may change.

use std::collections::BTreeSet;

use serde::Serialize;
use tuplewire_core::Limits;
use tuplewire_core::internal::{Budget, SerdeTrace};

use crate::failure::Failure;
use crate::walk::{Head, Kind, Label, Leaf, Node, Observer, Parts};

pub fn serde_trace<T: Serialize>(value: &T) -> Option<SerdeTrace> {
    let node = Node::new(value, Budget::of(Limits::new())).walk(Recorder).ok()?;
    let mut content = Vec::new();
    node.spell(&mut content);
    Some(SerdeTrace { layout: node.layout(), content })
}

/// The derived order sorts maps and sets, so it is part of the hash.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum TraceNode {
    /// A type's name and the value's bits.
    Scalar(&'static str, u128),
    Text(String),
    Bytes(Vec<u8>),
    Compound(Label, Vec<(&'static str, TraceNode)>),
}

impl TraceNode {
    /// Appends all but the names of types, which may change. Lock files hold a hash of this, so it must not.
    fn spell(&self, out: &mut Vec<u8>) {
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
    fn layout(&self) -> Vec<String> {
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
        for (_, part) in parts {
            part.gather_layout(lines, seen);
        }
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

struct Recorder;

impl Observer for Recorder {
    type Outcome = TraceNode;
    type Parts = Recording;

    fn leaf(self, leaf: Leaf<'_>) -> TraceNode {
        match leaf {
            Leaf::Scalar(kind, bits) => TraceNode::Scalar(kind, bits),
            Leaf::Text(text) => TraceNode::Text(text.to_owned()),
            Leaf::Bytes(bytes) => TraceNode::Bytes(bytes.to_vec()),
            Leaf::Empty(label) => TraceNode::Compound(label, Vec::new()),
        }
    }

    fn open(self, head: Head) -> Result<Recording, Failure> {
        Ok(Recording { head, parts: Vec::new(), key: None })
    }
}

struct Recording {
    head: Head,
    parts: Vec<(&'static str, TraceNode)>,
    key: Option<TraceNode>,
}

impl Parts for Recording {
    type Outcome = TraceNode;

    fn part<T: Serialize + ?Sized>(&mut self, name: &'static str, part: Node<'_, T>) -> Result<(), Failure> {
        let mut node = part.walk(Recorder)?;
        if self.head.kind == Kind::Map {
            let key = self.key.take().map(|key| ("key", key));
            node = TraceNode::Compound(Label::Plain("entry"), key.into_iter().chain([("value", node)]).collect());
        }
        self.parts.push((name, node));
        Ok(())
    }

    fn key<T: Serialize + ?Sized>(&mut self, key: Node<'_, T>) -> Result<(), Failure> {
        self.key = Some(key.walk(Recorder)?);
        Ok(())
    }

    fn close(mut self) -> TraceNode {
        if self.head.is_unordered() {
            self.parts.sort_unstable();
        }
        TraceNode::Compound(self.head.label, self.parts)
    }
}
