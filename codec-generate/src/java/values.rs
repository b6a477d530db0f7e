//! The expression that reads a shape, and the statement that writes it.

use std::collections::BTreeMap;

use tuplewire_core::internal::{Field, Shape};

use super::collections;
use super::package::{KEYWORDS, components};
use super::source::{Source, block, call, indented, is_bytes, literal};
use crate::names::{Alphabet, Scope, class_name, words};

/// The variables of a method that reads fields, and the packages that a variable would hide.
const VARIABLES: &str = "e in java step tuplewire";

/// Writes the methods of one class.
pub(super) struct Methods<'p> {
    pub source: Source<'p>,
    /// For each shape that has methods of its own: what follows `read` and `write` in their names.
    helpers: BTreeMap<Shape, String>,
    names: Scope,
    pub members: Vec<String>,
}

/// The fields of a struct, a variant or a tuple.
pub(super) struct Fields<'a> {
    pub fields: &'a [Field],
    /// What comes before a field's step in a path.
    pub prefix: &'a str,
    /// The method of `Valid` that must accept the fields.
    pub check: Option<&'a str>,
}

impl<'p> Methods<'p> {
    pub fn new(source: Source<'p>) -> Self {
        Self { source, helpers: BTreeMap::new(), names: Scope::new([""]), members: Vec::new() }
    }

    /// A free ending for a pair of methods.
    pub fn claim(&mut self, name: String) -> String {
        self.names.claim(name)
    }

    /// Adds the methods `readNAME` and `writeNAME`.
    pub fn add_pair(&mut self, access: &str, name: &str, class: &str, read: &[String], write: &[String]) {
        let input = self.source.library("tuplewire.generated.Input");
        let output = self.source.library("tuplewire.generated.Output");
        self.members.push(block(&format!("{access}static {class} read{name}({input} in)"), read));
        self.members.push(block(&format!("{access}static void write{name}({output} out, {class} value)"), write));
    }

    pub fn read(&mut self, shape: &Shape) -> String {
        match shape {
            Shape::NonZero(int) => format!("{}.nonZero(in.{int}())", self.valid()),
            Shape::Array(_, length) if is_bytes(shape) => format!("in.bytes({length})"),
            _ if let Some(method) = method(shape) => format!("in.{method}()"),
            Shape::Option(item) if !matches!(**item, Shape::Option(_)) => self.read_option(item),
            Shape::Named(name) => match self.source.package.native(name) {
                Some(native) => format!("{}.read{}(in)", self.source.library(native.helper), native.name),
                None => format!("{}.read(in)", self.source.package.codec(name)),
            },
            _ => format!("read{}(in)", self.helper(shape)),
        }
    }

    pub fn write(&mut self, shape: &Shape, value: &str) -> String {
        match shape {
            Shape::NonZero(int) => format!("out.{int}({}.nonZero({value}));", self.valid()),
            Shape::Array(_, length) if is_bytes(shape) => format!("out.bytes({value}, {length});"),
            _ if let Some(method) = method(shape) => format!("out.{method}({value});"),
            Shape::Option(item) if !matches!(**item, Shape::Option(_)) => self.write_option(item, value),
            Shape::Named(name) => match self.source.package.native(name) {
                Some(native) => format!("{}.write{}(out, {value});", self.source.library(native.helper), native.name),
                None => format!("{}.write(out, {value});", self.source.package.codec(name)),
            },
            _ => format!("write{}(out, {value});", self.helper(shape)),
        }
    }

    fn valid(&self) -> &'static str {
        self.source.library("tuplewire.generated.Valid")
    }

    fn read_option(&mut self, item: &Shape) -> String {
        let optional = self.source.library("java.util.Optional");
        format!("in.isSome() ? {optional}.of({}) : {optional}.empty()", self.read(item))
    }

    fn write_option(&mut self, item: &Shape, value: &str) -> String {
        block(&format!("if (out.isSome({value}))"), [self.write(item, &format!("{value}.get()"))])
    }

    fn helper(&mut self, shape: &Shape) -> String {
        if let Some(name) = self.helpers.get(shape) {
            return name.clone();
        }
        let name = self.claim(class_name(&shape.to_string(), Alphabet::Ascii, false));
        self.helpers.insert(shape.clone(), name.clone());
        let (read, write) = match shape {
            Shape::Option(item) => {
                (vec![format!("return {};", self.read_option(item))], vec![self.write_option(item, "value")])
            }
            Shape::Tuple(items) => self.tuple(items),
            _ => collections::bodies(self, shape),
        };
        self.add_pair("private ", &name, &self.source.boxed(shape), &read, &write);
        name
    }

    fn tuple(&mut self, items: &[Shape]) -> (Vec<String>, Vec<String>) {
        let fields: Vec<_> =
            items.iter().enumerate().map(|(index, item)| Field::new(&index.to_string(), item.clone())).collect();
        let fields = Fields { fields: &fields, prefix: "", check: None };
        let class = format!("{}<>", self.source.package.tuples[&items.len()]);
        (self.read_fields(&fields, &class, &[]), self.write_fields(&fields))
    }

    /// Statements that read the fields, run `last`, and return an instance of `class`.
    pub fn read_fields(
        &mut self,
        &Fields { fields, prefix, check }: &Fields<'_>,
        class: &str,
        last: &[String],
    ) -> Vec<String> {
        let mut scope = Scope::new(words(KEYWORDS).chain(words(VARIABLES)));
        let names: Vec<_> = components(fields).into_iter().map(|name| scope.claim(name)).collect();
        let mut steps = Vec::new();
        for (field, name) in fields.iter().zip(&names) {
            let statement = format!("{} {name} = {};", self.source.type_of(&field.shape), self.read(&field.shape));
            steps.push((format!("{prefix}.{}", field.name), statement));
        }
        steps.extend(
            check.map(|check| (String::new(), format!("{};", call(&format!("{}.{check}", self.valid()), &names)))),
        );
        let end = [last, &[format!("{};", call(&format!("return new {class}"), &names))]].concat();
        let catch =
            format!("catch ({} e) {{\n  throw e.within(step);", self.source.library("tuplewire.core.CodecException"));
        [vec![format!("in.record({});", fields.len())], stepwise(steps, end, &catch)].concat()
    }

    /// Statements that write the fields of `value`.
    pub fn write_fields(&mut self, &Fields { fields, prefix, check }: &Fields<'_>) -> Vec<String> {
        let values: Vec<_> = components(fields).iter().map(|name| format!("value.{name}()")).collect();
        let mut steps = Vec::new();
        for (field, value) in fields.iter().zip(&values) {
            steps.push((format!("{prefix}.{}", field.name), self.write(&field.shape, value)));
        }
        steps.extend(
            check.map(|check| (String::new(), format!("{};", call(&format!("{}.{check}", self.valid()), &values)))),
        );
        let catch = format!(
            "catch ({} e) {{\n  throw out.failure(e).within(step);",
            self.source.library("java.lang.RuntimeException")
        );
        [vec![format!("out.record(value, {});", fields.len())], stepwise(steps, Vec::new(), &catch)].concat()
    }
}

/// Runs the statements with `step` naming the field that each is about, for the path of an error.
fn stepwise(steps: Vec<(String, String)>, end: Vec<String>, catch: &str) -> Vec<String> {
    let Some((first, _)) = steps.first() else { return end };
    let declaration = format!("var step = {};", literal(first));
    let mut lines = Vec::new();
    for (position, (step, statement)) in steps.into_iter().enumerate() {
        if position > 0 {
            lines.push(format!("step = {};", literal(&step)));
        }
        lines.push(statement);
    }
    vec![declaration, format!("try {{\n{}}} {catch}\n}}", indented(lines.iter().chain(&end)))]
}

/// The method of `Input` and `Output` for a shape that has one.
fn method(shape: &Shape) -> Option<String> {
    Some(match shape {
        Shape::Bool | Shape::Int(_) | Shape::F32 | Shape::F64 => shape.to_string(),
        Shape::Fixed(int) if int.bits == 8 => int.to_string(),
        Shape::Fixed(int) => format!("fixed{}", int.to_string().to_uppercase()),
        Shape::Char => "character".to_owned(),
        Shape::Text => "text".to_owned(),
        Shape::Seq(_) if is_bytes(shape) => "bytes".to_owned(),
        Shape::Tuple(items) if items.is_empty() => "unit".to_owned(),
        _ => return None,
    })
}
