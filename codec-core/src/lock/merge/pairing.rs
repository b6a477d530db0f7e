//! Which of our identities each of theirs is, among the fields of one struct or variant, or the variants of one enum.
//!
//! An identity of theirs becomes the first of these that applies:
//!
//! 1. Ours for that member in a version that both files have.
//! 2. That of a member that only we have, and that has its name or is linked to it by an alias.
//! 3. Itself, with another number if we use it for something else.

use std::collections::{HashMap, HashSet};

use crate::schema::Member;

/// The members that one version has.
pub(super) struct List<'a, M> {
    pub members: &'a [M],
    /// The same members in the other file, if that has the version.
    pub twins: Option<&'a [M]>,
    /// Whether its members may be paired by their names.
    pub is_open: bool,
}

/// Our identity for each of theirs. No two that one version has are given the same.
pub(super) type Pairs<'a> = HashMap<&'a str, String>;

/// The lists come newest first.
pub(super) fn pairs<'a, M: Member>(ours: &[List<'a, M>], theirs: &[List<'a, M>]) -> Pairs<'a> {
    let identities = oldest_first(theirs);
    let mut pairs = by_shared_versions(&identities);
    by_names(ours, theirs, &mut pairs);
    keep_the_rest(ours, &identities, &mut pairs);
    pairs
}

/// A member's identity, then its further ones.
pub(super) fn identities_of(member: &impl Member) -> impl Iterator<Item = &str> {
    std::iter::once(member.identity()).chain(member.identities().iter().skip(1).map(String::as_str))
}

/// One of their identities.
struct Identity<'a> {
    text: &'a str,
    /// The positions of the lists that have it.
    lists: Vec<usize>,
    /// Ours for it in each shared version, oldest first.
    twins: Vec<&'a str>,
}

fn oldest_first<'a, M: Member>(theirs: &[List<'a, M>]) -> Vec<Identity<'a>> {
    let mut identities = Vec::new();
    let mut positions = HashMap::new();
    for (number, list) in theirs.iter().enumerate().rev() {
        for (index, member) in list.members.iter().enumerate() {
            let mut twin = list.twins.and_then(|twins| twins.get(index)).map(Member::identity);
            for text in identities_of(member) {
                let position = *positions.entry(text).or_insert_with(|| {
                    identities.push(Identity { text, lists: Vec::new(), twins: Vec::new() });
                    identities.len() - 1
                });
                identities[position].lists.push(number);
                identities[position].twins.extend(twin.take());
            }
        }
    }
    identities
}

/// The files can disagree, as when one has renamed a field and the other has replaced it. Then the newest shared
/// version decides, unless that would make two members of one version the same.
fn by_shared_versions<'a>(identities: &[Identity<'a>]) -> Pairs<'a> {
    let mut pairs = Pairs::new();
    let mut taken = HashSet::new();
    for Identity { text, lists, twins } in identities {
        let is_free = |ours: &&&str| lists.iter().all(|list| !taken.contains(&(**ours, *list)));
        if let Some(ours) = twins.last().into_iter().chain(twins.first()).find(is_free) {
            taken.extend(lists.iter().map(|list| (*ours, *list)));
            pairs.insert(text, (*ours).to_owned());
        }
    }
    pairs
}

fn by_names<'a, M: Member>(ours: &[List<'a, M>], theirs: &[List<'a, M>], pairs: &mut Pairs<'a>) {
    let open = |lists: &[List<'a, M>]| -> Vec<&'a M> {
        lists.iter().filter(|list| list.is_open).flat_map(|list| list.members).collect()
    };
    let mut names = HashMap::new();
    let mut aliases = HashMap::new();
    for member in open(ours) {
        names.entry(member.name()).or_insert(member.identity());
        for alias in member.aliases() {
            aliases.entry(alias.as_str()).or_insert(member.identity());
        }
    }
    let mut taken: HashSet<_> = pairs.values().cloned().collect();
    let mut pair = |member: &'a M, ours: Option<&&str>| {
        if let Some(ours) = ours.filter(|_| !pairs.contains_key(member.identity()))
            && taken.insert((*ours).to_owned())
        {
            pairs.insert(member.identity(), (*ours).to_owned());
        }
    };
    for member in open(theirs) {
        pair(member, names.get(member.name()));
    }
    for member in open(theirs) {
        for alias in member.aliases().iter() {
            pair(member, names.get(alias.as_str()));
        }
        pair(member, aliases.get(member.name()));
    }
}

fn keep_the_rest<'a, M: Member>(ours: &[List<'a, M>], identities: &[Identity<'a>], pairs: &mut Pairs<'a>) {
    let ours: HashSet<_> = ours.iter().flat_map(|list| list.members).flat_map(identities_of).collect();
    let theirs: HashSet<_> = identities.iter().map(|identity| identity.text).collect();
    let mut numbers = HashMap::new();
    for &Identity { text, .. } in identities {
        pairs.entry(text).or_insert_with(|| {
            if !ours.contains(text) {
                return text.to_owned();
            }
            let name = text.rsplit_once('#').map_or(text, |(name, _)| name);
            let mut numbered = numbers.entry(name).or_insert(2u32..).map(|number| format!("{name}#{number}"));
            numbered.find(|it| !ours.contains(&**it) && !theirs.contains(&**it)).expect("the numbers never end")
        });
    }
}
