//! A map that only grows, and is read without a lock.
//!
//! It has a fixed number of buckets, each a chain of `OnceLock` nodes. An insertion sets the first empty link of its
//! chain, so no node ever moves and references to values stay valid.

use std::hash::{Hash, Hasher};
use std::sync::OnceLock;

/// Keys must already be well-mixed hashes, such as a `TypeId`, and must not come from input.
pub(crate) struct Table<K, V> {
    buckets: Box<[Link<K, V>]>,
}

type Link<K, V> = OnceLock<Box<Node<K, V>>>;

struct Node<K, V> {
    key: K,
    value: V,
    next: Link<K, V>,
}

impl<K: Hash + Eq + Copy, V> Table<K, V> {
    pub fn new(expected: usize) -> Self {
        Self { buckets: (0..(expected * 2).max(256).next_power_of_two()).map(|_| OnceLock::new()).collect() }
    }

    #[inline(always)]
    fn bucket(&self, key: K) -> &Link<K, V> {
        let mut hasher = Unmixed(0);
        key.hash(&mut hasher);
        &self.buckets[hasher.0 as usize & (self.buckets.len() - 1)]
    }

    #[inline(always)]
    pub fn get(&self, key: K) -> Option<&V> {
        let mut node = self.bucket(key).get()?;
        while node.key != key {
            node = node.next.get()?;
        }
        Some(&node.value)
    }

    /// The first value given for a key stays.
    pub fn get_or_insert(&self, key: K, make: impl FnOnce() -> V) -> &V {
        let mut make = Some(make);
        let mut link = self.bucket(key);
        loop {
            let node = link.get_or_init(|| {
                let value = make.take().expect("a new node ends the search")();
                Box::new(Node { key, value, next: OnceLock::new() })
            });
            if node.key == key {
                return &node.value;
            }
            link = &node.next;
        }
    }

    pub fn values(&self) -> impl Iterator<Item = &V> {
        let chains = self.buckets.iter().map(|first| std::iter::successors(first.get(), |node| node.next.get()));
        chains.flatten().map(|node| &node.value)
    }
}

struct Unmixed(u64);

impl Hasher for Unmixed {
    fn write(&mut self, bytes: &[u8]) {
        self.0 ^= xxhash_rust::xxh3::xxh3_64(bytes);
    }

    #[inline(always)]
    fn write_u64(&mut self, hash: u64) {
        self.0 ^= hash;
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

#[cfg(test)]
mod tests {
    use super::Table;

    #[test]
    fn colliding_keys_from_several_threads_are_each_kept_once() {
        let table = Table::new(0);
        let keys = || (0..50u64).map(|key| key << 32);
        std::thread::scope(|scope| {
            for _ in 0..3 {
                scope.spawn(|| keys().for_each(|key| assert_eq!(*table.get_or_insert(key, || key + 1), key + 1)));
            }
        });
        assert_eq!(table.values().count(), 50);
        assert_eq!((table.get(1 << 32), table.get(50 << 32)), (Some(&((1 << 32) + 1)), None));
    }
}
