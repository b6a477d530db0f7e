//! The classes of one type.

use tuplewire_core::internal::by_schema::{take, take_int};
use tuplewire_core::internal::{Body, DefaultValue, Definition, Field, Opaque, OpaqueKind, Shape, Variant};

use super::module::Module;
use super::text::escaped;
use crate::names::{Scope, constant_name};

pub(super) fn of(module: &Module<'_>, definition: &Definition) -> Vec<String> {
    let [class, variant_classes @ ..] = module.classes(&definition.name) else { unreachable!("a type has a class") };
    let message = module.import("tuplewire", "Message");
    let is_hashable = module.forms.is_hashable(&Shape::Named(definition.name.clone()));
    let head = format!("{class}({message})");
    let summary = format!("The Rust type `{}`.", definition.name);
    match definition.body() {
        Body::Struct(fields) => vec![dataclass(module, &head, &summary, is_hashable, &field_lines(module, fields))],
        Body::Opaque(opaque) => vec![opaque_class(module, &head, opaque)],
        Body::Enum(variants) if variant_classes.is_empty() => {
            let head = format!("{class}({message}, {})", module.import("enum", "Enum"));
            vec![plain_class(&head, &summary, &members(variants))]
        }
        Body::Enum(variants) => {
            let summary = format!("{summary} Each variant is a subclass.");
            let subclass = |(variant, name): (&Variant, &String)| {
                let summary = format!("The variant `{}::{}`.", definition.name, variant.name);
                dataclass(
                    module,
                    &format!("{name}({class})"),
                    &summary,
                    is_hashable,
                    &field_lines(module, &variant.fields),
                )
            };
            let base = plain_class(&head, &summary, &["__slots__ = ()".to_owned()]);
            std::iter::once(base).chain(variants.iter().zip(variant_classes).map(subclass)).collect()
        }
    }
}

fn plain_class(head: &str, summary: &str, lines: &[String]) -> String {
    let lines: String = lines.iter().map(|line| format!("    {line}\n")).collect();
    format!("class {head}:\n    \"\"\"{}\"\"\"\n{}{lines}", escaped(summary), if lines.is_empty() { "" } else { "\n" })
}

/// A hashable class can be a key, and must not be changed while it is one.
fn dataclass(module: &Module<'_>, head: &str, summary: &str, is_hashable: bool, lines: &[String]) -> String {
    let sealed = module.import("typing", "final");
    let dataclass = module.import("dataclasses", "dataclass");
    let hash = if is_hashable { ", unsafe_hash=True" } else { "" };
    format!("@{sealed}\n@{dataclass}(slots=True{hash})\n{}", plain_class(head, summary, lines))
}

fn opaque_class(module: &Module<'_>, head: &str, opaque: &Opaque) -> String {
    let mut lines = vec![format!("payload: {}", module.import("builtins", "bytes"))];
    if let OpaqueKind::HandWritten { version } = opaque.kind {
        lines.insert(0, format!("version: {}  # From 1 to {version}", module.import("builtins", "int")));
    }
    let summary = format!("The bytes that `{}` makes of the Rust type `{}`.", opaque.codec, opaque.subject);
    dataclass(module, head, &summary, true, &lines)
}

fn members(variants: &[Variant]) -> Vec<String> {
    let mut scope = Scope::new([]);
    variants.iter().map(|it| format!("{} = \"{}\"", scope.claim(constant_name(&it.name)), escaped(&it.name))).collect()
}

fn field_lines(module: &Module<'_>, fields: &[Field]) -> Vec<String> {
    let mut lines = Vec::new();
    let mut has_default = false;
    let mut is_keyword_only = false;
    for (field, name) in fields.iter().zip(module.fields(fields)) {
        let default = default(module, field);
        // No positional parameter without a default may follow one with a default.
        if has_default && default.is_none() && !std::mem::replace(&mut is_keyword_only, true) {
            lines.push(format!("_: {}", module.import("dataclasses", "KW_ONLY")));
        }
        has_default |= default.is_some();
        let default = default.map(|value| format!(" = {value}")).unwrap_or_default();
        let remark = if is_narrower(&field.shape) {
            format!("  # Rust: {}", escaped(&field.shape.to_string()))
        } else {
            String::new()
        };
        lines.push(format!("{name}: {}{default}{remark}", module.annotation(&field.shape)));
    }
    lines
}

/// Whether the annotation allows values that the sender refuses.
fn is_narrower(shape: &Shape) -> bool {
    matches!(shape, Shape::Int(_) | Shape::Fixed(_) | Shape::NonZero(_) | Shape::F32 | Shape::Char | Shape::Array(..))
        || shape.children().into_iter().any(is_narrower)
}

/// The field's default, if it is simple enough to be written out.
fn default(module: &Module<'_>, field: &Field) -> Option<String> {
    let mut body = match &field.default {
        Some(DefaultValue::Body(body)) => &body[..],
        _ if field.is_optional() && !field.defaulted => &[0],
        _ => return None,
    };
    Some(match (&field.shape, body) {
        (Shape::Option(_), [0]) => "None".to_owned(),
        (Shape::Bool, [0]) => "False".to_owned(),
        (Shape::Bool, [1]) => "True".to_owned(),
        (Shape::Int(int) | Shape::Fixed(int) | Shape::NonZero(int), _) => {
            match take_int(&mut body, &field.shape).ok()? {
                bits if int.signed => bits.cast_signed().to_string(),
                bits => bits.to_string(),
            }
        }
        (Shape::F32, _) => format!("{:?}", f64::from(take::<f32>(&mut body).ok().filter(|it| it.is_finite())?)),
        (Shape::F64, _) => format!("{:?}", take::<f64>(&mut body).ok().filter(|it| it.is_finite())?),
        (Shape::Text | Shape::Char, _) => format!("\"{}\"", escaped(take(&mut body).ok()?)),
        (Shape::Seq(item), [0]) if **item == Shape::BYTE => "b\"\"".to_owned(),
        (Shape::Seq(_) | Shape::Set(_) | Shape::Map(..), [0]) => {
            let annotation = module.annotation(&field.shape);
            format!("{}(default_factory={})", module.import("dataclasses", "field"), annotation.split('[').next()?)
        }
        _ => return None,
    })
}
