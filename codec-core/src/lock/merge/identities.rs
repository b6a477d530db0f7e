//! Gives the members in their file the identities that they have in ours. An identity means nothing outside its file.
//!
//! For each family, the members of a version that both files have are paired first, and then those of each side's
//! newest versions by name (`pairing`). The pairs form a dictionary, through which all their definitions are
//! translated.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::Arc;

use super::families::Families;
use super::pairing::{List, Pairs, identities_of, pairs};
use super::records::Records;
use crate::lock::{Lock, Version};
use crate::schema::{Body, Definition, Field, Member, Variant};

pub(super) fn translated(ours: &Lock, theirs: &Lock, families: &Families<'_>) -> Lock {
    let our_records = Records::new(ours);
    let their_records = Records::new(theirs);
    let mut our_families = by_family(ours, &our_records, &their_records, families);
    let dictionaries: HashMap<_, _> = by_family(theirs, &their_records, &our_records, families)
        .into_iter()
        .filter_map(|(family, theirs)| Some((family, Dictionary::new(&our_families.remove(&family)?, &theirs))))
        .collect();
    let mut done = HashMap::new();
    let mut translated = theirs.clone();
    translated.replace_definitions(|old| {
        let translate = || match dictionaries.get(&families.of(&old.name)) {
            Some(dictionary) => Arc::new(dictionary.translate(old)),
            None => old.clone(),
        };
        done.entry(Arc::as_ptr(old)).or_insert_with(translate).clone()
    });
    translated
}

/// One version in a family.
struct Entry<'a> {
    body: &'a Body,
    /// The other file's record of it.
    twin: Option<&'a Body>,
    /// Whether its members may be paired by their names.
    is_open: bool,
}

/// The versions of each family, newest first.
fn by_family<'a>(
    lock: &'a Lock,
    own: &Records<'a>,
    other: &Records<'a>,
    families: &Families<'_>,
) -> HashMap<Option<usize>, Vec<Entry<'a>>> {
    let mut versions: Vec<&Version> = lock.versions().collect();
    versions.sort_by_cached_key(|it| (!own.has_tip(it), it.merged, Reverse(it.releases.last().copied())));
    let mut grouped = HashMap::<_, Vec<_>>::new();
    for version in versions {
        let twin = other.twin(version).map(|twin| twin.version.definition.body());
        let entry = Entry { body: version.definition.body(), twin, is_open: twin.is_none() && own.has_tip(version) };
        grouped.entry(families.of(&version.definition.name)).or_default().push(entry);
    }
    // If the files share a version, a member that one side has removed stays removed. If they share none, members can
    // only be paired by name.
    for entries in grouped.values_mut().filter(|entries| entries.iter().all(|entry| entry.twin.is_none())) {
        for entry in entries.iter_mut() {
            entry.is_open = true;
        }
    }
    grouped
}

/// Our identities for theirs, in one family.
struct Dictionary<'a> {
    fields: Pairs<'a>,
    variants: Pairs<'a>,
    /// By our identity of the variant.
    variant_fields: HashMap<String, Pairs<'a>>,
}

impl<'a> Dictionary<'a> {
    fn new(ours: &[Entry<'a>], theirs: &[Entry<'a>]) -> Self {
        let our_variants = lists(ours, variants_of);
        let their_variants = lists(theirs, variants_of);
        let variants = pairs(&our_variants, &their_variants);
        let our_fields = fields_by_variant(&our_variants, Member::identity);
        let their_fields = fields_by_variant(&their_variants, |variant| &variants[variant.identity()]);
        let variant_fields = their_fields.into_iter().map(|(variant, theirs)| {
            let pairs = pairs(our_fields.get(&variant).map_or(&[], Vec::as_slice), &theirs);
            (variant, pairs)
        });
        Self {
            fields: pairs(&lists(ours, fields_of), &lists(theirs, fields_of)),
            variant_fields: variant_fields.collect(),
            variants,
        }
    }

    fn translate(&self, theirs: &Definition) -> Definition {
        let mut definition = theirs.clone();
        match definition.body_mut() {
            Body::Struct(fields) => translate(fields, &self.fields),
            Body::Enum(variants) => {
                translate(variants, &self.variants);
                for variant in variants {
                    if let Some(pairs) = self.variant_fields.get(variant.identity()) {
                        translate(&mut variant.fields, pairs);
                    }
                }
            }
            Body::Opaque(_) => {}
        }
        definition
    }
}

fn translate(members: &mut [impl Member], pairs: &Pairs<'_>) {
    for member in members {
        let ours = identities_of(member).map(|theirs| pairs.get(theirs).map_or(theirs, String::as_str).to_owned());
        member.set_identities(ours.collect());
    }
}

fn fields_of(body: &Body) -> &[Field] {
    if let Body::Struct(fields) = body { fields } else { &[] }
}

fn variants_of(body: &Body) -> &[Variant] {
    if let Body::Enum(variants) = body { variants } else { &[] }
}

fn lists<'a, M>(entries: &[Entry<'a>], members: fn(&Body) -> &[M]) -> Vec<List<'a, M>> {
    let list = |it: &Entry<'a>| List { members: members(it.body), twins: it.twin.map(members), is_open: it.is_open };
    entries.iter().map(list).collect()
}

fn fields_by_variant<'a: 'i, 'i>(
    enums: &[List<'a, Variant>],
    our_identity: impl Fn(&'a Variant) -> &'i str,
) -> HashMap<String, Vec<List<'a, Field>>> {
    let mut lists = HashMap::<_, Vec<_>>::new();
    for &List { members, twins, is_open } in enums {
        for (index, variant) in members.iter().enumerate() {
            let identity = our_identity(variant);
            let twin = twins.and_then(|twins| twins.get(index)).filter(|twin| twin.identity() == identity);
            let list = List { members: &variant.fields, twins: twin.map(|twin| &twin.fields[..]), is_open };
            lists.entry(identity.to_owned()).or_default().push(list);
        }
    }
    lists
}
