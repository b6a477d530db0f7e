//! Finds which versions of its parts a composition was written with.
//!
//! A lock file has the versions of `A` and of `B`, and a message of `(A, B)` has one fingerprint for both. The versions
//! that were current at the same update are tried first. Only if the file does not say which those were, or the writer
//! mixed them, are all combinations hashed. That is done once, and keeps eight bytes for each.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use crate::btree::CollectBTree;
use crate::schema::{Definition, Header, Schema, Shape, fingerprint_of};

/// The bits of an index entry that number the combination. The other 40 are its fingerprint.
const NUMBER_BITS: u32 = 24;

/// How many digests one history may hash for its indexes: enough for five types of 17 versions each.
const MAX_DIGESTS: usize = 1 << 24;

/// One version of a type in a composition.
pub(super) struct Candidate {
    pub schema: Arc<Schema>,
    /// The lock files that have it, by their position, each with an update at which it became current.
    pub releases: Vec<(usize, u32)>,
}

/// What is left of the work that may go into indexes.
pub(super) struct Effort(AtomicUsize);

impl Effort {
    pub fn new() -> Self {
        Self(MAX_DIGESTS.into())
    }

    fn spend(&self, digests: usize) -> bool {
        self.0.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |left| left.checked_sub(digests)).is_ok()
    }
}

/// The answer of a search.
pub(super) enum Search {
    Found(Schema),
    Absent,
    /// There are too many combinations to tell.
    TooMany,
}

/// A composition whose parts each have one name, and so the composition one ID.
pub(super) struct Combinations {
    pub root: Shape,
    /// The built-in generic types in it, which no lock file needs to have.
    generics: Vec<Arc<Definition>>,
    parts: Vec<Arc<[Candidate]>>,
    released: OnceLock<BTreeMap<u64, Vec<usize>>>,
    all: OnceLock<Option<Vec<u64>>>,
}

impl Combinations {
    pub fn new(root: Shape, generics: Vec<Arc<Definition>>, parts: Vec<Arc<[Candidate]>>) -> Self {
        Self { root, generics, parts, released: OnceLock::new(), all: OnceLock::new() }
    }

    pub fn find(&self, header: Header, effort: &Effort) -> Search {
        let choice = match self.released.get_or_init(|| self.index_released(effort)).get(&header.fingerprint) {
            Some(choice) => choice.clone(),
            None => {
                let Some(all) = self.all.get_or_init(|| self.index_all(effort)) else { return Search::TooMany };
                match all.binary_search_by_key(&header.fingerprint, |entry| entry >> NUMBER_BITS) {
                    Ok(position) => self.choice((all[position] % (1 << NUMBER_BITS)) as usize),
                    Err(_) => return Search::Absent,
                }
            }
        };
        let definitions: BTreeMap<_, _> = self.definitions(&choice).map(|it| (&*it.name, it)).collect_btree();
        let schema = Schema::gather(self.root.clone(), |name| definitions.get(name).copied().cloned());
        schema.map_or(Search::Absent, Search::Found)
    }

    /// For each update of each lock file, the versions that were current after it.
    fn index_released(&self, effort: &Effort) -> BTreeMap<u64, Vec<usize>> {
        let mut became_current = BTreeMap::<_, Vec<_>>::new();
        for (part, candidates) in self.parts.iter().enumerate() {
            for (position, candidate) in candidates.iter().enumerate() {
                for release in &candidate.releases {
                    became_current.entry(*release).or_default().push((part, position));
                }
            }
        }
        let (text, size) = (self.root.to_string(), self.size());
        let mut choice = vec![0; self.parts.len()];
        let mut index = BTreeMap::new();
        for changed in became_current.into_values().take_while(|_| effort.spend(size)) {
            for (part, position) in changed {
                choice[part] = position;
            }
            index.extend(self.fingerprint(&text, &choice).map(|fingerprint| (fingerprint, choice.clone())));
        }
        index
    }

    fn index_all(&self, effort: &Effort) -> Option<Vec<u64>> {
        let count = self.parts.iter().try_fold(1usize, |count, candidates| count.checked_mul(candidates.len()))?;
        if count > 1 && !effort.spend(count.checked_mul(self.size())?) {
            return None;
        }
        let text = self.root.to_string();
        let entry = |number| Some(self.fingerprint(&text, &self.choice(number))? << NUMBER_BITS | number as u64);
        let mut index: Vec<_> = (0..count).filter_map(entry).collect();
        index.sort_unstable();
        Some(index)
    }

    /// The most definitions in one combination.
    fn size(&self) -> usize {
        let largest = |candidates: &[Candidate]| candidates.iter().map(|it| it.schema.definitions().len()).max();
        self.generics.len() + self.parts.iter().filter_map(|candidates| largest(candidates)).sum::<usize>()
    }

    fn choice(&self, number: usize) -> Vec<usize> {
        digits(number, self.parts.iter().map(|candidates| candidates.len()))
    }

    fn definitions<'a>(&'a self, choice: &'a [usize]) -> impl Iterator<Item = &'a Arc<Definition>> {
        let chosen = self.parts.iter().zip(choice).map(|(candidates, position)| &candidates[*position]);
        self.generics.iter().chain(chosen.flat_map(|candidate| candidate.schema.definitions()))
    }

    /// `None` if two parts hold different versions of one type.
    fn fingerprint(&self, root: &str, choice: &[usize]) -> Option<u64> {
        let digests: BTreeSet<_> = self.definitions(choice).map(|it| (&it.name, it.digest())).collect_btree();
        let mut neighbours = digests.iter().zip(digests.iter().skip(1));
        let agree = neighbours.all(|((name, _), (next, _))| name != next);
        agree.then(|| Header::new(0, fingerprint_of(root, digests.iter().map(|(_, digest)| *digest))).fingerprint)
    }
}

/// `number` in a system where each digit has a base of its own.
pub(super) fn digits(mut number: usize, bases: impl Iterator<Item = usize>) -> Vec<usize> {
    let mut next = |base| {
        let digit = number % base;
        number /= base;
        digit
    };
    bases.map(&mut next).collect()
}
