//! Finds the field in which two values differ.

use tuplewire_core::internal::{Datum, Schema, Shape};

use crate::cases::Failure;

const MAX_SHOWN: usize = 120;

/// Removes what equal values may differ in: the order of hash containers, also inside opaque bodies.
pub fn normalized(mut datum: Datum, schema: &Schema) -> Datum {
    datum.normalize(schema, &schema.root, &mut |part, _| {
        if let Datum::Opaque(_, payload) = part {
            payload.sort_unstable();
        }
    });
    datum
}

pub fn same(sent: &Datum, arrived: &Datum, schema: &Schema, shape: &Shape, path: &str) -> Result<(), Failure> {
    if sent == arrived {
        return Ok(());
    }
    let is_other_variant = matches!((sent, arrived), (Datum::Variant(a, _), Datum::Variant(b, _)) if a != b);
    if !is_other_variant && sent.parts().count() == arrived.parts().count() {
        let fields = sent.fields(schema, shape);
        for (index, ((ours, theirs), inner)) in
            sent.parts().zip(arrived.parts()).zip(sent.part_shapes(schema, shape)).enumerate()
        {
            let step = match (fields, shape) {
                (Some((variant, fields)), _) => fields[index].step(variant),
                (None, Shape::Option(_)) => String::new(),
                (None, Shape::Tuple(_)) => format!(".{index}"),
                (None, Shape::Map(..)) => format!("[{}]", index / 2),
                (None, _) => format!("[{index}]"),
            };
            same(ours, theirs, schema, inner, &format!("{path}{step}"))?;
        }
    }
    Err(changed(path, &sent.summary(), &arrived.summary()))
}

pub fn changed(path: &str, sent: &str, arrived: &str) -> Failure {
    Failure::wrong(path, format!("{} arrives as {}", shortened(sent), shortened(arrived)))
}

pub fn shortened(text: &str) -> String {
    text.char_indices().nth(MAX_SHOWN).map_or_else(|| text.to_owned(), |(end, _)| format!("{}..", &text[..end]))
}
