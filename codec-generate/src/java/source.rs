//! One Java file: its imports, its indentation, and text that must stay text in it.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashSet};
use std::fmt::Write;

use tuplewire_core::internal::Shape;

use super::package::{Package, primitive};
use crate::MARK;

pub(super) struct Source<'p> {
    pub package: &'p Package<'p>,
    /// The classes inside this file's, which hide all others of their names.
    nested: HashSet<String>,
    imports: RefCell<BTreeSet<&'static str>>,
}

impl<'p> Source<'p> {
    pub fn new(package: &'p Package<'p>, nested: &[String]) -> Self {
        Self { package, nested: nested.iter().cloned().collect(), imports: RefCell::default() }
    }

    /// What this file calls a class of the JDK or the library.
    pub fn library(&self, class: &'static str) -> &'static str {
        let simple = class.rsplit('.').next().unwrap_or(class);
        if self.package.all.contains(simple) || self.nested.contains(simple) {
            return class;
        }
        if !class.starts_with("java.lang.") {
            self.imports.borrow_mut().insert(class);
        }
        simple
    }

    /// What this file calls a class of the package.
    pub fn own(&self, class: &str) -> String {
        if self.nested.contains(class) { format!("{}.{class}", self.package.name) } else { class.to_owned() }
    }

    pub fn type_of(&self, shape: &Shape) -> String {
        primitive(shape).map_or_else(|| self.boxed(shape), |(primitive, _)| primitive.to_owned())
    }

    pub fn boxed(&self, shape: &Shape) -> String {
        let class = match shape {
            _ if let Some((_, boxed)) = primitive(shape) => boxed,
            _ if is_bytes(shape) => "tuplewire.core.Bytes",
            Shape::Int(int) | Shape::Fixed(int) | Shape::NonZero(int) if int.bits == 64 => "tuplewire.core.U64",
            Shape::Int(_) | Shape::Fixed(_) | Shape::NonZero(_) => "java.math.BigInteger",
            Shape::Option(_) => return self.generic(self.library("java.util.Optional"), shape),
            Shape::Seq(_) | Shape::Array(..) => return self.generic(self.library("java.util.List"), shape),
            Shape::Set(_) => return self.generic(self.library("java.util.Set"), shape),
            Shape::Map(..) => return self.generic(self.library("java.util.Map"), shape),
            Shape::Tuple(items) if items.is_empty() => "tuplewire.core.Unit",
            Shape::Tuple(items) => return self.generic(&self.own(&self.package.tuples[&items.len()]), shape),
            Shape::Named(name) => match self.package.native(name) {
                Some(native) => native.class,
                None => return self.own(self.package.class(name)),
            },
            _ => "java.lang.String",
        };
        self.library(class).to_owned()
    }

    fn generic(&self, class: &str, shape: &Shape) -> String {
        let arguments: Vec<_> = shape.children().into_iter().map(|child| self.boxed(child)).collect();
        format!("{class}<{}>", arguments.join(", "))
    }

    /// The whole file. It is ASCII, since Java 17 reads source in the machine's encoding.
    pub fn finish(&self, body: &str) -> String {
        let imports: String = self.imports.borrow().iter().map(|class| format!("import {class};\n")).collect();
        let gap = if imports.is_empty() { "" } else { "\n" };
        let text = format!("// {MARK}\npackage {};\n\n{imports}{gap}{body}\n", self.package.name);
        let mut ascii = String::new();
        for unit in text.encode_utf16() {
            match u8::try_from(unit).ok().filter(u8::is_ascii) {
                Some(byte) => ascii.push(byte.into()),
                None => _ = write!(ascii, "\\u{unit:04x}"),
            }
        }
        ascii
    }
}

pub(super) fn is_bytes(shape: &Shape) -> bool {
    matches!(shape, Shape::Seq(item) | Shape::Array(item, _) if **item == Shape::BYTE)
}

/// `head {`, the indented lines, and `}`.
pub(super) fn block(head: &str, lines: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    format!("{head} {{\n{}}}", indented(lines))
}

/// A block whose members have empty lines between them.
pub(super) fn class(head: &str, members: &[String]) -> String {
    block(head, [members.join("\n\n")])
}

pub(super) fn indented(lines: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let mut text = String::new();
    for part in lines {
        for line in part.as_ref().lines() {
            let _ = writeln!(text, "{}{line}", if line.is_empty() { "" } else { "  " });
        }
    }
    text
}

/// `head(a, b)`, with a line for each item if they are long.
pub(super) fn call(head: &str, items: &[String]) -> String {
    match format!("{head}({})", items.join(", ")) {
        line if line.len() <= 90 || items.is_empty() => line,
        _ => format!("{head}(\n    {})", items.join(",\n    ")),
    }
}

/// The inside of a string literal. A backslash is in octal, since `\u` would be read before the literal is.
pub(super) fn escaped(text: &str) -> String {
    text.replace('\\', "\\134").replace('"', "\\\"")
}

pub(super) fn literal(text: &str) -> String {
    format!("\"{}\"", escaped(text))
}

/// Code in a Javadoc comment.
pub(super) fn code(text: &str) -> String {
    if text.chars().all(is_harmless) {
        return format!("{{@code {text}}}");
    }
    let spell =
        |c: char| if is_harmless(c) && !"<>".contains(c) { c.to_string() } else { format!("&#{};", u32::from(c)) };
    format!("<code>{}</code>", text.chars().map(spell).collect::<String>())
}

fn is_harmless(c: char) -> bool {
    c.is_ascii_alphanumeric() || "_.,;:<>()[]#- ".contains(c)
}
