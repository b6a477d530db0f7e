//! Which definitions are versions of one type, and which of their members are the same field or variant.
//!
//! Members are matched in two passes: first by their own name or first identity, and then the rest by aliases or
//! further identities. Each of the writer's members is taken at most once.

use std::collections::HashMap;

use super::{Body, Definition, Field, Variant};
use crate::names::{arguments, head, is_name_char, words};

/// Whether two definitions are versions of one type: by name, or by either one's alias.
pub fn is_same_type(a: &Definition, b: &Definition) -> bool {
    let name_a = head(a.subject());
    let name_b = head(b.subject());
    let has_alias = |definition: &Definition, name: &str| definition.aliases.iter().any(|alias| alias == name);
    (name_a == name_b || has_alias(a, name_b) || has_alias(b, name_a)) && has_same_markers(a, b)
}

/// A type argument that fields hold is judged there. Any other only tells types apart, as in `Id<User>` or `Money<2>`.
fn has_same_markers(a: &Definition, b: &Definition) -> bool {
    let holds = |definition: &Definition, argument: &str| {
        let shapes: Vec<_> = definition.body().fields().map(|(_, field)| field.shape.to_string()).collect();
        shapes.iter().any(|shape| words(argument).all(|wanted| words(shape).any(|word| word == wanted)))
    };
    let mut pairs = arguments(&a.name).zip(arguments(&b.name));
    a.opaque().or(b.opaque()).is_some()
        || pairs.all(|(ours, theirs)| is_same_argument((a, ours), (b, theirs)) || (holds(a, ours) && holds(b, theirs)))
}

/// Whether two type arguments differ in nothing but the Rust names of types that have one codec name.
pub(crate) fn is_same_argument((a, ours): (&Definition, &str), (b, theirs): (&Definition, &str)) -> bool {
    let names = |definition: &Definition, word: &str| {
        definition.markers.get(word).cloned().unwrap_or_else(|| vec![word.to_owned()])
    };
    let is_same_word = |(ours, theirs): (&str, &str)| {
        let their_names = names(b, theirs);
        ours == theirs || names(a, ours).iter().any(|name| their_names.contains(name))
    };
    let punctuation = |text: &str| text.replace(is_name_char, "");
    ours == theirs || (punctuation(ours) == punctuation(theirs) && words(ours).zip(words(theirs)).all(is_same_word))
}

/// A field or a variant.
pub(crate) trait Member {
    fn name(&self) -> &str;

    fn aliases(&self) -> &[String];

    fn identities(&self) -> &[String];

    fn set_identities(&mut self, identities: Vec<String>);

    /// What it is called in every version, as far as that is known.
    fn identity(&self) -> &str {
        self.identities().first().map_or(self.name(), String::as_str)
    }
}

macro_rules! members {
    ($($member:ty),*) => {$(
        impl Member for $member {
            fn name(&self) -> &str {
                &self.name
            }

            fn aliases(&self) -> &[String] {
                &self.aliases
            }

            fn identities(&self) -> &[String] {
                &self.identities
            }

            fn set_identities(&mut self, identities: Vec<String>) {
                self.identities = identities;
            }
        }
    )*};
}
members!(Field, Variant);

/// For each of the reader's members, the position of the writer's member that it is.
///
/// Identities decide if a lock file has given them to both sides, and else names and aliases do. The first identity
/// wins over further ones, as a name does over an alias.
pub(crate) fn match_members<'m, M: Member>(writer: &'m [M], reader: &'m [M]) -> Vec<Option<usize>> {
    let has_history = writer.iter().chain(reader).all(|member| !member.identities().is_empty());
    let labels = |member: &'m M| match member.identities() {
        [first, further @ ..] if has_history => (first.as_str(), further),
        _ => (member.name(), member.aliases()),
    };
    let mut by_first = HashMap::new();
    let mut by_further = HashMap::new();
    for (position, member) in writer.iter().enumerate() {
        let (first, further) = labels(member);
        by_first.insert(first, position);
        by_further.extend(further.iter().map(|label| (label.as_str(), position)));
    }
    let mut taken = vec![false; writer.len()];
    let mut take = |position: &&usize| !std::mem::replace(&mut taken[**position], true);
    let mut sources: Vec<_> =
        reader.iter().map(|member| by_first.get(labels(member).0).filter(&mut take).copied()).collect();
    for (member, source) in reader.iter().zip(&mut sources).filter(|(_, source)| source.is_none()) {
        let (first, further) = labels(member);
        let mut candidates = further.iter().filter_map(|label| by_first.get(&**label)).chain(by_further.get(first));
        *source = candidates.find(&mut take).copied();
    }
    sources
}

/// Each field of `reader` that is in a struct or in a variant that `writer` has: its variant, the writer's field that
/// it is, and the field itself.
pub(crate) fn match_fields<'d>(
    writer: &'d Definition,
    reader: &'d Definition,
) -> Vec<(Option<&'d Variant>, Option<&'d Field>, &'d Field)> {
    let lists = match (writer.body(), reader.body()) {
        (Body::Struct(old), Body::Struct(new)) => vec![(None, old, new)],
        (Body::Enum(old), Body::Enum(new)) => {
            let sources = new.iter().zip(match_members(old, new));
            sources
                .filter_map(|(variant, source)| Some((Some(variant), &old[source?].fields, &variant.fields)))
                .collect()
        }
        _ => Vec::new(),
    };
    let mut matched = Vec::new();
    for (variant, old, new) in lists {
        let sources = match_members(old, new).into_iter().map(|source| source.map(|position| &old[position]));
        matched.extend(sources.zip(new).map(|(source, field)| (variant, source, field)));
    }
    matched
}
