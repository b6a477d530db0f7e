//! The steps that turn a writer's body into a reader's.

use std::sync::Arc;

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
    Number { from: Shape, to: Shape },
    WrapInSome(Box<Step>),
    Option(Box<Step>),
    Counted(Box<Step>),
    Repeat { item: Box<Step>, length: usize, write_count: bool },
    All(Vec<Step>),
    Named(usize),
}

impl Step {
    /// Whether it is seen at a glance to change nothing.
    #[inline]
    pub fn is_verbatim(&self) -> bool {
        let inner = if let Self::Option(inner) | Self::Counted(inner) = self { inner } else { self };
        matches!(inner, Self::Bytes(_) | Self::Varint | Self::Blob)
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
    /// In the reader's order.
    pub moves: Vec<Move>,
    /// If that is not the writer's: passes over each of the writer's fields, to find where they start.
    pub survey: Option<Vec<Step>>,
}

pub(super) enum Move {
    Keep {
        position: usize,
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
    Fill(fn(&mut Writer<'_>) -> Result<()>),
}
