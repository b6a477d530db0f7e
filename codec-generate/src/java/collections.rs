//! The methods that read and write a list, an array, a set or a map.

use tuplewire_core::internal::Shape;

use super::source::{block, indented, literal};
use super::values::Methods;

/// The statements of the two methods.
pub(super) fn bodies(methods: &mut Methods<'_>, shape: &Shape) -> (Vec<String>, Vec<String>) {
    let package = methods.source.package;
    let parts = shape.children();
    // What an item costs, and whether the input must have a byte for each.
    let kind = match (parts.iter().any(|part| package.takes_bytes.holds(part)), shape) {
        (false, _) => "EMPTY",
        (true, Shape::Set(_) | Shape::Map(..)) => "ENTRY",
        (true, _) => "ITEM",
    };
    let cost = format!("{}.{kind}", methods.source.library("tuplewire.generated.Cost"));
    // Java tells apart some keys that Rust calls equal.
    let spelled_key = matches!(shape, Shape::Set(_) | Shape::Map(..)) && package.has_spellings.holds(parts[0]);
    let keys = spelled_key.then(|| literal(&parts[0].to_string()));
    (read(methods, shape, &cost, keys.as_deref()), write(methods, shape, &cost, keys.as_deref()))
}

fn read(methods: &mut Methods<'_>, shape: &Shape, cost: &str, keys: Option<&str>) -> Vec<String> {
    let parts = shape.children();
    let start = "int start = in.position();".to_owned();
    let first = methods.read(parts[0]);
    let key = format!("{} key = {first};", methods.source.boxed(parts[0]));
    let (class, capacity, each) = match shape {
        Shape::Set(_) => {
            let is_repeated = if keys.is_some() { "!keys.add(start) || !items.add(key)" } else { "!items.add(key)" };
            let insert = block(&format!("if ({is_repeated})"), ["in.repeatedItem(start);"]);
            ("java.util.LinkedHashSet", "tableSize", vec![start, key, insert])
        }
        Shape::Map(_, value) => {
            let mut each = vec![start, key];
            each.extend(keys.map(|_| "boolean isNew = keys.add(start);".to_owned()));
            each.push(format!("{} item = {};", methods.source.boxed(value), methods.read(value)));
            let is_repeated = format!("{}items.put(key, item) != null", if keys.is_some() { "!isNew || " } else { "" });
            each.push(block(&format!("if ({is_repeated})"), ["throw in.repeatedKey(start);"]));
            ("java.util.LinkedHashMap", "tableSize", each)
        }
        _ => ("java.util.ArrayList", "listSize", vec![format!("items.add({first});")]),
    };
    let source = &methods.source;
    let mut lines = vec![
        match shape {
            Shape::Array(_, length) => format!("int count = in.array({length}, {cost});"),
            _ => format!("int count = in.count({cost});"),
        },
        format!("{} items = new {}<>(in.{capacity}(count));", source.boxed(shape), source.library(class)),
    ];
    lines.extend(keys.map(|shape| format!("var keys = in.keys({shape});")));
    let exception = source.library("tuplewire.core.CodecException");
    let attempt = format!("try {{\n{}}} catch ({exception} e) {{\n  throw e.within(index);\n}}", indented(each));
    lines.extend([block("for (int index = 0; index < count; index++)", [attempt]), "return items;".to_owned()]);
    lines
}

fn write(methods: &mut Methods<'_>, shape: &Shape, cost: &str, keys: Option<&str>) -> Vec<String> {
    let parts = shape.children();
    let (all, first) =
        if let Shape::Map(..) = shape { ("value.entrySet()", "item.getKey()") } else { ("value", "item") };
    let mut each = Vec::from_iter(keys.map(|_| "int start = out.position();".to_owned()));
    each.push(methods.write(parts[0], first));
    each.extend(keys.map(|_| block("if (!keys.add(start))", ["throw out.repeatedKey();"])));
    each.extend(parts.get(1).map(|value| methods.write(value, "item.getValue()")));
    each.push("index++;".to_owned());

    let mut lines = vec![match shape {
        Shape::Array(_, length) => format!("int count = out.array(value.size(), {length}, {cost});"),
        _ => format!("int count = out.count(value.size(), {cost});"),
    }];
    lines.extend(keys.map(|shape| format!("var keys = out.keys({shape});")));
    let each = indented([block(&format!("for (var item : {all})"), each)]);
    let exception = methods.source.library("java.lang.RuntimeException");
    lines.push("int index = 0;".to_owned());
    lines.push(format!("try {{\n{each}}} catch ({exception} e) {{\n  throw out.failure(e).within(index);\n}}"));
    lines.push("out.counted(count, index);".to_owned());
    lines
}
