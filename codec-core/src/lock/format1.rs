//! What format 1 does not state, worked out from what it does.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::past::{Past, Returning};
use super::{Lock, Version};
use crate::btree::CollectBTree;
use crate::names::head;
use crate::schema::{Body, Definition, Shape, is_same_type};

/// The most names that are copied from one type's past to another's, which bounds the time for a whole file.
const MAX_COPIED: usize = 2_000_000;

/// How many former names of a type are tried as the one that it had last.
const MAX_PREDECESSORS: usize = 64;

/// Gives identities to `versions`, each with whether it is current, by going through each type from its oldest version.
///
/// A name that was removed and came back keeps the old data, as it did when the file was written. The paths of
/// those are returned.
pub(super) fn infer_identities(versions: Vec<(&mut Definition, bool)>) -> Result<Vec<String>, String> {
    let mut by_name = BTreeMap::<String, Vec<_>>::new();
    for (definition, is_current) in versions {
        by_name.entry(definition.name.clone()).or_default().push((definition, is_current));
    }
    let mut chains: Vec<_> = by_name.into_values().collect();
    for chain in &mut chains {
        chain.sort_by_key(|(_, is_current)| !is_current);
    }
    // A former name comes before the names that followed it, which have more aliases. Of the instances of a generic
    // type, the one that has seen most comes first.
    chains.sort_by_key(|chain| (chain[0].1, chain[0].0.aliases.len(), Reverse(chain.len())));

    let mut retired = HashMap::<String, Vec<(usize, Definition, Past)>>::new();
    let mut instances = HashMap::<_, Definition>::new();
    let mut copied = 0;
    let mut returned = Vec::new();
    for (order, mut chain) in chains.into_iter().enumerate() {
        let oldest = &*chain[chain.len() - 1].0;
        let former_names = oldest.known_as().filter_map(|name| retired.get(name));
        let candidates = former_names.flat_map(|chains| chains.iter().rev()).take(MAX_PREDECESSORS);
        let predecessor = candidates.filter(|(_, last, _)| is_same_type(last, oldest)).max_by_key(|(order, ..)| *order);
        let mut past = predecessor.map(|(.., past)| past.clone()).unwrap_or_default();
        // An instance that was added late lacks the renames that the others went through.
        if let Some(sibling) = instances.get(&outline(oldest)).filter(|_| predecessor.is_none()) {
            past.record(sibling);
        }
        copied += past.size();
        if copied > MAX_COPIED {
            return Err("the types were renamed more than any real ones are".to_owned());
        }
        for (definition, _) in chain.iter_mut().rev() {
            let members = past.identify(definition, Returning::Same);
            returned.extend(members.into_iter().map(|member| format!("{}{}", definition.name, member.step)));
            past.record(definition);
            if head(&definition.name) != definition.name {
                instances.entry(outline(definition)).or_insert_with(|| Definition::clone(definition));
            }
        }
        if let (newest, false) = &chain[0] {
            retired.entry(head(&newest.name).to_owned()).or_default().push((order, Definition::clone(newest), past));
        }
    }
    Ok(returned)
}

/// What the instances of one version of a generic type have in common: its name, and those of its members.
fn outline(definition: &Definition) -> Vec<String> {
    let variants = if let Body::Enum(variants) = definition.body() { &variants[..] } else { &[] };
    let fields = definition.body().fields().map(|(variant, field)| field.step(variant));
    let names = std::iter::once(head(&definition.name)).chain(variants.iter().map(|variant| &*variant.name));
    names.map(str::to_owned).chain(fields).collect()
}

/// A built-in generic type that nothing else holds is in the file because it was registered.
pub(super) fn infer_roots(lock: &mut Lock) {
    let in_types = lock.currents().flat_map(|version| version.uses.keys().map(String::as_str));
    let held: BTreeSet<_> = in_types.chain(lock.compositions.iter().flat_map(Shape::names)).collect_btree();
    let is_root =
        |version: &&Version| version.definition.is_built_in_generic() && !held.contains(&*version.definition.name);
    let roots: Vec<_> = lock.currents().filter(is_root).map(|version| version.schema.root.clone()).collect();
    lock.compositions.extend(roots);
}
