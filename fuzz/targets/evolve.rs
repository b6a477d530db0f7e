//! Any two schemas, and any bytes as a body of the first.
#![no_main]

use std::sync::Arc;

use arbitrary::{Result, Unstructured};
use tuplewire::{ErrorKind, Limits};
use tuplewire_core::internal::{Body, Datum, Definition, Field, Schema, Shape, Variant, body_for_older, evolve_body};

const LIMITS: Limits = Limits::new().max_size(1 << 16).max_depth(16).max_allocation(1 << 20);
const NAMES: [&str; 4] = ["a", "b", "c", "d"];

fn fields(input: &mut Unstructured) -> Result<Vec<Field>> {
    let leaves =
        ["a", "b", "c", "u8", "u16", "i64", "Fixed<u32>", "NonZero<u8>", "f32", "f64", "char", "String", "bool", "()"];
    let wrappers = ["_", "_", "Option<_>", "Vec<_>", "Set<_>", "Map<u8, _>", "[_; 2]", "[_; 4000000000]", "(_, _)"];
    let mut fields = Vec::new();
    for name in NAMES {
        if input.arbitrary()? {
            let shape = input.choose(&wrappers)?.replace('_', input.choose(&leaves)?);
            fields.insert(input.int_in_range(0..=fields.len())?, Field::new(name, shape.parse().unwrap()));
        }
    }
    Ok(fields)
}

fn schema(input: &mut Unstructured) -> Result<Schema> {
    let mut definitions = Vec::new();
    for name in &NAMES[..3] {
        let variants = NAMES
            .iter()
            .skip(input.int_in_range(0..=4)?)
            .map(|name| Ok(Variant::new(name, &[], false, fields(input)?)));
        let mut variants = variants.collect::<Result<Vec<_>>>()?;
        variants.insert(0, Variant::new("other", &[], input.arbitrary()?, Vec::new()));
        let body = if variants.len() > 3 { Body::Enum(variants) } else { Body::Struct(fields(input)?) };
        definitions.push(Arc::new(Definition::new((*name).to_owned(), body)));
    }
    Ok(Schema::gather(Shape::Named("a".to_owned()), |name| definitions.iter().find(|it| it.name == name).cloned())
        .unwrap())
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut input = Unstructured::new(bytes);
    let (Ok(old), Ok(new)) = (schema(&mut input), schema(&mut input)) else { return };
    let body = input.take_rest();
    let is_valid = Datum::decode(&old, body, 0, LIMITS, Some(&mut Vec::new())).is_ok();
    for rewrite in [evolve_body, body_for_older] {
        let rewritten = rewrite(&old, &new, body, LIMITS);
        if let Err(error) = rewritten.and_then(|body| Datum::decode(&new, &body, 0, LIMITS, None)) {
            let is_refusal = matches!(error.kind(), ErrorKind::Incompatible | ErrorKind::Limit);
            assert!(!is_valid || is_refusal, "{error}\n{old}\n\n{new}");
        }
    }
});
