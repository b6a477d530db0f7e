//! A hash table that knows what has changed since it was last saved.
//!
//! That takes one bit for each bucket, so the table is hardly larger than a plain one. When the buckets move, as when
//! the table grows, everything counts as changed. That costs no more than the move itself.

use std::borrow::Borrow;
use std::cell::{Cell, RefCell};
use std::hash::{BuildHasher, Hash};

use hashbrown::HashTable;

const BITS: usize = u64::BITS as usize;

pub(super) struct Table<K, V> {
    entries: HashTable<(K, V)>,
    hasher: foldhash::fast::RandomState,
    /// Without checkpoints, nothing is noted.
    notes_changes: bool,
    is_all_changed: Cell<bool>,
    changed: Vec<Cell<u64>>,
    removed: RefCell<Vec<K>>,
}

/// Where a key is, or the hash with which to add it.
pub(super) enum Lookup {
    Found(usize),
    Absent(u64),
}

impl<K, V> Table<K, V> {
    pub fn new(notes_changes: bool) -> Self {
        Self {
            entries: HashTable::new(),
            hasher: Default::default(),
            notes_changes,
            is_all_changed: Cell::new(true),
            changed: Vec::new(),
            removed: RefCell::default(),
        }
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn iter(&self) -> hashbrown::hash_table::Iter<'_, (K, V)> {
        self.entries.iter()
    }

    #[inline(always)]
    pub fn at(&self, bucket: usize) -> &(K, V) {
        self.entries.get_bucket(bucket).expect("a lookup has found it")
    }

    #[inline(always)]
    pub fn value_mut(&mut self, bucket: usize) -> &mut V {
        if let Some(bits) = self.changed.get_mut(bucket / BITS) {
            *bits.get_mut() |= 1 << (bucket % BITS);
        }
        &mut self.entries.get_bucket_mut(bucket).expect("a lookup has found it").1
    }

    pub fn remove(&mut self, bucket: usize) -> V {
        let ((key, value), _) = self.entries.get_bucket_entry(bucket).ok().expect("a lookup has found it").remove();
        if self.notes_changes && !self.is_all_changed.get() {
            self.removed.get_mut().push(key);
            if self.removed.get_mut().len() > self.entries.len() {
                self.change_all();
            }
        }
        value
    }

    /// Gives the entries for any change that keeps their hashes, and adds none.
    pub fn change_all(&mut self) -> &mut HashTable<(K, V)> {
        self.is_all_changed.set(true);
        *self.removed.get_mut() = Vec::new();
        &mut self.entries
    }

    pub fn is_all_changed(&self) -> bool {
        self.is_all_changed.get()
    }

    /// How many records the changes would take, at most.
    pub fn change_count(&self) -> usize {
        self.changed.iter().map(|bits| bits.get().count_ones() as usize).sum::<usize>() + self.removed.borrow().len()
    }

    /// One that was added again is among the [`changed`](Self::changed) entries too.
    pub fn take_removed(&self) -> Vec<K> {
        self.removed.take()
    }

    pub fn changed(&self) -> impl Iterator<Item = &(K, V)> {
        let buckets = self.changed.iter().enumerate().flat_map(|(word, bits)| {
            let rests = std::iter::successors(Some(bits.get()), |rest| Some(rest & rest.wrapping_sub(1)));
            rests.take_while(|&rest| rest != 0).map(move |rest| word * BITS + rest.trailing_zeros() as usize)
        });
        buckets.filter_map(|bucket| self.entries.get_bucket(bucket))
    }

    pub fn forget_changes(&self) {
        self.is_all_changed.set(false);
        for bits in &self.changed {
            bits.set(0);
        }
        self.removed.take();
    }
}

impl<K: Hash + Eq, V> Table<K, V> {
    #[inline(always)]
    pub fn look_up<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Lookup
    where
        K: Borrow<Q>,
    {
        let hash = self.hasher.hash_one(key);
        let found = self.entries.find_bucket_index(hash, |(other, _)| other.borrow() == key);
        found.map_or(Lookup::Absent(hash), Lookup::Found)
    }

    /// Adds a key that a lookup has found absent.
    pub fn add(&mut self, hash: u64, key: K, value: V) -> &mut V {
        self.reserve(1);
        let bucket =
            self.entries.insert_unique(hash, (key, value), |(key, _)| self.hasher.hash_one(key)).bucket_index();
        self.value_mut(bucket)
    }

    #[inline]
    pub fn reserve(&mut self, more: usize) {
        if self.entries.capacity() - self.entries.len() < more {
            self.move_buckets(more);
        }
    }

    #[cold]
    fn move_buckets(&mut self, more: usize) {
        self.change_all();
        self.entries.reserve(more, |(key, _)| self.hasher.hash_one(key));
        if self.notes_changes {
            self.changed = vec![Cell::new(0); self.entries.num_buckets().div_ceil(BITS)];
        }
    }
}
