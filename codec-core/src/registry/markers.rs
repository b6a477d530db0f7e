//! Finds the codec names of the type arguments that a definition's name has by their Rust names.
//!
//! In `Id<User>`, a `User` that no field holds needs no codec, so the name of the whole has its Rust name. That name is
//! part of the fingerprint and must stay. What is recorded beside it lets a renamed `User` still be known.

use std::collections::HashMap;

use super::linked::LinkedType;
use crate::codec::{Choices, Describer};
use crate::names::{head, is_name_char, words};
use crate::schema::Definition;

pub(super) fn record(definitions: &mut [Definition], choices: &Choices) {
    let path = |definition: &Definition| definition.binding.as_ref().map_or("", |binding| binding.rust_name);
    let known_as = |definition: &Definition| definition.known_as().map(str::to_owned).collect::<Vec<_>>();
    let mut names: HashMap<_, _> =
        definitions.iter().filter(|it| it.is_user_type).map(|it| (head(path(it)), Some(known_as(it)))).collect();
    for definition in definitions {
        // A field's codec is named after the field's type as a whole.
        let own_paths = usize::from(definition.is_user_type);
        for argument in paths(path(definition)).skip(own_paths) {
            let rust_name = argument.rsplit("::").next().unwrap_or(argument);
            if !words(&definition.name).skip(1).any(|word| word == rust_name) {
                continue;
            }
            let known = names.entry(argument).or_insert_with(|| linked_names(argument, choices));
            if let Some(known) = known.as_ref().filter(|known| **known != [rust_name]) {
                definition.markers.insert(rust_name.to_owned(), known.clone());
            }
        }
    }
}

/// The paths in the Rust name of a type.
pub(super) fn paths(rust_name: &str) -> impl Iterator<Item = &str> {
    rust_name.split(|c| !(is_name_char(c) || matches!(c, ':' | '{' | '}'))).filter(|path| !path.is_empty())
}

/// The name and the aliases of a derived type that is not in the registry.
fn linked_names(path: &str, choices: &Choices) -> Option<Vec<String>> {
    let linked = inventory::iter::<LinkedType>.into_iter().find(|linked| head((linked.root.rust_name)()) == path)?;
    let mut describer = Describer::new(choices);
    (linked.root.describe)(&mut describer);
    let definitions = describer.finish().0;
    let own =
        definitions.iter().find(|it| it.binding.as_ref().is_some_and(|binding| binding.rust == (linked.root.rust)()));
    Some(own.map_or_else(|| vec![linked.name.full().to_owned()], |own| own.known_as().map(str::to_owned).collect()))
}
