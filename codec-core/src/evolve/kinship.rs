//! Which of several types is a later version of another, where names do not say: `Page<u64>` or `Page<String>`.

use super::rules::{Age, resolve};
use super::{Change, Losses};
use crate::names::head;
use crate::schema::{Schema, Shape};

/// Whether `reader` can be another version of `writer`. What has changed inside named types is left aside.
pub(super) fn fits(writer: &Schema, reader: &Schema, age: Age) -> bool {
    let resolution = resolve(writer, reader, age, &Losses::default());
    let arguments_fit = |(was, is): (&str, &str)| {
        // A hand-written codec may read anything, and an argument that no field holds is part of the type's identity.
        let is_opaque = writer.definition(was).opaque().is_some();
        let arguments = |name: &str| Shape::Named(name.to_owned()).parts();
        let mut pairs = arguments(was).into_iter().zip(arguments(is)).filter(|(was, is)| was != is);
        is_opaque
            || pairs
                .all(|(was, is)| part(writer, &was).zip(part(reader, &is)).is_none_or(|(was, is)| fits(&was, &is, age)))
    };
    resolution.roots_fit
        && (!resolution.changes.iter().any(Change::refuses_all)
            || writer.root.names().into_iter().zip(reader.root.names()).all(arguments_fit))
}

/// Whether either can be a later version of the other.
pub(super) fn are_related(a: &Schema, b: &Schema) -> bool {
    fits(a, b, Age::Older) || fits(b, a, Age::Older)
}

fn part(schema: &Schema, shape: &Shape) -> Option<Schema> {
    shape.names().into_iter().all(|name| schema.defines(name)).then(|| schema.part(shape))
}

/// How large an edit leads from one shape to the other. Of several that fit, the nearest is taken to be the heir.
pub(crate) fn distance(a: &Shape, b: &Shape) -> u32 {
    const OTHER_KIND: u32 = 8;
    const UNRELATED: u32 = 32;
    let kinds = if std::mem::discriminant(a) == std::mem::discriminant(b) { 0 } else { OTHER_KIND };
    let parts = || a.parts().iter().zip(b.parts()).map(|(a, b)| distance(a, &b)).sum::<u32>();
    match (a, b) {
        _ if a == b => 0,
        (Shape::Int(a) | Shape::Fixed(a) | Shape::NonZero(a), Shape::Int(b) | Shape::Fixed(b) | Shape::NonZero(b)) => {
            kinds + a.bits.ilog2().abs_diff(b.bits.ilog2()) + if a.signed == b.signed { 0 } else { OTHER_KIND }
        }
        (Shape::Option(item), other) | (other, Shape::Option(item)) if kinds > 0 => kinds + distance(item, other),
        (Shape::Named(a), Shape::Named(b)) => u32::from(head(a) != head(b)) + parts(),
        _ if a.children().is_empty() || b.children().is_empty() => UNRELATED,
        _ => kinds + parts(),
    }
}
