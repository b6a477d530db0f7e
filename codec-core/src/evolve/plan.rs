//! The steps that turn a writer's body into a reader's.

use std::sync::Arc;

use super::Migration;
use super::losses::Loss;
use crate::schema::Shape;
use crate::{Result, Writer};

pub(crate) struct Plan {
    pub(super) root: Step,
    /// Indexed by [`Step::Named`], so that recursive types stay finite.
    pub(super) named: Vec<NamedStep>,
}

/// Consumes one of the writer's values. The first three pass over bytes that stay as they are.
pub(super) enum Step {
    Bytes(usize),
    Varint,
    Blob,
    /// Refuses a number that `to` does not have.
    Number {
        from: Shape,
        to: Shape,
    },
    /// Passes over text that has exactly one character.
    OneCharacter,
    WrapInSome(Box<Step>),
    /// Refuses `None`.
    Unwrap(Box<Step>),
    Option(Box<Step>),
    Counted(Box<Step>),
    Repeat {
        item: Box<Step>,
        length: usize,
        count: Count,
    },
    All(Vec<Step>),
    Named(usize),
    /// The step gives a body of the former type, which the migration then replaces.
    Migrate(Box<Step>, Arc<Migration>),
    /// The reader has no such value. It holds the error's text.
    Refuse(String),
}

/// What becomes of the count where one side has an array.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Count {
    /// Both have one.
    Absent,
    /// The reader has a sequence.
    Inserted,
    /// The writer has a sequence, which must be of the array's length.
    Removed,
}

impl Step {
    /// The named steps that it runs itself.
    pub fn named(&self) -> Vec<usize> {
        match self {
            Self::Named(index) => vec![*index],
            Self::WrapInSome(inner) | Self::Unwrap(inner) | Self::Option(inner) | Self::Counted(inner) => inner.named(),
            Self::Repeat { item, .. } | Self::Migrate(item, _) => item.named(),
            Self::All(steps) => steps.iter().flat_map(Self::named).collect(),
            _ => Vec::new(),
        }
    }
}

pub(super) enum NamedStep {
    Struct(Fields),
    Enum(Vec<VariantStep>),
}

pub(super) struct VariantStep {
    /// The reader's index, if it is not the writer's.
    pub new_index: Option<usize>,
    pub fields: Fields,
    /// Set if the reader lacks the variant, and takes its `other` instead.
    pub loss: Option<Arc<Loss>>,
}

#[derive(Default)]
pub(super) struct Fields {
    /// In the writer's order.
    pub moves: Vec<Move>,
    /// If that is not the reader's: the moves that write something, in the reader's order.
    pub order: Option<Vec<usize>>,
}

pub(super) enum Move {
    Keep {
        step: Step,
        label: String,
    },
    Drop {
        pass: Step,
        loss: Option<Arc<Loss>>,
        label: String,
    },
    /// A hand-written codec reads a field of its older bytes and keeps nothing of it.
    Lose(Arc<Loss>),
    /// Calls the reader's default.
    Fill {
        write: fn(&mut Writer<'_>) -> Result<()>,
        label: String,
    },
    /// Writes `None`, or a default that a lock file has.
    Insert(Vec<u8>),
}

impl Move {
    fn kept(&self) -> Option<&Step> {
        match self {
            Self::Keep { step, .. } => Some(step),
            _ => None,
        }
    }
}

impl Plan {
    /// Whether every message comes to a refusal, whatever options, items and variants it holds.
    pub(super) fn refuses_all(&self) -> bool {
        let mut seen = vec![false; self.named.len()];
        let mut open = vec![&self.root];
        while let Some(step) = open.pop() {
            match step {
                Step::Refuse(_) => return true,
                Step::WrapInSome(inner) | Step::Unwrap(inner) | Step::Migrate(inner, _) => open.push(inner),
                Step::Repeat { item, length: 1.., .. } => open.push(item),
                Step::All(steps) => open.extend(steps),
                Step::Named(index) if !std::mem::replace(&mut seen[*index], true) => {
                    if let NamedStep::Struct(fields) = &self.named[*index] {
                        open.extend(fields.moves.iter().filter_map(Move::kept));
                    }
                }
                _ => {}
            }
        }
        false
    }

    /// For each named step, whether two values that differ can come out of it equal.
    pub(super) fn lossy_steps(&self) -> Vec<bool> {
        let mut callers = vec![Vec::new(); self.named.len()];
        let mut open = Vec::new();
        for (index, step) in self.named.iter().enumerate() {
            let (fields, variants) = match step {
                NamedStep::Struct(fields) => (Some(fields), &[][..]),
                NamedStep::Enum(variants) => (None, &variants[..]),
            };
            if variants.iter().any(|variant| variant.loss.is_some()) {
                open.push(index);
            }
            for next in fields.into_iter().chain(variants.iter().map(|it| &it.fields)).flat_map(|it| &it.moves) {
                match next {
                    Move::Keep { step, .. } => {
                        for inner in step.named() {
                            callers[inner].push(index);
                        }
                    }
                    Move::Drop { .. } | Move::Lose(_) => open.push(index),
                    Move::Fill { .. } | Move::Insert(_) => {}
                }
            }
        }
        let mut lossy = vec![false; self.named.len()];
        while let Some(index) = open.pop() {
            lossy[index] = true;
            open.append(&mut callers[index]);
        }
        lossy
    }
}
