//! The classes of the package, and their names.

use std::collections::{BTreeMap, HashMap, HashSet};

use tuplewire_core::internal::{Body, Definition, Field, Schema, Shape, Variant};

use super::Options;
use super::builtins::{Native, native};
use crate::names::{Alphabet, Scope, camel_name, class_name, class_names, constant_name, field_names, words};
use crate::{Property, Selection};

pub(super) const KEYWORDS: &str = "_ abstract assert boolean break byte case catch char class const continue default do \
    double else enum extends false final finally float for goto if implements import instanceof int interface long native new \
    null package private protected public return short static strictfp super switch synchronized this throw throws transient \
    true try void volatile while";

/// What a record's component may not be called, since the record has a method of that name.
const METHODS: &str = "clone codec encode equals finalize getClass hashCode notify notifyAll toString wait";

/// No file on Windows has one of these names.
const DEVICES: &str =
    "AUX COM1 COM2 COM3 COM4 COM5 COM6 COM7 COM8 COM9 CON LPT1 LPT2 LPT3 LPT4 LPT5 LPT6 LPT7 LPT8 LPT9 NUL PRN";

pub(super) const INDEX: &str = "CodecLock";

/// A constructor has so many words of parameters, where a `long` or a `double` takes two.
const MAX_PARAMETER_WORDS: usize = 254;

/// With more, a method would pass the 64 KiB that it may have.
const MAX_VARIANTS: usize = 2000;

pub(super) struct Package<'s> {
    pub name: &'s str,
    pub selection: &'s Selection,
    pub takes_bytes: Property,
    pub has_spellings: Property,
    natives: HashMap<&'s str, Native>,
    classes: HashMap<&'s str, String>,
    codecs: HashMap<&'s str, String>,
    /// By the number of their items.
    pub tuples: BTreeMap<usize, String>,
    /// The name of every class above.
    pub all: HashSet<String>,
}

impl<'s> Package<'s> {
    pub fn new(selection: &'s Selection, options: Options<'s>) -> Result<Self, String> {
        let schema = &selection.schema;
        let natives: HashMap<_, _> = (schema.definitions())
            .filter_map(|it| Some((it.name.as_str(), native(schema, it, options.exact_times)?)))
            .collect();
        let (declared, shapes) = reached(schema, &natives);
        for definition in declared.iter() {
            check_size(definition)?;
        }
        for shape in shapes.iter() {
            check_length(shape)?;
        }

        let own_root = options.package.split('.').take(1).filter(|root| !root.starts_with(char::is_lowercase));
        let mut scope = Scope::ignoring_case(words(DEVICES).chain([INDEX]).chain(own_root));
        let classes = class_names(declared.iter().copied(), Alphabet::Ascii, &mut scope);
        let codecs: HashMap<_, _> =
            declared.iter().map(|it| (it.name.as_str(), scope.claim(format!("{}Codec", classes[&*it.name])))).collect();
        let mut tuples = BTreeMap::new();
        for shape in shapes {
            if let Shape::Tuple(items) = shape
                && !items.is_empty()
            {
                tuples.entry(items.len()).or_insert_with(|| scope.claim(format!("Tuple{}", items.len())));
            }
        }
        let all = classes.values().chain(codecs.values()).chain(tuples.values()).cloned().collect();
        let takes_bytes = Property::takes_bytes(schema);
        let has_spellings = Property::has_spellings(schema);
        Ok(Self { name: options.package, selection, takes_bytes, has_spellings, natives, classes, codecs, tuples, all })
    }

    pub fn schema(&self) -> &'s Schema {
        &self.selection.schema
    }

    /// The types that get a class.
    pub fn declared(&self) -> impl Iterator<Item = &'s Definition> {
        self.schema().definitions().map(|it| &**it).filter(|it| self.classes.contains_key(&*it.name))
    }

    pub fn native(&self, name: &str) -> Option<Native> {
        self.natives.get(name).copied()
    }

    pub fn class(&self, name: &str) -> &str {
        &self.classes[name]
    }

    pub fn codec(&self, name: &str) -> &str {
        &self.codecs[name]
    }

    /// The constants of an enum, or the records in a sealed interface.
    pub fn variants(&self, definition: &Definition, variants: &[Variant]) -> Vec<String> {
        if is_plain_enum(variants) {
            let mut scope = Scope::new(["CODEC", INDEX, self.class(&definition.name)]);
            return variants.iter().map(|variant| scope.claim(constant_name(&variant.name))).collect();
        }
        let own_root = self.name.split('.').take(1).filter(|root| !root.starts_with(char::is_lowercase));
        let mut scope = Scope::ignoring_case([INDEX, self.class(&definition.name)].into_iter().chain(own_root));
        variants.iter().map(|variant| scope.claim(class_name(&variant.name, Alphabet::Ascii, true))).collect()
    }
}

pub(super) fn is_plain_enum(variants: &[Variant]) -> bool {
    variants.iter().all(|variant| variant.fields.is_empty())
}

pub(super) fn components(fields: &[Field]) -> Vec<String> {
    let mut scope = Scope::new(words(KEYWORDS).chain(words(METHODS)));
    field_names(fields).map(|name| scope.claim(camel_name(&name))).collect()
}

/// The types that need a class, in the order of their names, and every shape in them. What only a built-in type or a
/// hand-written codec holds needs none.
fn reached<'s>(schema: &'s Schema, natives: &HashMap<&str, Native>) -> (Vec<&'s Definition>, Vec<&'s Shape>) {
    let mut declared = BTreeMap::new();
    let mut shapes = Vec::new();
    let mut open = schema.root.children();
    while let Some(shape) = open.pop() {
        shapes.push(shape);
        open.extend(shape.children());
        if let Shape::Named(name) = shape
            && !natives.contains_key(&**name)
            && let definition = &**schema.definition(name)
            && declared.insert(name, definition).is_none()
            && definition.opaque().is_none()
        {
            open.extend(definition.body().fields().map(|(_, field)| &field.shape));
        }
    }
    (declared.into_values().collect(), shapes)
}

fn check_size(definition: &Definition) -> Result<(), String> {
    let words = |fields: &[Field]| fields.iter().map(|field| parameter_words(&field.shape)).sum::<usize>();
    let (most_words, variants) = match definition.body() {
        Body::Struct(fields) => (words(fields), 0),
        Body::Enum(variants) => (variants.iter().map(|it| words(&it.fields)).max().unwrap_or(0), variants.len()),
        Body::Opaque(_) => (0, 0),
    };
    let why = match (most_words > MAX_PARAMETER_WORDS, variants > MAX_VARIANTS) {
        (true, _) => {
            format!("a record has at most {MAX_PARAMETER_WORDS} fields, where a `long` or `double` counts twice")
        }
        (_, true) => format!("an enum has at most {MAX_VARIANTS} variants"),
        _ => return Ok(()),
    };
    Err(format!("Java cannot declare `{}`: {why}; split it, or choose the other types with `--type`", definition.name))
}

fn check_length(shape: &Shape) -> Result<(), String> {
    match shape {
        Shape::Array(_, length) if i32::try_from(*length).is_err() => {
            Err(format!("no Java list is as long as `{shape}`"))
        }
        Shape::Tuple(items) if items.len() > MAX_PARAMETER_WORDS => {
            Err(format!("no Java record is as long as `{shape}`"))
        }
        _ => Ok(()),
    }
}

fn parameter_words(shape: &Shape) -> usize {
    if matches!(primitive(shape), Some(("long" | "double", _))) { 2 } else { 1 }
}

/// The primitive type that holds every value of a shape, and its box.
pub(super) fn primitive(shape: &Shape) -> Option<(&'static str, &'static str)> {
    Some(match shape {
        Shape::Bool => ("boolean", "java.lang.Boolean"),
        Shape::F32 => ("float", "java.lang.Float"),
        Shape::F64 => ("double", "java.lang.Double"),
        Shape::Int(int) | Shape::Fixed(int) | Shape::NonZero(int) => match (int.signed, int.bits) {
            (true, 8) => ("byte", "java.lang.Byte"),
            (true, 16) => ("short", "java.lang.Short"),
            (true, 32) | (false, 8 | 16) => ("int", "java.lang.Integer"),
            (true, 64) | (false, 32) => ("long", "java.lang.Long"),
            _ => return None,
        },
        _ => return None,
    })
}
