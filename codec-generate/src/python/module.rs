//! The names in the module: its classes, their fields, and what it imports.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use tuplewire_core::internal::{Body, Definition, Field, Schema, Shape};

use super::forms::{Forms, Style, is_native};
use crate::Selection;
use crate::names::{Alphabet, Scope, class_name, class_names, field_names, snake_name, words};

const KEYWORDS: &str = "False None True and as assert async await break class continue def del elif else except finally for \
    from global if import in is lambda nonlocal not or pass raise return try while with yield";

/// What a class has already.
const ATTRIBUTES: &str = "decode encode mro";

pub(super) struct Module<'s> {
    pub schema: &'s Schema,
    pub forms: Forms,
    /// The types that get a class, in the order of their names.
    pub declared: Vec<&'s Definition>,
    /// For each type: its class, and then those of its variants.
    classes: HashMap<&'s str, Vec<String>>,
    class_names: HashSet<String>,
    /// Every class and every field. Inside its class, a field hides what has its name.
    taken: HashSet<String>,
    /// For each module, the parts of its `import` line.
    imports: RefCell<BTreeMap<&'static str, BTreeSet<String>>>,
}

impl<'s> Module<'s> {
    pub fn new(selection: &'s Selection) -> Self {
        let schema = &selection.schema;
        let declared = reached(schema);
        let mut scope = Scope::new(words(KEYWORDS).chain(["SCHEMAS"]));
        let mut classes: HashMap<_, _> = class_names(declared.iter().copied(), Alphabet::Wide, &mut scope)
            .into_iter()
            .map(|(name, class)| (name, vec![class]))
            .collect();
        for definition in &declared {
            if let (Body::Enum(variants), Some(own)) = (definition.body(), classes.get_mut(&*definition.name))
                && variants.iter().any(|variant| !variant.fields.is_empty())
            {
                let base = own[0].clone();
                own.extend(
                    variants
                        .iter()
                        .map(|it| scope.claim(format!("{base}{}", class_name(&it.name, Alphabet::Wide, true)))),
                );
            }
        }
        let class_names: HashSet<_> = classes.values().flatten().cloned().collect();
        let forms = Forms::new(schema, Style::Classes);
        let taken = class_names.clone();
        let mut module = Self { schema, forms, declared, classes, class_names, taken, imports: RefCell::default() };
        let lists = module.declared.iter().flat_map(|definition| match definition.body() {
            Body::Struct(fields) => vec![&fields[..]],
            Body::Enum(variants) => variants.iter().map(|variant| &variant.fields[..]).collect(),
            Body::Opaque(_) => Vec::new(),
        });
        let fields: Vec<_> = lists.flat_map(|fields| module.fields(fields)).collect();
        module.taken.extend(fields);
        module
    }

    pub fn classes(&self, name: &str) -> &[String] {
        &self.classes[name]
    }

    pub fn fields(&self, fields: &[Field]) -> Vec<String> {
        let mut scope = Scope::new(words(KEYWORDS).chain(words(ATTRIBUTES)));
        let free = |name: String| loop {
            let claimed = scope.claim(name.clone());
            if !self.class_names.contains(&claimed) {
                break claimed;
            }
        };
        field_names(fields).map(|name| snake_name(&name)).map(free).collect()
    }

    /// What the module calls a name of another module, or of `builtins`.
    pub fn import(&self, from: &'static str, name: &str) -> String {
        let mut local = name.to_owned();
        while self.taken.contains(&local) {
            local = if local == name { format!("_{name}") } else { format!("{local}_") };
        }
        let part = if local == name { local.clone() } else { format!("{name} as {local}") };
        if from != "builtins" || local != name {
            self.imports.borrow_mut().entry(from).or_default().insert(part);
        }
        local
    }

    /// The standard library's, then tuplewire's.
    pub fn imports(&self) -> String {
        let imports = self.imports.borrow();
        let group = |is_ours: bool| -> String {
            let modules = imports.iter().filter(|(from, _)| from.starts_with("tuplewire") == is_ours);
            modules
                .map(|(from, names)| {
                    format!("from {from} import {}\n", Vec::from_iter(names.iter().cloned()).join(", "))
                })
                .collect()
        };
        [group(false), group(true)].join("\n").trim_start().to_owned()
    }
}

/// What only a built-in type or a hand-written codec holds needs no class.
fn reached(schema: &Schema) -> Vec<&Definition> {
    let mut declared = BTreeMap::new();
    let mut open = Shape::names(&schema.root);
    while let Some(name) = open.pop() {
        let definition = &**schema.definition(name);
        if !is_native(schema, definition)
            && declared.insert(name, definition).is_none()
            && definition.opaque().is_none()
        {
            open.extend(definition.uses().iter().map(String::as_str));
        }
    }
    declared.into_values().collect()
}
