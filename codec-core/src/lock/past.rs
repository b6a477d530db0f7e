//! Gives each field and variant an identity, which it keeps through all versions of its type.
//!
//! An identity is the first name that a member had, with `#2`, `#3` and so on if that name was used before. A member of
//! a new version takes its identity by the first of these that applies:
//!
//! 1. The last version has a member of its name.
//! 2. The last version has a member that one of its aliases names, or one that has its name as an alias.
//! 3. One of its aliases names a member that was removed earlier.
//! 4. It has the name of a member that was removed earlier. That is reported, and [`Returning`] decides.
//! 5. It is new.
//!
//! An alias that names yet another former member adds that member's identity behind its own.
//!
//! After a merge, the last versions of both branches together are the last version.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use crate::schema::{Body, Definition, Member};

/// What to make of a member that has the name of one that was removed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Returning {
    /// It is that member again, and gets its data.
    Same,
    /// It is another.
    New,
}

/// A member that has the name of a former one, and is not known to be that one.
pub(crate) struct Returned {
    /// Such as `.age`, `::Circle` or `::Circle.radius`.
    pub step: String,
    pub name: String,
    /// Whether the former one was not removed: merged branches have two names for it, and another member has the other.
    pub is_taken: bool,
}

/// The members that the versions of one type have had.
#[derive(Clone, Default)]
pub(crate) struct Past {
    fields: Members,
    variants: Members,
    /// By the identity of the variant.
    variant_fields: HashMap<String, Members>,
    /// Counts the versions. Those that are recorded together count as one.
    generation: usize,
}

impl Past {
    /// Adds a version that has identities. The oldest comes first.
    pub fn record(&mut self, definition: &Definition) {
        self.record_together([definition]);
    }

    /// Adds versions of which none follows another.
    pub fn record_together<'d>(&mut self, definitions: impl IntoIterator<Item = &'d Definition>) {
        self.generation += 1;
        for definition in definitions {
            match definition.body() {
                Body::Struct(fields) => self.fields.record(fields, self.generation),
                Body::Enum(variants) => {
                    self.variants.record(variants, self.generation);
                    for variant in variants {
                        let past = self.variant_fields.entry(variant.identity().to_owned()).or_default();
                        past.record(&variant.fields, self.generation);
                    }
                }
                Body::Opaque(_) => {}
            }
        }
    }

    /// Gives identities to the members of the next version.
    pub fn identify(&self, definition: &mut Definition, returning: Returning) -> Vec<Returned> {
        match definition.body_mut() {
            Body::Struct(fields) => self.fields.identify(fields, ".", returning),
            Body::Enum(variants) => {
                let mut returned = self.variants.identify(variants, "::", returning);
                let none = Members::default();
                for variant in variants {
                    let past = self.variant_fields.get(variant.identity()).unwrap_or(&none);
                    returned.extend(past.identify(&mut variant.fields, &format!("::{}.", variant.name), returning));
                }
                returned
            }
            Body::Opaque(_) => Vec::new(),
        }
    }

    /// About how many names it holds.
    pub fn size(&self) -> usize {
        let all = [&self.fields, &self.variants].into_iter().chain(self.variant_fields.values());
        all.map(|members| 1 + members.names_of_identities.len()).sum()
    }
}

#[derive(Clone, Default)]
struct Members {
    last_generation: usize,
    /// The identities of the last version's members, by name. After a merge, a name has those of each branch.
    last_names: HashMap<String, Vec<Vec<String>>>,
    /// The identities of the last version's members, by alias.
    last_aliases: HashMap<String, Arc<Vec<String>>>,
    /// The identities of the newest member of each name.
    newest: HashMap<String, Vec<String>>,
    names_of_identities: HashSet<(String, String)>,
    /// Each with the generation that first had it.
    identities: HashMap<String, usize>,
}

impl Members {
    fn record(&mut self, members: &[impl Member], generation: usize) {
        if std::mem::replace(&mut self.last_generation, generation) != generation {
            self.last_names = HashMap::new();
            self.last_aliases = HashMap::new();
        }
        for member in members {
            let name = member.name();
            let identities = member.identities();
            self.last_names.entry(name.to_owned()).or_default().push(identities.to_vec());
            self.newest.insert(name.to_owned(), identities.to_vec());
            self.names_of_identities.insert((member.identity().to_owned(), name.to_owned()));
            for identity in identities {
                self.identities.entry(identity.clone()).or_insert(generation);
            }
            let shared = Arc::new(identities.to_vec());
            for alias in member.aliases() {
                self.last_aliases.insert(alias.clone(), shared.clone());
            }
        }
    }

    /// The identities of the last version's member that has this alias.
    fn last_with_alias(&self, alias: &str) -> Option<&Vec<String>> {
        self.last_aliases.get(alias).map(Arc::as_ref)
    }

    /// The identities of the last version's members of this name. A branch that gave it to a new member comes first.
    fn last_with_name(&self, name: &str) -> Vec<&Vec<String>> {
        let mut found: Vec<_> = self.last_names.get(name).into_iter().flatten().collect();
        found.sort_by_key(|it| Reverse((it.first().and_then(|first| self.identities.get(first)), it.len())));
        found
    }

    fn identify<M: Member>(&self, members: &mut [M], prefix: &str, returning: Returning) -> Vec<Returned> {
        let mut taken = Taken::default();
        let mut found: Vec<_> = members.iter().map(|it| taken.claim(self.last_with_name(it.name()))).collect();
        for (member, found) in members.iter().zip(&mut found).filter(|(_, found)| found.is_empty()) {
            let renamed = member.aliases().iter().flat_map(|alias| self.last_with_name(alias));
            *found = taken.claim(renamed.chain(self.last_with_alias(member.name())));
        }
        for (member, found) in members.iter().zip(&mut found) {
            for alias in member.aliases() {
                if !self.explains(found, alias) {
                    found.extend(taken.claim(self.newest.get(alias)));
                }
            }
        }
        let mut returned = Vec::new();
        for (member, mut found) in members.iter_mut().zip(found) {
            let name = member.name();
            if found.is_empty() {
                let former = taken.claim(self.newest.get(name));
                let is_taken = self.last_names.contains_key(name);
                if is_taken || !former.is_empty() {
                    returned.push(Returned { step: format!("{prefix}{name}"), name: name.to_owned(), is_taken });
                }
                found =
                    if returning == Returning::Same && !former.is_empty() { former } else { vec![self.unused(name)] };
            }
            member.set_identities(found);
        }
        returned
    }

    /// Whether the member with these identities is already known to have had this name.
    fn explains(&self, identities: &[String], alias: &str) -> bool {
        identities.iter().any(|identity| {
            self.names_of_identities.contains(&(identity.clone(), alias.to_owned()))
                || self.last_with_alias(alias).is_some_and(|last| last.first() == Some(identity))
        })
    }

    fn unused(&self, name: &str) -> String {
        let numbered = (2..).map(|number| format!("{name}#{number}"));
        let mut candidates = std::iter::once(name.to_owned()).chain(numbered);
        candidates.find(|identity| !self.identities.contains_key(identity)).expect("the numbers never end")
    }
}

/// The identities that members of the new version have.
#[derive(Default)]
struct Taken(HashSet<String>);

impl Taken {
    /// Takes the identities of the first candidate that no member continues yet. Empty if there is none.
    fn claim<'a>(&mut self, candidates: impl IntoIterator<Item = &'a Vec<String>>) -> Vec<String> {
        let is_free = |identities: &&Vec<String>| identities.first().is_some_and(|first| !self.0.contains(first));
        let chosen = candidates.into_iter().find(is_free);
        chosen.into_iter().flatten().filter(|identity| self.0.insert((*identity).clone())).cloned().collect()
    }
}
